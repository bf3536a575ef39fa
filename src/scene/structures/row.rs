//! A row's meshes: its model repeated or bent along its line, and a post at each corner.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, FloatExt, Vec3, Vec3Swizzles, dvec2};

use super::placed::Placed;
use crate::assets::builtin::BuiltinModel;
use crate::assets::model::{Model, Part};
use crate::scene::instance::{ScatteredMesh, SceneInstance};
use crate::space::{Bounds, Pose};
use crate::terrain::Terrain;
use crate::terrain::stack::features::kinds::row::Row;
use crate::terrain::stack::features::{Feature, FeatureKind, Piece};

pub(super) const SECTIONS_AT_ONCE: usize = 12;
/// A row that would have more models than this has them further apart.
const MOST_SECTIONS: f64 = 20_000.0;
/// As that, for the triangles of those that it bends.
const MOST_BENT_TRIANGLES: f64 = 4e6;
/// The places along a bent model at which it takes the ground's height.
const KNOTS: usize = 4;

/// The stretch of the line that one model has.
pub(super) struct Section {
    pub from_m: f64,
    pub to_m: f64,
    number: usize,
    /// Whether each of its ends is a corner or an end of the row.
    corners: [bool; 2],
}

pub(super) struct Plan<'a> {
    terrain: &'a Terrain,
    feature: &'a Feature,
    row: &'a Row,
    mesh: Option<&'a ScatteredMesh>,
    post: Option<(Arc<Model>, bool)>,
    pub sections: Vec<Section>,
}

/// Whether a model is longer along Z than along X.
fn runs_along_z(model: &Model) -> bool {
    model.bounds.half().z > model.bounds.half().x
}

/// The height in a model at which it meets the ground. Most stand on their origin, and may reach a little beneath it.
fn foot_of(model: &Model) -> f64 {
    let Bounds { min, max } = model.bounds;
    if min.y < 0.0 && -min.y < 0.35 * (max.y - min.y) { 0.0 } else { min.y }
}

impl<'a> Plan<'a> {
    pub(super) fn new(owner: &'a SceneInstance, terrain: &'a Terrain, feature: &'a Feature, row: &'a Row) -> Self {
        let mesh = owner.scattered(&row.model);
        let post = match &row.post {
            Some(name) => owner.scattered(name).map(|mesh| (mesh.models[0].clone(), mesh.stand_in)),
            None => BuiltinModel::named(&row.model)
                .and_then(BuiltinModel::post)
                .filter(|_| row.bends())
                .map(|it| (it, false)),
        };
        let on = &feature.centreline;
        let mut sections = Vec::new();
        if let Some(model) = mesh.map(|mesh| &mesh.models[0]) {
            let length_m = 2.0 * model.bounds.half().xz().max_element();
            // What is slender, as a lamp is, stands apart. A bush closes up into a hedge.
            let usual_m = match 2.0 * model.bounds.half().y {
                _ if row.bends() => length_m,
                height_m if height_m > 3.0 * length_m => 4.0 * height_m,
                _ => 0.6 * length_m,
            };
            let most = if row.bends() { MOST_BENT_TRIANGLES / model.triangle_count().max(1) as f64 } else { f64::MAX };
            let spacing_m =
                row.spacing.map_or(usual_m, |it| it.0).max(on.length_m() / most.min(MOST_SECTIONS)).max(0.01);
            let is_corner = |vertex: usize| on.corners.contains(&vertex);
            let mut breaks = [&[0][..], &on.corners, &[on.line.len() - 1]].concat();
            breaks.dedup();
            for &[first, last] in breaks.array_windows() {
                let [from_m, to_m] = [on.travelled[first], on.travelled[last]];
                let count = ((to_m - from_m) / spacing_m).round().max(1.0) as usize;
                for step in 0..count {
                    let [from_m, to_m] = [step, step + 1].map(|it| from_m.lerp(to_m, it as f64 / count as f64));
                    let corners = [step == 0 && is_corner(first), step + 1 == count && is_corner(last)];
                    sections.push(Section { from_m, to_m, number: sections.len(), corners });
                }
            }
        }
        Self { terrain, feature, row, mesh, post, sections }
    }

