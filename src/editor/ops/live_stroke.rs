//! A stroke that the pointer is still making. It ends as the edit that a script would make the same stroke with.

use super::apply::Resources;
use super::edit::Edit;
use super::following;
use super::scatter::ScatterEdit;
use super::species;
use super::strokes::StrokeEdit;
use super::stroking::{Stroking, terrain_mut};
use crate::level::{Fault, Level};
use crate::storage::library::AssetLibrary;
use crate::terrain::Terrain;
use crate::terrain::network::Refit;
use crate::tools::stroke::{Brush, BrushKind, PathStep};

/// The edits that a dragged brush makes.
#[derive(Clone, Debug)]
pub(crate) enum BrushEdit {
    Stroke(StrokeEdit),
    Scatter(ScatterEdit),
}

impl BrushEdit {
    pub(crate) fn kind(&self) -> BrushKind {
        match self {
            Self::Stroke(stroke) => stroke.tool,
            Self::Scatter(_) => BrushKind::Scatter,
        }
    }

    fn push(&mut self, step: PathStep) {
        let (points, then) = match self {
            Self::Stroke(stroke) => (&mut stroke.points, &mut stroke.then),
            Self::Scatter(scatter) => (scatter.points.get_or_insert_default(), &mut scatter.then),
        };
        match step {
            PathStep::Move(to) if then.is_empty() => points.push(to),
            _ => then.push(step),
        }
    }
}

impl From<BrushEdit> for Edit {
    fn from(edit: BrushEdit) -> Self {
        match edit {
            BrushEdit::Stroke(stroke) => Self::Stroke(stroke),
            BrushEdit::Scatter(scatter) => Self::Scatter(scatter),
        }
    }
}

pub(crate) struct LiveStroke {
    /// With every step so far.
    edit: BrushEdit,
    stroking: Stroking,
    /// The level after the first dab, in which no entity has followed the ground yet.
    begun: Level,
    /// The level as it was when entities last followed the ground.
    followed: Level,
}

impl LiveStroke {
    /// Makes the first dab, at the edit's only point.
    pub(crate) fn begin(level: &mut Level, edit: BrushEdit, resources: Resources<'_>) -> Result<Self, Fault> {
        let followed = level.clone();
        let stroking = match &edit {
            BrushEdit::Stroke(stroke) => stroke.begin(level, resources.assets)?,
            BrushEdit::Scatter(scatter) => scatter.begin(level, resources.assets, resources.scenes)?,
        };
        Ok(Self { edit, stroking, begun: level.clone(), followed })
    }

    pub(crate) fn brush(&self) -> &Brush {
        self.stroking.brush()
    }

    pub(crate) fn step(&mut self, level: &mut Level, step: PathStep) -> Result<(), Fault> {
        self.edit.push(step);
        self.stroking.step(level, step)
    }

    /// The step that is due once the pointer has been still for `rested_s`, if one is.
    pub(crate) fn rest(&mut self, level: &Level, rested_s: f64) -> Option<PathStep> {
        self.stroking.rest(level, rested_s)
    }

    /// Brings along the paint, the plants and the entities of the ground that has changed since the last call.
    pub(crate) fn follow(&mut self, level: &mut Level, assets: &AssetLibrary) {
        level.terrain_mut(self.stroking.terrain).into_iter().for_each(Terrain::follow_dab);
        // Only a height beyond what a Transform holds is refused, and that entity then stays put.
        following::follow(level, &self.followed, assets).ok();
        self.followed = level.clone();
    }

    /// Entities follow the ground anew from where they stood `before`, so that how often they followed it on the
    /// way makes no difference.
    pub(crate) fn end(self, level: &mut Level, before: &Level, assets: &AssetLibrary) -> Result<Edit, Fault> {
        let id = self.stroking.terrain;
        let drawn = level.terrain_entity(id)?.1.clone();
        *level = self.begun;
        *terrain_mut(level, id)? = drawn;
        if let BrushEdit::Scatter(_) = self.edit {
            species::prune(level, id)?;
        }
        terrain_mut(level, id)?.follow_dab();
        if level.fit_paths(before.terrains(), Refit::All)? {
            terrain_mut(level, id)?.follow_dab();
        }
        following::follow(level, before, assets).ok();
        Ok(self.edit.into())
    }
}
