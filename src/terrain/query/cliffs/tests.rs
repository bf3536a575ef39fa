use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use glam::{DVec2, Vec3Swizzles, dvec2, dvec3};
use proptest::prelude::*;

use super::*;
use crate::meshing::chunk::{ChunkMesh, chunk_indices};
use crate::property_test::check;
use crate::terrain::ray_on_triangle;
use crate::terrain::tests::{shaped, with_cliffs};

/// X and Z in fine steps, and the bits of the height.
type Point = (i32, i32, u32);

/// Three by two chunks, of classes with a low step, a high step and none.
fn stepped(seed: u64) -> Terrain {
    let mut rng = Rng::with_seed(seed);
    let mut terrain = shaped(dvec2(96.0, 64.0), 1.0, 32.0, |_| f64::from(rng.u8(..4)) * 1.3 + rng.f64() * 0.9 + 3.0);
    for sample in terrain.layout.rect().squares(1) {
        terrain.paint.set(sample, [0, 0, 0, 0, 0, 1, 2][rng.usize(..7)]);
    }
    with_cliffs(terrain, &[(0, 1.0), (1, 2.0)])
}

fn plateau() -> Terrain {
    with_cliffs(shaped(DVec2::splat(64.0), 1.0, 32.0, |at| if at.length() < 9.3 { 16.0 } else { 10.0 }), &[(0, 1.0)])
}

fn meshes(terrain: &Terrain) -> Vec<ChunkMesh> {
    terrain.dirty_chunks(None).into_iter().map(|key| terrain.full_mesh(key)).collect()
}

/// The triangles of these parts, from the vertices that the GPU is given.
fn triangles(meshes: &[ChunkMesh], parts: &[Part]) -> Vec<[Point; 3]> {
    let of = |mesh: &ChunkMesh| {
        let point = |at: IVec2, height: f32| {
            let at = mesh.rect.min * FINE + at;
            (at.x, at.y, height.to_bits())
        };
        let indices = mesh.own_indices().unwrap_or_else(|| chunk_indices(mesh.rect.size()));
        let plain = indices.iter().filter(|_| parts.contains(&Part::Ground)).map(|&index| {
            let vertex = mesh.vertices[usize::from(index)];
            point(ivec2((vertex.packed & 255) as i32, (vertex.packed >> 8 & 255) as i32) * FINE, vertex.height)
        });
        let cliffs = mesh.extras.cliffs.iter().filter(|it| parts.iter().any(|&part| part as u8 == it.bytes[3]));
        plain.chain(cliffs.map(|it| point(it.at, it.height))).collect::<Vec<_>>().as_chunks().0.to_vec()
    };
    meshes.iter().flat_map(of).collect()
}

/// The edges that are not run along as often one way as the other, but for the terrain's own border.
fn open_edges(triangles: &[[Point; 3]], terrain: &Terrain) -> Vec<[Point; 2]> {
    let mut balance = HashMap::new();
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry([from.min(to), from.max(to)]).or_insert(0) += from.cmp(&to) as i32;
    }
    let last = terrain.layout.quads * FINE;
    let on_border = |[a, b]: &[Point; 2]| a.0 == b.0 && a.0 % last.x == 0 || a.1 == b.1 && a.1 % last.y == 0;
    // A wall in Flat View has two sides, so it may run either way.
    let is_open = |sum: i32| if terrain.is_flattened { sum % 2 != 0 } else { sum != 0 };
    balance.into_iter().filter(|(edge, sum)| is_open(*sum) && !on_border(edge)).map(|(edge, _)| edge).collect()
}

fn place(terrain: &Terrain, (x, z, height): Point) -> DVec3 {
    Corner { at: ivec2(x, z), height: f32::from_bits(height), home: IVec2::ZERO }.place(&terrain.layout)
}

