//! The current terrain, its chosen feature, and the pictures that can be laid on it.

use std::path::PathBuf;

use glam::DVec2;
use uuid::Uuid;

use super::EditorContext;
use crate::app::actions::{PictureUse, ToolKind};
use crate::app::task::Task;
use crate::editor::ops::decals::SetDecal;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::FeatureRef;
use crate::editor::ops::instances::InstanceRef;
use crate::editor::ops::landscape::read_relief;
use crate::editor::ops::paint::SetReference;
use crate::editor::ops::palette::SetClass;
use crate::editor::ops::scatter::ConvertScatter;
use crate::editor::ops::tip::TipEdit;
use crate::editor::settings::Workspace;
use crate::level::extension::TerrainExtension;
use crate::storage::masks;
use crate::terrain::Terrain;
use crate::terrain::scatter::{Instance, model_of};
use crate::terrain::stack::features::Feature;
use crate::terrain::surface_settings::Species;
use crate::tools::stroke::BrushKind;
use crate::tools::tip::MAX_TIP_SIDE;

impl EditorContext {
    /// The current terrain, with our own keys of its component.
    pub(crate) fn ground(&self) -> Option<(Uuid, &TerrainExtension, &Terrain)> {
        let (entity, terrain) = self.editor.level().terrain_entity(self.terrain()?).ok()?;
        Some((entity.id, entity.extension(), terrain))
    }

    /// The chosen feature, with its place in the stack. There is one only in Land.
    pub(crate) fn chosen_feature(&self) -> Option<(usize, &Feature)> {
        let id = self.feature.as_ref().filter(|_| self.settings.mode == Workspace::Land)?;
        self.ground()?.1.features.iter().enumerate().find(|(_, feature)| feature.id == *id)
    }

    pub(crate) fn choose_feature(&mut self, id: &str) {
        if self.tool() != ToolKind::Select {
            self.take_tool(ToolKind::Select);
        }
        self.feature = Some(id.to_owned());
        self.feature_point = None;
        // Only a terrain stays selected, since that says whose feature it is.
        self.selection.retain(|id| self.editor.level().terrains().contains_key(id));
    }

    /// Names the chosen feature.
    pub(crate) fn feature_ref(&self) -> Option<FeatureRef> {
        Some(FeatureRef::new(self.terrain()?, &self.chosen_feature()?.1.id))
    }

    /// The edit that deletes the chosen point, or the feature where there is none or it has none to spare.
    pub(crate) fn delete_in_feature(&self) -> Option<Edit> {
        let (_, feature) = self.chosen_feature()?;
        let mut points = feature.points.to_vec();
        let can_spare = |&point: &usize| point < points.len() && points.len() > feature.kind.fewest_points();
        let Some(point) = self.feature_point.filter(can_spare) else {
            return self.feature_ref().map(Edit::DeleteFeature);
        };
        points.remove(point);
        Some(Edit::SetFeature(self.feature_ref()?.set().points(points)))
    }

    pub(crate) fn is_selecting_instances(&self) -> bool {
        self.selects_instances && self.brush() == Some(BrushKind::Scatter)
    }

    /// The selected instance, while that mode is on and the instance is still at its place.
    pub(crate) fn chosen_instance(&self) -> Option<(&InstanceRef, &Species, Instance)> {
        let named = self.instance.as_ref().filter(|_| self.is_selecting_instances())?;
        let (.., terrain) = self.ground().filter(|(id, ..)| named.terrain == Some(id.to_string()))?;
        let (_, model, instance) =
            terrain.instance_near(named.at, terrain.layout.spacing_m / 512.0, named.model.as_deref())?;
        Some((named, terrain.surface.species.iter().find(|species| species.model == model_of(&model))?, instance))
    }

    /// Makes entities of the Scatter brush's models: under the brush at a place, or else everywhere.
    pub(crate) fn convert_scatter(&self, at: Option<DVec2>) -> Edit {
        Edit::ConvertScatter(ConvertScatter {
            terrain: self.terrain().map(|id| id.to_string()),
            models: self.settings.own.brush.scatter.models.clone(),
            at,
            radius: Some(self.settings.radius),
        })
    }

