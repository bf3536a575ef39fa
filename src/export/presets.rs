//! What each engine wants of a heightmap, by its documented conventions.
//!
//! A preset keeps every sample. To reach a size that the engine takes, it repeats the edge, and for Unity's
//! square it may put a whole number of new samples between each two.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::formats::Format;
use crate::grid::SampleRect;

const UNITY_QUADS: std::ops::RangeInclusive<i32> = 32..=4096;
const UNREAL_SECTION_QUADS: [i32; 6] = [7, 15, 31, 63, 127, 255];
/// For a landscape whose padding is hidden. Small sections would only cost draw calls there.
const UNREAL_LARGE_SECTION_QUADS: [i32; 3] = [63, 127, 255];
/// The most components along a side. Epic advises no more than 1024 in all.
const UNREAL_COMPONENTS: i32 = 32;
/// The most that are tried for tiles.
const UNREAL_TILED_COMPONENTS: i32 = 256;
/// The sizes of a region in samples, in the order in which they are tried. The first is Terrain3D's default.
const GODOT_REGIONS: [i32; 6] = [256, 128, 64, 512, 1024, 2048];
/// How many regions there can be each way from the origin.
const GODOT_REACH: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preset {
    Unity,
    Unreal,
    Godot,
}

/// The ground that is to be exported.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub samples: IVec2,
    pub spacing_m: f64,
    /// Where height 0 of its north-west sample is in the scene.
    pub corner: DVec3,
}

/// How the ground lies in an engine's file.
pub(super) struct Fit {
    source: Source,
    /// Pixels to a quad, along X and Z.
    pub refinement: IVec2,
    /// The file's pixels, counted from the ground's first.
    pub window: SampleRect,
    /// The pixels of each tile, if there are several files.
    pub tile: Option<IVec2>,
    engine: Engine,
}

enum Engine {
    Unity,
    Unreal {
        section_quads: i32,
        sections: i32,
    },
    /// `first` is the file's first pixel, in samples from Godot's origin.
    Godot {
        region: i32,
        first: IVec2,
    },
}

