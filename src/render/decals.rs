//! The decals on one terrain. The ground's shader draws them, so they lie on exactly what it draws.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::gpu::Gpu;
use super::passes::terrain::TerrainDraw;
use super::{View, mips};
use crate::assets::model::Texture;
use crate::level::placement::heading;
use crate::scene::{Scene, SceneInstance};
use crate::space::Bounds;

/// For each terrain. Past it, those farthest from the eye are left out.
pub(crate) const MAX_DECALS: usize = 128;
/// Past it, a decal shows its colour alone.
const MAX_PICTURES: usize = 32;
const PICTURE_SIDE: u32 = 1024;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DecalUniform {
    rows: [Vec4; 2],
    colour: Vec4,
}

pub(crate) struct Decals {
    sources: Vec<Arc<Texture>>,
    pub pictures: wgpu::TextureView,
    /// The centre and the reach of each that is drawn, in the terrain's metres.
    discs: Vec<(DVec2, f64)>,
}

impl Decals {
    pub(crate) fn new(gpu: &Gpu, sources: Vec<Arc<Texture>>) -> Self {
        let (side, chains) = match sources.is_empty() {
            true => (1, vec![vec![[255; 4]]]),
            false => {
                (PICTURE_SIDE, sources.par_iter().map(|it| mips::chain(&mips::squared(it, PICTURE_SIDE))).collect())
            }
        };
        Self {
            pictures: mips::upload_layers(gpu, side, wgpu::TextureFormat::Rgba8UnormSrgb, &chains),
            sources,
            discs: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.discs.is_empty()
    }

    /// A later entity lies over an earlier one.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        draw: &TerrainDraw<'_>,
        scene: &Scene,
        view: &View,
    ) -> [DecalUniform; MAX_DECALS] {
        let disc = |instance: &SceneInstance| {
            (draw.pose.to_local(instance.pose.position).xz(), instance.entity.transform.scale.xz().length() / 2.0)
        };
        let picture =
            |instance: &'_ SceneInstance| instance.picture(instance.entity.decal()?.picture.as_deref()?).cloned();
        let reaches = |(at, reach): (DVec2, f64)| draw.layout.clamp(at).distance(at) < reach;
        let all = scene.instances().filter(|instance| instance.entity.decal().is_some() && reaches(disc(instance)));
        let (mut shown, mut sources): (Vec<_>, Vec<Arc<Texture>>) = (all.enumerate().collect(), Vec::new());
        for source in shown.iter().filter_map(|(_, instance)| picture(instance)) {
            if sources.len() < MAX_PICTURES && !sources.iter().any(|known| Arc::ptr_eq(known, &source)) {
                sources.push(source);
            }
        }
        if !sources.iter().map(Arc::as_ptr).eq(self.sources.iter().map(Arc::as_ptr)) {
            *self = Self::new(gpu, sources);
        }
        shown.sort_by_cached_key(|(_, instance)| instance.pose.position.distance(view.camera.eye) as u64);
        shown.truncate(MAX_DECALS);
        shown.sort_by_key(|(order, _)| *order);
        self.discs = shown.iter().map(|(_, instance)| disc(instance)).collect();

        let (mut uniforms, eye) = ([DecalUniform::zeroed(); MAX_DECALS], draw.pose.to_local(view.camera.eye).xz());
        for (uniform, (_, instance)) in uniforms.iter_mut().zip(shown) {
            let Some(decal) = instance.entity.decal() else { continue };
            let right = (heading(draw.pose.relative(instance.pose).rotation) * DVec3::X).xz();
            let layer =
                picture(instance).and_then(|own| self.sources.iter().position(|known| Arc::ptr_eq(known, &own)));
            let row = |axis: DVec2, metres: f64, last: f64| {
                let axis = axis / metres.abs().max(1e-3).copysign(metres);
                axis.extend(axis.dot(eye - disc(instance).0) + 0.5).extend(last).as_vec4()
            };
            let size = instance.entity.transform.scale;
            uniform.rows =
                [row(right, size.x, layer.map_or(-1.0, |it| it as f64)), row(right.perp(), size.z, decal.round.into())];
            uniform.colour = decal.color.extend(decal.opacity).as_vec4().clamp(Vec4::ZERO, Vec4::ONE);
        }
        uniforms
    }

    /// A bit for each that reaches into a box of the terrain's frame.
    pub(crate) fn mask(&self, bounds: Bounds) -> [u32; 4] {
        let reaches = |(_, (at, reach)): &(usize, &(DVec2, f64))| {
            at.max(bounds.min.xz()).min(bounds.max.xz()).distance(*at) < *reach
        };
        let bits: u128 = self.discs.iter().enumerate().filter(reaches).map(|(index, _)| 1 << index).sum();
        [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
    }
}
