//! OpenEXR heightmaps. The height is in each of red, green and blue, which every reader takes.

use std::io;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::prelude::{ChannelDescription, Encoding, SampleType};

use super::spec::{FormatSpec, Writer};
use crate::export::raster::Raster;
use crate::storage::atomic::Sink;

pub(super) const SPEC: FormatSpec = FormatSpec {
    label: "EXR, float",
    extensions: &["exr"],
    is_header: Some(|head| head.starts_with(&[0x76, 0x2f, 0x31, 0x01])),
    writer: Writer::Heightmap { holds_codes: false, write },
};

fn write(raster: &Raster<'_>, out: &mut Sink<'_>) -> io::Result<()> {
    let size = raster.rect.size();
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
    let width = size.x as usize;
    let mut strips = raster.floats();
    let mut waiting = Vec::new();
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
