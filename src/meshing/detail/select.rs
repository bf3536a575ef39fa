//! Chooses the patches that a view needs, as the nodes of a quadtree.
//!
//! A patch is drawn out to a few times its own width. Toward that range its vertices slide onto those of its parent, so
//! neighbours meet and nothing pops (Strugar, "Continuous Distance-Dependent Level of Detail", 2009).

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, dvec3, ivec2};

use super::relief::Relief;
use crate::grid::Layout;

/// The most patches that a terrain keeps, and their most bytes. With 64 quads a side, they are 8,388,608 triangles.
pub(crate) const MAX_PATCHES: usize = 1024;
pub(crate) const MAX_BYTES: usize = 64 << 20;
/// In a patch's own widths: how far it is drawn, and how much further out it is made ready.
const RANGE: f64 = 4.0;
const AHEAD: f64 = 1.0;
/// The share of its range from which it slides, and of the reach from which all of it fades.
const SLIDES_FROM: f64 = 0.76;
const FADES_FROM: f64 = 0.6;
const NARROWEST_M: f64 = 0.1;
/// The most hexagons along a patch.
const MOST_HEXAGONS: f64 = 64.0;

/// A square of ground that is 2 to the power of `level` cells wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PatchKey {
    pub level: i32,
    pub at: [i64; 2],
}

impl PatchKey {
    pub(crate) fn cells(self) -> f64 {
        libm::exp2(self.level.into())
    }

    /// Its first corner, in samples.
    pub(crate) fn corner(self) -> DVec2 {
        glam::I64Vec2::from(self.at).as_dvec2() * self.cells()
    }

    pub(crate) fn corners_m(self, layout: &Layout) -> [DVec2; 2] {
        let first = layout.position(IVec2::ZERO) + self.corner() * layout.spacing_m;
        [first, first + self.cells() * layout.spacing_m]
    }

    /// Row by row.
    fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|it| Self { level: self.level - 1, at: [2 * self.at[0] + it % 2, 2 * self.at[1] + it / 2] })
    }
}

/// What one view asks of a terrain's detail.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DetailView {
    layout: Layout,
    eye: DVec3,
    /// Along a patch's side.
    pub quads: i32,
    root_level: i32,
    reach_m: f64,
    /// For each level from the roots' down: how far it is drawn.
    ranges_m: Vec<f64>,
}

/// A patch that is drawn.
pub(crate) struct Shown {
    pub key: PatchKey,
    /// Those of its quarters that no child takes over.
    pub quarters: [bool; 4],
    /// The distances between which it slides, and then those between which it fades.
    pub distances_m: [f32; 4],
}

impl DetailView {
    /// `None` if all of the detail is beneath the threshold. `eye` is in the terrain's frame.
    pub(crate) fn new(relief: &Relief, eye: DVec3, pixels_per_radian: f64, most_quads: i32) -> Option<Self> {
        let (settings, layout) = (relief.settings, relief.terrain.layout);
        // The hats are worth seeing even on ground that is left level.
        let size_m = if settings.shows_hats { settings.displacement_m.max(0.05) } else { settings.displacement_m };
        let seen_m = size_m * pixels_per_radian / settings.error_px.max(0.01);
        // Halving the quads is taken to lose relief of the displacement for each 0.125 m of a quad's width.
        let quads = ((seen_m / 0.125 / RANGE).max(8.0) as u32).min(most_quads as u32).next_power_of_two() as i32;
        let width_m = |level| PatchKey { level, at: [0; 2] }.cells() * layout.spacing_m;
        // A patch lies in one chunk, and each of its quads in one cell.
        let fits = |&level: &i32| {
            level <= layout.mesh_quads().trailing_zeros().min(quads.ilog2()) as i32
                && width_m(level) <= MOST_HEXAGONS * relief.hexagon_m()
        };
        let reach_m = settings.distance_m.min(seen_m);
        let root_level = (-24..).take_while(fits).take_while(|level| RANGE * width_m(level - 1) < reach_m).last()?;
        let levels = (0..).map(|depth| root_level - depth);
        let levels = levels.take_while(|&level| level == root_level || width_m(level) >= NARROWEST_M);
        let reach_m = reach_m.min(2.0 * RANGE * width_m(root_level));
        let range_m = |level| if level == root_level { reach_m } else { RANGE * width_m(level) };
        Some(Self { layout, eye, quads, root_level, reach_m, ranges_m: levels.map(range_m).collect() })
    }

