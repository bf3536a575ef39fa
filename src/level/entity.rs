//! An entity: its JSON, which is the truth, and the typed views read from it.

use std::sync::Arc;

use serde_json::json;
use uuid::Uuid;

use super::components::{Light, LightKind, Material, Solid, Transform, multiplies_model};
use super::extension::{self, OlderFeatures, TerrainExtension};
use super::extras::Extras;
use super::joint::Joint;
use super::schema::{self, Component};
use super::{Fault, Json, read_name, read_uuid, rules};
use crate::terrain::stack::features::{Feature, changed_features};

/// What the workspaces' draw filters take an entity for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    World,
    Terrain,
    Character,
    Prop,
    Light,
    Probe,
    Camera,
    PlayerStart,
    /// Only a Transform, or components that we do not know.
    Other,
}

/// Immutable and always valid: an edit reads a new entity from changed JSON.
#[derive(Clone, Debug)]
pub(crate) struct Entity {
    json: Json,
    pub id: Uuid,
    pub name: String,
    pub parent: Option<Uuid>,
    pub role: Role,
    pub transform: Transform,
    pub solid: Option<Solid>,
    pub light: Option<Light>,
    pub joint: Option<Joint>,
    pub(crate) extension: Option<Arc<TerrainExtension>>,
    pub(crate) extras: Option<Arc<Extras>>,
}

impl Entity {
    pub(crate) fn new(name: &str, parent: Option<Uuid>, components: Vec<Json>) -> Result<Self, Fault> {
        let mut json = Json::from(json!({"uuid": Uuid::new_v4(), "name": name, "parent_uuid": parent}));
        json.set("components", Json::List(components));
        Self::read(json)
    }

    pub(crate) fn read(json: Json) -> Result<Self, Fault> {
        Self::read_after(json, None)
    }

    /// `older` is the entity whose JSON this was before an edit.
    fn read_after(mut json: Json, older: Option<&Self>) -> Result<Self, Fault> {
        let id = read_uuid(&json["uuid"], "uuid")?;
        let name = read_name(&json)?.to_owned();
        let parent = match &json["parent_uuid"] {
            Json::Null => None,
            parent => Some(read_uuid(parent, "parent_uuid")?),
        };
        // The engine writes UUIDs in lower case.
        json.merge(json!({"uuid": id, "parent_uuid": parent}).into());
        check_components(&json)?;

        let find = |name| component_of(&json, name);
        let light = [
            ("DirectionalLight", LightKind::Directional),
            ("PointLight", LightKind::Point),
            ("SpotLight", LightKind::Spot),
        ];
        let light = light.into_iter().find_map(|(name, kind)| Some(Light::read(kind, find(name)?)));
        let solid = find("MeshRenderer").or(find("ParametricBlock")).map(Solid::read);
        let roles = [
            (find("WorldSettings").is_some(), Role::World),
            (find("Terrain").is_some(), Role::Terrain),
            (find("Joint").is_some(), Role::Character),
            (find("PlayerStart").is_some(), Role::PlayerStart),
            (solid.is_some(), Role::Prop),
            (light.is_some(), Role::Light),
            (find("ReflectionProbe").is_some(), Role::Probe),
            (find("Camera").is_some(), Role::Camera),
        ];
        let role = roles.into_iter().find(|(is, _)| *is).map_or(Role::Other, |(_, role)| role);
        let transform = find("Transform").map(Transform::read).unwrap_or_default();
        let joint = find("Joint").map(Joint::read);
        let older =
            older.map(|it| OlderFeatures { stored: it.stored_features(), read: it.extension().features.clone() });
        let extension = find("Terrain")
            .and_then(|terrain| terrain.get(extension::KEY))
            .map(|json| TerrainExtension::read(json, older.unwrap_or_default()))
            .transpose();
        let extension = extension.map_err(|fault| fault.inside(extension::KEY).inside("Terrain"))?.map(Arc::new);
        let extras = json.get(extension::KEY).map(Extras::read).transpose();
        let extras = extras.map_err(|fault| fault.inside(extension::KEY))?.map(Arc::new);
        Ok(Self { json, id, name, parent, role, transform, solid, light, joint, extension, extras })
    }

    pub(crate) fn json(&self) -> &Json {
        &self.json
    }

    /// Roughly the memory that this takes and does not share with an earlier version of it.
    pub(crate) fn bytes_not_in(&self, older: Option<&Self>) -> usize {
        let features = &self.extension().features;
        let [new_features, _] = changed_features(older.map_or(&[], |older| &older.extension().features), features);
        let of_features = size_of_val(&**features) + new_features.into_iter().map(Feature::bytes).sum::<usize>();
        size_of::<Self>() + self.json.bytes_not_in(older.map_or(&Json::Null, Self::json)) + of_features
    }

