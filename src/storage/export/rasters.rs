//! Heightmaps, masks, and normal and slope maps.

use std::io::{self, Cursor, Write};
use std::path::Path;

use glam::{DVec3, IVec2};
use tiff::encoder::colortype::Gray32Float;
use tiff::tags::Tag;

use super::{Format, Map, Sheet};
use crate::level::model::Texture;
use crate::storage::atomic::Staged;
use crate::storage::heightmap::sidecar::Sidecar;
use crate::storage::{FileError, picture};
use crate::terrain::SampleRect;
use crate::terrain::chart::Chart;
use crate::terrain::grid::Grid;
use crate::terrain::progress::Progress;

/// One file's part of the ground.
pub(crate) struct Raster<'a> {
    pub sheet: &'a Sheet,
    pub rect: SampleRect,
    pub about: &'a Sidecar,
    pub progress: &'a Progress,
}

impl Raster<'_> {
    /// In the file's order of rows.
    fn pixels<T: Copy + Send + Sync>(&self, pixel: impl Fn(IVec2) -> T + Sync) -> Grid<T> {
        let (rect, flip) = (self.rect, self.about.flip_z);
        Grid::from_fn(rect.size(), |at| {
            pixel(if flip { IVec2::new(rect.min.x + at.x, rect.max.y - 1 - at.y) } else { rect.min + at })
        })
    }

    fn report(&self, row: usize) -> io::Result<()> {
        self.progress.report("Writing", row, self.rect.size().y as usize).map_err(io::Error::other)
    }

    pub(crate) fn write(&self, format: Format, map: Map, class: Option<u8>, out: &mut dyn Write) -> io::Result<()> {
        let (Sheet { heights, paint, cell_m, .. }, [low, high]) = (self.sheet, self.about.range_m);
        let share = |at| (f64::from(heights.at(at)) - low) / (high - low);
        // The cast saturates, which is the clipping.
        let code = |share: f64| (share * 65535.0 + 0.5) as u16;
        let floats = || self.pixels(|at| if self.about.spans_range { share(at) as f32 } else { heights.at(at) });
        match (map, format) {
            (Map::Masks, _) => self.png(&self.pixels(|at| [if Some(paint.at(at)) == class { 255 } else { 0 }]), out),
            (Map::Slope, _) => self.png(
                &self
                    .pixels(|at| code(heights.gradient(at, *cell_m).length().atan().to_degrees() / 90.0).to_be_bytes()),
                out,
            ),
            (Map::Normals, _) => {
                // East, north and up.
                let normal = |gradient: glam::DVec2| DVec3::new(-gradient.x, gradient.y, 1.0).normalize();
                self.png(
                    &self.pixels(|at| {
                        (normal(heights.gradient(at, *cell_m)) * 127.5 + 128.0).to_array().map(|channel| channel as u8)
                    }),
                    out,
                )
            }
            (_, Format::R16) => out.write_all(self.pixels(|at| code(share(at)).to_le_bytes()).samples.as_flattened()),
            (_, Format::R32) => floats().samples.iter().try_for_each(|value| out.write_all(&value.to_le_bytes())),
            (_, Format::Exr) => exr(&floats(), out),
            (_, Format::Tiff) => out.write_all(&self.tiff(&floats()).map_err(io::Error::other)?),
            (_, Format::Ascii) => self.ascii(&floats(), out),
            (_, Format::Png | Format::Glb | Format::Obj | Format::Csv) => {
                self.png(&self.pixels(|at| code(share(at)).to_be_bytes()), out)
            }
        }
    }

    /// One byte a pixel is grey, two are 16-bit grey, and three are RGB.
    fn png<const BYTES: usize>(&self, pixels: &Grid<[u8; BYTES]>, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, pixels.size.x as u32, pixels.size.y as u32);
        encoder.set_color(if BYTES == 3 { png::ColorType::Rgb } else { png::ColorType::Grayscale });
        encoder.set_depth(if BYTES == 2 { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        // Filtered ground has few repeats for a higher level to find.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Adaptive);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 18)?;
        for (row, pixels) in pixels.samples.chunks(pixels.size.x as usize).enumerate() {
            self.report(row)?;
            stream.write_all(pixels.as_flattened())?;
        }
        stream.finish()?;
        Ok(writer.finish()?)
    }

    /// Ground with no place on Earth has its south-west sample at zero, in metres.
    fn transform(&self) -> [f64; 6] {
        let (cell, rows_to_south) = (self.sheet.cell_m, f64::from(self.sheet.heights.size.y - self.rect.min.y));
        let own =
            [(f64::from(self.rect.min.x) - 0.5) * cell.x, cell.x, 0.0, (rows_to_south - 0.5) * cell.y, 0.0, -cell.y];
        self.about.georeference.as_ref().map_or(own, |place| place.transform)
    }

    fn tiff(&self, heights: &Grid<f32>) -> tiff::TiffResult<Vec<u8>> {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = tiff::encoder::TiffEncoder::new(&mut file)?;
        let mut image = encoder.new_image::<Gray32Float>(heights.size.x as u32, heights.size.y as u32)?;
        let (tags, [x, xx, xy, y, yx, yy]) = (image.encoder(), self.transform());
        if xy == 0.0 && yx == 0.0 {
            tags.write_tag(Tag::ModelPixelScaleTag, &[xx, -yy, 0.0][..])?;
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
        } else {
            tags.write_tag(
                Tag::ModelTransformationTag,
                [[xx, xy, 0.0, x], [yx, yy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].as_flattened(),
            )?;
        }
        if let Some(place) = self.about.georeference.as_ref().filter(|place| !place.keys.is_empty()) {
            tags.write_tag(Tag::GeoKeyDirectoryTag, &place.keys[..])?;
            if !place.doubles.is_empty() {
                tags.write_tag(Tag::GeoDoubleParamsTag, &place.doubles[..])?;
            }
            if !place.text.is_empty() {
                // Byte for byte, since the keys point into it.
                let text: String =
                    place.text.bytes().map(|byte| if (1..128).contains(&byte) { byte as char } else { '?' }).collect();
                tags.write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
            }
        }
        image.write_data(&heights.samples)?;
        Ok(file.into_inner())
    }

    fn ascii(&self, heights: &Grid<f32>, out: &mut dyn Write) -> io::Result<()> {
        let ([x, xx, xy, y, yx, yy], IVec2 { x: columns, y: rows }) = (self.transform(), heights.size);
        let (dx, dy) = (xx.hypot(yx), xy.hypot(yy));
        let cell = if (dx / dy - 1.0).abs() < 1e-9 { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
        writeln!(out, "ncols {columns}\nnrows {rows}\nxllcorner {x}\nyllcorner {}\n{cell}", y - dy * f64::from(rows))?;
        for (row, heights) in heights.samples.chunks(columns as usize).enumerate() {
            self.report(row)?;
            // Always with a point, or GDAL takes a grid that starts level for one of integers.
            heights.iter().try_for_each(|height| write!(out, " {height:?}"))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

/// The height in each of red, green and blue, which every reader takes.
fn exr(heights: &Grid<f32>, out: &mut dyn Write) -> io::Result<()> {
    use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
    let channels = SpecificChannels::rgb(|at: Vec2<usize>| {
        let height = heights.at(IVec2::new(at.x() as i32, at.y() as i32));
        (height, height, height)
    });
    let mut file = Cursor::new(Vec::new());
    let image = Image::from_encoded_channels(
        (heights.size.x as usize, heights.size.y as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    image.write().to_buffered(&mut file).map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}

/// A pixel to a sample. With what the file holds, in words.
pub(super) fn stage_minimap(subject: &super::Subject, path: &Path) -> Result<(Staged, String), FileError> {
    let (rect, colours) = (subject.survey.heights.rect(), subject.palette.colours(subject.material.base_colour.into()));
    let map =
        Texture { size: rect.max.as_uvec2().into(), pixels: Chart::new(&subject.terrain).picture(0, rect, &colours) };
    Ok((
        Staged::new(path, |out| picture::encode_png(&map, out))?,
        format!("a map of {} x {} pixels", rect.max.x, rect.max.y),
    ))
}
