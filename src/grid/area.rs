//! The large squares in which a grid is stored and loaded.

use glam::IVec2;

use super::layout::SampleRect;

/// The number of quads along an area's side.
pub(crate) const AREA: i32 = 512;
/// The farthest that an area may be from the first, along each axis.
pub(crate) const MAX_AREA: i32 = 8000;
/// An area's column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct AreaKey(pub [i32; 2]);

impl AreaKey {
    pub(crate) fn of(cell: IVec2) -> Self {
        Self(cell.div_euclid(IVec2::splat(AREA)).into())
    }

    pub(crate) fn covering(cells: SampleRect) -> impl Iterator<Item = Self> {
        cells.squares(AREA).map(|square| Self(square.into()))
    }

    pub(crate) fn cells(self) -> SampleRect {
        SampleRect { min: IVec2::from(self.0) * AREA, max: (IVec2::from(self.0) + 1) * AREA }
    }

    pub(crate) fn beside(self, step: IVec2) -> Self {
        Self((IVec2::from(self.0) + step).into())
    }

    /// The areas that are at most `reach` areas away, this one included.
    pub(crate) fn around(self, reach: i32) -> impl Iterator<Item = Self> {
        Self::covering(self.cells().grown(reach * AREA))
    }

    /// Signed and in hex, as in `x-001f_z0002`.
    pub(crate) fn name(self) -> String {
        let [x, z] = self.0.map(|index| format!("{}{:04x}", if index < 0 { "-" } else { "" }, index.unsigned_abs()));
        format!("x{x}_z{z}")
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let (x, z) = name.strip_prefix('x')?.split_once("_z")?;
        let index =
            |text| i32::from_str_radix(text, 16).ok().filter(|index: &i32| index.unsigned_abs() <= MAX_AREA as u32);
        Some(Self([index(x)?, index(z)?])).filter(|key| key.name() == name)
    }
}
