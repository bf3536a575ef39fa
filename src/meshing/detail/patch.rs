//! The relief over one square of ground, as the GPU takes it.
//!
//! A patch holds no heights of the ground. It is laid on whatever the chunk beneath it has, so it follows a brush at once.

use crate::level::einstein::Einstein;
use crate::terrain::stack::features::{FeatureKind, changed_features};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec3Swizzles, Vec4, ivec2};

use super::hats::{HatMap, to_axial};
use super::relief::{Relief, Site, Spot, on_plane};
use super::select::PatchKey;
use crate::grid::SampleRect;

/// A patch that would need more rows of hats than this on one plane is left smooth.
const MOST_ROWS: f64 = 512.0;

/// `Relief` in `terrain.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct PatchVertex {
    pub rises: [u16; 2],
    slopes: [i8; 4],
    pub column_row_strength: [u8; 4],
}

/// `Patch` in `lib/hats.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct PatchUniform {
    planes: [Vec4; 3],
    place: Vec4,
    settings: Vec4,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Patch {
    /// Row by row.
    pub vertices: Vec<PatchVertex>,
    pub uniform: PatchUniform,
    /// A texel for each kite, as `lib/hats.wgsl` describes it.
    pub kites: Vec<u32>,
    pub kites_size: IVec2,
}

/// Two triangles to a quad, cut as the ground's cells are, for one quarter of a patch after the other.
pub(crate) fn patch_indices(quads: i32) -> Vec<u16> {
    let half = SampleRect { min: IVec2::ZERO, max: IVec2::splat(quads / 2) };
    let quarters = (0..4).flat_map(|quarter| half.moved(ivec2(quarter % 2, quarter / 2) * half.max).squares(1));
    let width = quads as u16 + 1;
    let firsts = quarters.map(|quad| quad.y as u16 * width + quad.x as u16);
    firsts.flat_map(|at| [at, at + width + 1, at + 1, at, at + width, at + width + 1]).collect()
}

/// The maps one under the other, and the first row of each.
fn kite_texels(maps: &[HatMap; 3]) -> (Vec<u32>, IVec2, [usize; 3]) {
    let width = 6 * maps.iter().map(|map| map.size.x as usize).fold(1, usize::max);
    let (mut texels, mut first_rows) = (Vec::new(), [0; 3]);
    for (map, first_row) in maps.iter().zip(&mut first_rows) {
        *first_row = texels.len() / width;
        for (slot, (hat, hash)) in map.hats.iter().enumerate() {
            let [x, y] =
                (glam::I64Vec2::from(hat.anchor) - map.hexagon_of(slot) + 4).to_array().map(|it| it as u32 & 7);
            texels.push(hash & 0xff_ffff | x << 24 | y << 27 | u32::from(hat.is_mirrored) << 30);
            if (slot + 1) % (6 * map.size.x as usize) == 0 {
                texels.resize(texels.len().next_multiple_of(width), 0);
            }
        }
    }
    let size = ivec2(width as i32, (texels.len() / width) as i32);
    (texels, size, first_rows)
}

