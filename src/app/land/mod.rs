//! The Land workspace's panels, and what it holds in hand besides a brush.

pub(crate) mod brush_panel;
pub(crate) mod feature_panel;
pub(crate) mod forms;
mod palette_panel;
mod scatter_panel;
pub(crate) mod scenery;
pub(crate) mod stack_panel;
pub(crate) mod work;

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use uuid::Uuid;

use super::context::EditorContext;
use super::task::Task;
use crate::editor::ops::command::Command;
use crate::editor::ops::decals::SetDecal;
use crate::editor::ops::features::{AddFeature, FeatureRef};
use crate::editor::ops::landscape::read_relief;
use crate::editor::ops::paint::{SetClass, SetReference};
use crate::editor::ops::strokes::rim_class;
use crate::editor::settings::{Tool, Workspace};
use crate::level::extension::TerrainExtension;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind, Outline, Point};
use crate::terrain::stack::stamp::StampImage;
use crate::tools::stroke::{Brush, BrushKind};

/// Takes the pointer from the brush or the selection until it is put down.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ActiveTool {
    /// With the ends of the last measurement, in the scene frame.
    Ruler(Option<[DVec3; 2]>),
    /// Each click beyond the edge grows the ground.
    AddArea,
    /// The next click gives Set Height its height.
    PickHeight,
    /// The points of a new feature, until they are enough for one.
    Drawing(FeatureKind, Vec<DVec2>),
    /// Each click adds a point to the chosen feature.
    Extending,
}

/// What a picture that the user chooses is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PictureUse {
    StampBrush,
    StampFeature,
    Texture,
    Reference,
    Decal,
}

#[derive(Default)]
pub(crate) struct LandState {
    pub hand: Option<ActiveTool>,
    /// The chosen feature's id, on the desk's terrain.
    pub feature: Option<String>,
    /// The chosen point of that feature.
    pub point: Option<usize>,
    /// The Stamp brush's heightmap, with its file's name.
    pub relief: Option<(String, StampImage)>,
    reading: Option<(PictureUse, String, Task<StampImage>)>,
    pub work: Option<work::PreviewPanel>,
}

impl EditorContext {
    /// The desk's terrain, with what is recorded about it.
    pub(crate) fn ground(&self) -> Option<(Uuid, &TerrainExtension, &Terrain)> {
        let (entity, terrain) = self.editor.level().terrain_entity(self.terrain()?).ok()?;
        Some((entity.id, entity.extension(), terrain))
    }

    pub(crate) fn hand(&self) -> Option<&ActiveTool> {
        self.land.hand.as_ref().filter(|_| self.settings.mode == Workspace::Land)
    }

    pub(crate) fn brush_of(&self, kind: BrushKind, invert: bool) -> Brush {
        let mut brush = Brush { invert, ..self.settings.brush(kind) };
        brush.stamp.relief = self.land.relief.as_ref().map(|(_, relief)| relief.clone());
        if kind == BrushKind::Cliff {
            brush.class =
                self.settings.own.brush.rim_class.unwrap_or_else(|| rim_class(&self.palette_of(self.terrain())));
        }
        brush
    }

    /// Puts down all else. `kind` is a brush that stands in for Sculpt.
    pub(crate) fn take_tool(&mut self, tool: Tool, kind: Option<BrushKind>) {
        (self.settings.tool, self.settings.own.brush.kind, self.land.hand) = (tool, kind, None);
        self.land.feature.take_if(|_| tool.brush().is_some());
    }

    /// With its place in the stack. There is one only in Land.
    pub(crate) fn chosen_feature(&self) -> Option<(usize, &Feature)> {
        let id = self.land.feature.as_ref().filter(|_| self.settings.mode == Workspace::Land)?;
        self.ground()?.1.features.iter().enumerate().find(|(_, feature)| feature.id == *id)
    }

    pub(crate) fn choose_feature(&mut self, id: &str) {
        self.take_tool(Tool::Select, None);
        (self.land.feature, self.land.point) = (Some(id.to_owned()), None);
    }

    /// Names the chosen feature.
    pub(crate) fn feature_ref(&self) -> Option<FeatureRef> {
        Some(FeatureRef::new(self.terrain()?, &self.chosen_feature()?.1.id))
    }

