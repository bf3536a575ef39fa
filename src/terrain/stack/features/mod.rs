//! Roads, rivers and the other things that shape the ground and stay editable.
//!
//! A [`Feature`] is an id, some points, and the typed parameters of one of the [`kinds`]. A kind describes its
//! parameters as [`Setting`]s, and checking, resizing, scripts and the window's panel all work from that description.
//!
//! An *entry* is a feature of a kind that has a [`Mask`]: a landform, erosion, rules, a biome, a layer or a copy.
//! `terrain::live` works those out.

mod basin;
mod canvas;
mod centreline;
mod corridor;
mod cover;
mod feature;
mod fit;
mod geometry;
mod kind;
pub(crate) mod kinds;
mod list;
mod mask;
mod one_line;
mod pieces;
mod settings;
mod station;

pub(crate) use basin::Basin;
pub(crate) use centreline::{Centreline, Laying, Section};
pub(crate) use cover::Cover;
pub(crate) use feature::{Feature, FeatureBase, Point};
pub(crate) use fit::{FIT, Fit, Runs, Stretches};
pub(crate) use geometry::{distance_outside, nearest_on};
pub(crate) use kind::{Outline, Output};
pub(crate) use kinds::{FeatureKind, FeatureParams};
pub(crate) use list::{MAX_FEATURES, apply_solo, changed_features, differing, differing_ranges, unchanged};
pub(crate) use mask::{EntryKey, Mask};
pub(crate) use pieces::Piece;
pub(crate) use settings::{Degrees, Height, Length, Method, Painted, Place, Setting, SettingValue, Side};
pub(crate) use station::{Span, Station};
