//! Reads and changes what an entity holds under its `landwright` keys.

use super::extras::{Block, PrefabLink};
use std::sync::LazyLock;

use glam::DVec2;
use uuid::Uuid;

use super::extension::{KEY, TerrainExtension, edit};
use super::extras::Decal;
use super::placement::Placement;
use super::{Entity, Fault, Json, Level, Role, component_mut};

impl Entity {
    /// Empty for a plain terrain, and for any other entity.
    pub(crate) fn extension(&self) -> &TerrainExtension {
        static EMPTY: LazyLock<TerrainExtension> = LazyLock::new(TerrainExtension::default);
        self.extension.as_deref().unwrap_or(&EMPTY)
    }

    /// A terrain's features as its JSON holds them, in the order of [`TerrainExtension::features`].
    pub(crate) fn stored_features(&self) -> &[Json] {
        self.component("Terrain").map_or(&[], |terrain| terrain[KEY]["features"].items())
    }

    /// Added to a terrain's own X and Z in messages. An area file's would mean nothing, so it uses the scene's.
    pub(crate) fn told_offset(&self) -> DVec2 {
        self.extension().area.map_or(DVec2::ZERO, |_| glam::Vec3Swizzles::xz(self.transform.pose.position))
    }

    /// This terrain's entity, after `change` has edited the JSON of its extension.
    pub(crate) fn with_extension(&self, change: impl FnOnce(&mut Json) -> Result<(), Fault>) -> Result<Self, Fault> {
        self.edited(|json| edit(component_mut(json, "Terrain").ok_or_else(|| Fault::new("is not a terrain"))?, change))
    }

    pub(crate) fn placement(&self) -> Option<&Placement> {
        self.extras.as_ref()?.placement.as_ref()
    }

    pub(crate) fn decal(&self) -> Option<&Decal> {
        self.extras.as_ref()?.decal.as_ref()
    }

    /// Whether all that is under it moves with it.
    pub(crate) fn is_group(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.group) && self.joint.is_none()
    }

    pub(crate) fn block(&self) -> Option<Block> {
        self.extras.as_ref()?.block
    }

    pub(crate) fn prefab(&self) -> Option<&PrefabLink> {
        self.extras.as_ref()?.prefab.as_ref().filter(|_| self.is_group())
    }

    pub(crate) fn chosen_models(&self) -> impl Iterator<Item = Uuid> {
        self.extras.iter().flat_map(|extras| extras.models.values().copied())
    }

    /// The names of the pictures that it uses.
    pub(crate) fn pictures(&self) -> impl Iterator<Item = &str> {
        self.extension().palette.pictures().chain(self.laid_pictures())
    }

    /// Those of its pictures that are laid on the ground whole: a reference image, or a decal's.
    pub(crate) fn laid_pictures(&self) -> impl Iterator<Item = &str> {
        let reference = self.extension().reference.as_ref().map(|reference| reference.picture.as_str());
        reference.into_iter().chain(self.decal().and_then(|decal| decal.picture.as_deref()))
    }

    /// This entity with one of its own keys set. A null value removes the key.
    pub(crate) fn with_extra(&self, key: &str, value: serde_json::Value) -> Result<Self, Fault> {
        self.edited(|json| {
            edit(json, |extras| extras.set(key, value));
            Ok(())
        })
    }
}

impl Level {
    fn world(&self) -> Option<&Entity> {
        self.entities().map(AsRef::as_ref).find(|entity| entity.role == Role::World)
    }

    /// The variant of each model whose import settings were changed in this level.
    pub(crate) fn chosen_models(&self) -> impl Iterator<Item = Uuid> {
        self.world().into_iter().flat_map(|world| world.chosen_models())
    }

    pub(crate) fn choose_model(&mut self, family: &str, id: Uuid) -> Result<(), Fault> {
        let world = self.world().ok_or_else(|| Fault::new("the level has no world settings"))?;
        let mut models = world.extras.as_ref().map(|extras| extras.models.clone()).unwrap_or_default();
        models.insert(family.into(), id);
        self.put(world.with_extra("models", serde_json::json!(models))?)
    }
}
