//! Crop, resample, resize and a replacing import, each with the entities that stand on the ground.

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::arguments::within;
use super::features::FeatureRef;
use crate::grid::{Layout, MAX_WORLD_QUADS, SampleRect};
use crate::level::components::LightKind;
use crate::level::extent::{check_extent, whole_of};
use crate::level::heightfield::{Reframing, Reshape, SourceHeightfield, samples_over};
use crate::level::{Fault, Level, Role};
use crate::scene::{Scene, SceneInstance};
use crate::space::{Bounds, Pose};
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::network::to_millimetres;
use crate::terrain::stack::features::Height;
use crate::terrain::stream::extent::MAX_PATCH_QUADS;

/// Things that are no further apart than this touch: a prop and the ground, or a part and its parent.
const TOUCH_M: f64 = 0.5;

/// A feature can cut or fill this much. Where a new base differs by less, it is the same land, revised.
const DRAPE_BEYOND_M: f64 = 25.0;

/// The same land with more or fewer samples. It stays where it is.
pub(crate) fn resample(
    level: &mut Level,
    assets: &AssetLibrary,
    terrain: Option<&str>,
    spacing_m: f64,
) -> Result<(), Fault> {
    let (id, _, terrain) = level.find_terrain(terrain)?;
    let old_spacing_m = terrain.layout.spacing_m;
    let spacing_m = within("spacing", spacing_m, 0.001..=1e6)?;
    let window = solid_of(level, id)?;
    let size = samples_over((window.size() - 1).as_dvec2() * old_spacing_m, spacing_m).map_err(|fits| {
        Fault::at("spacing", format!("gives more than {MAX_WORLD_QUADS} quads a side; {fits} m fits"))
    })?;
    let step = DVec2::splat(spacing_m / old_spacing_m);
    reshape(level, assets, id, &Reshape { size, step, ..Reshape::of(window, spacing_m) })
}

/// The same samples over more or less land, about the terrain's centre.
pub(crate) fn resize(
    level: &mut Level,
    assets: &AssetLibrary,
    terrain: Option<&str>,
    width_m: Option<f64>,
    height_scale: Option<f64>,
) -> Result<(), Fault> {
    let (id, _, terrain) = level.find_terrain(terrain)?;
    let window = solid_of(level, id)?;
    let width_m = width_m.map(|width_m| within("width", width_m, 0.001..=1e8)).transpose()?;
    let height_scale = within("height_scale", height_scale.unwrap_or(1.0), -1e6..=1e6)?;
    let spacing_m = width_m.map_or(terrain.layout.spacing_m, |width_m| width_m / f64::from(window.max.x - 1));
    reshape(level, assets, id, &Reshape { height_scale, ..Reshape::of(window, spacing_m) })
}

/// Keeps the samples nearest a rectangle in the terrain's own metres. What it adds repeats the edge.
pub(crate) fn crop(
    level: &mut Level,
    assets: &AssetLibrary,
    terrain: Option<&str>,
    min: DVec2,
    max: DVec2,
) -> Result<(), Fault> {
    let (id, _, terrain) = level.find_terrain(terrain)?;
    let [first, last] = [min, max].map(|corner| terrain.layout.to_grid(corner).round());
    let layout = terrain.layout;
    let overlaps = first.cmplt(layout.cells.max.as_dvec2()).all() && last.cmpgt(layout.cells.min.as_dvec2()).all();
    let fits = (last - first).min_element() >= 1.0 && (last - first).max_element() <= f64::from(MAX_WORLD_QUADS);
    // The padding counts here, since it may have been sculpted.
    let kept = SampleRect { min: first.as_ivec2(), max: last.as_ivec2().saturating_add(glam::IVec2::ONE) };
    if !overlaps || !fits || terrain.ground_in(kept).is_empty() {
        return Err(Fault::new(format!(
            "the rectangle must overlap the terrain, and be from 1 to {MAX_WORLD_QUADS} quads a side"
        )));
    }
    check_extent(terrain, kept)?;
    terrain.check_readable(SampleRect { max: kept.max - 1, ..kept }).map_err(Fault::new)?;
    reshape(level, assets, id, &Reshape::of(kept.moved(-layout.cells.min), layout.spacing_m))
}

/// Gives the terrain a new base. All that was on the old ground is stretched over the new.
pub(crate) fn replace(
    level: &mut Level,
    assets: &AssetLibrary,
    id: Uuid,
    heightfield: &SourceHeightfield,
) -> Result<(), Fault> {
    let window = whole_of(level, id)?;
    let size = heightfield.heights.size;
    let step = (window.size() - 1).as_dvec2() / (size - 1).as_dvec2();
    reshape(
        level,
        assets,
        id,
        &Reshape { size, step, replacement: Some(heightfield), ..Reshape::of(window, heightfield.spacing_m) },
    )
}

