//! The grid that a terrain's samples stand on.

use glam::{DVec2, IVec2, dvec2, ivec2};

/// The most quads along one side of a `jarvig.level` terrain.
pub(crate) const MAX_QUADS: i32 = 2048;
/// The most that a terrain is made with. Past [`MAX_QUADS`] it is stored in areas.
pub(crate) const MAX_WORLD_QUADS: i32 = 131_072;

/// Sample indices from `min` up to, but without, `max`. `y` counts along Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SampleRect {
    pub min: IVec2,
    pub max: IVec2,
}

impl SampleRect {
    pub(crate) fn size(self) -> IVec2 {
        (self.max - self.min).max(IVec2::ZERO)
    }

    pub(crate) fn count(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    pub(crate) fn grown(self, by: i32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn moved(self, by: IVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.within(other).count() > 0
    }

    pub(crate) fn holds(self, at: IVec2) -> bool {
        at.cmpge(self.min).all() && at.cmplt(self.max).all()
    }

    /// Where a sample of this rectangle stands in an array that holds the rectangle row by row.
    #[inline]
    pub(crate) fn index_of(self, sample: IVec2) -> usize {
        (sample.y - self.min.y) as usize * (self.max.x - self.min.x) as usize + (sample.x - self.min.x) as usize
    }

    pub(crate) fn nearest(self, to: IVec2) -> IVec2 {
        to.min(self.max - 1).max(self.min)
    }

    /// The samples at the corners of these cells.
    pub(crate) fn corners(self) -> Self {
        Self { max: self.max + i32::from(self.count() > 0), ..self }
    }

    /// In strips of its whole width, from the north.
    pub(crate) fn bands(self, rows: i32) -> impl DoubleEndedIterator<Item = Self> {
        let band = move |z: i32| Self { min: self.min.with_y(z), max: self.max.with_y((z + rows).min(self.max.y)) };
        (self.min.y..self.max.y).step_by(rows as usize).map(band)
    }

    /// The squares of `side` samples that this rectangle touches, row by row.
    pub(crate) fn squares(self, side: i32) -> impl Iterator<Item = IVec2> {
        let first = self.min.div_euclid(IVec2::splat(side));
        let last = if self.count() == 0 { first - 1 } else { (self.max - 1).div_euclid(IVec2::splat(side)) };
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| ivec2(x, z)))
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum LayoutError {
    #[error("the {what} must be from 0.001 m to 100,000,000 m, not {metres}")]
    OutOfRange { what: &'static str, metres: f64 },
    #[error("a {what} of {metres} m is {quads} quads at a spacing of {spacing} m, not a whole number; try {fits} m")]
    NotWhole { what: &'static str, metres: f64, spacing: f64, quads: f32, fits: f32 },
    #[error(
        "a {what} of {metres} m is {quads} quads at a spacing of {spacing} m, and the limit is {MAX_WORLD_QUADS}; \
         use at most {longest} m, or a spacing of {fits} m"
    )]
    TooLarge { what: &'static str, metres: f64, spacing: f64, quads: f32, longest: f32, fits: f32 },
    #[error("a chunk of {chunk} m does not divide {width} m x {depth} m into whole chunks; try a chunk of {fits} m")]
    ChunkDoesNotDivide { chunk: f64, width: f64, depth: f64, fits: f32 },
}

/// A valid combination of size, spacing and chunk. The terrain's origin is the centre of the rectangle that it
/// was made with, which `size_m` and `quads` are of. Sample (0, 0) is that rectangle's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub size_m: DVec2,
    pub spacing_m: f64,
    pub quads: IVec2,
    pub chunk_quads: i32,
    /// Where sample (0, 0) is.
    pub origin_m: DVec2,
    /// Around all of the ground, however it has grown.
    pub cells: SampleRect,
}

impl Layout {
    pub(crate) fn new(size_m: DVec2, spacing: f64, chunk: f64) -> Result<Self, LayoutError> {
        let lengths = [("spacing", spacing), ("width", size_m.x), ("depth", size_m.y), ("chunk", chunk)];
        if let Some(&(what, metres)) = lengths.iter().find(|(_, metres)| !(1e-3..=1e8).contains(metres)) {
            return Err(LayoutError::OutOfRange { what, metres });
        }
        let quads = ivec2(whole_quads("width", size_m.x, spacing)?, whole_quads("depth", size_m.y, spacing)?);
        let chunk_quads = whole_quads("chunk", chunk, spacing)?;
        let divides = |side: &i32| quads.x % side == 0 && quads.y % side == 0;
        if !divides(&chunk_quads) {
            let nearest = (1..=MAX_QUADS).filter(divides).min_by_key(|side| side.abs_diff(chunk_quads)).unwrap_or(1);
            let fits = (f64::from(nearest) * spacing) as f32;
            return Err(LayoutError::ChunkDoesNotDivide { chunk, width: size_m.x, depth: size_m.y, fits });
        }
        Ok(Self {
            size_m,
            spacing_m: spacing,
            quads,
            chunk_quads,
            origin_m: -size_m / 2.0,
            cells: SampleRect { min: IVec2::ZERO, max: quads },
        })
    }

    pub(crate) fn samples(&self) -> IVec2 {
        self.rect().size()
    }

    pub(crate) fn rect(&self) -> SampleRect {
        self.cells.corners()
    }

    /// The cells that it was made with.
    pub(crate) fn home(&self) -> SampleRect {
        SampleRect { min: IVec2::ZERO, max: self.quads }
    }

    /// The north-west and the south-east corner of all of it.
    pub(crate) fn bounds_m(&self) -> [DVec2; 2] {
        [
            self.position(self.cells.min),
            self.origin_m + self.size_m + (self.cells.max - self.quads).as_dvec2() * self.spacing_m,
        ]
    }

    pub(crate) fn extent_m(&self) -> DVec2 {
        self.size_m + (self.cells.size() - self.quads).as_dvec2() * self.spacing_m
    }

    /// Whether each sample stands at the same place in both.
    pub(crate) fn same_grid(&self, other: &Self) -> bool {
        self.size_m == other.size_m && self.spacing_m == other.spacing_m && self.origin_m == other.origin_m
    }

    pub(crate) fn position(&self, sample: IVec2) -> DVec2 {
        sample.as_dvec2() * self.spacing_m + self.origin_m
    }

    /// A place in samples, with fractions.
    pub(crate) fn to_grid(self, local: DVec2) -> DVec2 {
        (local - self.origin_m) / self.spacing_m
    }

    /// The samples in and just around a rectangle of local metres, which may reach far outside.
    pub(crate) fn samples_between(&self, min: DVec2, max: DVec2) -> SampleRect {
        let [min, max] = [min, max]
            .map(|at| self.to_grid(at).clamp(self.cells.min.as_dvec2() - 2.0, self.cells.max.as_dvec2() + 2.0));
        SampleRect { min: min.floor().as_ivec2(), max: max.ceil().as_ivec2() + 1 }.within(self.rect())
    }

    pub(crate) fn contains(&self, local: DVec2) -> bool {
        // A ray's hit on the very edge may round to just outside it.
        (self.clamp(local) - local).abs().cmple(dvec2(1e-9, 1e-9)).all()
    }

    pub(crate) fn clamp(&self, local: DVec2) -> DVec2 {
        local.clamp(self.bounds_m()[0], self.bounds_m()[1])
    }

    /// The same ground with the samples of a level. The last may lie beyond the edge, and stands for the edge.
    pub(crate) fn at_level(&self, level: u8) -> Self {
        let stride = 1 << level;
        let cells = SampleRect {
            min: self.cells.min >> i32::from(level),
            max: (self.cells.max + stride - 1) >> i32::from(level),
        };
        let spacing_m = self.spacing_m * f64::from(stride);
        Self { spacing_m, quads: cells.max, size_m: cells.max.as_dvec2() * spacing_m, cells, ..*self }
    }

    /// The finest level at which its longer side has at most this many quads.
    pub(crate) fn level_within(&self, quads: i32) -> u8 {
        (0..31).find(|&level| self.at_level(level).cells.size().max_element() <= quads).unwrap_or_default()
    }
}

/// Divides in f32 where the engine would.
fn whole_quads(what: &'static str, metres: f64, spacing: f64) -> Result<i32, LayoutError> {
    let quads = if metres / spacing > 2.0 * f64::from(MAX_QUADS) {
        (metres / spacing) as f32
    } else {
        metres as f32 / spacing as f32
    };
    let whole = quads.round();
    if whole > MAX_WORLD_QUADS as f32 {
        let longest = (spacing * f64::from(MAX_WORLD_QUADS)) as f32;
        let fits = (metres / f64::from(MAX_WORLD_QUADS)) as f32;
        Err(LayoutError::TooLarge { what, metres, spacing, quads, longest, fits })
    } else if f64::from(quads - whole).abs() > 1e-3 || whole < 1.0 {
        Err(LayoutError::NotWhole { what, metres, spacing, quads, fits: (f64::from(whole.max(1.0)) * spacing) as f32 })
    } else {
        Ok(whole as i32)
    }
}
