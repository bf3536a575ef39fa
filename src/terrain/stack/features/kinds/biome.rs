//! A biome: plants that grow wherever its mask lets them, and grow anew when the ground changes.

use serde::{Deserialize, Serialize};

use crate::terrain::generate::invalid::{Invalid, within};
use crate::terrain::stack::features::kind::{Kind, KindInfo};
use crate::terrain::stack::features::settings::{Length, Setting, SettingValue};

const MAX_MODELS: usize = 256;

/// The first six are those of the Scatter brush. Plants keep their size when the ground is resized, and so do these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Biome {
    pub models: Vec<String>,
    pub density: f64,
    pub spacing: f64,
    pub size: [f64; 2],
    pub turn: f64,
    pub lean: f64,
    pub seed: u64,
    pub clusters: f64,
    pub clearings: f64,
    pub cluster_size: Length,
}

impl Biome {
    pub(super) const INFO: KindInfo = KindInfo::entry("Biome", "Plants that follow the ground as it changes.");
    pub(super) const USUAL: Self = Self {
        models: Vec::new(),
        density: 3.0,
        spacing: 2.0,
        size: [0.7, 1.3],
        turn: 360.0,
        lean: 0.0,
        seed: 0,
        clusters: 0.0,
        clearings: 0.0,
        cluster_size: Length(24.0),
    };
}

impl Default for Biome {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Kind for Biome {
    fn settings(&self) -> Vec<Setting> {
        const CLUSTERS: &str = "How much the plants gather, each species in stands of its own.";
        vec![
            Setting::new("models", "Species", "", SettingValue::Models(self.models.clone())),
            Setting::new("density", "Density", "Tries to each 100 square metres.", self.density).slider(1e-4..=1e4),
            Setting::new("spacing", "Spacing", "The least distance between two, in metres.", self.spacing)
                .unit(" m")
                .slider(0.0..=1e5),
            Setting::new("size", "Size", "Each gets a size between these, where 1 is the model's own.", self.size),
            Setting::new("lean", "Lean", "0 is upright, and 1 tilts with the ground.", self.lean).slider(0.0..=1.0),
            Setting::new("turn", "Random turn", "The range of headings, in degrees.", self.turn)
                .unit("°")
                .slider(0.0..=360.0),
            Setting::new("clusters", "Clusters", CLUSTERS, self.clusters).slider(0.0..=1.0),
            Setting::new("clearings", "Clearings", "About this share of the ground stays open.", self.clearings)
                .slider(0.0..=1.0),
            Setting::new("cluster_size", "Cluster size", "Clearings are twice as wide.", self.cluster_size)
                .positive()
                .slider(1.0..=1e4),
            Setting::new("seed", "Seed", "", self.seed),
        ]
    }

    fn check(&self) -> Result<(), Invalid> {
        if !(1..=MAX_MODELS).contains(&self.models.len()) {
            return Err(Invalid::at("models", format!("takes from 1 to {MAX_MODELS}, not {}", self.models.len())));
        }
        self.size.into_iter().try_for_each(|size| within("size", size, 0.001..=65.0))?;
        if self.size[0] > self.size[1] { Err(Invalid::at("size", "must be [least, most]")) } else { Ok(()) }
    }
}
