//! Chunk meshes, built on the CPU from a copy of the terrain.

pub(crate) mod batch;
pub(crate) mod extras;

use std::collections::BTreeSet;

use glam::{IVec2, Vec2, ivec2};

pub(crate) use extras::{CliffVertex, WaterVertex};

use crate::grid::{Layout, SampleRect};
use crate::terrain::query::surface::OPENNESS_REACH;
use crate::terrain::{SlopeClass, Terrain};

/// How many samples away a class can change the shape of a cliff, or the shading beside it.
const CLIFF_REACH: i32 = 4;

/// A chunk's column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChunkKey(pub [i32; 2]);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct ChunkVertex {
    pub height: f32,
    pub gradient: [f32; 2],
    /// From the lowest byte up: column and row within the chunk, openness in 255ths, slope class.
    pub packed: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChunkMesh {
    pub key: ChunkKey,
    /// The level of detail. Its samples are 2 to this power apart, and `rect` counts in those.
    pub level: u8,
    /// The samples that it has a vertex for.
    pub rect: SampleRect,
    pub height_range: [f32; 2],
    pub vertices: Vec<ChunkVertex>,

    pub extras: extras::ChunkExtras,
}

impl Layout {
    /// The number of quads along a mesh's side. It is the chunk's, unless that would mean a flood of draw calls or a
    /// huge rebuild for each dab, or it could not be halved.
    pub(crate) fn mesh_quads(&self) -> i32 {
        if (32..=128).contains(&self.chunk_quads) && self.chunk_quads % 2 == 0 { self.chunk_quads } else { 64 }
    }

    /// The chunks that have a vertex on one of these samples.
    fn chunks_on(&self, samples: SampleRect) -> impl Iterator<Item = ChunkKey> + use<> {
        let cells = SampleRect { min: samples.min - 1, max: samples.max }.within(self.cells);
        cells.squares(self.mesh_quads()).map(|square| ChunkKey(square.to_array()))
    }

    /// Whether a mesh built for one serves the other.
    pub(crate) fn same_meshes(&self, other: &Self) -> bool {
        self.same_grid(other) && self.mesh_quads() == other.mesh_quads()
    }
}

impl Terrain {
    /// Whether the same samples give the same meshes in both.
    fn meshes_like(&self, other: &Self) -> bool {
        self.layout.same_meshes(&other.layout)
            && self.is_flattened == other.is_flattened
            && self.surface.shapes_like(&other.surface)
    }

    /// The chunks whose meshes differ from those of `shown`; all of them if nothing is shown.
    pub(crate) fn dirty_chunks(&self, shown: Option<&Self>) -> BTreeSet<ChunkKey> {
        let changes = match shown {
            Some(shown) if self.meshes_like(shown) => self.engine_changes_since(shown),
            _ => vec![self.layout.rect()],
        };
        // A normal reads one sample further.
        changes.into_iter().flat_map(|rect| self.layout.chunks_on(rect.grown(1))).collect()
    }

    /// The samples whose full meshes differ from those of `shown` in more than their plants, or `None` if all do.
    pub(crate) fn mesh_changes_since(&self, shown: &Self) -> Option<Vec<SampleRect>> {
        let added_or_removed = self.areas_added_or_removed_since(shown).into_iter().map(|key| key.cells().corners());
        self.meshes_like(shown).then(|| {
            let heights = self.heights.changes_since(&shown.heights, self).into_iter().chain(added_or_removed);
            let paint = self
                .shaping_paint_changes_since(shown)
                .into_iter()
                .chain(self.path_changes_since(shown))
                .chain(self.hole_changes_since(shown));
            let paint = paint.map(|it| it.grown(CLIFF_REACH));
            heights.map(|it| it.grown(OPENNESS_REACH)).chain(paint).collect()
        })
    }

    /// The samples whose drawn paint differs from that of `shown`, which must be on the same grid.
    pub(crate) fn drawn_paint_changes_since(&self, shown: &Self) -> Vec<SampleRect> {
        let added_or_removed = self.areas_added_or_removed_since(shown).into_iter().map(|key| key.cells().corners());
        let changes =
            self.paint_changes_since(shown).into_iter().chain(self.path_changes_since(shown)).chain(added_or_removed);
        changes.map(|rect| rect.grown(super::blend::REACH)).collect()
    }

