//! All that a scene holds, gathered for export: grounds, props, lights, cameras, the player start and paths.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::ground::Ground;
use super::mesh::{Digests, Mesh};
use super::names::digest;
use super::overlays;
use super::start::{StartKind, start_of};
use crate::export::look::Look;
use crate::level::components::{Light, LightKind};
use crate::level::{Entity, Role};
use crate::scene::{Scene, SceneInstance, Tag};
use crate::space::Pose;
use crate::terrain::stack::features::FeatureKind;

/// Ground cover is written around the player start and at most this many cameras.
const MOST_VIEWPOINTS: usize = 4;

/// The brightest sun that the editor shows as it is. Under a brighter one it dims all lights.
const BRIGHTEST_LUX: f32 = 6.0;

/// Something with a name and a place in the export.
#[derive(Debug)]
pub(super) struct Placed<T> {
    pub name: String,
    /// It stays the same from one export to the next.
    pub id: String,
    pub pose: Pose,
    pub what: T,
}

pub(super) struct Prop {
    pub mesh: Arc<Mesh>,
    pub scale: DVec3,
    pub is_solid: bool,
    pub casts_shadows: bool,
    /// It is a bridge, a row or the sea, and no entity.
    pub is_built: bool,
}

#[derive(Debug)]
pub(super) struct Camera {
    pub vertical_fov_deg: f64,
    /// It is `None` for a camera with perspective.
    pub ortho_height_m: Option<f64>,
    pub near_m: f64,
    pub far_m: f64,
}

/// A reflection probe.
pub(super) struct Probe {
    pub radius_m: f64,
    pub intensity: f64,
}

/// The centreline of a road or a river, in the export's frame.
#[derive(Debug)]
pub(super) struct Path {
    pub name: String,
    pub points: Vec<DVec3>,
}

pub(super) struct Contents<'a> {
    pub scene: &'a Scene,
    pub grounds: Vec<Ground<'a>>,
    pub props: Vec<Placed<Prop>>,
    /// Those of the props, each once.
    pub meshes: Vec<Arc<Mesh>>,
    pub lights: Vec<Placed<Light>>,
    pub cameras: Vec<Placed<Camera>>,
    pub probes: Vec<Placed<Probe>>,
    /// Where the player's feet are.
    pub start: Pose,
    pub start_kind: StartKind,
    pub paths: Vec<Path>,
    /// The names of what was left out, because its mesh is missing.
    pub missing: BTreeSet<String>,
}

fn placed<T>(instance: &SceneInstance, origin: Pose, what: T) -> Placed<T> {
    Placed {
        name: instance.name().into(),
        id: instance.entity.id.to_string(),
        pose: origin.relative(instance.pose),
        what,
    }
}

fn camera_of(entity: &Entity) -> Option<Camera> {
    let json = entity.component("Camera").filter(|json| json.is_on("enabled"))?;
    let near_m = json.f64("near_m").max(1e-3);
    let far_m = json.f64("far_m");
    Some(Camera {
        vertical_fov_deg: json.f64("vertical_fov_deg").clamp(1.0, 179.0),
        ortho_height_m: (json["projection"].text() == Some("Orthographic")).then(|| json.f64("ortho_height_m")),
        near_m,
        far_m: if far_m > near_m { far_m } else { near_m + 10_000.0 },
    })
}

fn probe_of(entity: &Entity) -> Option<Probe> {
    let json = entity.component("ReflectionProbe").filter(|json| json.is_on("enabled"))?;
    Some(Probe { radius_m: json.f64("radius_m"), intensity: json.f64("intensity") })
}

/// Splits a light's power into a colour whose brightest channel is 1, and an intensity.
pub(super) fn colour_and_intensity(light: &Light) -> (Vec3, f32) {
    let intensity = light.power.max_element();
    (if intensity > 0.0 { light.power / intensity } else { Vec3::ONE }, intensity)
}

/// How far a light reaches, for a program that has no light without end.
pub(super) fn reach_m(light: &Light) -> f32 {
    if light.range_m > 0.0 { light.range_m } else { (light.power.max_element() / 0.01).sqrt().clamp(1.0, 1000.0) }
}

impl<'a> Contents<'a> {
    /// `origin` is where the export's origin is in the scene.
    pub(super) fn new(scene: &'a Scene, origin: Pose) -> Self {
        let mut digests = Digests::default();
        let (start, start_kind) = start_of(scene);
        let cameras = || scene.instances().filter(|it| it.entity.role == Role::Camera);
        let viewpoints =
            std::iter::once(start.position).chain(cameras().take(MOST_VIEWPOINTS).map(|it| it.pose.position));
        let viewpoints = Vec::from_iter(viewpoints);
        let mut grounds = Vec::new();
        for (entity, _, terrain) in scene.level().placed_terrains() {
            let Some(instance) = scene.instance(entity.id) else { continue };
            let stem =
                if grounds.is_empty() { "ground".into() } else { format!("ground_{:08x}", entity.id.as_fields().0) };
            grounds.push(Ground::new(scene, (instance, terrain), stem, origin, &viewpoints, &mut digests));
        }
        let lights = scene
            .tagged(Tag::Light)
            .filter_map(|it| Some(placed(it, origin, it.entity.light.filter(|it| it.enabled)?)));
        let mut contents = Self {
            scene,
            grounds,
            props: Vec::new(),
            meshes: Vec::new(),
            lights: lights.collect(),
            cameras: cameras().filter_map(|it| Some(placed(it, origin, camera_of(&it.entity)?))).collect(),
            probes: scene.instances().filter_map(|it| Some(placed(it, origin, probe_of(&it.entity)?))).collect(),
            start: origin.relative(start),
            start_kind,
            paths: Vec::new(),
            missing: BTreeSet::new(),
        };
        contents.add_props(origin, &mut digests);
        contents.add_seas_and_paths(&mut digests);
        contents
    }

