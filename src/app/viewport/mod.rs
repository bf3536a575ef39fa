//! The viewport: the renderer's picture, and the pointer and keys over it.

mod area_marks;
mod brush;
mod events;
mod gizmo;
mod handles;
mod land;
mod land_marks;
mod navigation;
mod overlay;
mod picking;
mod playing;

use std::sync::{Arc, Weak};

use egui::{Color32, Pos2, Rect, Sense, TextureId, Ui};
use glam::{DVec2, UVec2, dvec2};

use super::desk::Desk;
use crate::editor::mesher::{Batch, Lens, Mesher};
use crate::editor::stage::Stage;
use crate::level::{GroundHit, Ray};
use crate::render::gpu::{Gpu, MAX_SIDE};
use crate::render::{Cursor, Renderer, View};
use crate::tools::gizmo::Screen;
use crate::tools::stroke::BrushKind;

/// What a held button is doing.
enum Drag {
    Camera(navigation::Move),
    Brush(Box<brush::BrushDrag>),
    Gizmo(Box<gizmo::Handling>),
    Point(Box<handles::PointDrag>),
    Pull(Box<land::Pull>),
    /// A click, or a box once it has moved.
    Select,
}

pub(crate) struct Viewport {
    render_state: egui_wgpu::RenderState,
    pub renderer: Renderer,
    mesher: Mesher,
    /// Of the last picture. Nothing is meshed before it is known.
    lens: Option<Lens>,
    texture: Option<TextureId>,
    /// What the texture shows. It is drawn again only when one of them changes.
    drawn: Option<(View, Weak<Stage>)>,
    pub pictures_drawn: u64,
    /// Where it was in the last frame.
    pub rect: Rect,
    /// The pointer, while it is over the viewport or dragging in it.
    pointer: Option<Pos2>,
    modifiers: egui::Modifiers,
    drag: Option<(egui::PointerButton, Drag)>,
    pressed_at: Pos2,
    pressed_when: f64,
    /// Whether the held button has gone further than a click does.
    has_moved: bool,
    flight: navigation::Flight,
    play: Option<playing::Playing>,
    pub context_menu: Option<Pos2>,
    /// A place that was picked for a terrain, whose size has yet to be asked.
    pub wants_terrain_at: Option<glam::DVec3>,
    /// Framing waits until the viewport's shape is known.
    wants_framing: bool,
}

impl Viewport {
    pub(crate) fn new(render_state: egui_wgpu::RenderState) -> Self {
        Self {
            renderer: Renderer::new(Gpu { device: render_state.device.clone(), queue: render_state.queue.clone() }),
            render_state,
            mesher: Mesher::default(),
            lens: None,
            texture: None,
            drawn: None,
            pictures_drawn: 0,
            rect: Rect::ZERO,
            pointer: None,
            modifiers: Default::default(),
            drag: None,
            pressed_at: Pos2::ZERO,
            pressed_when: f64::MIN,
            has_moved: false,
            flight: Default::default(),
            play: None,
            context_menu: None,
            wants_terrain_at: None,
            wants_framing: true,
        }
    }

    /// Cancels the meshing job and drops the old chunks.
    pub(crate) fn mesh_afresh(&mut self) {
        (self.mesher, self.lens) = (Mesher::default(), None);
        self.renderer.install(Default::default());
    }

    /// For another level.
    pub(crate) fn start_over(&mut self) {
        self.mesh_afresh();
        (self.drawn, self.drag, self.play, self.wants_framing) = (None, None, None, true);
    }

    /// Swaps in a finished batch, and starts on whatever is still out of date.
    pub(crate) fn sync_meshes(&mut self, ctx: &egui::Context, desk: &mut Desk) {
        if let Some(batch) = self.mesher.take_finished() {
            self.install(desk, batch);
        }
        if let Some(failure) = self.mesher.take_failure() {
            desk.log.error(failure);
        }
        let ctx = ctx.clone();
        self.lens.inspect(|&lens| self.mesher.start(&desk.editor.drawn(), lens, move || ctx.request_repaint()));
    }

    fn install(&mut self, desk: &mut Desk, batch: Batch) {
        desk.take_sights(batch.iter().filter_map(|(id, update)| Some((*id, update.sight.clone()?))).collect());
        self.renderer.install(batch);
        self.drawn = None;
    }

    pub(crate) fn is_meshing(&self) -> bool {
        self.mesher.is_busy()
    }

    pub(crate) fn chunks_waiting(&self, desk: &Desk) -> usize {
        self.mesher.waiting(&desk.editor.drawn())
    }

    fn size(&self) -> DVec2 {
        dvec2(self.rect.width().into(), self.rect.height().into()).max(DVec2::ONE)
    }

    pub(crate) fn aspect(&self) -> f64 {
        self.size().x / self.size().y
    }

    fn screen(&self, desk: &Desk) -> Screen {
        Screen { camera: desk.camera, size: self.size() }
    }

