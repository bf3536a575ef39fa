//! The types that the tables of fields are written in.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Flag,
    Number {
        min: f64,
        max: f64,
        unit: &'static str,
    },
    Whole {
        min: f64,
        max: f64,
    },
    /// Stored in radians.
    Angle {
        min: f64,
        max: f64,
    },
    Text,
    Word(&'static [&'static str]),
    Count(&'static [u32]),
    Position,
    Size,
    Direction,
    Rotation,
    Colour,
    Rgba,
    /// A colour that may exceed 1, and a fourth number that is only stored.
    Glow,
    Shares,
    Mesh,
    Material,
    /// Base64 in a file, and empty in memory, where the tiles hold the samples.
    Samples,
}

pub(crate) struct FieldSpec {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    /// As JSON.
    pub default: &'static str,
    pub help: &'static str,
    pub required: bool,
}

pub(crate) struct Component {
    pub name: &'static str,
    pub since_version: u32,
    /// An entity has at most one payload.
    pub payload: bool,
    pub fields: &'static [FieldSpec],
}
