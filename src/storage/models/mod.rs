//! Reads glTF and OBJ models, and turns them into the form that a project holds.
//!
//! An import is packed into one GLB (`pack`), converted to what the engine reads (`engine_form`), and read into
//! memory (`read`).

mod accessor;
pub(crate) mod atlas;
pub(crate) mod builtin_file;
mod draco;
pub(crate) mod engine_form;
pub(crate) mod engine_rules;
mod error;
pub(crate) mod glb;
mod gloss;
mod material;
mod meshopt;
mod obj;
pub(crate) mod pack;
mod plain;
mod pose;
mod primitive;
pub(crate) mod read;
mod roles;
pub(crate) mod stored;
mod tangents;
#[cfg(test)]
pub(crate) mod tests;
