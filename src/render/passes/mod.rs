//! One file for each kind of thing that is drawn.

pub(crate) mod lines;
pub(crate) mod props;
pub(crate) mod scatter;
pub(crate) mod terrain;
