//! Opens the window, or says why it cannot.

use std::any::Any;
use std::panic::AssertUnwindSafe;

use super::App;
use super::log_file;
use crate::app::context::EditorContext;
use crate::app::viewport::Viewport;
use crate::editor::session::project::{Opened, Places};
use crate::render::gpu;
use crate::render::gpu::ADAPTER_ADVICE;

const DISPLAY_ADVICE: &str = "The editor needs a desktop: set DISPLAY or WAYLAND_DISPLAY, or connect with `ssh -X`. On \
    Debian or Ubuntu it also needs libx11-6, libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0. The commands in \
    `landwright --help` need no display.";

/// Why the window did not open, or had to close.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LaunchError {
    #[error("no graphics adapter could be used ({0}).\n{ADAPTER_ADVICE}")]
    NoAdapter(String),
    #[error("no display could be opened ({0}).\n{DISPLAY_ADVICE}")]
    NoDisplay(String),
    #[error(
        "Landwright had to close: {0}.\nYour finished edits are in its journal. Start it again, and it offers to restore them."
    )]
    Crashed(String),
}

pub(crate) fn run(places: Places, opened: Option<Opened>, memory_mb: Option<u32>) -> Result<(), LaunchError> {
    if let Some(folder) = &places.user {
        log_file::start(folder);
    }
    let viewport = egui::ViewportBuilder::default()
        .with_title("Landwright")
        .with_app_id("landwright")
        .with_icon(
            eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/desktop/landwright.png"))
                .unwrap_or_default(),
        )
        .with_inner_size([1280.0, 720.0])
        .with_maximized(true)
        .with_min_inner_size([640.0, 360.0])
        .with_drag_and_drop(true);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    // Each queued frame would put the brush that much further behind the pointer.
    options.wgpu_options.surface = egui_wgpu::SurfaceConfig::LOW_LATENCY;
    if let egui_wgpu::WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = std::sync::Arc::new(gpu::device_descriptor);
    }
    // The default menu's Cmd+Q ends the process at once. Without it, the key reaches our Quit, which asks first.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| {
            builder.with_default_menu(false);
        }));
    }
    let create = |context: &eframe::CreationContext<'_>| {
        let render_state = context.wgpu_render_state.clone().ok_or("there is no graphics adapter")?;
        tracing::info!("graphics adapter: {:?}", render_state.adapter.get_info());
        let mut app = App::new(&context.egui_ctx, Some(render_state), places, opened);
        app.context.memory_flag = memory_mb;
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    let window = AssertUnwindSafe(|| eframe::run_native("Landwright", options, Box::new(create)));
    std::panic::catch_unwind(window).map_err(|fault| crashed(&*fault))?.map_err(|error| match error {
        eframe::Error::Wgpu(_) => LaunchError::NoAdapter(error.to_string()),
        // winit puts the place in its own source before the cause.
        _ => {
            let said = error.to_string();
            LaunchError::NoDisplay(said.rsplit(": ").next().unwrap_or(&said).to_owned())
        }
    })
}

/// X11 drops a wish to be maximised that is made while the window is hidden, as it is until its first frame.
pub(crate) fn fill_screen(ctx: &egui::Context) {
    match ctx.cumulative_frame_nr() {
        0 => ctx.request_repaint(),
        1 => ctx.send_viewport_cmd(egui::ViewportCommand::Maximized(true)),
        _ => {}
    }
}

/// Nothing can be drawn without the device, so its loss ends the window as a panic does.
pub(crate) fn check_device(viewport: &Viewport, context: &EditorContext) {
    let Some(renderer) = viewport.renderer() else { return };
    // For the tests of both endings.
    match std::env::var("LANDWRIGHT_FAULT").as_deref() {
        _ if !cfg!(debug_assertions) || context.editor.history().undo_label().is_none() => {}
        Ok("panic") => panic!("LANDWRIGHT_FAULT asked for a panic"),
        Ok("device") => renderer.destroy_device(),
        _ => {}
    }
    if let Some(cause) = renderer.lost_device() {
        std::panic::resume_unwind(Box::new(format!("the graphics device was lost. {cause}")));
    }
}

fn crashed(fault: &(dyn Any + Send)) -> LaunchError {
    let cause =
        fault.downcast_ref::<String>().map(String::as_str).or(fault.downcast_ref().copied()).unwrap_or("a fault");
    let cause = cause.lines().next().unwrap_or_default().trim_end_matches([' ', '.']);
    LaunchError::Crashed(cause.to_owned())
}
