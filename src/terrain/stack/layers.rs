//! The maps that a stack holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::features::{EntryKey, Feature, FeatureKind};
use crate::grid::{SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::weights::no_weights;

/// The layer that an edit goes to when there are features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layer {
    /// The edit lies over the features.
    #[default]
    Sculpt,
    /// The edit lies beneath the features.
    Base,
    /// These two are layers among the entries.
    #[serde(skip)]
    Heights(EntryKey),
    #[serde(skip)]
    Paint(EntryKey),
    /// The hand-painted part of an entry's mask. Only the Paint brush writes it.
    #[serde(skip)]
    Mask(EntryKey),
}

impl Layer {
    /// The layer that a feature is, if it is one.
    pub(crate) fn of(feature: &Feature) -> Option<Self> {
        match feature.kind {
            FeatureKind::Sculpt => Some(Self::Heights(feature.key)),
            FeatureKind::Paint => Some(Self::Paint(feature.key)),
            _ => None,
        }
    }
}

/// All that a stack is made from, besides its features.
#[derive(Clone)]
pub(crate) struct Layers {
    pub base: TileMap<f32>,
    /// The heights that are added over the features. They are f64, so that the sum is exactly the height that a brush
    /// left.
    pub sculpt: TileMap<f64>,
    pub paint: TileMap<u8>,
    pub weights: TileMap<u64>,
    /// 1 where `paint` and `weights` hide the features' paint.
    pub overpainted: TileMap<u8>,
    /// A `PartialPaint` over all the rest. It stays in place when the features move, as the sculpting does.
    pub overpaint: TileMap<u64>,
}

#[derive(Clone)]
pub(crate) struct Stack {
    pub(super) features: Arc<[Feature]>,
    /// Whether any of them is an entry. `terrain::live` then derives the ground, and nothing here composes it.
    pub(super) is_live: bool,
    pub layers: Layers,
    /// The base after the features.
    pub(in crate::terrain) shaped: TileMap<f32>,
    /// These two are the features' paint, as the fields of a `Cover`. A live stack does not keep them up.
    pub(in crate::terrain) covering: TileMap<u16>,
    pub(in crate::terrain) shoulders: TileMap<u64>,
    /// Another program had changed the file's finished ground, and that was kept.
    pub overruled: bool,
    /// The file's finished ground was older than its layers or features, and was composed again.
    pub rederived: bool,
}

impl Layers {
    /// The layers of a terrain that has no features: its finished ground as the base, with nothing on top.
    pub(crate) fn beneath(terrain: &Terrain) -> Self {
        let base = terrain.heights.clone();
        let paint = terrain.paint.clone();
        Self {
            base,
            sculpt: TileMap::filled(0.0),
            paint,
            weights: terrain.weights.clone(),
            overpainted: TileMap::filled(0),
            overpaint: no_weights(),
        }
    }

    pub(crate) fn changes_since(&self, older: &Self, ground: &Terrain) -> Vec<SampleRect> {
        let paints = [(&self.paint, &older.paint), (&self.overpainted, &older.overpainted)];
        let mut changes = self.base.changes_since(&older.base, ground);
        changes.extend(self.sculpt.changes_since(&older.sculpt, ground));
        changes.extend(self.weights.changes_since(&older.weights, ground));
        changes.extend(self.overpaint.changes_since(&older.overpaint, ground));
        changes.extend(paints.into_iter().flat_map(|(new, old)| new.changes_since(old, ground)));
        changes
    }
}

impl Stack {
    /// A stack whose maps are yet to be filled with the work of `features`.
    pub(in crate::terrain) fn uncomposed(layers: Layers, features: &Arc<[Feature]>) -> Self {
        Self::new(layers).with_features(features)
    }

    pub(in crate::terrain) fn with_features(self, features: &Arc<[Feature]>) -> Self {
        Self { features: features.clone(), is_live: features.iter().any(|it| it.kind.is_entry()), ..self }
    }

    pub(in crate::terrain) fn new(layers: Layers) -> Self {
        let shaped = layers.base.clone();
        let covering = TileMap::filled(0);
        Self {
            features: Arc::default(),
            is_live: false,
            shaped,
            covering,
            shoulders: no_weights(),
            layers,
            overruled: false,
            rederived: false,
        }
    }
}
