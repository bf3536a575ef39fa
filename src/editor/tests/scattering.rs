//! Scatter, from the brush to the files that it leaves in.

use glam::{Vec3Swizzles, dvec2};

use super::standing::shaped;
use super::*;
use crate::export::ExportOptions;
use crate::terrain::scatter::Planted;

fn planted(editor: &Editor) -> Vec<Planted> {
    let terrain = editor.level().find_terrain(None).unwrap().2;
    terrain.planted(terrain.layout.rect()).into_iter().flat_map(|(_, batch)| batch).collect()
}

fn forest() -> Editor {
    let mut editor = shaped(|at| at.x.max(0.0));
    run(&mut editor, json!({"op": "scatter", "models": ["pine", "oak"], "density": 4}));
    editor
}

#[test]
fn a_stroke_keeps_to_its_density_spacing_sizes_and_limits_and_adds_nothing_twice() {
    let mut editor = shaped(|at| at.x.max(0.0));
    let fill = json!({"op": "scatter", "models": ["rock"], "density": 5, "spacing": 0});
    run(&mut editor, fill);
    assert!((780..860).contains(&planted(&editor).len()), "5 to 100 square metres of 128 x 128 are 819");
    run(&mut editor, json!({"op": "undo"}));

    let only = json!({"slope": [null, 20]});
    let stroke = json!({"op": "scatter", "models": ["pine"], "points": [[0, -30], [0, 30]], "radius": 20, "density": 30, "spacing": 3, "size": [2, 3], "only": only});
    run(&mut editor, stroke.clone());
    let all = planted(&editor);
    for (index, one) in all.iter().enumerate() {
        let from_path = one.at.xz().distance(dvec2(0.0, one.at.z.clamp(-30.0, 30.0)));
        assert!(from_path < 20.01 && one.at.x < 0.0 && (2.0..=3.0).contains(&one.size), "{one:?}");
        assert!(all[..index].iter().all(|other| other.at.xz().distance(one.at.xz()) >= 3.0));
    }
    assert!(all.len() > 80 && all.iter().any(|it| it.rotation.y > 0.9) && all.iter().any(|it| it.rotation.y < 0.1));
    run(&mut editor, stroke);
    assert!(planted(&editor) == all);
}

#[test]
fn instances_follow_the_ground_and_hide_from_a_road_and_from_water_until_they_go() {
    let mut editor = forest();
    let all = planted(&editor);
    assert!(all.iter().all(|it| (it.at.y - it.at.x.max(0.0)).abs() < 1e-4));
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "r", "kind": "road", "class": null, "width": 10, "points": [[-70, 0], [70, 0]]}),
    );
    run(
        &mut editor,
        json!({"op": "add_feature", "id": "w", "kind": "river", "width": 12, "points": [[40, 40, -70], [40, 40, 70]]}),
    );
    run(&mut editor, json!({"op": "set_water", "level": 10}));
    let left = planted(&editor);
    assert!(
        left.len() > 100 && left.iter().all(|it| it.at.z.abs() > 5.0 && it.at.y > 10.0 && (it.at.x - 40.0).abs() > 4.0)
    );
    assert_eq!(run(&mut editor, json!({"op": "scattered"}))["hidden"], all.len() - left.len());
    ["r", "w"].into_iter().for_each(|id| drop(run(&mut editor, json!({"op": "delete_feature", "id": id}))));
    run(&mut editor, json!({"op": "set_water", "level": null}));
    assert!(planted(&editor) == all);
}

#[test]
fn scatter_is_stored_compactly_and_erasing_it_all_leaves_a_plain_file() {
    let (mut editor, plain) = (forest(), forest().level().clone());
    let saved = bytes(editor.level());
    let reopened = Editor::new(level_file::parse(str::from_utf8(&saved).unwrap()).unwrap());
    assert!(planted(&reopened) == planted(&editor) && bytes(reopened.level()) == saved);
    run(&mut editor, json!({"op": "scatter", "erase": true, "models": ["oak"], "points": [[0, 0]], "radius": 500}));
    assert_eq!(run(&mut editor, json!({"op": "scattered"}))["models"].as_array().unwrap().len(), 1);
    run(&mut editor, json!({"op": "scatter", "erase": true}));
    let bare = bytes(editor.level());
    assert!(!str::from_utf8(&bare).unwrap().contains("landwright"));
    assert!(saved.len() - bare.len() < 1000 + 11 * plain.find_terrain(None).unwrap().2.scatter.count());

    let damaged = str::from_utf8(&saved).unwrap().replacen("\"0,0\": \"", "\"0,0\": \"AAAA", 1);
    let said = level_file::parse(&damaged).err().unwrap().to_string();
    assert!(said.ends_with("scatter > oak > tile 0,0: is not base64 of whole instances"), "{said}");
}

