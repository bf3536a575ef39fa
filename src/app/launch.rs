//! Opens the window, or says why it cannot.

use super::App;
use crate::editor::project::{Opened, Places};
use crate::render::gpu::ADAPTER_ADVICE;

const DISPLAY_ADVICE: &str = "The editor needs a desktop: set DISPLAY or WAYLAND_DISPLAY, or connect with `ssh -X`. On \
    Debian or Ubuntu it also needs libx11-6, libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0. The commands in \
    `landwright --help` need no display.";

pub(crate) fn run(places: Places, opened: Option<Opened>, memory_mb: Option<u32>) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_title("Landwright")
        .with_app_id("landwright")
        .with_inner_size([1280.0, 720.0])
        .with_maximized(true)
        .with_min_inner_size([960.0, 540.0])
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |context: &eframe::CreationContext<'_>| {
        let render_state = context.wgpu_render_state.clone().ok_or("there is no graphics adapter")?;
        let mut app = App::new(&context.egui_ctx, render_state, places, opened);
        app.desk.memory_flag = memory_mb;
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Landwright", options, Box::new(create)).map_err(|error| match error {
        eframe::Error::Wgpu(_) => format!("no graphics adapter could be used ({error}).\n{ADAPTER_ADVICE}"),
        // winit puts the place in its own source before the cause.
        _ => {
            let said = error.to_string();
            format!("no display could be opened ({}).\n{DISPLAY_ADVICE}", said.rsplit(": ").next().unwrap_or(&said))
        }
    })
}