    /// The finest chunks whose shape, paint or plants differ.
    pub(crate) fn dirty_full_chunks(&self, shown: Option<&Self>) -> BTreeSet<ChunkKey> {
        let both = |shown| Some([self.mesh_changes_since(shown)?, self.drawn_paint_changes_since(shown)].concat());
        let changes = shown.and_then(both).unwrap_or_else(|| self.parts());
        let planted = shown.into_iter().flat_map(|shown| self.scatter_changes_since(shown));
        // A plant is in one cell, where a sample is a corner of four.
        let planted = planted.map(|cells| SampleRect { min: cells.min + 1, ..cells });
        changes.into_iter().chain(planted).flat_map(|rect| self.layout.chunks_on(rect)).collect()
    }

    /// A mesh with all that drawing needs: its openness, its holes, and what is on it.
    pub(crate) fn full_mesh(&self, key: ChunkKey) -> ChunkMesh {
        let mut mesh = self.mesh(key);
        // The ground beside a cliff is shaded as if it ended there.
        for cell in self.broken_cells(SampleRect { min: mesh.rect.min - 1, ..mesh.rect }) {
            for sample in (SampleRect { min: cell, max: cell + 2 }).within(mesh.rect).squares(1) {
                mesh.regrade(sample, self.drawn_gradient(sample));
            }
        }
        let gradients: Vec<_> = mesh.vertices.iter().map(|vertex| Vec2::from(vertex.gradient)).collect();
        for (vertex, openness) in mesh.vertices.iter_mut().zip(self.openness_over(mesh.rect, &gradients)) {
            vertex.packed |= ((openness * 255.0 + 0.5) as u32) << 16;
        }
        let extras = self.extras(&mesh);
        let heights = extras.cliffs.iter().map(|it| it.height).chain(extras.water_heights());
        let height_range = heights.fold(mesh.height_range, |[low, high], height| [low.min(height), high.max(height)]);
        let mut mesh = ChunkMesh { extras, height_range, ..mesh };
        let cells = SampleRect { max: mesh.rect.max - 1, ..mesh.rect };
        if let Some(holes) = self.holes_in(cells) {
            mesh.keep_only(|cell| holes.at(cell - cells.min) == 0);
        }
        mesh
    }

    /// A mesh with only the ground's shape.
    pub(crate) fn mesh(&self, key: ChunkKey) -> ChunkMesh {
        let side = self.layout.mesh_quads();
        let min = IVec2::from(key.0) * side;
        let rect = SampleRect { min, max: min + side + 1 }.within(self.layout.rect());
        let heights = self.drawn_heights().read(rect.grown(1));
        let (vertices, height_range) = inner_vertices(&heights, rect.size(), self.layout.spacing_m as f32);

        // On the terrain's border the difference is one-sided.
        let mut mesh = ChunkMesh { key, level: 0, rect, height_range, vertices, extras: Default::default() };
        for sample in border_of(rect, &self.layout) {
            mesh.regrade(sample, self.drawn_gradient(sample));
        }
        mesh
    }
}

/// The samples of `rect` on the terrain's border.
fn border_of(rect: SampleRect, layout: &Layout) -> impl Iterator<Item = IVec2> + use<> {
    let SampleRect { min: first, max: last } = layout.cells;
    let sides = [
        (first, last.with_y(first.y)),
        (first, last.with_x(first.x)),
        (last.with_y(first.y), last),
        (last.with_x(first.x), last),
    ];
    sides.into_iter().flat_map(move |(min, max)| SampleRect { min, max: max + 1 }.within(rect).squares(1))
}

impl ChunkMesh {
    fn slot(&self, sample: IVec2) -> usize {
        (sample - self.rect.min).dot(ivec2(1, self.rect.size().x)) as usize
    }

