//! How the main file holds a streamed terrain: under its entity's `landwright` > `streamed`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::grid::AreaKey;
use crate::level::{Fault, Json, Node, extension, typed};
use crate::storage::level_file::EXTENSION;
use crate::storage::{channel_list, companion};
use crate::terrain::Terrain;
use crate::terrain::channels::Channel;

const VERSION: u32 = 2;
const KEY: &str = "streamed";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Manifest {
    /// It begins the names of the terrain's files, and tells them from another terrain's.
    pub prefix: String,
    /// The height of an area that has no file.
    pub unwritten_m: f32,
    /// The channels beside the stack that its areas may have.
    pub channels: BTreeSet<Channel>,
    pub files: BTreeSet<AreaKey>,
    /// Its areas hold entities and have no companions, so the next save writes them all.
    pub is_version_1: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    prefix: String,
    unwritten_height: f32,
    /// See [`channel_list`].
    traces: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    channels: Vec<Channel>,
    files: Vec<String>,
}

/// Whether a file is named as an area of some terrain.
pub(crate) fn is_area_name(name: &str) -> bool {
    let stem = name.strip_suffix(EXTENSION).and_then(|it| it.strip_suffix('.'));
    stem.and_then(|stem| AreaKey::named(&stem[stem.rfind('x')?..])).is_some()
}

pub(super) fn is_area_or_companion(name: &str) -> bool {
    is_area_name(name.strip_suffix(companion::EXTENSION).and_then(|it| it.strip_suffix('.')).unwrap_or(name))
}

impl Manifest {
    pub(super) fn new(terrain: &Terrain, prefix: String) -> Self {
        Self { prefix, unwritten_m: terrain.heights.blank(), channels: terrain.maps.channels(), ..Self::default() }
    }

    pub(super) fn file_name(&self, key: AreaKey) -> String {
        format!("{}{}.{EXTENSION}", self.prefix, key.name())
    }

    /// Adds itself to an entity, with the keys of `rest`.
    pub(super) fn put_into(&self, entity: &mut Json, terrain: &Terrain, rest: Json) {
        let (traces, channels) = channel_list::split(&self.channels);
        let mut stored = Json::from(json!(Stored {
            version: VERSION,
            prefix: self.prefix.clone(),
            unwritten_height: self.unwritten_m,
            traces,
            channels,
            files: self.files.iter().map(|key| key.name()).collect(),
        }));
        // With these the main file changes whenever an area does, so git always asks us to merge two changes to a
        // world. Each is in a list, which keeps the lines of neighbours apart in a merge as text.
        let hash = |&key: &AreaKey| (key.name().into(), json!([format!("{:016x}", terrain.area_hash(key))]).into());
        stored.set("hashes", Node::Object(self.files.iter().map(hash).collect()));
        stored.merge(rest);
        extension::edit(entity, |own| own.set(KEY, stored));
    }

    /// Takes it out of an entity that has one, along with all that is stored there.
    pub(super) fn take(entity: &mut Node<'_>) -> Result<Option<(Self, Json)>, Fault> {
        let Some(stored) = entity.get_mut(extension::KEY).and_then(|own| own.take(KEY)) else { return Ok(None) };
        extension::edit(entity, |_| {});
        let stored = stored.into_owned();
        let manifest = Self::read(&stored).map_err(|fault| fault.inside(KEY).inside(extension::KEY))?;
        Ok(Some((manifest, stored)))
    }

    fn read(stored: &Json) -> Result<Self, Fault> {
        if !matches!(stored["version"].number(), Some(1.0 | 2.0)) {
            let cause = format!("is {}, and this Landwright reads 1 to {VERSION}", stored["version"].brief());
            return Err(Fault::at("version", cause));
        }
        let Stored { version, prefix, unwritten_height, traces, channels, files } = typed(stored.to_value())?;
        if !prefix.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '_') || !unwritten_height.is_finite() {
            return Err(Fault::new("must have a prefix of hex digits and _, and a finite unwritten_height"));
        }
        let named = |name: String| {
            AreaKey::named(&name).ok_or_else(|| Fault::at("files", format!("{name:?} is not an area's name")))
        };
        let files = files.into_iter().map(named).collect::<Result<_, _>>()?;
        if stored["component"]["type"].text() != Some("Terrain") {
            return Err(Fault::at("component", "must be a Terrain component"));
        }
        Ok(Self {
            prefix,
            unwritten_m: unwritten_height,
            channels: channel_list::join(traces, &channels),
            files,
            is_version_1: version == 1,
        })
    }
}