    /// Deletes the chosen point, or the feature where there is none or it has none to spare.
    pub(crate) fn delete_in_feature(&mut self) {
        let Some((_, feature)) = self.chosen_feature() else { return };
        let spare =
            |point: &usize| *point < feature.points.len() && feature.points.len() > feature.kind.fewest_points();
        let command = match self.land.point.filter(spare) {
            Some(point) => {
                let kept = feature.points.iter().enumerate().filter(|(index, _)| *index != point).map(|(_, at)| at);
                self.feature_ref().map(|feature| Command::SetFeature(feature.set().points(kept.copied())))
            }
            None => self.feature_ref().map(Command::DeleteFeature),
        };
        self.land.point = None;
        command.map(|command| self.run(&command));
    }

    /// A click while a feature is being drawn, at a place on the desk's terrain.
    pub(crate) fn add_point(&mut self, at: DVec2) {
        let at = (at * 100.0).round() / 100.0;
        if let Some(ActiveTool::Drawing(kind, points)) = &mut self.land.hand {
            points.extend(Some(at).filter(|at| points.last() != Some(at)));
            if points.len() >= kind.fewest_points() {
                let (kind, points) = (*kind, std::mem::take(points));
                self.add_feature(kind, &points);
            }
        } else if let Some((_, feature)) = self.chosen_feature() {
            let points: Vec<_> = feature.points.iter().copied().map(Point::Space).chain([at.into()]).collect();
            self.feature_ref().map(|feature| self.run(&Command::SetFeature(feature.set().points(points))));
        }
    }

    fn add_feature(&mut self, kind: FeatureKind, points: &[DVec2]) {
        let Some((terrain, record, ground)) = self.ground() else { return };
        let mut names = (1..).map(|number| format!("{} {number}", kind.name()));
        let id = names.find(|id| record.features.iter().all(|other| other.id != *id)).unwrap_or_default();
        // On coarse ground a 6 m road would fall between the samples.
        let scale = (ground.layout.spacing_m / 2.0).max(1.0);
        if self.run(&Command::AddFeature(AddFeature::new(terrain, &id, kind, points).enlarged(scale.round()))) {
            if scale.round() > 1.0 {
                self.log.note(format!("{id} is {} times the usual size, to show on ground this coarse", scale.round()));
            }
            self.choose_feature(&id);
            self.land.hand = (kind.outline() != Outline::Circle).then_some(ActiveTool::Extending);
        }
    }

    pub(crate) fn take_picture(&mut self, ctx: &egui::Context, purpose: PictureUse, path: PathBuf) {
        let (terrain, class) = (self.terrain().map(|id| id.to_string()), self.settings.own.paint_class);
        match purpose {
            PictureUse::StampBrush | PictureUse::StampFeature => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                self.land.reading = Some((purpose, name, Task::spawn(ctx, move || read_relief(&path))));
            }
            PictureUse::Texture => {
                self.run(&Command::SetClass(SetClass {
                    terrain,
                    class,
                    texture: Some(Some(path)),
                    ..Default::default()
                }));
            }
            PictureUse::Decal => {
                let entity =
                    self.selected().find(|it| it.decal().is_some()).map(|it| it.id.to_string()).unwrap_or_default();
                self.run(&Command::SetDecal(SetDecal { entity, image: Some(Some(path)), ..Default::default() }));
            }
            PictureUse::Reference => {
                let reference = SetReference { terrain, file: Some(Some(path)), ..Default::default() };
                self.settings.own.show_reference |= self.run(&Command::SetReference(reference));
            }
        }
    }

    /// Takes in a stamp's heightmap once it has been read.
    pub(crate) fn poll_relief(&mut self) {
        let Some(result) = self.land.reading.as_ref().and_then(|(.., task)| task.finished()) else { return };
        match (self.land.reading.take(), result) {
            (_, Err(error)) => self.log.error(error),
            (Some((PictureUse::StampBrush, name, _)), Ok(relief)) => self.land.relief = Some((name, relief)),
            (_, Ok(relief)) => {
                self.feature_ref()
                    .map(|feature| self.run(&Command::SetFeature(feature.set().setting("relief", Some(relief)))));
            }
        }
    }
}
