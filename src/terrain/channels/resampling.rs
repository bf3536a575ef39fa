//! The ways in which a channel goes to another grid.

/// How samples are carried to another grid, and whether a brush mask may fade a change to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resampling {
    /// Each new sample copies the nearest old one. This suits classes and flags.
    Nearest,
    /// A sample stands for the cell that it is the first of. Each new cell copies the old one under its centre.
    ByCell,
    /// New samples are blends of old ones. If they are heights, they also scale with the ground's height.
    Blended { is_height: bool },
}
