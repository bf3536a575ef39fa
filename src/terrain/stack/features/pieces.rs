//! How far a place is from a road or a river, exactly, where its paint knows only samples.

use super::centreline::{Centreline, Section};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::feature::Feature;
use super::geometry::nearest_on;
use super::kinds::FeatureKind;
use super::list::changed_features;
use crate::grid::SampleRect;
use crate::terrain::Terrain;

/// Samples beyond a path's edge out to which the drawn ground knows of it.
const MARGIN: i32 = 3;

/// A straight piece of a centreline.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub feature: &'a Feature,
    pub ends: [DVec3; 2],
    pub sections: [Section; 2],
    /// The distance from the start of the centreline.
    pub along_m: f64,
}

impl Piece<'_> {
    /// How far a place is outside its edge, which is negative inside, and the centreline's height beside it.
    pub(crate) fn beside(&self, at: DVec2) -> (f64, f64) {
        let (outside, height, _) = self.section_beside(at);
        (outside, height)
    }

    /// As [`Self::beside`], with the path's section there.
    pub(crate) fn section_beside(&self, at: DVec2) -> (f64, f64, Section) {
        let [from, to] = self.ends;
        let (share, distance) = nearest_on(from.xz(), to.xz(), at);
        let section = self.sections[0].toward(self.sections[1], share);
        (distance - section.half_width_m, from.y + (to.y - from.y) * share, section)
    }

    /// The metres along the path and to its right of a place that this piece is nearest to, unless that is past an end.
    /// They go on evenly from one piece to the next.
    pub(crate) fn frame_at(&self, at: DVec2) -> Option<(f64, f64)> {
        let on = &self.feature.centreline;
        let [from, to] = self.ends.map(|end| end.xz());
        let (heading, length_m) = (to - from).normalize_and_length();
        let index = on.piece_at(self.along_m + length_m / 2.0).0;
        // How far it is past the line through each end that halves the turn there.
        let [past_first, past_last] =
            [(from, index), (to, index + 1)].map(|(end, it)| (at - end).dot(-on.right_at(it).perp()));
        let share = past_first / (past_first - past_last).max(1e-6);
        (-0.25..1.25).contains(&share).then(|| (self.along_m + share * length_m, (at - from).dot(heading.perp())))
    }

    pub(crate) fn is_open(&self) -> bool {
        self.sections[0].is_open
    }

    fn half_width_m(&self) -> f64 {
        self.sections[0].half_width_m.max(self.sections[1].half_width_m)
    }
}

impl Terrain {
    /// The samples within [`MARGIN`] of a piece's edges.
    pub(crate) fn around_piece(&self, piece: &Piece<'_>) -> SampleRect {
        let [from, to] = piece.ends.map(|end| end.xz());
        let half = piece.half_width_m();
        let reach = half + f64::from(MARGIN) * self.layout.spacing_m;
        self.layout.samples_between(from.min(to) - reach, from.max(to) + reach)
    }

    /// The pieces that come near `rect`, of the enabled features of one kind.
    pub(crate) fn pieces_near(&self, kind: FeatureKind, rect: SampleRect) -> Vec<Piece<'_>> {
        let is_wanted = |feature: &&Feature| {
            feature.enabled && feature.kind == kind && feature.may_reach(&self.layout, rect.grown(MARGIN))
        };
        let paths = self.features().iter().filter(is_wanted);
        let [min, max] = [rect.min - MARGIN - 1, rect.max + MARGIN].map(|sample| self.layout.position(sample));
        let is_near = |piece: &Piece<'_>| {
            let [from, to] = piece.ends.map(|end| end.xz());
            let half = piece.half_width_m();
            (from.min(to) - half).cmple(max).all() && (from.max(to) + half).cmpge(min).all()
        };
        paths.flat_map(pieces).filter(is_near).collect()
    }

    /// Rectangles around the paths and the lakes that differ from those of `older`.
    pub(crate) fn path_changes_since(&self, older: &Self) -> Vec<SampleRect> {
        let changed = changed_features(older.features(), self.features()).into_iter().flatten();
        let around = |feature| {
            let lake = Some(feature).filter(|it: &&Feature| it.kind == FeatureKind::Lake);
            let lake = lake.map(|lake| lake.rect(&self.layout).grown(MARGIN).within(self.layout.rect()));
            pieces(feature).map(|piece| self.around_piece(&piece)).chain(lake)
        };
        let mut rects: Vec<_> = changed.flat_map(around).flat_map(|rect| self.ground_in(rect)).collect();
        rects.dedup();
        rects
    }
}

fn pieces(feature: &Feature) -> impl Iterator<Item = Piece<'_>> {
    let Centreline { line, sections, travelled, .. } = &feature.centreline;
    let all = line.array_windows().zip(sections.array_windows()).zip(travelled);
    all.map(move |((&ends, &sections), &along_m)| Piece { feature, ends, sections, along_m })
}
