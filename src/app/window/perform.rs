//! What each action does.

use crate::editor::ops::groups::Group;
use crate::editor::ops::recipes::AddRecipe;
use crate::editor::ops::stack::{DuplicateFeature, free_id};
use crate::terrain::stack::features::FeatureKind;
use glam::DVec3;
use serde::Deserialize;

use super::App;
use super::log_file;
use crate::app::actions::{Action, Addition, Switch, ToolKind};
use crate::app::context::EditorContext;
use crate::app::dialogs::Dialog;
use crate::app::dialogs::models::ModelSettings;
use crate::app::dialogs::transfer::{Exporting, ExportingProject, Reshaping};
use crate::app::dialogs::version::Picker;
use crate::app::files::{Intent, Purpose};
use crate::app::tools::place::add_at;
use crate::editor::ops::arguments::{Place, Several};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::growth::Split;
use crate::editor::ops::spawn::Thing;
use crate::editor::queries::Query;
use crate::editor::settings::Workspace;
use crate::level::TerrainPlan;
use crate::level::joint::JointKind;
use crate::storage::library::ModelSource;

impl App {
    pub(crate) fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let context = &mut self.context;
        if let Some(reason) = context.refusal(&action) {
            return context.log.warn(reason);
        }
        // A preview stays only while the view alone changes. Undo takes back the preview, and no more.
        if context.is_previewing() && (action == Action::Undo || action == Action::Take(context.tool())) {
            context.cancel_preview();
            return ctx.request_repaint();
        }
        if !matches!(
            action,
            Action::Toggle(_) | Action::Show(_) | Action::Frame | Action::TopDown | Action::Help | Action::Palette
        ) {
            context.leave_preview();
        }
        if !matches!(action, Action::Toggle(_) | Action::SmallerBrush | Action::LargerBrush) {
            context.end_field();
            self.viewport.end_drag(context);
            self.viewport.stop_playing(ctx, context);
        }
        ctx.request_repaint();
        if action.needs_finished_ground() && !context.editor.level().is_derived() {
            return context.on_finished_ground(move |context| context.request(action));
        }
        if let Some(edit) = edit_for(&action, context) {
            if let Edit::Scatter(_) | Edit::ConvertScatter(_) = edit {
                return context.run_scatter(edit);
            }
            if let Edit::DuplicateFeature(DuplicateFeature { name: Some(twin), .. }) = edit.clone() {
                return context.run_then(edit, move |context| {
                    context.log.tell(format!("Added {twin:?}, in the same place"));
                    context.choose_feature(&twin);
                });
            }
            if action == Action::Delete {
                context.feature_point = None;
            }
            let before = largest_terrain_m(context);
            return context.run_then(edit, move |context| follow_scale(context, before));
        }
        match action {
            Action::New => self.dialog = Some(Dialog::NewLevel(None)),
            Action::OpenRecipe => self.files.choose(Purpose::OpenRecipe, context),
            Action::SaveRecipe => self.dialog = Some(Dialog::SaveRecipe(Default::default())),
            Action::FillScatter | Action::AddEntry(FeatureKind::Biome) => context.add_biome(),
            Action::AddEntry(kind) => context.add_layer(kind),
            Action::PaintMask => context.paint_mask(),
            Action::NewProject => self.dialog = Some(Dialog::NewProject(TerrainPlan::default())),
            Action::Shortcuts => self.dialog = Some(Dialog::Shortcuts(Default::default())),
            Action::SavePrefab if self.files.path.is_none() => {
                context.log.error("Save the level first: a prefab is kept in the level's project")
            }
            Action::SavePrefab => {
                context.save_prefab();
                self.files.store_models();
            }
            Action::Hide => context.toggle_hidden(&context.selection.clone()),
            Action::Lock => context.toggle_locked(&context.selection.clone()),
            Action::Isolate => context.toggle_isolation(),
            Action::ShowAll => context.view.hidden = Default::default(),
            Action::AddBookmark => context.add_bookmark(),
            Action::LookThrough(camera) => {
                if let Some(id) = camera.or(context.selected_camera().map(|it| it.id)) {
                    context.look_through(id);
                }
            }
            Action::Show(panel) => {
                self.side_panel = panel;
                self.shows_outliner = true;
            }
            Action::Open => self.files.choose(Purpose::OpenLevel, context),
            Action::OpenRecent(path) => self.files.request(Intent::Open(path)),
            Action::Save => self.files.save(context),
            Action::SaveAs => self.files.choose(Purpose::SaveLevel, context),
            Action::ImportModel => self.files.choose(Purpose::ImportModel, context),
            Action::ModelSettings(id) => self.dialog = Some(Dialog::Models(ModelSettings::of(ctx, context, id).into())),
            Action::ImportHeights => self.files.choose(Purpose::ImportHeights, context),
            Action::ImportMask => self.files.choose(Purpose::ImportMask, context),
            Action::ImportSplat => self.files.choose(Purpose::ImportSplat, context),
            Action::ExportProject => {
                self.dialog = Some(Dialog::ExportProject(ExportingProject::new(&self.context, &self.files).into()))
            }
            Action::Export => self.dialog = Some(Dialog::Export(Default::default())),
            Action::Screenshot => self.dialog = Some(Dialog::Screenshot(Default::default())),
            Action::Reshape => self.dialog = Reshaping::new(ctx, context).map(|it| Dialog::Reshape(Box::new(it))),
            Action::CompareWith | Action::MergeWith => {
                let picker = Picker::new(ctx, action == Action::MergeWith, self.files.path.clone());
                self.dialog = Some(Dialog::Version(picker.into()));
            }
            Action::RecoverWork => self.files.search_for_work(true, true),
            Action::CheckForEngine => {
                self.engine_check.toggle();
                self.shows_outliner = false;
            }
            Action::Quit => self.files.request(Intent::Quit),
            Action::Preferences => self.dialog = Some(Dialog::Preferences),
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::Help => self.dialog = Some(Dialog::Help),
            Action::Enter(workspace) => context.enter(workspace, self.viewport.aspect()),
            Action::Take(tool @ (ToolKind::Ruler | ToolKind::AddArea)) if context.tool() == tool => {
                context.put_down_tool();
            }
            Action::Take(tool) => {
                if let ToolKind::Place(_) | ToolKind::Block(_) = tool {
                    context.enter(Workspace::Level, self.viewport.aspect());
                }
                context.take_tool(tool);
            }
            Action::Undo | Action::Redo | Action::GoToStep(_) => {
                context.finish_edits();
                let before = largest_terrain_m(context);
                let done = context.editor.history().steps().1;
                let (back, forward) = match action {
                    Action::GoToStep(wanted) => (done.saturating_sub(wanted), wanted.saturating_sub(done)),
                    Action::Undo => (1, 0),
                    _ => (0, 1),
                };
                (0..back).for_each(|_| _ = context.editor.undo());
                (0..forward).for_each(|_| _ = context.editor.redo());
                context.follow_step();
                follow_scale(context, before);
            }
            Action::RecordScript => self.files.toggle_recording(context),
            Action::CopyLogPath => match &self.files.places.user {
                Some(folder) => {
                    let path = log_file::path(folder).display().to_string();
                    context.log.tell(format!("Copied {path}"));
                    ctx.copy_text(path);
                }
                None => context.log.warn("There is no home folder, and so no log file"),
            },
            Action::ChoosePicture(picture) => self.files.choose(Purpose::Picture(picture), context),

            Action::OpenSample => self.files.request(Intent::Sample),
            Action::Gizmo(mode) => context.settings.own.gizmo = mode,
            Action::SmallerBrush => context.scale_brush(-1.0),
            Action::LargerBrush => context.scale_brush(1.0),
            Action::Toggle(switch) => {
                if switch == Switch::FlatView {
                    self.viewport.end_drag(context);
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
            Action::CreateTerrainAt(at) => {
                let plan = TerrainPlan { size_m: glam::DVec2::splat(64.0), ..TerrainPlan::default() };
                self.dialog = Some(Dialog::CreateTerrain(plan, at));
            }
            Action::AddCharacter => {
                let middle = self.viewport.pointer_at(context, self.viewport.rect.center());
                add_at(context, Addition::Thing(Thing::Character), &middle);
                context.finish_edits();
                if context.settings.mode == Workspace::Character {
                    context.frame_character(self.viewport.aspect());
                }
                context.enter(Workspace::Character, self.viewport.aspect());
            }
            Action::Cut | Action::Copy => {
                context.finish_edits();
                match context.editor.ask(&Query::Copy { entity: Several::of(&context.selection) }) {
                    Ok(copied) => ctx.copy_text(copied.to_string()),
                    Err(error) => return context.log.error(error),
                }
                if action == Action::Cut {
                    self.perform(ctx, Action::Delete);
                }
            }
            Action::Paste => ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Action::Rename => self.outliner.rename(context),
            Action::SelectAll => {
                let scene = context.scene();
                let free = scene.shown(context.filter()).map(|it| &it.entity).filter(|it| !context.is_locked(it));
                context.selection = free.map(|entity| entity.id).collect();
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
            models: Vec<ModelSource>,
        }
        let context = &mut self.context;
        context.leave_preview();
        self.viewport.end_drag(context);
        let Ok(Copied { entities, models }) = serde_json::from_str(text) else {
            return context.log.warn("The clipboard holds no entities");
        };
        let pointed_at = self.viewport.pointer(context).and_then(|pointer| pointer.surface(context));
        let at = pointed_at.map(|at| Place::Scene(context.stored_place(at)));
        let aspect = self.viewport.aspect();
        context.run_then(Edit::Paste { entities, models, at }, move |context| {
            if context.selected().all(|entity| !context.filter().shows(entity.role)) {
                context.enter(Workspace::Level, aspect);
            }
            let scene = context.scene();
            let mut pasted = context.selection.iter().filter_map(|&id| scene.instance(id));
            if let Some(missing) = pasted.find(|instance| instance.body.as_ref().is_some_and(|body| body.stand_in)) {
                let name = &missing.entity.name;
                context.log.warn(format!("The model of {name:?} could not be found. A chequered box stands in for it"));
            }
        });
    }
}

fn largest_terrain_m(context: &EditorContext) -> Option<f64> {
    context.editor.level().terrains().values().map(|terrain| terrain.layout.size_m.max_element()).reduce(f64::max)
}

/// A step can leave ground of quite another size, as undoing an import does. The tools and the view then follow.
fn follow_scale(context: &mut EditorContext, before_m: Option<f64>) {
    if let Some((before, after)) = before_m.zip(largest_terrain_m(context))
        && before.max(after) > 4.0 * before.min(after)
    {
        context.fit_tools_to_ground();
        context.wants_framing = true;
    }
}

/// The edit that is the whole of an action, for those that have one.
fn edit_for(action: &Action, context: &EditorContext) -> Option<Edit> {
    let level = context.editor.level();
    let entity = Several::of(&context.selection);
    let terrain = context.terrain().map(|id| id.to_string());
    let jointed = || context.selected().filter(|entity| entity.joint.is_some());
    Some(match action {
        Action::Delete if let Some((named, ..)) = context.chosen_instance() => Edit::DeleteInstance(named.clone()),
        Action::Delete if context.chosen_feature().is_some() => context.delete_in_feature()?,
        Action::Delete => Edit::Delete { entity },
        Action::RaiseFeature | Action::LowerFeature => {
            let index =
                context.chosen_feature()?.0.checked_add_signed(if *action == Action::RaiseFeature { 1 } else { -1 });
            Edit::SetFeature(context.feature_ref()?.set().index(index?))
        }
        Action::SplitIntoAreas => {
            let (id, _, terrain) = context.ground()?;
            Edit::Split(Split { terrain: Some(id.to_string()), on: !terrain.is_streamed() })
        }
        Action::EvenGrade => Edit::EvenGrade(context.feature_ref()?),
        Action::BakeFeature => Edit::BakeFeature(context.feature_ref()?),
        Action::DeleteFeature => Edit::DeleteFeature(context.feature_ref()?),
        Action::MergeSculpt => Edit::MergeSculpt { terrain },
        Action::ClearScatter => Edit::Scatter(context.settings.scatter(context.terrain()?, None, true)),
        Action::Duplicate | Action::DuplicateFeature if let Some((_, feature)) = context.chosen_feature() => {
            let name = Some(free_id(context.ground()?.2.features(), &feature.id));
            Edit::DuplicateFeature(DuplicateFeature { terrain, id: feature.id.clone(), name })
        }
        Action::AddRecipe(recipe) => Edit::AddRecipe(AddRecipe { terrain, name: Some(recipe.name.into()), file: None }),
        Action::ConvertScatter => context.convert_scatter(None),
        Action::Drop => Edit::Drop { entity },
        Action::ToTopLevel => Edit::Regroup { entity, parent: None },
        Action::Group => {
            // What stands on the ground goes on doing so.
            let stands = context.scene().bounds_under(context.selection.iter().copied()).is_some_and(|bounds| {
                let ground = context.editor.level().ground_under(bounds.centre());
                ground.is_some_and(|ground| (bounds.min.y - 0.5..=bounds.max.y).contains(&ground.y))
            });
            Edit::Group(Group { entity, name: None, placement: stands.then(Default::default) })
        }
        Action::Ungroup => Edit::Ungroup { entity },
        &Action::Align(axis, to) => Edit::Align { entity, axis, to },
        &Action::Distribute(axis) => Edit::Distribute { entity, axis },
        Action::CameraToView => context.camera_to_view()?,
        Action::AddJoint => Edit::AddJoint { entity, kind: JointKind::Ball },
        Action::RemoveJoint => Edit::RemoveJoint { entity: Several::of(jointed().map(|entity| &entity.id)) },
        Action::SetRest => Edit::SetRest { entity },
        Action::ReturnToRest => Edit::ReturnToRest { entity },
        Action::MirrorPose => Edit::MirrorPose { entity: level.rig_root(jointed().next()?).id.to_string(), swap: true },
        Action::MirrorToOtherSide => Edit::MirrorPose { entity: jointed().next()?.id.to_string(), swap: false },
        Action::Duplicate => {
            // Beside the original, where it can be seen.
            let bounds = context.scene().bounds_under(context.selection.iter().copied());
            let width = bounds.map_or(1.0, |bounds| 2.0 * bounds.half().x);
            Edit::Duplicate { entity, offset: DVec3::X * (width * 2.0 - 1e-6).ceil().max(1.0) / 2.0 }
        }
        _ => return None,
    })
}