fn round_up(value: IVec2, multiple: i32) -> IVec2 {
    (value + multiple - 1) / multiple * multiple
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

    /// Tiles have the nearest size that the engine takes, at most `tile_quads` where there is one so small.
    pub(super) fn fit(self, source: Source, tile_quads: Option<i32>) -> Result<Fit, TooLarge> {
        let power_of_two = |quads: i32, least: i32| 1 << quads.max(least).ilog2();
        match (self, tile_quads) {
            (Self::Unity, None) => fit_unity(source),
            (Self::Unity, Some(quads)) => Ok(fit_unity_tiles(source, power_of_two(quads, *UNITY_QUADS.start()))),
            (Self::Unreal, None) => Ok(fit_unreal(source, &UNREAL_SECTION_QUADS)),
            (Self::Unreal, Some(quads)) => fit_unreal_tiles(source, &UNREAL_SECTION_QUADS, quads + 1),
            (Self::Godot, _) => fit_godot(source, tile_quads.map(|quads| power_of_two(quads, 64))),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{engine} takes at most {most_quads} quads a side, and this has {quads}; crop it, or resample it to {fitting_spacing_m} m first"
)]
pub(super) struct TooLarge {
    engine: &'static str,
    most_quads: i32,
    quads: i32,
    fitting_spacing_m: f64,
}

fn too_large(source: Source, engine: &'static str, most_quads: i32) -> TooLarge {
    let quads = source.samples.max_element() - 1;
    let fitting_spacing_m = (source.spacing_m * f64::from(quads) / f64::from(most_quads) * 1e3).ceil() / 1e3;
    TooLarge { engine, most_quads, quads, fitting_spacing_m }
}

fn fit_unity(source: Source) -> Result<Fit, TooLarge> {
    let quads = source.samples - 1;
    let side = ((quads.max_element() as u32).next_power_of_two() as i32).max(*UNITY_QUADS.start());
    if side > *UNITY_QUADS.end() {
        return Err(too_large(source, "a Unity terrain", *UNITY_QUADS.end()));
    }
    let window = SampleRect { min: IVec2::ZERO, max: IVec2::splat(side + 1) };
    Ok(Fit { source, refinement: side / quads, window, tile: None, engine: Engine::Unity })
}

fn fit_unity_tiles(source: Source, quads: i32) -> Fit {
    let window = SampleRect { min: IVec2::ZERO, max: round_up(source.samples - 1, quads) + 1 };
    Fit { source, refinement: IVec2::ONE, window, tile: Some(IVec2::splat(quads + 1)), engine: Engine::Unity }
}

/// As [`Preset::fit`], for an Unreal landscape whose padding is hidden.
pub(super) fn fit_masked_unreal(source: Source, tile_quads: Option<i32>) -> Result<Fit, TooLarge> {
    match tile_quads {
        Some(quads) => fit_unreal_tiles(source, &UNREAL_LARGE_SECTION_QUADS, quads + 1),
        None => Ok(fit_unreal(source, &UNREAL_LARGE_SECTION_QUADS)),
    }
}

/// The components that need the least padding, and of those the largest.
fn fit_unreal(source: Source, section_sizes: &[i32]) -> Fit {
    let quads = source.samples - 1;
    let choices = section_sizes.iter().rev().flat_map(|&section_quads| [(section_quads, 2), (section_quads, 1)]);
    let (section_quads, sections) = choices
        .filter(|(section_quads, sections)| quads.max_element() <= section_quads * sections * UNREAL_COMPONENTS)
        .min_by_key(|(section_quads, sections)| {
            SampleRect { min: IVec2::ZERO, max: round_up(quads, section_quads * sections) }.count()
        })
        .unwrap_or((255, 2));
    let window = SampleRect { min: IVec2::ZERO, max: round_up(quads, section_quads * sections) + 1 };
    Fit { source, refinement: IVec2::ONE, window, tile: None, engine: Engine::Unreal { section_quads, sections } }
}

/// World Partition lays tiles of one size side by side, so a landscape's size must be a multiple of it. Tiles have
/// more than half of `most_pixels` a side, and the components are those that then need the least padding.
fn fit_unreal_tiles(source: Source, section_sizes: &[i32], most_pixels: i32) -> Result<Fit, TooLarge> {
    let along = |samples: i32, component_quads: i32| {
        let sizes =
            ((samples - 2) / component_quads + 1..=UNREAL_TILED_COMPONENTS).map(|count| count * component_quads + 1);
        sizes.into_iter().find_map(|size| {
            let mut tiles = (most_pixels.min(size) / 2 + 1..=most_pixels.min(size)).rev();
            Some((size, tiles.find(|tile| size % tile == 0)?))
        })
    };
    let choices = section_sizes.iter().rev().flat_map(|&section_quads| [(section_quads, 2), (section_quads, 1)]);
    let fits = choices.filter_map(|(section_quads, sections)| {
        let [x, y] = source.samples.to_array().map(|samples| along(samples, section_quads * sections));
        let window = SampleRect { min: IVec2::ZERO, max: IVec2::new(x?.0, y?.0) };
        let tile = Some(IVec2::new(x?.1, y?.1));
        let components = (window.max.max_element() - 1) / (section_quads * sections);
        let fit =
            Fit { source, refinement: IVec2::ONE, window, tile, engine: Engine::Unreal { section_quads, sections } };
        Some((components.max(UNREAL_COMPONENTS), fit))
    });
    let best = fits.min_by_key(|(components, fit)| (*components, fit.window.count()));
    best.map(|(_, fit)| fit)
        .ok_or_else(|| too_large(source, "Unreal, in tiles of that size,", 510 * (UNREAL_TILED_COMPONENTS - 16)))
}

/// Terrain3D starts a map at a region's corner, and fills what is left of its last regions with height 0.
/// With `tile`, each region has that size and is a file.
fn fit_godot(source: Source, tile: Option<i32>) -> Result<Fit, TooLarge> {
    let regions = || GODOT_REGIONS.into_iter().filter(|&region| tile.is_none_or(|tile| tile == region));
    let at = |corner: IVec2, region: i32| {
        let first = corner.div_euclid(IVec2::splat(region)) * region;
        // The size is whole regions of the default size too, in case the user leaves that setting alone.
        let size = round_up(corner - first + source.samples, tile.unwrap_or(region.max(GODOT_REGIONS[0])));
        let fits = first.min_element() >= -GODOT_REACH * region && (first + size).max_element() <= GODOT_REACH * region;
        let window = SampleRect { min: first - corner, max: first - corner + size };
        fits.then_some(Fit {
            source,
            refinement: IVec2::ONE,
            window,
            tile: tile.map(IVec2::splat),
            engine: Engine::Godot { region, first },
        })
    };
    let corner =
        (source.corner.xz() / source.spacing_m).round().clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_ivec2();
    let in_place = || regions().filter_map(|region| at(corner, region));
    let from_the_limit = || regions().find_map(|region| at(IVec2::splat(-GODOT_REACH * region), region));
    let fit =
        in_place().find(|fit| fit.window.min == IVec2::ZERO).or_else(|| in_place().next()).or_else(from_the_limit);
    fit.ok_or_else(|| too_large(source, "Terrain3D", 2 * GODOT_REACH * tile.unwrap_or(2048) - 1))
}

impl Fit {
    /// The size of the ground in pixels, without the padding.
    pub(super) fn ground_size(&self) -> IVec2 {
        (self.source.samples - 1) * self.refinement + 1
    }

    /// How many rows and columns neighbouring tiles share.
    pub(super) fn tile_overlap(&self) -> i32 {
        matches!(self.engine, Engine::Unity).into()
    }

    /// What the engine expects at the end of a tile's name. Tiles count from the north-west, and there are `rows` rows.
    pub(super) fn tile_suffix(&self, at: IVec2, rows: i32) -> String {
        match self.engine {
            Engine::Unity => format!("_{}_{}", at.x, rows - 1 - at.y),
            Engine::Unreal { .. } => format!("_x{}_y{}", at.x, at.y),
            Engine::Godot { region, first } => {
                let part = |index: i32| format!("{}{:02}", if index < 0 { '-' } else { '_' }, index.abs());
                (first / region + at).to_array().map(part).concat()
            }
        }
    }

    /// How the tiles lie, in words.
    pub(super) fn tiles_note(&self) -> Option<String> {
        let IVec2 { x, y } = self.tile?;
        let how = match self.engine {
            Engine::Unity => {
                "shares its edges, and ends in its numbers along X and Z, as the Terrain Toolbox's Batch mode takes them"
            }
            Engine::Unreal { .. } => "shares no edge, so that together they make a size that World Partition takes",
            Engine::Godot { .. } => {
                "is one region, named by its place as Terrain3D names it. The position below is that of the north-west one"
            }
        };
        Some(format!("each tile has {x} x {y} pixels and {how}"))
    }

    /// What to type into the engine. Code 0 is the bottom of the range, and 65535 its top.
    pub(super) fn numbers(&self, [low, high]: [f64; 2]) -> Vec<String> {
        let size = self.window.size();
        let corner = self.source.corner;
        let cell_m = self.source.spacing_m / self.refinement.as_dvec2();
        let code_m = (high - low) / 65535.0;
        let extent_m = (size - 1).as_dvec2() * cell_m;
        let number = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        match self.engine {
            Engine::Unity => vec![
                match self.tile.map(|tile| (size - 1) / (tile - 1)) {
                    Some(IVec2 { x, y }) => format!("In Unity's Terrain Toolbox, for {x} x {y} tiles in all:"),
                    None => "In Unity, under Terrain Settings > Import Raw:".into(),
                },
                "Depth: Bit 16".into(),
                format!("Resolution: {}", self.tile.unwrap_or(size).x),
                "Byte Order: Windows".into(),
                "Flip Vertically: off".into(),
                format!("Terrain Width (X): {}", number(extent_m.x)),
                format!("Terrain Height (Y): {}", number(code_m * 65536.0)),
                format!("Terrain Length (Z): {}", number(extent_m.y)),
                format!("Position X: {}", number(corner.x)),
                format!("Position Y: {}", number(corner.y + low)),
                // Unity's Z points north, and a terrain's origin is its south-west corner.
                format!("Position Z: {}", number(-(corner.z + extent_m.y))),
            ],
            Engine::Unreal { section_quads, sections } => {
                let components = (size - 1) / (section_quads * sections);
                let centre = corner.xz() + extent_m / 2.0;
                vec![
                    "In Unreal, under Landscape > Import from File:".into(),
                    format!("Resolution: {} x {}", size.x, size.y),
                    format!("Section Size: {section_quads} x {section_quads} quads"),
                    format!("Sections Per Component: {sections} x {sections}"),
                    format!("Number of Components: {} x {}", components.x, components.y),
                    format!("Scale X: {}", number(cell_m.x * 100.0)),
                    format!("Scale Y: {}", number(cell_m.y * 100.0)),
                    format!("Scale Z: {}", number(code_m * 100.0 * 128.0)),
                    // The dialog's Location is the middle of the landscape.
                    format!("Location X: {} cm", number(centre.x * 100.0)),
                    format!("Location Y: {} cm", number(centre.y * 100.0)),
                    format!("Location Z: {} cm", number((corner.y + low + code_m * 32768.0) * 100.0)),
                    format!(
                        "The actor then stands at its corner, X {} cm and Y {} cm",
                        number(corner.x * 100.0),
                        number(corner.z * 100.0)
                    ),
                ]
            }
            Engine::Godot { region, first } => {
                let position = first.as_dvec2() * cell_m;
                let mut lines = vec![
                    "In Godot, in Terrain3D's importer:".into(),
                    format!("Region Size: {region}"),
                    format!("Vertex Spacing: {}", number(cell_m.x)),
                    format!("Import Position X: {}", number(position.x)),
                    format!("Import Position Z: {}", number(position.y)),
                    "Import Scale: 1".into(),
                    format!("Height Offset: {}", number(corner.y)),
                ];
                let off = position - self.window.min.as_dvec2() * cell_m - corner.xz();
                if off.abs().max_element() > 1e-4 {
                    lines.push(format!(
                        "Terrain3D's grid is fixed, so the ground lands {} m along X and {} m along Z from its place here",
                        number(off.x),
                        number(off.y)
                    ));
                }
                lines
            }
        }
    }
}
