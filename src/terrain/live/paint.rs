//! The second pass: paint. It judges the finished heights, wherever in the stack an entry is.

use glam::Vec3Swizzles;

use super::mask::MaskReader;
use super::surroundings::Surroundings;
use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::{DEPOSIT, Owned};
use crate::terrain::generate::conditions::Measure;
use crate::terrain::generate::erosion;
use crate::terrain::generate::paint_rules::{Rule, RulePainter, RuleSite};
use crate::terrain::stack::features::{Cover, Feature, FeatureParams, Output};
use crate::terrain::weights::{Mix, PartialPaint};

impl Terrain {
    /// How many samples around a place the makers of paint or of plants read the finished heights.
    pub(super) fn reach_of(&self, output: Output) -> i32 {
        self.makers(output).map(|(_, feature)| feature.reach(&self.layout)).max().unwrap_or(0)
    }

    /// The paint of `rect`, row by row, after the features that `counts` picks.
    pub(super) fn painted(&self, rect: SampleRect, counts: impl Fn(usize) -> bool) -> Vec<Mix> {
        let mut mixes = self.base_mixes(rect);
        let ground = Surroundings::finished(self, rect, self.reach_of(Output::Paint));
        // Drawn features that follow each other make one cover, as they do without entries.
        let mut covers = Vec::new();
        let lay = |covers: &mut Vec<Cover>, mixes: &mut [Mix]| {
            for (mix, cover) in mixes.iter_mut().zip(covers.drain(..)) {
                *mix = cover.over(*mix);
            }
        };
        let mut beds = Vec::new();
        for (index, feature) in self.makers(Output::Paint).filter(|&(index, _)| counts(index)) {
            if feature.kind.is_entry() {
                lay(&mut covers, &mut mixes);
            }
            if !feature.may_reach(&self.layout, rect) {
                continue;
            }
            if feature.kind.is_entry() {
                self.paint_entry(index, &ground, rect, &mut mixes);
            } else {
                covers.resize(rect.count(), Cover::default());
                feature.shape(&self.layout, rect, &mut vec![0.0; rect.count()], &mut covers, &mut beds);
            }
        }
        lay(&mut covers, &mut mixes);
        mixes
    }

    /// The paint of `rect` beneath the top layer's.
    pub(super) fn painted_by_stack(&self, rect: SampleRect) -> Vec<Mix> {
        let mut mixes = self.painted(rect, |_| true);
        if let Some(stack) = self.stack.as_ref().filter(|stack| !stack.layers.overpainted.is_blank_in(rect)) {
            let own = self.base_mixes(rect).into_iter().zip(stack.layers.overpainted.read(rect));
            for (mix, (own, _)) in mixes.iter_mut().zip(own).filter(|(_, (_, hides_stack))| *hides_stack != 0) {
                *mix = own;
            }
        }
        mixes
    }

    pub(super) fn finished_paint(&self, rect: SampleRect) -> Vec<Mix> {
        let mut mixes = self.painted_by_stack(rect);
        if let Some(stack) = self.stack.as_ref().filter(|stack| !stack.layers.overpaint.is_blank_in(rect)) {
            for (mix, over) in mixes.iter_mut().zip(stack.layers.overpaint.read(rect)) {
                *mix = PartialPaint(over).over(*mix);
            }
        }
        mixes
    }

    fn paint_entry(&self, index: usize, ground: &Surroundings, rect: SampleRect, mixes: &mut [Mix]) {
        let entry: &Feature = &self.features()[index];
        let layer = self.maps.owned::<u64>(Owned::Painted, entry.key);
        if entry.kind.is_layer() && layer.is_blank_in(rect) {
            return;
        }
        let mask = MaskReader::new(self, index, ground, rect);
        let shares = mask.shares(mixes);
        let mut lay = |painted: &dyn Fn(glam::IVec2, Mix) -> Mix| {
            for ((sample, mix), &share) in rect.squares(1).zip(&mut *mixes).zip(&shares).filter(|it| *it.1 > 0.0) {
                *mix = if share >= 1.0 { painted(sample, *mix) } else { mix.toward(painted(sample, *mix), share) };
            }
        };
        match &entry.params {
            FeatureParams::PaintRules(rules) => {
                let painter = rules.painter();
                lay(&|sample, mix| {
                    let place = rules.place_of(self.layout.position(sample));
                    let [flow, deposit] = mask.wear_at(sample);
                    let (height, gradient) = (ground.height(sample), ground.gradient(sample));
                    painter.painted(mix, &RuleSite { place, height, gradient, flow, deposit })
                });
            }
            FeatureParams::Copy(copy) => {
                let Some(copied) = &copy.ground else { return };
                let reading = copy.reading();
                lay(&|sample, _| copied.mix_at(reading.rotate(self.layout.position(sample) - entry.points[0].xz())));
            }
            _ => {
                let layer = layer.read(rect);
                lay(&|sample, mix| PartialPaint(layer[rect.index_of(sample)]).over(mix));
            }
        }
    }

    /// Whether hydraulic erosion has left a map of deposit, be it by an op or as an entry.
    pub(crate) fn has_deposit(&self) -> bool {
        self.maps.get(DEPOSIT).is_some() || self.features().iter().any(|it| it.enabled && it.is_hydraulic())
    }

    /// Erosion's flow map if there is one, and else that of the ground in and about `rect` as it is.
    pub(crate) fn flow(&self, rect: SampleRect) -> Grid<u8> {
        if self.has_flow_beneath(usize::MAX) {
            return self.wear_map(Measure::Flow, None, rect);
        }
        let around = rect.grown(256).within(self.layout.rect());
        erosion::drainage(&self.filled(&self.heights, around)).window(rect.moved(-around.min))
    }

    /// The `paint` of `rect` after rules that are run once, and are no entry.
    pub(crate) fn painted_by(&self, rect: SampleRect, paint: &Grid<Mix>, rules: &[Rule], ragged: f64) -> Grid<Mix> {
        let ground = Surroundings::finished(self, rect, 1);
        let flow = rules.iter().any(|rule| !rule.flow.is_open()).then(|| self.flow(rect));
        let maps = [flow, Some(self.wear_map(Measure::Deposit, None, rect))];
        let painter = RulePainter::new(rules, ragged, self.layout.spacing_m, RulePainter::usual_patch(&self.layout));
        Grid::from_fn(rect.size(), |offset| {
            let sample = rect.min + offset;
            let [flow, deposit] =
                maps.each_ref().map(|map| map.as_ref().map_or(0.0, |it| f64::from(it.at(offset)) / 255.0));
            let (height, gradient) = (ground.height(sample), ground.gradient(sample));
            painter.painted(paint.at(offset), &RuleSite { place: sample.as_dvec2(), height, gradient, flow, deposit })
        })
    }
}
