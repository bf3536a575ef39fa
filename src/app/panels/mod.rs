//! The panels around the viewport.

pub(crate) mod bars;
pub(crate) mod browser;
pub(crate) mod engine_check;
pub(crate) mod history;
pub(crate) mod inspector;
pub(crate) mod menus;
pub(crate) mod minimap;
pub(crate) mod outliner;
pub(crate) mod stack;
pub(crate) mod start;
pub(crate) mod statistics;
mod thumbnails;
