//! A merge in real git gives what `landwright merge` gives, and stops exactly when that does.

use fastrand::Rng;
use serde_json::{Value, json};

use super::helpers::{dab, named, script, sculpt_in_engine};
use super::{Folder, report_skipped};

const MAP: &str = "a/map.jarviglevel";

fn split() -> Value {
    json!({"op": "split", "on": true})
}

fn area(op: &str, x: i32, z: i32) -> Value {
    json!({"op": op, "area": [x, z]})
}

fn road(id: &str, from: i32, to: i32) -> Value {
    json!({"op": "add_feature", "id": id, "kind": "road", "points": [[from, 5, 0], [to, 5, 0]]})
}

fn stamp(id: &str, x: i32) -> Value {
    json!({"op": "add_feature", "id": id, "kind": "stamp", "points": [[x, 0]], "radius": 20})
}

fn cube(name: &str, x: i32) -> Value {
    json!({"op": "spawn", "name": name, "mesh": "cube", "at": [x, 0], "placement": "surface"})
}

fn pines(x: i32) -> Value {
    json!({"op": "scatter", "models": ["pine"], "points": [[x, 0]]})
}

impl Folder {
    /// The repository `a`, with its level on the branch `base`.
    fn with_base(size: &str, lines: &[Value]) -> Self {
        let folder = Self::new();
        folder.git_says("", "init -b base a");
        std::fs::create_dir(folder.path("a/Saved")).unwrap();
        std::fs::write(folder.path("a/.gitignore"), "Saved/\n").unwrap();
        folder.run(&format!("new {MAP} --size {size}"), "");
        folder.set_up_git();
        folder.commit("a", lines);
        folder
    }

    fn set_up_git(&self) {
        assert!(self.command("git-setup").current_dir(self.path("a")).output().unwrap().status.success());
    }

    /// Makes a branch from `base` with what `change` does.
    fn branch_by(&self, name: &str, change: impl FnOnce()) {
        self.git_says("a", &format!("checkout -f -B {name} base"));
        change();
        self.git_says("a", "add -A");
        self.git_says("a", "commit --allow-empty -m change");
    }

    fn branch(&self, name: &str, lines: &[Value]) {
        self.branch_by(name, || self.edit(MAP, lines));
    }

    /// A revision's level, in a folder of its own.
    fn checked_out(&self, revision: &str) -> String {
        let place = format!("at-{revision}");
        std::fs::remove_dir_all(self.path(&place)).ok();
        self.git_says("a", &format!("worktree add -f -f --detach ../{place} {revision}"));
        format!("{place}/map.jarviglevel")
    }

    /// Merges `theirs` into `ours` by each of git's `ways`. Returns whether that was clean, and leaves the last result.
    #[track_caller]
    fn merges_alike(&self, ways: &[&str], context: &str) -> bool {
        let [base, ours, theirs] = ["base", "ours", "theirs"].map(|revision| self.checked_out(revision));
        let wanted = self.output(&format!("merge {base} {ours} {theirs} -o wanted.jarviglevel"), "");
        for way in ways {
            for stopped in ["merge", "rebase", "cherry-pick"] {
                self.git("a", &format!("{stopped} --abort"));
            }
            // A rebase puts its own commit on top, so that is "theirs".
            let (start, other) = if *way == "rebase" { ("theirs", "ours") } else { ("ours", "theirs") };
            self.git_says("a", &format!("checkout -f --detach {start}"));
            let option = match *way {
                "merge" => "--no-edit",
                "rebase" => "--merge",
                _ => "--keep-redundant-commits",
            };
            let got = self.git("a", &format!("{way} {option} {other}"));
            assert_eq!(got.status.success(), wanted.status.success(), "{way}: {context}\n{got:?}\n{wanted:?}");
            if got.status.success() {
                self.assert_same("wanted.jarviglevel", MAP, &format!("{way}: {context}"));
            }
        }
        wanted.status.success()
    }
}

#[track_caller]
fn merged(base: &[Value], ours: &[Value], theirs: &[Value]) -> Option<Folder> {
    let folder = Folder::with_base("1024x64", base);
    folder.branch("ours", ours);
    folder.branch("theirs", theirs);
    folder.merges_alike(&["merge"], "").then_some(folder)
}

