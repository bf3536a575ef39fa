//! The part of a streamed terrain that its main file shows to the engine, as an ordinary terrain.
//!
//! Its samples are derived from the areas. What another program does to them, or to the component, is taken over.

use glam::{DVec3, IVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::grid::{AREA, AreaKey, Layout, MAX_AREA, MAX_QUADS, SampleRect};
use crate::level::{Entity, Fault, Json, Node, component_mut, extension, rules, typed};
use crate::space::Pose;
use crate::storage::bulk::Bulk;
use crate::storage::layers::fingerprint;
use crate::storage::level_file::Encoded;
use crate::storage::stand_in;
use crate::terrain::Terrain;

/// The fields of a Terrain component in which a part differs from the whole.
pub(super) const GRID_KEYS: [&str; 4] = ["width_m", "depth_m", "spacing_m", "chunk_m"];

#[derive(Serialize, Deserialize)]
struct Stored {
    /// These two are the bounds of the view's cells.
    min: IVec2,
    max: IVec2,
    fingerprints: [String; 2],
}

fn fingerprints(part: &Terrain) -> [String; 2] {
    [fingerprint(part, &part.heights), fingerprint(part, &part.paint)]
}

/// The rectangles that the engine may be shown, best first: all of the ground, the rectangle that it was made with, and
/// each area of that. A terrain of the engine's is a rectangle without gaps, of a limited size.
fn candidates(terrain: &Terrain) -> impl Iterator<Item = SampleRect> {
    let fits = |cells: &SampleRect| {
        let is_whole = |key: AreaKey| terrain.cells_in(key).within(*cells) == key.cells().within(*cells);
        cells.size().max_element() <= MAX_QUADS && AreaKey::covering(*cells).all(is_whole)
    };
    let areas = AreaKey::covering(terrain.layout.home()).map(|key| terrain.cells_in(key));
    [terrain.layout.cells, terrain.layout.home()].into_iter().chain(areas).filter(fits)
}

/// The cells of a first terrain that the engine is shown, if they can be read.
pub(crate) fn shown_cells(terrain: &Terrain) -> SampleRect {
    candidates(terrain).next().unwrap_or(terrain.layout.cells)
}

pub(super) fn of(terrain: &Terrain) -> Option<Terrain> {
    let cells = candidates(terrain).find(|&cells| AreaKey::covering(cells).all(|key| terrain.try_load(key)))?;
    let flat = Terrain::flat(Layout { cells, ..terrain.layout }, terrain.limits, 0.0);
    Some(Terrain { heights: terrain.heights.clone(), paint: terrain.paint.clone(), ..flat })
}

/// The centre of a part, in the whole terrain's metres.
pub(super) fn centre_of(part: &Layout) -> DVec3 {
    DVec3::ZERO.with_xz((part.position(part.cells.min) + part.position(part.cells.max)) / 2.0)
}

/// The whole terrain's component, with the grid of a part and nothing of ours.
pub(super) fn component_for(whole: &Json, part: &Layout) -> Json {
    let size = part.cells.size();
    let divides = |side: &i32| size.x % side == 0 && size.y % side == 0;
    let chunk = [part.chunk_quads].into_iter().chain((1..=128).rev()).find(divides).unwrap_or(1);
    let [width_m, depth_m, chunk_m] = [size.x, size.y, chunk].map(|quads| f64::from(quads) * part.spacing_m);
    let mut component = whole.clone();
    component.remove(extension::KEY);
    component.merge(json!({"width_m": width_m, "depth_m": depth_m, "chunk_m": chunk_m}).into());
    component
}

/// A streamed terrain's entity as the engine is shown it, and what the manifest keeps of the real one.
pub(super) fn shown(entity: &Entity, view: &Terrain) -> Result<(Entity, Json), Fault> {
    let whole = entity.component("Terrain").unwrap_or(&Node::Null);
    let shown = entity.edited(|json| {
        if let Some(component) = component_mut(json, "Terrain") {
            *component = component_for(whole, &view.layout);
        }
        if let Some(transform) = component_mut(json, "Transform") {
            transform.set("translation", json!(entity.transform.pose.to_outer(centre_of(&view.layout))));
        }
        Ok(())
    })?;
    let SampleRect { min, max } = view.layout.cells;
    let mut kept = Json::from(json!({"view": Stored { min, max, fingerprints: fingerprints(view) }}));
    kept.set("translation", entity.component("Transform").map_or(Node::Null, |it| it["translation"].clone()));
    let is_kept = |key: &str| ["type", extension::KEY].contains(&key) || GRID_KEYS.contains(&key);
    kept.set("component", Node::Object(whole.entries().iter().filter(|(key, _)| is_kept(key)).cloned().collect()));
    Ok((shown, kept))
}

/// What has been done to the samples of a view.
pub(super) enum Edits {
    None,
    /// The view as it is now, and as Landwright wrote it if a companion has that.
    Samples(Box<(Terrain, Option<Terrain>)>),
    /// Its size or spacing is another, so its samples have no place on the whole.
    Regridded,
}

/// The reverse of [`shown`]. `kept` is all that is stored with the manifest.
pub(super) fn read(mut json: Node<'_>, kept: &Json, bulk: &Bulk) -> Result<(Entity, Edits), Fault> {
    if component_mut(&mut json, "Terrain").is_none() {
        let mut json = json.into_owned();
        stand_in::put_terrain(&mut json, kept["component"].clone());
        return Ok((Entity::read(json)?, Edits::None));
    }
    let (shown, encoded) = Encoded::take(json)?;
    let stored: Stored = typed(kept["view"].to_value()).map_err(|fault| fault.inside("view"))?;
    let reach = IVec2::splat((MAX_AREA + 1) * AREA);
    let cells = SampleRect { min: stored.min.clamp(-reach, reach), max: stored.max.clamp(-reach, reach) };
    let own = rules::terrain_shape(shown.component("Terrain").unwrap_or(&Node::Null))?.0;
    let entity = shown.edited(|json| {
        if let Some(component) = component_mut(json, "Terrain") {
            component.remove(extension::KEY);
            component.merge(kept["component"].clone());
        }
        Ok(())
    })?;
    let (whole, limits) = rules::terrain_shape(entity.component("Terrain").unwrap_or(&Node::Null))?;
    let layout = Layout { cells, ..whole };

    let Pose { position, rotation } = shown.transform.pose;
    let origin = position - rotation * centre_of(&layout);
    let is_unmoved = kept["translation"].numbers().is_some_and(|was| origin.distance(DVec3::from(was)) < 1e-6);
    let entity = entity.edited(|json| {
        if let Some(transform) = component_mut(json, "Transform") {
            transform
                .replace("translation", if is_unmoved { kept["translation"].clone() } else { json!(origin).into() });
        }
        Ok(())
    })?;

    if own.quads != cells.size() || own.spacing_m as f32 != layout.spacing_m as f32 {
        encoded.skip_samples(bulk);
        return Ok((entity, Edits::Regridded));
    }
    let flat = Terrain::flat(layout, limits, 0.0);
    let (finished, written) = encoded.finished(bulk, flat).map_err(|fault| fault.inside("Terrain"))?;
    if written.is_none() && fingerprints(&finished) == stored.fingerprints {
        return Ok((entity, Edits::None));
    }
    Ok((entity, Edits::Samples(Box::new((finished, written)))))
}
