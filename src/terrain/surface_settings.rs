//! What a level says about a terrain, besides its samples, that changes its meshes or what stands on it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::palette::{Finish, Palette};

/// A model that is scattered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Species {
    /// A built-in model's name, or the UUID of one in the catalog.
    pub model: String,
    pub name: String,
    /// These two are its size in metres, at a scale of 1.
    pub radius: f64,
    pub height: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SurfaceSettings {
    /// The cliff step of each class. It is empty if no class has one.
    cliff_steps: Vec<f32>,
    /// The classes that scatter keeps off.
    pub(crate) roads: Vec<u8>,
    pub water_level: Option<f64>,
    pub species: Vec<Species>,
}

impl SurfaceSettings {
    pub(crate) fn new(palette: &Palette, water_level: Option<f64>, species: &[Species]) -> Arc<Self> {
        let step = |class| palette.entry(class).and_then(|entry| entry.cliff_step).unwrap_or(f32::INFINITY);
        let any = palette.0.iter().any(|entry| entry.cliff_step.is_some());
        Arc::new(Self {
            cliff_steps: if any { (0..=u8::MAX).map(step).collect() } else { Vec::new() },
            roads: palette.listed().filter(|&class| palette.finish(class) == Finish::Road).collect(),
            water_level,
            species: species.to_vec(),
        })
    }

    pub(crate) fn without_cliffs(&self) -> Arc<Self> {
        Arc::new(Self { cliff_steps: Vec::new(), ..self.clone() })
    }

    pub(crate) fn has_cliffs(&self) -> bool {
        !self.cliff_steps.is_empty()
    }

    /// Infinite for a class that has none.
    pub(crate) fn cliff_step(&self, class: u8) -> f32 {
        self.cliff_steps.get(usize::from(class)).copied().unwrap_or(f32::INFINITY)
    }

    /// Whether the same samples give the same ground and water with either.
    pub(crate) fn shapes_like(&self, other: &Self) -> bool {
        self.cliff_steps == other.cliff_steps && self.water_level == other.water_level && self.roads == other.roads
    }
}