#[test]
fn features_reach_ground_that_the_other_side_made() {
    let folder = merged(&[split()], &[area("add_area", 2, 0)], &[road("a", 400, 700)]).unwrap();
    assert_eq!(folder.height(MAP, 600.0, 0.0), 5.0);
    assert!(folder.warnings(MAP).contains("derived again in x0002_z0000"));
    folder.edit(MAP, &[]);
    assert_eq!(folder.warnings(MAP), "");
    assert_eq!(folder.height("a/map.areas/x0002_z0000.jarviglevel", -168.0, -224.0), 5.0);

    let folder = merged(&[split()], &[stamp("a", -150)], &[stamp("b", -150)]).unwrap();
    assert_eq!(folder.height(MAP, -150.0, 0.0), 48.0);
    let set = |field: &str| json!({"op": "set_feature", "id": "a", field: 12});
    assert!(merged(&[split(), road("a", -90, 90)], &[set("width")], &[set("blend")]).is_some());
    assert!(merged(&[split()], &[road("a", -90, 90)], &[dab(-20, 3.0)]).is_some());
}

#[test]
fn plants_and_placers_follow_both_sides() {
    let erase = json!({"op": "scatter", "erase": true});
    let folder = merged(&[split(), pines(-100)], &[erase], &[pines(100)]).unwrap();
    assert!(folder.ask(MAP, json!({"op": "scattered"}))["instances"].as_u64().unwrap() > 10);

    let start =
        json!({"op": "spawn", "name": "Start", "kind": "player_start", "at": [-100, 0], "placement": "surface"});
    let folder = merged(&[split()], &[dab(-100, 20.0)], &[start]).unwrap();
    assert_eq!(folder.ask(MAP, json!({"op": "where", "entity": "Start"}))["position"][1], 20.0);

    let base = [split(), cube("Box", -100)];
    let moved = [json!({"op": "place", "entity": "Box", "position": [100, 0, 0]})];
    assert!(merged(&base, &[json!({"op": "delete", "entity": "Box"})], &moved).is_none());
    assert!(merged(&base, &[json!({"op": "transform", "entity": "Box", "scale": [2, 2, 2]})], &moved).is_some());
}

#[test]
fn a_change_of_storage_or_size_on_one_side_merges() {
    let folder = merged(&[], &[area("add_area", 2, 0)], &[dab(-100, 7.0), pines(200)]).unwrap();
    assert_eq!(folder.height(MAP, -100.0, 0.0), 7.0);
    // What the area files lack is in the main file, where a save in the engine does not lose it either.
    folder.save_in_engine(MAP, |_| {});
    folder.assert_same("wanted.jarviglevel", MAP, "saved in the engine");
    folder.edit(MAP, &[]);
    assert!(!String::from_utf8(folder.read(MAP)).unwrap().contains("pending"));
    folder.assert_same("wanted.jarviglevel", MAP, "saved");

    let joined = merged(&[split()], &[json!({"op": "split", "on": false})], &[dab(-100, 7.0)]).unwrap();
    assert_eq!(joined.height(MAP, -100.0, 0.0), 7.0);
    let crop = [json!({"op": "crop", "min": [-400, -32], "max": [240, 32]})];
    assert!(merged(&[split()], &crop, &[cube("Box", 0)]).is_some());
    assert!(merged(&[split()], &[cube("Box", 0)], &crop).is_some());
    assert!(merged(&[split()], &crop, &[dab(0, 1.0)]).is_none());
}

#[test]
fn a_removed_area_conflicts_with_work_in_it_and_is_not_taken_for_renamed() {
    let base = [area("add_area", 2, 0)];
    let moved = [area("remove_area", 2, 0), area("add_area", -1, 0)];
    assert!(merged(&base, &moved, &[road("a", 400, 700)]).is_some());

    let folder = Folder::with_base("1024x64", &base);
    folder.branch("ours", &moved);
    folder.branch("theirs", &[dab(700, 9.0), pines(800)]);
    assert!(!folder.merges_alike(&["merge"], ""));
    let merge = "merge at-base/map.jarviglevel at-ours/map.jarviglevel at-theirs/map.jarviglevel -o kept.jarviglevel";
    assert!(folder.run(&format!("{merge} --resolve theirs"), "").contains("area [2, 0]: ours removed it"));
    assert_eq!([700.0, -700.0].map(|x| folder.height("kept.jarviglevel", x, 0.0)), [9.0, 0.0]);
}

