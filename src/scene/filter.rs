//! Which entities a workspace shows.

use crate::level::Role;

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