    /// The place at a distance along the line, and the way that it runs there.
    fn place(&self, along_m: f64) -> (DVec2, DVec2) {
        let on = &self.feature.centreline;
        let (piece, share) = on.piece_at(along_m);
        let [from, to] = [on.line[piece].xz(), on.line[piece + 1].xz()];
        let own = (to - from).normalize_or(DVec2::X);
        let heading = |vertex| if on.corners.contains(&vertex) { own } else { -on.right_at(vertex).perp() };
        (from.lerp(to, share), heading(piece).lerp(heading(piece + 1), share).normalize_or(own))
    }

    pub(super) fn build(&self, sections: &[Section]) -> Vec<Placed> {
        let Some(mesh) = self.mesh else { return Vec::new() };
        let layout = &self.terrain.layout;
        let [from_m, to_m] = [sections[0].from_m, sections[sections.len() - 1].to_m];
        let (middle, reach_m) = (self.place(from_m.midpoint(to_m)).0, to_m - from_m + 2.0 * self.row.offset.0);
        let roads =
            self.terrain.pieces_near(FeatureKind::Road, layout.samples_between(middle - reach_m, middle + reach_m));
        // It leaves a gap for a road, and a bridge has its own rails.
        let is_off_roads = |along_m: f64| {
            let at = self.place(along_m).0;
            let blocks = |road: &Piece<'_>| !road.is_open() && road.beside(at).0 < -0.1;
            self.terrain.drawn_height_at(at).is_some() && !roads.iter().any(blocks)
        };
        let is_off_bridge = |along_m: f64| {
            let at = self.place(along_m).0;
            let own = roads.iter().filter(|road| Some(&road.feature.id) == self.row.road.as_ref());
            own.min_by(|a, b| a.beside(at).0.total_cmp(&b.beside(at).0)).is_none_or(|road| !road.is_open())
        };
        let is_free = |along_m: f64| is_off_roads(along_m) && is_off_bridge(along_m);
        let stands = |from_m: f64, to_m: f64| {
            let places = [0.02, 0.5, 0.98].map(|share| from_m.lerp(to_m, share));
            places.into_iter().all(is_off_roads) && places.into_iter().any(is_off_bridge)
        };

        let origin = DVec3::ZERO.with_xz(middle);
        let mut bent: Vec<Part> = Vec::new();
        let mut placed = Vec::new();
        let mut stand = |model: &Arc<Model>, stand_in, along_m: f64, turn: f64| {
            placed.extend(self.stood(model, along_m, turn).map(|pose| Placed { model: model.clone(), pose, stand_in }));
        };
        let total_m = self.feature.centreline.length_m();
        for section @ &Section { from_m, to_m, number, corners } in sections {
            let model = &mesh.models
                [(xxhash_rust::xxh3::xxh3_64(&(number as u64).to_le_bytes()) % mesh.models.len() as u64) as usize];
            let is_last = number + 1 == self.sections.len() && !self.feature.centreline.is_closed;
            let step_m = to_m - from_m;
            let mut posts = [corners[0], is_last];
            if !self.row.bends() {
                for (end, along_m) in [from_m, to_m].into_iter().enumerate().take(1 + usize::from(is_last)) {
                    posts[end] &= is_free(along_m);
                    if is_free(along_m) && !(posts[end] && self.post.is_some()) {
                        stand(model, mesh.stand_in, along_m, self.row.rotation.0.to_radians());
                    }
                }
            } else if stands(from_m, to_m) {
                self.bend(model, section, origin, &mut bent);
                posts[0] |= from_m > 0.0 && !stands(from_m - step_m, from_m);
                posts[1] |= to_m < total_m - 1e-6 && !stands(to_m, to_m + step_m);
            } else {
                continue;
            }
            for (along_m, _) in [from_m, to_m].into_iter().zip(posts).filter(|(_, is_post)| *is_post) {
                self.post.iter().for_each(|(post, stand_in)| stand(post, *stand_in, along_m, 0.0));
            }
        }
        placed.extend((!bent.is_empty()).then(|| Placed { stand_in: mesh.stand_in, ..Placed::of_parts(bent, origin) }));
        placed
    }

