//! The shape that paths share: a bed along the centreline, which blends into the ground on each side.
//!
//! A path that has a fit leaves the beds of the others alone, whatever their order: a road's bed comes before a
//! river's, and either before any blend.

use glam::{DVec2, FloatExt, Vec3Swizzles};

use super::canvas::{Beds, Canvas, Shaped, Shoulder};
use super::centreline::{Centreline, Section};
use super::geometry::{nearest_on, samples_around};
use crate::grid::SampleRect;
use crate::terrain::noise::ease;

/// How far beneath a bridge's deck the land is cut away, where it is that high.
const UNDER_DECK_M: f64 = 0.3;

pub(super) struct Corridor {
    pub is_road: bool,
    pub width_m: f64,
    pub blend_m: f64,
    pub shoulder_m: f64,
}

/// What the pieces of a centreline add up to at one sample.
#[derive(Clone, Copy)]
struct Nearness {
    distance: f64,
    /// The centreline's nearest place.
    piece: usize,
    share: f64,
    /// These give a mean over all of the centreline in reach, which has no jump between the legs of a hairpin.
    weighted_heights: f64,
    weights: f64,
}

/// What a path would make of one sample by itself.
struct Wish {
    outside: f64,
    level: f64,
}

impl Corridor {
    pub(super) fn shape(&self, canvas: &mut Canvas<'_>) {
        let &mut Canvas { layout, centreline, rect, reach_m, is_fitted, .. } = canvas;
        let reached = samples_around(&centreline.line, reach_m, layout).within(rect);
        let mut beds = std::mem::take(canvas.beds);
        beds.resize(rect.count(), Beds::NONE);
        // The samples that hold a river's water back count as its own.
        let bank_m = if self.is_road { 0.0 } else { 1.5 * layout.spacing_m };
        for is_open in [false, true] {
            let measured = reached.squares(1).zip(measure(canvas, reached, is_open));
            for (sample, near) in measured.filter(|it| it.1.distance.is_finite()) {
                let Some(wish) = self.wish(centreline, near, layout.position(sample)) else { continue };
                let beds = &mut beds[rect.index_of(sample)];
                let others = if is_fitted { *beds } else { Beds::NONE };
                canvas.change_one(sample, |ground| self.among(others, &wish, bank_m, ground, is_open));
                let claim = if wish.outside <= 1e-9 {
                    wish.outside.min(0.0)
                } else {
                    (wish.outside - bank_m).max(1e-6) / (1.0 - wish.outside / self.blend_m)
                };
                match (self.is_road, is_open) {
                    (true, true) => {}
                    (true, false) => beds.road = beds.road.min(claim),
                    (false, _) => beds.river = beds.river.min(claim),
                }
            }
        }
        *canvas.beds = beds;
    }

    pub(super) fn shoulder(&self) -> Shoulder {
        Shoulder { inside: self.shoulder_m.min(self.width_m / 2.0), outside: self.shoulder_m.min(self.blend_m) }
    }

    fn wish(&self, centreline: &Centreline, near: Nearness, at: DVec2) -> Option<Wish> {
        let Centreline { line, sections, .. } = centreline;
        let [from, to] = [line[near.piece], line[near.piece + 1]];
        let Section { half_width_m, bank, depth_m, is_open, .. } =
            sections[near.piece].toward(sections[near.piece + 1], near.share);
        let heading = (to - from).xz().normalize_or_zero();
        let offset = at - from.xz().lerp(to.xz(), near.share);
        let right = offset.dot(heading.perp());
        let centre = from.y + (to.y - from.y) * near.share;
        let height = centre + bank * right.clamp(-half_width_m, half_width_m);

        // A road ends square at a bridge, and falls away more steeply than at its sides.
        let beyond = offset.dot(heading);
        let next = if beyond > 0.0 { Some(near.piece + 1) } else { near.piece.checked_sub(1) };
        let is_abutment =
            self.is_road && !is_open && beyond.abs() > 1e-6 && next.is_some_and(|it| sections[it].is_open);
        let outside = if is_abutment {
            (right.abs() - half_width_m).max(0.0).hypot(1.5 * beyond)
        } else {
            near.distance - half_width_m
        };
        if outside <= 1e-9 {
            let across = (near.distance / half_width_m).min(1.0);
            return Some(Wish { outside, level: height - depth_m * (1.0 - across * across) });
        }
        (outside < self.blend_m && near.weights > 0.0).then(|| {
            let mean = near.weighted_heights / near.weights;
            Wish { outside, level: height + (mean - centre) * (outside / self.blend_m * 4.0).min(1.0) }
        })
    }

    fn among(
        &self,
        others: Beds,
        &Wish { outside, level }: &Wish,
        bank_m: f64,
        ground: f64,
        is_open: bool,
    ) -> Option<Shaped> {
        let is_deck = self.is_road && is_open;
        if others.road <= 0.0 && (is_deck || !self.is_road) {
            return None;
        }
        let level = if is_deck { level - UNDER_DECK_M } else { level };
        let paint = if is_deck { 0.0 } else { self.shoulder().paint_at(outside) };
        let height = if outside > 1e-9 {
            let alone = Shaped::blended(level, ground, outside / self.blend_m, paint).height;
            let nearest = others.road.min(others.river).max(0.0);
            let own = (outside - bank_m).max(1e-6);
            if nearest.is_finite() { ground.lerp(alone, ease(nearest / (nearest + own))) } else { alone }
        } else if others.road <= 0.0 {
            // Each of two roads has the say where the other has its edge.
            ground.lerp(level, (outside - 1e-6) / (outside + others.road - 2e-6))
        } else if !self.is_road && others.river <= 0.0 {
            level.min(ground)
        } else {
            level
        };
        Some(Shaped { height: if is_open { height.min(ground) } else { height }, paint })
    }
}

/// For each sample of `rect`, row by row, of the pieces that are open or of the others. It is empty if none is near.
fn measure(canvas: &Canvas<'_>, rect: SampleRect, is_open: bool) -> Vec<Nearness> {
    let &Canvas { layout, reach_m, centreline, .. } = canvas;
    let far = Nearness { distance: f64::INFINITY, piece: 0, share: 0.0, weighted_heights: 0.0, weights: 0.0 };
    let mut all = Vec::new();
    let reach = reach_m + 1e-9;
    let pieces = centreline.line.array_windows().enumerate();
    for (index, piece @ [from, to]) in pieces.filter(|(index, _)| centreline.sections[*index].is_open == is_open) {
        let around = samples_around(piece, reach_m, layout).within(rect);
        if around.count() > 0 {
            all.resize(rect.count(), far);
        }
        let length = from.xz().distance(to.xz());
        for sample in around.squares(1) {
            let (share, distance) = nearest_on(from.xz(), to.xz(), layout.position(sample));
            if distance < reach {
                let near = &mut all[rect.index_of(sample)];
                let height = from.y + (to.y - from.y) * share;
                if distance < near.distance {
                    *near = Nearness { distance, piece: index, share, ..*near };
                }
                let closeness = (reach - distance) / (distance + 0.1 * reach);
                near.weights += length * closeness * closeness;
                near.weighted_heights += length * closeness * closeness * height;
            }
        }
    }
    all
}
