//! How far a place is from a road or a river, exactly, where its paint knows only samples.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::feature::Feature;
use super::geometry::nearest_on;
use super::kinds::FeatureKind;
use super::list::changed_features;
use crate::grid::SampleRect;
use crate::terrain::Terrain;

/// Samples beyond a path's edge out to which the drawn ground knows of it.
const MARGIN: i32 = 3;

/// A straight piece of a course.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub feature: &'a Feature,
    pub ends: [DVec3; 2],
    /// From the start of the course.
    pub along_m: f64,
}

impl Piece<'_> {
    /// How far a place is outside its edge, which is negative inside, and the course's height beside it.
    pub(crate) fn beside(&self, at: DVec2) -> (f64, f64) {
        let [from, to] = self.ends;
        let (share, distance) = nearest_on(from.xz(), to.xz(), at);
        (distance - self.feature.params.width_m() / 2.0, from.y + (to.y - from.y) * share)
    }
}

impl Terrain {
    /// The samples within [`MARGIN`] of a piece's edges.
    pub(crate) fn around_piece(&self, piece: &Piece<'_>) -> SampleRect {
        let [from, to] = piece.ends.map(|end| end.xz());
        let half = piece.feature.params.width_m() / 2.0;
        let reach = half + f64::from(MARGIN) * self.layout.spacing_m;
        self.layout.samples_between(from.min(to) - reach, from.max(to) + reach)
    }

    /// Those of the enabled features of one kind that come near `rect`.
    pub(crate) fn pieces_near(&self, kind: FeatureKind, rect: SampleRect) -> Vec<Piece<'_>> {
        let is_wanted = |feature: &&Feature| {
            feature.enabled && feature.kind == kind && feature.may_reach(&self.layout, rect.grown(MARGIN))
        };
        let paths = self.features().iter().filter(is_wanted);
        let [min, max] = [rect.min - MARGIN - 1, rect.max + MARGIN].map(|sample| self.layout.position(sample));
        let is_near = |piece: &Piece<'_>| {
            let [from, to] = piece.ends.map(|end| end.xz());
            let half = piece.feature.params.width_m() / 2.0;
            (from.min(to) - half).cmple(max).all() && (from.max(to) + half).cmpge(min).all()
        };
        paths.flat_map(pieces).filter(is_near).collect()
    }

    /// Where the roads and rivers are not those of `older`.
    pub(crate) fn path_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        let changed = changed_features(older.features(), self.features()).into_iter().flatten();
        let mut rects: Vec<_> =
            changed.flat_map(pieces).flat_map(|piece| self.ground_in(self.around_piece(&piece))).collect();
        rects.dedup();
        rects
    }
}

fn pieces(feature: &Feature) -> impl Iterator<Item = Piece<'_>> {
    feature.centreline.line.array_windows::<2>().scan(0.0, move |travelled, &ends| {
        let along_m = *travelled;
        *travelled += ends[0].xz().distance(ends[1].xz());
        Some(Piece { feature, ends, along_m })
    })
}
