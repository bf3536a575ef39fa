//! Gathers from a scene what an export writes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, IVec2, Vec3Swizzles};
use uuid::Uuid;

use super::look::Look;
use crate::assets::ground_material::GroundMaterial;
use crate::assets::material::Material;
use crate::assets::model::Model;
use crate::grid::SampleRect;
use crate::level::Fault;
use crate::level::heightfield::SourceHeightfield;
use crate::scene::{Scene, SceneInstance};
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::terrain::palette::Palette;

/// A model in its place.
pub(super) struct Prop {
    pub name: String,
    pub look: Look,
    /// In the export's frame.
    pub pose: Pose,
    pub scale: DVec3,
}

/// A terrain, with what stands on it in its own frame.
pub(super) struct Subject {
    pub name: String,
    pub heightfield: SourceHeightfield,
    pub material: Material,
    pub palette: Palette,
    /// The look of each class.
    pub materials: Arc<[GroundMaterial]>,
    /// Empty until [`Self::add_props`].
    pub props: Vec<Prop>,
    /// The terrain itself, which has the cliffs and the scatter.
    pub terrain: Terrain,
    /// The shapes of each species that has any, by the species' model.
    pub scattered: HashMap<String, Vec<Arc<Model>>>,
    /// Where the terrain stands in the scene.
    pub frame: Pose,
    /// Added to every place in a mesh or a table. It undoes the moves of the origin that reshaping made.
    pub offset: DVec3,
}

impl Subject {
    pub(super) fn new(scene: &Scene, id: Uuid) -> Result<Self, Fault> {
        let heightfield = scene.level().heightfield(id)?;
        let (_, frame, terrain) = scene.level().find_terrain(Some(&id.to_string()))?;
        let found = scene.instance(id).and_then(|instance| Some((instance, instance.entity.terrain_look()?)));
        let (instance, (material, _)) = found.ok_or_else(|| Fault::new("the terrain is gone"))?;
        let mut scattered = HashMap::new();
        for species in &terrain.surface.species {
            if let Some(mesh) = instance.scattered(&species.model).filter(|mesh| !mesh.stand_in) {
                scattered.insert(species.model.clone(), mesh.models.clone());
            }
        }
        let extension = instance.entity.extension();
        Ok(Self {
            name: instance.entity.name.clone(),
            heightfield,
            material,
            palette: extension.palette.clone(),
            materials: instance.materials(),
            props: Vec::new(),
            terrain: terrain.clone(),
            scattered,
            frame,
            offset: DVec3::ZERO.with_xz(extension.export_offset),
        })
    }

    /// The mean linear colour of each class.
    pub(super) fn colours(&self) -> Vec<[f32; 3]> {
        self.materials.iter().map(|material| material.colour().into()).collect()
    }

    /// Adds every visible mesh of the scene. Returns the names of the entities whose mesh is missing.
    pub(super) fn add_props<'a>(&mut self, scene: &'a Scene) -> Vec<&'a str> {
        let mut missing = Vec::new();
        for instance in scene.instances() {
            if instance.body.as_ref().is_some_and(|body| body.stand_in) {
                missing.push(instance.name());
            } else {
                self.props.extend(self.prop(instance));
            }
        }
        missing
    }

    fn prop(&self, instance: &SceneInstance) -> Option<Prop> {
        Some(Prop {
            name: instance.name().to_owned(),
            look: Look::of_instance(instance)?,
            pose: Pose { position: self.offset, ..Pose::default() }.carry(self.frame.relative(instance.pose)),
            scale: instance.body.as_ref()?.scale,
        })
    }

    /// The names of the species whose mesh is missing.
    pub(super) fn missing_species(&self) -> impl Iterator<Item = &str> {
        let missing =
            self.terrain.surface.species.iter().filter(|species| !self.scattered.contains_key(&species.model));
        missing.map(|species| species.name.as_str())
    }

    /// The terrain's cells, without the padding to whole chunks.
    pub(super) fn cells(&self) -> SampleRect {
        SampleRect { min: IVec2::ZERO, max: self.heightfield.heights.size - 1 }.moved(self.terrain.layout.cells.min)
    }

    /// The lowest and the highest height that is exported.
    pub(super) fn height_range(&self) -> [f64; 2] {
        let has_padding = self.heightfield.heights.size != self.terrain.layout.samples();
        let range = if has_padding { self.heightfield.heights.range() } else { self.terrain.height_range() };
        range.map(f64::from)
    }

    /// Whether the padding, which is not exported, is more than a repeat of the ground's edge.
    pub(super) fn is_padding_edited(&self) -> bool {
        let all = self.terrain.layout.rect();
        let kept = self.heightfield.heights.rect();
        let padding = [SampleRect { min: kept.max.with_y(0), ..all }, SampleRect { min: kept.max.with_x(0), ..all }];
        let band_differs = |band| self.terrain.heights.read(band) != self.heightfield.heights.window(band).samples;
        all.size() != kept.size()
            && padding.into_iter().any(|rect| rect.count() > 0 && rect.bands(64).any(band_differs))
    }
}
