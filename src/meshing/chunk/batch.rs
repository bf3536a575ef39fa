//! The scattered instances of one species in one chunk.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, Quat, Vec2, Vec3Swizzles};

use crate::grid::Layout;
use crate::space::Bounds;
use crate::terrain::scatter::{Planted, VARIANTS};
use crate::terrain::surface_settings::Species;

/// `Planted` in `lib/planted.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct ScatterInstance {
    cell: IVec2,
    beyond: Vec2,
    height: f32,
    pub size: f32,
    rotation: [f32; 4],
    pub coverage: f32,
    tint: f32,
    spread: f32,
}

impl ScatterInstance {
    fn of(layout: &Layout, species: &Species, planted: &Planted) -> Self {
        Self {
            cell: planted.cell,
            beyond: (layout.to_grid(planted.at.xz()) - planted.cell.as_dvec2()).as_vec2(),
            height: planted.at.y as f32,
            size: planted.size as f32,
            rotation: planted.rotation.as_quat().into(),
            coverage: 1.0,
            // The tints of those that it stands for even out.
            tint: (f32::from(planted.luck) / 32768.0 - 1.0) * species.tint.unwrap_or(1.0) as f32 / planted.spread,
            spread: planted.spread,
        }
    }

    /// Where a point of its model is, in the terrain's frame.
    pub(crate) fn place_of(&self, layout: &Layout, point: DVec3) -> DVec3 {
        let origin = layout.position(self.cell) + self.beyond.as_dvec2() * layout.spacing_m;
        let offset = Quat::from_array(self.rotation) * point.as_vec3() * self.size;
        DVec3::Y.with_xz(origin).with_y(self.height.into()) + offset.as_dvec3()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InstanceBatch {
    pub model: String,
    /// Sorted by their variant.
    pub instances: Vec<ScatterInstance>,
    /// Where each variant's instances start, and where the last one's end.
    starts: [u32; VARIANTS + 1],
    /// In terrain-local metres.
    pub bounds: Bounds,
    /// The scale of its largest instance.
    pub largest: f64,
    /// The most that any of them is widened by. A batch with such clumps is never drawn as meshes.
    pub widest: f64,
}

impl InstanceBatch {
    pub(crate) fn new(layout: &Layout, species: &Species, planted: &[Planted]) -> Option<Self> {
        let mut instances = Vec::with_capacity(planted.len());
        let starts = std::array::from_fn(|variant| {
            let start = instances.len() as u32;
            let own = planted.iter().filter(|it| it.variant_among(VARIANTS) == variant);
            instances.extend(own.map(|it| ScatterInstance::of(layout, species, it)));
            start
        });
        let largest = planted.iter().map(|it| it.size).fold(0.0, f64::max);
        let feet = Bounds::of(planted.iter().map(|it| it.ground - DVec3::Y * species.sink.unwrap_or(0.0) * it.size))?;
        let widest = f64::from(planted.iter().map(|it| it.spread).fold(1.0, f32::max));
        for instance in instances.iter_mut().filter(|_| widest > 1.0) {
            instance.coverage = 0.0;
        }
        // Variants differ a little, and a leaning one reaches further.
        let reach_m = 1.2 * largest * species.height.abs().hypot(species.radius * widest);
        Some(Self {
            model: species.model.clone(),
            instances,
            starts,
            bounds: Bounds::around(feet.centre(), feet.half() + reach_m),
            largest,
            widest,
        })
    }

    /// The instances that have one of `count` shapes, which is one or all of the variants.
    pub(crate) fn range_of(&self, shape: usize, count: usize) -> Range<u32> {
        if count == 1 { 0..self.starts[VARIANTS] } else { self.starts[shape]..self.starts[shape + 1] }
    }
}
