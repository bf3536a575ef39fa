//! Tints the ground red where an entry's mask hides it. The picture is made in the background.

use glam::{IVec2, Vec3Swizzles};
use uuid::Uuid;

use crate::app::context::EditorContext;
use crate::app::task::Task;
use crate::assets::model::Texture;
use crate::grid::AREA;
use crate::render::Tint;
use crate::terrain::Terrain;

#[derive(Default)]
pub(super) struct MaskTint {
    /// What the task, or else the tint, is of: the terrain, the entry's index, and a sample near the eye.
    of: Option<(Terrain, usize, IVec2)>,
    task: Option<Task<Tint>>,
    tint: Option<Tint>,
}

fn tint_of(terrain: &Terrain, index: usize, near: IVec2) -> Tint {
    let (layout, shares) = terrain.mask_picture(index, near);
    let pixels = shares.map(|share| [225, 40, 40, ((1.0 - share) * 170.0) as u8]).samples;
    let [min, max] = layout.bounds_m();
    let corners = [min - layout.spacing_m / 2.0, max + layout.spacing_m / 2.0];
    Tint { picture: Texture { size: shares.size.as_uvec2().into(), pixels }.into(), corners }
}

impl MaskTint {
    /// The tint to draw now, with its terrain.
    pub(super) fn keep_up(&mut self, ctx: &egui::Context, context: &EditorContext) -> Option<(Uuid, Tint)> {
        let Some((index, (id, _, terrain))) = context.shown_mask().zip(context.ground()) else {
            *self = Self::default();
            return None;
        };
        if let Some(result) = self.task.as_ref().and_then(Task::finished) {
            self.task = None;
            self.tint = result.ok();
        }
        let level = context.editor.level();
        let eye = level.pose(level.entity(id)?).to_local(context.camera.eye).xz();
        let near = terrain.layout.to_grid(terrain.layout.clamp(eye)).as_ivec2() / AREA * AREA;
        let near = if terrain.is_streamed() { near } else { IVec2::ZERO };
        let is_current = self.of.as_ref().is_some_and(|of| of.0.is_clone_of(terrain) && (of.1, of.2) == (index, near));
        if !is_current && self.task.is_none() {
            let (terrain, ..) = self.of.insert((terrain.clone(), index, near)).clone();
            self.task = Some(Task::spawn(ctx, move |_| Ok(tint_of(&terrain, index, near))));
        }
        Some((id, self.tint.clone()?))
    }
}