    fn add_props(&mut self, origin: Pose, digests: &mut Digests) {
        let mut known: HashMap<_, Arc<Mesh>> = HashMap::new();
        let mut parts_built: HashMap<String, usize> = HashMap::new();
        for instance in self.scene.instances() {
            let Some(((body, solid), look)) =
                instance.body.as_ref().zip(instance.solid()).zip(Look::of_instance(instance))
            else {
                continue;
            };
            if body.stand_in {
                self.missing.insert(instance.name().into());
                continue;
            }
            let mut prop = placed(instance, origin, ());
            let materials = format!("{:?}", (look.material, look.own_material));
            let (name, identity) = match &instance.feature {
                Some(feature) => {
                    let ground =
                        self.grounds.iter().find(|it| it.entity.id == instance.entity.id).map_or("", |it| &it.stem);
                    let path = format!("{ground}/{feature}");
                    let count = parts_built.entry(path.clone()).or_default();
                    *count += 1;
                    prop.id = format!("{path}/{count}");
                    (&**feature, prop.id.clone())
                }
                None => {
                    let name = instance.entity.component("MeshRenderer").and_then(|it| it["mesh"]["name"].text());
                    (name.unwrap_or("block"), format!("{:?} {materials}", solid.shape))
                }
            };
            let mesh = known.entry((Arc::as_ptr(&look.model).addr(), materials)).or_insert_with(|| {
                self.meshes.push(Arc::new(Mesh::new(name, identity, look, digests)));
                self.meshes[self.meshes.len() - 1].clone()
            });
            let what = Prop {
                mesh: mesh.clone(),
                // No engine takes a scale of zero.
                scale: body.scale.abs().max(DVec3::splat(1e-4)).copysign(body.scale),
                is_solid: true,
                casts_shadows: solid.casts_shadows,
                is_built: instance.feature.is_some(),
            };
            self.props.push(Placed { name: prop.name, id: prop.id, pose: prop.pose, what });
        }
    }

    fn add_seas_and_paths(&mut self, digests: &mut Digests) {
        for ground in &self.grounds {
            let terrain = ground.terrain;
            let lacks_mesh = |species: &&crate::terrain::surface_settings::Species| {
                !ground.species.contains_key(species.model.as_str())
            };
            self.missing.extend(terrain.surface.species.iter().filter(lacks_mesh).map(|species| species.name.clone()));
            if let Some(level) = terrain.surface.water_level {
                let [min, max] = terrain.layout.bounds_m();
                let sea = overlays::sea(((max - min).max_element() * 2.0) as f32);
                let mesh = Arc::new(Mesh::new("Sea", &ground.stem, Look::of(sea), digests));
                self.meshes.push(mesh.clone());
                let pose =
                    Pose { position: DVec3::Y * level + DVec3::ZERO.with_xz(min.midpoint(max)), ..Pose::default() };
                let what = Prop { mesh, scale: DVec3::ONE, is_solid: false, casts_shadows: false, is_built: true };
                self.props.push(Placed {
                    name: "Sea".into(),
                    id: format!("{}/sea", ground.stem),
                    pose: ground.frame.carry(pose),
                    what,
                });
            }
            for path in terrain
                .features()
                .iter()
                .filter(|it| it.enabled && matches!(it.kind, FeatureKind::Road | FeatureKind::River))
            {
                let points = path.centreline.line.iter().map(|&point| ground.frame.to_outer(point)).collect();
                self.paths.push(Path { name: path.id.clone(), points });
            }
        }
    }

    pub(super) fn name(&self) -> &str {
        self.scene.level().name()
    }

    /// A hash of all but the grounds.
    pub(super) fn digest(&self) -> u64 {
        let of_prop = |Placed { name, id, pose, what }: &Placed<Prop>| {
            digest((name, id, pose, what.scale, &what.mesh.stem, what.mesh.digest, what.casts_shadows))
        };
        digest((Vec::from_iter(self.props.iter().map(of_prop)), &self.lights, &self.cameras, self.start, &self.paths))
    }

    /// A light's strength in an engine where 1 lights a white surface to white, under the editor's exposure.
    pub(super) fn energy(&self, light: &Light) -> f32 {
        let suns = self.lights.iter().filter(|it| it.what.kind == LightKind::Directional);
        let lux: f32 = suns.map(|sun| sun.what.power.max_element()).sum();
        light.power.max_element() * BRIGHTEST_LUX / lux.max(BRIGHTEST_LUX) / std::f32::consts::PI
    }
}
