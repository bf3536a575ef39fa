//! Casts rays at a parry3d `HeightField`, for `landwright bench ray`.
//!
//! Standard input is little-endian f32: the samples a side, the heights row by row at a spacing of 1, and six
//! numbers for each ray. Standard output is the same: the median seconds for all rays, and each one's distance or -1.

use std::io::{Read, Write};
use std::time::Instant;

use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{HeightField, HeightFieldCellStatus};
use parry3d::utils::Array2;

fn main() -> std::io::Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
    let side = numbers[0] as usize;
    let (heights, rays) = numbers[1..].split_at(side * side);
    let by_columns = (0..side * side).map(|index| heights[index % side * side + index / side]).collect();
    let size = (side - 1) as f32;
    let mut field = HeightField::new(Array2::new(side, side, by_columns), Vector::new(size, 1.0, size));
    // The same diagonal as Landwright's.
    for cell in 0..(side - 1) * (side - 1) {
        field.set_cell_status(cell % (side - 1), cell / (side - 1), HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    }
    let cast = |ray: &[f32]| {
        let ray = Ray::new(Vector::from_slice(&ray[..3]), Vector::from_slice(&ray[3..]));
        field.cast_local_ray(&ray, f32::MAX, false).unwrap_or(-1.0)
    };
    let (mut seconds, mut distances) = ([0.0; 9], Vec::new());
    for seconds in &mut seconds {
        let began = Instant::now();
        distances = rays.chunks(6).map(cast).collect();
        *seconds = began.elapsed().as_secs_f32();
    }
    seconds.sort_by(f32::total_cmp);
    std::io::stdout()
        .write_all(&[seconds[4]].into_iter().chain(distances).flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}
