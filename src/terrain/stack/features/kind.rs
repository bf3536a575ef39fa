//! What every kind of feature provides.

use super::centreline::Laying;
use crate::grid::Layout;
use crate::terrain::generate::invalid::Invalid;
use glam::DVec3;

use super::canvas::{Canvas, Shoulder};
use super::settings::Setting;

/// What a feature's points stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outline {
    /// A centreline runs through them, and they have heights.
    Path,
    /// As a path, but it lies on the ground.
    Line,
    /// They are the corners of a polygon.
    Polygon,
    /// The one point is the centre of a circle, whose radius is the feature's reach.
    Circle,
}

/// The three things that a stack makes, in the order that it makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    Heights,
    Paint,
    Plants,
}

/// The facts about a kind that do not depend on its parameters.
pub(crate) struct KindInfo {
    pub name: &'static str,
    /// What the window calls the tool that draws it, and that tool's hint.
    pub tool: &'static str,
    pub hint: &'static str,
    pub outline: Outline,
}

impl KindInfo {
    /// For an entry, whose polygon is optional.
    pub(super) const fn entry(name: &'static str, hint: &'static str) -> Self {
        Self { name, tool: name, hint, outline: Outline::Polygon }
    }
}

/// The parameters of one kind of feature, and what they do to the ground.
///
/// They serialize as the level stores them. `Default` gives the values of the keys that a stored feature lacks.
pub(crate) trait Kind {
    /// Describes every parameter, in the order in which the window shows them.
    fn settings(&self) -> Vec<Setting>;

    /// How far from its centreline, polygon or centre it changes the ground.
    fn reach_m(&self) -> f64 {
        0.0
    }

    /// Changes the samples of the canvas. The result for a sample must not depend on the canvas's rectangle.
    fn shape(&self, _canvas: &mut Canvas<'_>) {}

    /// The paint class that it gives the ground.
    fn class(&self) -> Option<u8> {
        None
    }

    /// Checks what the limits of its settings do not.
    fn check(&self) -> Result<(), Invalid> {
        Ok(())
    }

    /// Fits a new feature to the terrain's size and spacing.
    fn fit_to_layout(&mut self, _layout: &Layout) {}

    /// For a path, the distance between its edges.
    fn width_m(&self) -> f64 {
        0.0
    }

    /// For a path, how far the middle of its bed lies below its edges.
    fn depth_m(&self) -> f64 {
        0.0
    }

    /// How its centreline is laid.
    fn laying(&self) -> Laying {
        Laying { step_m: self.reach_m() / 4.0, is_closed: false, sharpest_turn: f64::INFINITY }
    }

    /// The shoulder of a kind whose edges are drawn along its spline, and not from the samples.
    fn drawn_shoulder(&self) -> Shoulder {
        Shoulder::default()
    }

    /// For a path, the points that its centreline runs through.
    fn centreline_points(&self, points: &[DVec3]) -> Vec<DVec3> {
        points.to_vec()
    }

    /// Fits a new feature to the ground. `mean_height` gives the mean height at its points.
    fn fit_to_ground(&mut self, _mean_height: &dyn Fn() -> f64) {}

    /// The key and value of a parameter that is a height in the terrain's frame, rather than over the ground.
    fn elevation(&self) -> Option<(&'static str, f64)> {
        None
    }
}
