//! What the stored ground answers at a place. Each query is `None` outside the terrain.

use glam::{DVec2, DVec3, IVec2, Vec2, dvec2, dvec3, ivec2};
use serde::Serialize;

use crate::grid::array::{CORNERS, bilinear};
use crate::grid::{AreaKey, SampleRect, TILE};
use crate::terrain::Terrain;
use crate::terrain::sample_window::SampleWindow;
use crate::terrain::stream::area_mips::Measure;
use crate::terrain::stream::overview::Overview;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SlopeClass {
    Flat,
    Slope,
    Cliff,
}

impl SlopeClass {
    /// Flat below a rise of 0.25 over the run, slope below 1, else cliff.
    #[inline(always)]
    pub(crate) fn of(gradient: Vec2) -> Self {
        match gradient.x * gradient.x + gradient.y * gradient.y {
            ..0.0625 => Self::Flat,
            ..1.0 => Self::Slope,
            _ => Self::Cliff,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::Slope => "slope",
            Self::Cliff => "cliff",
        }
    }
}

/// How many samples along X or Z a height can change the openness.
pub(crate) const OPENNESS_REACH: i32 = 14;

/// The twelve places that openness looks at, as offsets in samples. Each is a whole number along at least one axis.
fn openness_offsets() -> impl Iterator<Item = DVec2> {
    const ARMS: [DVec2; 3] = [dvec2(2.0, 0.0), dvec2(5.0, 3.0), dvec2(8.0, 13.856)];
    ARMS.into_iter().flat_map(|arm| [arm, arm.perp(), -arm, -arm.perp()])
}

impl Terrain {
    /// The cell under a place, and how far across it the place is.
    pub(crate) fn cell_at(&self, local: DVec2) -> Option<(IVec2, DVec2)> {
        if !self.layout.contains(local) || !self.is_resident(local) {
            return None;
        }
        let cells = self.layout.cells;
        let grid = self.layout.to_grid(local).clamp(cells.min.as_dvec2(), cells.max.as_dvec2());
        // A sample's own position must answer that sample, even where the spacing is 0.1.
        let grid = DVec2::select((grid - grid.round()).abs().cmplt(DVec2::splat(1e-9)), grid.round(), grid);
        // On the ground's last sample, the cell is the one before.
        let cells =
            CORNERS.into_iter().map(|back| grid.floor().as_ivec2() - back).map(|cell| (cell, grid - cell.as_dvec2()));
        cells.into_iter().find(|&(cell, across)| across.max_element() <= 1.0 && self.has_cell(cell))
    }

    pub(crate) fn is_resident(&self, local: DVec2) -> bool {
        self.resident
            .as_ref()
            .is_none_or(|resident| resident.near.contains(&AreaKey::of(self.layout.to_grid(local).floor().as_ivec2())))
    }

    /// The next sample along an axis, or the same one where the ground ends.
    pub(crate) fn step(&self, sample: IVec2, by: IVec2) -> IVec2 {
        let has = if self.is_streamed() { self.has_sample(sample + by) } else { self.layout.rect().holds(sample + by) };
        if has { sample + by } else { sample }
    }

    /// The bilinear height, which gameplay reads.
    pub(crate) fn height_at(&self, local: DVec2) -> Option<f64> {
        let (cell, across) = self.cell_at(local)?;
        let weighted = |(corner, weight): (&IVec2, f64)| f64::from(self.heights.get(cell + *corner)) * weight;
        let height = CORNERS.iter().zip(bilinear(across)).map(weighted).sum();
        // Reading may have found the area damaged.
        (!self.is_streamed() || self.has_cell(cell)).then_some(height)
    }

    /// The central difference at a sample, one-sided on the border.
    pub(crate) fn gradient(&self, sample: IVec2) -> Vec2 {
        let along = |axis: IVec2| {
            let before = self.step(sample, -axis);
            let after = self.step(sample, axis);
            let run = (after - before).element_sum().max(1) as f32 * self.layout.spacing_m as f32;
            (self.heights.get(after) - self.heights.get(before)) / run
        };
        Vec2::new(along(IVec2::X), along(IVec2::Y))
    }

    pub(crate) fn normal_at(&self, local: DVec2) -> Option<DVec3> {
        let (cell, across) = self.cell_at(local)?;
        let weighted = |(corner, weight): (&IVec2, f64)| self.gradient(cell + *corner).as_dvec2() * weight;
        let gradient: DVec2 = CORNERS.iter().zip(bilinear(across)).map(weighted).sum();
        Some(dvec3(0.0 - gradient.x, 1.0, 0.0 - gradient.y).normalize_or(DVec3::Y))
    }

    pub(crate) fn slope_at(&self, local: DVec2) -> Option<SlopeClass> {
        self.cell_at(local).map(|(cell, _)| SlopeClass::of(self.gradient(cell)))
    }

