//! The maths of the editor's tools, free of any window.

mod blocks;
pub(crate) mod brush;
pub(crate) mod brush_kind;
mod brush_params;
pub(crate) mod camera;
mod dab;
pub(crate) mod gizmo;
mod laying;
mod mask;
mod painting;
mod plateau;
pub(crate) mod scatter;
mod shaping;
pub(crate) mod stroke;
#[cfg(test)]
mod tests;
pub(crate) mod tip;
