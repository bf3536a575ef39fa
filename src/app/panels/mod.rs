//! The panels around the viewport.

pub(crate) mod assets;
pub(crate) mod bars;
pub(crate) mod engine_check;
pub(crate) mod inspector;
pub(crate) mod menus;
pub(crate) mod minimap;
pub(crate) mod outliner;
pub(crate) mod stack;
pub(crate) mod statistics;
pub(crate) mod welcome;
