//! Makes a feature of a live stack part of the base.

use crate::terrain::scatter::model_of;
use std::sync::Arc;

use super::heights::raised;
use super::pending::worked_out;
use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::{DEPOSIT, FLOW, Owned};
use crate::terrain::stack::Layer;
use crate::terrain::stack::features::{Feature, Output};

impl Terrain {
    /// The base gets what the feature did to the heights and the paint, and its plants become hand-planted ones. The
    /// ground stays as it is: the top layers make up for the change of order.
    pub(crate) fn bake_live(&mut self, feature: &Feature, others: &Arc<[Feature]>) {
        self.derive();
        let old = self.clone();
        let Some(index) = old.features().iter().position(|it| it.id == feature.id) else { return };
        let pieces = old.pieces_of(old.footprint_of(feature), 0);
        let mut base = old.layer(Layer::Base);
        if feature.makes(Output::Heights) {
            for (piece, samples) in worked_out("Baking", &pieces, |piece| old.base_with(index, piece)) {
                old.write_ground(&mut base.heights, piece, &Grid { size: piece.size(), samples });
            }
        }
        if feature.makes(Output::Paint) {
            for (piece, samples) in worked_out("Baking", &pieces, |piece| old.painted(piece, |it| it == index)) {
                base.write_mixes_on_ground(piece, &Grid { size: piece.size(), samples });
            }
        }
        if feature.makes(Output::Plants) {
            let pieces = old.pieces_of([feature.rect(&old.layout).grown(1)], 0);
            for (_, plants) in worked_out("Baking", &pieces, |cells| old.grown_in(cells)) {
                let own = plants.into_iter().filter(|plant| plant.entry == index);
                self.scatter.add(own.map(|plant| (plant.tile, plant.model, plant.instance)));
            }
        }
        self.keep_in_layer(Layer::Base, &old, &base);
        if feature.is_hydraulic() {
            for (channel, kind) in [(FLOW, Owned::Drained), (DEPOSIT, Owned::Settled)] {
                for &piece in &pieces {
                    old.write_ground(self.channel_mut(channel), piece, &old.maps.owned(kind, feature.key).grid(piece));
                }
            }
        }
        self.set_features(others);
        self.derive();
        // Heights first, since the paint follows them.
        self.edit(Layer::Sculpt, |ground| {
            for rect in old.heights.changes_since(&ground.heights, &old) {
                ground.heights.copy_from(&old.heights, rect);
            }
        });
        self.derive();
        self.edit(Layer::Sculpt, |ground| {
            for rect in old.paint_changes_since(ground) {
                ground.write_mixes(rect, &old.mixes(rect).samples);
            }
        });
        self.derive();
        // Nor may the biomes grow into the room that it took.
        let now = self.clone();
        for tile in now.scatter.changes_since(&old.scatter) {
            for plot in now.scatter.plots(tile).filter(|plot| plot.is_grown()) {
                let was = old
                    .scatter
                    .plots(tile)
                    .find(|it| it.model == plot.model)
                    .map(|it| it.instances)
                    .unwrap_or_default();
                let new = Vec::from_iter(plot.instances.iter().copied().filter(|it| was.binary_search(it).is_err()));
                self.keep_away(model_of(&plot.model), plot.tile, &new);
            }
        }
    }

    /// The base's heights, with what the feature at `index` adds to those beneath it.
    fn base_with(&self, index: usize, rect: SampleRect) -> Vec<f32> {
        let [base, beneath, above] = [0, index, index + 1].map(|count| self.heights_beneath(count, rect));
        let sum = |((base, beneath), above): ((f32, f32), f32)| {
            if base == beneath { above } else { raised(base, f64::from(above) - f64::from(beneath)) }
        };
        base.into_iter().zip(beneath).zip(above).map(sum).collect()
    }
}