    /// Runs an edit of the scatter, and says what came of it, since that may all be out of view.
    pub(crate) fn run_scatter(&mut self, edit: Edit) {
        let count = |context: &Self| context.ground().map_or(0, |(.., terrain)| terrain.scatter.count());
        let before = count(self);
        let converts = matches!(edit, Edit::ConvertScatter(_));
        let tell = move |context: &mut Self| {
            // New entities should not seem to vanish.
            context.settings.show_props |= converts;
            let after = count(context);
            let done = if converts {
                "made into entities"
            } else if after < before {
                "erased"
            } else {
                "planted"
            };
            context.log.tell(format!("{} instances were {done}", after.abs_diff(before)));
        };
        self.run_then(edit, move |context| context.on_finished_ground(tell));
    }

    pub(crate) fn take_picture(&mut self, ctx: &egui::Context, purpose: PictureUse, path: PathBuf) {
        let terrain = self.terrain().map(|id| id.to_string());
        match purpose {
            PictureUse::StampBrush | PictureUse::StampFeature => {
                self.stamp_task = Some((purpose, path.clone(), Task::spawn(ctx, move |_| Ok(read_relief(&path)?))));
            }
            PictureUse::Tip => {
                let tip = self.settings.own.brush.tip.take().unwrap_or_default();
                self.settings.own.brush.tip = Some(TipEdit { file: path, read: None, ..tip });
                self.tip_task = None;
            }
            PictureUse::Mask => {
                if let Some(feature) = self.feature_ref() {
                    self.run_then(Edit::SetFeature(feature.set().picture(Some(path))), |context| {
                        context.shows_mask = true
                    });
                }
            }
            // It has a dialog.
            PictureUse::Material => {}
            PictureUse::Map(kind) => {
                let class = self.settings.own.paint_class;
                self.run(Edit::SetClass(SetClass {
                    terrain,
                    class,
                    maps: [(kind, Some(path))].into(),
                    ..Default::default()
                }));
            }
            PictureUse::Decal => {
                let entity =
                    self.selected().find(|it| it.decal().is_some()).map(|it| it.id.to_string()).unwrap_or_default();
                self.run(Edit::SetDecal(SetDecal { entity, image: Some(Some(path)), ..Default::default() }));
            }
            PictureUse::Reference => {
                let reference = SetReference { terrain, file: Some(Some(path)), ..Default::default() };
                self.run_then(Edit::SetReference(reference), |context| context.settings.own.show_reference = true);
            }
        }
    }

    /// Takes in the pictures that have been read, and tells of those that could not be.
    pub(crate) fn poll_pictures(&mut self, ctx: &egui::Context) {
        self.poll_stamp_image();
        self.poll_tip(ctx);
        for trouble in self.editor.assets.pictures.take_troubles() {
            self.log.warn(trouble);
        }
    }

    fn poll_tip(&mut self, ctx: &egui::Context) {
        let Some(tip) = self.settings.own.brush.tip.as_mut().filter(|tip| tip.read.is_none()) else {
            return self.tip_task = None;
        };
        let file = tip.file.clone();
        let task =
            self.tip_task.get_or_insert_with(|| Task::spawn(ctx, move |_| Ok(masks::read_tip(&file, MAX_TIP_SIDE)?)));
        match task.finished() {
            Some(Ok(picture)) => tip.read = Some(picture.into()),
            Some(Err(error)) => {
                self.settings.own.brush.tip = None;
                self.log.error(error);
            }
            None => {}
        }
    }

    fn poll_stamp_image(&mut self) {
        let Some(result) = self.stamp_task.as_ref().and_then(|(.., task)| task.finished()) else { return };
        match (self.stamp_task.take(), result) {
            (_, Err(error)) => self.log.error(error),
            (Some((PictureUse::StampBrush, path, _)), Ok(image)) => self.stamp_image = Some((path, image)),
            (_, Ok(image)) => {
                if let Some(feature) = self.feature_ref() {
                    self.run(Edit::SetFeature(feature.set().setting("relief", Some(image))));
                }
            }
        }
    }
}
