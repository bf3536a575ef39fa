//! What each feature does to the samples that it reaches.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::{Feature, FeatureKind, nearest_on};
use crate::grid::{Layout, SampleRect};
use crate::terrain::generate::noise::{Noise, ease};
use crate::terrain::stack::stamp::Stamp;

/// What the pieces of a course add up to at one sample.
#[derive(Clone, Copy)]
struct Nearness {
    distance: f64,
    /// The course's height at its nearest place.
    height: f64,
    /// A mean over all of the course in reach, which has no jump between the legs of a hairpin.
    weighted_heights: f64,
    weights: f64,
}

impl Feature {
    /// Rectangles that together hold every sample that it changes: for a path, one for each short piece.
    pub(crate) fn footprint(&self, layout: &Layout) -> impl Iterator<Item = SampleRect> {
        let whole = (!self.kind.is_path()).then_some(self.points.as_slice());
        let pieces = self.centreline.line.array_windows().flat_map(|&[from, to]| self.around_piece(from, to, layout));
        pieces.chain(whole.map(|points| self.around(points, layout)))
    }

    /// A very long course has long pieces, and the bounds of a slanting one are mostly untouched. So it is cut up.
    fn around_piece(&self, from: DVec3, to: DVec3, layout: &Layout) -> impl Iterator<Item = SampleRect> {
        let is_large = self.around(&[from, to], layout).size().min_element() > 512;
        let cuts = if is_large { (from.xz().distance(to.xz()) / self.reach_m()).clamp(1.0, 64.0) as u32 } else { 1 };
        let place = move |cut: u32| from.lerp(to, f64::from(cut) / f64::from(cuts));
        (0..cuts).map(move |cut| self.around(&[place(cut), place(cut + 1)], layout))
    }

    fn around(&self, points: &[DVec3], layout: &Layout) -> SampleRect {
        let corners = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let (min, max) = points.iter().fold(corners, |(min, max), point| (min.min(point.xz()), max.max(point.xz())));
        layout.samples_between(min - self.reach_m(), max + self.reach_m())
    }

    /// `heights` and `classes` hold `rect` row by row.
    pub(crate) fn shape(&self, layout: &Layout, rect: SampleRect, heights: &mut [f32], classes: &mut [Option<u8>]) {
        let slot = |sample: IVec2| ((sample.y - rect.min.y) * rect.size().x + sample.x - rect.min.x) as usize;
        // Takes a new height, and whether the feature's class is painted there.
        let mut change = |area: SampleRect, new: &dyn Fn(IVec2, f64) -> Option<(f64, bool)>| {
            for sample in area.within(rect).squares(1) {
                let slot = slot(sample);
                if let Some((height, painted)) = new(sample, heights[slot].into()) {
                    if height as f32 != heights[slot] {
                        heights[slot] = height as f32;
                    }
                    classes[slot] = self.class.filter(|_| painted).or(classes[slot]);
                }
            }
        };
        let area = self.around(&self.points, layout);
        match self.kind {
            FeatureKind::Road | FeatureKind::River => {
                let near = self.nearness(layout, rect, &slot);
                change(rect, &|sample, ground| self.beside_centreline(near[slot(sample)], ground));
            }
            FeatureKind::Pad => change(area, &|sample, ground| match self.outside_by(layout.position(sample)) {
                ..=1e-9 => Some((self.height, true)),
                out => (out < self.blend).then(|| (self.shoulder(self.height, ground, out), false)),
            }),
            FeatureKind::Noise => {
                let noise = Noise::new(self.seed, self.size, 5);
                change(area, &|sample, ground| {
                    let at = layout.position(sample);
                    let inside = -self.outside_by(at);
                    let height = || ground + self.height * ease(inside / self.blend) * noise.at(at - self.origin);
                    (inside > 0.0).then(|| (height(), true))
                });
            }
            FeatureKind::Stamp => {
                let stamp = Stamp { form: self.shape, relief: self.relief.clone(), rotation_deg: self.rotation };
                let shares = stamp.shares();
                change(area, &|sample, ground| {
                    let share = shares((layout.position(sample) - self.points[0].xz()) / self.radius);
                    Some((ground + self.height * share, share.abs() > 0.05))
                });
            }
        }
    }

    fn nearness(&self, layout: &Layout, rect: SampleRect, slot: &impl Fn(IVec2) -> usize) -> Vec<Nearness> {
        let far = Nearness { distance: f64::INFINITY, height: 0.0, weighted_heights: 0.0, weights: 0.0 };
        let (mut all, reach) = (vec![far; rect.count()], self.reach_m() + 1e-9);
        for piece in self.centreline.line.windows(2) {
            let (from, to) = (piece[0].xz(), piece[1].xz());
            let length = from.distance(to);
            for sample in self.around(piece, layout).within(rect).squares(1) {
                let (share, distance) = nearest_on(from, to, layout.position(sample));
                if distance < reach {
                    let (near, height) = (&mut all[slot(sample)], piece[0].y + (piece[1].y - piece[0].y) * share);
                    if distance < near.distance {
                        (near.distance, near.height) = (distance, height);
                    }
                    let closeness = (reach - distance) / (distance + 0.1 * reach);
                    near.weights += length * closeness * closeness;
                    near.weighted_heights += length * closeness * closeness * height;
                }
            }
        }
        all
    }

    fn beside_centreline(&self, near: Nearness, ground: f64) -> Option<(f64, bool)> {
        let out = near.distance - self.width / 2.0;
        if out <= 1e-9 {
            let across = (near.distance / (self.width / 2.0)).min(1.0);
            let depth = if self.kind == FeatureKind::River { self.depth * (1.0 - across * across) } else { 0.0 };
            return Some((near.height - depth, true));
        }
        (out < self.blend && near.weights > 0.0).then(|| {
            let mean = near.weighted_heights / near.weights;
            let level = near.height + (mean - near.height) * (out / self.blend * 4.0).min(1.0);
            (self.shoulder(level, ground, out), false)
        })
    }

    fn shoulder(&self, level: f64, ground: f64, out: f64) -> f64 {
        level + (ground - level) * ease(out / self.blend)
    }

    /// The distance from the polygon of its points: negative inside.
    pub(crate) fn outside_by(&self, at: DVec2) -> f64 {
        let (mut distance, mut inside) = (f64::INFINITY, false);
        for (from, to) in self.points.iter().zip(self.points.iter().cycle().skip(1)).map(|(a, b)| (a.xz(), b.xz())) {
            distance = distance.min(nearest_on(from, to, at).1);
            inside ^=
                (from.y > at.y) != (to.y > at.y) && at.x < from.x + (at.y - from.y) / (to.y - from.y) * (to.x - from.x);
        }
        if inside { -distance } else { distance }
    }
}