#[test]
fn all_sixteen_patterns_are_watertight_within_and_across_chunks() {
    for terrain in (0..4).map(stepped) {
        let on_chunk_border = |cell: &IVec2| [31, 32, 63, 64].contains(&cell.x) || [31, 32].contains(&cell.y);
        let cells = SampleRect { min: IVec2::ZERO, max: terrain.layout.quads }.squares(1);
        let patterns: BTreeSet<_> = cells.filter(on_chunk_border).map(|cell| terrain.broken_edges(cell)).collect();
        assert_eq!(patterns.len(), 16);
        assert_eq!(open_edges(&triangles(&meshes(&terrain), &[Part::Ground, Part::Rock]), &terrain).first(), None);
    }
}

#[test]
fn in_flat_view_the_ground_is_whole_and_every_wall_stands_on_it_and_joins_the_next() {
    for terrain in (0..4).map(|seed| stepped(seed).flattened()) {
        let meshes = meshes(&terrain);
        let ground = triangles(&meshes, &[Part::Ground]);
        assert!(ground.len() == 96 * 64 * 2 && ground.as_flattened().iter().all(|point| point.2 == 0));
        assert_eq!(open_edges(&ground, &terrain).first(), None);
        // A column that only one of its two cells used would leave open edges along a cell's side.
        let on_a_side = |[a, b]: &[Point; 2]| a.0 == b.0 && a.0 % FINE == 0 || a.1 == b.1 && a.1 % FINE == 0;
        let open = open_edges(&triangles(&meshes, &[Part::Rock]), &terrain);
        assert_eq!(open.iter().find(|edge| on_a_side(edge)), None);
        // The general case too: its middle column has a foot on the plane for each wall.
        for cell in terrain.broken_cells(terrain.layout.rect()) {
            let rock: Vec<_> = terrain.cliff_faces(cell).into_iter().filter(|face| face.part == Part::Rock).collect();
            let on_plane = rock.iter().filter(|face| face.corners.iter().filter(|it| it.height == 0.0).count() >= 2);
            let walls = [0, 1, 1, 3, 2][terrain.broken_edges(cell).count_ones() as usize];
            assert!(on_plane.count() >= walls, "{cell}");
            assert!(rock.iter().flat_map(|face| face.corners).all(|corner| corner.height >= 0.0));
        }
    }
}

#[test]
fn a_wall_in_flat_view_has_its_real_height_and_one_lip() {
    let [real, flat] = [plateau(), plateau().flattened()].map(|terrain| meshes(&terrain));
    let heights = |meshes, part| {
        let all = triangles(meshes, &[part]).into_flattened().into_iter().map(|point| f32::from_bits(point.2));
        all.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
    };
    assert_eq!([heights(&real, Part::Rock), heights(&flat, Part::Rock)], [[10.0, 16.0], [0.0, 6.0]]);
    assert_eq!([heights(&real, Part::Lip)[1], heights(&flat, Part::Lip)[1]], [16.0, 6.0]);
    assert_eq!(triangles(&flat, &[Part::Lip]).len(), triangles(&real, &[Part::Lip]).len());
    assert!(flat.iter().all(|mesh| mesh.height_range == [0.0, 6.0]));
}

#[test]
fn an_edge_breaks_only_above_the_step_of_both_its_cells() {
    let mut terrain = with_cliffs(shaped(DVec2::splat(8.0), 1.0, 8.0, |at| at.x.signum()), &[(0, 1.0), (1, 2.0)]);
    for z in 0..8 {
        terrain.paint.set(ivec2(3, z), [0, 0, 1, 0, 0, 7, 0, 0][z as usize]);
    }
    let broken: Vec<_> = (0..=8).filter(|&z| terrain.is_broken(ivec2(3, z), IVec2::X)).collect();
    assert_eq!(broken, [0, 1, 4, 7, 8]);
}

