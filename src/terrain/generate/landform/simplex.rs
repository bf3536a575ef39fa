//! Simplex noise for a run of places. Saved ground grew from FastNoise Lite's, so this gives the same bits.

use std::sync::LazyLock;

use glam::DVec2;

use super::lanes::{LANES, Places, Values, each};

const ROOT_3: f64 = 1.732_050_807_568_877_2;
/// From the plane to the lattice of triangles, and back.
const SKEW: f64 = 0.5 * (ROOT_3 - 1.0);
const UNSKEW: f32 = (3.0 - ROOT_3 as f32) / 6.0;
/// What a corner's column and row are multiplied by in its hash.
const PRIMES: [i32; 2] = [501_125_321, 1_136_930_381];
/// It brings the sum of three corners to between -1 and 1.
const GAIN: f32 = 99.836_85;

/// 24 directions five times over, and 8 more to fill up.
static GRADIENTS: LazyLock<[[f32; 2]; 128]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let degrees = if index < 120 { 7.5 + 15.0 * (index % 24) as f64 } else { 22.5 + 45.0 * (index - 120) as f64 };
        <[f64; 2]>::from(libm::sincos(degrees.to_radians())).map(|part| part as f32)
    })
});

/// A cell's index, and how far into it a coordinate is.
#[inline(always)]
fn cell_of(along: f64) -> (i32, f32) {
    let whole = along.trunc() - if along >= 0.0 { 0.0 } else { 1.0 };
    // This sum has the integer in its lowest bits. A cast would saturate, which no vector instruction does.
    ((whole + 1.5 * (1_u64 << 52) as f64).to_bits() as i32, (along - whole) as f32)
}

/// The noise at each place moved by `shift`, from -1 to 1.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
pub(super) fn simplex(seed: i32, at: &Places, shift: DVec2) -> Values {
    // The f64 half has a loop of its own, so that the rest runs twice as wide.
    let ([mut columns, mut rows], [mut xs, mut ys]) = ([[0; LANES]; 2], [[0.0; LANES]; 2]);
    for lane in 0..LANES {
        // Within what the integers hold.
        let [x, y] = [(at[lane].x + shift.x).clamp(-1e9, 1e9), (at[lane].y + shift.y).clamp(-1e9, 1e9)];
        let skew = (x + y) * SKEW;
        (columns[lane], xs[lane]) = cell_of(x + skew);
        (rows[lane], ys[lane]) = cell_of(y + skew);
    }
    // For each of the three corners around each place.
    let [mut across, mut down, mut weights] = [[[0.0_f32; LANES]; 3]; 3];
    let mut picks = [[0; LANES]; 3];
    for lane in 0..LANES {
        let (column, row, x, y) = (columns[lane], rows[lane], xs[lane], ys[lane]);
        let unskew = (x + y) * UNSKEW;
        let [x, y] = [x - unskew, y - unskew];
        let is_lower = y > x;
        let [side_x, side_y] =
            if is_lower { [x + UNSKEW, y + (UNSKEW - 1.0)] } else { [x + (UNSKEW - 1.0), y + UNSKEW] };
        let near = 0.5 - x * x - y * y;
        let diagonal = 1.0 - 2.0 * UNSKEW;
        let far = 2.0 * diagonal * (1.0 / UNSKEW - 2.0) * unskew + (-2.0 * diagonal * diagonal + near);
        let corners = [
            ([0, 0], [x, y], near),
            ([i32::from(!is_lower), i32::from(is_lower)], [side_x, side_y], 0.5 - side_x * side_x - side_y * side_y),
            ([1, 1], [x - diagonal, y - diagonal], far),
        ];
        for corner in 0..3 {
            let (step, offset, closeness) = corners[corner];
            let key = seed ^ (column + step[0]).wrapping_mul(PRIMES[0]) ^ (row + step[1]).wrapping_mul(PRIMES[1]);
            let hash = key.wrapping_mul(0x27d4_eb2d);
            picks[corner][lane] = (hash ^ (hash >> 15)) >> 1;
            [across[corner][lane], down[corner][lane]] = offset;
            weights[corner][lane] =
                if closeness > 0.0 { (closeness * closeness) * (closeness * closeness) } else { 0.0 };
        }
    }
    let table = &*GRADIENTS;
    let mut sum = [0.0; LANES];
    for corner in 0..3 {
        let gradients = each(|lane| table[picks[corner][lane] as usize % 128]);
        for (lane, [x, y]) in gradients.into_iter().enumerate() {
            sum[lane] += weights[corner][lane] * (across[corner][lane] * x + down[corner][lane] * y);
        }
    }
    each(|lane| f64::from(sum[lane] * GAIN))
}

#[test]
fn it_equals_the_librarys_noise_near_and_far_and_on_the_lattice() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..600 {
        let (seed, scale) = (rng.i32(..), 10_f64.powi(round % 10));
        let mut theirs = fastnoise_lite::FastNoiseLite::with_seed(seed);
        theirs.set_frequency(Some(1.0));
        let mut at = [(); LANES].map(|()| (DVec2::new(rng.f64(), rng.f64()) - 0.5) * scale);
        at[0] = DVec2::new(-3.0, 3.0);
        assert_eq!(simplex(seed, &at, DVec2::ZERO), at.map(|at| f64::from(theirs.get_noise_2d(at.x, at.y))));
    }
}
