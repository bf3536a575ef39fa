//! The grid that a terrain's samples stand on.

use glam::{DVec2, IVec2, dvec2, ivec2};

/// The most quads along one side of a `jarvig.level` terrain.
pub(crate) const MAX_QUADS: i32 = 2048;

/// Sample indices from `min` up to, but without, `max`. `y` counts along Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SampleRect {
    pub min: IVec2,
    pub max: IVec2,
}

impl SampleRect {
    /// Whole rows of a grid that is `width` samples wide.
    pub(crate) fn rows(from: i32, to: i32, width: i32) -> Self {
        Self { min: ivec2(0, from), max: ivec2(width, to) }
    }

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
        "a {what} of {metres} m is {quads} quads at a spacing of {spacing} m, and the limit is {MAX_QUADS}; \
         use at most {longest} m, or a spacing of {fits} m"
    )]
    TooLarge { what: &'static str, metres: f64, spacing: f64, quads: f32, longest: f32, fits: f32 },
    #[error("a chunk of {chunk} m does not divide {width} m x {depth} m into whole chunks; try a chunk of {fits} m")]
    ChunkDoesNotDivide { chunk: f64, width: f64, depth: f64, fits: f32 },
}

/// A valid combination of size, spacing and chunk. The terrain's origin is its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub size_m: DVec2,
    pub spacing_m: f64,
    pub quads: IVec2,
    pub chunk_quads: i32,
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
        Ok(Self { size_m, spacing_m: spacing, quads, chunk_quads })
    }

    pub(crate) fn samples(&self) -> IVec2 {
        self.quads + 1
    }

    pub(crate) fn rect(&self) -> SampleRect {
        SampleRect { min: IVec2::ZERO, max: self.samples() }
    }

    /// Whether each sample stands at the same place in both.
    pub(crate) fn same_grid(&self, other: &Self) -> bool {
        self.size_m == other.size_m && self.spacing_m == other.spacing_m
    }

    pub(crate) fn position(&self, sample: IVec2) -> DVec2 {
        sample.as_dvec2() * self.spacing_m - self.size_m / 2.0
    }

    /// A place in samples, with fractions.
    pub(crate) fn to_grid(self, local: DVec2) -> DVec2 {
        (local + self.size_m / 2.0) / self.spacing_m
    }

    /// The samples in and just around a rectangle of local metres, which may reach far outside.
    pub(crate) fn samples_between(&self, min: DVec2, max: DVec2) -> SampleRect {
        let [min, max] =
            [min, max].map(|at| self.to_grid(at).clamp(DVec2::splat(-2.0), self.samples().as_dvec2() + 1.0));
        SampleRect { min: min.floor().as_ivec2(), max: max.ceil().as_ivec2() + 1 }.within(self.rect())
    }

    pub(crate) fn contains(&self, local: DVec2) -> bool {
        // A ray's hit on the very edge may round to just outside it.
        local.abs().cmple(self.size_m / 2.0 + dvec2(1e-9, 1e-9)).all()
    }

    pub(crate) fn clamp(&self, local: DVec2) -> DVec2 {
        local.clamp(-self.size_m / 2.0, self.size_m / 2.0)
    }
}

/// Divides in f32, because the engine does.
fn whole_quads(what: &'static str, metres: f64, spacing: f64) -> Result<i32, LayoutError> {
    let quads = metres as f32 / spacing as f32;
    let whole = quads.round();
    if whole > MAX_QUADS as f32 {
        let (longest, fits) = ((spacing * f64::from(MAX_QUADS)) as f32, (metres / f64::from(MAX_QUADS)) as f32);
        Err(LayoutError::TooLarge { what, metres, spacing, quads, longest, fits })
    } else if f64::from(quads - whole).abs() > 1e-3 || whole < 1.0 {
        Err(LayoutError::NotWhole { what, metres, spacing, quads, fits: (f64::from(whole.max(1.0)) * spacing) as f32 })
    } else {
        Ok(whole as i32)
    }
}
