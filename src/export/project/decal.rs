//! A decal as a mesh can show it: a picture with alpha, and the place of each spot of ground in it.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::mesh::Digests;
use super::names::digest;
use crate::assets::material::Material;
use crate::assets::model::{Part, Sampling, Texture, Wrap};
use crate::assets::resample::to_linear;
use crate::grid::{Layout, SampleRect};
use crate::level::placement::heading;
use crate::scene::SceneInstance;
use crate::space::Pose;

pub(super) struct PlacedDecal {
    /// The samples that it may reach.
    pub rect: SampleRect,
    pub digest: u64,
    centre: DVec2,
    /// The ways across it and down it, each divided by its size that way.
    axes: [DVec2; 2],
    /// With the opacity.
    colour: Vec4,
    is_round: bool,
    picture: Option<Arc<Texture>>,
    shaped: OnceLock<Option<Arc<Texture>>>,
}

impl PlacedDecal {
    /// `frame` is where the terrain stands in the scene.
    pub(super) fn new(instance: &SceneInstance, frame: Pose, layout: &Layout, digests: &mut Digests) -> Option<Self> {
        let decal = instance.entity.decal()?;
        let pose = frame.relative(instance.pose);
        let centre = pose.position.xz();
        let size = instance.entity.transform.scale.xz();
        let right = (heading(pose.rotation) * DVec3::X).xz();
        let axes = [(right, size.x), (right.perp(), size.y)].map(|(way, it)| way / it.abs().max(1e-3).copysign(it));
        let picture = decal.picture.as_deref().and_then(|name| instance.picture(name)).cloned();
        let radius_m = size.length() / 2.0;
        Some(Self {
            rect: layout.samples_between(centre - radius_m, centre + radius_m),
            digest: digest((decal, centre, axes, picture.as_ref().map(|it| digests.of_texture(it)))),
            centre,
            axes,
            colour: decal.color.extend(decal.opacity).as_vec4().clamp(Vec4::ZERO, Vec4::ONE),
            is_round: decal.round,
            picture,
            shaped: OnceLock::new(),
        })
    }

    /// `at` is in the terrain's metres. The decal covers 0 to 1 each way.
    pub(super) fn uv(&self, at: DVec2) -> Vec2 {
        Vec2::from(self.axes.map(|axis| (axis.dot(at - self.centre) + 0.5) as f32))
    }

    /// Its picture, with a round one's edge faded out.
    fn texture(&self) -> Option<&Arc<Texture>> {
        let faded = || {
            let size = self.picture.as_ref().map_or([128; 2], |it| it.size);
            let pixel = |index: u32| {
                let mut pixel = self.picture.as_ref().map_or([u8::MAX; 4], |it| it.pixels[index as usize]);
                let uv =
                    (glam::uvec2(index % size[0], index / size[0]).as_vec2() + 0.5) / glam::UVec2::from(size).as_vec2();
                pixel[3] = (f32::from(pixel[3]) * ((0.5 - uv.distance(Vec2::splat(0.5))) / 0.05).clamp(0.0, 1.0)) as u8;
                pixel
            };
            Arc::new(Texture { size, pixels: (0..size[0] * size[1]).map(pixel).collect() })
        };
        self.shaped.get_or_init(|| if self.is_round { Some(faded()) } else { self.picture.clone() }).as_ref()
    }

    /// A part with no triangles, and its material.
    pub(super) fn surface(&self) -> Part {
        Part {
            material: Some(Material {
                base_colour: self.colour.truncate(),
                metallic: 0.0,
                roughness: 0.9,
                emissive: Vec3::ZERO,
            }),
            texture: self.texture().cloned(),
            sampling: Sampling { wraps: [Wrap::Clamp; 2], is_nearest: false },
            opacity: Some(self.colour.w),
            ..Part::default()
        }
    }

    /// The linear colour of ground of this colour at a place, once the decal is on it.
    pub(super) fn laid_on(&self, ground: Vec3, at: DVec2) -> Vec3 {
        let uv = self.uv(at);
        if uv.min_element() < 0.0 || uv.max_element() >= 1.0 {
            return ground;
        }
        let texel = self.texture().map_or(Vec4::ONE, |texture| {
            let at =
                (uv * glam::UVec2::from(texture.size).as_vec2()).as_uvec2().min(glam::UVec2::from(texture.size) - 1);
            let [red, green, blue, alpha] = texture.pixels[(at.y * texture.size[0] + at.x) as usize];
            Vec3::from([red, green, blue].map(to_linear)).extend(f32::from(alpha) / 255.0)
        });
        let paint = texel * self.colour;
        ground.lerp(paint.truncate(), paint.w)
    }
}
