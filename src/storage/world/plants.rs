//! An area's scatter on disk. Opening needs only its summary, and the far view only its coarse record.

use std::sync::Arc;

use super::cache::Summary;
use super::store::Store;
use crate::grid::AreaKey;
use crate::grid::paging::Page;
use crate::terrain::scatter::{Clump, Plot, Scatter, StoredArea};

struct StoredPlants {
    store: Arc<Store>,
    key: AreaKey,
    hash: u64,
    identity: u64,
    page: Arc<Page<Vec<Plot>>>,
}

impl StoredArea for StoredPlants {
    fn plots(&self) -> Arc<Vec<Plot>> {
        self.page.get(|_| self.store.scatter(self.key).unwrap_or_default().plots(self.key.cells()).collect())
    }

    fn record(&self) -> Option<Vec<Clump>> {
        self.store.clumps(self.key, self.identity)
    }

    fn hash(&self) -> u64 {
        self.hash
    }

    fn identity(&self) -> u64 {
        self.identity
    }
}

pub(super) fn attach(
    scatter: &mut Scatter,
    store: &Arc<Store>,
    key: AreaKey,
    Summary { counts, hash, identity }: Summary,
) {
    if !counts.is_empty() {
        scatter.attach(
            key,
            counts,
            Arc::new(StoredPlants { store: store.clone(), key, hash, identity, page: Arc::default() }),
        );
    }
}
