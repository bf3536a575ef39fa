//! Where the edges of roads lie between the samples, and which way each road runs.

use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::stack::features::Piece;
use crate::terrain::weights::Mix;
use glam::IVec2;

/// The nearest edge of a road, as one sample has it. Lengths are in samples.
#[derive(Clone, Copy)]
pub(super) struct RoadEdge {
    /// It is negative on the road.
    pub outside: f32,
    pub shoulder: f32,
    /// The share of the sample that the road paints.
    pub paint: f32,
}

/// One sample's place on its nearest road. `lib/road.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct RoadTexel {
    /// In metres: along the road, to the right of its middle, and half of its width. That is 0 if no road is near.
    along: f32,
    across: f32,
    half_width: f32,
    class: u8,
    /// In 255ths: how far the paint here is the road's own, and not from a brush or another feature.
    trust: u8,
    /// In centimetres.
    shoulder: u16,
}

impl Terrain {
    /// A texel for each sample of `rect`, unless there are no roads. `mix_at` gives a sample's paint.
    pub(super) fn road_texels(
        &self,
        roads: &[Piece<'_>],
        rect: SampleRect,
        mix_at: impl Fn(IVec2) -> Mix,
    ) -> Vec<RoadTexel> {
        let mut nearest = vec![(f64::MAX, 0); if roads.is_empty() { 0 } else { rect.count() }];
        for (index, piece) in roads.iter().enumerate() {
            for sample in self.around_piece(piece).within(rect).squares(1) {
                let slot = &mut nearest[rect.index_of(sample)];
                let outside_m = piece.beside(self.layout.position(sample)).0;
                *slot = if outside_m < slot.0 { (outside_m, index) } else { *slot };
            }
        }
        let texel = |(sample, (outside_m, index)): (IVec2, (f64, usize))| {
            let piece = &roads[index];
            let class = piece.feature.params.class().filter(|_| outside_m < f64::MAX)?;
            let at = self.layout.position(sample);
            let (along_m, across_m) = piece.frame_at(at)?;
            let shoulder = piece.feature.params.drawn_shoulder();
            let misfit = (mix_at(sample).share(class) - shoulder.paint_at(outside_m)).abs();
            Some(RoadTexel {
                along: along_m as f32,
                across: across_m as f32,
                half_width: piece.section_beside(at).2.half_width_m as f32,
                class,
                trust: ((1.0 - 4.0 * misfit) * 255.0) as u8,
                shoulder: (shoulder.inside.min(shoulder.outside) * 100.0) as u16,
            })
        };
        rect.squares(1).zip(nearest).map(|it| texel(it).unwrap_or_default()).collect()
    }

    /// The edges of those roads that paint `class`, if any does.
    pub(super) fn road_edges(&self, roads: &[Piece<'_>], class: u8, rect: SampleRect) -> Option<Grid<RoadEdge>> {
        let mut roads = roads.iter().filter(|piece| piece.feature.params.class() == Some(class)).peekable();
        roads.peek()?;
        let far = RoadEdge { outside: f32::MAX, shoulder: 0.0, paint: 0.0 };
        let mut edges = Grid { size: rect.size(), samples: vec![far; rect.count()] };
        let in_samples = |metres: f64| (metres / self.layout.spacing_m) as f32;
        for piece in roads {
            let shoulder = piece.feature.params.drawn_shoulder();
            for sample in self.around_piece(piece).within(rect).squares(1) {
                let (outside_m, _) = piece.beside(self.layout.position(sample));
                let edge = &mut edges.samples[rect.index_of(sample)];
                if in_samples(outside_m) < edge.outside {
                    edge.outside = in_samples(outside_m);
                    edge.shoulder = in_samples(shoulder.inside.min(shoulder.outside));
                    edge.paint = shoulder.paint_at(outside_m);
                }
            }
        }
        Some(edges)
    }
}