#[test]
fn a_criss_cross_stops_where_the_sides_chose_differently_and_nowhere_else() {
    for is_contested in [true, false] {
        let folder = Folder::with_base("1024x64", &[split()]);
        folder.branch("one", &[dab(-100, 1.0), cube("Box", 0)]);
        folder.branch("two", &[dab(if is_contested { -100 } else { -200 }, 2.0)]);
        for (branch, start, other) in [("ours", "one", "two"), ("theirs", "two", "one")] {
            folder.git_says("a", &format!("checkout -B {branch} {start}"));
            let mut merge = folder.git_command("a", &format!("merge --no-edit {other}"));
            assert!(merge.env("LANDWRIGHT_RESOLVE", "ours").output().unwrap().status.success());
        }
        folder.commit("a", &[json!({"op": "delete", "entity": "Box"}), dab(-200, 4.0)]);
        folder.git_says("a", "checkout ours");
        folder.commit("a", &[dab(-300, 8.0)]);
        let merge = folder.git("a", "merge --no-edit theirs");
        assert_eq!(merge.status.success(), !is_contested, "{merge:?}");
        if !is_contested {
            assert_eq!([-100.0, -200.0, -300.0].map(|x| folder.height(MAP, x, 0.0)), [1.0, 6.0, 8.0]);
            assert!(!String::from_utf8(folder.read(MAP)).unwrap().contains("Box"));
        }
    }
}

#[test]
fn a_level_that_one_side_renamed_merges() {
    let folder = Folder::with_base("1024x64", &[split(), dab(300, 1.0)]);
    folder.branch("theirs", &[dab(-100, 3.0), area("add_area", 2, 0), dab(700, 4.0)]);
    folder.branch_by("ours", || {
        for extension in ["jarviglevel", "jarviglevel.landwright", "areas"] {
            folder.git_says("a", &format!("mv map.{extension} land.{extension}"));
        }
        folder.edit("a/land.jarviglevel", &[cube("Box", -100)]);
    });
    folder.git_says("a", "merge --no-edit theirs");
    assert_eq!(folder.ask("a/land.jarviglevel", json!({"op": "where", "entity": "Box"}))["position"][1], 3.0);
    assert_eq!(folder.height("a/land.jarviglevel", 700.0, 0.0), 4.0);
}

#[test]
fn levels_in_git_lfs_merge_and_stay_there() {
    let folder = Folder::with_base("1024x64", &[split()]);
    if !folder.git("a", "lfs install --local").status.success() {
        return report_skipped("Git LFS is not installed");
    }
    folder.git_says("a", "lfs track *.jarviglevel");
    folder.git_says("a", "add --renormalize .");
    folder.commit("a", &[]);
    folder.branch("ours", &[dab(-100, 1.0)]);
    folder.branch("theirs", &[dab(-200, 2.0)]);
    assert!(folder.merges_alike(&["rebase", "merge"], ""));
    assert_eq!([-100.0, -200.0].map(|x| folder.height(MAP, x, 0.0)), [1.0, 2.0]);
    assert!(folder.git_says("a", "cat-file blob HEAD:map.areas/x0000_z0000.jarviglevel").starts_with("version https"));
}

#[test]
fn a_stash_is_applied_as_a_merge() {
    let folder = Folder::with_base("1024x64", &[split()]);
    folder.edit(MAP, &[stamp("a", -150)]);
    folder.git_says("a", "stash");
    folder.commit("a", &[stamp("b", -150)]);
    folder.git_says("a", "stash pop");
    assert_eq!(folder.height(MAP, -150.0, 0.0), 48.0);
}

#[test]
fn a_merge_as_text_is_put_right_on_opening() {
    let erase = json!({"op": "scatter", "erase": true});
    let cases = [
        (vec![], dab(-100, 20.0), cube("Box", -100), "settled"),
        (vec![split()], dab(-100, 20.0), cube("Box", -100), "settled"),
        (vec![split(), pines(-100)], erase, pines(100), ""),
    ];
    for (base, ours, theirs, notice) in cases {
        let folder = Folder::with_base("1024x64", &base);
        folder.git_says("a", "config --remove-section merge.landwright");
        folder.branch("ours", &[ours]);
        folder.branch("theirs", &[theirs]);
        assert!(folder.merges_alike(&["merge"], notice));
        assert!(folder.warnings(MAP).contains(notice));
    }
}

