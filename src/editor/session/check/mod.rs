//! What the JARVIG engine will refuse, or not show.
//!
//! The window asks about the level as it would be saved, and `landwright check` about the files as they are.

mod level_text;
mod project;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use uuid::Uuid;

use super::project::Places;
use crate::assets::shapes::Shape;
use crate::grid::{SampleRect, TileKey};
use crate::level::{Entity, Level, Role};
use crate::storage::atomic::folder_of;
use crate::storage::catalog::{Catalog, ContentFolder};
use crate::storage::has_extension;
use crate::storage::library::AssetLibrary;
use crate::storage::world::{Ledger, shown_cells};
use crate::storage::{FileError, companion, project_file};
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Feature, FeatureKind};
use crate::terrain::weights::Mix;

const ENGINE_CASTERS: usize = 16;
const ENGINE_CASTER_TRIANGLES: usize = 250_000;

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// The engine does not open the level or its project.
    Refused,
    /// It depends on something that cannot be seen from here.
    Caution,
    /// The engine opens the level, and shows it without this.
    NotShown,
}

impl Kind {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Caution => "caution",
            Self::NotShown => "not shown",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub kind: Kind,
    /// `None` for the open level.
    pub file: Option<PathBuf>,
    /// The entities that it holds for, with their names.
    pub entities: Vec<(Uuid, String)>,
    cause: String,
}

impl Finding {
    fn about_file(kind: Kind, file: &Path, cause: impl ToString) -> Self {
        Self { kind, file: Some(file.to_owned()), entities: Vec::new(), cause: cause.to_string() }
    }

    /// Without the file.
    pub(crate) fn message(&self) -> String {
        match &self.entities[..] {
            [] => self.cause.clone(),
            [(_, name)] => format!("{name:?}: {}", self.cause),
            [(_, name), others @ ..] => format!("{name:?} and {} more: {}", others.len(), self.cause),
        }
    }
}

/// One level's findings. Entities with the same one share it.
#[derive(Default)]
struct Findings {
    list: Vec<Finding>,
    places: HashMap<(Kind, String), usize>,
}

impl Findings {
    fn add(&mut self, kind: Kind, entity: Option<&Entity>, cause: impl ToString) {
        let place = *self.places.entry((kind, cause.to_string())).or_insert_with(|| {
            self.list.push(Finding { kind, file: None, entities: Vec::new(), cause: cause.to_string() });
            self.list.len() - 1
        });
        self.list[place].entities.extend(entity.map(|entity| (entity.id, entity.name.clone())));
    }

    /// `has_model` says whether the project lists a model.
    fn add_refusals(&mut self, level: &Level, has_model: impl Fn(Uuid) -> bool) {
        for fault in level.world_refusals() {
            self.add(Kind::Refused, None, fault);
        }
        for entity in level.entities() {
            for fault in entity.engine_refusals() {
                self.add(Kind::Refused, Some(entity), fault);
            }
            let Some(solid) = &entity.solid else { continue };
            if let Some(id) = solid.shape.asset().filter(|&id| !has_model(id)) {
                self.add(Kind::Refused, Some(entity), format!("the model {id} is not in the project's catalog"));
            }
            if let Some(name) = &solid.texture_set {
                let cause = format!("the engine refuses the level unless it has assets/materials/{name}_4K-PNG");
                self.add(Kind::Caution, Some(entity), cause);
            }
            if solid.multiplies_model {
                let cause = "the model's colours; it is white metal until Landwright opens and saves the level";
                self.add(Kind::NotShown, Some(entity), cause);
            }
        }
    }

    /// What is ours alone.
    fn add_not_shown(&mut self, level: &Level) {
        for (index, (entity, _, terrain)) in level.placed_terrains().into_iter().enumerate() {
            if index > 0 {
                self.add(Kind::NotShown, Some(entity), "a further terrain; the engine has one to a level");
                continue;
            }
            let record = entity.extension();
            let shown = shown_cells(terrain);
            if shown != terrain.layout.cells {
                let size = shown.size().as_dvec2() * terrain.layout.spacing_m;
                let cause = format!("its ground outside the {} m x {} m that the main file holds", size.x, size.y);
                self.add(Kind::NotShown, Some(entity), cause);
            }
            let has = |kind| record.features.iter().any(|it| it.enabled && it.kind == kind);
            let has_bridge = record.features.iter().any(Feature::has_bridge);
            for (is_there, cause) in [
                (is_painted(terrain, shown.corners()), "paint; the engine's ground has one colour"),
                (
                    TileKey::covering(shown).any(|tile| terrain.holes_in(tile.rect().within(shown)).is_some()),
                    "holes; JARVIG shows ground there, and the player walks on it",
                ),
                (terrain.surface.has_cliffs(), "cliff faces; the engine draws them as slopes"),
                (record.water.is_some(), "the sea"),
                (has(FeatureKind::River), "the water of rivers"),
                (has(FeatureKind::Lake), "lakes"),
                (has_bridge, "bridges"),
                (has(FeatureKind::Row), "rows, such as fences"),
                (terrain.scatter.count() > 0, "scatter; Convert to Entities makes models of it"),
            ] {
                if is_there {
                    self.add(Kind::NotShown, Some(entity), cause);
                }
            }
        }
        for entity in level.entities().filter(|entity| entity.role == Role::Other && !entity.can_be_parent()) {
            let cause = if entity.decal().is_some() { "a decal" } else { "an entity with only a Transform" };
            self.add(Kind::NotShown, Some(entity), cause);
        }
    }

