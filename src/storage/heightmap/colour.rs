//! Heights in colour pixels: grey, or one of the two encodings that map tiles use.

use glam::IVec2;

use super::{Encoding, Raster, Reading, Values};
use crate::grid::Grid;
use crate::level::Fault;

/// From the deepest sea to above the highest peak.
const ON_EARTH_M: std::ops::RangeInclusive<f32> = -11_100.0..=9_000.0;

impl Encoding {
    fn decode(self, [red, green, blue, _]: [u16; 4]) -> f32 {
        let [red, green, blue] = [red, green, blue].map(f64::from);
        match self {
            Self::TerrainRgb => ((red * 65536.0 + green * 256.0 + blue - 100_000.0) / 10.0) as f32,
            Self::Terrarium => (red * 256.0 + green + blue / 256.0 - 32768.0) as f32,
            Self::Grey => ((red + green + blue) / 3.0) as f32,
        }
    }

    /// Whether the pixels, read this way, are heights on Earth that hang together.
    fn is_plausible(self, pixels: &[[u16; 4]]) -> bool {
        let heights = || pixels.iter().filter(|pixel| pixel[3] > 0).map(|&pixel| self.decode(pixel));
        let leaps = heights().zip(heights().skip(1)).filter(|(a, b)| (a - b).abs() > 1000.0).count();
        let varied = heights().zip(heights().skip(1)).any(|(a, b)| a != b);
        // No red at all would be the deepest sea in Terrain-RGB, and is far more likely a picture.
        let has_red = pixels.iter().any(|pixel| pixel[0] > 0);
        heights().all(|height| ON_EARTH_M.contains(&height))
            && leaps * 8 <= pixels.len()
            && has_red
            && (varied || heights().all(|height| height == 0.0))
    }
}

/// `pixels` have alpha, and `full` is a channel's greatest value.
pub(crate) fn decode(reading: &mut Reading<'_>, size: IVec2, pixels: &[[u16; 4]], full: u16) -> Result<Raster, Fault> {
    let is_grey = pixels.iter().all(|&[red, green, blue, _]| red.abs_diff(green).max(red.abs_diff(blue)) <= full / 128);
    let recognised = || {
        [Encoding::TerrainRgb, Encoding::Terrarium]
            .into_iter()
            .find(|encoding| full == 255 && encoding.is_plausible(pixels))
    };
    let encoding = reading.options.encoding.or(is_grey.then_some(Encoding::Grey)).or_else(recognised);
    let encoding = encoding.ok_or_else(|| Fault::new("is in colour, and not clearly Terrain-RGB or Terrarium; say what it holds with --encoding grey, terrain-rgb or terrarium"))?;
    if encoding == Encoding::Grey {
        // Some tools put heights in the red channel alone.
        let red_only = pixels.iter().all(|pixel| pixel[1] == 0 && pixel[2] == 0);
        let samples =
            pixels.iter().map(|&pixel| if red_only { pixel[0].into() } else { encoding.decode(pixel) }).collect();
        return Ok(Raster { grid: Grid { size, samples }.into(), values: Values::Codes(full.into()) });
    }
    if full != 255 {
        return Err(Fault::new("has 16 bits a channel, and Terrain-RGB and Terrarium have 8; use --encoding grey"));
    }
    if reading.options.encoding.is_none() {
        let name = if encoding == Encoding::Terrarium { "Terrarium" } else { "Terrain-RGB" };
        reading.note(format!("its colours were recognised as {name}; --encoding overrides that"));
    }
    let samples = pixels.iter().map(|&pixel| if pixel[3] == 0 { f32::NAN } else { encoding.decode(pixel) }).collect();
    Ok(Raster { grid: Grid { size, samples }.into(), values: Values::Metres })
}
