//! Finding entities by name, and names that no entity has.

use std::sync::Arc;

use uuid::Uuid;

use super::{Entity, Fault, Level};

impl Level {
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Arc<Entity>> {
        self.entities.named(name)
    }

    /// The entity that a script means by a UUID or a name.
    pub(crate) fn find(&self, wanted: &str) -> Result<&Arc<Entity>, Fault> {
        match Uuid::try_parse(wanted).ok().and_then(|id| self.entity(id)) {
            Some(entity) => Ok(entity),
            None => the_only(self.named(wanted), wanted, "entity"),
        }
    }

    /// Returns `wanted` if no entity has that name, and otherwise that name with an unused number, so that scripts can
    /// tell entities apart.
    pub(crate) fn fresh_name(&self, wanted: &str) -> String {
        let is_free = |name: &str| !self.entities.has_name(name);
        if is_free(wanted) {
            return wanted.to_owned();
        }
        let stem =
            wanted.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
        let numbered = |number: u64| format!("{stem} {number}");
        // By doubling and halving, since a forest has thousands of one name.
        let mut taken = 1;
        let mut free = 2;
        while !is_free(&numbered(free)) {
            taken = free;
            free *= 2;
        }
        while free - taken > 1 {
            let middle = taken.midpoint(free);
            if is_free(&numbered(middle)) { free = middle } else { taken = middle }
        }
        numbered(free)
    }
}

pub(crate) fn the_only<'a>(
    mut named: impl Iterator<Item = &'a Arc<Entity>>,
    name: &str,
    noun: &str,
) -> Result<&'a Arc<Entity>, Fault> {
    match (named.next(), named.next()) {
        (Some(entity), None) => Ok(entity),
        (None, _) => Err(Fault::new(format!("the level has no {noun} {name:?}"))),
        (Some(first), Some(second)) => Err(Fault::new(format!(
            "more than one {noun} is named {name:?}; give a UUID, such as {} or {}",
            first.id, second.id
        ))),
    }
}