    pub(crate) fn nearest_sample(&self, local: DVec2) -> Option<IVec2> {
        self.cell_at(local).map(|(cell, across)| cell + across.round().as_ivec2())
    }

    /// The paint class of the nearest sample.
    pub(crate) fn class_at(&self, local: DVec2) -> Option<u8> {
        self.nearest_sample(local).map(|sample| self.paint.get(sample))
    }

    /// How open the sky is, from 0.25 to 1. Each of twelve places, out to 16 samples, closes it by
    /// the sine of its angle above the tangent plane.
    pub(crate) fn openness_at(&self, local: DVec2) -> Option<f64> {
        let height = self.height_at(local)?;
        let normal = self.normal_at(local)?;
        let closed = openness_offsets().map(|offset| offset * self.layout.spacing_m).filter_map(|offset| {
            let rise = self.height_at(local + offset)? - height;
            Some(dvec3(offset.x, rise, offset.y).normalize().dot(normal).max(0.0))
        });
        Some((1.0 - closed.sum::<f64>() / 12.0).clamp(0.25, 1.0))
    }

    /// [`Self::openness_at`] for each drawn sample of a rectangle, given their gradients.
    pub(crate) fn openness_over(&self, rect: SampleRect, gradients: &[Vec2]) -> Vec<f32> {
        let wide = rect.grown(OPENNESS_REACH).within(self.layout.rect());
        let heights = self.drawn_heights().read(wide);
        let mut closed = vec![0.0_f32; rect.count()];
        let index = |of: SampleRect, at: IVec2| ((at.y - of.min.y) * of.size().x + at.x - of.min.x) as usize;
        // Level ground is common, and wholly open.
        let level = heights.iter().all(|&height| height == heights[0]);
        for offset in openness_offsets().filter(|_| !level) {
            let before = offset.floor().as_ivec2();
            let after = offset.ceil().as_ivec2();
            let share = offset.fract_gl().max_element() as f32;
            let run = (offset * self.layout.spacing_m).as_vec2();
            // The samples for which this place is on the terrain.
            let part =
                rect.within(SampleRect { min: self.layout.rect().min - before, max: self.layout.rect().max - after });
            let width = part.size().x as usize;
            for first in (part.min.y..part.max.y).map(|z| ivec2(part.min.x, z)).filter(|_| width > 0) {
                let rows = [IVec2::ZERO, before, after].map(|by| &heights[index(wide, first + by)..]);
                let start = index(rect, first);
                add_occlusion(&mut closed[start..][..width], &gradients[start..], rows, share, run);
            }
        }
        let open = |(closed, gradient): (f32, &Vec2)| 1.0 - closed / (12.0 * (1.0 + gradient.length_squared()).sqrt());
        closed.into_iter().zip(gradients).map(|sample| open(sample).clamp(0.25, 1.0)).collect()
    }

    /// The lowest and the highest sample.
    pub(crate) fn height_range(&self) -> [f32; 2] {
        match (&self.resident, &self.streaming) {
            (Some(resident), _) => resident.range.unwrap_or_else(|| {
                let outlines = self.all_areas().into_iter().filter_map(|key| self.store()?.outline(key));
                outlines.map(|it| it.measure).reduce(Measure::union).map_or(self.limits, |all| all.range)
            }),
            (_, Some(_)) => Overview::new(self).range(),
            _ => SampleWindow::of(self, &self.heights, self.layout.rect()).range(),
        }
    }

    /// The ground in strips one tile high, for passes that should not copy all of it at once.
    pub(crate) fn bands(&self) -> impl Iterator<Item = SampleRect> + use<> {
        self.parts().into_iter().flat_map(|part| part.bands(TILE as i32))
    }
}

/// Adds how much of the sky the ground at `run` hides from each sample of a row. That ground is `share` of the way from
/// `near` to `far`. Most of meshing is spent here, and as a function of its own the loop is vectorised.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_occlusion(closed: &mut [f32], gradients: &[Vec2], rows: [&[f32]; 3], share: f32, run: Vec2) {
    let [own, near, far] = rows;
    let heights = own.iter().zip(near).zip(far);
    for ((closed, gradient), ((own, near), far)) in closed.iter_mut().zip(gradients).zip(heights) {
        let rise = near - own + (far - near) * share;
        *closed += (rise - gradient.dot(run)).max(0.0) / (run.length_squared() + rise * rise).sqrt();
    }
}

/// A cell's two triangles share the diagonal from (0, 0) to (1, 1).
pub(crate) fn on_triangles([first, east, south, last]: [f64; 4], across: DVec2) -> f64 {
    if across.x >= across.y {
        first + (east - first) * across.x + (last - east) * across.y
    } else {
        first + (south - first) * across.y + (last - south) * across.x
    }
}
