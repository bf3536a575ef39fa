//! Stores a long list of numbers as one text, since a level has a line for each number.

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) fn serialize<S: Serializer>(list: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&serde_json::to_string(list).map_err(S::Error::custom)?)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>, T: DeserializeOwned>(source: D) -> Result<T, D::Error> {
    serde_json::from_str(&String::deserialize(source)?).map_err(D::Error::custom)
}
