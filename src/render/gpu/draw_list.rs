//! A frame's draw calls as data, sorted by phase.

use std::collections::BTreeMap;
use std::ops::Range;

use super::phase::Phase;
use super::pipelines::{Defs, Pipelines};

pub(crate) enum Geometry {
    /// This many vertices, in order.
    Vertices(u32),
    /// All the indices in a buffer.
    Indexed(wgpu::Buffer, wgpu::IndexFormat),
    /// This many of the first indices in a buffer of u32.
    FirstIndices(wgpu::Buffer, u32),
    /// These of the indices in a buffer of u16.
    SomeIndices(wgpu::Buffer, Range<u32>),
}

impl Geometry {
    pub(crate) fn corner_count(&self) -> u32 {
        match self {
            Self::Vertices(count) | Self::FirstIndices(_, count) => *count,
            Self::SomeIndices(_, range) => range.len() as u32,
            Self::Indexed(indices, format) => (indices.size() / u64::from(format.byte_size())) as u32,
        }
    }
}

/// One draw call.
pub(crate) struct Draw {
    /// The bind groups from 1 on.
    pub groups: Vec<wgpu::BindGroup>,
    pub buffers: Vec<wgpu::Buffer>,
    pub geometry: Geometry,
    pub instances: Range<u32>,
    /// In the shadow phase, the shadow map that it is drawn into.
    pub layer: usize,
}

impl Draw {
    /// One instance, with no buffer and no bind group of its own.
    pub(crate) fn new(geometry: Geometry) -> Self {
        Self { groups: Vec::new(), buffers: Vec::new(), geometry, instances: 0..1, layer: 0 }
    }

    /// The triangle of `lib/screen.wgsl`, which covers the picture.
    pub(crate) fn whole_screen(groups: Vec<wgpu::BindGroup>) -> Self {
        Self { groups, ..Self::new(Geometry::Vertices(3)) }
    }

    fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (index, group) in (1..).zip(&self.groups) {
            pass.set_bind_group(index, group, &[]);
        }
        for (slot, buffer) in (0..).zip(&self.buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        let corners = 0..self.geometry.corner_count();
        let (indices, format, corners) = match &self.geometry {
            Geometry::Vertices(_) => return pass.draw(corners, self.instances.clone()),
            Geometry::Indexed(indices, format) => (indices, *format, corners),
            Geometry::SomeIndices(indices, range) => (indices, wgpu::IndexFormat::Uint16, range.clone()),
            Geometry::FirstIndices(indices, _) => (indices, wgpu::IndexFormat::Uint32, corners),
        };
        pass.set_index_buffer(indices.slice(..), format);
        pass.draw_indexed(corners, 0, self.instances.clone());
    }
}

#[derive(Default)]
pub(crate) struct DrawList {
    /// By their phase and their layer.
    phases: BTreeMap<(Phase, usize), Vec<(wgpu::RenderPipeline, Draw)>>,
    /// Some draw has no pipeline yet, not even a simpler one.
    pub lacks_pipeline: bool,
    /// Some draw of a scene phase writes marks on its surface. Whoever adds such a draw sets this.
    pub has_surface_marks: bool,
}

impl DrawList {
    /// Adds a draw to the phase of its pipelines. Within a phase, draws run in the order in which they were added.
    pub(crate) fn add(&mut self, pipelines: &mut Pipelines, defs: Defs<'_>, draw: Draw) {
        if draw.geometry.corner_count() == 0 || draw.instances.is_empty() {
            return;
        }
        match pipelines.get(defs) {
            Some(pipeline) => self.phases.entry((pipelines.phase(), draw.layer)).or_default().push((pipeline, draw)),
            None => self.lacks_pipeline = true,
        }
    }

    pub(crate) fn has(&self, phase: Phase) -> bool {
        self.phases.contains_key(&(phase, 0))
    }

    /// The draw calls of all phases, and their triangles.
    pub(crate) fn totals(&self) -> [usize; 2] {
        let all = || self.phases.values().flatten();
        [all().count(), all().map(|(_, draw)| draw.geometry.corner_count() as usize / 3 * draw.instances.len()).sum()]
    }

    pub(super) fn record(&self, phase: Phase, layer: usize, pass: &mut wgpu::RenderPass<'_>) {
        pass.push_debug_group(phase.name());
        for (pipeline, draw) in self.phases.get(&(phase, layer)).into_iter().flatten() {
            pass.set_pipeline(pipeline);
            draw.record(pass);
        }
        pass.pop_debug_group();
    }
}
