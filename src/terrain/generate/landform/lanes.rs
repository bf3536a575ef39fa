//! Landforms are worked out for a run of places at once, so that the compiler can use vector instructions.

use glam::DVec2;

pub(super) const LANES: usize = 32;

pub(super) type Places = [DVec2; LANES];
pub(super) type Values = [f64; LANES];

/// A value for each lane.
#[inline(always)]
pub(super) fn each<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut all = [T::default(); LANES];
    for (lane, slot) in all.iter_mut().enumerate() {
        *slot = value(lane);
    }
    all
}

#[inline(always)]
pub(super) fn scaled(at: &Places, by: f64) -> Places {
    each(|lane| at[lane] * by)
}

/// Rises from 0 at `from` to 1 at `to`, and is level at both ends.
#[inline(always)]
pub(super) fn ramp(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The absolute value, with its corner rounded over `width`.
#[inline(always)]
pub(super) fn rounded(value: f64, width: f64) -> f64 {
    (value * value + width * width).sqrt() - width
}
