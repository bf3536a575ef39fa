//! The brushes, and what sets each apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BrushKind {
    #[default]
    Sculpt,
    Smooth,
    Flatten,
    Paint,
    SetHeight,
    Ramp,
    Terrace,
    Noise,
    Stamp,
    Erode,
    Cliff,
    Scatter,
}

/// What the rest of the editor needs to know about a brush.
#[derive(Clone, Copy)]
pub(crate) struct BrushSpec {
    pub name: &'static str,
    /// The fields of the `stroke` op that it takes, of those that not every brush takes.
    pub fields: &'static [&'static str],
    pub changes_heights: bool,
    /// It is placed whole, and makes no dabs along a path.
    pub is_placed: bool,
    /// Shift makes it go the other way.
    pub inverts: bool,
    /// A second dab in one place changes nothing, and an inverted one would undo the stroke.
    pub is_idempotent: bool,
}

impl BrushKind {
    pub(crate) const ALL: [Self; 12] = [
        Self::Sculpt,
        Self::Smooth,
        Self::Flatten,
        Self::Paint,
        Self::SetHeight,
        Self::Ramp,
        Self::Terrace,
        Self::Noise,
        Self::Stamp,
        Self::Erode,
        Self::Cliff,
        Self::Scatter,
    ];

    pub(crate) fn spec(self) -> BrushSpec {
        let usual = |name, fields| BrushSpec {
            name,
            fields,
            changes_heights: true,
            is_placed: false,
            inverts: false,
            is_idempotent: false,
        };
        match self {
            Self::Sculpt => BrushSpec { inverts: true, ..usual("Sculpt", &[]) },
            Self::Smooth => usual("Smooth", &["width"]),
            Self::Flatten => usual("Flatten", &[]),
            Self::Paint => BrushSpec { changes_heights: false, ..usual("Paint", &[]) },
            Self::SetHeight => usual("Set Height", &["height"]),
            Self::Ramp => BrushSpec { is_placed: true, ..usual("Ramp", &[]) },
            Self::Terrace => usual("Terrace", &["step"]),
            Self::Noise => BrushSpec { inverts: true, ..usual("Noise", &["size"]) },
            Self::Stamp => BrushSpec { is_placed: true, inverts: true, ..usual("Stamp", &["height", "shape", "file"]) },
            Self::Erode => usual("Erode", &[]),
            Self::Cliff => BrushSpec { inverts: true, is_idempotent: true, ..usual("Cliff", &["step", "tiers"]) },
            Self::Scatter => {
                BrushSpec { changes_heights: false, inverts: true, is_idempotent: true, ..usual("Scatter", &[]) }
            }
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.spec().name
    }
}
