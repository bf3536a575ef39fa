//! What the user does by hand in Unreal: the first time, and after a later export.

use serde::{Deserialize, Serialize};

use super::landscape::Landscape;
use crate::export::project::error::Result;
use crate::export::project::folder::Output;
use crate::export::project::job::Advice;

const RUN: &str = "run build_level.py with Tools > Execute Python Script";
/// The fields of the import that cannot be changed afterwards.
const SIZE_FIELDS: [&str; 3] = ["Resolution", "Section", "Number of Components"];

/// What an export told the user to import.
#[derive(Default, Serialize, Deserialize)]
struct Import {
    fields: Vec<String>,
    layers: Vec<String>,
}

fn layer_field(landscape: &Landscape<'_>, name: &str) -> String {
    format!("Layer {name}: a new non-weight-blended Layer Info, and {}", landscape.file(name))
}

/// The one import that a script cannot do.
fn import_steps(landscape: &Landscape<'_>, material: &str) -> Vec<String> {
    let tiles = if landscape.is_tiled() { ", and answer Yes to using tiles" } else { "" };
    let mut lines =
        vec![format!("Heightmap File: {}{tiles}", landscape.file("heights")), format!("Material: {material}")];
    lines.extend(landscape.numbers().into_iter().skip(1));
    lines.extend(landscape.layers().iter().map(|name| layer_field(landscape, name)));
    vec![
        format!("in Landscape mode, under Import from File:\n  {}", lines.join("\n  ")),
        format!(
            "under Manage > Import, load {} into the Visibility layer. It opens holes and cliffs, and hides the padding",
            landscape.file("holes")
        ),
    ]
}

pub(super) fn first_time(landscape: Option<&Landscape<'_>>, material: &str) -> Vec<String> {
    let open = format!("in Unreal 5.4 or later, open an Empty Open World level, and {RUN}");
    [open].into_iter().chain(landscape.into_iter().flat_map(|it| import_steps(it, material))).collect()
}

/// The maps that this export has changed, each with its place in the dialog.
fn changed_maps(output: Output<'_>, landscape: &Landscape<'_>, last: &Import) -> Vec<String> {
    let line = |field: &str, map: &str| {
        output.has_changed(|file| Landscape::is_of_map(file, map)).then(|| format!("{field}: {}", landscape.file(map)))
    };
    let layer = |name: &String| {
        if last.layers.contains(name) {
            line(&format!("Layer {name}"), name)
        } else {
            Some(layer_field(landscape, name))
        }
    };
    let mut lines = vec![line("Heightmap File", "heights")];
    lines.extend(landscape.layers().iter().map(layer));
    lines.push(line("Visibility layer", "holes"));
    lines.into_iter().flatten().collect()
}

fn update_landscape(output: Output<'_>, landscape: &Landscape<'_>, last: &Import, material: &str, advice: &mut Advice) {
    let mut changed = landscape.numbers();
    changed.retain(|field| !last.fields.contains(field));
    if changed.iter().any(|field| SIZE_FIELDS.iter().any(|name| field.starts_with(name))) {
        if !last.fields.is_empty() {
            advice.warnings.push("the landscape's size has changed, so delete it in Unreal and import it anew".into());
        }
        advice.next_steps.extend(import_steps(landscape, material));
        return;
    }
    // The dialog's X and Y are the middle, and the actor's are the corner.
    changed.retain(|field| !field.starts_with("Location X") && !field.starts_with("Location Y"));
    if !changed.is_empty() {
        let fields = changed.join("; ");
        advice.warnings.push(format!("the landscape's scale or place has changed, so set its actor's anew. {fields}"));
    }
    let maps = changed_maps(output, landscape, last);
    if !maps.is_empty() {
        advice
            .next_steps
            .push(format!("in Landscape mode, under Manage > Import, load again:\n  {}", maps.join("\n  ")));
    }
}

/// Call it once all files are made.
pub(super) fn advice(output: Output<'_>, landscape: Option<&Landscape<'_>>, material: &str) -> Result<Advice> {
    let import = landscape.map(|it| Import { fields: it.numbers(), layers: it.layers() }).unwrap_or_default();
    let mut advice = Advice::default();
    let Some(last) = output.remember("import", &import)? else {
        advice.limit_if(landscape.is_some(), "a script cannot make a landscape, so that is one import by hand");
        return Ok(Advice { next_steps: first_time(landscape, material), ..advice });
    };
    if output.has_changed(|file| !file.starts_with("Landscape/") && file != "README.txt") {
        advice.next_steps.push(format!("in the same Unreal level, {RUN}"));
    }
    match landscape {
        Some(landscape) => update_landscape(output, landscape, &last, material, &mut advice),
        None if last.fields.is_empty() => {}
        None => advice.warnings.push("the level has no terrain now, so delete the landscape in Unreal".into()),
    }
    if advice.next_steps.is_empty() {
        advice.next_steps.push("nothing is to be imported again".into());
    }
    advice.next_steps.push("if Unreal does not have the last export yet, follow README.txt instead".into());
    Ok(advice)
}
