//! Reads glTF models, and packs them in the form that a project holds.

pub(crate) mod pack;
pub(crate) mod read;
