//! Levels to start from: the sample island, which is a script like any other, and the built-in recipes.

use super::ops::edit::Edit;
use super::ops::recipes::AddRecipe;
use glam::dvec3;

use super::script;
use super::state::{Editor, UNTITLED};
use crate::level::{Fault, Level, TerrainPlan};
use crate::tools::camera::Camera;

const SCRIPT: &str = include_str!("../../assets/island.jsonl");

/// It counts as unchanged, and has nothing to undo.
pub(crate) fn island() -> Result<Editor, Fault> {
    let mut editor = Editor::new(Level::with_terrain(UNTITLED, TerrainPlan::default())?);
    for (line, command) in script::parse(SCRIPT)? {
        editor.apply(&command).map_err(|fault| script::on_line(line, &fault))?;
    }
    Ok(Editor::with_assets(editor.level().clone(), editor.assets))
}

/// A level with one of the built-in recipes. It counts as unchanged too.
pub(crate) fn from_recipe(name: &str, plan: TerrainPlan, recipe: &str) -> Result<Editor, Fault> {
    let mut editor = Editor::new(Level::with_terrain(name, plan)?);
    editor.apply(&Edit::AddRecipe(AddRecipe { name: Some(recipe.to_owned()), ..AddRecipe::default() }).into())?;
    Ok(Editor::with_assets(editor.level().clone(), editor.assets))
}

/// From over the sea, with the road and the river in front.
pub(crate) fn view() -> Camera {
    Camera::looking(dvec3(130.0, 190.0, 610.0), dvec3(0.0, 10.0, 170.0))
}