    pub(crate) fn reach_m(&self) -> f64 {
        self.reach_m
    }

    /// `ground` gives the lowest and the highest ground of a patch, if it has any to stand on.
    fn distance_m(&self, key: PatchKey, ground: &impl Fn(PatchKey) -> Option<[f32; 2]>) -> f64 {
        let Some([low, high]) = ground(key) else { return f64::MAX };
        let [min, max] = key.corners_m(&self.layout);
        self.eye.max(dvec3(min.x, low.into(), min.y)).min(dvec3(max.x, high.into(), max.y)).distance(self.eye)
    }

    fn width_m(&self, key: PatchKey) -> f64 {
        key.cells() * self.layout.spacing_m
    }

    fn roots(&self) -> impl Iterator<Item = PatchKey> {
        let first = PatchKey { level: self.root_level, at: [0; 2] };
        let middle =
            (self.layout.to_grid(self.eye.xz()).clamp(DVec2::splat(-1e10), DVec2::splat(1e10)) / first.cells()).floor();
        let count = (self.reach_m / self.width_m(first) + AHEAD).ceil() as i32;
        let steps = (-count..=count).flat_map(move |row| (-count..=count).map(move |column| ivec2(column, row)));
        steps.map(move |step| PatchKey { at: (middle.as_i64vec2() + step.as_i64vec2()).to_array(), ..first })
    }

    /// The patches that are drawn, or soon may be, each with its distance. The most urgent come first.
    pub(crate) fn wanted(&self, ground: &impl Fn(PatchKey) -> Option<[f32; 2]>) -> Vec<(PatchKey, f64)> {
        let mut all = Vec::new();
        let mut keys = Vec::from_iter(self.roots());
        for range_m in &self.ranges_m {
            let measured = keys.iter().map(|&key| (key, self.distance_m(key, ground)));
            let near =
                Vec::from_iter(measured.filter(|&(key, distance_m)| distance_m < range_m + AHEAD * self.width_m(key)));
            keys = near.iter().flat_map(|(key, _)| key.children()).collect();
            all.extend(near);
        }
        let urgency = |&(key, distance_m): &(PatchKey, f64)| {
            distance_m / self.ranges_m[self.depth(key)] + 0.1 * self.depth(key) as f64
        };
        all.sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        all
    }

    fn depth(&self, key: PatchKey) -> usize {
        (self.root_level - key.level) as usize
    }

    /// What to draw of `wanted`. Each level ends before its nearest patch that is not ready, and all within `limit_m`.
    pub(crate) fn shown(
        &self,
        wanted: &[(PatchKey, f64)],
        is_ready: impl Fn(PatchKey) -> bool,
        limit_m: f64,
    ) -> Vec<Shown> {
        let mut ranges_m = self.ranges_m.clone();
        ranges_m[0] = ranges_m[0].min(limit_m);
        for &(key, distance_m) in wanted.iter().filter(|(key, _)| !is_ready(*key)) {
            ranges_m[self.depth(key)] = ranges_m[self.depth(key)].min(distance_m);
        }
        for depth in 1..ranges_m.len() {
            ranges_m[depth] = ranges_m[depth].min(ranges_m[depth - 1] / if depth == 1 { 1.0 } else { 2.0 });
        }
        let is_in_range = |&&(key, distance_m): &&(PatchKey, f64)| distance_m < ranges_m[self.depth(key)];
        let drawn = std::collections::BTreeSet::from_iter(wanted.iter().filter(is_in_range).map(|(key, _)| *key));
        let shown = |&key: &PatchKey| {
            // A root has no parent to slide onto.
            let range_m = if key.level == self.root_level { 1e9 } else { ranges_m[self.depth(key)] };
            let distances_m =
                [SLIDES_FROM * range_m, range_m, FADES_FROM * ranges_m[0], ranges_m[0]].map(|it| it as f32);
            Shown { key, quarters: key.children().map(|child| !drawn.contains(&child)), distances_m }
        };
        drawn.iter().map(shown).filter(|it| it.quarters.contains(&true)).collect()
    }
}
