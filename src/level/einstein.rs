//! A terrain's settings for Einstein detail.

use super::entity::Entity;
use super::fields::{DENSITY, DISPLACEMENT_M, DISTANCE_M, ERROR_PX};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Einstein {
    pub seed: u32,
    /// Hats to half a square metre.
    pub density: f64,
    pub displacement_m: f64,
    pub error_px: f64,
    pub distance_m: f64,
    /// The one class that has it, if not all do.
    pub class: Option<u8>,
    pub is_dominant_axis: bool,
    pub shows_hats: bool,
}

impl Entity {
    /// It is `None` while the switch is off.
    pub(crate) fn einstein(&self) -> Option<Einstein> {
        let json = self.component("Terrain").filter(|json| json["einstein"].flag() == Some(true))?;
        let number = |key: &str| json[key].number().unwrap_or_default();
        let within = |key, [min, max]: [f64; 2]| number(key).clamp(min, max);
        Some(Einstein {
            seed: number("einstein_seed") as u32,
            density: within("einstein_density", DENSITY),
            displacement_m: within("einstein_displacement_m", DISPLACEMENT_M),
            error_px: within("einstein_error_px", ERROR_PX),
            distance_m: within("einstein_distance_m", DISTANCE_M),
            class: Some(number("einstein_surface_class") as u8).filter(|&class| class != 0),
            is_dominant_axis: json["cliff"].text().is_some_and(|mode| mode.starts_with("Dominant")),
            shows_hats: json["einstein_debug_colors"].flag() == Some(true),
        })
    }
}
