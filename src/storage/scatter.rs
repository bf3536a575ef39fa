//! A terrain's scatter in its file: for each model, a line for each tile, with eight bytes to an instance.

use base64::Engine;
use glam::DVec2;

use super::tile_text::{base64, tile_name, tile_named};
use crate::grid::{Layout, TileKey};
use crate::level::extension::TerrainExtension;
use crate::level::{Fault, Json, Node};
use crate::terrain::Terrain;
use crate::terrain::scatter::{Instance, Plot, Scatter, grown, model_of};

pub(crate) const KEY: &str = "scatter";

pub(crate) fn write(terrain: &Terrain) -> Json {
    let mut plots = Vec::from_iter(terrain.scatter.plots(terrain.layout.cells));
    plots.sort_by_key(Plot::slot);
    let line =
        |plot: &Plot| (tile_name(plot.tile, &terrain.layout).into(), Node::Text(base64().encode(plot.bytes()).into()));
    let tiles = |model: &str| Node::Object(plots.iter().filter(|plot| *plot.model == *model).map(line).collect());
    let models = terrain.surface.species.iter().flat_map(|it| [it.model.clone(), grown(&it.model)]);
    let models = models.map(|model| (model.clone().into(), tiles(&model)));
    Node::Object(models.filter(|(_, tiles)| !tiles.entries().is_empty()).collect())
}

/// If another program has changed the grid, each instance keeps its place in metres.
pub(crate) fn read(layers: &Node<'_>, extension: &TerrainExtension, layout: &Layout) -> Result<Scatter, Fault> {
    let mut scatter = Scatter::default();
    let models = match layers.get(KEY) {
        None => return Ok(scatter),
        Some(Node::Object(models)) => models,
        Some(_) => return Err(Fault::new("must be an object of models")),
    };
    let grid = layers
        .get("grid")
        .and_then(Node::numbers)
        .and_then(|[x, z, spacing_m]| Layout::new((DVec2::new(x, z) - 1.0) * spacing_m, spacing_m, spacing_m).ok());
    let saved = grid.ok_or_else(|| Fault::new("has no valid grid beside it"))?;
    for (model, tiles) in models.iter() {
        let is_listed = extension.scatter.iter().any(|species| species.model == model_of(model));
        if !is_listed && model_of(model) != model {
            // No entry grows it any more.
            continue;
        }
        if !is_listed || !matches!(tiles, Node::Object(_)) {
            return Err(Fault::at(model, "must be an object of tiles, and listed in the record's own scatter"));
        }
        for (name, text) in tiles.entries() {
            let refuse = |cause: &str| Fault::at(format!("tile {name}"), cause).inside(model);
            let key = tile_named(name).filter(|key| key.min_element() >= 0 && key.cmplt((saved.quads + 63) / 64).all());
            let key = TileKey(key.ok_or_else(|| refuse("is not the column and row of a tile of this terrain"))?);
            let bytes = text.text().and_then(|text| base64().decode(text.replace(char::is_whitespace, "")).ok());
            let bytes =
                bytes.filter(|bytes| bytes.len() % 8 == 0).ok_or_else(|| refuse("is not base64 of whole instances"))?;
            scatter.edit(TileKey(key.0 + TileKey::of(layout.cells.min).0), model, |instances| {
                instances.extend(bytes.as_chunks().0.iter().map(Instance::from_bytes))
            });
        }
    }
    let fits = saved.quads == layout.cells.size() && saved.spacing_m == layout.spacing_m;
    Ok(if fits { scatter } else { scatter.carried(&saved, layout, |at| at) })
}
