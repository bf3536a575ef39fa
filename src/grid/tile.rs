//! One square of samples, and where it lies.

use std::sync::OnceLock;

use bytemuck::Pod;
use glam::IVec2;

use super::layout::SampleRect;
use super::paging::Pageable;

/// The number of samples along one side of a tile.
pub(crate) const TILE: usize = 64;

/// The number of cells along one side of a block of a [`MaxHeightPyramid`], and of blocks along one side of a tile.
pub(crate) const BLOCK: usize = 8;
pub(crate) const BLOCKS: usize = TILE / BLOCK;

pub(crate) trait Sample: Pod + Send + Sync {}

impl<T: Pod + Send + Sync> Sample for T {}

/// A tile's column and row. Tiles count samples and chunks count cells, so 513 samples are nine tiles but eight chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileKey(pub IVec2);

impl TileKey {
    pub(crate) fn of(sample: IVec2) -> Self {
        Self(sample.div_euclid(IVec2::splat(TILE as i32)))
    }

    pub(crate) fn covering(rect: SampleRect) -> impl Iterator<Item = Self> {
        rect.squares(TILE as i32).map(Self)
    }

    pub(crate) fn rect(self) -> SampleRect {
        SampleRect { min: self.0 * TILE as i32, max: (self.0 + 1) * TILE as i32 }
    }
}

pub(crate) type Rows<T> = [[T; TILE]; TILE];

pub(crate) struct Tile<T> {
    pub rows: Rows<T>,
    /// The first ray after a write fills it, so that a dab does not pay for it.
    max_heights: OnceLock<Box<MaxHeightPyramid>>,
}

impl<T> Tile<T> {
    pub(super) fn new(rows: Rows<T>) -> Self {
        Self { rows, max_heights: OnceLock::new() }
    }

    pub(super) fn rows_mut(&mut self) -> &mut Rows<T> {
        self.max_heights.take();
        &mut self.rows
    }
}

impl<T: Copy> Clone for Tile<T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows, max_heights: OnceLock::new() }
    }
}

impl<T: Sample> Pageable for Tile<T> {
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }

    fn contents(&self) -> Option<&[u8]> {
        Some(bytemuck::bytes_of(&self.rows))
    }
}

/// The highest samples of a tile, which let a ray skip the ground that it stays above.
///
/// The last cells of a tile reach into its neighbours, so each tile also gives the maxima along its first column
/// and its first row, block by block.
pub(crate) struct MaxHeightPyramid {
    pub whole: f32,
    pub blocks: [[f32; BLOCKS]; BLOCKS],
    pub first_column: [f32; BLOCKS],
    pub first_row: [f32; BLOCKS],
}

impl MaxHeightPyramid {
    pub(crate) fn of(tile: &Tile<f32>) -> &Self {
        tile.max_heights.get_or_init(|| Box::new(Self::measure(&tile.rows)))
    }

    fn measure(rows: &Rows<f32>) -> Self {
        let span = |block: usize| block * BLOCK..((block + 1) * BLOCK + 1).min(TILE);
        let blocks = std::array::from_fn(|z| {
            std::array::from_fn(|x| highest(rows[span(z)].iter().flat_map(|row| &row[span(x)])))
        });
        Self {
            whole: highest(blocks.iter().flatten()),
            blocks,
            first_column: std::array::from_fn(|z| highest(rows[span(z)].iter().map(|row| &row[0]))),
            first_row: std::array::from_fn(|x| highest(&rows[0][span(x)])),
        }
    }
}

pub(crate) fn highest<'a>(heights: impl IntoIterator<Item = &'a f32>) -> f32 {
    heights.into_iter().fold(f32::MIN, |high, &height| high.max(height))
}
