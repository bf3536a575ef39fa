//! OpenEXR: the Y channel, or else red, or else the only one.

use std::fs::File;
use std::io::{BufReader, Seek};

use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel};

use super::{Raster, Reading, Values};
use crate::grid::Grid;
use crate::level::Fault;

pub(crate) fn read(reading: &mut Reading<'_>, file: File) -> Result<Raster, Fault> {
    let failed =
        |error: exr::error::Error| Fault::new(format!("is not an EXR that can be read, or is truncated: {error}"));
    let mut file = BufReader::new(file);
    let meta = MetaData::read_from_buffered(&mut file, false).map_err(failed)?;
    let header = meta.headers.first().ok_or_else(|| Fault::new("has no image"))?;
    let size = reading.admit(header.layer_size.x() as u64, header.layer_size.y() as u64)?;
    reading.check_fits_memory(size, "an EXR")?;
    let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    // Blender puts its layer's name before each channel's.
    let named = |wanted: &str| names.iter().position(|name| name.rsplit('.').next() == Some(wanted));
    let chosen = named("Y").or(named("R")).or((names.len() == 1).then_some(0));
    let chosen = chosen
        .ok_or_else(|| Fault::new(format!("has no Y or R channel to read heights from, only {}", names.join(", "))))?;
    if names.len() > 1 {
        reading.note(format!("its {} channel was read", names[chosen]));
    }

    file.rewind().map_err(Fault::new)?;
    let width = size.x as usize;
    let progress = reading.progress;
    let channel = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(header.channels.list[chosen].name.clone());
    let put = move |samples: &mut Vec<f32>, at: exr::math::Vec2<usize>, (height,): (f32,)| {
        if let Some(slot) = samples.get_mut(at.y() * width + at.x()) {
            *slot = height;
        }
    };
    let pixels = channel.collect_pixels(move |_, _| vec![0.0; width * size.y as usize], put);
    // The crate cannot be stopped half way, so a cancel takes effect once it is done.
    let report = |share: f64| {
        progress.report("Reading", (share * 100.0) as usize, 100).ok();
    };
    let image = pixels
        .first_valid_layer()
        .all_attributes()
        .pedantic()
        .on_progress(report)
        .from_buffered(file)
        .map_err(failed)?;
    progress.report("Reading", 1, 1)?;
    Ok(Raster {
        grid: Grid { size, samples: image.layer_data.channel_data.pixels }.into(),
        values: Values::MetresOr(1.0),
    })
}
