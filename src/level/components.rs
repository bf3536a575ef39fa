//! Typed views of components whose JSON has passed the schema.

use glam::{DQuat, DVec3, DVec4, Vec3};

use super::Json;
pub(crate) use crate::assets::material::Material;
use crate::assets::model::Model;
pub(crate) use crate::assets::shapes::Shape;
use crate::space::Pose;

/// These methods read fields that the schema has checked. A field that is absent reads as zero.
impl Json {
    pub(crate) fn f64(&self, key: &str) -> f64 {
        self[key].number().unwrap_or_default()
    }

    pub(crate) fn vector(&self, key: &str) -> DVec3 {
        self[key].numbers().unwrap_or_default().into()
    }

    pub(crate) fn rotation(&self, key: &str) -> DQuat {
        let stored = DVec4::from(self[key].numbers().unwrap_or_default());
        DQuat::from_vec4(stored.try_normalize().unwrap_or(DVec4::W))
    }

    fn colour(&self, key: &str) -> Vec3 {
        let channel = |index: usize| self[key].items().get(index).and_then(Self::number).unwrap_or_default() as f32;
        Vec3::new(channel(0), channel(1), channel(2)).max(Vec3::ZERO)
    }

    /// An optional flag is on when it is absent.
    pub(crate) fn is_on(&self, key: &str) -> bool {
        self[key].flag().unwrap_or(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub pose: Pose,
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { pose: Pose::default(), scale: DVec3::ONE }
    }
}

impl Transform {
    pub(crate) fn read(json: &Json) -> Self {
        let pose = Pose { position: json.vector("translation"), rotation: json.rotation("rotation") };
        Self { pose, scale: json.vector("scale") }
    }
}

impl Material {
    pub(crate) fn read(json: &Json) -> Self {
        let share = |key| json.f64(key).clamp(0.0, 1.0) as f32;
        Self {
            base_colour: json.colour("base_color"),
            metallic: share("metallic"),
            roughness: share("roughness"),
            emissive: json.colour("emissive"),
        }
    }
}

/// Something solid to draw: a MeshRenderer or a ParametricBlock.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solid {
    pub shape: Shape,
    /// Takes the shared shape to this one's size, before the Transform's scale.
    pub size: DVec3,
    pub material: Material,
    /// The texture set that the material's factors multiply.
    pub texture_set: Option<String>,
    /// Whether a model shows its own materials.
    pub own_material: bool,
    /// See [`multiplies_model`].
    pub multiplies_model: bool,
    pub visible: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

/// Whether a MeshRenderer's factors are meant to multiply its model's, as Landwright 0.1 wrote them. The engine and
/// later versions write `uv_scale` and `normal_scale` for every model, and the engine calls the material "Imported".
pub(crate) fn multiplies_model(renderer: &Json) -> bool {
    let material = &renderer["material"];
    renderer["mesh"]["scheme"].text() == Some("jarvig.asset")
        && material["scheme"].text() == Some("jarvig.mesh")
        && material["name"].text() != Some("Imported")
        && (material.get("uv_scale").is_none() || material.get("normal_scale").is_none())
}

impl Solid {
    /// The factors that replace those of `model`.
    pub(crate) fn material_for(&self, model: &Model) -> Material {
        let first = if self.multiplies_model { model.factors.material } else { Material::NEUTRAL };
        Material {
            base_colour: self.material.base_colour * first.base_colour,
            metallic: self.material.metallic * first.metallic,
            roughness: self.material.roughness * first.roughness,
            emissive: self.material.emissive,
        }
    }

    pub(crate) fn read(json: &Json) -> Self {
        let mesh = &json["mesh"];
        let material = &json["material"];
        let count = |key, least| mesh.f64(key).clamp(least, 256.0) as u16;
        let radius = DVec3::splat(mesh.f64("radius_m"));
        let builtin = mesh["name"].text().filter(|_| mesh["scheme"].text() == Some("jarvig.builtin"));
        let (shape, size) = match builtin {
            _ if json["type"].text() == Some("ParametricBlock") => (Shape::Cube, json.vector("size_m")),
            Some("cube") => (Shape::Cube, DVec3::splat(mesh.f64("size_m"))),
            Some("sphere") => {
                let flat = mesh["shading"].text() == Some("flat");
                (Shape::Sphere { segments: count("segments", 3.0), rings: count("rings", 2.0), flat }, radius)
            }
            Some("capsule") => {
                (Shape::Capsule { straight: (mesh.f64("height_m") / radius.x * 1e3).round() as u32 }, radius)
            }
            Some("floor") => (Shape::Floor, DVec3::new(mesh.f64("width_m"), 1.0, mesh.f64("depth_m"))),
            Some("emissive_panel") => (Shape::Panel, DVec3::new(1.0, mesh.f64("width_m"), mesh.f64("height_m"))),
            Some("near_triangle") => (Shape::NearTriangle, DVec3::ONE),
            Some("far_triangle") => (Shape::FarTriangle, DVec3::ONE),
            _ => (super::read_uuid(&mesh["id"], "id").map_or(Shape::Unknown, Shape::Asset), DVec3::ONE),
        };
        let scheme = material["scheme"].text();
        Self {
            shape,
            size,
            material: Material::read(material),
            texture_set: material["name"].text().filter(|_| scheme == Some("jarvig.material")).map(str::to_owned),
            own_material: scheme == Some("jarvig.mesh"),
            multiplies_model: multiplies_model(json),
            visible: json.is_on("visible"),
            casts_shadows: json.is_on("cast_shadows"),
            receives_shadows: json.is_on("receive_shadows"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LightKind {
    Directional,
    Point,
    Spot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Light {
    pub kind: LightKind,
    pub enabled: bool,
    /// Colour times intensity.
    pub power: Vec3,
    pub range_m: f32,
    /// The inner and the outer half angle.
    pub cone_radians: [f32; 2],
    pub casts_shadows: bool,
}

impl Light {
    pub(crate) fn read(kind: LightKind, json: &Json) -> Self {
        Self {
            kind,
            enabled: json.is_on("enabled"),
            power: json.colour("color") * json.f64("intensity").max(0.0) as f32,
            range_m: json.f64("range_m") as f32,
            cone_radians: ["inner_radians", "outer_radians"].map(|key| json.f64(key) as f32),
            casts_shadows: json.is_on("cast_shadows"),
        }
    }
}

/// The light of sky and ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sky {
    pub upper: Vec3,
    pub lower: Vec3,
    /// Zero when the world settings are off.
    pub intensity: f32,
}

impl Sky {
    pub(crate) fn read(json: &Json) -> Self {
        let intensity = if json.is_on("enabled") { json.f64("intensity").max(0.0) as f32 } else { 0.0 };
        Self { upper: json.colour("upper"), lower: json.colour("lower"), intensity }
    }
}
