//! The kinds of feature, one to a file.
//!
//! To add one, write a file like `pad.rs` and add a line to the list below.

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize};

use super::kind::{Kind, KindInfo, Outline, Output};

/// Declares the two enums over the kinds. Each kind has a constant `INFO`, and a constant `USUAL` that holds the
/// parameters of a new feature. A new feature stores all of them, so `USUAL` may change between releases.
macro_rules! kinds {
    ($($module:ident::$kind:ident,)+) => {
        /// A level and a script name a kind in snake case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum FeatureKind {
            $($kind,)+
        }

        /// A feature's kind, with that kind's parameters.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub(crate) enum FeatureParams {
            $($kind($module::$kind),)+
        }

        impl FeatureKind {
            pub(crate) fn info(self) -> &'static KindInfo {
                match self {
                    $(Self::$kind => &$module::$kind::INFO,)+
                }
            }

            /// The parameters of a new feature.
            pub(crate) fn usual(self) -> FeatureParams {
                match self {
                    $(Self::$kind => FeatureParams::$kind($module::$kind::USUAL),)+
                }
            }
        }

        /// A kind reads its parameters from a stored feature, and passes over all other keys.
        impl<'de> DeserializeSeed<'de> for FeatureKind {
            type Value = FeatureParams;

            fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<FeatureParams, D::Error> {
                match self {
                    $(Self::$kind => Deserialize::deserialize(source).map(FeatureParams::$kind),)+
                }
            }
        }

        impl std::ops::Deref for FeatureParams {
            type Target = dyn Kind;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$kind(params) => params,)+
                }
            }
        }

        impl std::ops::DerefMut for FeatureParams {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self {
                    $(Self::$kind(params) => params,)+
                }
            }
        }
    };
}

pub(crate) mod biome;
pub(crate) mod copy;
pub(crate) mod erosion;
mod lake;
pub(crate) mod landform;
mod layer;
mod noise;
mod pad;
pub(crate) mod paint_rules;
mod river;
mod road;
pub(crate) mod row;
mod stamp;

kinds! {
    road::Road,
    river::River,
    pad::Pad,
    stamp::Stamp,
    noise::Noise,
    lake::Lake,
    row::Row,
    landform::Landform,
    erosion::Erosion,
    paint_rules::PaintRules,
    biome::Biome,
    layer::Sculpt,
    layer::Paint,
    copy::Copy,
}

impl FeatureKind {
    /// The kinds that are drawn point by point. All others are entries.
    pub(crate) const DRAWN: [Self; 7] =
        [Self::Road, Self::River, Self::Lake, Self::Row, Self::Pad, Self::Stamp, Self::Noise];

    pub(crate) fn is_entry(self) -> bool {
        !Self::DRAWN.contains(&self)
    }

    /// Whether it holds what brushes have made.
    pub(crate) fn is_layer(self) -> bool {
        matches!(self, Self::Sculpt | Self::Paint)
    }

    /// Whether it may have no points, and is then everywhere.
    pub(crate) fn may_be_everywhere(self) -> bool {
        self.is_entry() && self.outline() == Outline::Polygon
    }

    /// What it is mainly for.
    pub(crate) fn output(self) -> Output {
        match self {
            Self::PaintRules | Self::Paint => Output::Paint,
            Self::Biome => Output::Plants,
            _ => Output::Heights,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.info().name
    }

    pub(crate) fn outline(self) -> Outline {
        self.info().outline
    }

    /// Whether its points have heights, and a centreline runs through them.
    pub(crate) fn is_path(self) -> bool {
        self.outline() == Outline::Path
    }

    /// Whether a centreline runs through its points.
    pub(crate) fn has_line(self) -> bool {
        matches!(self.outline(), Outline::Path | Outline::Line)
    }

    /// Whether it takes a fit from its neighbours and from the land.
    pub(crate) fn is_in_network(self) -> bool {
        self.has_line() || self == Self::Lake
    }

    pub(crate) fn fewest_points(self) -> usize {
        match self.outline() {
            Outline::Path | Outline::Line => 2,
            Outline::Polygon => 3,
            Outline::Circle => 1,
        }
    }
}
