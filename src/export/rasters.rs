//! Heightmaps, masks, and normal and slope maps.

use std::io::{self, Write};
use std::path::Path;

use glam::{DVec3, IVec2};
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::Tag;

use super::{ExportGrid, Format, Map};
use crate::assets::model::Texture;
use crate::grid::{Grid, SampleRect};
use crate::jobs::Progress;
use crate::storage::atomic::{Sink, Staged};
use crate::storage::heightmap::sidecar::Sidecar;
use crate::storage::{FileError, picture};
use crate::terrain::query::minimap::{MinimapCache, at_level};
use crate::terrain::stream::overview::Overview;

const STRIP_ROWS: i32 = 64;
const MINIMAP_QUADS: i32 = 4096;

/// One file's part of the ground.
pub(crate) struct Raster<'a> {
    pub sheet: &'a ExportGrid,
    pub rect: SampleRect,
    pub about: &'a Sidecar,
    pub progress: &'a Progress,
}

/// Some rows of a sheet, with a margin for their slopes.
struct Strip {
    first: IVec2,
    heights: Grid<f32>,
    paint: Grid<u8>,
}

impl Raster<'_> {
    /// Strip by strip, in the file's order of rows.
    fn pixels<T: Copy + Send + Sync>(
        &self,
        pixel: impl Fn(&Strip, IVec2) -> T + Sync,
    ) -> impl Iterator<Item = io::Result<Vec<T>>> {
        let (rect, flip, mut bands) = (self.rect, self.about.flip_z, self.rect.bands(STRIP_ROWS).collect::<Vec<_>>());
        flip.then(|| bands.reverse());
        bands.into_iter().enumerate().map(move |(done, band)| {
            self.progress
                .report("Writing", done * STRIP_ROWS as usize, rect.size().y as usize)
                .map_err(io::Error::other)?;
            let around = band.grown(1).within(self.sheet.heights.rect());
            let strip = Strip {
                first: around.min,
                heights: self.sheet.heights.window(around),
                paint: self.sheet.paint.window(around),
            };
            let row = |z: i32| if flip { band.max.y - 1 - z } else { band.min.y + z };
            Ok(Grid::from_fn(band.size(), |at| pixel(&strip, IVec2::new(band.min.x + at.x, row(at.y)) - strip.first))
                .samples)
        })
    }

    pub(crate) fn write(&self, format: Format, map: Map, class: Option<u8>, out: &mut Sink<'_>) -> io::Result<()> {
        let (cell_m, [low, high]) = (self.sheet.cell_m, self.about.range_m);
        let share = |strip: &Strip, at| (f64::from(strip.heights.at(at)) - low) / (high - low);
        // The cast saturates, which is the clipping.
        let code = |share: f64| (share * 65535.0 + 0.5) as u16;
        let float =
            |strip: &Strip, at| if self.about.spans_range { share(strip, at) as f32 } else { strip.heights.at(at) };
        let gradient = |strip: &Strip, at| strip.heights.gradient(at, cell_m);
        match (map, format) {
            (Map::Masks, _) => self.png(|strip, at| [if Some(strip.paint.at(at)) == class { 255 } else { 0 }], out),
            (Map::Slope, _) => {
                self.png(|strip, at| code(gradient(strip, at).length().atan().to_degrees() / 90.0).to_be_bytes(), out)
            }
            (Map::Normals, _) => {
                // East, north and up.
                let normal = |gradient: glam::DVec2| DVec3::new(-gradient.x, gradient.y, 1.0).normalize();
                self.png(|strip, at| (normal(gradient(strip, at)) * 127.5 + 128.0).to_array().map(|it| it as u8), out)
            }
            (_, Format::R16) => self.bytes(|strip, at| code(share(strip, at)).to_le_bytes(), out),
            (_, Format::R32) => self.bytes(|strip, at| float(strip, at).to_le_bytes(), out),
            (_, Format::Exr) => exr(self.rect.size(), self.pixels(float), out),
            (_, Format::Tiff) if self.rect.count() < 1_000_000_000 => {
                self.tiff(TiffEncoder::new(out), self.pixels(float)).map_err(io::Error::other)
            }
            (_, Format::Tiff) => self.tiff(TiffEncoder::new_big(out), self.pixels(float)).map_err(io::Error::other),
            (_, Format::Ascii) => self.ascii(self.pixels(float), out),
            (_, Format::Png | Format::Glb | Format::Obj | Format::Csv) => {
                self.png(|strip, at| code(share(strip, at)).to_be_bytes(), out)
            }
        }
    }

    fn bytes<const BYTES: usize>(
        &self,
        pixel: impl Fn(&Strip, IVec2) -> [u8; BYTES] + Sync,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.pixels(pixel).try_for_each(|strip| out.write_all(strip?.as_flattened()))
    }

    /// One byte a pixel is grey, two are 16-bit grey, and three are RGB.
    fn png<const BYTES: usize>(
        &self,
        pixel: impl Fn(&Strip, IVec2) -> [u8; BYTES] + Sync,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.rect.size().x as u32, self.rect.size().y as u32);
        encoder.set_color(if BYTES == 3 { png::ColorType::Rgb } else { png::ColorType::Grayscale });
        encoder.set_depth(if BYTES == 2 { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        // Filtered ground has few repeats for a higher level to find.
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Adaptive);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 18)?;
        self.bytes(pixel, &mut stream)?;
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

    fn tiff<Kind: TiffKind>(
        &self,
        encoder: tiff::TiffResult<TiffEncoder<&mut Sink<'_>, Kind>>,
        strips: impl Iterator<Item = io::Result<Vec<f32>>>,
    ) -> tiff::TiffResult<()> {
        let mut encoder = encoder?;
        let mut image = encoder.new_image::<Gray32Float>(self.rect.size().x as u32, self.rect.size().y as u32)?;
        image.rows_per_strip(1)?;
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
        for strip in strips {
            strip?.chunks(self.rect.size().x as usize).try_for_each(|row| image.write_strip(row))?;
        }
        image.finish()
    }

    fn ascii(&self, strips: impl Iterator<Item = io::Result<Vec<f32>>>, out: &mut dyn Write) -> io::Result<()> {
        let ([x, xx, xy, y, yx, yy], IVec2 { x: columns, y: rows }) = (self.transform(), self.rect.size());
        let (dx, dy) = (xx.hypot(yx), xy.hypot(yy));
        let cell = if (dx / dy - 1.0).abs() < 1e-9 { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
        writeln!(out, "ncols {columns}\nnrows {rows}\nxllcorner {x}\nyllcorner {}\n{cell}", y - dy * f64::from(rows))?;
        for strip in strips {
            for heights in strip?.chunks(columns as usize) {
                // Always with a point, or GDAL takes a grid that starts level for one of integers.
                heights.iter().try_for_each(|height| write!(out, " {height:?}"))?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

/// The height in each of red, green and blue, which every reader takes.
fn exr(size: IVec2, mut strips: impl Iterator<Item = io::Result<Vec<f32>>>, out: &mut Sink<'_>) -> io::Result<()> {
    use exr::block::UncompressedBlock;
    use exr::block::writer::ChunksWriter;
    use exr::prelude::{ChannelDescription, Encoding, SampleType};
    let channels = ["B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
    let mut header = exr::meta::header::Header::new(
        "heights".into(),
        (size.x as usize, size.y as usize),
        channels.into_iter().collect(),
    );
    header.own_attributes.layer_name = None;
    let Encoding { compression, .. } = Encoding::SMALL_LOSSLESS;
    let header = header.with_encoding(
        compression,
        exr::meta::BlockDescription::ScanLines,
        exr::meta::attribute::LineOrder::Increasing,
    );
    let (mut waiting, width) = (Vec::new(), size.x as usize);
    let written = exr::block::write(out, [header].into_iter().collect(), true, |meta, chunks| {
        let mut compressor = chunks.sequential_blocks_compressor(&meta);
        for (order, index) in meta.enumerate_ordered_header_block_indices() {
            while waiting.len() < index.pixel_size.area() {
                waiting.extend(strips.next().ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))??);
            }
            let rows: Vec<f32> = waiting.drain(..index.pixel_size.area()).collect();
            let data = rows
                .chunks(width)
                .flat_map(|row| [bytemuck::cast_slice::<f32, u8>(row); 3])
                .flatten()
                .copied()
                .collect();
            compressor.compress_block(order, UncompressedBlock { index, data })?;
        }
        Ok(())
    });
    written.map_err(io::Error::other)
}

/// A pixel to a sample, or of a large world to as few as it takes. With what the file holds, in words.
pub(super) fn stage_minimap(subject: &super::Subject, path: &Path) -> Result<(Staged, String), FileError> {
    let (terrain, colours) = (&subject.terrain, subject.palette.colours(subject.material.base_colour.into()));
    let level = terrain.layout.level_within(MINIMAP_QUADS);
    let chart = MinimapCache::new(&Overview::new(terrain).copy(level, terrain.layout.at_level(level).rect()));
    let rect = at_level(subject.heightfield.heights.rect(), level.into());
    let map = Texture { size: rect.max.as_uvec2().into(), pixels: chart.picture(0, rect, &colours) };
    Ok((
        Staged::new(path, |out| picture::encode_signed_png(&map, out))?,
        format!("a map of {} x {} pixels", rect.max.x, rect.max.y),
    ))
}
