//! What each action does.

use glam::DVec3;
use serde::Deserialize;

use super::{Action, Switch};
use crate::app::App;
use crate::app::adding::Addition;
use crate::app::context::EditorContext;
use crate::app::dialogs::Dialog;
use crate::app::dialogs::transfer::Exporting;
use crate::app::files::{Intent, Purpose};
use crate::app::land::ActiveTool;
use crate::app::land::work::PreviewPanel;
use crate::editor::Outcome;
use crate::editor::ops::command::{Command, Place, Several, Thing};
use crate::editor::ops::growth::Split;
use crate::editor::settings::{Tool, Workspace};
use crate::level::TerrainPlan;
use crate::level::joint::JointKind;

impl App {
    pub(crate) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let context = &mut self.context;
        if let Some(reason) = action.refusal(context) {
            return context.log.warn(reason);
        }
        // A preview stays only while the view alone changes. Undo takes back the preview, and no more.
        let was_working = context.land.work.as_ref().map(|work| work.kind);
        if was_working.is_some_and(|kind| action == Action::Undo || action == Action::Work(kind)) {
            context.cancel_work();
            return ctx.request_repaint();
        } else if !matches!(
            action,
            Action::Toggle(_) | Action::Frame | Action::TopDown | Action::Help | Action::Palette
        ) {
            context.leave_work();
        }
        if !matches!(action, Action::Toggle(_) | Action::SmallerBrush | Action::LargerBrush) {
            context.end_field();
            self.viewport.end_edit(context);
            self.viewport.stop_playing(ctx, context);
        }
        ctx.request_repaint();
        let deletes_in_feature = action == Action::Delete && context.chosen_feature().is_some();
        if let Some(command) = command_for(&action, context).filter(|_| !deletes_in_feature) {
            let extent = |context: &EditorContext| {
                context
                    .editor
                    .level()
                    .terrains()
                    .values()
                    .map(|terrain| terrain.layout.size_m.max_element())
                    .reduce(f64::max)
            };
            let before = extent(context);
            match command {
                Command::Scatter(_) | Command::ConvertScatter(_) => context.run_scatter(&command),
                _ => drop(context.run(&command)),
            }
            // Undoing an import can leave ground of quite another size.
            if before.zip(extent(context)).is_some_and(|(before, after)| before.max(after) > 4.0 * before.min(after)) {
                context.fit_tools_to_ground();
                self.viewport.frame_soon();
            }
        }
        match action {
            Action::New => self.files.request(Intent::New),
            Action::NewProject => self.files.choose(Purpose::NewProject, context),
            Action::Open => self.files.choose(Purpose::OpenLevel, context),
            Action::OpenRecent(path) => self.files.request(Intent::Open(path)),
            Action::Save => self.files.save(context),
            Action::SaveAs => self.files.choose(Purpose::SaveLevel, context),
            Action::ImportModel => self.files.choose(Purpose::ImportModel, context),
            Action::ImportHeights => self.files.choose(Purpose::ImportHeights, context),
            Action::ImportMask => self.files.choose(Purpose::ImportMask, context),
            Action::Export => self.dialog = Some(Dialog::Export(Default::default())),
            Action::Reshape => {
                self.dialog =
                    crate::app::dialogs::transfer::Reshaping::new(ctx, context).map(|it| Dialog::Reshape(Box::new(it)))
            }
            Action::CompareWith | Action::MergeWith => {
                let picker =
                    crate::app::teamwork::Picker::new(ctx, action == Action::MergeWith, self.files.path.clone());
                self.dialog = Some(Dialog::Version(picker.into()));
            }
            Action::RecoverWork => self.files.search_for_work(true, true),
            Action::CheckForEngine => {
                context.engine_check.toggle();
                self.shows_outliner = false;
            }
            Action::Quit => self.files.request(Intent::Quit),
            Action::Preferences => self.dialog = Some(Dialog::Preferences),
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::Help => self.dialog = Some(Dialog::Help),
            Action::Enter(workspace) => context.enter(workspace, self.viewport.aspect()),
            Action::Take(tool) => context.take_tool(tool, None),
            Action::TakeBrush(kind) => context.take_tool(Tool::Sculpt, Some(kind)),
            Action::Ruler => {
                context.land.hand =
                    Some(ActiveTool::Ruler(None)).filter(|_| !matches!(context.hand(), Some(ActiveTool::Ruler(_))))
            }
            Action::AddArea => {
                context.land.hand = Some(ActiveTool::AddArea).filter(|hand| context.hand() != Some(hand))
            }
            Action::Draw(kind) => {
                (context.land.hand, context.land.feature) = (Some(ActiveTool::Drawing(kind, Vec::new())), None)
            }
            Action::Work(kind) => (context.land.work, context.land.hand) = (PreviewPanel::new(kind, context), None),
            Action::ChoosePicture(picture) => self.files.choose(Purpose::Picture(picture), context),
            Action::Delete if deletes_in_feature => context.delete_in_feature(),
            Action::OpenSample => self.files.request(Intent::Sample),
            Action::Gizmo(mode) => context.settings.own.gizmo = mode,
            Action::SmallerBrush => context.scale_brush(-1.0),
            Action::LargerBrush => context.scale_brush(1.0),
            Action::Toggle(switch) => {
                if switch == Switch::FlatView {
                    self.viewport.end_edit(context);
                    self.viewport.stop_playing(ctx, context);
                }
                switch.flip(&mut context.settings);
                context.follow_flat_view();
            }
            Action::ExportMinimap => self.dialog = Some(Dialog::Export(Box::new(Exporting::minimap()))),
            Action::Frame => self.viewport.frame(context),
            Action::TopDown => self.viewport.toggle_top_down(context),
            Action::Play => {
                // The player walks the real ground.
                context.settings.own.flat_view = false;
                context.follow_flat_view();
                self.viewport.play(ctx, context);
            }
            Action::CreateTerrain => {
                let plan = TerrainPlan::default();
                self.dialog = Some(Dialog::CreateTerrain(plan, context.editor.level().east_of_terrains(plan.size_m.x)));
            }
            Action::Add(addition) => {
                context.enter(Workspace::Level, self.viewport.aspect());
                context.placing = Some(addition);
            }
            Action::AddCharacter => {
                self.viewport.add_at(context, Addition::Thing(Thing::Character), self.viewport.rect.center());
                if context.settings.mode == Workspace::Character {
                    context.frame_character(self.viewport.aspect());
                }
                context.enter(Workspace::Character, self.viewport.aspect());
            }
            Action::Cut | Action::Copy => {
                match context.editor.apply(&Command::Copy { entity: Several::of(&context.selection) }) {
                    Ok(Outcome::Answer(copied)) => ctx.copy_text(copied.to_string()),
                    Ok(_) => {}
                    Err(fault) => return context.log.error(fault),
                }
                if action == Action::Cut {
                    self.perform(ctx, Action::Delete);
                }
            }
            Action::Paste => ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Action::Rename => self.outliner.rename(context),
            Action::SelectAll => {
                context.selection = context.scene().shown(context.filter()).map(|instance| instance.entity.id).collect()
            }
            Action::SelectChildren => {
                context.selection = context
                    .editor
                    .level()
                    .with_descendants(context.selection.clone())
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
            models: Vec<crate::storage::library::ModelSource>,
        }
        let context = &mut self.context;
        context.leave_work();
        self.viewport.end_edit(context);
        let Ok(Copied { entities, models }) = serde_json::from_str(text) else {
            return context.log.warn("The clipboard holds no entities");
        };
        if context.run(&Command::Paste {
            entities,
            models,
            at: self.viewport.surface_under_pointer(context).map(|at| Place::Scene(context.stored_place(at))),
        }) && context.selected().all(|entity| !context.filter().shows(entity.role))
        {
            context.enter(Workspace::Level, self.viewport.aspect());
        }
        let missing = |instance: &&crate::scene::SceneInstance| {
            context.selection.contains(&instance.entity.id) && instance.body.as_ref().is_some_and(|body| body.stand_in)
        };
        if let Some(name) = context.scene().instances.iter().find(missing).map(|instance| instance.entity.name.clone())
        {
            context.log.warn(format!("The model of {name:?} could not be found. A chequered box stands in for it"));
        }
    }
}

