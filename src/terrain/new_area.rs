//! The ground of a new area.

use glam::IVec2;

use super::generate::landform::LandformParams;
use crate::grid::{AreaKey, Grid};
use crate::terrain::Terrain;
use crate::terrain::channels::Channel;
use crate::terrain::noise::ease;
use crate::terrain::stack::Layer;

/// Samples over which the old ground's edge gives way.
const BLEND: f64 = 160.0;

impl Terrain {
    /// Gives heights to what it has of an area and `before` had not. They continue the natural base, or else
    /// level out from the edges beside them. No sample that was there changes.
    pub(crate) fn grow(&mut self, before: &Self, key: AreaKey, natural: Option<LandformParams>) {
        let rect = key.cells().corners();
        let layout = self.layout;
        let olds: Vec<_> = before.parts_in(rect).into_iter().map(|part| part.moved(-rect.min)).collect();
        let base = before.layer(Layer::Base);
        let old = base.heights.grid(rect);
        let sculpt = before.stack.as_ref().map(|stack| stack.layers.sculpt.grid(rect));
        let edge = |at: IVec2| f64::from(old.at(at)) + sculpt.as_ref().map_or(0.0, |sculpt| sculpt.at(at));
        let new = natural.map(|natural| natural.heights(&layout, rect)).unwrap_or_else(|| {
            let (sum, count) = olds
                .iter()
                .flat_map(|part| part.squares(1))
                .fold((0.0, 0.0), |(sum, count), at| (sum + edge(at), count + 1.0));
            Grid::from_fn(rect.size(), |_| if count > 0.0 { (sum / count) as f32 } else { base.heights.blank() })
        });
        let height = |at: IVec2| {
            let mut sum = 0.0;
            let mut weights = 1e-30;
            for part in &olds {
                let distance = part.nearest(at).as_dvec2().distance(at.as_dvec2());
                if distance == 0.0 {
                    return old.at(at);
                }
                // The further out, the more of the edge is averaged, or its bumps would be drawn out into stripes.
                let beside = |step: i32| part.nearest(at + (step as f64 * distance / 6.0) as i32);
                let gap = (-4..=4).map(beside).map(|on| edge(on) - f64::from(new.at(on))).sum::<f64>() / 9.0;
                sum += gap * ease(1.0 - distance / BLEND) / (distance * distance);
                weights += 1.0 / (distance * distance);
            }
            (f64::from(new.at(at)) + sum / weights) as f32
        };
        // An area that was here once may have left samples behind.
        let mut channels = self.channels();
        channels.refill(rect, &before.parts_in(rect), |channel| channel.default_bytes().repeat(rect.count()));
        channels.get_mut(Channel::Base).as_map_mut().write_changed(rect, &Grid::from_fn(rect.size(), height).samples);
        self.set_channels(channels, &self.maps.channels(), vec![rect], &self.features().into());
    }
}
