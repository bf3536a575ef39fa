//! What a chunk has besides plain ground: cliffs, water and scatter. All of it is built with the ground, from
//! the same copy of the terrain, so none of it is ever drawn on ground that it was not made for.

use glam::{IVec2, Vec2, Vec3};

use super::batch::InstanceBatch;
use super::{ChunkMesh, cell_indices};
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::query::PLANE_M;
use crate::terrain::query::cliffs::{Corner, FINE, Face, Part};
use crate::terrain::query::water::Water;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct CliffVertex {
    pub height: f32,
    pub normal: Vec3,
    /// Its place from the chunk's first sample, in 256ths of a cell.
    pub at: IVec2,
    /// The column and row of its home sample within the chunk, its openness in 255ths, and its [`Part`].
    pub bytes: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct WaterVertex {
    pub height: f32,
    pub depth: f32,
    pub grade: f32,
    /// Metres along the river and across it.
    pub place: Vec2,
    pub heading: Vec2,
    /// Its column and row within the chunk, and two unused bytes.
    pub sample: [u8; 4],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ChunkExtras {
    /// The cells whose ground is among `cliffs`, or that have none.
    pub split: Vec<IVec2>,
    /// There are three vertices for each triangle.
    pub cliffs: Vec<CliffVertex>,
    /// There is one vertex for each sample, or none if the chunk is dry.
    pub water: Vec<WaterVertex>,
    pub water_indices: Vec<u16>,
    pub batches: Vec<InstanceBatch>,
}

impl ChunkExtras {
    pub(super) fn water_heights(&self) -> impl Iterator<Item = f32> {
        self.water_indices.iter().map(|&index| self.water[usize::from(index)].height)
    }
}

impl Terrain {
    pub(super) fn extras(&self, mesh: &ChunkMesh) -> ChunkExtras {
        let cells = SampleRect { max: mesh.rect.max - 1, ..mesh.rect };
        let mut split = self.broken_cells(cells);
        let batches = self.planted(cells);
        let faces = split.iter().flat_map(|&cell| self.cliff_faces(cell));
        let cliffs = faces.flat_map(|face| face.corners.map(|corner| self.cliff_vertex(mesh, &face, corner))).collect();
        split.retain(|_| !self.is_flattened);
        let (water, water_indices) = self.water_mesh(mesh.rect);
        let batches =
            batches.iter().filter_map(|(species, all)| InstanceBatch::new(&self.layout, species, all)).collect();
        ChunkExtras { split, cliffs, water, water_indices, batches }
    }

    fn cliff_vertex(&self, mesh: &ChunkMesh, face: &Face, corner: Corner) -> CliffVertex {
        let home = mesh.vertices[mesh.slot(corner.home)];
        let [column, row, openness, _] = home.packed.to_le_bytes();
        let ground = Vec3::new(-home.gradient[0], 1.0, -home.gradient[1]).normalize_or(Vec3::Y);
        let (normal, openness) = match face.part {
            Part::Ground => (ground, openness),
            Part::Lip => (face.normal(&self.layout).as_vec3().lerp(ground, 0.4).normalize_or(ground), openness),
            // It comes out of the shade of its own foot as it climbs.
            Part::Rock => {
                let climbed = (corner.height - home.height) / (2.0 * self.layout.spacing_m as f32);
                (face.normal(&self.layout).as_vec3(), openness + (f32::from(255 - openness) * climbed.min(0.9)) as u8)
            }
        };
        let at = corner.at - mesh.rect.min * FINE;
        let bytes = [column, row, openness, face.part as u8];
        CliffVertex { height: corner.height, normal, at, bytes }
    }

    /// The water level needs no mesh, except in Flat View, where it too is laid on the plane.
    fn water_mesh(&self, rect: SampleRect) -> (Vec<WaterVertex>, Vec<u16>) {
        let all = self.water_over(rect, self.is_flattened);
        let spacing_m = self.layout.spacing_m;
        let sea = self.surface.water_level.filter(|_| !self.is_flattened).unwrap_or(f64::NEG_INFINITY);
        let vertex = |(water, sample): (&Water, IVec2)| WaterVertex {
            height: if self.is_flattened { PLANE_M + 0.02 * spacing_m as f32 } else { water.surface as f32 },
            // A river gives way to the sea that it runs into.
            depth: water.depth.min((water.surface - sea) * 4.0).max(-4.0 * spacing_m) as f32,
            grade: water.grade as f32,
            place: water.place.as_vec2(),
            heading: water.heading.as_vec2(),
            sample: [(sample.x - rect.min.x) as u8, (sample.y - rect.min.y) as u8, 0, 0],
        };
        let vertices: Vec<_> = all.iter().zip(rect.squares(1)).map(vertex).collect();
        let width = rect.size().x as usize;
        let is_wet = |first: usize| [0, 1, width, width + 1].iter().any(|step| vertices[first + step].depth > 0.0);
        let indices = if vertices.is_empty() { Vec::new() } else { cell_indices(rect.size(), is_wet) };
        (vertices, indices)
    }
}