/// The command that is the whole of an action, for those that have one.
fn command_for(action: &Action, context: &EditorContext) -> Option<Command> {
    let (level, entity) = (context.editor.level(), Several::of(&context.selection));
    let jointed = || context.selected().filter(|entity| entity.joint.is_some());
    Some(match action {
        Action::Undo => Command::Undo {},
        Action::Redo => Command::Redo {},
        Action::Delete => Command::Delete { entity },
        Action::RaiseFeature | Action::LowerFeature => {
            let index =
                context.chosen_feature()?.0.checked_add_signed(if *action == Action::RaiseFeature { 1 } else { -1 });
            Command::SetFeature(context.feature_ref()?.set().index(index?))
        }
        Action::SplitIntoAreas => {
            let (id, _, terrain) = context.ground()?;
            Command::Split(Split { terrain: Some(id.to_string()), on: !terrain.is_streamed() })
        }
        Action::EvenGrade => Command::EvenGrade(context.feature_ref()?),
        Action::BakeFeature => Command::BakeFeature(context.feature_ref()?),
        Action::DeleteFeature => Command::DeleteFeature(context.feature_ref()?),
        Action::MergeSculpt => Command::MergeSculpt { terrain: context.terrain().map(|id| id.to_string()) },
        Action::FillScatter | Action::ClearScatter => {
            Command::Scatter(context.scatter_command(*action == Action::ClearScatter))
        }
        Action::ConvertScatter => Command::ConvertScatter(context.convert_command(None)),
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
                level.with_descendants(context.selection.clone()).iter().map(|it| it.id).collect();
            let width = context
                .scene()
                .bounds(level, |entity| copied.contains(&entity.id))
                .map_or(1.0, |bounds| 2.0 * bounds.half().x);
            Command::Duplicate { entity, offset: DVec3::X * (width * 2.0 - 1e-6).ceil().max(1.0) / 2.0 }
        }
        _ => return None,
    })
}
