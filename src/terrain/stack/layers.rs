//! The maps that a stack holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::features::Feature;
use crate::grid::{SampleRect, TileMap};
use crate::terrain::Terrain;

/// Where an edit goes when there are features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layer {
    /// Over the features.
    #[default]
    Sculpt,
    /// Beneath them.
    Base,
}

/// All that a stack is made from, besides its features.
#[derive(Clone)]
pub(crate) struct Layers {
    pub base: TileMap<f32>,
    /// What is added over the features. Wide enough that the sum is exactly the height that a brush left.
    pub sculpt: TileMap<f64>,
    pub paint: TileMap<u8>,
    /// 1 where `paint` was put over a feature's own class.
    pub overpainted: TileMap<u8>,
}

#[derive(Clone)]
pub(crate) struct Stack {
    pub(super) features: Arc<[Feature]>,
    pub layers: Layers,
    /// The base after the features.
    pub(in crate::terrain) shaped: TileMap<f32>,
    /// The class that the features paint, plus one. 0 where they paint none.
    pub(in crate::terrain) covering: TileMap<u16>,
    /// Another program had changed the file's finished ground, and that was kept.
    pub overruled: bool,
    /// The file's finished ground was older than its layers or features, and was composed again.
    pub rederived: bool,
}

impl Layers {
    /// Those of ground that has nothing on top of it.
    pub(crate) fn beneath(terrain: &Terrain) -> Self {
        let base = terrain.heights.clone();
        let paint = terrain.paint.clone();
        Self { base, sculpt: TileMap::filled(0.0), paint, overpainted: TileMap::filled(0) }
    }

    pub(crate) fn changes_since(&self, older: &Self, ground: &Terrain) -> Vec<SampleRect> {
        let paints = [(&self.paint, &older.paint), (&self.overpainted, &older.overpainted)];
        let mut changes = self.base.changes_since(&older.base, ground);
        changes.extend(self.sculpt.changes_since(&older.sculpt, ground));
        changes.extend(paints.into_iter().flat_map(|(new, old)| new.changes_since(old, ground)));
        changes
    }
}

impl Stack {
    /// A stack whose maps are yet to be filled with the work of `features`.
    pub(in crate::terrain) fn uncomposed(layers: Layers, features: &Arc<[Feature]>) -> Self {
        Self { features: features.clone(), ..Self::new(layers) }
    }

    pub(super) fn new(layers: Layers) -> Self {
        let shaped = layers.base.clone();
        let covering = TileMap::filled(0);
        Self { features: Arc::default(), shaped, covering, layers, overruled: false, rederived: false }
    }
}