    /// A place in the window, counted from the viewport's corner.
    fn inside(&self, place: Pos2) -> DVec2 {
        dvec2((place.x - self.rect.left()).into(), (place.y - self.rect.top()).into())
    }

    fn ray(&self, desk: &Desk, place: Pos2) -> Ray {
        desk.camera.ray(self.inside(place), self.size())
    }

    fn ground_at(&self, desk: &Desk, place: Pos2) -> Option<GroundHit> {
        desk.editor.drawn().ray_on_ground(self.ray(desk, place)).filter(|_| desk.filter().terrain)
    }

    pub(crate) fn ground_under_pointer(&self, desk: &Desk) -> Option<GroundHit> {
        self.ground_at(desk, self.pointer?)
    }

    pub(crate) fn frame(&mut self, desk: &mut Desk) {
        let (stage, level) = (desk.stage(), &desk.editor.drawn().into_owned());
        let framed: std::collections::BTreeSet<_> =
            level.with_descendants(desk.selection.clone()).iter().map(|entity| entity.id).collect();
        // Something small is framed with a little of what is around it.
        let roomy =
            |bounds: crate::level::Bounds| if bounds.half().max_element() < 20.0 { bounds.grown(1.8) } else { bounds };
        let selected = stage.bounds(level, |entity| framed.contains(&entity.id)).map(roomy);
        let feature = desk.chosen_feature().zip(desk.ground()).and_then(|((_, feature), (id, _, terrain))| {
            let line = crate::level::Bounds::of(handles::Marks::of(feature, terrain).line)?;
            Some(line.grown(1.3).placed(level.pose(level.entity(id)?), glam::DVec3::ONE))
        });
        desk.camera.frame(feature.or(selected).unwrap_or_else(|| stage.overview(level, desk.filter())), self.aspect());
    }

    /// In place of any framing that is due.
    pub(crate) fn look_from(&mut self, desk: &mut Desk, camera: crate::tools::camera::Camera) {
        (desk.camera, self.wants_framing) = (camera, false);
    }

    /// Frames the selection in the next picture.
    pub(crate) fn frame_soon(&mut self) {
        self.wants_framing = true;
    }

    fn cursor(&self, desk: &Desk) -> Option<Cursor> {
        let lowering =
            matches!(desk.brush()?, BrushKind::Sculpt | BrushKind::Stamp | BrushKind::Cliff | BrushKind::Scatter)
                && self.modifiers.shift;
        let (terrain, at) = match &self.drag {
            Some((_, Drag::Brush(drag))) => drag.place()?,
            Some((_, Drag::Pull(pull))) => (pull.terrain, pull.ends[1]),
            Some(_) => return None,
            None => self
                .ground_under_pointer(desk)
                .map(|hit| (hit.terrain, brush::aim(desk.editor.level(), &desk.settings, hit)))?,
        };
        Some(Cursor { terrain, at, lowering })
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        for warning in desk.editor.take_warnings() {
            desk.log.warn(warning);
        }
        let scale = ui.pixels_per_point();
        self.rect = egui::emath::GuiRounding::round_to_pixels(ui.max_rect(), scale);
        ui.allocate_rect(self.rect, Sense::hover()).accessible_name("Viewport");
        if std::mem::take(&mut self.wants_framing) {
            self.frame(desk);
            if desk.settings.mode == crate::editor::settings::Workspace::Character {
                desk.frame_character(self.aspect());
            }
        }
        self.take_dropped_model(ui, desk);
        let mut view = View {
            pixels_per_point: scale,
            cursor: self.cursor(desk),
            selection: desk.highlighted(),
            tints: desk.tints(),
            placing: desk.placing.is_some(),
            ..View::new(
                desk.camera,
                (self.size() * f64::from(scale)).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(MAX_SIDE)),
                desk.settings.clone(),
            )
        };
        let stage = self.play.as_mut().map_or_else(|| desk.stage(), |playing| playing.direct(desk, &mut view));
        if self.lens.replace(view.lens()) != self.lens {
            self.sync_meshes(ui.ctx(), desk);
        }
        // New heights show when their chunks do, so a change of samples alone is no reason to draw.
        if self.drawn.as_ref().is_none_or(|(drawn, of)| *drawn != view || of.as_ptr() != Arc::as_ptr(&stage)) {
            let (picture, device) =
                (self.renderer.draw(&desk.editor.drawn(), &stage, &view), &self.render_state.device);
            let (mut textures, filter) = (self.render_state.renderer.write(), wgpu::FilterMode::Nearest);
            match self.texture {
                Some(id) => textures.update_egui_texture_from_wgpu_texture(device, picture, filter, id),
                None => self.texture = Some(textures.register_native_texture(device, picture, filter)),
            }
            self.drawn = Some((view, Arc::downgrade(&stage)));
            self.pictures_drawn += 1;
        }
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
        self.texture.map(|texture| ui.painter().image(texture, self.rect, whole, Color32::WHITE));
        self.paint_overlay(ui, desk);
    }
}
