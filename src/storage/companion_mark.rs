//! The mark on a level file that has a companion. A save in the engine drops it, so only a file that has lost its
//! mark needs its companion.

use serde_json::json;

use crate::level::{Fault, Json, Node, extension};

pub(super) const MARK: &str = "companion";
/// In a restored Terrain component: its samples as we wrote them, where the engine's are others.
pub(crate) const WRITTEN: &str = "landwright_written";

pub(super) fn is_dropped_by_engine(entity: &Node<'_>) -> bool {
    matches!(entity["components"].items(), [only] if only["type"].text() == Some("Transform"))
}

/// Whether a save in the engine would cost this level anything.
pub(super) fn has_ours(root: &Node<'_>) -> bool {
    let has_key = |json: &Node<'_>| json.get(extension::KEY).is_some();
    let is_ours = |entity: &Node<'_>| {
        has_key(entity) || is_dropped_by_engine(entity) || entity["components"].items().iter().any(has_key)
    };
    has_key(root) || root["entities"].items().iter().any(is_ours)
}

/// Marks a level that needs a companion, and returns whether it does.
pub(crate) fn mark(root: &mut Json) -> bool {
    if !has_ours(root) {
        return false;
    }
    let own = root.take(extension::KEY);
    let mut marked = Json::from(json!({"version": 1, MARK: true}));
    marked.merge(own.unwrap_or(Node::object([])));
    if let Node::Object(entries) = root {
        // Near the top, where it is found without reading the rest.
        let at = entries.iter().take(4).position(|(key, _)| key == "level_uuid").map_or(0, |at| at + 1);
        entries.insert(at, (extension::KEY.into(), marked));
    }
    true
}

/// The mark is of the file, and no part of the level.
pub(crate) fn unmark(header: &mut Json) -> Result<(), Fault> {
    if header[extension::KEY].get(MARK).is_some() {
        extension::check_version(&header[extension::KEY]).map_err(|fault| fault.inside(extension::KEY))?;
        extension::edit(header, |own| own.remove(MARK));
    }
    Ok(())
}

pub(super) fn is_marked(root: &Node<'_>) -> bool {
    root[extension::KEY].get(MARK).is_some()
}
