//! Checks JSON against the field tables.
//!
//! A file needs only the shapes that the engine asks for. An edit must also keep to each field's range.

use serde_json::{Value, json};

pub(crate) use super::field_spec::{Component, FieldSpec, Kind};
use super::fields::{BUILTIN_MESHES, COMPONENTS, MATERIAL};
use super::{Fault, Json};

impl Component {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        COMPONENTS.iter().find(|component| component.name == name)
    }
}

/// A component of a known type with its defaults, and `changes` over them.
pub(crate) fn new_component(name: &str, changes: Value) -> Json {
    let mut component = Json::from(json!({"type": name, "version": 1}));
    component.merge(defaults(Component::named(name).map_or(&[], |known| known.fields)));
    component.merge(changes.into());
    component
}

pub(crate) fn defaults(fields: &[FieldSpec]) -> Json {
    Json::Object(fields.iter().map(|field| (field.key.into(), field.default_value())).collect())
}

pub(crate) fn builtin_mesh_fields(name: &str) -> Option<&'static [FieldSpec]> {
    BUILTIN_MESHES.iter().find(|(known, _)| *known == name).map(|(_, fields)| *fields)
}

impl FieldSpec {
    pub(crate) fn default_value(&self) -> Json {
        match self.kind {
            // The optional ones belong to texture sets.
            Kind::Material => defaults(&MATERIAL[..MATERIAL.iter().take_while(|field| field.required).count()]),
            _ => serde_json::from_str::<Value>(self.default).unwrap_or_default().into(),
        }
    }

    /// The fields inside a mesh or a material.
    pub(crate) fn inner_fields(&self, value: &Json) -> &'static [FieldSpec] {
        match (self.kind, value["scheme"].text()) {
            (Kind::Material, _) => MATERIAL,
            (Kind::Mesh, Some("jarvig.builtin")) => value["name"].text().and_then(builtin_mesh_fields).unwrap_or(&[]),
            _ => &[],
        }
    }

    /// What the value should have been, if it has the wrong shape.
    fn misshapen(&self, value: &Json) -> Option<String> {
        use Kind::*;
        let unless = |fits: bool, wanted: &str| (!fits).then(|| wanted.to_owned());
        match self.kind {
            Flag => unless(value.flag().is_some(), "true or false"),
            Number { .. } | Whole { .. } | Angle { .. } => unless(value.number().is_some(), "a finite number"),
            Text | Samples => unless(value.text().is_some(), "text"),
            Word(words) => {
                let known = value.text().is_some_and(|text| words.iter().any(|word| same_word(word, text)));
                (!known).then(|| format!("one of {}", words.join(", ")))
            }
            Count(counts) => (!counts.iter().any(|&count| value.number() == Some(count.into())))
                .then(|| format!("one of {counts:?}")),
            Position | Size | Direction | Colour => unless(value.numbers::<3>().is_some(), "three finite numbers"),
            Rotation | Rgba | Glow | Shares => unless(value.numbers::<4>().is_some(), "four finite numbers"),
            Mesh | Material => {
                unless(value["scheme"].text().and(value["name"].text()).is_some(), "an object with a scheme and a name")
            }
        }
    }

    /// What a well-shaped value should have been, if an edit may not set it.
    fn out_of_range(&self, value: &Json) -> Option<String> {
        use Kind::*;
        let numbers: Vec<_> = value.number().into_iter().chain(value.items().iter().filter_map(Json::number)).collect();
        let within = |min: f64, max: f64| {
            numbers.iter().any(|number| !(min..=max).contains(number)).then(|| format!("from {min} to {max}"))
        };
        match self.kind {
            Whole { .. } if numbers.iter().any(|number| number.fract() != 0.0) => Some("a whole number".into()),
            Number { min, max, .. } | Whole { min, max } | Angle { min, max } => within(min, max),
            Position => within(-1e12, 1e12),
            Size => within(1e-4, 1e6),
            Direction | Rotation => numbers.iter().all(|number| number.abs() < 1e-9).then(|| "other than zero".into()),
            Colour | Rgba | Shares => within(0.0, 1.0),
            Glow => within(0.0, 1e6),
            Samples => Some("changed with a brush".into()),
            Flag | Text | Word(_) | Count(_) | Mesh | Material => None,
        }
    }

    pub(crate) fn check_range(&self, value: &Json) -> Result<(), Fault> {
        self.refuse(value, self.misshapen(value).or_else(|| self.out_of_range(value)))
    }

    fn refuse(&self, value: &Json, wanted: Option<String>) -> Result<(), Fault> {
        wanted.map_or(Ok(()), |wanted| Err(Fault::at(self.key, format!("must be {wanted}, not {}", value.brief()))))
    }
}

/// The engine reads "Dominant Axis" with or without its space.
pub(crate) fn same_word(known: &str, text: &str) -> bool {
    known == text || known.chars().filter(|&letter| letter != ' ').eq(text.chars())
}

pub(crate) fn check_shapes(object: &Json, fields: &[FieldSpec]) -> Result<(), Fault> {
    for field in fields {
        match object.get(field.key) {
            None if field.required => return Err(Fault::at(field.key, "is missing")),
            None => {}
            Some(value) => {
                field.refuse(value, field.misshapen(value))?;
                check_shapes(value, field.inner_fields(value)).map_err(|fault| fault.inside(field.key))?;
            }
        }
    }
    Ok(())
}

/// Applies `changes` to `record`, refusing an unknown field or a value out of range.
pub(crate) fn edit(object: &mut Json, fields: &[FieldSpec], changes: &Json) -> Result<(), Fault> {
    for (key, value) in changes.entries() {
        let Some(field) = fields.iter().find(|field| field.key == key) else {
            let known: Vec<_> = fields.iter().map(|field| field.key).collect();
            return Err(Fault::at(key, format!("is not a field here; the fields are {}", known.join(", "))));
        };
        match (field.kind, object.get_mut(key)) {
            (Kind::Mesh | Kind::Material, Some(inner)) if matches!(value, Json::Object(_)) => {
                let mut value = value.clone();
                if field.kind == Kind::Mesh {
                    switch_mesh(inner, &mut value).map_err(|fault| fault.inside(key))?;
                }
                edit(inner, field.inner_fields(inner), &value).map_err(|fault| fault.inside(key))?;
            }
            _ => {
                field.check_range(value)?;
                object.set(key, value.clone());
            }
        }
    }
    Ok(())
}

/// Takes the keys that choose a mesh out of `changes`, and starts a different mesh from its defaults.
fn switch_mesh(mesh: &mut Json, changes: &mut Json) -> Result<(), Fault> {
    if let Some(id) = changes.get("id") {
        let name = changes["name"].text().filter(|name| !name.is_empty()).unwrap_or("Model");
        *mesh = json!({"scheme": "jarvig.asset", "id": super::read_uuid(id, "id")?, "name": name}).into();
    } else if let Some(name) = changes.get("name").filter(|&name| *name != mesh["name"] || mesh.get("id").is_some()) {
        let Some(fields) = name.text().and_then(builtin_mesh_fields) else {
            let known: Vec<_> = BUILTIN_MESHES.iter().map(|(name, _)| *name).collect();
            return Err(Fault::at("name", format!("must be one of {}, not {}", known.join(", "), name.brief())));
        };
        *mesh = json!({"scheme": "jarvig.builtin", "name": name.text()}).into();
        mesh.merge(defaults(fields));
    }
    for key in ["scheme", "id", "name"] {
        changes.remove(key);
    }
    Ok(())
}
