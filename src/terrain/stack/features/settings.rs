//! The types of a feature's parameters, and how a kind describes one.
//!
//! A parameter's type decides its unit, the values that a level may hold, and what Crop and Resize do to it.

use crate::terrain::generate::conditions::Conditions;
use crate::terrain::generate::landform::Landform;
use crate::terrain::generate::paint_rules::Rule;
use std::ops::RangeInclusive;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::terrain::stack::stamp::{Form, StampImage};

/// Of a path, as seen from its first point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    Right,
}

/// Metres along the ground, in no direction in particular, such as a width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Length(pub f64);

/// Metres up. It changes sign when the ground is turned upside down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Height(pub f64);

/// Metres down, and never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Depth(pub f64);

/// An angle, clockwise from above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Degrees(pub f64);

/// X and Z in the terrain's own metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Place(pub DVec2);

/// What wears the ground down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Method {
    Hydraulic,
    Thermal,
}

/// What the hand-painted part of a mask means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Painted {
    None,
    /// The entry works only where it was painted.
    In,
    /// The entry works everywhere else.
    Out,
}

/// Declares [`SettingValue`], and the conversion into it from each variant's type.
macro_rules! setting_values {
    ($($(#[$doc:meta])* $variant:ident($type:ty),)+) => {
        /// The value of any parameter. It serializes as the level stores it.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub(crate) enum SettingValue {
            $($(#[$doc])* $variant($type),)+
            /// A mask's picture.
            Picture(Option<StampImage>),
            /// A model, as the terrain's species name it.
            Model(Option<String>),
            /// A road's id.
            Road(Option<String>),
        }

        $(impl From<$type> for SettingValue {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        })+
    };
}

setting_values! {
    Length(Length),
    Height(Height),
    Depth(Depth),
    Angle(Degrees),
    Place(Place),
    Seed(u64),
    Flag(bool),
    /// The paint class that the feature gives the ground, if any.
    Class(Option<u8>),
    /// A built-in shape. Choosing one clears the feature's image.
    Form(Form),
    /// A heightmap that takes the place of the form.
    Image(Option<StampImage>),
    /// These two have no unit, and their slider spans all that they may be.
    Number(f64),
    Count(u32),
    /// The least and the most size of a plant.
    Sizes([f64; 2]),
    OptionalLength(Option<Length>),
    OptionalHeight(Option<Height>),
    Landform(Landform),
    Method(Method),
    Painted(Painted),
    Side(Side),
    Rules(Vec<Rule>),
    Models(Vec<String>),
    Conditions(Box<Conditions>),
}

impl SettingValue {
    /// For a value that is one number: that number, and its unit as it is shown after it.
    pub(crate) fn number_mut(&mut self) -> Option<(&mut f64, &'static str)> {
        match self {
            Self::Length(Length(metres)) | Self::Height(Height(metres)) | Self::Depth(Depth(metres)) => {
                Some((metres, " m"))
            }
            Self::Angle(Degrees(degrees)) => Some((degrees, "°")),
            Self::Number(number) => Some((number, "")),
            _ => None,
        }
    }

    /// The value after the ground is scaled by `across` in the plan and by `up` in height, and `place` has given each
    /// place its new position. `None` for a value that has no size or position.
    pub(crate) fn transformed(&self, across: f64, up: f64, place: impl Fn(DVec2) -> DVec2) -> Option<Self> {
        match *self {
            Self::Length(Length(metres)) => Some(Length(metres * across).into()),
            Self::Height(Height(metres)) => Some(Height(metres * up).into()),
            Self::Depth(Depth(metres)) => Some(Depth(metres * up.abs()).into()),
            Self::Place(Place(at)) => Some(Place(place(at)).into()),
            Self::OptionalLength(Some(Length(metres))) => Some(Some(Length(metres * across)).into()),
            Self::OptionalHeight(Some(Height(metres))) => Some(Some(Height(metres * up)).into()),
            Self::Rules(ref rules) => Some(Self::Rules(rules.iter().map(|it| it.transformed(across, up)).collect())),
            Self::Conditions(ref only) => Some(Self::Conditions(only.transformed(across, up).into())),
            _ => None,
        }
    }
}

/// One parameter of a feature, with its present value.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// Its name in files and scripts.
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub value: SettingValue,
    /// What the window's slider spans. A number without one is typed or dragged within its limits.
    pub slider: Option<RangeInclusive<f64>>,
    /// Shown after a number whose type has no unit.
    pub unit: &'static str,
    /// Whether the window offers it.
    pub is_shown: bool,
    /// Whether a length of zero is refused.
    is_positive: bool,
}

impl Setting {
    pub(super) fn new(
        key: &'static str,
        label: &'static str,
        help: &'static str,
        value: impl Into<SettingValue>,
    ) -> Self {
        Self { key, label, help, value: value.into(), slider: None, unit: "", is_shown: true, is_positive: false }
    }

    pub(super) fn slider(self, range: RangeInclusive<f64>) -> Self {
        Self { slider: Some(range), ..self }
    }

    pub(super) fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub(super) fn shown_if(self, condition: bool) -> Self {
        Self { is_shown: self.is_shown && condition, ..self }
    }

    pub(super) fn positive(self) -> Self {
        Self { is_positive: true, ..self }
    }

    pub(super) fn blend(blend: Length) -> Self {
        Self::new("blend", "Blend", "The distance over which it gives way to the ground.", blend).slider(0.0..=1e4)
    }

    pub(super) fn closed(closed: bool) -> Self {
        Self::new("closed", "Closed", "Joins its last point to its first.", closed)
    }

    pub(super) fn class(class: Option<u8>) -> Self {
        Self::new("class", "Paints", "The class that it gives the ground.", class)
    }

    pub(super) fn shoulder(shoulder: Length) -> Self {
        Self::new(
            "shoulder",
            "Shoulder",
            "How far its paint fades to each side of its edge. With 0 the paint is hard.",
            shoulder,
        )
        .slider(0.0..=1e3)
    }

    /// The size of the value, and the range that a level may hold. `None` where every value of the type is allowed.
    pub(crate) fn limits(&self) -> Option<(f64, RangeInclusive<f64>)> {
        match self.value {
            SettingValue::Length(Length(metres)) | SettingValue::Depth(Depth(metres)) => {
                Some((metres, if self.is_positive { 0.01 } else { 0.0 }..=1e6))
            }
            SettingValue::OptionalLength(Some(Length(metres))) => Some((metres, 0.01..=1e6)),
            SettingValue::Height(Height(metres)) | SettingValue::OptionalHeight(Some(Height(metres))) => {
                Some((metres, -1e6..=1e6))
            }
            SettingValue::Number(number) => Some((number, self.slider.clone()?)),
            SettingValue::Count(count) => Some((count.into(), self.slider.clone()?)),
            SettingValue::Angle(Degrees(degrees)) => Some((degrees, -360.0..=360.0)),
            SettingValue::Place(Place(at)) => Some((at.abs().max_element(), 0.0..=1e8)),
            _ => None,
        }
    }
}
