//! A rectangle of a terrain's finished ground, in memory. Beyond the ground, its edge repeats.

use glam::{IVec2, ivec2};

use crate::grid::{Grid, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::weights::Mix;

/// Samples around the ones that are asked for, which slopes and rims need.
const MARGIN: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cell {
    Plain,
    /// A cliff takes the place of its two triangles.
    Split,
    Hole,
    /// There is no ground here.
    Absent,
}

pub(super) struct Samples {
    first: IVec2,
    pub heights: Grid<f32>,
    pub paint: Grid<Mix>,
    pub cells: Grid<Cell>,
}

impl Samples {
    pub(super) fn read(terrain: &Terrain, cells: SampleRect) -> Self {
        let wanted = cells.corners().grown(MARGIN);
        let all = terrain.layout.rect();
        let rect = SampleRect { min: all.nearest(wanted.min), max: all.nearest(wanted.max - 1) + 1 };
        let mut kinds = Grid { size: rect.size(), samples: vec![Cell::Absent; rect.count()] };
        for key in terrain.areas_in(rect) {
            let part = terrain.cells_in(key).within(rect);
            if part.count() == 0 {
                continue;
            }
            let mut own = vec![Cell::Plain; part.count()];
            for cell in terrain.broken_cells(part) {
                own[part.index_of(cell)] = Cell::Split;
            }
            for (kind, hole) in own.iter_mut().zip(terrain.holes_in(part).into_iter().flat_map(|it| it.samples)) {
                if hole != 0 {
                    *kind = Cell::Hole;
                }
            }
            kinds.write(part.moved(-rect.min), &own);
        }
        let paint = Grid::mixed(&terrain.filled(&terrain.paint, rect), &terrain.filled(&terrain.weights, rect));
        Self { first: rect.min, heights: terrain.filled(&terrain.heights, rect), paint, cells: kinds }
    }

    pub(super) fn height(&self, sample: IVec2) -> f32 {
        self.heights.at(sample - self.first)
    }

    pub(super) fn mix(&self, sample: IVec2) -> Mix {
        self.paint.at(sample - self.first)
    }

    /// A class's share of a sample, in 255ths. The shares of a sample sum to 255.
    pub(super) fn share(&self, sample: IVec2, class: u8) -> u8 {
        let mix = self.mix(sample);
        if mix.is_hard() {
            return if mix.class() == class { u8::MAX } else { 0 };
        }
        mix.bytes().into_iter().filter(|&(other, _)| other == class).map(|(_, byte)| byte).sum()
    }

    pub(super) fn cell(&self, cell: IVec2) -> Cell {
        if self.cells.rect().holds(cell - self.first) { self.cells.at(cell - self.first) } else { Cell::Absent }
    }

    fn cells_around(&self, sample: IVec2) -> [Cell; 4] {
        [ivec2(-1, -1), ivec2(0, -1), ivec2(-1, 0), ivec2(0, 0)].map(|step| self.cell(sample + step))
    }

    /// For a program whose holes are vertices: whether this one must go. The four cells around it go with it.
    pub(super) fn is_cut(&self, sample: IVec2) -> bool {
        let around = self.cells_around(sample);
        around == [Cell::Absent; 4] || around.iter().any(|cell| matches!(cell, Cell::Split | Cell::Hole))
    }

    /// Whether such a program loses this plain cell, so that a mesh must stand in for it.
    pub(super) fn is_rim(&self, cell: IVec2) -> bool {
        self.cell(cell) == Cell::Plain
            && SampleRect { min: cell, max: cell + 2 }.squares(1).any(|corner| self.is_cut(corner))
    }

    pub(super) fn has_cuts(&self) -> bool {
        self.cells.samples.iter().any(|cell| matches!(cell, Cell::Split | Cell::Hole))
    }

    /// The rise for each sample along X and Z. It is one-sided at the ground's edge.
    pub(super) fn rise(&self, sample: IVec2) -> glam::Vec2 {
        self.heights.gradient(sample - self.first, glam::DVec2::ONE).as_vec2()
    }
}
