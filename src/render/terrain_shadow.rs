//! A terrain's own sun shadow, as the height of the shadow's top over each sample.
//!
//! The samples are swept line by line away from the sun, and each line follows from the one before.
//! After an edit the sweep goes on only while values change, so it gives the bits of a full one.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, IVec2, Mat4, Vec2, Vec3Swizzles, Vec4, dvec3, ivec2};
use wgpu::BufferUsages;

use super::gpu::{self, Gpu};
use crate::grid::{Layout, SampleRect};
use crate::meshing::lod::shadow_heights::{Patch, Window};
use crate::space::Pose;

/// The sun's radius. It is wider than the real one, for soft edges.
const SUN_RADIANS: f64 = 0.024;
/// Lines to an upload.
const BAND: i32 = 64;

struct Sweep {
    size: IVec2,
    spacing_m: f64,
    heights: Vec<f32>,
    /// The top of the scatter over each sample. It is empty until there is any.
    crowns: Vec<f32>,
    has_crowns: bool,
    /// Below X the whole sun is hidden, and above Y none of it.
    tops: Vec<Vec2>,
    /// The way to the sun that `tops` is for.
    sun: Option<DVec3>,
    edited: Vec<SampleRect>,
}

fn hull(a: Range<i32>, b: Range<i32>) -> Range<i32> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

impl Sweep {
    fn new(size: IVec2, spacing_m: f64) -> Self {
        let count = size.element_product() as usize;
        let (heights, tops) = (vec![0.0; count], vec![Vec2::ZERO; count]);
        Self { size, spacing_m, heights, crowns: Vec::new(), has_crowns: true, tops, sun: None, edited: Vec::new() }
    }

    fn write(&mut self, rect: SampleRect, Patch { heights, crowns, .. }: &Patch) {
        if !crowns.is_empty() && self.crowns.is_empty() {
            self.crowns = vec![f32::MIN; self.heights.len()];
        }
        let (mut changed, width, bare) = (false, rect.size().x as usize, vec![f32::MIN; rect.size().x as usize]);
        for row in 0..rect.size().y as usize {
            let start = (rect.min.y as usize + row) * self.size.x as usize + rect.min.x as usize;
            for (old, new) in [(&mut self.heights, heights), (&mut self.crowns, crowns)] {
                if let Some(old) = old.get_mut(start..start + width) {
                    let new = new.get(row * width..(row + 1) * width).unwrap_or(&bare);
                    changed |= old != new;
                    old.copy_from_slice(new);
                }
            }
        }
        if changed && self.sun.is_some() {
            self.edited.push(rect);
        }
    }

    /// Catches up with the edits and the sun. Returns rectangles around what it worked out again.
    fn run(&mut self, sun: DVec3) -> Vec<SampleRect> {
        let mut edited = std::mem::take(&mut self.edited);
        if self.sun.replace(sun) != Some(sun) {
            edited = vec![SampleRect { min: IVec2::ZERO, max: self.size }];
        }
        // From here X runs along a line, and Y counts lines.
        let turned = sun.x.abs() > sun.z.abs();
        let turn = |at: IVec2| if turned { ivec2(at.y, at.x) } else { at };
        let (size, strides, flat) =
            (turn(self.size), turn(ivec2(1, self.size.x)), if turned { sun.zx() } else { sun.xz() });
        let (sunward, aside) = (if flat.y > 0.0 { 1 } else { -1 }, flat.x / flat.y.abs().max(1e-12));
        let (shift, share) = (aside.floor() as i32, (aside - aside.floor()) as f32);
        let elevation = sun.y.atan2(flat.length());
        let fall = Vec2::from(
            [SUN_RADIANS, -SUN_RADIANS]
                .map(|edge| ((elevation + edge).clamp(-1.5, 1.55).tan() * aside.hypot(1.0) * self.spacing_m) as f32),
        );

        let (mut changed, mut bands) = (0..0, vec![0..0; (size.y / BAND + 1) as usize]);
        for line in (0..size.y).map(|step| if sunward > 0 { size.y - 1 - step } else { step }) {
            let near = edited.iter().filter(|rect| (turn(rect.min).y - 1..=turn(rect.max).y).contains(&line));
            let stale = near.map(|rect| turn(rect.min).x..turn(rect.max).x).fold(std::mem::take(&mut changed), hull);
            if stale.is_empty() {
                continue;
            }
            let stale = (stale.start - 2).max(0)..(stale.end + 2).min(size.x);
            let is_first = !(0..size.y).contains(&(line + sunward));
            for x in stale.clone() {
                let at = (x * strides.x + line * strides.y) as usize;
                let top_at = |x: i32| {
                    let from = (x * strides.x + (line + sunward) * strides.y) as usize;
                    let crown = self.crowns.get(from).copied().filter(|_| self.has_crowns).unwrap_or(f32::MIN);
                    self.tops[from].max(Vec2::splat(self.heights[from].max(crown)))
                };
                let before = match is_first || x + shift < 0 || x + shift + 1 >= size.x {
                    true => Vec2::splat(self.heights[at]),
                    false => top_at(x + shift) + (top_at(x + shift + 1) - top_at(x + shift)) * share,
                };
                if std::mem::replace(&mut self.tops[at], before - fall) != before - fall {
                    changed = hull(changed, x..x + 1);
                }
            }
            let band = &mut bands[(line / BAND) as usize];
            *band = hull(band.clone(), stale);
        }
        let rect = |(band, run): (i32, Range<i32>)| SampleRect {
            min: turn(ivec2(run.start, band * BAND)),
            max: turn(ivec2(run.end, (band * BAND + BAND).min(size.y))),
        };
        (0..).zip(bands).filter(|(_, run)| !run.is_empty()).map(rect).collect()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WindowUniform {
    grid_from_offset: Mat4,
    extent: Vec4,
    inner: Vec4,
}

pub(crate) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let tops = gpu::sampled(wgpu::TextureSampleType::Float { filterable: false });
    gpu.layout(&[gpu::UNIFORM, tops, tops])
}

struct ShadowWindow {
    window: Window,
    sweep: Sweep,
    texture: wgpu::TextureView,
}

pub(crate) struct TerrainShadow {
    /// The fine one first.
    panes: Vec<ShadowWindow>,
    uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

fn tops_texture(gpu: &Gpu, size: IVec2) -> wgpu::TextureView {
    gpu.texture(size.as_uvec2(), wgpu::TextureFormat::Rg32Float, 1, gpu::WRITTEN)
}

fn group_of(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    uniform: &wgpu::Buffer,
    panes: &[ShadowWindow],
) -> wgpu::BindGroup {
    let textures = [0, 1].map(|index| {
        panes.get(index).map_or_else(|| tops_texture(gpu, IVec2::splat(2)), |it: &ShadowWindow| it.texture.clone())
    });
    gpu.group(
        layout,
        [uniform.as_entire_binding()]
            .into_iter()
            .chain(textures.iter().map(wgpu::BindingResource::TextureView))
            .collect(),
    )
}

impl TerrainShadow {
    /// It shades nothing until it is updated.
    pub(crate) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let uniform = gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[WindowUniform::zeroed(); 2]);
        Self { group: group_of(gpu, layout, &uniform, &[]), panes: Vec::new(), uniform }
    }