#[test]
fn a_crop_and_a_resample_leave_instances_where_they_stand() {
    let mut editor = forest();
    let in_scene = |editor: &Editor| {
        let frame = editor.level().find_terrain(None).unwrap().1;
        let places = planted(editor).into_iter().map(|it| frame.to_outer(it.at));
        places.filter(|at| at.xz().min_element() > 1.0 && at.xz().max_element() < 60.0).collect::<Vec<_>>()
    };
    let before = in_scene(&editor);
    run(&mut editor, json!({"op": "crop", "min": [0, 0], "max": [64, 64]}));
    run(&mut editor, json!({"op": "resample", "spacing": 2}));
    let after = in_scene(&editor);
    assert!(after.len() == before.len() && before.iter().all(|old| after.iter().any(|new| new.distance(*old) < 0.01)));
}

#[test]
fn converted_instances_are_entities_that_follow_and_whose_models_are_saved() {
    let (mut editor, folder) = (forest(), tempfile::tempdir().unwrap());
    let (near, far): (Vec<_>, Vec<_>) = planted(&editor).into_iter().partition(|it| it.at.xz().length() < 12.0);
    run(&mut editor, json!({"op": "convert_scatter", "at": [0, 0], "radius": 12}));
    let props: Vec<_> = editor.level().entities().filter(|entity| entity.placement().is_some()).collect();
    assert!(planted(&editor) == far && props.len() == near.len() && near.len() > 5);
    let is_it = |it: &Planted| {
        props
            .iter()
            .any(|prop| prop.transform.pose.position.distance(it.at) < 1e-9 && prop.transform.scale.x == it.size)
    };
    assert!(near.iter().all(is_it));

    let (places, path) =
        (Places { current: folder.path().to_owned(), user: None }, folder.path().join("a.jarviglevel"));
    places.save_level(editor.level(), &editor.assets, &path).unwrap();
    assert!(places.open(&path).unwrap().warnings.is_empty());
    assert_eq!(fs::read_dir(folder.path().join("Content/Meshes")).unwrap().count(), 2);
}

#[test]
fn exports_hold_the_scatter_and_the_cliffs_whatever_is_drawn() {
    let (mut editor, folder) = (forest(), tempfile::tempdir().unwrap());
    run(&mut editor, json!({"op": "stroke", "tool": "cliff", "points": [[-30, 0]], "radius": 15, "step": 6}));
    let all = planted(&editor);
    run(&mut editor, json!({"op": "flat_view", "on": true}));
    let export = |name: &str, options: ExportOptions| {
        let (id, path) = (editor.level().find_terrain(None).unwrap().0, folder.path().join(name));
        exporting::export(editor.level(), &editor.assets, id, &path, &options, &Default::default()).unwrap();
        fs::read(path).unwrap()
    };
    let table = String::from_utf8(export("a.csv", Default::default())).unwrap();
    let rows: Vec<Vec<f64>> =
        table.lines().skip(1).map(|row| row.split(',').skip(1).map(|it| it.parse().unwrap()).collect()).collect();
    assert!(
        rows.len() == all.len() && rows.iter().zip(&all).all(|(row, it)| DVec3::from_slice(row).distance(it.at) < 1e-3)
    );
    let glb = gltf::Gltf::from_slice(&export("a.glb", Default::default())).unwrap();
    assert_eq!(
        (glb.meshes().len(), glb.nodes().filter(|node| node.mesh().is_some()).count()),
        (1 + 2 * crate::terrain::scatter::VARIANTS, 1 + all.len())
    );

    // Simplified or not, the ground and the rock close up: only the border and the lips have open edges.
    for simplify in [None, Some(0.5)] {
        let text = String::from_utf8(export("a.obj", ExportOptions { simplify, ..Default::default() })).unwrap();
        let words = |tag| {
            text.lines()
                .filter_map(move |line| line.strip_prefix(tag))
                .map(|line| line.split(' ').take(3).collect::<Vec<_>>())
        };
        let places: Vec<_> = words("v ")
            .map(|it| [0, 1, 2].map(|axis| (it[axis].parse::<f64>().unwrap() * 1e3).round() as i64))
            .collect();
        let mut balance = BTreeMap::new();
        for face in words("f ") {
            let corner =
                |index: usize| places[face[index % 3].split('/').next().unwrap().parse::<usize>().unwrap() - 1];
            for (from, to) in (0..3).map(|index| (corner(index), corner(index + 1))) {
                *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
            }
        }
        let is_excused =
            |at: &[i64; 3]| at[0].abs() == 64_000 || at[2].abs() == 64_000 || (5700..=6000).contains(&at[1]);
        assert_eq!(balance.iter().find(|((from, to), sum)| **sum != 0 && !(is_excused(from) && is_excused(to))), None);
        assert!(places.iter().any(|at| at[0] < -10_000 && (2000..4000).contains(&at[1])));
    }
}

