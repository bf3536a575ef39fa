//! The viewport: the renderer's picture, and the pointer and keys over it.

mod bar;
mod compass;
mod events;
mod mask_tint;
mod navigation;
mod overlay;
mod picture;
mod playing;

use crate::app::tools::browsed::Browsed;
use egui::{Pos2, Rect, Sense, Ui};
use glam::{DVec2, UVec2, dvec2};

use super::actions::ToolKind;
use super::context::EditorContext;
use super::teamwork::Teamwork;
use super::tools::feature_marks::Marks;
use super::tools::pointer::Pointer;
use super::tools::{Drag, Toolbox};
use crate::editor::settings::{Activity, Workspace};
use crate::meshing::worker::{Batch, LodView, Mesher};
use crate::render::gpu::MAX_SIDE;
use crate::render::{Counts, Cursor, Quality, Renderer, View};
use crate::space::Bounds;
use crate::tools::gizmo::Screen;

/// What a held button is doing.
enum Held {
    Camera(navigation::Move),
    Tool(Box<dyn Drag>),
}

pub(crate) struct Viewport {
    /// Absent in a benchmark, which runs all of a frame but for the drawing.
    picture: Option<picture::Picture>,
    mesher: Mesher,
    /// That of the last picture. Nothing is meshed before it is known.
    lod_view: Option<LodView>,
    /// How many batches of meshes have been started, and how many of them installed.
    pub batches: [u64; 2],
    pub tools: Toolbox,
    /// Where it was in the last frame.
    pub rect: Rect,
    /// The pointer's place, while it is over the viewport or dragging in it.
    pointer: Option<Pos2>,
    modifiers: egui::Modifiers,
    /// That of the pen, while one is down.
    pressure: Option<f64>,
    held: Option<(egui::PointerButton, Held)>,
    press: events::Press,
    /// The time of this frame, in seconds.
    now: f64,
    flight: navigation::Flight,
    mask_tint: mask_tint::MaskTint,
    play: Option<playing::Playing>,
    /// Where the buttons in its corner end.
    bar_bottom: f32,
    /// Whether the last frame kept the window's thread for long.
    was_slow: bool,
    /// Where the menu of a right click is open.
    pub context_menu: Option<Pos2>,
}

impl Viewport {
    pub(crate) fn new(ctx: &egui::Context, render_state: Option<egui_wgpu::RenderState>) -> Self {
        Self {
            picture: render_state.map(|state| picture::Picture::new(state, ctx.clone())),
            mesher: Mesher::default(),
            lod_view: None,
            batches: [0; 2],
            tools: Toolbox::default(),
            rect: Rect::ZERO,
            pointer: None,
            modifiers: Default::default(),
            pressure: None,
            held: None,
            press: Default::default(),
            now: 0.0,
            flight: Default::default(),
            mask_tint: Default::default(),
            play: None,
            bar_bottom: 0.0,
            was_slow: false,
            context_menu: None,
        }
    }

    pub(crate) fn renderer(&self) -> Option<&Renderer> {
        self.picture.as_ref().map(|picture| &picture.renderer)
    }

    /// What the last picture drew.
    pub(crate) fn counts(&self) -> Counts {
        self.renderer().map(|renderer| renderer.counts).unwrap_or_default()
    }

    #[cfg(test)]
    pub(crate) fn pictures_drawn(&self) -> u64 {
        self.picture.as_ref().map_or(0, |picture| picture.times_drawn)
    }

    /// Cancels the meshing job and drops the old chunks.
    pub(crate) fn mesh_afresh(&mut self) {
        self.mesher = Mesher::default();
        self.lod_view = None;
        self.install(Batch::default());
    }

    /// For another level.
    pub(crate) fn start_over(&mut self) {
        self.mesh_afresh();
        self.held = None;
        self.play = None;
    }

    /// Swaps in a finished batch, and starts on whatever is still out of date.
    pub(crate) fn sync_meshes(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if let Some(batch) = self.mesher.take_finished() {
            let resident_sets = batch.iter().filter_map(|(id, update)| Some((*id, update.resident.clone()?)));
            context.take_resident_sets(resident_sets.collect());
            self.install(batch);
            self.batches[1] = self.batches[0];
        }
        if let Some(failure) = self.mesher.take_failure() {
            context.log.error(failure);
        }
        if let Some(lod_view) = self.lod_view.filter(|_| !self.mesher.is_busy()) {
            let ctx = ctx.clone();
            self.mesher.start(&context.editor.drawn(), lod_view, move || ctx.request_repaint());
            self.batches[0] += u64::from(self.mesher.is_busy());
        }
    }

    fn install(&mut self, batch: Batch) {
        if let Some(picture) = &mut self.picture {
            picture.install(batch);
        }
    }

    pub(crate) fn note_frame_time(&mut self, ctx: &egui::Context, busy_s: Option<f32>) {
        self.was_slow = busy_s.is_some_and(|seconds| seconds > 0.2);
        if self.was_slow {
            // So that the sign goes again.
            ctx.request_repaint_after_secs(0.5);
        }
    }

