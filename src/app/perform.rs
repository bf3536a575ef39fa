//! What each action does.

use super::App;
use super::actions::Action;
use super::dialogs::Dialog;
use super::files::{Intent, Purpose};
use crate::editor::command::Command;
use crate::level::TerrainPlan;

impl App {
    pub(super) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let desk = &mut self.desk;
        if let Some(reason) = action.refusal(desk) {
            return desk.log.warn(reason);
        }
        if !matches!(action, Action::Toggle(_) | Action::SmallerBrush | Action::LargerBrush) {
            desk.end_field();
            self.viewport.end_edit(desk);
        }
        match action {
            Action::New => self.files.request(Intent::New),
            Action::Open => self.files.choose(Purpose::OpenLevel, desk),
            Action::OpenRecent(path) => self.files.request(Intent::Open(path)),
            Action::Save => self.files.save(desk),
            Action::SaveAs => self.files.choose(Purpose::SaveLevel, desk),
            Action::Quit => self.files.request(Intent::Quit),
            Action::Undo => drop(desk.run(&Command::Undo {})),
            Action::Redo => drop(desk.run(&Command::Redo {})),
            Action::Preferences => self.dialog = Some(Dialog::Preferences),
            Action::Enter(workspace) => desk.settings.mode = workspace,
            Action::Take(tool) => desk.settings.tool = tool,
            Action::SmallerBrush => desk.scale_brush(-1.0),
            Action::LargerBrush => desk.scale_brush(1.0),
            Action::CreateTerrain => self.dialog = Some(Dialog::CreateTerrain(TerrainPlan::default())),
            Action::Toggle(switch) => *switch.value(&mut desk.settings) ^= true,
            Action::Frame => self.viewport.frame(desk),
            Action::TopDown => self.viewport.toggle_top_down(desk),
            Action::Help => self.dialog = Some(Dialog::Help),
        }
        ctx.request_repaint();
    }
}