#[test]
fn a_bad_scatter_is_refused_by_its_field() {
    let said = |fields: Value| try_run(&mut shaped(|_| 0.0), fields).unwrap_err().to_string();
    assert!(said(json!({"op": "scatter"})).starts_with("models: choose"));
    assert!(
        said(json!({"op": "scatter", "models": ["pien"]}))
            .ends_with("pine, oak, birch, bush, grass, rock, house, fence, wall, lamp")
    );
    assert!(said(json!({"op": "scatter", "models": ["pine"], "size": [2, 1]})).starts_with("size: must be [least"));
    let mut wide = with_terrain(2048.0, 64.0);
    let refusal = try_run(&mut wide, json!({"op": "scatter", "models": ["pine"], "density": 9000})).unwrap_err();
    assert!(refusal.to_string().starts_with("density: would try"));
}

#[test]
fn nothing_is_planted_through_a_prop() {
    let mut editor = shaped(|_| 0.0);
    run(&mut editor, json!({"op": "spawn", "mesh": "cube", "at": [10, 0], "scale": [20, 3, 30]}));
    run(&mut editor, json!({"op": "scatter", "models": ["pine"], "density": 20}));
    let outside_by = |it: &Planted| ((it.at.xz() - dvec2(10.0, 0.0)).abs() - dvec2(10.0, 15.0)).max_element();
    assert!((1.5..2.0).contains(&planted(&editor).iter().map(outside_by).fold(f64::MAX, f64::min)));
}

fn of_species(editor: &Editor, model: &str) -> Vec<Planted> {
    let terrain = editor.level().find_terrain(None).unwrap().2;
    let batches = terrain.planted(terrain.layout.rect()).into_iter();
    batches.filter(|(species, _)| species.model == model).flat_map(|(_, batch)| batch).collect()
}

#[test]
fn grass_does_not_keep_trees_out_and_trees_keep_each_other_out() {
    let pines_after = |first: &str| {
        let mut editor = shaped(|_| 0.0);
        run(&mut editor, json!({"op": "scatter", "models": [first], "density": 40, "spacing": 0}));
        run(&mut editor, json!({"op": "scatter", "models": ["pine"], "spacing": 3}));
        of_species(&editor, "pine").len()
    };
    assert!(pines_after("grass") > 350 && pines_after("oak") < 5);
}

#[test]
fn a_species_keeps_its_own_settings_in_any_mix_and_without_any_instance() {
    let mut editor = shaped(|_| 0.0);
    run(&mut editor, json!({"op": "set_species", "model": "rock", "density": 1, "spacing": 0, "size": [3, 3]}));
    let fill = json!({"op": "scatter", "models": ["pine", "rock"], "density": 8, "spacing": 0, "size": [1, 1]});
    for line in [fill.clone(), json!({"op": "scatter", "erase": true}), fill] {
        run(&mut editor, line);
    }
    let [pines, rocks] = ["pine", "rock"].map(|model| of_species(&editor, model));
    assert!(
        (620..690).contains(&pines.len()) && (145..185).contains(&rocks.len()),
        "4 and 1 to 100 m2 are 655 and 164"
    );
    assert!(pines.iter().all(|it| it.size == 1.0) && rocks.iter().all(|it| it.size == 3.0));

    let before = editor.level().find_terrain(None).unwrap().2.clone();
    run(&mut editor, json!({"op": "set_species", "model": "rock", "sink": 0.25}));
    assert!(of_species(&editor, "rock").iter().zip(&rocks).all(|(new, old)| (old.at.y - new.at.y - 0.75).abs() < 1e-9));
    assert!(!editor.level().find_terrain(None).unwrap().2.dirty_full_chunks(Some(&before)).is_empty());
    let refusal = try_run(&mut editor, json!({"op": "set_species", "model": "rock", "density": -1})).unwrap_err();
    assert!(refusal.to_string().starts_with("density: "), "{refusal}");
}

#[test]
fn one_instance_is_moved_sized_and_deleted_and_the_rest_stay() {
    let mut editor = forest();
    let all = planted(&editor);
    let [first, to] = [all[0].ground.xz(), dvec2(50.25, 60.5)];
    run(&mut editor, json!({"op": "set_instance", "at": first + 0.3, "to": to, "size": 4}));
    assert!(planted(&editor).iter().any(|it| it.ground == dvec3(50.25, 50.25, 60.5) && it.size == 4.0));
    assert!(try_run(&mut editor, json!({"op": "set_instance", "at": to, "to": [999, 0]})).is_err());
    run(&mut editor, json!({"op": "delete_instance", "at": to}));
    assert!(planted(&editor) == all[1..]);
    assert!(try_run(&mut editor, json!({"op": "delete_instance", "at": [999, 0]})).is_err());
}
