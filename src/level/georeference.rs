//! A terrain's place on the Earth, as GeoTIFF describes one.

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

/// Where a grid of samples lies on the Earth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Georeference {
    /// In GDAL's order: the first pixel's outer corner has x = t0 and y = t3, a column adds (t1, t4)
    /// and a row adds (t2, t5). A sample is at its pixel's centre.
    pub transform: [f64; 6],
    /// GeoTIFF's key directory and its two tables, which name the coordinate system.
    #[serde(default)]
    pub keys: Vec<u16>,
    #[serde(default)]
    pub doubles: Vec<f64>,
    #[serde(default)]
    pub text: String,
}

impl Georeference {
    /// For a grid whose first sample is this one's `first`, and whose samples are `step` of these apart.
    pub(crate) fn regridded(&self, first: DVec2, step: DVec2) -> Self {
        let [x, xx, xy, y, yx, yy] = self.transform;
        let corner = first + 0.5 - step / 2.0;
        let transform = [
            x + corner.dot(dvec2(xx, xy)),
            xx * step.x,
            xy * step.y,
            y + corner.dot(dvec2(yx, yy)),
            yx * step.x,
            yy * step.y,
        ];
        Self { transform, ..self.clone() }
    }
}