/// For new fields of a Terrain component. They are applied while they are typed, so a vast grid is refused.
pub(crate) fn check_new_grid(old: &Layout, fields: &Map<String, Value>) -> Result<(), Fault> {
    let metres = |key: &str, old: f64| fields.get(key).and_then(Value::as_f64).unwrap_or(old);
    let size_m = DVec2::new(metres("width_m", old.size_m.x), metres("depth_m", old.size_m.y));
    let spacing_m = metres("spacing_m", old.spacing_m);
    let quads = size_m / spacing_m;
    let is_same = size_m == old.size_m && spacing_m == old.spacing_m;
    // Past the limit of a side, the layout has more to say.
    if !is_same
        && quads.max_element() <= f64::from(MAX_WORLD_QUADS)
        && quads.element_product() > MAX_PATCH_QUADS.pow(2) as f64
    {
        return Err(Fault::new(format!(
            "its fields take it to at most {MAX_PATCH_QUADS} x {MAX_PATCH_QUADS} quads; use Resample, or create a larger terrain"
        )));
    }
    Ok(())
}

/// As [`whole_of`], for work that would make ground of the gaps.
fn solid_of(level: &Level, id: Uuid) -> Result<SampleRect, Fault> {
    let kept = whole_of(level, id)?;
    let terrain = level.terrain_entity(id)?.1;
    if !terrain.is_solid(terrain.layout.rect()) {
        return Err(Fault::new("its areas do not fill a rectangle; add those that are lacking, or crop it first"));
    }
    Ok(kept)
}

fn reshape(level: &mut Level, assets: &AssetLibrary, id: Uuid, change: &Reshape<'_>) -> Result<(), Fault> {
    let before = level.clone();
    let reframing = level.reshape(id, change)?;
    if change.replacement.is_some() {
        drape_features(level, assets, &before, id)?;
        level.derive();
    }
    let after = level.clone();
    let (old_entity, old) = before.terrain_entity(id)?;
    let (new_entity, new) = after.terrain_entity(id)?;
    let is_same_land = change.replacement.is_none() && reframing.across == DVec2::ONE && reframing.up == 1.0;
    let frames = [before.pose(old_entity), after.pose(new_entity)];
    let carry = Carry { before: &before, old, new, frames, reframing, is_same_land };

    let scene = Scene::new(&before, assets);

    // Parents first, each entity with what became of its parent.
    let mut waiting: Vec<(_, Option<Moved>)> = before.children_of(None).map(|it| (it, None)).collect();
    let mut stranded = 0;
    while let Some((entity, parent)) = waiting.pop() {
        let is_jointed = entity.joint.is_some() && entity.parent.is_some();
        let is_child = entity.parent == Some(id);
        let moved = match scene.instance(entity.id) {
            // A joint's parent takes it along.
            Some(instance) if is_jointed && !is_child => parent.map(|it| Moved { bounds: instance.bounds(), ..it }),
            Some(instance) => {
                let members = entity.is_group().then(|| scene.bounds_under([entity.id])).flatten();
                let shift = carry.shift_of(instance, members.unwrap_or(instance.bounds()), parent, is_child);
                // Jointed to the terrain, it would have gone with the terrain's origin.
                if is_jointed || shift.is_some_and(|shift| shift.length() > 1e-6) {
                    let position = instance.pose.position + shift.unwrap_or_default();
                    level.place(entity, Pose { position, ..instance.pose })?;
                }
                if shift.is_some() && entity.decal().is_some() && reframing.across != DVec2::ONE {
                    let scale = entity.transform.scale * DVec3::splat(reframing.length_scale()).with_y(1.0);
                    let placed = level.entity(entity.id).unwrap_or(entity);
                    level.put(placed.with_fields("Transform", &json!({"scale": scale}).into())?)?;
                }
                stranded += usize::from(carry.is_over_old(instance) && !carry.is_over_new(instance));
                shift.map(|shift| Moved { shift, bounds: instance.bounds() })
            }
            None => None,
        };
        // A group has taken its members along.
        if !entity.is_group() {
            waiting.extend(before.children_of(Some(entity.id)).map(|child| (child, moved)));
        }
    }
    if stranded > 0 {
        old.warn(format!(
            "entities that stood on the ground that was cut away stay where they are: {stranded} of them"
        ));
    }
    Ok(())
}