impl Relief {
    /// It is `None` where all of the square is smooth. `quads` is even.
    pub(crate) fn patch(&self, key: PatchKey, quads: i32) -> Option<Patch> {
        let layout = &self.terrain.layout;
        let [min, max] = key.corners_m(layout);
        let step_m = (max.x - min.x) / f64::from(quads);
        let site = Site::new(self, min - 2.0 * step_m, max + 2.0 * step_m);
        if site.is_smooth() {
            return None;
        }
        // The slopes read one of the parent's steps beyond the edge.
        let own = SampleRect { min: IVec2::ZERO, max: IVec2::splat(quads + 1) };
        let wide = own.grown(2);
        let spots = Vec::from_iter(wide.squares(1).map(|at| site.spot(min + at.as_dvec2() * step_m)));
        let spot = |at: IVec2| &spots[wide.index_of(at)];
        // The shader reads hats right up to the first vertex that has none.
        let is_used = |at: &IVec2| {
            (SampleRect { min: *at - 1, max: *at + 2 }).within(wide).squares(1).any(|it| spot(it).strength > 0.0)
        };
        let used = Vec::from_iter(wide.squares(1).filter(is_used).map(spot));
        let is_too_tall =
            |plane| site.corners_on(plane, used.iter().copied()).is_some_and(|[min, max]| max.y - min.y > MOST_ROWS);
        if own.squares(1).all(|at| spot(at).strength == 0.0) || (0..3).any(is_too_tall) {
            return None;
        }
        let maps = site.hat_maps(used.iter().copied());

        // Its own rises, and its parent's at every second vertex.
        let rises = [1, 2].map(|stride| {
            let rise = |(at, spot): (IVec2, &Spot)| {
                if at % stride == IVec2::ZERO { site.rise(spot, &maps, step_m * f64::from(stride)) } else { 0.0 }
            };
            Vec::from_iter(wide.squares(1).zip(&spots).map(rise))
        });
        let rise = |at: IVec2, stride: i32| rises[stride as usize - 1][wide.index_of(at)];
        let slope = |at: IVec2, stride: i32| {
            let along = |axis: IVec2| rise(at + axis * stride, stride) - rise(at - axis * stride, stride);
            DVec2::new(along(IVec2::X), along(IVec2::Y)) * self.settings.displacement_m
                / (2.0 * f64::from(stride) * step_m)
        };
        let vertex = |at: IVec2| {
            // The ends of the parent's edge that it lies on.
            let ends = [at - at % 2, at + at % 2];
            let rises = [rise(at, 1), rise(ends[0], 2).midpoint(rise(ends[1], 2))];
            let [own, parent] = [slope(at, 1), slope(ends[0], 2).midpoint(slope(ends[1], 2))];
            PatchVertex {
                rises: rises.map(|rise| (rise * 65535.0).round() as u16),
                slopes: [own.x, own.y, parent.x, parent.y].map(|slope| (slope * 32.0).round() as i8),
                column_row_strength: [at.x as u8, at.y as u8, (spot(at).strength * 255.0).ceil() as u8, 0],
            }
        };

        let origin = used[0].position.with_xz(min);
        let origin = origin.with_y((origin.y as f32).into());
        let (kites, kites_size, first_rows) = kite_texels(&maps);
        let plane = |plane: usize| {
            let at = to_axial(on_plane(plane, origin) / self.hexagon_m()) - maps[plane].first.as_dvec2();
            at.as_vec2().extend(first_rows[plane] as f32).extend(maps[plane].size.y as f32)
        };
        let in_chunk = key.corner().rem_euclid(DVec2::splat(layout.mesh_quads().into())).as_vec2();
        let flag = |is_set: bool| f32::from(u8::from(is_set));
        let uniform = PatchUniform {
            planes: [0, 1, 2].map(plane),
            place: in_chunk.extend((key.cells() / f64::from(quads)) as f32).extend(origin.y as f32),
            settings: Vec4::new(
                self.settings.displacement_m as f32,
                self.hexagon_m() as f32,
                flag(self.settings.is_dominant_axis),
                flag(self.settings.shows_hats),
            ),
        };
        Some(Patch { vertices: own.squares(1).map(vertex).collect(), uniform, kites, kites_size })
    }

    /// Rectangles of samples around all whose patches may differ from those of `older`, or `None` if all do.
    pub(crate) fn changes_since(&self, older: &Self) -> Option<Vec<SampleRect>> {
        let (new, old) = (&self.terrain, &older.terrain);
        // The view's own settings change no patch.
        let shaping = |it: &Self| Einstein { error_px: 0.0, distance_m: 0.0, ..it.settings };
        let is_alike = shaping(self) == shaping(older)
            && self.has_materials(&older.materials)
            && new.surface.shapes_like(&old.surface);
        is_alike.then(|| {
            let features = changed_features(old.features(), new.features());
            let smooth =
                features.into_iter().flatten().filter(|it| matches!(it.kind, FeatureKind::Road | FeatureKind::Pad));
            let areas = new.areas_added_or_removed_since(old).into_iter().map(|key| key.cells().corners());
            let rects = new.changes_since(old).into_iter().chain(new.hole_changes_since(old)).chain(areas);
            rects.chain(smooth.flat_map(|it| it.footprint(&new.layout))).map(|rect| rect.grown(5)).collect()
        })
    }
}