#[test]
fn without_a_step_a_chunk_keeps_its_8192_triangles() {
    let terrain = shaped(DVec2::splat(64.0), 1.0, 64.0, |at| at.x.signum() * 50.0);
    assert_eq!(triangles(&meshes(&terrain), &[Part::Ground, Part::Rock, Part::Lip]).len(), 8192);
}

#[test]
fn rock_faces_outward_in_jittered_segments_and_bends_toward_the_low_side() {
    let terrain = plateau();
    for face in terrain.broken_cells(terrain.layout.rect()).into_iter().flat_map(|cell| terrain.cliff_faces(cell)) {
        let normal = face.normal(&terrain.layout);
        let at = face.corners[0].place(&terrain.layout);
        assert!(face.part != Part::Rock || normal.xz().dot(at.xz()) > 0.0, "{face:?}");
        assert!(face.part != Part::Ground || normal.y > 0.999_999, "{face:?}");
    }
    let across =
        |z: i32| terrain.column(ivec2(42, z), ivec2(41, z)).corners.iter().map(|it| it.at.x).collect::<Vec<_>>();
    assert!(across(32).len() > 6 && across(32)[0] > across(32)[across(32).len() - 1] && across(31) != across(33));
}

#[test]
fn the_ground_beside_a_cliff_is_shaded_as_level() {
    assert!(meshes(&plateau()).iter().flat_map(|mesh| &mesh.vertices).all(|vertex| vertex.gradient == [0.0; 2]));
}

#[test]
fn rays_and_the_drawn_height_meet_the_mesh_and_the_stored_height_does_not_change() {
    let terrain = stepped(9);
    let all: Vec<_> = triangles(&meshes(&terrain), &[Part::Ground, Part::Rock]);
    let all: Vec<_> = all.into_iter().map(|corners| corners.map(|point| place(&terrain, point))).collect();
    let first = |from, direction| all.iter().filter_map(|&it| ray_on_triangle(from, direction, it)).reduce(f64::min);
    let slope = (-0.5..0.5, -1.3..-0.3, -0.5..0.5).prop_map(DVec3::from);
    check(40, (-30.0..30.0, -15.0..15.0, slope), |(x, z, slope)| {
        let from = dvec3(x, 10.0, z);
        let direction = slope.normalize();
        assert!((terrain.ray(from, direction).unwrap() - first(from, direction).unwrap()).abs() < 1e-6);
        assert!((terrain.drawn_height_at(from.xz()).unwrap() - 10.0 + first(from, DVec3::NEG_Y).unwrap()).abs() < 1e-6);
        assert_eq!(terrain.height_at(from.xz()), with_cliffs(terrain.clone(), &[]).height_at(from.xz()));
        assert_eq!(terrain.flattened().height_at(from.xz()), terrain.height_at(from.xz()));
        assert!((terrain.flattened().ray(from, direction).unwrap() * direction.y + 10.0).abs() < 1e-9);
    });
}

#[test]
fn an_edit_dirties_every_chunk_whose_cliffs_or_lips_change() {
    let start = stepped(5);
    let start_meshes = meshes(&start);
    let edit = ((28..37, 28..37).prop_map(IVec2::from), any::<bool>(), 0.0..9.0_f32, 0..3_u8);
    check(4, prop::collection::vec(edit, 1..6), |edits| {
        let mut terrain = start.clone();
        let mut shown = start_meshes.clone();
        for (at, is_height, height, class) in edits {
            let before = terrain.clone();
            if is_height {
                terrain.heights.set(at, height)
            } else {
                terrain.paint.set(at, class)
            }
            let dirty = terrain.dirty_full_chunks(Some(&before));
            for mesh in shown.iter_mut().filter(|mesh| dirty.contains(&mesh.key)) {
                *mesh = terrain.full_mesh(mesh.key);
            }
        }
        assert!(shown == meshes(&terrain));
    });
    assert_eq!(start.flattened().dirty_full_chunks(Some(&start)).len(), 6);
}