    /// `triangles_of` counts those of a mesh.
    fn add_shadow_budget(&mut self, level: &Level, triangles_of: impl Fn(Shape) -> usize) {
        let casters =
            || level.entities().filter_map(|it| it.solid.as_ref()).filter(|it| it.visible && it.casts_shadows);
        let [count, triangles] = [casters().count(), casters().map(|solid| triangles_of(solid.shape)).sum()];
        if count > ENGINE_CASTERS || triangles > ENGINE_CASTER_TRIANGLES {
            let cause = format!(
                "some shadows; {count} meshes with {triangles} triangles cast them, and the engine's budget is \
                 {ENGINE_CASTERS} with {ENGINE_CASTER_TRIANGLES}"
            );
            self.add(Kind::NotShown, None, cause);
        }
    }
}

fn is_painted(terrain: &Terrain, shown: SampleRect) -> bool {
    TileKey::covering(shown)
        .any(|tile| terrain.mixes(tile.rect().within(shown)).samples.iter().any(|&mix| mix != Mix::hard(0)))
}

/// The open level, as it would be saved.
pub(crate) fn open_level(level: &Level, assets: &AssetLibrary) -> Vec<Finding> {
    let mut findings = Findings::default();
    findings.add_refusals(level, |id| assets.asset(id).is_some());
    findings.add_not_shown(level);
    findings.add_shadow_budget(level, |shape| match shape.asset() {
        Some(id) => assets.asset(id).map_or(0, |asset| asset.triangles),
        None => assets.builtin(shape).triangle_count(),
    });
    findings.list
}

/// The project file, the catalog and every model that it lists.
pub(crate) fn project_files(folder: &ContentFolder) -> Vec<Finding> {
    let mut findings =
        project_file::find_in(&folder.project).map(|file| project::check_file(&file)).unwrap_or_default();
    findings.extend(project::check_catalog(folder));
    findings
}

fn level_file(path: &Path, folder: &ContentFolder) -> Vec<Finding> {
    let stored = match level_text::read_as_the_engine_does(path) {
        Ok(level) => level,
        Err(cause) => return vec![Finding::about_file(Kind::Refused, path, cause)],
    };
    let mut findings = Findings::default();
    let listed: HashMap<_, _> =
        Catalog::read(folder).iter().flat_map(Catalog::models).map(|model| (model.id, model.triangles)).collect();
    let has_project = project_file::find_in(&folder.project).is_some();
    // A level that was taken out of its project has no catalog to be judged by.
    let has_catalog = has_project || folder.catalog_file().exists();
    findings.add_refusals(&stored, |id| !has_catalog || listed.contains_key(&id));
    findings.add_shadow_budget(&stored, |shape| match shape.asset() {
        Some(id) => listed.get(&id).copied().unwrap_or(0),
        None => shape.model().triangle_count(),
    });
    if !has_project && stored.entities().any(|it| it.solid.as_ref().is_some_and(|it| it.shape.asset().is_some())) {
        findings.add(Kind::Caution, None, "it has no project file, and the engine finds models only through one");
    }
    for (entity, ..) in stored.placed_terrains().into_iter().skip(1) {
        findings.add(Kind::Refused, Some(entity), "a second Terrain component; open and save the level in Landwright");
    }
    if companion::is_lacking(path) {
        let cause = "a save in the engine would drop Landwright's data; open and save the level in Landwright first";
        findings.add(Kind::Caution, None, cause);
    }
    match Ledger::default().open(path, None) {
        Ok((whole, _)) => {
            if stored.terrains().is_empty() && !whole.terrains().is_empty() {
                findings.add(Kind::NotShown, None, "any ground, until Landwright opens and saves the level");
            }
            for entity in whole.entities().filter(|it| it.role != Role::Terrain && it.can_be_parent()) {
                if stored.entity(entity.id).is_none() {
                    findings.add(Kind::NotShown, Some(entity), "not in the main file until the level is saved again");
                }
            }
            findings.add_not_shown(&whole);
            if let Err(error) = whole.check_readable() {
                findings.add(Kind::Caution, None, error);
            }
        }
        Err(error) => findings.add(Kind::Caution, None, format!("Landwright cannot open it: {error}")),
    }
    findings.list.into_iter().map(|finding| Finding { file: Some(path.to_owned()), ..finding }).collect()
}

/// A level with its project, or a project with all its levels, as they are on disk. The gravest come first.
pub(crate) fn files(places: &Places, path: &Path) -> Result<Vec<Finding>, FileError> {
    let path = if path.is_dir() {
        &project_file::find_in(path).ok_or_else(|| FileError::new(path, "is a folder with no .jarvigproject in it"))?
    } else {
        path
    };
    std::fs::File::open(path).map_err(|error| FileError::new(path, format!("cannot be read: {error}")))?;
    let mut findings;
    if has_extension(path, project_file::EXTENSION) {
        findings = project::check_file(path);
        // A bare file name has no folder to find the levels in.
        let with_folder = folder_of(path).join(path.file_name().unwrap_or_default());
        if let Ok(project) = project_file::read(&with_folder) {
            findings.extend(project::check_catalog(&project.content));
            for level in project::levels(&project) {
                findings.extend(level_file(&level, &project.content));
            }
        }
    } else {
        let folder = places.content_of(path);
        findings = project_files(&folder);
        findings.extend(level_file(path, &folder));
    }
    findings.sort_by_key(|finding| finding.kind);
    Ok(findings)
}
