//! Natural ground from a seed.
//!
//! A height depends only on its place, so any two windows agree and the ground goes on for ever.
//! Shapes are worked out with `size_m` as the unit of length and `height_m` as the unit of height.

mod lanes;
mod noise;
mod shapes;
mod simplex;
mod stripes;

use glam::{DVec2, ivec2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::{Grid, Layout, SampleRect};
use lanes::{LANES, each};
use noise::Noise;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Landform {
    Hills,
    Mountains,
    Island,
    Dunes,
    Valley,
    Canyon,
    Mesas,
}

impl Landform {
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::Hills, "Hills"),
        (Self::Mountains, "Mountains"),
        (Self::Valley, "Valley"),
        (Self::Island, "Island"),
        (Self::Canyon, "Canyon"),
        (Self::Mesas, "Mesas"),
        (Self::Dunes, "Dunes"),
    ];

    /// The size and height in metres that suit a terrain whose shorter side is `extent_m`.
    pub(crate) fn usual(self, extent_m: f64) -> (f64, f64) {
        let (share, most_m, steepness) = match self {
            Self::Hills => (0.4, 1500.0, 0.14),
            Self::Mountains => (0.6, 6000.0, 0.3),
            Self::Island => (1.0, f64::INFINITY, 0.15),
            Self::Dunes => (0.14, 300.0, 0.14),
            Self::Valley => (1.0, 8000.0, 0.3),
            Self::Canyon => (0.7, 4000.0, 0.15),
            Self::Mesas => (0.5, 3000.0, 0.14),
        };
        let size_m = (extent_m * share).min(most_m);
        (size_m, (size_m * steepness).min(3000.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LandformParams {
    pub kind: Landform,
    pub seed: u64,
    /// The distance from one hill, massif or dune to the next. For an island, it is the width of the sea floor.
    pub size_m: f64,
    pub height_m: f64,
    /// Where its pattern starts, so that a crop does not shift it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub origin: DVec2,
}

fn is_zero(at: &DVec2) -> bool {
    *at == DVec2::ZERO
}

impl LandformParams {
    pub(crate) fn heights(&self, layout: &Layout, rect: SampleRect) -> Grid<f32> {
        if rect.count() == 0 {
            return Grid { size: rect.size(), samples: Vec::new() };
        }
        let noise = Noise::new(self.seed);
        let shape = match self.kind {
            Landform::Hills => shapes::hills,
            Landform::Mountains => shapes::mountains,
            Landform::Island => shapes::island,
            Landform::Dunes => shapes::dunes,
            Landform::Valley => shapes::valley,
            Landform::Canyon => shapes::canyon,
            Landform::Mesas => shapes::mesas,
        };
        let mut samples = vec![0.0; rect.count()];
        samples.par_chunks_mut(rect.size().x as usize).enumerate().for_each(|(z, row)| {
            for (run, x) in row.chunks_mut(LANES).zip((0..).step_by(LANES)) {
                let first = rect.min + ivec2(x, z as i32);
                let at = each(|lane| (layout.position(first + ivec2(lane as i32, 0)) - self.origin) / self.size_m);
                for (sample, height) in run.iter_mut().zip(shape(&noise, &at)) {
                    *sample = (height * self.height_m) as f32;
                }
            }
        });
        Grid { size: rect.size(), samples }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: [Landform; 4] = [Landform::Hills, Landform::Mountains, Landform::Island, Landform::Dunes];

    fn square(size_m: f64, spacing_m: f64) -> Layout {
        Layout::new(DVec2::splat(size_m), spacing_m, 64.0).unwrap()
    }

    fn usual(kind: Landform, seed: u64) -> LandformParams {
        let (size_m, height_m) = kind.usual(1024.0);
        LandformParams { kind, seed, size_m, height_m, origin: DVec2::ZERO }
    }

    #[test]
    fn a_place_has_one_height_in_any_window_of_any_terrain() {
        let small = square(256.0, 16.0);
        let large = square(512.0, 16.0);
        for natural in KINDS.map(|kind| usual(kind, 3)) {
            assert_eq!(natural.heights(&small, small.rect().grown(8)), natural.heights(&large, large.rect()));
        }
    }

    #[test]
    fn heights_span_about_the_height_asked_for_and_follow_the_seed() {
        let layout = square(1024.0, 16.0);
        for kind in KINDS {
            let [one, other] = [1, 1 << 40 | 1].map(|seed| usual(kind, seed).heights(&layout, layout.rect()));
            let [low, high] = one.range().map(|height| f64::from(height) / kind.usual(1024.0).1);
            assert!((-0.16..0.2).contains(&low) && (0.6..1.3).contains(&high), "{kind:?}: {low} to {high}");
            assert!(one != other);
        }
    }

    #[test]
    fn an_island_stands_in_open_sea() {
        let layout = square(1024.0, 32.0);
        for seed in 0..20 {
            let heights =
                LandformParams { height_m: 100.0, ..usual(Landform::Island, seed) }.heights(&layout, layout.rect());
            assert!(heights.at(ivec2(16, 16)) > 20.0);
            let mut border = (0..33).flat_map(|along| [(along, 0), (along, 32), (0, along), (32, along)]);
            assert!(border.all(|at| heights.at(at.into()) == -15.0));
        }
    }

    /// Levels keep the seed, so a change here reshapes ground that people have saved.
    #[test]
    fn each_landform_keeps_its_recorded_height() {
        let layout = square(1024.0, 1.0);
        let rect = SampleRect { min: ivec2(400, 570), max: ivec2(401, 571) };
        assert_eq!(
            KINDS.map(|kind| usual(kind, 1).heights(&layout, rect).samples[0]),
            [19.394598, 32.71091, 62.724342, 10.0170965]
        );
    }
}
