//! What an export of a project tells the user: what went, what could not, and the next step.

use std::collections::BTreeSet;
use std::path::Path;

use super::error::Result;
use super::folder::Changes;
use super::job::{Advice, Job};
use super::start::StartKind;
use super::survey::key;
use super::target::Target;
use crate::assets::texture_set::MAX_DRAWN_SIDE;
use crate::scene::Tag;
use crate::storage::heightmap::Report;
use crate::terrain::stack::features::FeatureKind;

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The lines that tell what went.
pub(super) fn inventory(job: &Job<'_>) -> Vec<String> {
    let contents = job.contents;
    let tiles = || job.surveys.iter().flat_map(|survey| &survey.tiles);
    let built = |kind: FeatureKind| {
        contents.scene.instances().filter_map(move |it| {
            let id = it.feature.as_deref()?;
            let is_of_kind = it.entity.extension().features.iter().any(|it| it.id == id && it.kind == kind);
            is_of_kind.then_some((it.entity.id, id))
        })
    };
    let counts = [
        (tiles().count(), "ground tile"),
        (job.surveys.iter().map(|survey| survey.layers.len()).sum(), "material"),
        (tiles().flat_map(|tile| tile.facts.plants.values()).sum(), "plant"),
        (contents.props.iter().filter(|prop| !prop.what.is_built).count(), "prop"),
        (contents.paths.len(), "path"),
        (built(FeatureKind::Road).count(), "bridge"),
        (BTreeSet::from_iter(built(FeatureKind::Row)).len(), "row"),
        (contents.grounds.iter().map(|ground| ground.decals.len()).sum(), "decal"),
        (contents.lights.len(), "light"),
        (contents.cameras.len(), "camera"),
    ];
    let others = [
        (job.any(|facts| facts.has_cliffs), "cliffs"),
        (job.any(|facts| facts.has_holes), "holes"),
        (job.has_water(), "water"),
        (!job.cover_meshes().is_empty(), "ground cover"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, thing)| counted(count, thing));
    let others = others.into_iter().filter(|(has, _)| *has).map(|(_, thing)| thing.to_owned());
    let start = (contents.start_kind == StartKind::Own).then(|| "the player start".to_owned());
    let all = Vec::from_iter(counts.chain(others).chain(start));
    let [x, y, z] = contents.start.position.to_array().map(|metres| (metres * 10.0).round() / 10.0 + 0.0);
    let made_up = |how: &str| format!("The level has no player start, so one was made up at {x}, {y}, {z}, {how}");
    let start = match contents.start_kind {
        StartKind::Own => None,
        StartKind::Found => Some(made_up("on the dry, walkable ground nearest the middle")),
        StartKind::Anywhere => Some(made_up("though there is no dry, walkable ground")),
    };
    (!all.is_empty()).then(|| format!("It has {}", all.join(", "))).into_iter().chain(start).collect()
}

/// What several targets lose in the same way.
pub(super) fn common_limits(job: &Job<'_>, target: Target) -> Result<Vec<String>> {
    let mut advice = Advice::default();
    if target == Target::Jarvig {
        return Ok(advice.limits);
    }
    let has_character = job.contents.scene.tagged(Tag::Jointed).next().is_some();
    advice.limit_if(has_character, "a character's parts are separate props in its pose, with no joints");
    let takes_probes = matches!(target, Target::Godot | Target::Terrain3d);
    advice.limit_if(!takes_probes && !job.contents.probes.is_empty(), "reflection probes are left out");
    let mut largest = 0;
    for survey in job.surveys {
        for layer in survey.layers.iter().filter(|layer| layer.material.is_imported) {
            // A unit, since finding the size means reading the set.
            let name = format!("side of {} {}", survey.ground.stem, layer.stem);
            largest = largest.max(job.output.unit(&name, key(layer.digest), |_| Ok(layer.side()))?);
        }
    }
    advice.limit_if(largest == MAX_DRAWN_SIDE, &format!("a texture set has at most {MAX_DRAWN_SIDE} pixels a side"));
    Ok(advice.limits)
}

/// The first few names, and how many more there are.
fn listed(names: &[String]) -> String {
    let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
    names[..names.len().min(5)].join(", ") + &more
}

pub(super) fn report(
    folder: &Path,
    target: Target,
    inventory: Vec<String>,
    changes: &Changes,
    advice: Advice,
) -> Report {
    let Changes { written, unchanged, removed, kept, in_the_way, left_behind } = changes;
    let kept = if *kept > 0 { format!(", {kept} kept as yours") } else { String::new() };
    let mut notes = vec![format!(
        "Exported for {} to {}: {} written, {unchanged} unchanged, {removed} removed{kept}",
        target.name(),
        folder.display(),
        counted(*written, "file")
    )];
    notes.extend(inventory);
    notes.extend(advice.limits.iter().map(|limit| format!("Limit: {limit}")));
    notes.extend(advice.next_steps.iter().map(|step| format!("Next: {step}")));
    let mut warnings = advice.warnings;
    if !in_the_way.is_empty() {
        warnings.push(format!(
            "the level's changes did not arrive in these files, because you made or changed them: {}. Delete one to get the new version",
            listed(in_the_way)
        ));
    }
    if !left_behind.is_empty() {
        warnings.push(format!("no longer needed, and kept because you changed them: {}", listed(left_behind)));
    }
    Report { notes, warnings }
}
