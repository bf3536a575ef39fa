//! The soft ranges of a mask: an entry's `only`.

use serde::{Deserialize, Serialize};

use super::invalid::{Invalid, within};
use super::paint_rules::{BrushMask, Span};

/// The farthest that a mask measures from a road or from water.
pub(crate) const MAX_DISTANCE_M: f64 = 10_000.0;

/// Declares [`Measure`], and the two structs that have a field for each.
macro_rules! measures {
    ($($(#[$doc:meta])* $variant:ident: $key:ident,)+) => {
        /// Something about a place that a mask can set a range for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Measure {
            $($(#[$doc])* $variant,)+
        }

        /// How far each range fades to either side of its ends, in its own units.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Fades {
            $(#[serde(skip_serializing_if = "is_default")] $key: f64,)+
        }

        /// A brush's `only` is a part of this.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct Conditions {
            $(#[serde(skip_serializing_if = "Span::is_open")] $key: Span,)+
            /// Without a range of `weight`, this class must be the heaviest.
            #[serde(skip_serializing_if = "is_default")]
            pub class: Option<u8>,
            /// These two are for the noise and the fields. The size is in metres.
            #[serde(skip_serializing_if = "is_default")]
            pub size: Option<f64>,
            #[serde(skip_serializing_if = "is_default")]
            pub seed: u32,
            #[serde(skip_serializing_if = "is_default")]
            fade: Fades,
        }

        impl Measure {
            pub(crate) const ALL: [Self; [$(Self::$variant),+].len()] = [$(Self::$variant),+];

            pub(crate) fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($key),)+
                }
            }
        }

        impl Conditions {
            /// A measure's range, and its fade.
            pub(crate) fn range(&self, measure: Measure) -> (Span, f64) {
                match measure {
                    $(Measure::$variant => (self.$key, self.fade.$key),)+
                }
            }

            pub(crate) fn range_mut(&mut self, measure: Measure) -> (&mut Span, &mut f64) {
                match measure {
                    $(Measure::$variant => (&mut self.$key, &mut self.fade.$key),)+
                }
            }
        }
    };
}

measures! {
    Height: height,
    /// In degrees.
    Slope: slope,
    /// How far the ground stands above that around it, in percent of the distance. It is negative in a hollow.
    Curvature: curvature,
    /// The way that the ground faces, in degrees clockwise from north.
    Aspect: aspect,
    Flow: flow,
    Deposit: deposit,
    /// The share of the mask's class.
    Weight: weight,
    /// From 0 to 1.
    Noise: noise,
    /// A number from 0 to 1 that is the same all over one field of a patchwork.
    Field: field,
    /// The distance from the edge of that field, in metres.
    Hedge: hedge,
    /// These two are distances in metres.
    Road: road,
    Water: water,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Conditions {
    pub(crate) const USUAL_SIZE_M: f64 = 60.0;

    pub(crate) fn uses(&self, measure: Measure) -> bool {
        !self.range(measure).0.is_open()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.class.is_none() && !Measure::ALL.into_iter().any(|measure| self.uses(measure))
    }

    /// For a distance: beyond this, any two give the same share. It is 0 if the distance is not used.
    pub(crate) fn farthest_m(&self, measure: Measure) -> f64 {
        let (Span([low, high]), fade) = self.range(measure);
        high.or(low).map_or(0.0, |end| end + fade + 0.01)
    }

    pub(crate) fn check(&self) -> Result<(), Invalid> {
        for measure in Measure::ALL {
            let (Span(ends), fade) = self.range(measure);
            let [least, most] = match measure {
                Measure::Flow | Measure::Deposit | Measure::Weight | Measure::Noise | Measure::Field => [0.0, 1.0],
                Measure::Road | Measure::Water | Measure::Hedge => [0.0, MAX_DISTANCE_M],
                Measure::Aspect => [-360.0, 720.0],
                Measure::Height | Measure::Slope | Measure::Curvature => [f64::MIN, f64::MAX],
            };
            within(&format!("only > fade > {}", measure.key()), fade, 0.0..=most.clamp(1.0, 1e6))?;
            for end in ends.into_iter().flatten() {
                within(&format!("only > {}", measure.key()), end, least..=most)?;
            }
        }
        if self.uses(Measure::Weight) && self.class.is_none() {
            return Err(Invalid::at("only > weight", "needs a class beside it"));
        }
        within("only > size", self.size.unwrap_or(Self::USUAL_SIZE_M), 0.01..=1e6)
    }

    /// The conditions that pick the same ground once that is scaled by `across` in the plan and by `up` in height.
    pub(crate) fn transformed(mut self, across: f64, up: f64) -> Self {
        let lengths = [Measure::Hedge, Measure::Road, Measure::Water].map(|measure| (measure, across));
        for (measure, by) in [(Measure::Height, up), (Measure::Curvature, up / across)].into_iter().chain(lengths) {
            let (span, fade) = self.range_mut(measure);
            *span = span.scaled(by);
            *fade *= by.abs();
        }
        self.slope = self.slope.steepened(up.abs() / across);
        if across != 1.0 && [Measure::Noise, Measure::Field, Measure::Hedge].into_iter().any(|it| self.uses(it)) {
            self.size = Some(self.size.unwrap_or(Self::USUAL_SIZE_M) * across);
        }
        self
    }
}

impl From<BrushMask> for Conditions {
    fn from(BrushMask { slope, height, class, fade }: BrushMask) -> Self {
        let fade = Fades { height: fade.height, slope: fade.slope, ..Fades::default() };
        Self { slope, height, class, fade, ..Self::default() }
    }
}
