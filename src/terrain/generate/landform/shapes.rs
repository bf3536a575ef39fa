//! The shape of each landform.

use glam::{DVec2, dvec2};

use super::lanes::{LANES, Places, Values, each, ramp, rounded, scaled};
use super::noise::Noise;

const SEA_FLOOR: f64 = -0.15;

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn hills(noise: &Noise, at: &Places) -> Values {
    let swells = |at: &Places| {
        // The zero line of a noise winds as a valley does.
        let valleys = noise.layered(0, scaled(at, 0.45), 2, 0.35);
        let lift = noise.layered(2, scaled(at, 0.9), 2, 0.3);
        each(|lane| {
            let flank = rounded(valleys[lane], 0.15);
            0.06 + 1.7 * flank / (0.4 + flank) * (0.7 + 0.35 * lift[lane])
        })
    };
    let (height, _) = noise.furrowed(4, at, swells, 2.8, 3);
    let bumps = noise.layered(7, scaled(at, 4.0), 5, 0.42);
    each(|lane| height[lane] + (0.004 + 0.016 * height[lane]) * bumps[lane])
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn mountains(noise: &Noise, at: &Places) -> Values {
    let massifs = |at: &Places| {
        // Ridged noise alone rings closed basins. Long valleys give the water a way out.
        let valleys = noise.layered(0, scaled(at, 0.5), 3, 0.36);
        let ridges = noise.layered(3, scaled(at, 0.8), 2, 0.35);
        let floor = noise.at(5, &scaled(at, 0.2));
        each(|lane| {
            let flank = rounded(valleys[lane], 0.12);
            let crest = 1.0 - rounded(ridges[lane], 0.04);
            0.05 + 0.04 * floor[lane] + 1.9 * flank / (0.8 + flank) * (0.52 + 0.45 * crest * crest)
        })
    };
    let (height, steepness) = noise.furrowed(6, &noise.warped(16, at, 2.5, 0.025), massifs, 4.0, 5);
    let crags = noise.layered(12, scaled(at, 14.0), 4, 0.5);
    each(|lane| height[lane] + 0.008 * steepness[lane] * crags[lane])
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn island(noise: &Noise, at: &Places) -> Values {
    let open_sea = each(|lane| ramp(0.41, 0.495, at[lane].length()));
    if open_sea == [1.0; LANES] {
        return [SEA_FLOOR; LANES];
    }
    let bent = noise.warped(0, at, 1.3, 0.07);
    let bays = noise.layered(2, scaled(&bent, 2.6), 5, 0.46);
    let plains = noise.at(8, &scaled(at, 1.7));
    let ridges = noise.ridged(9, scaled(&noise.warped(17, at, 4.0, 0.012), 2.9));
    let knolls = noise.layered(19, scaled(at, 9.0), 4, 0.38);
    each(|lane| {
        // Both are about 1 in the middle. `inland` is 0 at the coast.
        let body = 1.0 - bent[lane].length() / 0.36;
        let inland = body + 0.5 * bays[lane] * ramp(1.05, 0.3, body) - 0.35 * ramp(0.36, 0.5, at[lane].length());
        let sea_floor = SEA_FLOOR * (0.3 * ramp(0.06, -0.2, inland) + 0.7 * ramp(-0.05, -0.6, inland));
        let shore = sea_floor + 0.005 + 0.05 * ramp(-0.03, 0.35, inland);
        // On some sides the mountains run down to the sea as headlands, and on others they leave a plain.
        let plain = ramp(-0.7, 0.3, plains[lane]);
        let rise = ((0.5 * inland + 0.5 * body + 0.1 - 0.3 * plain) / (1.05 - 0.3 * plain)).max(0.0);
        let upland = 1.3 * rise * rise / (0.25 + rise) / (0.75 + 0.3 * rise) * ramp(-0.06, 0.16, inland);
        let knoll = 0.028 * ramp(0.02, 0.3, inland) * (0.5 + knolls[lane]);
        let height = shore + knoll + upland * (0.55 + 0.45 * ridges[lane]);
        if open_sea[lane] == 1.0 { SEA_FLOOR } else { height + (SEA_FLOOR - height) * open_sea[lane] }
    })
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn dunes(noise: &Noise, at: &Places) -> Values {
    let turned = |at: &Places, by: DVec2| each(|lane| by.rotate(at[lane]));
    // The wind blows along x, once turned.
    let at = &turned(at, dvec2(0.92, -0.39));
    let train = |layer: usize, at: &Places| {
        let stretched = |layer: usize, by: DVec2| noise.at(layer, &each(|lane| at[lane] * by));
        let [bends, kinks] = [stretched(layer, dvec2(0.15, 0.22)), stretched(layer + 1, dvec2(0.3, 0.75))];
        let sizes = stretched(layer + 2, dvec2(0.25, 0.35));
        each(|lane| {
            let swayed = at[lane].x + (0.5 * bends[lane] + 0.12 * kinks[lane]);
            let along = swayed - swayed.floor();
            // A long back that eases up to the brink, then a straight slip face.
            let profile = ramp(0.0, 1.0, along).min(rounded(1.0 - along, 0.02) / 0.2);
            profile * ramp(-1.2, 0.8, sizes[lane])
        })
    };
    let large = train(0, at);
    let crossing = train(3, &turned(at, dvec2(1.25, 0.35)));
    let ripples = train(7, &turned(at, dvec2(3.4, -0.9)));
    let floor = noise.at(6, &scaled(at, 0.2));
    each(|lane| {
        let sand = large[lane] + 0.5 * crossing[lane] * (1.0 - large[lane]) * (1.0 - large[lane]);
        0.08 + 0.08 * floor[lane] + sand + 0.05 * (1.0 - sand) * ripples[lane]
    })
}

/// A glacier's trough that winds from north to south through the origin, between two ranges.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn valley(noise: &Noise, at: &Places) -> Values {
    let trough = |at: &Places| {
        let sway = noise.at(0, &each(|lane| dvec2(0.0, at[lane].y * 0.7)));
        let spurs = noise.layered(1, scaled(at, 2.2), 2, 0.4);
        let ridges = noise.layered(3, scaled(at, 1.5), 2, 0.35);
        each(|lane| {
            let out = rounded(at[lane].x - 0.09 * sway[lane], 0.03) * (1.0 + 0.45 * spurs[lane]);
            let wall = ramp(0.015, 0.46, out);
            let crest = 1.0 - rounded(ridges[lane], 0.04);
            // The floor falls to the south, so that its water has a way out.
            0.03 + 0.05 * ramp(0.9, -0.9, at[lane].y) + wall * (0.5 + 0.42 * crest * crest)
        })
    };
    let (height, steepness) = noise.furrowed(6, &noise.warped(16, at, 3.5, 0.015), trough, 7.0, 4);
    let crags = noise.layered(12, scaled(at, 20.0), 4, 0.5);
    each(|lane| height[lane] + (0.002 + 0.008 * steepness[lane]) * crags[lane])
}

/// A wall of rock beds that rises from 0 to 1: three cliffs, each over a slope of scree.
#[inline(always)]
fn benched(rise: f64) -> f64 {
    let cliffs = 0.16 * ramp(0.26, 0.32, rise) + 0.2 * ramp(0.55, 0.62, rise) + 0.24 * ramp(0.86, 0.94, rise);
    cliffs + 0.4 * ramp(-0.05, 1.05, rise)
}

/// A gorge that winds from north to south through the origin, with side gorges, in a plateau.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn canyon(noise: &Noise, at: &Places) -> Values {
    let bends = noise.layered(0, each(|lane| dvec2(0.0, at[lane].y * 1.1)), 2, 0.35);
    let branches = noise.layered(2, each(|lane| at[lane] * dvec2(0.8, 1.7)), 2, 0.35);
    let bays = noise.layered(4, scaled(at, 5.0), 5, 0.47);
    let swells = noise.layered(9, scaled(at, 3.0), 5, 0.42);
    each(|lane| {
        let out = rounded(at[lane].x - 0.26 * bends[lane], 0.01);
        let main = (out - 0.03) / 0.17;
        // A side gorge climbs as it leaves the main one.
        let side = 2.6 * rounded(branches[lane], 0.02) + 1.7 * out;
        let nearest = 0.5 * (main + side - rounded(main - side, 0.08));
        let rise = nearest + 0.26 * bays[lane] * ramp(-0.1, 0.3, nearest);
        0.03 * ramp(1.2, -1.2, at[lane].y) + 0.93 * benched(rise) + (0.006 + 0.03 * ramp(0.8, 1.3, rise)) * swells[lane]
    })
}

/// Flat-topped buttes on a level plain.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn mesas(noise: &Noise, at: &Places) -> Values {
    let outline = noise.layered(0, scaled(at, 1.1), 6, 0.43);
    let tops = noise.at(7, &scaled(at, 0.6));
    let bumps = noise.layered(8, scaled(at, 9.0), 4, 0.45);
    each(|lane| {
        let rise = (outline[lane] - 0.08) / 0.36;
        let apron = ramp(-0.2, 1.3, rise);
        let body = 0.55 * apron * apron + 0.2 * ramp(0.62, 0.7, rise) + 0.25 * ramp(0.8, 0.9, rise);
        body * (0.82 + 0.18 * tops[lane]) + 0.02 * apron * bumps[lane]
    })
}
