//! Which dialog is open, and the small ones.

pub(crate) mod command_palette;
pub(crate) mod help;
pub(crate) mod transfer;

use egui::{Id, Key, Modal, Ui};

use super::context::{EditorContext, FLY_SPEED_RANGE};
use super::files::Purpose;
use super::widgets::{hint, number_row};
use super::{App, theme};
use crate::editor::ops::command::{AddTerrain, Command};
use crate::editor::settings::{LOD_ERROR_RANGE_PX, MEMORY_RANGE_MB, Tool, Workspace};
use crate::level::TerrainPlan;
use transfer::{Exporting, Importing, Masking, Reshaping};

pub(crate) enum Dialog {
    CreateTerrain(TerrainPlan, glam::DVec3),
    Import(Box<Importing>),
    Mask(Masking),
    Export(Box<Exporting>),
    Reshape(Box<Reshaping>),
    Version(Box<super::teamwork::Picker>),
    Palette(command_palette::CommandPalette),
    Preferences,
    Help,
}

/// Shows a modal dialog. Returns false once `body` says that it is done, or on Escape.
pub(crate) fn modal(ctx: &egui::Context, title: &str, width: f32, body: impl FnOnce(&mut Ui) -> bool) -> bool {
    // Below the popups, or a list that was opened before would reopen behind the dialog.
    let area = Modal::default_area(Id::unique(title)).order(egui::Order::Middle);
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
    let shown = Modal::new(Id::unique(title)).area(area).frame(frame).show(ctx, |ui| {
        ui.set_width(width.min(ctx.content_rect().width() - 48.0));
        ui.heading(title);
        ui.add_space(8.0);
        // At a large scale a dialog may be taller than the window.
        let room = ctx.content_rect().height() - 76.0;
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, body).inner
    });
    let open = !shown.inner && !ctx.input(|input| input.key_pressed(Key::Escape));
    if !open {
        ctx.request_repaint();
    }
    open
}

/// A dialog's row of buttons. Returns the one chosen. Enter chooses the first, unless it is refused.
pub(crate) fn buttons(ui: &mut Ui, labels: &[&str], refusal: Option<&str>) -> Option<usize> {
    ui.add_space(10.0);
    let mut chosen = None;
    ui.horizontal(|ui| {
        for (index, label) in labels.iter().enumerate() {
            let button = egui::Button::new(*label).min_size(egui::vec2(84.0, 26.0));
            let button = if index == 0 { button.fill(theme::ACCENT) } else { button };
            let response = ui.add_enabled(index > 0 || refusal.is_none(), button);
            if response.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
                chosen = Some(index);
            }
        }
    });
    chosen.or((refusal.is_none() && ui.input(|input| input.key_pressed(Key::Enter))).then_some(0))
}

impl App {
    pub(crate) fn show_dialogs(&mut self, ctx: &egui::Context) {
        if self.files.is_modal() {
            // These wait for the name of a file.
            self.dialog.take_if(|dialog| !matches!(dialog, Dialog::Export(_) | Dialog::Version(_)));
            return self.files.show(ctx, &mut self.context);
        }
        let context = &mut self.context;
        match (self.files.chosen.take(), &mut self.dialog) {
            (Some((Purpose::Export { .. }, path)), Some(Dialog::Export(exporting))) => {
                exporting.start(ctx, context, path)
            }
            (Some((Purpose::Version(field), path)), Some(Dialog::Version(picker))) => picker.take_file(field, &path),
            (Some((Purpose::Picture(picture), path)), _) => context.take_picture(ctx, picture, path),
            (Some((Purpose::ImportMask, path)), _) => {
                self.dialog = Some(Dialog::Mask(Masking::new(ctx, context, path)))
            }
            (Some((Purpose::ImportHeights, path)), _) => {
                self.dialog = Some(Dialog::Import(Box::new(Importing::new(context, path))))
            }
            _ => {}
        }
        if let Some(at) = self.viewport.wants_terrain_at.take() {
            let plan = TerrainPlan { size_m: glam::DVec2::splat(64.0), ..TerrainPlan::default() };
            self.dialog = Some(Dialog::CreateTerrain(plan, at));
        }
        let open = match &mut self.dialog {
            None => return,
            Some(Dialog::Import(importing)) => {
                modal(ctx, "Import Heightmap", 720.0, |ui| importing.show(ui, context, &mut self.viewport))
            }
            Some(Dialog::Mask(masking)) => modal(ctx, "Import Mask", 320.0, |ui| masking.show(ui, context)),
            Some(Dialog::Export(exporting)) => {
                modal(ctx, "Export", 440.0, |ui| exporting.show(ui, context, &mut self.files))
            }
            Some(Dialog::Reshape(reshaping)) => {
                modal(ctx, "Crop, Resample or Resize", 660.0, |ui| reshaping.show(ui, context, &mut self.viewport))
            }
            Some(Dialog::Version(picker)) => {
                let title = if picker.merges { "Merge With" } else { "Compare With" };
                modal(ctx, title, 480.0, |ui| picker.show(ui, context, &mut self.files, self.viewport.aspect()))
            }
            Some(Dialog::Palette(palette)) => modal(ctx, "Find a Command", 480.0, |ui| palette.show(ui, context)),
            Some(Dialog::Help) => modal(ctx, "Controls and shortcuts", 1040.0, help::show),
            Some(Dialog::Preferences) => modal(ctx, "Preferences", 340.0, |ui| preferences(ui, context)),
            Some(Dialog::CreateTerrain(plan, at)) => modal(ctx, "Create Terrain", 340.0, |ui| {
                let chosen = create_terrain(ui, plan, at);
                if chosen == Some(0) && context.run(&Command::AddTerrain(AddTerrain::new(*plan, *at))) {
                    context.take_tool(Tool::Sculpt, None);
                    if context.settings.mode == Workspace::Character {
                        context.enter(Workspace::Land, self.viewport.aspect());
                    }
                    self.viewport.frame(context);
                }
                chosen.is_some()
            }),
        };
        self.dialog.take_if(|_| !open);
    }
}

