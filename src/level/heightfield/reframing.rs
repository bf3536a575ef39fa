//! Keeps what a terrain's extension describes on the ground that it was on, when that is cropped, resampled or resized.

use glam::DVec2;
use serde_json::json;

use crate::level::Json;
use crate::level::extension::{Reference, TerrainExtension};
use crate::terrain::generate::landform::LandformParams;
use crate::terrain::stack::features::Feature;

/// How a terrain's own metres change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reframing {
    /// The place in the old frame that becomes the new one's origin.
    pub pivot: DVec2,
    /// The scale along X and Z.
    pub across: DVec2,
    /// The scale of heights.
    pub up: f64,
    /// How many new samples there are along one old quad.
    pub refinement: f64,
}

impl Reframing {
    pub(crate) fn place(self, at: DVec2) -> DVec2 {
        (at - self.pivot) * self.across
    }

    /// The scale of a length that has no direction, such as a road's width.
    pub(crate) fn length_scale(self) -> f64 {
        if self.across.x == self.across.y { self.across.x } else { self.across.element_product().sqrt() }
    }

    /// Changes `json`, which is the stored form of `extension`.
    pub(super) fn apply(self, extension: &TerrainExtension, json: &mut Json) {
        for (stored, feature) in json.list_mut("features").into_iter().flatten().zip(extension.features.iter()) {
            self.apply_to_feature(feature, stored);
        }
        if let Some(water) = extension.water {
            json.set("water", json!({"level": water.level * self.up}));
        }
        if let Some(Reference { centre, width, .. }) = extension.reference {
            json.set("reference", json!({"centre": self.place(centre), "width": width * self.length_scale()}));
        }
        // A finer grid spreads a cliff's drop over several quads, and each must still break.
        let cliff_scale = self.up.abs() / self.refinement.max(1.0);
        for class in json.list_mut("palette").into_iter().flatten() {
            if let Some(step) = class["cliff_step"].number() {
                class.set("cliff_step", json!((step * cliff_scale).clamp(0.001, 1e6)));
            }
        }
        if let Some(auto_paint) = &extension.auto_paint {
            let rules: Vec<_> =
                auto_paint.rules.iter().map(|&rule| rule.transformed(self.length_scale(), self.up)).collect();
            json.set("auto_paint", json!({"rules": rules}));
        }
        if let Some(natural) = extension.natural {
            let size_m = natural.size_m * self.length_scale();
            let height_m = natural.height_m * self.up;
            json.set(
                "natural",
                json!(LandformParams { size_m, height_m, origin: self.place(natural.origin), ..natural }),
            );
        }
    }

    /// Changes only the keys that the stored feature has.
    fn apply_to_feature(self, feature: &Feature, stored: &mut Json) {
        let stations = stored.list_mut("stations").into_iter().flatten();
        for (station, old) in stations.zip(feature.stations()) {
            station.merge(json!(old.scaled(self.length_scale(), self.up)).into());
        }
        for (index, point) in stored.list_mut("points").into_iter().flatten().enumerate() {
            if let Some([x, given, z]) = point.numbers() {
                let (plan, y) = (self.place(DVec2::new(x, z)), feature.points.get(index).map_or(given, |it| it.y));
                point.merge(json!([plan.x, y * self.up, plan.y]).into());
            } else if let Some(plan) = point.numbers() {
                point.merge(json!(self.place(plan.into())).into());
            }
        }
        for setting in feature.settings() {
            let new = setting.value.transformed(self.length_scale(), self.up, |at| self.place(at));
            if let Some((new, value)) = new.zip(stored.get_mut(setting.key)) {
                value.merge(json!(new).into());
            }
        }
    }
}
