//! The three-way merge of JSON, known to us or not.

use crate::terrain::stack::features::FIT;
use std::collections::BTreeSet;

use serde_json::json;

use super::{Choice, ConflictLog};
use crate::level::{Json, Node, extension};

type Sides<'a> = [Option<&'a Json>; 3];

/// The lists that merge item by item, each with the field that tells its items apart. With no field, an item is its own
/// name. Any other list merges as one value.
const LISTS: [(&str, Option<&str>); 6] = [
    ("components", Some("type")),
    ("features", Some("id")),
    ("palette", Some("class")),
    ("scatter", Some("model")),
    ("added", None),
    ("assets", Some("id")),
];

/// They only remember what was last done, or follow from the rest.
const UNCONTESTED: [&str; 3] = ["natural", "auto_paint", "format_version"];

fn same(a: Option<&Json>, b: Option<&Json>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.means(b))
}

/// The value that one of Landwright's own keys stands for when it is left out.
fn when_absent(key: &str) -> Option<Json> {
    match key {
        extension::KEY => Some(json!({"version": 1}).into()),
        "models" => Some(json!({}).into()),
        "areas" => Some(json!({"added": []}).into()),
        "features" | "palette" | "scatter" => Some(Node::List(Vec::new())),
        _ => None,
    }
}

/// `key` is what the values stand under. `None` is a value that is not there.
pub(super) fn merge(
    place: &str,
    key: &str,
    sides @ [base, ours, theirs]: Sides<'_>,
    log: &mut ConflictLog<'_>,
) -> Option<Json> {
    if same(base, theirs) || same(ours, theirs) {
        return ours.cloned();
    } else if same(base, ours) {
        return theirs.cloned();
    } else if theirs.zip(base).is_some_and(|(new, old)| new.respells(old)) {
        return ours.cloned();
    } else if ours.zip(base).is_some_and(|(new, old)| new.respells(old)) {
        return theirs.cloned();
    } else if UNCONTESTED.contains(&key) {
        return ours.or(theirs).cloned();
    }
    let absent = when_absent(key);
    let filled = sides.map(|side| side.or(absent.as_ref()));
    let merged = match filled {
        // Maps from two texture sets do not make one.
        _ if key == "maps" => None,
        // Nor do the parts of two pictures.
        _ if key == "picture" || key == "ground" => None,
        [None | Some(Node::Object(_)), Some(Node::Object(own)), Some(Node::Object(other))] => {
            let keys = own.iter().chain(other.iter().filter(|(key, _)| own.iter().all(|it| it.0 != *key)));
            let mut entry = |key: &str| merge(&format!("{place} > {key}"), key, filled.map(|side| side?.get(key)), log);
            Some(Node::Object(keys.filter_map(|(key, _)| Some((key.clone(), entry(key)?))).collect()))
        }
        [None | Some(Node::List(_)), Some(Node::List(_)), Some(Node::List(_))] => merge_list(place, key, filled, log),
        _ => None,
    };
    match merged {
        Some(merged) => Some(merged).filter(|merged| key == "areas" || Some(merged) != absent.as_ref()),
        None => contest(place, sides, false, log).pick(sides).cloned(),
    }
}

fn contest(place: &str, [_, ours, theirs]: Sides<'_>, can_add: bool, log: &mut ConflictLog<'_>) -> Choice {
    let words = |side: Option<&Json>| side.map_or("removed it".into(), |value| format!("has {}", value.brief()));
    let cause = if can_add {
        "both sides added a feature of this name".into()
    } else {
        format!("ours {}, and theirs {}", words(ours), words(theirs))
    };
    let points = [ours, theirs].into_iter().flatten().flat_map(|it| it.get("points").unwrap_or(it).items());
    let points = points.filter_map(|point| point.numbers().map(|[x, _, z]| glam::dvec2(x, z)));
    let outline = points.map(|at| [at; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)]);
    log.decide(place, cause, outline.filter(|_| place.contains("features")), can_add)
}

/// Rules have no names. They merge one by one as long as all three lists paint the same classes in the same order.
fn merge_rules(place: &str, sides: Sides<'_>, log: &mut ConflictLog<'_>) -> Option<Json> {
    let [base, ours, theirs] = sides.map(|side| side.map_or(&[][..], Node::items));
    let classes = |rules: &[Json]| Vec::from_iter(rules.iter().map(|rule| rule["class"].number()));
    if classes(base) != classes(ours) || classes(base) != classes(theirs) {
        return None;
    }
    let rule = |index| merge(&format!("{place}[{index}]"), "", [base, ours, theirs].map(|all| all.get(index)), log);
    Some(Node::List((0..base.len()).filter_map(rule).collect()))
}

fn without(object: &Json, keys: &[&str]) -> Json {
    Node::Object(object.entries().iter().filter(|(key, _)| !keys.contains(&key.as_ref())).cloned().collect())
}