#[test]
fn a_side_that_the_engine_saved_merges_with_all_that_it_had() {
    for base in [vec![], vec![split()]] {
        let folder = Folder::with_base("1024x64", &[&base[..], &[cube("Box", -100)]].concat());
        folder.branch("ours", &[road("a", 100, 200), dab(-100, 4.0)]);
        folder.branch_by("theirs", || {
            folder.edit(MAP, &[stamp("b", -300), pines(300)]);
            folder.save_in_engine(MAP, |entities| {
                named(entities, "Box")["name"] = json!("Crate");
                sculpt_in_engine(entities, |x, _, height| if x == 400.0 { 2.0 } else { height });
            });
        });
        assert!(folder.merges_alike(&["rebase", "merge"], ""));
        assert_eq!([150.0, -300.0, 400.0].map(|x| folder.height(MAP, x, 0.0)), [5.0, 24.0, 2.0]);
        assert_eq!(folder.ask(MAP, json!({"op": "where", "entity": "Crate"}))["position"][1], 4.0);
    }
}

#[test]
fn branches_of_a_world_in_version_1_merge() {
    let folder = Folder::with_base("64", &[]);
    std::fs::create_dir(folder.path("a/map.areas")).unwrap();
    for file in [".jarviglevel", ".areas/x0000_z0000.jarviglevel", ".areas/x0001_z0000.jarviglevel"] {
        std::fs::copy(format!("tests/fixtures/world-v1{file}"), folder.path(&format!("a/map{file}"))).unwrap();
    }
    folder.git_says("a", "add -A");
    folder.git_says("a", "commit -m old");
    folder.branch("ours", &[json!({"op": "delete", "entity": "Crate"})]);
    folder.branch("theirs", &[dab(100, 1.0)]);
    assert!(folder.merges_alike(&["merge"], ""));
    assert!(!String::from_utf8(folder.read(MAP)).unwrap().contains("Crate"));
}

/// Near the borders at 0 and 512, so that two edits often meet. Some fail, and are then left out.
fn random_edit(rng: &mut Rng, side: &str) -> Value {
    let x = rng.choice([-30, 0, 20, 490, 512, 540]).unwrap() + rng.i32(-12..12);
    let name = format!("{side}{}", rng.u32(..));
    match rng.u8(..29) {
        24..=26 => {
            json!({"op": "stroke", "tool": "paint", "points": [[x, 0]], "class": rng.u8(1..6), "opacity": 0.7, "radius": 9})
        }
        27 | 28 => json!({"op": "stroke", "tool": "hole", "points": [[x, 0]], "invert": rng.u8(..4) == 0}),
        0..=3 => dab(x, rng.f64() * 4.0),
        4 => json!({"op": "stroke", "tool": "paint", "points": [[x, 0]], "class": rng.u8(1..6)}),
        5 => json!({"op": "stroke", "tool": "sculpt", "points": [[x, 0]], "layer": "base"}),
        6 | 7 => road(&name, x - 40, x + 40),
        8 => stamp(&name, x),
        9 => json!({"op": "set_feature", "id": "lane", rng.choice(["width", "blend"]).unwrap(): rng.u8(2..9)}),
        10 => json!({"op": rng.choice(["delete_feature", "bake_feature"]), "id": "lane"}),
        11 => json!({"op": "spawn", "name": name, "mesh": "cube", "at": [x, 0], "placement": "plane"}),
        12 => json!({"op": "place", "entity": "Box", "position": [x, 0, 3]}),
        13 => json!({"op": "transform", "entity": "Box", "scale": [rng.u8(2..5), 1, 1]}),
        14 => json!({"op": "delete", "entity": "Box"}),
        15 | 16 => pines(x),
        17 => json!({"op": "scatter", "erase": true}),
        18 => area("add_area", rng.choice([2, 2, -1]).unwrap(), 0),
        19 => area("remove_area", 2, 0),
        20 => json!({"op": "split", "on": rng.bool()}),
        21 => json!({"op": "set_water", "level": rng.i8(-2..3)}),
        22 => json!({"op": "add_terrain", "name": name, "size": [64, 64], "at": [0, 0, 500]}),
        _ => json!({"op": "set", "entity": "Terrain", "component": "Terrain", "fields": {"roughness": rng.f32()}}),
    }
}

