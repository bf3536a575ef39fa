//! The viewport's picture: what the renderer is asked to draw, and the egui texture that shows it.

use egui::{Color32, Pos2, Rect, TextureId, Ui};

use crate::meshing::worker::Batch;
use crate::render::gpu::Gpu;
use crate::render::{Renderer, View};
use crate::scene::Scene;

pub(super) struct Picture {
    render_state: egui_wgpu::RenderState,
    pub renderer: Renderer,
    texture: Option<TextureId>,
    /// The view and the scene's revision that were last drawn. They are drawn again only when one of them changes,
    /// or the renderer has more to show.
    drawn: Option<(View, u64)>,
    pub times_drawn: u64,
}

impl Picture {
    pub(super) fn new(render_state: egui_wgpu::RenderState, ctx: egui::Context) -> Self {
        let gpu = Gpu { device: render_state.device.clone(), queue: render_state.queue.clone() };
        let renderer = Renderer::interactive(gpu, move || ctx.request_repaint());
        Self { render_state, renderer, texture: None, drawn: None, times_drawn: 0 }
    }

    pub(super) fn install(&mut self, batch: Batch) {
        self.renderer.install(batch);
        self.drawn = None;
    }

    /// New heights show when their chunks are installed, so a change of samples alone is no reason to draw.
    pub(super) fn show(&mut self, ui: &Ui, rect: Rect, scene: &Scene, view: View) {
        let is_current =
            self.drawn.as_ref().is_some_and(|(drawn, revision)| *drawn == view && *revision == scene.revision());
        if !is_current || self.renderer.has_more_to_show() {
            self.draw(scene, &view);
            self.drawn = Some((view, scene.revision()));
        }
        if let Some(texture) = self.texture {
            ui.painter().image(texture, rect, Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), Color32::WHITE);
        }
    }

    /// The texture keeps the last picture while the renderer cannot draw this one.
    fn draw(&mut self, scene: &Scene, view: &View) {
        let Some(picture) = self.renderer.draw(scene, view) else { return };
        let device = &self.render_state.device;
        let filter = wgpu::FilterMode::Nearest;
        let mut textures = self.render_state.renderer.write();
        match self.texture {
            Some(id) => textures.update_egui_texture_from_wgpu_texture(device, picture, filter, id),
            None => self.texture = Some(textures.register_native_texture(device, picture, filter)),
        }
        self.times_drawn += 1;
    }
}