    /// Upright, and sunk until no side of its foot is in the air.
    fn stood(&self, model: &Model, along_m: f64, turn: f64) -> Option<Pose> {
        let (at, heading) = self.place(along_m);
        let reach_m = model.bounds.half().xz().min_element().min(0.4);
        let around = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .map(|way| self.terrain.drawn_height_at(at + way * reach_m));
        let ground = around.into_iter().flatten().fold(self.terrain.drawn_height_at(at)?, f64::min);
        let along = if runs_along_z(model) { heading.perp() * -1.0 } else { heading };
        let rotation = DQuat::from_rotation_y(-libm::atan2(along.y, along.x) - turn);
        Some(Pose { position: DVec3::ZERO.with_xz(at).with_y(ground - foot_of(model)), rotation })
    }

    /// Adds a model that is stretched over a section and sheared to the ground, so that what is upright stays so.
    fn bend(&self, model: &Model, section: &Section, origin: DVec3, parts: &mut Vec<Part>) {
        let Bounds { min, max } = model.bounds;
        let is_turned = runs_along_z(model);
        // Along the row, and to its right.
        let in_row = |at: DVec3| if is_turned { dvec2(at.z, -at.x) } else { at.xz() };
        let [first, last] = [in_row(min), in_row(max)];
        let half_m = (last.y - first.y).abs() / 2.0;
        let is_centred = first.y.min(last.y) <= 0.0 && first.y.max(last.y) >= 0.0;
        let across_m = if is_centred { 0.0 } else { first.y.midpoint(last.y) };
        // At a corner it keeps its own heading.
        let place = |share: f64| self.place(section.from_m.lerp(section.to_m, share.clamp(1e-6, 1.0 - 1e-6)));
        let ground = |share: f64, right_m: f64| {
            let (at, heading) = place(share);
            self.terrain.drawn_height_at(self.terrain.layout.clamp(at + heading.perp() * right_m)).unwrap_or_default()
        };
        let knots: [f64; KNOTS + 1] = std::array::from_fn(|knot| ground(knot as f64 / KNOTS as f64, 0.0));
        // A model may have vertices only at its ends, so its foot goes as deep as the ground sags between those.
        let sag = |share: f64| knots[0].lerp(knots[KNOTS], share) - ground(share, half_m).min(ground(share, -half_m));
        let sag_m = (0..=2 * KNOTS).map(|step| sag(step as f64 / (2 * KNOTS) as f64)).fold(0.0, f64::max);
        let foot = foot_of(model);

        parts.resize_with(parts.len().max(model.parts.len()), Part::default);
        for (source, part) in model.parts.iter().zip(parts) {
            if part.vertices.is_empty() {
                *part = Part { vertices: Vec::new(), indices: Vec::new(), tangents: Vec::new(), ..source.clone() };
                part.more_uvs.iter_mut().for_each(Vec::clear);
            }
            part.indices.extend(source.indices.iter().map(|index| index + part.vertices.len() as u32));
            part.more_uvs.iter_mut().zip(&source.more_uvs).for_each(|(own, uvs)| own.extend(uvs));
            for (index, &vertex) in source.vertices.iter().enumerate() {
                let own = vertex.position.as_dvec3();
                let share = (in_row(own).x - first.x) / (last.x - first.x).max(1e-9);
                let (at, heading) = place(share);
                let knot = ((share * KNOTS as f64) as usize).min(KNOTS - 1);
                let mut height = knots[knot].lerp(knots[knot + 1], share * KNOTS as f64 - knot as f64) + own.y - foot;
                if own.y <= min.y + 0.02 * (max.y - min.y) {
                    height -= (sag_m - (foot - min.y)).max(0.0);
                }
                let plan = at + heading.perp() * (in_row(own).y - across_m);
                let turned = |way: Vec3| way.with_xz(heading.rotate(in_row(way.as_dvec3())).as_vec2());
                let position = (DVec3::new(plan.x, height, plan.y) - origin).as_vec3();
                part.vertices.push(crate::assets::model::Vertex { position, normal: turned(vertex.normal), ..vertex });
                part.tangents.extend(source.tangents.get(index).map(|it| turned(it.truncate()).extend(it.w)));
            }
        }
    }
}
