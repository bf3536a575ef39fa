//! The kinds of feature, one to a file.
//!
//! To add one, write a file like `pad.rs` and add a line to the list below.

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize};

use super::kind::{Kind, KindInfo, Outline};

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
            pub(crate) const ALL: [Self; [$(Self::$kind),+].len()] = [$(Self::$kind),+];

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

mod noise;
mod pad;
pub(crate) mod river;
mod road;
mod stamp;

kinds! {
    road::Road,
    river::River,
    pad::Pad,
    stamp::Stamp,
    noise::Noise,
}

impl FeatureKind {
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

    pub(crate) fn fewest_points(self) -> usize {
        match self.outline() {
            Outline::Path => 2,
            Outline::Polygon => 3,
            Outline::Circle => 1,
        }
    }
}
