//! What each engine wants of a heightmap, by its documented conventions.

use glam::{DVec2, IVec2};

use super::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preset {
    Unity,
    Unreal,
    Godot,
}

impl Preset {
    pub(crate) fn name(self) -> &'static str {
        ["Unity", "Unreal", "Godot"][self as usize]
    }

    pub(crate) fn formats(self) -> &'static [Format] {
        match self {
            Self::Unity => &[Format::R16],
            Self::Unreal => &[Format::Png, Format::R16],
            Self::Godot => &[Format::Exr],
        }
    }

    /// Unity and Unreal take only certain squares, and stretch them to any size in the world.
    pub(super) fn size_for(self, samples: IVec2) -> IVec2 {
        let side = samples.max_element();
        let off = |size: &i32| (f64::from(*size) / f64::from(side)).ln().abs();
        match self {
            Self::Unity => IVec2::splat(((side - 1) as u32).next_power_of_two().clamp(32, 4096) as i32 + 1),
            Self::Unreal => IVec2::splat(
                [127, 253, 505, 1009, 2017, 4033, 8129]
                    .into_iter()
                    .min_by(|a, b| off(a).total_cmp(&off(b)))
                    .unwrap_or(side),
            ),
            Self::Godot => samples,
        }
    }

    /// What to type into the engine. Code 0 is the bottom of the range, and 65535 its top.
    pub(super) fn numbers(self, size: IVec2, extent_m: DVec2, [low, high]: [f64; 2]) -> Vec<String> {
        let (cell_m, code_m) = (extent_m / (size - 1).as_dvec2(), (high - low) / 65535.0);
        let number = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        let lines = match self {
            Self::Unity => format!(
                "In Unity, under Terrain Settings > Import Raw:\nDepth: Bit 16\nResolution: {}\nByte Order: Windows\nFlip Vertically: off\n\
                 Terrain Width (X): {}\nTerrain Height (Y): {}\nTerrain Length (Z): {}\nPosition Y: {}",
                size.x,
                number(extent_m.x),
                number(code_m * 65536.0),
                number(extent_m.y),
                number(low)
            ),
            Self::Unreal => format!(
                "In Unreal, under Landscape > Import from File:\nResolution: {} x {}\nScale X: {}\nScale Y: {}\nScale Z: {}\nLocation Z: {} cm",
                size.x,
                size.y,
                number(cell_m.x * 100.0),
                number(cell_m.y * 100.0),
                number(code_m * 100.0 * 128.0),
                number((low + code_m * 32768.0) * 100.0)
            ),
            Self::Godot => format!(
                "In Godot, in Terrain3D's importer:\nImport Scale: 1\nHeight Offset: 0\nVertex Spacing: {}",
                number(cell_m.x)
            ),
        };
        lines.lines().map(str::to_owned).collect()
    }
}