/// `LANDWRIGHT_MERGE_SEEDS=FROM..TO` tries others.
#[test]
fn random_pairs_of_edits_merge_and_rebase_as_landwright_merge_does() {
    let seeds = std::env::var("LANDWRIGHT_MERGE_SEEDS").unwrap_or("0..4".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let mut outcomes = [0; 2];
    for seed in from.parse::<u64>().unwrap()..to.parse().unwrap() {
        let mut rng = Rng::with_seed(seed);
        let mut base = vec![road("lane", -60, 60), cube("Box", 10), pines(-20), dab(20, 1.0)];
        let size = match seed % 4 {
            0 => "1024x64",
            1 => {
                base.push(split());
                "1024x64"
            }
            2 => {
                base.extend([area("add_area", 2, 0), dab(540, 2.0)]);
                "1024x64"
            }
            // Too wide for the engine, and with files for only the areas that have been written.
            _ => "5120x64",
        };
        let folder = Folder::with_base(size, &base);
        for _ in 0..4 {
            let mut context = format!("seed {seed}\n");
            for side in ["ours", "theirs"] {
                folder.branch_by(side, || {
                    for _ in 0..rng.usize(1..4) {
                        let line = script(&[random_edit(&mut rng, side)]);
                        if folder.output(&format!("apply {MAP} - -o {MAP}"), &line).status.success() {
                            context += &format!("{side}: {line}");
                        }
                    }
                    if rng.u8(..5) == 0 {
                        folder.save_in_engine(MAP, |_| {});
                        context += &format!("{side}: saved in the engine\n");
                    }
                });
            }
            let ways = ["merge", if rng.u8(..3) == 0 { "cherry-pick" } else { "rebase" }];
            outcomes[usize::from(folder.merges_alike(&ways, &context))] += 1;
            for stopped in ["rebase", "cherry-pick"] {
                folder.git("a", &format!("{stopped} --abort"));
            }
        }
    }
    assert!(outcomes[0] > 0 && outcomes[1] > outcomes[0], "{outcomes:?} conflicted and were clean");
}

#[test]
fn a_new_seed_hand_work_and_a_save_in_the_engine_all_merge() {
    let base = [
        json!({"op": "add_recipe", "name": "farmland"}),
        json!({"op": "add_feature", "id": "hills", "kind": "landform", "index": 0, "height": 20}),
        cube("West", -23),
        cube("East", -17),
        json!({"op": "group", "entity": ["West", "East"], "name": "Hut"}),
        json!({"op": "spawn", "name": "Lamp", "kind": "point_light", "at": [0, 90, 0]}),
    ];
    let folder = Folder::with_base("128", &base);
    let paint = |class: u8, z: i32| json!({"op": "stroke", "tool": "paint", "class": class, "points": [[30, z]]});
    let lane = |id: &str, points: Value| json!({"op": "add_feature", "id": id, "kind": "road", "points": points});
    let reseed = json!({"op": "set_feature", "id": "hills", "seed": 7});
    folder.branch("ours", &[reseed, paint(3, -40), lane("north", json!([[0, -60], [0, 60]]))]);
    folder.branch("theirs", &[paint(4, 40), lane("east", json!([[-60, 20], [60, 20]]))]);
    folder.branch_by("engine", || {
        folder.save_in_engine(MAP, |entities| {
            named(entities, "Lamp")["components"][0]["translation"] = json!([5, 80, 5])
        });
    });
    folder.git_says("a", "checkout -f ours");
    folder.git_says("a", "merge --no-edit theirs");
    folder.git_says("a", "merge --no-edit engine");

    let class = |x: i32, z: i32| folder.ask(MAP, json!({"op": "probe", "at": [x, z]}))["class"].clone();
    assert_eq!([class(30, -40), class(30, 40), class(0, -30), class(-40, 20)], [3, 4, 5, 5]);
    let place = |name: &str| folder.ask(MAP, json!({"op": "where", "entity": name}))["position"].clone();
    assert_eq!(place("Lamp"), json!([5.0, 80.0, 5.0]));
    let ours = folder.checked_out("ours");
    let heights = [MAP, &ours]
        .map(|level| folder.ask(level, json!({"op": "where", "entity": "East"}))["position"][1].as_f64().unwrap());
    assert!((heights[0] - heights[1]).abs() < 1e-3);
    let features = folder.ask(MAP, json!({"op": "features"}));
    assert_eq!(features["features"][0]["seed"], 7);
}
