//! Undo and redo, as pairs of whole levels that share all that they can.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::level::Level;

pub(crate) const DEFAULT_BUDGET_MB: u32 = 512;

struct Step {
    label: String,
    bytes: AtomicUsize,
    /// Before and after. `Record` lends its entries only shared, and old ones must be released.
    levels: Mutex<Option<Box<[Level; 2]>>>,
}

impl Step {
    fn levels(&self) -> MutexGuard<'_, Option<Box<[Level; 2]>>> {
        self.levels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn restore(&self, side: usize, level: &mut Level) {
        if let Some(levels) = self.levels().as_ref() {
            level.clone_from(&levels[side]);
        }
    }
}

impl undo::Edit for Step {
    type Target = Level;
    type Output = ();

    fn edit(&mut self, level: &mut Level) {
        self.restore(1, level);
    }

    fn undo(&mut self, level: &mut Level) {
        self.restore(0, level);
    }
}

pub(crate) struct History {
    record: undo::Record<Step>,
    /// How many of the oldest steps were released to keep within the budget.
    released: usize,
    bytes: usize,
    budget_bytes: usize,
}

impl Default for History {
    fn default() -> Self {
        Self { record: undo::Record::new(), released: 0, bytes: 0, budget_bytes: (DEFAULT_BUDGET_MB as usize) << 20 }
    }
}

impl History {
    fn step(&self, index: usize) -> Option<&Step> {
        self.record.get_entry(index).map(AsRef::as_ref).filter(|_| index >= self.released)
    }

    pub(crate) fn record(&mut self, label: String, mut before: Level, after: Level) {
        let undone = (self.record.head()..self.record.len()).filter_map(|index| self.step(index));
        self.bytes -= undone.map(|step| step.bytes.load(Relaxed)).sum::<usize>();
        let bytes = after.bytes_beyond(&before);
        self.bytes += bytes;
        let step = Step { label, bytes: bytes.into(), levels: Mutex::new(Some(Box::new([before.clone(), after]))) };
        self.record.edit(&mut before, step);
        self.set_budget(self.budget_bytes);
    }

    /// The latest step is kept whatever its size.
    pub(crate) fn set_budget(&mut self, bytes: usize) {
        self.budget_bytes = bytes;
        while self.bytes > bytes && self.released + 1 < self.record.head() {
            self.bytes -= self.step(self.released).map_or(0, |oldest| {
                oldest.levels().take();
                oldest.bytes.load(Relaxed)
            });
            self.released += 1;
        }
    }

    pub(crate) fn undo(&mut self, level: &mut Level) -> bool {
        self.undo_label().is_some() && self.record.undo(level).is_some()
    }

    pub(crate) fn redo(&mut self, level: &mut Level) -> bool {
        self.record.redo(level).is_some()
    }

    /// Gives each step that holds a clone of `old` the level `new` in its place.
    pub(crate) fn replace(&mut self, old: &Level, new: &Level) {
        for step in self.record.entries().map(AsRef::as_ref) {
            let mut levels = step.levels();
            let Some(levels) = levels.as_mut().filter(|levels| levels.iter().any(|it| it.is_clone_of(old))) else {
                continue;
            };
            levels.iter_mut().filter(|level| level.is_clone_of(old)).for_each(|level| level.clone_from(new));
            let bytes = levels[1].bytes_beyond(&levels[0]);
            self.bytes = self.bytes + bytes - step.bytes.swap(bytes, Relaxed);
        }
        self.set_budget(self.budget_bytes);
    }

    pub(crate) fn for_each_level(&mut self, mut change: impl FnMut(&mut Level)) {
        for entry in self.record.entries() {
            entry.as_ref().levels().iter_mut().flat_map(|levels| levels.iter_mut()).for_each(&mut change);
        }
    }

    pub(crate) fn undo_label(&self) -> Option<&str> {
        self.step(self.record.head().checked_sub(1)?).map(|step| step.label.as_str())
    }

    pub(crate) fn redo_label(&self) -> Option<&str> {
        self.step(self.record.head()).map(|step| step.label.as_str())
    }

    /// The names of the steps that are kept, oldest first, and how many of them are done.
    pub(crate) fn steps(&self) -> (Vec<&str>, usize) {
        let kept = (self.released..self.record.len()).filter_map(|index| self.step(index));
        (kept.map(|step| step.label.as_str()).collect(), self.record.head() - self.released)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