    /// Takes out the cells that are no ground, with all that is on them.
    pub(crate) fn keep_only(&mut self, has: impl Fn(IVec2) -> bool) {
        let cells = SampleRect { max: self.rect.max - 1, ..self.rect };
        let extras = &mut self.extras;
        extras.split.extend(cells.squares(1).filter(|&cell| !has(cell)));
        let cell_of = |corners: &[CliffVertex; 3]| {
            cells.min + corners.iter().map(|it| it.at).sum::<IVec2>() / (3 * crate::terrain::query::cliffs::FINE)
        };
        extras.cliffs = extras.cliffs.as_chunks().0.iter().filter(|it| has(cell_of(it))).flatten().copied().collect();
        let first_of = |index: u16| {
            cells.min + ivec2(i32::from(index) % (cells.size().x + 1), i32::from(index) / (cells.size().x + 1))
        };
        extras.water_indices =
            extras.water_indices.chunks(6).filter(|it| has(first_of(it[0]))).flatten().copied().collect();
    }

    fn regrade(&mut self, sample: IVec2, gradient: Vec2) {
        let slot = self.slot(sample);
        let old = self.vertices[self.slot(sample)];
        self.vertices[slot] = ChunkVertex::new(old.height, gradient, old.packed & 0xffff);
    }

    /// The lowest of its samples that lie on the terrain's border.
    pub(crate) fn lowest_on_border(&self, layout: &Layout) -> Option<f32> {
        border_of(self.rect, &layout.at_level(self.level))
            .map(|sample| self.vertices[self.slot(sample)].height)
            .reduce(f32::min)
    }

    /// The indices of the cells that no cliff splits. `None` means all cells, for which [`chunk_indices`] serves.
    pub(crate) fn own_indices(&self) -> Option<Vec<u16>> {
        let mut is_split = vec![false; self.vertices.len() * self.extras.split.len().min(1)];
        for &cell in self.extras.split.iter() {
            is_split[self.slot(cell)] = true;
        }
        (!is_split.is_empty()).then(|| cell_indices(self.rect.size(), |first| !is_split[first]))
    }
}

impl ChunkVertex {
    #[inline(always)]
    fn new(height: f32, gradient: Vec2, place: u32) -> Self {
        Self { height, gradient: gradient.to_array(), packed: place | (SlopeClass::of(gradient) as u32) << 24 }
    }
}

/// `heights` has a border of one sample around `size` samples.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn inner_vertices(heights: &[f32], size: IVec2, spacing_m: f32) -> (Vec<ChunkVertex>, [f32; 2]) {
    let width = size.x as usize;
    let mut vertices = vec![bytemuck::Zeroable::zeroed(); width * size.y as usize];
    let mut lows = vec![f32::MAX; width];
    let mut highs = vec![f32::MIN; width];
    let stride = width + 2;
    let run = 2.0 * spacing_m;
    for (z, row) in vertices.chunks_exact_mut(width).enumerate() {
        let line = |down: usize, right: usize| &heights[(z + down) * stride + right..][..width];
        let north = line(0, 1);
        let west = line(1, 0);
        let centre = line(1, 1);
        let east = line(1, 2);
        let south = line(2, 1);
        for x in 0..width {
            let gradient = Vec2::new((east[x] - west[x]) / run, (south[x] - north[x]) / run);
            row[x] = ChunkVertex::new(centre[x], gradient, x as u32 | (z as u32) << 8);
        }
        for ((low, high), &height) in lows.iter_mut().zip(&mut highs).zip(centre) {
            *low = low.min(height);
            *high = high.max(height);
        }
    }
    (vertices, [lows.into_iter().fold(f32::MAX, f32::min), highs.into_iter().fold(f32::MIN, f32::max)])
}

/// Two triangles a cell, facing up. Each starts at the cell's own sample, which holds its slope class.
pub(crate) fn chunk_indices(samples: IVec2) -> Vec<u16> {
    cell_indices(samples, |_| true)
}

/// The indices of the cells whose first vertex is `wanted`.
fn cell_indices(samples: IVec2, wanted: impl Fn(usize) -> bool) -> Vec<u16> {
    let width = samples.x as u16;
    let depth = samples.y as u16;
    let cells = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| z * width + x)).filter(|&at| wanted(at.into()));
    cells.flat_map(|at| [at, at + width + 1, at + 1, at, at + width, at + width + 1]).collect()
}
