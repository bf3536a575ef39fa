//! The first terrain as the pictures that Unreal's landscape is imported from, and the numbers for its dialog.

use glam::IVec2;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::export::presets::{Fit, Source, fit_masked_unreal};
use crate::export::project::error::Result;
use crate::export::project::folder::Files;
use crate::export::project::job::Job;
use crate::export::project::samples::Samples;
use crate::export::project::survey::{Survey, key};
use crate::export::project::tile::Tile;
use crate::export::project::workers;
use crate::export::raster::code_of;
use crate::grid::{Grid, SampleRect};
use crate::level::Fault;

/// A landscape with more quads a side than this is written in tiles, of at most this many.
const MOST_QUADS_IN_ONE_FILE: i32 = 2048;
const TILE_QUADS: i32 = 1024;
/// One landscape is a rectangle, however little of that is ground.
const MOST_EMPTY_SHARE: usize = 16;

pub(super) struct Landscape<'a> {
    survey: &'a Survey<'a>,
    fit: Fit,
    range_m: [f64; 2],
}

fn grey_png<T: bytemuck::Pod>(size: IVec2, pixels: impl Iterator<Item = T>) -> Result<Vec<u8>> {
    let kind = if size_of::<T>() == 2 { ExtendedColorType::L16 } else { ExtendedColorType::L8 };
    let mut file = Vec::new();
    let pixels = Vec::from_iter(pixels);
    PngEncoder::new(&mut file)
        .write_image(bytemuck::cast_slice(&pixels), size.x as u32, size.y as u32, kind)
        .map_err(std::io::Error::other)?;
    Ok(file)
}

impl<'a> Landscape<'a> {
    pub(super) fn new(survey: &'a Survey<'a>) -> Result<Self> {
        let ground = survey.ground;
        let layout = &ground.terrain.layout;
        if layout.cells.count() > MOST_EMPTY_SHARE * survey.tiles.len() * (survey.side * survey.side) as usize {
            return Err(Fault::new(
                "an Unreal landscape is one rectangle, and this terrain's areas lie too far apart for one",
            )
            .into());
        }
        let source = Source {
            samples: layout.samples(),
            spacing_m: layout.spacing_m,
            corner: ground.frame_at(layout.cells.min).position,
        };
        let fit = fit_masked_unreal(
            source,
            (layout.cells.size().max_element() > MOST_QUADS_IN_ONE_FILE).then_some(TILE_QUADS),
        )?;
        Ok(Self { survey, fit, range_m: survey.round_range_m() })
    }

    pub(super) fn is_tiled(&self) -> bool {
        self.fit.tile.is_some()
    }

    /// The file of a map that the dialog is given. Of tiles that is the first.
    pub(super) fn file(&self, map: &str) -> String {
        self.file_at(map, IVec2::ZERO)
    }

    /// Whether a file is the whole of a map, or one of its tiles.
    pub(super) fn is_of_map(file: &str, map: &str) -> bool {
        file.strip_prefix("Landscape/").and_then(|rest| rest.split(['/', '.']).next()) == Some(map)
    }

    /// The names of the layers that its material reads.
    pub(super) fn layers(&self) -> Vec<String> {
        let bare = (!self.survey.covers().is_empty()).then(|| "bare".into());
        self.survey.layers.iter().map(|layer| layer.stem.clone()).chain(bare).collect()
    }

    fn file_at(&self, map: &str, at: IVec2) -> String {
        if self.is_tiled() {
            format!("Landscape/{map}/{map}_x{}_y{}.png", at.x, at.y)
        } else {
            format!("Landscape/{map}.png")
        }
    }

    pub(super) fn numbers(&self) -> Vec<String> {
        self.fit.numbers(self.range_m)
    }

    /// White where no cover grows: under water, on steep ground and in buildings.
    fn bare(&self, samples: SampleRect) -> Grid<u8> {
        let mut bare = Grid { size: samples.size(), samples: vec![u8::MAX; samples.count()] };
        for surveyed in self.survey.tiles_in(samples) {
            let tile = Tile::read(self.survey.ground, surveyed.square);
            for sample in tile.cells.corners().within(samples).squares(1) {
                bare.samples[samples.index_of(sample)] = if tile.is_bare(sample) { u8::MAX } else { 0 };
            }
        }
        bare
    }

    fn write_tile(&self, job: &Job<'_>, at: IVec2, samples: SampleRect) -> Result<()> {
        let ground = self.survey.ground;
        // The padding repeats the ground's edge.
        let all = ground.terrain.layout.rect();
        let source = SampleRect { min: all.nearest(samples.min), max: all.nearest(samples.max - 1) + 1 };
        let near = || self.survey.tiles_in(source).map(|tile| &tile.facts);
        let read = std::cell::LazyCell::new(|| Samples::read(ground.terrain, samples));
        let add = |files: &mut Files<'_>, map: &str, pixel: &dyn Fn(IVec2) -> u8| {
            files.add(&self.file_at(map, at), grey_png(samples.size(), samples.squares(1).map(pixel))?)
        };
        let heights = key((Vec::from_iter(near().map(|it| it.heights)), samples, self.range_m, self.is_tiled()));
        job.output.unit(&format!("heights {at}"), heights, |files| {
            let [low, high] = self.range_m;
            let codes = samples.squares(1).map(|sample| code_of((f64::from(read.height(sample)) - low) / (high - low)));
            files.add(&self.file_at("heights", at), grey_png(samples.size(), codes)?)
        })?;
        let paint =
            key((Vec::from_iter(near().map(|it| it.paint)), samples, self.survey.layers_digest(), self.is_tiled()));
        job.output.unit(&format!("paint {at}"), paint, |files| {
            self.survey
                .layers
                .iter()
                .try_for_each(|layer| add(files, &layer.stem, &|sample| read.share(sample, layer.class)))
        })?;
        let has_cover = !self.survey.covers().is_empty();
        let masks = key((Vec::from_iter(near().map(|it| it.all)), samples, has_cover, self.is_tiled()));
        job.output.unit(&format!("masks {at}"), masks, |files| {
            add(files, "holes", &|sample| if read.is_cut(sample) { u8::MAX } else { 0 })?;
            if has_cover {
                let bare = self.bare(samples);
                add(files, "bare", &|sample| bare.at(sample - samples.min))?;
            }
            Ok(())
        })
    }

    pub(super) fn write(&self, job: &Job<'_>) -> Result<()> {
        let size = self.fit.tile.unwrap_or(self.fit.window.size());
        let first = self.survey.ground.terrain.layout.cells.min;
        let places = Vec::from_iter(SampleRect { min: IVec2::ZERO, max: self.fit.window.size() / size }.squares(1));
        let write =
            |&at: &IVec2| self.write_tile(job, at, SampleRect { min: at * size, max: (at + 1) * size }.moved(first));
        workers::each((job.progress, "Writing the landscape"), &places, write).map(drop)
    }
}
