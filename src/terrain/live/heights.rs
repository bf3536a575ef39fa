//! The first pass: heights.

use glam::Vec3Swizzles;

use super::mask::MaskReader;
use super::surroundings::Surroundings;
use crate::grid::{Grid, SampleRect, TileMap};
use crate::terrain::Terrain;
use crate::terrain::channels::Owned;
use crate::terrain::stack::features::{Cover, Feature, FeatureParams, Output};
use crate::terrain::weights::Mix;

/// The heights that the lowest `count` features leave.
pub(super) struct Start {
    pub count: usize,
    pub heights: TileMap<f32>,
}

/// A height that is not raised keeps its bits.
pub(super) fn raised(height: f32, by: f64) -> f32 {
    if by == 0.0 { height } else { (f64::from(height) + by) as f32 }
}

impl Terrain {
    /// The working features that make an output, each with its index.
    pub(super) fn makers(&self, output: Output) -> impl Iterator<Item = (usize, &Feature)> + Clone {
        self.features().iter().enumerate().filter(move |(_, feature)| feature.enabled && feature.makes(output))
    }

    /// How many samples around a place the first pass reads the base and the layers.
    pub(super) fn reach_of_heights(&self) -> i32 {
        self.makers(Output::Heights).map(|(_, feature)| feature.reach(&self.layout)).sum()
    }

    pub(super) fn base(&self) -> Start {
        Start { count: 0, heights: self.stack.as_ref().map_or(&self.heights, |stack| &stack.layers.base).clone() }
    }

    /// The paint beneath the stack.
    pub(super) fn base_mixes(&self, rect: SampleRect) -> Vec<Mix> {
        let Some(stack) = &self.stack else { return self.mixes(rect).samples };
        Grid::mixed(&stack.layers.paint.grid(rect), &stack.layers.weights.grid(rect)).samples
    }

    /// The heights of `rect` after the lowest `count` features.
    pub(crate) fn heights_beneath(&self, count: usize, rect: SampleRect) -> Vec<f32> {
        self.shaped_from(&self.base(), rect, |index, _| index < count)
    }

    /// As [`Self::heights_beneath`], without the roads and the rivers.
    pub(crate) fn land_beneath(&self, count: usize, rect: SampleRect) -> Vec<f32> {
        self.shaped_from(&self.base(), rect, |index, feature| index < count && !feature.kind.is_in_network())
    }

    /// The heights of `rect` with the entries, and without the roads and other drawn features.
    pub(crate) fn heights_of_entries(&self, rect: SampleRect) -> Vec<f32> {
        self.shaped_from(&self.base(), rect, |_, feature| feature.kind.is_entry())
    }

    /// The heights of `rect`, row by row, after those of the features above `start` that `counts` picks.
    pub(super) fn shaped_from(
        &self,
        start: &Start,
        rect: SampleRect,
        counts: impl Fn(usize, &Feature) -> bool,
    ) -> Vec<f32> {
        let makers = self.makers(Output::Heights).filter(|&(index, it)| index >= start.count && counts(index, it));
        // Each mask spoils as many samples at the window's edge as it reaches.
        let reach = makers.clone().map(|(_, feature)| feature.reach(&self.layout)).sum();
        let window = rect.grown(reach).within(self.layout.rect());
        let mut ground = Surroundings::new(self, window, start.heights.read(window));
        let (mut covers, mut beds) = (Vec::new(), Vec::new());
        for (index, feature) in makers.filter(|(_, feature)| feature.may_reach(&self.layout, window)) {
            if !feature.kind.is_entry() {
                covers.resize(window.count(), Cover::default());
                feature.shape(&self.layout, window, &mut ground.heights, &mut covers, &mut beds);
            } else if let Some(rises) = self.rises_of(feature, window) {
                let mixes = if feature.mask.only.class.is_some() { self.base_mixes(window) } else { Vec::new() };
                let shares = MaskReader::new(self, index, &ground, window).shares(&mixes);
                for ((height, rise), share) in ground.heights.iter_mut().zip(rises).zip(shares) {
                    *height = raised(*height, rise * f64::from(share));
                }
            }
        }
        if window == rect {
            return ground.heights;
        }
        Grid { size: window.size(), samples: ground.heights }.window(rect.moved(-window.min)).samples
    }

    /// What an entry adds to each sample of `rect` before its mask, unless that is known to be nothing.
    fn rises_of(&self, entry: &Feature, rect: SampleRect) -> Option<Vec<f64>> {
        let widened = |heights: Vec<f32>| heights.into_iter().map(f64::from).collect();
        match &entry.params {
            FeatureParams::Landform(landform) => {
                Some(widened(landform.with_origin(entry.mask.origin.0).heights(&self.layout, rect).samples))
            }
            FeatureParams::Erosion(_) => Some(widened(self.maps.owned(Owned::Worn, entry.key).read(rect))),
            FeatureParams::Sculpt(_) => Some(self.maps.owned(Owned::Raised, entry.key))
                .filter(|it| !it.is_blank_in(rect))
                .map(|it| it.read(rect)),
            FeatureParams::Copy(copy) => {
                let (ground, reading) = (copy.ground.as_ref()?, copy.reading());
                let place = |sample| reading.rotate(self.layout.position(sample) - entry.points[0].xz());
                Some(rect.squares(1).map(|sample| copy.height.0 * ground.relief_at(place(sample))).collect())
            }
            _ => None,
        }
    }
}
