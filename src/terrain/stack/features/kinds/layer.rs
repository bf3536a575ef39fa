//! The layers that brushes write to. Their samples are in the channels that they own.

use serde::{Deserialize, Serialize};

use crate::terrain::stack::features::kind::{Kind, KindInfo};
use crate::terrain::stack::features::settings::Setting;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sculpt {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Paint {}

impl Sculpt {
    pub(super) const INFO: KindInfo = KindInfo::entry("Sculpt Layer", "A layer for the brushes that change heights.");
    pub(super) const USUAL: Self = Self {};
}

impl Paint {
    pub(super) const INFO: KindInfo = KindInfo::entry("Paint Layer", "A layer for the Paint brush.");
    pub(super) const USUAL: Self = Self {};
}

impl Kind for Sculpt {
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }
}

impl Kind for Paint {
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }
}
