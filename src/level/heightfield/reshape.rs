//! Moves a terrain, with all of its channels and its extension, to another grid.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use serde_json::json;
use uuid::Uuid;

use super::{Reframing, SourceHeightfield, roomy_limits, widest, with_limits};
use crate::grid::SampleRect;
use crate::level::ground::usual_limits;
use crate::level::{Fault, Level};
use crate::space::Pose;
use crate::terrain::channels::regrid::Regrid;

/// The smallest chunk, in quads, that is chosen to avoid padding.
const LEAST_CHUNK_QUADS: i32 = 16;

/// How the samples of a terrain become those of its new grid.
pub(crate) struct Reshape<'a> {
    /// The old samples that are kept, counted from the first. Where it reaches outside, the edge repeats.
    pub window: SampleRect,
    /// The number of new samples, without padding.
    pub size: IVec2,
    /// The number of old samples for each new one.
    pub step: DVec2,
    pub spacing_m: f64,
    pub height_scale: f64,
    /// Heights of `size` that take the place of the base.
    pub replacement: Option<&'a SourceHeightfield>,
}

impl Reshape<'_> {
    /// A change that keeps the samples of `window` as they are, and drops the rest.
    pub(crate) fn of(window: SampleRect, spacing_m: f64) -> Self {
        Self { window, size: window.size(), step: DVec2::ONE, spacing_m, height_scale: 1.0, replacement: None }
    }

    fn regrid(&self) -> Regrid {
        let &Self { window, size, step, height_scale, .. } = self;
        Regrid::Stretch { window, size, step, height_scale }
    }
}

/// A chunk of at most `most` quads that needs no padding, if there is a sensible one.
fn dividing_chunk(quads: IVec2, most: i32) -> Option<i32> {
    let least = LEAST_CHUNK_QUADS.min(quads.min_element());
    (least..=most).rev().find(|chunk| quads % *chunk == IVec2::ZERO)
}

impl Level {
    /// The entity moves with its origin, so that ground that is not stretched stays where it is in the scene.
    pub(crate) fn reshape(&mut self, id: Uuid, change: &Reshape<'_>) -> Result<Reframing, Fault> {
        let (entity, old) = self.terrain_entity(id)?;
        let heightfield = self.heightfield(id)?;
        let across = change.spacing_m / (change.step * old.layout.spacing_m);
        let is_stretched = !across.abs_diff_eq(DVec2::ONE, 1e-9);
        let across = if is_stretched { across } else { DVec2::ONE };

        let mut new = change.replacement.cloned().unwrap_or_else(|| SourceHeightfield {
            heights: old.regridded_base(&change.regrid()),
            spacing_m: change.spacing_m,
            georeference: heightfield
                .georeference
                .as_ref()
                .map(|it| it.regridded(change.window.min.as_dvec2(), change.step)),
            ..heightfield.clone()
        });
        if !is_stretched && change.window.size() == old.layout.samples() {
            // Padding would move the origin, and with it every place that a script names.
            new.chunk_quads = dividing_chunk(change.size - 1, new.chunk_quads).unwrap_or(new.chunk_quads);
        }
        let layout = new.layout()?;
        let pivot = old.layout.position(old.layout.cells.min + change.window.min) - layout.origin_m / across;
        // A layout's size is rounded, which is no reason to move anything.
        let pivot = DVec2::select(pivot.abs().cmplt(old.layout.size_m * 1e-8), DVec2::ZERO, pivot);
        let refinement = 1.0 / change.step.max_element();
        let reframing = Reframing { pivot, across, up: change.height_scale, refinement };

        let mut limits = old.limits.map(f64::from);
        let [low, high] = limits.map(|limit| (limit * change.height_scale).clamp(-1e6, 1e6));
        limits = widest(limits, [low.min(high), low.max(high)]);
        if across.max_element() > 1.0 {
            limits = widest(limits, usual_limits(layout.size_m, 0.0));
        }
        if change.replacement.is_some() || change.height_scale != 1.0 {
            limits = widest(limits, roomy_limits(new.heights.range())?);
        }

        // New heights of another size are laid out around the entity, as in any import.
        let shift = if change.replacement.is_some() && is_stretched { DVec2::ZERO } else { pivot };
        let pose = entity.transform.pose;
        let moved = entity.carried_to(Pose { position: pose.to_outer(DVec3::ZERO.with_xz(shift)), ..pose })?;
        let reshaped = with_limits(&new.grid_onto(&moved)?, limits)?.with_extension(|extension| {
            reframing.apply(entity.extension(), extension);
            let offset = entity.extension().export_offset + shift;
            extension.replace("export_offset", json!((offset != DVec2::ZERO).then_some(offset)));
            if change.replacement.is_some() {
                extension.remove("natural");
            }
            Ok(())
        })?;
        let terrain = old.regridded(
            layout,
            &reshaped.extension().features,
            |at| reframing.place(at),
            &new.heights,
            &change.regrid(),
        );
        self.terrains.insert(id, terrain);
        self.put(reshaped)?;
        self.derive();
        if change.height_scale.abs() > 1.0 && self.terrains[&id].stack.is_some() {
            // The sculpting has grown too, and may pass the most that a height can be.
            roomy_limits(self.terrains[&id].height_range())?;
        }
        Ok(reframing)
    }
}
