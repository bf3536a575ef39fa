//! Where there is water: under the terrain's water level, and in its rivers and lakes.

use glam::{DVec2, Vec3Swizzles};

use super::PLANE_M;
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::{Basin, FeatureKind, FeatureParams, Piece};

/// The share of a river's depth by which its water stays below the banks.
pub(crate) const FREEBOARD: f64 = 0.2;

/// The water at one place, or near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Water {
    pub surface: f64,
    /// The depth over the stored ground. It is negative on the bank, so that the shore falls between two samples.
    pub depth: f64,
    /// Metres along the river and across it.
    pub place: DVec2,
    pub heading: DVec2,
    pub grade: f64,
}

impl Water {
    pub(crate) const NONE: Self =
        Self { surface: 0.0, depth: f64::MIN, place: DVec2::ZERO, heading: DVec2::X, grade: 0.0 };
}

/// The rivers and the lakes near some ground.
#[derive(Default)]
pub(crate) struct Waters<'a> {
    pub rivers: Vec<Piece<'a>>,
    pub lakes: Vec<&'a Basin>,
}

impl Waters<'_> {
    fn is_empty(&self) -> bool {
        self.rivers.is_empty() && self.lakes.is_empty()
    }
}

impl Terrain {
    pub(crate) fn lakes_near(&self, rect: SampleRect) -> Vec<&Basin> {
        let lakes = self.features().iter().filter(|it| it.kind == FeatureKind::Lake && it.enabled);
        lakes.filter(|it| it.may_reach(&self.layout, rect)).filter_map(|it| it.basin()).collect()
    }

    /// The lakes alone.
    pub(crate) fn still_waters_near(&self, rect: SampleRect) -> Waters<'_> {
        Waters { rivers: Vec::new(), lakes: self.lakes_near(rect) }
    }

    pub(crate) fn waters_near(&self, rect: SampleRect) -> Waters<'_> {
        let mut rivers = self.pieces_near(FeatureKind::River, rect);
        rivers.retain(|piece| matches!(&piece.feature.params, FeatureParams::River(river) if river.water));
        Waters { rivers, lakes: self.lakes_near(rect) }
    }

    fn river_water(&self, piece: &Piece<'_>, at: DVec2, ground: f64) -> Water {
        let [from, to] = piece.ends;
        let (outside, height, section) = piece.section_beside(at);
        let (heading, run) = (to - from).xz().normalize_and_length();
        let mut surface = height - FREEBOARD * section.depth_m - section.sunk_m;
        if piece.feature.fit.is_some() {
            // So that two rivers that share a surface give one number.
            surface = (surface * 1e4).round() / 1e4;
        }
        let offset = at - from.xz();
        let on = &piece.feature.centreline;
        let [first, last] = [0, on.line.len() - 1].map(|end| on.line[end].y - on.sections[end].sunk_m);
        let downstream = if first >= last { 1.0 } else { -1.0 };
        Water {
            surface,
            // It ends at its own width even where the ground beside it is lower.
            depth: (surface - ground).min(0.25 * self.layout.spacing_m - outside),
            place: DVec2::new(piece.along_m + offset.dot(heading), offset.dot(heading.perp())) * downstream,
            heading: heading * downstream,
            grade: (to.y - piece.sections[1].sunk_m - from.y + piece.sections[0].sunk_m).abs() / run.max(1e-9),
        }
    }

    /// The deepest of a river's water, the lakes' and the sea's. A lake reaches `shore` samples past its own.
    fn with_still(
        &self,
        river: Water,
        lakes: &[&Basin],
        sea: Option<f64>,
        shore: f64,
        at: DVec2,
        ground: f64,
    ) -> Water {
        let lakes = lakes.iter().filter(|lake| lake.touches(at, shore * self.layout.spacing_m));
        let still = lakes.map(|lake| lake.surface).chain(sea).reduce(f64::max);
        let still = still.map(|surface| Water { surface, depth: surface - ground, place: at, ..Water::NONE });
        still.filter(|still| still.depth > river.depth).unwrap_or(river)
    }

    /// The water at a place. `waters` must be those near it.
    pub(crate) fn water_among(&self, waters: &Waters<'_>, at: DVec2) -> Option<Water> {
        if waters.is_empty() && self.surface.water_level.is_none() {
            return None;
        }
        let ground = self.height_at(at)?;
        let nearest = waters.rivers.iter().map(|piece| (piece.beside(at).0, piece)).min_by(|a, b| a.0.total_cmp(&b.0));
        let river = nearest.map_or(Water::NONE, |(_, piece)| self.river_water(piece, at, ground));
        Some(self.with_still(river, &waters.lakes, self.surface.water_level, 1.0, at, ground))
    }

    /// The drawn height of the water's surface, where there is water. A river or a lake has none over a hole.
    pub(crate) fn water_at(&self, at: DVec2) -> Option<f64> {
        let waters = if self.is_hole_at(at)? {
            Waters::default()
        } else {
            self.waters_near(self.layout.samples_between(at, at))
        };
        let water = self.water_among(&waters, at)?;
        (water.depth > 0.0).then_some(if self.is_flattened { PLANE_M.into() } else { water.surface })
    }

    /// The water at each sample of `rect`, or an empty list if none is wet. The sea counts only `with_sea`.
    pub(crate) fn water_over(&self, rect: SampleRect, with_sea: bool) -> Vec<Water> {
        let waters = self.waters_near(rect);
        let sea = self.surface.water_level.filter(|_| with_sea);
        if waters.is_empty() && sea.is_none() {
            return Vec::new();
        }
        let mut nearest: Vec<(f64, Option<&Piece<'_>>)> = vec![(f64::MAX, None); rect.count()];
        for piece in &waters.rivers {
            for sample in self.around_piece(piece).within(rect).squares(1) {
                let slot = &mut nearest[rect.index_of(sample)];
                let outside = piece.beside(self.layout.position(sample)).0;
                *slot = if outside < slot.0 { (outside, Some(piece)) } else { *slot };
            }
        }
        let water = |((sample, ground), (_, piece)): ((_, f32), (f64, Option<&Piece<'_>>))| {
            let at = self.layout.position(sample);
            let ground = f64::from(ground);
            let river = piece.map_or(Water::NONE, |piece| self.river_water(piece, at, ground));
            let water = self.with_still(river, &waters.lakes, sea, 1.001, at, ground);
            if water.depth > 0.0 {
                return water;
            }
            // Where a coarse grid misses the rim, its mesh still needs the lake's height at a cell's dry corners.
            let beyond = self.with_still(water, &waters.lakes, None, 2.001, at, ground);
            Water { depth: beyond.depth.min(-1e-3), ..beyond }
        };
        let all: Vec<_> = rect.squares(1).zip(self.heights.read(rect)).zip(nearest).map(water).collect();
        if all.iter().any(|water| water.depth > 0.0) { all } else { Vec::new() }
    }
}