    pub(crate) fn install(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        spacing_m: f64,
        shades: &[(Window, Vec<Patch>)],
    ) {
        let has_moved = !self.panes.iter().map(|pane| pane.window).eq(shades.iter().map(|(window, _)| *window));
        let mut old = std::mem::take(&mut self.panes).into_iter();
        for &(window, ref patches) in shades {
            let mut pane = old.next().filter(|pane| pane.window == window).unwrap_or_else(|| {
                let sweep = Sweep::new(window.rect.size(), spacing_m * f64::from(1 << window.level));
                ShadowWindow { window, sweep, texture: tops_texture(gpu, window.rect.size()) }
            });
            patches.iter().for_each(|patch| pane.sweep.write(patch.rect.moved(-window.rect.min), patch));
            self.panes.push(pane);
        }
        if has_moved {
            self.group = group_of(gpu, layout, &self.uniform, &self.panes);
        }
    }

    /// `sun` is the way to the sun in the scene frame, or `None` for no shadow. Returns how many samples it uploaded.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        layout: &Layout,
        pose: Pose,
        eye: DVec3,
        sun: Option<DVec3>,
        has_crowns: bool,
    ) -> usize {
        let local_from_offset = DMat4::from_rotation_translation(pose.rotation.inverse(), pose.to_local(eye));
        let (mut uniforms, mut uploaded) = ([WindowUniform::zeroed(); 2], 0);
        for (ShadowWindow { window: Window { level, rect }, sweep, texture }, uniform) in
            self.panes.iter_mut().zip(&mut uniforms)
        {
            if std::mem::replace(&mut sweep.has_crowns, has_crowns) != has_crowns || sun.is_none() {
                sweep.sun = None;
            }
            let (own, spacing_m) = (layout.at_level(*level), sweep.spacing_m);
            let grid_from_local = DMat4::from_scale(dvec3(spacing_m, 1.0, spacing_m).recip())
                * DMat4::from_translation(DVec3::ZERO.with_xz(-own.position(rect.min)));
            // At the terrain's own border there is nothing to fade into.
            let beyond = |is_border: glam::BVec2| Vec2::select(is_border, Vec2::splat(1e6), Vec2::ZERO);
            let quads = (rect.size() - 1).as_vec2();
            let (first, last) =
                (-beyond(rect.min.cmpeq(own.rect().min)), quads + beyond(rect.max.cmpeq(own.rect().max)));
            *uniform = WindowUniform {
                grid_from_offset: (grid_from_local * local_from_offset).as_mat4(),
                extent: quads.extend(spacing_m as f32).extend(sun.is_some().into()),
                inner: first.extend(last.x).extend(last.y),
            };
            for rect in sun.map(|sun| sweep.run(pose.rotation.inverse() * sun)).unwrap_or_default() {
                gpu.write_texels(
                    texture,
                    rect,
                    &sweep.tops[(rect.min.y * sweep.size.x + rect.min.x) as usize..],
                    sweep.size.x,
                );
                uploaded += rect.count();
            }
        }
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniforms));
        uploaded
    }
}
