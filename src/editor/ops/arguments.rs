//! The kinds of argument that many ops take, and the checks on them.

use crate::terrain::generate::invalid;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, dvec2};
use serde::{Deserialize, Deserializer, Serialize};
use uuid::Uuid;

use crate::level::{Fault, Level};

/// Returns the value if it is in the range.
pub(crate) fn within(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    invalid::within(field, value, range)?;
    Ok(value)
}

/// Tells a field that is null, which clears something, from one that is left out.
pub(crate) fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(source: D) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(source).map(Some)
}

/// One entity or several, each by its name or UUID.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name or a UUID, or a list of them")]
pub(crate) enum Several {
    One(String),
    Many(Vec<String>),
}

impl Several {
    pub(crate) fn of<'a>(ids: impl IntoIterator<Item = &'a Uuid>) -> Self {
        Self::Many(ids.into_iter().map(Uuid::to_string).collect())
    }

    pub(crate) fn find(&self, level: &Level) -> Result<BTreeSet<Uuid>, Fault> {
        let wanted = match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        };
        wanted.iter().map(|wanted| Ok(level.find(wanted)?.id)).collect()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected [x, y, z] in the scene, or [x, z] on a terrain")]
pub(crate) enum Place {
    Ground([f64; 2]),
    Scene(DVec3),
}

pub(crate) fn point_of(level: &Level, place: Place, terrain: Option<&str>) -> Result<DVec3, Fault> {
    match place {
        Place::Scene(point) => Ok(point),
        Place::Ground([x, z]) => {
            let (_, pose, terrain) = level.find_terrain(terrain)?;
            let height =
                terrain.drawn_height_at(dvec2(x, z)).ok_or_else(|| Fault::at("at", "is outside the terrain"))?;
            Ok(pose.to_outer(DVec3::new(x, height, z)))
        }
    }
}

pub(crate) fn unit_rotation(rotation: DQuat) -> Result<DQuat, Fault> {
    glam::DVec4::from(rotation)
        .try_normalize()
        .map(DQuat::from_vec4)
        .ok_or_else(|| Fault::at("rotation", "must not be zero"))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected linear [r, g, b] from 0 to 1, or \"#rrggbb\"")]
pub(crate) enum Colour {
    Linear([f64; 3]),
    WithAlpha([f64; 4]),
    Hex(String),
}

impl Colour {
    pub(in crate::editor) fn linear(&self) -> Result<[f64; 3], Fault> {
        match self {
            &(Self::Linear([red, green, blue]) | Self::WithAlpha([red, green, blue, _])) => {
                let share = |value| within("color", value, 0.0..=1.0);
                Ok([share(red)?, share(green)?, share(blue)?])
            }
            Self::Hex(text) => {
                let digits = text.strip_prefix('#').filter(|it| it.len() == 6 && !it.starts_with('+'));
                let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let code = code.ok_or_else(|| Fault::at("color", format!("must be like \"#7a8c4d\", not {text:?}")))?;
                let linear = |shift: u32| match f64::from(code >> shift & 255) / 255.0 {
                    dark @ ..=0.04045 => dark / 12.92,
                    light => libm::pow((light + 0.055) / 1.055, 2.4),
                };
                Ok([16, 8, 0].map(|shift| (linear(shift) * 1e5).round() / 1e5))
            }
        }
    }
}