/// Lifts or lowers each road, river and pad that new heights have left far above or below the ground.
fn drape_features(level: &mut Level, assets: &AssetLibrary, before: &Level, id: Uuid) -> Result<(), Fault> {
    let after = level.clone();
    let (old, new) = (before.terrain_entity(id)?.1, after.terrain_entity(id)?.1);
    let base_at = |terrain: &Terrain, point: &DVec3| terrain.height_beneath(0, terrain.nearest_ground(point.xz()));
    for (was, feature) in old.features().iter().zip(new.features()).filter(|(_, it)| !it.kind.is_entry() && !it.locked)
    {
        let pairs = was.points.iter().zip(&feature.points);
        let rises: Vec<_> = pairs.map(|(from, to)| to_millimetres(base_at(new, to) - base_at(old, from))).collect();
        let count = rises.len() as f64;
        if rises.iter().map(|rise| rise.abs()).sum::<f64>() / count <= DRAPE_BEYOND_M {
            continue;
        }
        let edit = FeatureRef::new(id, &feature.id).set();
        if feature.kind.is_path() {
            let points = feature.points.iter().zip(&rises).map(|(point, rise)| point.with_y(point.y + rise));
            edit.points(points).apply(level, assets)?;
        } else if let Some((key, height)) = feature.params.elevation() {
            edit.setting(key, Height(to_millimetres(height + rises.iter().sum::<f64>() / count)))
                .apply(level, assets)?;
        }
    }
    Ok(())
}

/// An entity that was carried.
#[derive(Clone, Copy)]
struct Moved {
    shift: DVec3,
    /// Where it was.
    bounds: Bounds,
}

/// A terrain before and after it was reshaped.
struct Carry<'a> {
    before: &'a Level,
    old: &'a Terrain,
    new: &'a Terrain,
    frames: [Pose; 2],
    reframing: Reframing,
    /// It was only cropped or resampled.
    is_same_land: bool,
}

/// Terrains and suns stand on nothing.
fn can_stand(instance: &SceneInstance) -> bool {
    let is_sun = instance.entity.light.is_some_and(|light| light.kind == LightKind::Directional);
    !is_sun && !matches!(instance.entity.role, Role::World | Role::Terrain)
}

impl Carry<'_> {
    fn is_over_old(&self, instance: &SceneInstance) -> bool {
        let local = self.frames[0].to_local(instance.pose.position);
        // A crop needs none of the ground that it drops, be that readable or not.
        let has_ground = self.old.nearest_ground(local.xz()).distance(local.xz()) < 1e-6;
        let is_nearest = || {
            let under = self.before.terrain_under(instance.pose.position);
            self.before.terrains().len() == 1 || under.is_some_and(|(_, terrain)| std::ptr::eq(terrain, self.old))
        };
        can_stand(instance) && has_ground && is_nearest()
    }

    fn is_over_new(&self, instance: &SceneInstance) -> bool {
        self.new.layout.contains(self.reframing.place(self.frames[0].to_local(instance.pose.position).xz()))
    }

    /// How far an entity moves in the scene. `None` if it has nothing to do with this terrain.
    fn shift_of(
        &self,
        instance: &SceneInstance,
        bounds: Bounds,
        parent: Option<Moved>,
        is_child: bool,
    ) -> Option<DVec3> {
        let has_placer = instance.entity.placement().is_some();
        if !can_stand(instance) {
            return None;
        }
        // Props keep their size, so the parts of one thing must keep their distances.
        let touches = |it: &Moved| {
            (it.bounds.min - TOUCH_M).cmple(bounds.max).all() && (it.bounds.max + TOUCH_M).cmpge(bounds.min).all()
        };
        if let Some(parent) = parent.filter(|it| !has_placer && touches(it)) {
            return Some(parent.shift);
        }
        if !self.is_over_old(instance) && parent.is_none() && !is_child {
            return None;
        }
        let from = self.frames[0].to_local(instance.pose.position);
        let to = self.reframing.place(from.xz());
        let lift = self.lift(from, to, instance.pose.position.y - bounds.min.y).unwrap_or_default();
        let shift = self.frames[1].to_outer(DVec3::new(to.x, from.y + lift, to.y)) - instance.pose.position;
        // A placer finds its own height, and takes a move straight up for a change of its offset.
        Some(if has_placer && shift.xz().length() < 1e-6 { DVec3::ZERO } else { shift })
    }

    /// How far what is under an entity has risen. `foot_m` is from its origin down to its lowest point.
    fn lift(&self, from: DVec3, to: DVec2, foot_m: f64) -> Option<f64> {
        let new_ground = self.new.drawn_height_at(to)?;
        let old_ground = self.old.drawn_height_at(from.xz())?;
        if self.is_same_land && from.y - foot_m > old_ground + TOUCH_M {
            // What is in the air need not follow the small changes of a resampling.
            return None;
        }
        // A boat stays on the water, however deep that gets.
        let afloat = self.old.water_at(from.xz()).filter(|water| from.y - foot_m > (water + old_ground) / 2.0);
        Some(match afloat {
            Some(water) => self.new.water_at(to).unwrap_or(new_ground) - water,
            None => new_ground - old_ground,
        })
    }
}
