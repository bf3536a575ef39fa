//! Fills a lake's basin, and finds where it would spill.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::flood::{AROUND, Flood, MOST_SAMPLES};
use super::land::{Land, to_millimetres};
use crate::grid::SampleRect;
use crate::terrain::Terrain;
use crate::terrain::stack::features::Basin;

/// A hollow that is this deep is a basin of its own, and spills into one that is this much deeper.
const BASIN_M: f64 = 1.0;
/// How far beneath its rim a full lake stands.
pub(crate) const BRIM_M: f64 = 0.02;
/// How many samples beyond its shore the rim is looked for, besides as many again as it has.
const SEARCH: usize = 60_000;

/// `None` for a point off the ground.
pub(super) fn basin(terrain: &Terrain, at: DVec2, level: f64) -> Option<Basin> {
    let land = Land::finished(terrain);
    let read = |rect| land.read(rect);
    let mut flood = Flood::new(terrain, &read);
    let clicked = terrain.nearest_sample(at)?;
    let start = bottom_from(&mut flood, clicked);
    flood.start_at(start);

    // Each sample, with the height that the water must have to reach it.
    let mut reached: Vec<(IVec2, f64)> = Vec::new();
    let mut searched = SampleRect { min: clicked, max: clicked + 1 };
    let (mut rim, mut rim_m) = (start, f64::MIN);
    let (mut lowest, mut lowest_inside) = (f64::MAX, f64::MAX);
    let mut wet_count = 0;
    let mut spills = false;
    while let Some((sample, height, is_on_edge)) = flood.advance() {
        searched = searched.union(SampleRect { min: sample, max: sample + 1 });
        lowest = lowest.min(height);
        if height > rim_m {
            (rim, rim_m, lowest_inside) = (sample, height, lowest);
        }
        let is_in_sea = terrain.surface.water_level.is_some_and(|sea| height < sea && rim_m >= sea);
        let is_deeper = height < lowest_inside - BASIN_M && rim_m >= lowest_inside + BASIN_M;
        spills = is_on_edge || is_in_sea || is_deeper || reached.len() >= MOST_SAMPLES;
        wet_count += usize::from(rim_m < level);
        if spills || reached.len() > 2 * wet_count + SEARCH {
            break;
        }
        reached.push((sample, rim_m));
    }

    let surface = if spills { level.min(to_millimetres(rim_m - BRIM_M)) } else { level };
    let wet = reached.into_iter().take_while(|&(_, needed)| needed < surface).map(|(sample, _)| sample).collect();
    let layout = &terrain.layout;
    let spill = spills.then(|| DVec3::ZERO.with_xz(layout.position(rim)).with_y(to_millimetres(rim_m)));
    let searched = [searched.min - 1, searched.max].map(|sample| layout.position(sample));
    Some(Basin::new(layout, wet, surface, spill, searched))
}

/// Where a drop would come to rest.
fn bottom_from(flood: &mut Flood<'_>, mut sample: IVec2) -> IVec2 {
    loop {
        let mut lowest = (flood.height(sample), sample);
        for near in AROUND.map(|step| sample + step) {
            if flood.has(near) && flood.height(near) < lowest.0 {
                lowest = (flood.height(near), near);
            }
        }
        if lowest.1 == sample {
            return sample;
        }
        sample = lowest.1;
    }
}
