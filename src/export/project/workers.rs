//! Shares the tiles of an export out among threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::error::Result;
use crate::jobs::Progress;

/// Each holds a tile in memory, so there are no more than this.
const MOST_THREADS: usize = 6;

/// The results of `work`, in the order of `items`. It stops at the first failure, and once it is cancelled.
///
/// These are not rayon's threads. One of those that waits for an area to load may take up another tile, and so wait
/// for itself.
pub(super) fn each<'a, Item: Sync, T: Send>(
    (progress, stage): (&Progress, &'static str),
    items: &'a [Item],
    work: impl Fn(&'a Item) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Result<Vec<(usize, T)>> {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(done) };
            let result = progress.report(stage, index, items.len()).map_err(Into::into).and_then(|()| work(item));
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((index, result?));
        }
    };
    let count = rayon::current_num_threads().min(MOST_THREADS).min(items.len());
    let mut all = Vec::new();
    std::thread::scope(|scope| -> Result<()> {
        for thread in Vec::from_iter((0..count).map(|_| scope.spawn(take_turns))) {
            all.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(())
    })?;
    all.sort_by_key(|(index, _)| *index);
    Ok(all.into_iter().map(|(_, result)| result).collect())
}
