use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, dvec2, dvec3, ivec2};
use proptest::prelude::*;

use super::*;
use crate::meshing::chunk::chunk_indices;
use crate::property_test::check;
use crate::terrain::query::cliffs::{FINE, Part};
use crate::terrain::tests::{shaped, with_cliffs};

/// Hills with steps in them, in a size that no level divides.
fn stepped(is_streamed: bool) -> Terrain {
    let height =
        |at: DVec2| ((at.x * 0.021).sin() * 3.0 + (at.y * 0.033).cos() * 3.0).floor() * 3.0 + (at.x * 0.3).sin() * 0.2;
    let terrain = with_cliffs(shaped(dvec2(650.0, 330.0), 1.0, 10.0, height), &[(0, 2.0)]);
    Terrain { streaming: is_streamed.then(Default::default), ..terrain }
}

fn from(eye: DVec3) -> LocalLodView {
    LocalLodView { eye, pixels_per_radian: 100.0, error_px: Some(2.0), brush: None }
}

fn update(state: &mut LodState, screen: &mut BTreeMap<Node, ChunkMesh>, terrain: &Terrain, view: LocalLodView) {
    let Update { nodes, meshes, .. } = state.update(terrain, &view, &AtomicBool::new(false));
    screen.retain(|node, _| nodes.contains(node));
    screen.extend(meshes.into_iter().map(|mesh| (mesh.node(), mesh)));
    assert!(screen.keys().eq(&nodes));
}

fn drawn(terrain: &Terrain, view: LocalLodView) -> BTreeMap<Node, ChunkMesh> {
    let mut screen = BTreeMap::new();
    update(&mut LodState::new(terrain), &mut screen, terrain, view);
    screen
}

/// Those that only one triangle runs along, inside the terrain.
fn open_edges(screen: &BTreeMap<Node, ChunkMesh>, last: IVec2) -> usize {
    let mut balance = HashMap::new();
    for mesh in screen.values() {
        let plain = mesh.own_indices().unwrap_or_else(|| chunk_indices(mesh.rect.size())).into_iter().map(|index| {
            let vertex = mesh.vertices[usize::from(index)];
            let sample = mesh.rect.min + ivec2((vertex.packed & 255) as i32, (vertex.packed >> 8 & 255) as i32);
            ((sample << i32::from(mesh.level)).min(last) * FINE, vertex.height)
        });
        let cliffs = mesh.extras.cliffs.iter().filter(|it| it.bytes[3] != Part::Lip as u8);
        let corners = plain.chain(cliffs.map(|it| (mesh.rect.min * FINE + it.at, it.height)));
        let corners: Vec<_> = corners.map(|(at, height)| (at.to_array(), height.to_bits())).collect();
        for (from, to) in corners.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
            *balance.entry([from.min(to), from.max(to)]).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    let on_border = |[(a, _), (b, _)]: [([i32; 2], u32); 2]| {
        (0..2).any(|axis| a[axis] == b[axis] && a[axis] % (last[axis] * FINE) == 0)
    };
    balance.into_iter().filter(|&(edge, sum)| sum != 0 && !on_border(edge)).count()
}

#[test]
fn levels_meet_without_cracks_at_cliffs_too() {
    for terrain in [false, true].map(stepped) {
        check(3, (-320.0..-20.0, -150.0..150.0), |(x, z)| {
            let screen = drawn(&terrain, from(dvec3(x, 20.0, z)));
            assert!(screen.keys().map(|node| node.level).collect::<BTreeSet<_>>().len() >= 2);
            assert!(screen.values().any(|mesh| !mesh.extras.cliffs.is_empty()));
            assert_eq!(open_edges(&screen, terrain.layout.quads), 0);
        });
    }
}

#[test]
fn the_ground_is_whole_under_the_brush_and_with_the_level_of_detail_off() {
    let terrain = stepped(false);
    let afar = from(dvec3(0.0, 9000.0, 0.0));
    assert_eq!(drawn(&terrain, afar).len(), 1);
    assert!(drawn(&terrain, LocalLodView { error_px: None, ..afar }).keys().all(|node| node.level == 0));
    let under = terrain.layout.samples_between(dvec2(70.0, 10.0), dvec2(110.0, 50.0));
    let brushed = drawn(&terrain, LocalLodView { brush: Some((dvec2(90.0, 30.0), 30.0)), ..afar });
    assert!(brushed.keys().all(|node| node.level == 0 || !node.cells(&terrain.layout).meets(under)));
    assert!(brushed.keys().any(|node| node.level > 1));
}

#[test]
fn edits_at_any_distance_give_the_meshes_of_a_fresh_start() {
    let view = from(dvec3(-300.0, 20.0, 0.0));
    for start in [false, true].map(stepped) {
        check(2, prop::collection::vec((0..82, 0..42), 1..14), |places| {
            let mut terrain = start.clone();
            let mut state = LodState::new(&terrain);
            let mut screen = BTreeMap::new();
            for at in places.into_iter().map(|place| IVec2::from(place) * 8) {
                update(&mut state, &mut screen, &terrain, view);
                terrain.heights.set(at, terrain.heights.get(at) + 0.25);
                terrain.paint.set(at.with_x(at.x / 2), 3);
            }
            update(&mut state, &mut screen, &terrain, view);
            assert!(screen == drawn(&terrain, view));
        });
    }
}

#[test]
fn walking_along_a_border_lets_go_of_nothing() {
    let layout = Layout::new(DVec2::splat(8192.0), 1.0, 64.0).unwrap();
    let terrain = Terrain { streaming: Some(Default::default()), ..Terrain::flat(layout, [-9.0, 9.0], 0.0) };
    let mut state = LodState::new(&terrain);
    let mut near_at =
        |x| state.update(&terrain, &from(dvec3(x, 2.0, 100.0)), &AtomicBool::new(false)).resident.unwrap().near.clone();
    assert_eq!(near_at(-20.0).len(), 9);
    let both = near_at(20.0);
    assert!(both.len() == 12 && near_at(-20.0) == both && near_at(20.0) == both);
    assert_eq!(near_at(300.0).intersection(&both).count(), 9);
}
