//! Which entities a workspace shows, and which the user has hidden.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::level::{Entity, Level, Role};

/// Which roles are drawn, and so can be picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter {
    pub terrain: bool,
    pub characters: bool,
    pub props: bool,
    pub gameplay: bool,
    /// The icons of lights, probes and unknown things.
    pub markers: bool,
}

impl Filter {
    pub(crate) const ALL: Self = Self { terrain: true, characters: true, props: true, gameplay: true, markers: true };

    pub(crate) fn shows(self, role: Role) -> bool {
        match role {
            Role::World => false,
            Role::Terrain => self.terrain,
            Role::Character => self.characters,
            Role::Prop => self.props,
            Role::Camera | Role::PlayerStart => self.gameplay,
            Role::Light | Role::Probe | Role::Other => self.markers,
        }
    }
}

/// The entities that the user has put out of sight, each with all that is under it.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hidden {
    pub these: BTreeSet<Uuid>,
    /// If there are any, nothing else shows but the ground and the lights.
    pub all_but: BTreeSet<Uuid>,
}

impl Hidden {
    pub(crate) fn is_empty(&self) -> bool {
        self.these.is_empty() && self.all_but.is_empty()
    }

    pub(crate) fn has(&self, level: &Level, entity: &Arc<Entity>) -> bool {
        let is_under = |ids: &BTreeSet<Uuid>| !ids.is_empty() && level.lineage(entity).any(|it| ids.contains(&it.id));
        let is_left_out = !self.all_but.is_empty() && entity.role != Role::Light && !is_under(&self.all_but);
        !matches!(entity.role, Role::Terrain | Role::World) && (is_under(&self.these) || is_left_out)
    }

    pub(super) fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }
}
