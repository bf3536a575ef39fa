//! Play in the viewport: keys and mouse to the player, and the player to the camera.

use egui::{CursorGrab, Event, Key, ViewportCommand};
use glam::{DQuat, DVec2, DVec3, dvec2};

use super::Viewport;
use super::navigation::{Flight, LONGEST_STEP_S, RADIANS_PER_POINT};
use crate::app::context::EditorContext;
use crate::app::tools::place::standing_place;
use crate::editor::play::{Controls, Play};
use crate::editor::settings::Activity;
use crate::render::View;
use crate::scene::Scene;
use crate::space::Pose;

const TURN_RADIANS_PER_S: f64 = 2.0;
/// A tablet or a virtual machine reports places as if they were moves, and they are this large.
const LARGEST_MOUSE_MOVE: f32 = 250.0;

pub(crate) struct Playing {
    pub play: Play,
    last_time: f64,
    /// A jump whose key may be up again before the next frame.
    jump: bool,
    /// The scene with the player on it, and where the player stood still for it.
    with_player: Option<(Option<DVec3>, Scene)>,
}

impl Playing {
    pub(crate) fn advance(&mut self, keys: &Flight, now: f64, run: bool) {
        let seconds = (now - std::mem::replace(&mut self.last_time, now)).clamp(0.0, LONGEST_STEP_S);
        let axis = |less: &[Key], more: &[Key]| {
            let [less, more] = [less, more].map(|any| f64::from(any.iter().any(|&key| keys.holds(key))));
            more - less
        };
        let turn = dvec2(axis(&[Key::ArrowLeft], &[Key::ArrowRight]), axis(&[Key::PageUp], &[Key::PageDown]));
        self.play.look.look(turn * seconds * TURN_RADIANS_PER_S);
        let heading = dvec2(axis(&[Key::A], &[Key::D]), axis(&[Key::S, Key::ArrowDown], &[Key::W, Key::ArrowUp]));
        self.play.advance(seconds, Controls { heading, run, jump: std::mem::take(&mut self.jump) });
    }

    /// Turns the editor's view into the player's, and returns what to draw in it.
    pub(crate) fn direct(&mut self, context: &EditorContext, view: &mut View) -> Scene {
        let camera = self.play.camera(context.settings.own.third_person);
        *view = View {
            pixels_per_point: view.pixels_per_point,
            ..View::new(camera, view.size, context.settings.view_options(Activity::Playing))
        };
        // From close behind, the figure would fill the view.
        let feet = self.play.drawn_feet();
        if camera.eye.with_y(0.0).distance(feet.with_y(0.0)) < 0.5 && camera.eye.y < feet.y + 2.5 {
            return context.editor.scene();
        }
        let still_at = self.play.is_still().then_some(self.play.feet);
        self.with_player.take_if(|(then, _)| then.is_none() || *then != still_at);
        let scene = || {
            self.play
                .scene_with_player(&context.editor.scene(), &context.editor.assets)
                .unwrap_or_else(|_| context.editor.scene())
        };
        self.with_player.get_or_insert_with(|| (still_at, scene())).1.clone()
    }
}

fn capture_pointer(ctx: &egui::Context, captured: bool) {
    // Each system supports one of the two, and ignores the other.
    let grabs = if captured { &[CursorGrab::Confined, CursorGrab::Locked][..] } else { &[CursorGrab::None] };
    grabs.iter().for_each(|&grab| ctx.send_viewport_cmd(ViewportCommand::CursorGrab(grab)));
}

impl Viewport {
    pub(crate) fn is_playing(&self) -> bool {
        self.play.is_some()
    }

    #[cfg(test)]
    pub(crate) fn player(&self) -> Option<&Play> {
        self.play.as_ref().map(|playing| &playing.play)
    }

    pub(crate) fn play(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        let position = standing_place(context, &self.pointer_at(context, self.rect.center()));
        let looked_at = Pose { position, rotation: DQuat::from_rotation_y(context.camera.heading()) };
        let play = Play::new(context.editor.scene().on_level(context.editor.level()), looked_at);
        self.release_all(context);
        self.play = Some(Playing { play, last_time: ctx.input(|input| input.time), jump: false, with_player: None });
        capture_pointer(ctx, true);
    }

    pub(crate) fn stop_playing(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if self.play.take().is_some() {
            self.release_all(context);
            capture_pointer(ctx, false);
            ctx.request_repaint();
        }
    }

    /// Returns whether Play has used up the event.
    pub(super) fn handle_play(
        &mut self,
        ctx: &egui::Context,
        context: &mut EditorContext,
        event: &Event,
        free: bool,
    ) -> bool {
        let Some(playing) = &mut self.play else { return false };
        match *event {
            _ if !free => self.stop_playing(ctx, context),
            Event::Key { key: Key::Escape | Key::F5, pressed: true, repeat: false, .. } => {
                self.stop_playing(ctx, context)
            }
            Event::Key { key: Key::V, pressed: true, repeat: false, .. } => context.settings.own.third_person ^= true,
            Event::Key { key: Key::Space, pressed: true, .. } => {
                playing.jump = true;
                ctx.request_repaint();
            }
            Event::MouseMoved(by) if by.length() < LARGEST_MOUSE_MOVE && ctx.input(|input| input.focused) => {
                playing.play.look.look(DVec2::new(by.x.into(), by.y.into()) * RADIANS_PER_POINT / 2.0);
            }
            Event::PointerButton { button: egui::PointerButton::Primary, pressed: true, .. }
                if context.brush().is_some() =>
            {
                context.log.warn("The brush does not work in Play. Escape goes back to the editor");
            }
            Event::WindowFocused(focused) => {
                capture_pointer(ctx, focused);
                return false;
            }
            Event::Key { key: Key::Escape, .. } => {}
            Event::Key { .. } | Event::ModifiersChanged(_) => return false,
            _ => {}
        }
        true
    }
}
