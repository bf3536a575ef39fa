//! A terrain's finished heights and paint, to and from base64, band by band.

use std::io::{self, Write};

use base64::Engine;

use super::bulk::Base64Text;
use super::tile_text::base64;
use crate::grid::SampleRect;
use crate::level::Fault;
use crate::terrain::Terrain;
use crate::terrain::channels::Plane;

/// A multiple of three bytes, so that each band is whole base64, and few enough to stay in the processor's cache.
const BAND_ROWS: i32 = 48;
const WORTH_A_THREAD: usize = 1 << 20;

pub(crate) fn read(mut terrain: Terrain, heights: Base64Text<'_>, classes: Base64Text<'_>) -> Result<Terrain, Fault> {
    let all = terrain.layout.rect();
    let read_heights = |band: SampleRect, heights: &mut [f32]| {
        for height in heights.iter_mut() {
            *height = f32::from_bits(u32::from_le(height.to_bits()));
        }
        // A fold with no early exit vectorises.
        if !heights.iter().fold(true, |all, height| all & height.is_finite()) {
            let index = heights.iter().position(|height| !height.is_finite()).unwrap_or_default();
            let column = index as i32 % all.size().x;
            let row = band.min.y - all.min.y + index as i32 / all.size().x;
            return Err(Fault::new(format!(
                "the sample in column {column}, row {row} is {}, not a finite height",
                heights[index]
            )));
        }
        terrain.heights.write_changed(band, heights);
        Ok(())
    };
    let read_classes = |band, classes: &mut [u8]| {
        terrain.paint.write_changed(band, classes);
        Ok(())
    };
    let heights = || decode_bands(heights, all, read_heights).map_err(|fault| fault.inside("heights"));
    let classes = || decode_bands(classes, all, read_classes).map_err(|fault| fault.inside("layers"));
    if all.count() < WORTH_A_THREAD {
        heights().and_then(|()| classes())?;
    } else {
        // Not rayon, whose waiting thread takes other work: that may want a lock which the caller holds.
        std::thread::scope(|scope| {
            let classes = scope.spawn(classes);
            heights().and(classes.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
    }
    Ok(terrain)
}

/// Checks the length before any memory is taken for samples.
fn decode_bands<T: bytemuck::Pod>(
    base64_text: Base64Text<'_>,
    all: SampleRect,
    mut take: impl FnMut(SampleRect, &mut [T]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let sample_bytes = size_of::<T>();
    let mut buffer = Vec::new();
    let unreadable = |error| Fault::new(format!("cannot be read: {error}"));
    let mut held_bytes = |base64_text: &Base64Text<'_>| {
        let end =
            base64_text.get(base64_text.len().saturating_sub(4)..base64_text.len(), &mut buffer).unwrap_or_default();
        (base64_text.len() - end.iter().rev().take_while(|&&letter| letter == b'=').count()) * 3 / 4
    };
    let unspaced: String;
    let base64_text = match base64_text {
        Base64Text::Text(text) if held_bytes(&base64_text) != all.count() * sample_bytes => {
            unspaced = text.split_ascii_whitespace().collect();
            Base64Text::Text(&unspaced)
        }
        clean => clean,
    };
    if held_bytes(&base64_text) != all.count() * sample_bytes {
        let held = held_bytes(&base64_text) as f64 / sample_bytes as f64;
        let x = all.size().x;
        let z = all.size().y;
        let count = all.count();
        return Err(Fault::new(format!("holds {held} samples, but the size and spacing need {x} x {z} = {count}")));
    }
    let band_samples = BAND_ROWS as usize * all.size().x as usize;
    let engine = base64();
    let mut samples = vec![T::zeroed(); band_samples + 3];
    let band_letters = band_samples * sample_bytes / 3 * 4;
    for (start, band) in (0..).step_by(band_letters).zip(all.bands(BAND_ROWS)) {
        let base64_text = base64_text.get(start..start + band_letters, &mut buffer).map_err(unreadable)?;
        if engine.decode_slice(base64_text, bytemuck::cast_slice_mut(&mut samples)).ok()
            != Some(band.count() * sample_bytes)
        {
            let bad = base64_text.iter().position(|letter| !letter.is_ascii_alphanumeric() && !b"+/".contains(letter));
            return Err(Fault::new(format!("character {} is not base64", start + bad.unwrap_or(0) + 1)));
        }
        take(band, &mut samples[..band.count()])?;
    }
    Ok(())
}

pub(crate) fn write(plane: &dyn Plane, all: SampleRect, out: &mut dyn Write) -> io::Result<()> {
    let engine = base64();
    let mut base64_text = vec![0; (BAND_ROWS * all.size().x) as usize * plane.sample_bytes() / 3 * 4];
    all.bands(BAND_ROWS).try_for_each(|band| {
        let length = engine.encode_slice(plane.bytes(band), &mut base64_text).map_err(io::Error::other)?;
        out.write_all(&base64_text[..length])
    })
}