    pub(crate) fn components(&self) -> &[Json] {
        self.json["components"].items()
    }

    pub(crate) fn component(&self, name: &str) -> Option<&Json> {
        component_of(&self.json, name)
    }

    /// The types of the components that we keep without understanding them.
    pub(crate) fn unknown_components(&self) -> impl Iterator<Item = &str> {
        self.components().iter().filter_map(|json| json["type"].text()).filter(|name| Component::named(name).is_none())
    }

    /// The engine makes nothing of an entity with only a Transform, and then refuses its children.
    pub(crate) fn can_be_parent(&self) -> bool {
        self.components().len() > 1 || self.role == Role::World
    }

    /// A terrain's surface, and its stored LOD flag.
    pub(crate) fn terrain_look(&self) -> Option<(Material, bool)> {
        self.component("Terrain").map(|json| (Material::read(json), json.is_on("lod")))
    }

    pub(crate) fn edited(&self, change: impl FnOnce(&mut Json) -> Result<(), Fault>) -> Result<Self, Fault> {
        let mut json = self.json.clone();
        change(&mut json).and_then(|()| Self::read_after(json, Some(self))).map_err(|fault| fault.inside(&self.name))
    }

    /// This entity with another name, parent or UUID.
    pub(crate) fn with(&self, changes: serde_json::Value) -> Result<Self, Fault> {
        self.edited(|json| {
            json.merge(changes.into());
            Ok(())
        })
    }

    /// This entity with some fields of one component changed.
    pub(crate) fn with_fields(&self, name: &str, changes: &Json) -> Result<Self, Fault> {
        self.edited(|json| {
            let component = component_mut(json, name).ok_or_else(|| Fault::new(format!("has no {name} component")))?;
            let known = Component::named(name).ok_or_else(|| Fault::at(name, "is kept, but cannot be edited"))?;
            let multiplied = multiplies_model(component);
            schema::edit(component, known.fields, changes)
                .and_then(|()| rules::check_edited(component, changes))
                .map_err(|fault| fault.inside(name))?;
            // Factors that are new to a model replace its own, and these two keys say so.
            if multiplies_model(component)
                && !multiplied
                && let Some(material) = component.get_mut("material")
            {
                for key in ["uv_scale", "normal_scale"] {
                    if material.get(key).is_none() {
                        material.set(key, json!(1));
                    }
                }
            }
            Ok(())
        })
    }
}

fn component_of<'a>(entity: &'a Json, name: &str) -> Option<&'a Json> {
    entity["components"].items().iter().find(|component| component["type"].text() == Some(name))
}

pub(crate) fn component_mut<'a, 'text>(
    entity: &'a mut super::Node<'text>,
    name: &str,
) -> Option<&'a mut super::Node<'text>> {
    entity.list_mut("components")?.iter_mut().find(|component| component["type"].text() == Some(name))
}

fn check_components(entity: &Json) -> Result<(), Fault> {
    let Json::List(components) = &entity["components"] else { return Err(Fault::at("components", "must be a list")) };
    let mut seen: Vec<&Component> = Vec::new();
    for (index, json) in components.iter().enumerate() {
        let name = json["type"].text().ok_or_else(|| Fault::at(format!("components[{index}]"), "has no type"))?;
        let Some(known) = Component::named(name) else { continue };
        // A block's later versions add only modelling data, which is kept unread.
        let (versions, in_words): (&[f64], _) =
            if name == "ParametricBlock" { (&[1.0, 2.0, 3.0, 4.0], "versions 1 to 4") } else { (&[1.0], "version 1") };
        if !json["version"].number().is_some_and(|version| versions.contains(&version)) {
            let found = json["version"].brief();
            return Err(Fault::at(name, format!("has version {found}, and Landwright reads {in_words}")));
        }
        if let Some(other) = seen.iter().find(|other| other.name == name || other.payload && known.payload) {
            return Err(Fault::at(name, format!("cannot share an entity with a {}", other.name)));
        }
        schema::check_shapes(json, known.fields)
            .and_then(|()| rules::check_stored(known, json))
            .map_err(|fault| fault.inside(name))?;
        seen.push(known);
    }
    if seen.iter().any(|known| matches!(known.name, "Transform" | "WorldSettings")) {
        Ok(())
    } else {
        Err(Fault::new("has no Transform"))
    }
}

/// How a message names an entity of a file.
pub(crate) fn entity_place(index: usize, json: &super::Node<'_>) -> String {
    json["name"].text().map_or_else(|| format!("entities[{index}]"), |name| format!("entities[{index}] {name:?}"))
}
