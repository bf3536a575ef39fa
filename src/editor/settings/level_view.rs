//! How one level was last looked at. None of it is part of the level.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::scene::Hidden;
use crate::tools::camera::Camera;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    pub name: String,
    pub camera: Camera,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LevelView {
    /// Where it was left.
    pub camera: Option<Camera>,
    pub bookmarks: Vec<Bookmark>,
    pub hidden: Hidden,
    /// These cannot be picked, moved or deleted, and nor can what is under them.
    pub locked: BTreeSet<Uuid>,
}
