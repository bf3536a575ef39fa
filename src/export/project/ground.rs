//! One terrain of an export: its place, its layers, its plants' meshes and its decals. It reads no samples.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Quat, Vec3Swizzles};

use super::decal::PlacedDecal;
use super::layer::Layer;
use super::mesh::{Digests, Mesh};
use super::names::digest;
use crate::assets::model::{Model, Part};
use crate::export::look::Look;
use crate::grid::{AreaKey, SampleRect};
use crate::level::Entity;
use crate::scene::{Scene, SceneInstance, Tag};
use crate::space::{Bounds, Pose};
use crate::terrain::Terrain;

/// Where a program cannot grow ground cover, it is written this far around the player start and the cameras.
pub(super) const COVER_REACH_M: f64 = 20.0;

pub(super) struct Ground<'a> {
    pub entity: &'a Entity,
    pub terrain: &'a Terrain,
    /// The name of its files.
    pub stem: String,
    /// Where it stands in the export.
    pub frame: Pose,
    /// Where it stands in the level.
    pub frame_in_scene: Pose,
    /// One for each class.
    pub layers: Vec<Layer>,
    /// The shapes of each species, by its model. The origin of each is its foot.
    pub species: BTreeMap<&'a str, Vec<Mesh>>,
    pub decals: Vec<PlacedDecal>,
    /// The places that the level is first seen from, in the terrain's metres.
    pub viewpoints: Vec<DVec2>,
    /// A hash of what all of its tiles depend on.
    pub digest: u64,
    scene: &'a Scene,
}

impl<'a> Ground<'a> {
    /// `origin` is the export's in the scene. `viewpoints` are in the scene too.
    pub(super) fn new(
        scene: &'a Scene,
        (instance, terrain): (&'a SceneInstance, &'a Terrain),
        stem: String,
        origin: Pose,
        viewpoints: &[DVec3],
        digests: &mut Digests,
    ) -> Self {
        let entity = &*instance.entity;
        let mut species = BTreeMap::new();
        for one in &terrain.surface.species {
            let Some(found) = instance.scattered(&one.model).filter(|found| !found.stand_in) else { continue };
            let foot = one.foot.unwrap_or_default().at.as_vec3();
            let mesh = |(variant, model): (usize, &Arc<Model>)| {
                let mut model = model.moved(Quat::IDENTITY, -foot);
                model.parts.iter_mut().filter(|part| part.alpha_cutoff > 0.0).for_each(Part::face_normals);
                Mesh::new(&one.name, (&stem, &one.model, variant), Look::of(model), digests)
            };
            species.insert(one.model.as_str(), Vec::from_iter(found.models.iter().enumerate().map(mesh)));
        }
        let materials = instance.materials();
        let layers =
            (0..=u8::MAX).zip(&*materials).map(|(class, it)| Layer::new(class, &entity.extension().palette, it));
        let layers = Vec::from_iter(layers);
        let decals =
            scene.tagged(Tag::Decal).filter_map(|it| PlacedDecal::new(it, instance.pose, &terrain.layout, digests));
        let frame = origin.relative(instance.pose);
        let meshes = Vec::from_iter(species.values().flatten().map(|mesh: &Mesh| (&mesh.stem, mesh.digest)));
        let looks = Vec::from_iter(layers.iter().map(|layer| layer.digest));
        let grid = (terrain.layout.origin_m, terrain.layout.spacing_m);
        let digest = digest((frame, grid, &terrain.surface, meshes, looks, has_collision(entity)));
        Self {
            entity,
            terrain,
            stem,
            frame,
            frame_in_scene: instance.pose,
            layers,
            species,
            decals: decals.filter(|decal| decal.rect.count() > 0).collect(),
            viewpoints: viewpoints.iter().map(|&at| instance.pose.to_local(at).xz()).collect(),
            digest,
            scene,
        }
    }

    pub(super) fn spacing_m(&self) -> f64 {
        self.terrain.layout.spacing_m
    }

    pub(super) fn is_solid(&self) -> bool {
        has_collision(self.entity)
    }

    /// Whether its grid runs along the export's axes.
    pub(super) fn is_aligned(&self) -> bool {
        self.frame.rotation.xyz().length() < 1e-7
    }

    pub(super) fn layer(&self, class: u8) -> &Layer {
        &self.layers[usize::from(class)]
    }

    pub(super) fn cover(&self, class: u8) -> Option<&Mesh> {
        self.layer(class).cover(&self.stem)
    }

    /// The frame in the export whose origin is under a sample, at height 0.
    pub(super) fn frame_at(&self, sample: IVec2) -> Pose {
        self.frame
            .carry(Pose { position: DVec3::ZERO.with_xz(self.terrain.layout.position(sample)), ..Pose::default() })
    }

    /// The squares of `side` cells that have any ground, area by area.
    pub(super) fn squares(&self, side: i32) -> Vec<SampleRect> {
        let all = self.terrain.all_areas().into_iter().flat_map(|key| self.terrain.cells_in(key).squares(side));
        let in_order =
            BTreeSet::from_iter(all.map(|at| (AreaKey::of(at * side).0[1], AreaKey::of(at * side).0[0], at.y, at.x)));
        let square = |(_, _, z, x)| SampleRect { min: IVec2::new(x, z) * side, max: IVec2::new(x + 1, z + 1) * side };
        in_order.into_iter().map(square).collect()
    }

    /// The ground of a square.
    pub(super) fn cells_in(&self, square: SampleRect) -> SampleRect {
        let parts = self.terrain.areas_in(square).into_iter().map(|key| self.terrain.cells_in(key).within(square));
        parts.reduce(SampleRect::union).unwrap_or(SampleRect { max: square.min, ..square })
    }

    pub(super) fn decals_on(&self, cells: SampleRect) -> impl Iterator<Item = &PlacedDecal> {
        self.decals.iter().filter(move |decal| decal.rect.meets(cells.corners()))
    }

    pub(super) fn viewpoints_near(&self, cells: SampleRect) -> impl Iterator<Item = DVec2> {
        let [min, max] = [cells.min, cells.max].map(|sample| self.terrain.layout.position(sample));
        self.viewpoints.iter().copied().filter(move |at| at.clamp(min, max).distance(*at) < COVER_REACH_M)
    }

    /// The floors of the buildings over these cells: the box of each, and its pose in the terrain's frame.
    pub(super) fn floors_on(&self, cells: SampleRect) -> Vec<(Bounds, Pose)> {
        let [min, max] = [cells.min, cells.max].map(|sample| self.terrain.layout.position(sample));
        let into_terrain = self.frame_in_scene.relative(Pose::default());
        let is_over = |bounds: Bounds| {
            let bounds = bounds.placed(into_terrain, DVec3::ONE);
            bounds.min.xz().cmple(max).all() && bounds.max.xz().cmpge(min).all()
        };
        let floor = |instance: &SceneInstance| {
            let body =
                instance.body.as_ref().filter(|_| instance.entity.joint.is_none() && instance.feature.is_none())?;
            Some((body.model.floor()?.placed(Pose::default(), body.scale), self.frame_in_scene.relative(instance.pose)))
        };
        self.scene.meeting(is_over).filter_map(floor).collect()
    }
}

fn has_collision(entity: &Entity) -> bool {
    entity.component("Terrain").is_some_and(|terrain| terrain.is_on("collision"))
}