    /// Whether the picture is slow, or there is more to come of it.
    pub(crate) fn is_busy(&self) -> bool {
        self.was_slow || self.is_meshing() && self.held.is_none() || self.renderer().is_some_and(|it| !it.is_settled())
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

    /// The pointer, as if it were at this place in the window.
    pub(crate) fn pointer_at(&self, context: &EditorContext, place: Pos2) -> Pointer {
        let inside = |place: Pos2| dvec2((place.x - self.rect.left()).into(), (place.y - self.rect.top()).into());
        Pointer {
            pressure: self.pressure,
            screen: Screen { camera: context.camera, size: self.size() },
            at: inside(place),
            pressed_at: inside(self.press.at),
            has_moved: self.press.has_moved,
            is_double: self.press.is_double,
            modifiers: self.modifiers,
            now: self.now,
        }
    }

    /// The pointer, while it is over the viewport or dragging in it.
    pub(crate) fn pointer(&self, context: &EditorContext) -> Option<Pointer> {
        Some(self.pointer_at(context, self.pointer?))
    }

    /// Brings the chosen feature into view, or else the selection, or else everything.
    pub(crate) fn frame(&self, context: &mut EditorContext) {
        let scene = context.scene();
        let level = scene.level();
        // Something small is framed with a little of what is around it.
        let roomy = |bounds: Bounds| if bounds.half().max_element() < 20.0 { bounds.grown(1.8) } else { bounds };
        let selected = scene.bounds_under(context.selection.iter().copied()).map(roomy);
        let feature = context.chosen_feature().zip(context.ground()).and_then(|((_, feature), (id, _, terrain))| {
            let line = Bounds::of(Marks::of(feature, terrain).line)?;
            Some(line.grown(1.3).placed(level.pose(level.entity(id)?), glam::DVec3::ONE))
        });
        let bounds = feature.or(selected).unwrap_or_else(|| scene.overview(context.filter()));
        context.camera.frame(bounds, self.aspect());
    }

    /// Where the brush's rings are.
    fn cursor(&self, context: &EditorContext) -> Option<Cursor> {
        let lowering = context.brush()?.spec().inverts && self.modifiers.shift;
        let (terrain, at) = match &self.held {
            Some((_, Held::Tool(drag))) => drag.brush_place()?,
            Some((_, Held::Camera(_))) => return None,
            None if context.is_selecting_instances() => return None,
            None => self.pointer(context)?.brush_place(context)?,
        };
        Some(Cursor { terrain, at, lowering })
    }

    /// Takes what is dragged in from the Browser.
    fn take_dropped(&self, ui: &Ui, context: &mut EditorContext) {
        let released = ui.input(|input| input.pointer.latest_pos().filter(|_| input.pointer.any_released()));
        if let Some(place) = released.filter(|&place| self.rect.contains(place))
            && let Some(item) = egui::DragAndDrop::take_payload::<Browsed>(ui.ctx())
        {
            item.drop_at(context, &self.pointer_at(context, place));
            ui.ctx().request_repaint();
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, teamwork: &Teamwork) {
        let scale = ui.pixels_per_point();
        self.rect = egui::emath::GuiRounding::round_to_pixels(ui.max_rect(), scale);
        ui.allocate_rect(self.rect, Sense::hover()).accessible_name("Viewport");
        if std::mem::take(&mut context.wants_framing) {
            self.frame(context);
            if context.settings.mode == Workspace::Character {
                context.frame_character(self.aspect());
            }
            context.fit_first_brush();
        }
        self.take_dropped(ui, context);

        if let Some(renderer) = self.renderer() {
            context.settings.own.quality.get_or_insert_with(|| Quality::for_adapter(&renderer.adapter()));
        }
        let pixels = (self.size() * f64::from(scale)).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(MAX_SIDE));
        let activity = if matches!(context.tool(), ToolKind::Place(_)) { Activity::Placing } else { Activity::Editing };
        let mut view = View {
            pixels_per_point: scale,
            cursor: self.cursor(context),
            selection: context.highlighted(),
            tints: teamwork.tints().into_iter().chain(self.mask_tint.keep_up(ui.ctx(), context)).collect(),
            ..View::new(context.camera, pixels, context.settings.view_options(activity))
        };
        let scene = match &mut self.play {
            Some(playing) => playing.direct(context, &mut view),
            None => {
                let pointer = self.pointer(context).filter(|_| self.held.is_none());
                match pointer.and_then(|pointer| self.tools.active(context).ghost(context, &pointer)) {
                    Some(ghost) => {
                        view.selection.extend(ghost.iter().map(|part| part.entity.id));
                        context.scene().with_extras(ghost)
                    }
                    None => context.scene(),
                }
            }
        };
        if self.is_playing() || context.settings.own.wind {
            view.time_s = Some(ui.input(|input| input.time));
            ui.ctx().request_repaint();
        }
        if self.lod_view.replace(view.lod_view()) != self.lod_view {
            self.sync_meshes(ui.ctx(), context);
        }
        let brush_place = view.cursor.map(|cursor| (cursor.terrain, cursor.at));
        if let Some(picture) = &mut self.picture {
            picture.show(ui, self.rect, &scene, view);
        }
        if !self.is_playing() {
            self.show_controls(ui.ctx(), context);
        }
        self.paint_overlay(ui, context, teamwork, brush_place);
    }

    fn show_controls(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        let before = context.camera;
        self.bar_bottom = bar::show(ctx, context, self.rect);
        if let Some(side) = compass::show(ctx, context, self.rect.right_top() + egui::vec2(-44.0, 44.0)) {
            self.focus_on_ground(context, self.rect.center());
            if side == glam::DVec3::Y {
                context.camera.set_top_down(true);
            } else {
                context.camera.look_from(side);
                // From a valley's floor, the side may be inside a hill.
                if let Some(ground) = context.editor.level().ground_under(context.camera.eye).filter(|_| side.y == 0.0)
                {
                    context.camera.eye.y = context.camera.eye.y.max(ground.y + 2.0);
                }
            }
        }
        if context.camera != before || context.has_requests() {
            ctx.request_repaint();
        }
    }
}
