//! One scattered model, as it is stored.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use crate::grid::{Layout, TileKey};

/// Steps of an instance's place to a sample.
const FINE: f64 = 1024.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub(crate) struct Instance {
    /// These two are its place within its tile, in 1024ths of a sample.
    pub z: u16,
    pub x: u16,
    /// Its scale, in thousandths.
    pub size: u16,
    /// Its heading, in 256ths of a turn.
    pub turn: u8,
    /// How far it leans, from 0 for upright to 255 for along the ground's normal.
    pub lean: u8,
}

impl Instance {
    /// The instance as files hold it.
    pub(crate) fn bytes(&self) -> [u8; 8] {
        let [[x0, x1], [z0, z1], [size0, size1]] = [self.x, self.z, self.size].map(u16::to_le_bytes);
        [x0, x1, z0, z1, size0, size1, self.turn, self.lean]
    }

    pub(crate) fn from_bytes(bytes: &[u8; 8]) -> Self {
        let pair = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        Self { x: pair(0), z: pair(2), size: pair(4), turn: bytes[6], lean: bytes[7] }
    }

    pub(crate) fn with_size(self, scale: f64) -> Self {
        Self { size: (scale * 1e3).round() as u16, ..self }
    }

    pub(crate) fn with_turn(self, degrees: f64) -> Self {
        Self { turn: (degrees / 360.0 * 256.0).round() as i32 as u8, ..self }
    }

    /// This one at a place, with the tile of that. `None` outside the terrain.
    pub(crate) fn put_at(self, layout: &Layout, at: DVec2) -> Option<(TileKey, Self)> {
        let exact = layout.to_grid(at) * FINE;
        // Rounding takes none over the terrain's last edge.
        let end = layout.cells.max.as_dvec2() * FINE;
        let fine = DVec2::select(exact.cmplt(end), exact.round().min(end - 1.0), exact.round());
        let key = TileKey::of((fine / FINE).floor().as_ivec2());
        let inside = fine - key.rect().min.as_dvec2() * FINE;
        let fits = layout.cells.holds((fine / FINE).floor().as_ivec2());
        fits.then_some((key, Self { x: inside.x as u16, z: inside.y as u16, ..self }))
    }

    pub(super) fn grid(self, key: TileKey) -> DVec2 {
        key.rect().min.as_dvec2() + DVec2::new(self.x.into(), self.z.into()) / FINE
    }

    pub(crate) fn cell(self, key: TileKey) -> glam::IVec2 {
        self.grid(key).floor().as_ivec2()
    }

    pub(crate) fn place(self, layout: &Layout, key: TileKey) -> DVec2 {
        self.grid(key) * layout.spacing_m + layout.origin_m
    }
}
