//! Records which areas one command needed, and what it should tell the user.
//!
//! Damage to an area may only show when the area is read, halfway through an edit. Tools do not handle that:
//! they ask [`Terrain::trouble`] before they use an area, the log notes the question, and the editor asks
//! again when the command is over.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::areas::AreaError;
use crate::grid::AreaKey;
use crate::grid::paging::{self, locked};
use crate::terrain::Terrain;

#[derive(Default)]
pub(crate) struct AccessLog {
    areas: Mutex<BTreeSet<AreaKey>>,
    /// The last area that was noted, packed. Most questions repeat it, and then take no lock.
    last: AtomicU64,
    warnings: Mutex<Vec<String>>,
}

impl AccessLog {
    pub(crate) fn areas(&self) -> BTreeSet<AreaKey> {
        locked(&self.areas).clone()
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        locked(&self.warnings).clone()
    }
}

impl Terrain {
    pub(crate) fn note_access(&self, key: AreaKey) {
        let Some(log) = &self.log else { return };
        // The offset keeps every area from packing to 0, which stands for none.
        let [x, z] = key.0.map(|index| u64::from(index as u32 ^ (1 << 31)));
        let packed = (x << 32) | z;
        if log.last.load(Relaxed) != packed {
            locked(&log.areas).insert(key);
            log.last.store(packed, Relaxed);
        }
    }

    /// Tells the user something about the running command, once.
    pub(crate) fn warn(&self, warning: impl Into<String>) {
        let Some(log) = &self.log else { return };
        let warning = warning.into();
        let mut warnings = locked(&log.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn warn_of_clamping(&self) {
        let [low, high] = self.limits;
        self.warn(format!(
            "heights were clamped to the terrain's limits, {low} m to {high} m; widen its height_min or height_max to go further"
        ));
    }

    /// Why an area is unusable, if one of its edited tiles or plots went to the spill file and did not come back.
    pub(super) fn spill_trouble(&self, key: AreaKey) -> Option<AreaError> {
        let has_lost_tile = || self.all_maps().any(|(_, map)| map.has_lost_tile(key.cells().corners()));
        let is_lost = paging::losses() > 0 && (has_lost_tile() || self.scatter.has_lost_plot(key));
        is_lost.then_some(AreaError::LostEdits(key))
    }
}
