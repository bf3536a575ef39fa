//! What the user can ask of an export, and which requests go together.

use super::formats::Format;
use super::map_choice::Map;
use super::presets::Preset;
use crate::grid::MAX_QUADS;
use crate::level::Fault;
use crate::storage::heightmap::check_range;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ExportOptions {
    pub map: Map,
    /// The heights of the lowest and the highest code, or of a float format's 0 and 1.
    pub range: Option<[f64; 2]>,
    pub preset: Option<Preset>,
    /// Quads along a tile's side.
    pub tile: Option<i32>,
    /// The most that a mesh may miss a sample by, in metres.
    pub simplify: Option<f64>,
    pub props: bool,
}

/// The usual extensions of some formats, as in `.glb and .obj`.
fn extensions_where(applies: fn(Format) -> bool) -> String {
    let formats = Format::ALL.into_iter().filter(|&format| applies(format));
    formats.map(|format| format!(".{}", format.extensions()[0])).collect::<Vec<_>>().join(" and ")
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum OptionError {
    #[error("masks, splat maps, holes, materials, normals, slope and the minimap are written as .png")]
    MapNeedsPng,
    #[error("the scatter's {}, materials and the minimap take no other option", extensions_where(Format::is_table))]
    TakesNone,
    #[error("--range applies only to a heightmap")]
    RangeWithoutHeightmap,
    #[error("--simplify applies only to {}", extensions_where(Format::is_mesh))]
    SimplifyWithoutMesh,
    #[error("--simplify must be 0 m or more")]
    BadSimplify,
    #[error("--props applies only to {}", extensions_where(Format::holds_models))]
    PropsWithoutModels,
    #[error("--tile applies to no mesh; --project gltf writes large ground in tiles")]
    CannotTile,
    #[error("--tile must be from 1 to {MAX_QUADS} quads")]
    BadTile,
    #[error("the godot preset writes metres, so --range does not apply")]
    RangeWithGodot,
    #[error("the {} preset writes .{}", .0.name().to_lowercase(), .0.formats()[0].extensions().join(" or ."))]
    PresetFormat(Preset),
    #[error(transparent)]
    BadRange(Fault),
}

impl ExportOptions {
    /// Refuses an option that would have no effect, or the wrong one.
    pub(crate) fn check(&self, format: Format) -> Result<(), OptionError> {
        let is_heights = self.map == Map::Heights;
        let has_options = *self != Self { map: self.map, ..Self::default() };
        let refusals = [
            (!is_heights && format != Format::Png, OptionError::MapNeedsPng),
            (
                (format.is_table() || matches!(self.map, Map::Minimap | Map::Materials)) && has_options,
                OptionError::TakesNone,
            ),
            (self.range.is_some() && (format.is_mesh() || !is_heights), OptionError::RangeWithoutHeightmap),
            (self.simplify.is_some() && !format.is_mesh(), OptionError::SimplifyWithoutMesh),
            (self.simplify.is_some_and(|metres| !(0.0..=1e6).contains(&metres)), OptionError::BadSimplify),
            (self.props && !format.holds_models(), OptionError::PropsWithoutModels),
            (self.tile.is_some() && format.is_mesh(), OptionError::CannotTile),
            (self.tile.is_some_and(|quads| !(1..=MAX_QUADS).contains(&quads)), OptionError::BadTile),
            (self.preset == Some(Preset::Godot) && self.range.is_some(), OptionError::RangeWithGodot),
        ];
        if let Some((_, error)) = refusals.into_iter().find(|(applies, _)| *applies) {
            return Err(error);
        }
        if let Some(preset) = self.preset.filter(|preset| is_heights && !preset.formats().contains(&format)) {
            return Err(OptionError::PresetFormat(preset));
        }
        self.range.map_or(Ok(()), check_range).map_err(OptionError::BadRange)
    }
}