/// The fields of a terrain's grid, and what they come to. Returns why they do not fit.
pub(crate) fn layout_fields(ui: &mut Ui, plan: &mut TerrainPlan) -> Option<String> {
    let lengths = [
        ("Width", "Along X.", &mut plan.size_m.x),
        ("Depth", "Along Z.", &mut plan.size_m.y),
        ("Spacing", "From one sample to the next.", &mut plan.spacing_m),
        ("Chunk", "The side of the squares that are meshed together.", &mut plan.chunk_m),
    ];
    lengths.into_iter().for_each(|(label, help, value)| number_row(ui, label, help, value, 0.001..=1e8, " m"));
    match plan.layout() {
        Ok(layout) => {
            let ([x, z], chunks) =
                (layout.samples().to_array(), (layout.quads / layout.chunk_quads).as_dvec2().element_product() as u64);
            let stored = if layout.quads.max_element() > crate::grid::MAX_QUADS { ", stored in areas" } else { "" };
            hint(ui, &format!("{x} x {z} samples in {chunks} chunk{}{stored}", if chunks == 1 { "" } else { "s" }));
            None
        }
        Err(fault) => {
            ui.add(
                egui::Label::new(egui::RichText::new(format!("This does not fit: {fault}.")).color(theme::WARNING))
                    .wrap(),
            );
            Some(fault.to_string())
        }
    }
}

fn create_terrain(ui: &mut Ui, plan: &mut TerrainPlan, at: &mut glam::DVec3) -> Option<usize> {
    number_row(ui, "Height", "The height of the flat ground.", &mut plan.height_m, -1e6..=1e6, " m");
    let refusal = layout_fields(ui, plan);
    number_row(ui, "Centre X", "Where it stands in the scene.", &mut at.x, -1e12..=1e12, " m");
    number_row(ui, "Centre Z", "Where it stands in the scene.", &mut at.z, -1e12..=1e12, " m");
    hint(ui, "This adds a terrain. To resize one, use its Terrain section in the inspector.");
    buttons(ui, &["Create", "Cancel"], refusal.as_deref())
}

fn preferences(ui: &mut Ui, context: &mut EditorContext) -> bool {
    let own = &mut context.settings.own;
    number_row(ui, "Fly speed", "Shift flies four times as fast.", &mut own.fly_speed, FLY_SPEED_RANGE, " m/s");
    let help = "The most that distant ground is drawn wrong by. More is quicker.";
    number_row(ui, "Detail error", help, &mut own.lod_error_px, LOD_ERROR_RANGE_PX, " px");
    let help = "For the ground of large worlds. Past it, edits and undo go to disk.";
    let mut memory = f64::from(context.memory_flag.unwrap_or(own.memory_mb));
    let before = memory;
    number_row(ui, "Memory budget", help, &mut memory, 64.0_f64.min(before)..=*MEMORY_RANGE_MB.end(), " MB");
    if memory != before {
        (own.memory_mb, context.memory_flag) = (memory as u32, None);
    }
    hint(ui, &format!("Areas and their edits now hold {} MB.", crate::grid::paging::resident_bytes() >> 20));
    // Taken up on closing, since a half-typed budget would release steps for good.
    let id = ui.scope_id().with("budget");
    let mut budget = ui.data(|data| data.get_temp(id)).unwrap_or(f64::from(own.undo_budget_mb));
    number_row(ui, "Undo budget", "Past this, the oldest steps are released.", &mut budget, 1.0..=65536.0, " MB");
    hint(ui, &format!("Undo now holds {:.1} MB.", context.editor.history().bytes() as f64 / f64::from(1 << 20)));
    let done = buttons(ui, &["Close"], None).is_some() || ui.input(|input| input.key_pressed(Key::Escape));
    if done {
        own.undo_budget_mb = budget as u32;
        ui.data_mut(|data| data.remove::<f64>(id));
    } else {
        ui.data_mut(|data| data.insert_temp(id, budget));
    }
    done
}
