//! What Land draws on the ground: the grid, the marks, contours, the reference image and the cursor.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec3, Vec3Swizzles, Vec4, vec4};

use super::gpu::Gpu;
use super::passes::terrain::TerrainDraw;
use super::{Tint, View, mips};
use crate::assets::model::Texture;
use crate::level::extension::Reference;
use crate::scene::SceneInstance;

/// The switches that only the shader's `HAS_MARKS` part reads.
const MARKS: u32 = 0b1100_1110;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct AidsUniform {
    switches: [u32; 4],
    phase: Vec4,
    sizes: Vec4,
    cursor: Vec4,
    rings: Vec4,
    cursor_colour: Vec4,
    reference: [Vec4; 2],
}

impl AidsUniform {
    fn marks(draw: &TerrainDraw<'_>, view: &View) -> Self {
        let Some(settings) = view.land() else { return Zeroable::zeroed() };
        let (own, eye) = (&settings.own, draw.pose.to_local(view.camera.eye).xz());
        let [minor, major] =
            [settings.minor, settings.major].map(|spacing| (view.camera.eye.xz() / spacing).fract_gl().as_vec2());
        let overlay = [settings.world, settings.vertices, settings.chunks, settings.lod]
            .map(|on| on && settings.show_helpers && settings.grid);
        let lod_flag = draw.entity.terrain_look().is_some_and(|(_, flag)| flag);
        // In the order of the shader's bits.
        let switches = overlay.into_iter().chain([lod_flag, own.slope_view, own.wireframe, own.contours]);
        let cursor = view.cursor.filter(|cursor| settings.show_helpers && cursor.terrain == draw.entity.id);
        Self {
            switches: [(0..).zip(switches).map(|(bit, on)| u32::from(on) << bit).sum(), 0, 0, 0],
            phase: vec4(minor.x, minor.y, major.x, major.y),
            sizes: vec4(settings.minor as f32, settings.major as f32, own.contour_m as f32, 0.0),
            cursor: cursor.map_or(Vec4::ZERO, |cursor| {
                (cursor.at - eye).extend(settings.radius).extend(settings.strength).as_vec4()
            }),
            rings: Vec3::from(settings.falloff.contours()).extend(0.0),
            cursor_colour: match cursor.is_some_and(|cursor| cursor.lowering) {
                true => vec4(0.4, 0.75, 1.0, 1.0),
                false => vec4(1.0, 0.72, 0.2, 1.0),
            },
            reference: [Vec4::ZERO; 2],
        }
    }

    pub(crate) fn has_marks(&self) -> bool {
        self.switches[0] & MARKS != 0
    }

    pub(crate) fn has_reference(&self) -> bool {
        self.sizes.w > 0.0
    }
}

/// One terrain's reference image on the GPU.
pub(crate) struct Aids {
    source: Option<Arc<Texture>>,
    pub reference: wgpu::TextureView,
}

impl Aids {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { source: None, reference: mips::upload_picture(gpu, &Texture { size: [1, 1], pixels: vec![[0; 4]] }) }
    }

    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        draw: &TerrainDraw<'_>,
        terrain: &SceneInstance,
        view: &View,
    ) -> AidsUniform {
        let (own, eye) = (&view.settings.own, draw.pose.to_local(view.camera.eye).xz());
        let mut uniform = AidsUniform::marks(draw, view);
        if view.land().is_none() && !view.placing {
            return uniform;
        }
        let reference = draw.entity.extension().reference.as_ref().filter(|it| own.show_reference && it.width > 0.0);
        let tinted = view.tints.get(&draw.entity.id).map(|Tint { picture, corners: [min, max] }| {
            (
                Reference {
                    picture: String::new(),
                    centre: (min + max) / 2.0,
                    width: max.x - min.x,
                    rotation: 0.0,
                    opacity: 1.0,
                },
                picture,
            )
        });
        if let Some((reference, picture)) =
            tinted.or_else(|| reference.and_then(|it| Some((it.clone(), terrain.picture(&it.picture)?))))
        {
            if !self.source.as_ref().is_some_and(|held| Arc::ptr_eq(held, picture)) {
                *self = Self { source: Some(picture.clone()), reference: mips::upload_picture(gpu, picture) };
            }
            // With Z to the south, a turn from X toward Z is clockwise from above.
            let right = DVec2::from_angle(reference.rotation.to_radians());
            let depth = reference.width * f64::from(picture.size[1]) / f64::from(picture.size[0]);
            uniform.reference = [right / reference.width, right.perp() / depth]
                .map(|axis| axis.extend(axis.dot(eye - reference.centre) + 0.5).extend(0.0).as_vec4());
            uniform.sizes.w = reference.opacity.clamp(0.0, 1.0) as f32;
        }
        uniform
    }
}
