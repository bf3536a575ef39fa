//! The three qualities, and what each affords.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Quality {
    Low,
    Medium,
    #[default]
    High,
}

/// How ground cover thins out with distance.
#[derive(Clone, Copy)]
pub(super) struct CoverBudget {
    /// The blades to a square metre, out to `near_m`.
    pub blades: f32,
    pub near_m: f32,
    pub far_m: f32,
}

pub(super) struct Budget {
    /// The samples to a pixel.
    pub samples: u32,
    /// How far each cascade of the sun's shadow reaches, for an eye near the ground.
    pub cascades_m: &'static [f64],
    /// In how many of the first cascades near plants cast as meshes. In the rest all are impostors.
    pub mesh_cascades: usize,
    pub shadow_texels: u32,
    /// Soft shadows, ambient occlusion, blended impostors, and ground whose textures do not repeat.
    pub is_fine: bool,
    /// The triangles of the plants all around the eye, past which their detail falls.
    pub plant_triangles: usize,
    /// How many times sooner plants lose their detail.
    pub coarseness: f64,
    pub cover: CoverBudget,
    /// The most quads along a patch of Einstein detail.
    pub detail_quads: i32,
}

impl Quality {
    pub(crate) const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub(crate) fn name(self) -> &'static str {
        ["Low", "Medium", "High"][self as usize]
    }

    pub(crate) fn for_adapter(adapter: &wgpu::AdapterInfo) -> Self {
        match adapter.device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    pub(super) fn budget(self) -> &'static Budget {
        match self {
            Self::Low => &Budget {
                samples: 1,
                cascades_m: &[28.0, 450.0],
                mesh_cascades: 1,
                shadow_texels: 1024,
                is_fine: false,
                plant_triangles: 150_000,
                coarseness: 1.5,
                cover: CoverBudget { blades: 170.0, near_m: 3.0, far_m: 20.0 },
                detail_quads: 32,
            },
            Self::Medium => &Budget {
                samples: 4,
                cascades_m: &[14.0, 70.0, 600.0],
                mesh_cascades: 2,
                shadow_texels: 1536,
                is_fine: true,
                plant_triangles: 450_000,
                coarseness: 1.2,
                cover: CoverBudget { blades: 300.0, near_m: 4.5, far_m: 36.0 },
                detail_quads: 32,
            },
            Self::High => &Budget {
                samples: 4,
                cascades_m: &[12.0, 50.0, 220.0, 1200.0],
                mesh_cascades: 2,
                shadow_texels: 2048,
                is_fine: true,
                plant_triangles: 900_000,
                coarseness: 1.0,
                cover: CoverBudget { blades: 560.0, near_m: 5.5, far_m: 60.0 },
                detail_quads: 64,
            },
        }
    }
}
