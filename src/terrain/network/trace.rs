//! Follows the ground's own flow from a place, for a new river.

use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::flood::{Flood, MOST_SAMPLES};
use super::nearest_piece;
use super::route::simplified;
use crate::grid::{SampleRect, TileKey};
use crate::terrain::Terrain;
use crate::terrain::stack::features::FeatureKind;

/// It ends in water that is this deep.
const DEPTH_M: f64 = 0.25;
/// The samples to each side over which its steps along the grid are smoothed away.
const SMOOTHING: usize = 4;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TraceError {
    #[error("is not on the terrain")]
    OffGround,
    #[error("is already at the water or the edge that it would run to")]
    TooShort,
    #[error("drains to no water and no edge within {MOST_SAMPLES} samples")]
    Endless,
}

impl Terrain {
    /// The place one sample's length down the slope, and its sample, unless the ground does not fall that way.
    fn step_downhill(&self, at: DVec2) -> Option<(DVec2, IVec2)> {
        let next = at + self.normal_at(at)?.xz().try_normalize()? * self.layout.spacing_m;
        (self.height_at(next)? < self.height_at(at)? - 1e-4).then_some((next, self.nearest_sample(next)?))
    }

    /// The way that water takes to a lake, a river, the sea or the ground's edge. From a lake, it is its outlet.
    pub(crate) fn trace_flow(&self, from: DVec2, width_m: f64) -> Result<Vec<DVec2>, TraceError> {
        let start = self.nearest_sample(from).ok_or(TraceError::OffGround)?;
        let lakes = self.lakes_near(SampleRect { min: start, max: start + 1 });
        let source = lakes.into_iter().find(|lake| lake.touches(from, self.layout.spacing_m));
        let is_in_source =
            |sample| source.is_some_and(|it| it.touches(self.layout.position(sample), 1.001 * self.layout.spacing_m));
        let read = |rect: SampleRect| self.heights.read(rect);
        let mut waters = HashMap::new();
        let mut is_in_water = |sample| {
            let tile = TileKey::of(sample);
            let rect = tile.rect().within(self.layout.rect());
            let all = waters.entry(tile.0).or_insert_with(|| self.water_over(rect, true));
            let is_lower = |surface| source.is_none_or(|lake| surface < lake.surface - 0.01);
            all.get(rect.index_of(sample)).is_some_and(|water| water.depth > DEPTH_M && is_lower(water.surface))
        };
        let mut way = vec![start];
        // Steps between neighbours would lean toward the diagonals, so on open slopes it follows the gradient itself.
        let mut at = self.layout.position(start);
        while let Some((next, sample)) = self.step_downhill(at).filter(|_| source.is_none() && way.len() < MOST_SAMPLES)
            && !is_in_water(sample)
        {
            at = next;
            way.extend(Some(sample).filter(|sample| way.last() != Some(sample)));
        }
        let mut flood = Flood::new(self, &read);
        flood.start_at(way.pop().unwrap_or(start));
        let mut reached = std::iter::from_fn(|| flood.advance()).take(MOST_SAMPLES);
        let end = reached.find(|&(sample, _, is_on_edge)| is_on_edge || is_in_water(sample));
        let onward = flood.way_to(end.ok_or(TraceError::Endless)?.0);
        // The way out of a hollow may be the way that it came in.
        let is_beside = |a: &IVec2, b: &IVec2| (a - b).abs().max_element() <= 1;
        let parting =
            onward.iter().take_while(|step| way.iter().rev().take(onward.len()).any(|it| is_beside(it, step))).count();
        let onward = &onward[parting.saturating_sub(1)..];
        way.truncate(way.iter().position(|it| is_beside(it, &onward[0])).map_or(way.len(), |index| index + 1));
        way.extend(onward);
        way.dedup();
        // An outlet begins a little inside the shore.
        let shore = way.iter().rposition(|&sample| is_in_source(sample)).unwrap_or(0);
        way.drain(..shore.saturating_sub((width_m / self.layout.spacing_m) as usize));

        let mean = |index: usize| {
            let reach = SMOOTHING.min(index).min(way.len() - 1 - index);
            let around = way[index - reach..=index + reach].iter().map(|&sample| self.layout.position(sample));
            around.sum::<DVec2>() / (2 * reach + 1) as f64
        };
        let mut line = Vec::from_iter((0..way.len()).map(mean));
        let mouth = line[line.len() - 1];
        let rivers =
            self.features().iter().filter(|it| it.enabled && it.kind == FeatureKind::River).map(|it| &it.centreline);
        let mut passes = rivers.filter_map(|on| Some((on, nearest_piece(on, 0..on.line.len() - 1, mouth)?)));
        if let Some((on, pass)) = passes.find(|(on, pass)| pass.distance <= pass.section(on).half_width_m) {
            line.pop();
            line.push(pass.place(on).xz());
        }
        let line = simplified(&line, (width_m / 5.0).max(0.5 * self.layout.spacing_m), 8.0 * width_m);
        let length_m: f64 = line.array_windows().map(|[from, to]| from.distance(*to)).sum();
        if length_m < width_m { Err(TraceError::TooShort) } else { Ok(line) }
    }
}
