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

use super::context::EditorContext;
use crate::level::GroundHit;
use crate::meshing::worker::{Batch, LodView, Mesher};
use crate::render::gpu::{Gpu, MAX_SIDE};
use crate::render::{Cursor, Renderer, View};
use crate::scene::Scene;
use crate::space::Ray;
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
    lod_view: Option<LodView>,
    texture: Option<TextureId>,
    /// What the texture shows. It is drawn again only when one of them changes.
    drawn: Option<(View, Weak<Scene>)>,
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
            lod_view: None,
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
        (self.mesher, self.lod_view) = (Mesher::default(), None);
        self.renderer.install(Default::default());
    }

    /// For another level.
    pub(crate) fn start_over(&mut self) {
        self.mesh_afresh();
        (self.drawn, self.drag, self.play, self.wants_framing) = (None, None, None, true);
    }

    /// Swaps in a finished batch, and starts on whatever is still out of date.
    pub(crate) fn sync_meshes(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if let Some(batch) = self.mesher.take_finished() {
            self.install(context, batch);
        }
        if let Some(failure) = self.mesher.take_failure() {
            context.log.error(failure);
        }
        let ctx = ctx.clone();
        self.lod_view
            .inspect(|&lod_view| self.mesher.start(&context.editor.drawn(), lod_view, move || ctx.request_repaint()));
    }

    fn install(&mut self, context: &mut EditorContext, batch: Batch) {
        context.take_resident_sets(
            batch.iter().filter_map(|(id, update)| Some((*id, update.resident.clone()?))).collect(),
        );
        self.renderer.install(batch);
        self.drawn = None;
    }

    pub(crate) fn is_meshing(&self) -> bool {
        self.mesher.is_busy()
    }

    pub(crate) fn chunks_waiting(&self, context: &EditorContext) -> usize {
        self.mesher.waiting(&context.editor.drawn())
    }

    fn size(&self) -> DVec2 {
        dvec2(self.rect.width().into(), self.rect.height().into()).max(DVec2::ONE)
    }

    pub(crate) fn aspect(&self) -> f64 {
        self.size().x / self.size().y
    }

    fn screen(&self, context: &EditorContext) -> Screen {
        Screen { camera: context.camera, size: self.size() }
    }

    /// A place in the window, counted from the viewport's corner.
    fn inside(&self, place: Pos2) -> DVec2 {
        dvec2((place.x - self.rect.left()).into(), (place.y - self.rect.top()).into())
    }

    fn ray(&self, context: &EditorContext, place: Pos2) -> Ray {
        context.camera.ray(self.inside(place), self.size())
    }

    fn ground_at(&self, context: &EditorContext, place: Pos2) -> Option<GroundHit> {
        context.editor.drawn().ray_on_ground(self.ray(context, place)).filter(|_| context.filter().terrain)
    }

    pub(crate) fn ground_under_pointer(&self, context: &EditorContext) -> Option<GroundHit> {
        self.ground_at(context, self.pointer?)
    }

    pub(crate) fn frame(&mut self, context: &mut EditorContext) {
        let (scene, level) = (context.scene(), &context.editor.drawn().into_owned());
        let framed: std::collections::BTreeSet<_> =
            level.with_descendants(context.selection.clone()).iter().map(|entity| entity.id).collect();
        // Something small is framed with a little of what is around it.
        let roomy =
            |bounds: crate::space::Bounds| if bounds.half().max_element() < 20.0 { bounds.grown(1.8) } else { bounds };
        let selected = scene.bounds(level, |entity| framed.contains(&entity.id)).map(roomy);
        let feature = context.chosen_feature().zip(context.ground()).and_then(|((_, feature), (id, _, terrain))| {
            let line = crate::space::Bounds::of(handles::Marks::of(feature, terrain).line)?;
            Some(line.grown(1.3).placed(level.pose(level.entity(id)?), glam::DVec3::ONE))
        });
        context
            .camera
            .frame(feature.or(selected).unwrap_or_else(|| scene.overview(level, context.filter())), self.aspect());
    }

    /// In place of any framing that is due.
    pub(crate) fn look_from(&mut self, context: &mut EditorContext, camera: crate::tools::camera::Camera) {
        (context.camera, self.wants_framing) = (camera, false);
    }

    /// Frames the selection in the next picture.
    pub(crate) fn frame_soon(&mut self) {
        self.wants_framing = true;
    }

    fn cursor(&self, context: &EditorContext) -> Option<Cursor> {
        let lowering =
            matches!(context.brush()?, BrushKind::Sculpt | BrushKind::Stamp | BrushKind::Cliff | BrushKind::Scatter)
                && self.modifiers.shift;
        let (terrain, at) = match &self.drag {
            Some((_, Drag::Brush(drag))) => drag.place()?,
            Some((_, Drag::Pull(pull))) => (pull.terrain, pull.ends[1]),
            Some(_) => return None,
            None => self
                .ground_under_pointer(context)
                .map(|hit| (hit.terrain, brush::aim(context.editor.level(), &context.settings, hit)))?,
        };
        Some(Cursor { terrain, at, lowering })
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        for warning in context.editor.take_warnings() {
            context.log.warn(warning);
        }
        let scale = ui.pixels_per_point();
        self.rect = egui::emath::GuiRounding::round_to_pixels(ui.max_rect(), scale);
        ui.allocate_rect(self.rect, Sense::hover()).accessible_name("Viewport");
        if std::mem::take(&mut self.wants_framing) {
            self.frame(context);
            if context.settings.mode == crate::editor::settings::Workspace::Character {
                context.frame_character(self.aspect());
            }
        }
        self.take_dropped_model(ui, context);
        let mut view = View {
            pixels_per_point: scale,
            cursor: self.cursor(context),
            selection: context.highlighted(),
            tints: context.tints(),
            placing: context.placing.is_some(),
            ..View::new(
                context.camera,
                (self.size() * f64::from(scale)).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(MAX_SIDE)),
                context.settings.clone(),
            )
        };
        let scene = self.play.as_mut().map_or_else(|| context.scene(), |playing| playing.direct(context, &mut view));
        if self.lod_view.replace(view.lod_view()) != self.lod_view {
            self.sync_meshes(ui.ctx(), context);
        }
        // New heights show when their chunks do, so a change of samples alone is no reason to draw.
        if self.drawn.as_ref().is_none_or(|(drawn, of)| *drawn != view || of.as_ptr() != Arc::as_ptr(&scene)) {
            let (picture, device) =
                (self.renderer.draw(&context.editor.drawn(), &scene, &view), &self.render_state.device);
            let (mut textures, filter) = (self.render_state.renderer.write(), wgpu::FilterMode::Nearest);
            match self.texture {
                Some(id) => textures.update_egui_texture_from_wgpu_texture(device, picture, filter, id),
                None => self.texture = Some(textures.register_native_texture(device, picture, filter)),
            }
            self.drawn = Some((view, Arc::downgrade(&scene)));
            self.pictures_drawn += 1;
        }
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
        self.texture.map(|texture| ui.painter().image(texture, self.rect, whole, Color32::WHITE));
        self.paint_overlay(ui, context);
    }
}
