//! Makes roads, rivers and lakes meet.
//!
//! After an edit, each of them that it may concern gets a new `Fit`. The steps come in an order in which none reads a
//! later one's result: [`lakes`] from the land, [`rivers`] from those and each other, [`crossings`] raises roads over
//! the water, [`junctions`] eases them into each other, and [`bridges`] carries one over whatever is still beneath it.
//! So the result depends neither on the order of the stack nor on that of the edits.
//!
//! [`route`] and [`trace`] find the points of a new road and a new river.

mod bridges;
mod crossings;
mod flood;
mod grades;
mod junctions;
mod lakes;
mod land;
mod nearby;
mod refit;
mod rivers;
pub(crate) mod route;
mod rows;
mod trace;

pub(crate) use lakes::BRIM_M;
pub(crate) use land::{Land, to_millimetres};
pub(crate) use nearby::nearest_piece;
pub(crate) use refit::Refit;
