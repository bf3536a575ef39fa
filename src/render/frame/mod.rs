//! What is worked out once for a frame, and shared by all its passes.

mod atmosphere;
mod binding;
mod grain;
mod lighting;
mod scattering;
mod shadows;
mod sky_light;

pub(super) use atmosphere::Sea;
pub(super) use binding::FrameBinding;
pub(super) use lighting::Lighting;
pub(super) use shadows::{ShadowView, Shadows};
