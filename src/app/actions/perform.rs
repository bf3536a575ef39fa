//! What each action does.

use glam::DVec3;
use serde::Deserialize;
use serde_json::json;

use super::{Action, Switch};
use crate::app::App;
use crate::app::adding::Addition;
use crate::app::desk::Desk;
use crate::app::dialogs::Dialog;
use crate::app::files::{Intent, Purpose};
use crate::app::land::Hand;
use crate::app::land::work::Work;
use crate::app::transfer::Exporting;
use crate::editor::Outcome;
use crate::editor::command::{Command, Place, Several, Thing};
use crate::editor::landscape::growth::Split;
use crate::editor::settings::{Tool, Workspace};
use crate::level::TerrainPlan;
use crate::level::joint::JointKind;

impl App {
    pub(crate) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let desk = &mut self.desk;
        if let Some(reason) = action.refusal(desk) {
            return desk.log.warn(reason);
        }
        // A preview stays only while the view alone changes. Undo takes back the preview, and no more.
        let was_working = desk.land.work.as_ref().map(|work| work.kind);
        if was_working.is_some_and(|kind| action == Action::Undo || action == Action::Work(kind)) {
            desk.cancel_work();
            return ctx.request_repaint();
        } else if !matches!(
            action,
            Action::Toggle(_) | Action::Frame | Action::TopDown | Action::Help | Action::Palette
        ) {
            desk.leave_work();
        }
        if !matches!(action, Action::Toggle(_) | Action::SmallerBrush | Action::LargerBrush) {
            desk.end_field();
            self.viewport.end_edit(desk);
            self.viewport.stop_playing(ctx, desk);
        }
        ctx.request_repaint();
        let deletes_in_feature = action == Action::Delete && desk.chosen_feature().is_some();
        if let Some(command) = command_for(&action, desk).filter(|_| !deletes_in_feature) {
            let extent = |desk: &Desk| {
                desk.editor
                    .level()
                    .terrains()
                    .values()
                    .map(|terrain| terrain.layout.size_m.max_element())
                    .reduce(f64::max)
            };
            let before = extent(desk);
            match command {
                Command::Scatter(_) | Command::ConvertScatter(_) => desk.run_scatter(&command),
                _ => drop(desk.run(&command)),
            }
            // Undoing an import can leave ground of quite another size.
            if before.zip(extent(desk)).is_some_and(|(before, after)| before.max(after) > 4.0 * before.min(after)) {
                desk.fit_tools_to_ground();
                self.viewport.frame_soon();
            }
        }
        match action {
            Action::New => self.files.request(Intent::New),
            Action::NewProject => self.files.choose(Purpose::NewProject, desk),
            Action::Open => self.files.choose(Purpose::OpenLevel, desk),
            Action::OpenRecent(path) => self.files.request(Intent::Open(path)),
            Action::Save => self.files.save(desk),
            Action::SaveAs => self.files.choose(Purpose::SaveLevel, desk),
            Action::ImportModel => self.files.choose(Purpose::ImportModel, desk),
            Action::ImportHeights => self.files.choose(Purpose::ImportHeights, desk),
            Action::ImportMask => self.files.choose(Purpose::ImportMask, desk),
            Action::Export => self.dialog = Some(Dialog::Export(Default::default())),
            Action::Reshape => {
                self.dialog = crate::app::transfer::Reshaping::new(ctx, desk).map(|it| Dialog::Reshape(Box::new(it)))
            }
            Action::CompareWith | Action::MergeWith => {
                let picker =
                    crate::app::teamwork::Picker::new(ctx, action == Action::MergeWith, self.files.path.clone());
                self.dialog = Some(Dialog::Version(picker.into()));
            }
            Action::RecoverWork => self.files.search_for_work(true, true),
            Action::CheckForEngine => {
                desk.engine_check.toggle();
                self.shows_outliner = false;
            }
            Action::Quit => self.files.request(Intent::Quit),
            Action::Preferences => self.dialog = Some(Dialog::Preferences),
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::Help => self.dialog = Some(Dialog::Help),
            Action::Enter(workspace) => desk.enter(workspace, self.viewport.aspect()),
            Action::Take(tool) => desk.take_tool(tool, None),
            Action::TakeBrush(kind) => desk.take_tool(Tool::Sculpt, Some(kind)),
            Action::Ruler => {
                desk.land.hand = Some(Hand::Ruler(None)).filter(|_| !matches!(desk.hand(), Some(Hand::Ruler(_))))
            }
            Action::AddArea => desk.land.hand = Some(Hand::AddArea).filter(|hand| desk.hand() != Some(hand)),
            Action::Draw(kind) => (desk.land.hand, desk.land.feature) = (Some(Hand::Drawing(kind, Vec::new())), None),
            Action::Work(kind) => (desk.land.work, desk.land.hand) = (Work::new(kind, desk), None),
            Action::ChoosePicture(picture) => self.files.choose(Purpose::Picture(picture), desk),
            Action::Delete if deletes_in_feature => desk.delete_in_feature(),
            Action::OpenSample => self.files.request(Intent::Sample),
            Action::Gizmo(mode) => desk.settings.own.gizmo = mode,
            Action::SmallerBrush => desk.scale_brush(-1.0),
            Action::LargerBrush => desk.scale_brush(1.0),
            Action::Toggle(switch) => {
                if switch == Switch::FlatView {
                    self.viewport.end_edit(desk);
                    self.viewport.stop_playing(ctx, desk);
                }
                switch.flip(&mut desk.settings);
                desk.follow_flat_view();
            }
            Action::ExportMinimap => self.dialog = Some(Dialog::Export(Box::new(Exporting::minimap()))),
            Action::Frame => self.viewport.frame(desk),
            Action::TopDown => self.viewport.toggle_top_down(desk),
            Action::Play => {
                // The player walks the real ground.
                desk.settings.own.flat_view = false;
                desk.follow_flat_view();
                self.viewport.play(ctx, desk);
            }
            Action::CreateTerrain => {
                let plan = TerrainPlan::default();
                self.dialog = Some(Dialog::CreateTerrain(plan, desk.editor.level().east_of_terrains(plan.size_m.x)));
            }
            Action::Add(addition) => {
                desk.enter(Workspace::Level, self.viewport.aspect());
                desk.placing = Some(addition);
            }
            Action::AddCharacter => {
                self.viewport.add_at(desk, Addition::Thing(Thing::Character), self.viewport.rect.center());
                if desk.settings.mode == Workspace::Character {
                    desk.frame_character(self.viewport.aspect());
                }
                desk.enter(Workspace::Character, self.viewport.aspect());
            }
            Action::Cut | Action::Copy => {
                match desk.editor.apply(&Command::Copy { entity: Several::of(&desk.selection) }) {
                    Ok(Outcome::Answer(copied)) => ctx.copy_text(copied.to_string()),
                    Ok(_) => {}
                    Err(fault) => return desk.log.error(fault),
                }
                if action == Action::Cut {
                    self.perform(ctx, Action::Delete);
                }
            }
            Action::Paste => ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Action::Rename => self.outliner.rename(desk),
            Action::SelectAll => {
                desk.selection = desk.stage().shown(desk.filter()).map(|actor| actor.entity.id).collect()
            }
            Action::SelectChildren => {
                desk.selection = desk
                    .editor
                    .level()
                    .with_descendants(desk.selection.clone())
                    .iter()
                    .map(|entity| entity.id)
                    .collect();
            }
            _ => {}
        }
    }

    pub(crate) fn paste(&mut self, text: &str) {
        #[derive(Deserialize)]
        struct Copied {
            entities: Vec<serde_json::Value>,
            #[serde(default)]
            models: Vec<crate::editor::assets::ModelSource>,
        }
        let desk = &mut self.desk;
        desk.leave_work();
        self.viewport.end_edit(desk);
        let Ok(Copied { entities, models }) = serde_json::from_str(text) else {
            return desk.log.warn("The clipboard holds no entities");
        };
        if desk.run(&Command::Paste {
            entities,
            models,
            at: self.viewport.surface_under_pointer(desk).map(|at| Place::Scene(desk.stored_place(at))),
        }) && desk.selected().all(|entity| !desk.filter().shows(entity.role))
        {
            desk.enter(Workspace::Level, self.viewport.aspect());
        }
        let missing = |actor: &&crate::editor::stage::Actor| {
            desk.selection.contains(&actor.entity.id) && actor.body.as_ref().is_some_and(|body| body.stand_in)
        };
        if let Some(name) = desk.stage().actors.iter().find(missing).map(|actor| actor.entity.name.clone()) {
            desk.log.warn(format!("The model of {name:?} could not be found. A chequered box stands in for it"));
        }
    }
}