/// A new fit is no edit. And a path's stations go with its points, unless every side has as many of those.
fn merge_feature(place: &str, sides: Sides<'_>, log: &mut ConflictLog<'_>) -> Option<Json> {
    const COURSE: [&str; 2] = ["points", "stations"];
    let counts = BTreeSet::from_iter(sides.iter().flatten().map(|side| side["points"].items().len()));
    let has_stations = sides.iter().flatten().any(|side| side.get("stations").is_some());
    let are_tied = counts.len() > 1 && has_stations && sides.iter().all(Option::is_some);
    let left_out = if are_tied { &[FIT, COURSE[0], COURSE[1]][..] } else { &[FIT] };
    let authored = sides.map(|side| side.map(|side| without(side, left_out)));
    let mut merged = merge(place, "", authored.each_ref().map(Option::as_ref), log)?;
    if are_tied {
        let course = |side: &Json| Node::List(COURSE.map(|key| side[key].clone()).into());
        let courses = sides.map(|side| side.map(course));
        let course = merge(&format!("{place} > points"), "", courses.each_ref().map(Option::as_ref), log)?;
        for (key, value) in COURSE.into_iter().zip(course.items()).filter(|(_, value)| **value != Node::Null) {
            merged.set(key, value.clone());
        }
    }
    // The side that has it as it is now has the fit for it, and the order of its keys.
    let [_, ours, theirs] = sides;
    let is_merged = |side: &&Json| without(side, &[FIT]).means(&merged);
    let has_fit = |side: &&Json| side.get(FIT).is_some();
    let fitted = [ours, theirs].into_iter().flatten().filter(has_fit);
    if let Some(side) = fitted.clone().find(is_merged) {
        return Some(side.clone());
    } else if let Some(side) = fitted.into_iter().next() {
        merged.set(FIT, side[FIT].clone());
    }
    Some(merged)
}

/// Merges a list item by item. Returns `None` if its items cannot be told apart.
fn merge_list(place: &str, key: &str, sides: Sides<'_>, log: &mut ConflictLog<'_>) -> Option<Json> {
    if key == "rules" {
        return merge_rules(place, sides, log);
    }
    let (_, field) = LISTS.into_iter().find(|(name, _)| *name == key)?;
    let name_of =
        |item: &Json| Some(field.map_or(Some(item), |field| item.get(field))?.to_value().to_string().replace('"', ""));
    let items = sides.map(|side| side.map_or(&[][..], Node::items));
    let names = items.map(|items| {
        items.iter().map(name_of).collect::<Option<Vec<_>>>().filter(|all| BTreeSet::from_iter(all).len() == all.len())
    });
    let [Some(base), Some(ours), Some(theirs)] = &names else { return None };
    let mut merged = Vec::new();
    for name in order(place, [base, ours, theirs], key == "features", log) {
        let versions = [0, 1, 2]
            .map(|side| [base, ours, theirs][side].iter().position(|it| *it == name).map(|at| &items[side][at]));
        let place = if key == "components" {
            format!("{} > {name}", place.trim_end_matches(" > components"))
        } else {
            format!("{place} > {name}")
        };
        match versions {
            // Two features that only share a name.
            [None, Some(own), Some(other)]
                if key == "features" && !without(own, &[FIT]).means(&without(other, &[FIT])) =>
            {
                // Two entries of one name own the same channels, so only one can stay.
                match contest(&place, versions, own.get("key").is_none(), log) {
                    Choice::Base => {}
                    Choice::Ours => merged.push(own.clone()),
                    Choice::Theirs => merged.push(other.clone()),
                    Choice::Add => {
                        let mut renamed = other.clone();
                        let mut free = (2..).map(|number| format!("{name} ({number})"));
                        renamed.set("id", json!(free.find(|it| !ours.contains(it) && !theirs.contains(it))));
                        merged.extend([own.clone(), renamed]);
                    }
                }
            }
            _ if key == "features" => merged.extend(merge_feature(&place, versions, log)),
            _ => merged.extend(merge(&place, "", versions, log)),
        }
    }
    Some(Node::List(merged))
}

/// The merged order: that of the side which reordered the list. An item that only the other side has comes after the
/// item that it followed there.
fn order(
    place: &str,
    [base, ours, theirs]: [&Vec<String>; 3],
    matters: bool,
    log: &mut ConflictLog<'_>,
) -> Vec<String> {
    let common = |side: &Vec<String>| {
        side.iter().filter(|it| [base, ours, theirs].iter().all(|all| all.contains(it))).cloned().collect::<Vec<_>>()
    };
    let [old, own, other] = [base, ours, theirs].map(common);
    let takes_theirs = other != old
        && (own == old
            || matters
                && own != other
                && log.decide(place, "both sides changed their order".into(), None, false) == Choice::Theirs);
    let (leader, follower) = if takes_theirs { (theirs, ours) } else { (ours, theirs) };
    let mut order = leader.clone();
    let mut next = 0;
    for name in follower {
        match order.iter().position(|it| it == name) {
            Some(at) => next = at + 1,
            None => {
                next += order[next..].iter().take_while(|it| !follower.contains(it)).count();
                order.insert(next, name.clone());
                next += 1;
            }
        }
    }
    order
}
