//! The shape of the source: which module may import which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module imports only from those before it.
const ORDER: [&str; 16] = [
    "space", "jobs", "grid", "terrain", "assets", "level", "meshing", "tools", "storage", "scene", "export", "render",
    "editor", "app", "cli", "document",
];

type ModulePath = Vec<String>;

/// Each source file's module, with its code but for comments and tests.
fn sources(folder: &Path, module: &[String], found: &mut BTreeMap<ModulePath, String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own = if ["mod", "lib"].contains(&name) { module.to_vec() } else { [module, &[name.to_owned()]].concat() };
        if ["tests", "property_test", "main"].contains(&name) {
            continue;
        } else if path.is_dir() {
            sources(&path, &own, found);
        } else {
            let text = std::fs::read_to_string(&path).unwrap();
            let before_tests =
                text.split("\n#[cfg(test)]\nmod tests {").next().unwrap().split("\n#[test]").next().unwrap();
            let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
            found.insert(own, lines.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// Reads a path such as `a::{b, c::{d, e}}` from the start of `text`, and returns the rest of the text.
fn read_tree<'a>(text: &'a str, mut path: ModulePath, found: &mut Vec<ModulePath>) -> &'a str {
    let mut rest = text.trim_start();
    if let Some(list) = rest.strip_prefix('{') {
        rest = list;
        while !rest.trim_start().starts_with('}') {
            rest = read_tree(rest, path.clone(), found);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let (word, rest) = rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(0));
    match word {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        _ => path.push(word.to_owned()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_tree(rest, path, found),
        None => {
            found.push(path);
            rest
        }
    }
}

/// Every path in a module's code that starts with `crate` or `super`, from the crate's root.
fn paths_in(module: &[String], code: &str) -> Vec<ModulePath> {
    let mut found = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..start].ends_with("::") && !code[..start].ends_with("pub(in ") {
            read_tree(&code[start..], module.to_vec(), &mut found);
        }
    }
    found
}

/// The pairs of modules of which the first imports from the second.
fn imports() -> BTreeSet<(ModulePath, ModulePath)> {
    let mut modules = BTreeMap::new();
    sources(Path::new("src"), &[], &mut modules);
    // A name that a module passes on with `pub use child::Name` is the child's.
    let mut passed_on = BTreeMap::new();
    for (module, code) in &modules {
        for (start, _) in code.match_indices(") use ") {
            let mut paths = Vec::new();
            read_tree(&code[start + ") use ".len()..], module.clone(), &mut paths);
            passed_on.extend(paths.into_iter().map(|path| ([module, &path[path.len() - 1..]].concat(), path)));
        }
    }
    let mut imports = BTreeSet::new();
    for (module, code) in &modules {
        for mut path in paths_in(module, code) {
            while !modules.contains_key(&path) {
                path = passed_on
                    .get(&path)
                    .filter(|to| **to != path)
                    .cloned()
                    .unwrap_or_else(|| path[..path.len() - 1].to_vec());
            }
            imports.insert((module.clone(), path));
        }
    }
    imports
}

#[test]
fn paths_are_read_from_lists_and_from_code() {
    let code = "use super::{b, c::{D, self}};\nfn f() { crate::e::g(super::super::h::I) }";
    let paths = paths_in(&["x".into(), "a".into()], code);
    let paths: BTreeSet<_> = paths.iter().map(|path| path.join("::")).collect();
    assert_eq!(Vec::from_iter(paths), ["e::g", "h::I", "x::b", "x::c", "x::c::D"]);
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let place = |module: &String| {
        ORDER.iter().position(|name| name == module).unwrap_or_else(|| panic!("{module} has no place"))
    };
    let imports = imports();
    assert!(imports.iter().any(|(from, to)| from == &["editor", "state"] && to == &["scene"]));
    let backward = imports
        .iter()
        .filter(|(from, to)| from.first().zip(to.first()).is_some_and(|(from, to)| place(to) > place(from)));
    let backward: Vec<_> =
        backward.map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::"))).collect();
    assert!(backward.is_empty(), "{backward:#?}");
}

#[test]
fn the_children_of_a_folder_form_no_circle() {
    // Each import counts between the two children of the folder that both are in.
    let mut edges = BTreeSet::new();
    for (from, to) in imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if shared < from.len().min(to.len()) {
            edges.insert((from[..=shared].join("::"), to[..=shared].join("::")));
        }
    }
    // An edge that nothing leads to, or that leads nowhere, is in no circle.
    loop {
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let count = edges.len();
        edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
        if edges.len() == count {
            break;
        }
    }
    let edges: Vec<_> = edges.iter().map(|(from, to)| format!("{from} imports {to}")).collect();
    assert!(edges.is_empty(), "{edges:#?}");
}
