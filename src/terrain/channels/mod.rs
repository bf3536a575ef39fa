//! The per-sample layers that a terrain is authored in.
//!
//! [`table`] lists the channels. Most of them are the stack's layers, from which the finished heights and paint are
//! derived. The others stand beside the stack, in a terrain's [`ChannelMaps`]. Code that must handle every channel
//! sees each map as a [`Plane`], and names none.

mod authored;
pub(crate) mod hashing;
mod maps;
mod owned;
mod plane;
pub(crate) mod regrid;
mod resampling;
mod table;

pub(crate) use authored::Channels;
pub(crate) use maps::{ChannelMaps, MapId};
pub(crate) use owned::Owned;
pub(crate) use plane::{ChannelSample, Plane, TypedMap, with_typed_map};
pub(crate) use resampling::Resampling;
pub(crate) use table::*;
