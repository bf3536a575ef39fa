//! Where an entry works, and how strongly.

use serde::{Deserialize, Serialize};

use super::settings::{Length, Painted, Place, Setting, SettingValue};
use crate::terrain::generate::conditions::Conditions;
use crate::terrain::stack::stamp::StampImage;

/// Names the channels that an entry owns. Unlike its id, it stays when the entry is renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct EntryKey(pub u32);

impl EntryKey {
    pub(crate) fn of(name: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32)
    }
}

impl std::fmt::Display for EntryKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

impl From<EntryKey> for String {
    fn from(key: EntryKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for EntryKey {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u32::from_str_radix(digits.trim(), 16).map(Self)
    }
}

/// An entry's share of a place is the product of all these parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mask {
    pub opacity: f64,
    /// How far inside its outline it has all of its strength.
    pub blend: Length,
    pub only: Box<Conditions>,
    pub painted: Painted,
    pub picture: Option<StampImage>,
    /// These two are the picture's north-west and south-east corners.
    pub picture_min: Place,
    pub picture_max: Place,
    /// Where the entry's patterns start, so that a crop does not shift them.
    pub origin: Place,
}

impl Default for Mask {
    fn default() -> Self {
        Self {
            opacity: 1.0,
            blend: Length(8.0),
            only: Box::default(),
            painted: Painted::None,
            picture: None,
            picture_min: Place::default(),
            picture_max: Place::default(),
            origin: Place::default(),
        }
    }
}

impl Mask {
    pub(crate) fn settings(&self) -> Vec<Setting> {
        vec![
            Setting::new("opacity", "Opacity", "Fades all that it does.", self.opacity).slider(0.0..=1.0),
            Setting::new("blend", "Blend", "The distance inside its outline over which it fades in.", self.blend)
                .slider(0.0..=1e4),
            Setting::new("painted", "By hand", "What the Paint brush does to this mask.", self.painted),
            Setting::new("picture", "Picture", "", SettingValue::Picture(self.picture.clone())),
            Setting::new("picture_min", "", "", self.picture_min),
            Setting::new("picture_max", "", "", self.picture_max),
            Setting::new("origin", "", "", self.origin),
            Setting::new("only", "", "", self.only.clone()),
        ]
    }
}