/// The command that is the whole of an action, for those that have one.
fn command_for(action: &Action, desk: &Desk) -> Option<Command> {
    let (level, entity) = (desk.editor.level(), Several::of(&desk.selection));
    let jointed = || desk.selected().filter(|entity| entity.joint.is_some());
    Some(match action {
        Action::Undo => Command::Undo {},
        Action::Redo => Command::Redo {},
        Action::Delete => Command::Delete { entity },
        Action::RaiseFeature | Action::LowerFeature => {
            let index =
                desk.chosen_feature()?.0.checked_add_signed(if *action == Action::RaiseFeature { 1 } else { -1 });
            Command::SetFeature(desk.feature_command(json!({"index": index}))?)
        }
        Action::SplitIntoAreas => {
            let (id, _, terrain) = desk.ground()?;
            Command::Split(Split { terrain: Some(id.to_string()), on: !terrain.is_streamed() })
        }
        Action::EvenGrade => Command::EvenGrade(desk.feature_command(json!({}))?),
        Action::BakeFeature => Command::BakeFeature(desk.feature_command(json!({}))?),
        Action::DeleteFeature => Command::DeleteFeature(desk.feature_command(json!({}))?),
        Action::MergeSculpt => Command::MergeSculpt { terrain: desk.terrain().map(|id| id.to_string()) },
        Action::FillScatter | Action::ClearScatter => {
            Command::Scatter(desk.scatter_command(*action == Action::ClearScatter))
        }
        Action::ConvertScatter => Command::ConvertScatter(desk.convert_command(None)),
        Action::Drop => Command::Drop { entity },
        Action::Ungroup => Command::Regroup { entity, parent: None },
        Action::AddJoint => Command::AddJoint { entity, kind: JointKind::Ball },
        Action::RemoveJoint => Command::RemoveJoint { entity: Several::of(jointed().map(|entity| &entity.id)) },
        Action::SetRest => Command::SetRest { entity },
        Action::ReturnToRest => Command::ReturnToRest { entity },
        Action::MirrorPose => {
            Command::MirrorPose { entity: level.rig_root(jointed().next()?).id.to_string(), swap: true }
        }
        Action::MirrorToOtherSide => Command::MirrorPose { entity: jointed().next()?.id.to_string(), swap: false },
        Action::Duplicate => {
            // Beside the original, where it can be seen.
            let copied: std::collections::BTreeSet<_> =
                level.with_descendants(desk.selection.clone()).iter().map(|it| it.id).collect();
            let width = desk
                .stage()
                .bounds(level, |entity| copied.contains(&entity.id))
                .map_or(1.0, |bounds| 2.0 * bounds.half().x);
            Command::Duplicate { entity, offset: DVec3::X * (width * 2.0 - 1e-6).ceil().max(1.0) / 2.0 }
        }
        _ => return None,
    })
}
