//! What of a streamed terrain can be read without waiting for the disk, and a coarse stand-in for the rest.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec2;
use rayon::prelude::*;

use super::area_mips::TOP_LEVEL;
use super::overview::Overview;
use crate::grid::{AREA, AreaKey, Layout, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::HOLES;

/// The number of quads along the stand-in's longer side.
const FAR_QUADS: i32 = 256;
/// How many samples the eye may go past an area's border before the areas behind it are let go.
const MARGIN: i32 = AREA / 2;

/// Keeps an area in memory for as long as it lives.
type Hold = Vec<Arc<dyn Any + Send + Sync>>;

#[derive(Default)]
pub(crate) struct ResidentSet {
    /// The areas that can be read at once, right up to their borders.
    pub near: BTreeSet<AreaKey>,
    /// It keeps the near areas and their neighbours in memory.
    held: BTreeMap<AreaKey, Hold>,
    /// The coarse stand-in, whose samples count from zero. In a terrain with very wide gaps it has only the ground near
    /// the eye.
    pub far: Option<Arc<Terrain>>,
    /// The cells in which `far` has ground. It is empty if that is everywhere.
    pub far_parts: Vec<SampleRect>,
    pub range: Option<[f32; 2]>,
    /// A message for each area that cannot be read.
    pub troubles: Vec<String>,
}

/// The areas that should be near for an eye or a brush at these samples.
pub(crate) fn wanted(places: impl IntoIterator<Item = IVec2>) -> BTreeSet<AreaKey> {
    places.into_iter().flat_map(|place| AreaKey::of(place).around(1)).collect()
}

impl ResidentSet {
    /// A set with no areas, which only answers how high and low a terrain can be.
    pub(crate) fn within(limits: [f32; 2]) -> Self {
        Self { range: Some(limits), ..Self::default() }
    }

    /// The new areas are read before `old` lets go of any. Without `is_changed`, its stand-in may serve again.
    pub(crate) fn new(overview: &Overview, places: &[IVec2], old: Option<&Self>, is_changed: bool) -> Self {
        let terrain = &overview.of;
        let within_margin =
            places.iter().flat_map(|&at| AreaKey::covering(SampleRect { min: at, max: at + 1 }.grown(AREA + MARGIN)));
        let mut near = wanted(places.iter().copied());
        near.extend(within_margin.filter(|key| old.is_some_and(|old| old.near.contains(key))));
        let keys: BTreeSet<_> = near.iter().flat_map(|key| key.around(1)).collect();
        let hold = |key: AreaKey| {
            let mut hold: Hold = Vec::from_iter(terrain.store().and_then(|store| Some(store.area(key)? as _)));
            hold.extend(terrain.heights.hold(key.cells()).chain(terrain.paint.hold(key.cells())));
            hold.extend(terrain.weights.hold(key.cells()).chain(terrain.scatter.hold(key)));
            hold.extend(terrain.maps.get(HOLES).into_iter().flat_map(|holes| holes.hold(key.cells())));
            (key, hold)
        };
        let held = keys.into_par_iter().map(hold).collect();

        let troubles = terrain
            .store()
            .map(|store| store.troubles())
            .unwrap_or_default()
            .values()
            .map(ToString::to_string)
            .collect();
        let shown = Layout { cells: terrain.cells_near(places[0]), ..terrain.layout };
        let level = shown.level_within(FAR_QUADS).min(TOP_LEVEL);
        let coarse = shown.at_level(level);
        let rect = coarse.rect().within(overview.window(level, 2 * FAR_QUADS, places[0] & !(16 * AREA - 1)));
        let origin_m = coarse.position(rect.min);
        if let Some(old) = old.filter(|old| {
            !is_changed
                && old
                    .far
                    .as_ref()
                    .is_some_and(|far| far.layout.origin_m == origin_m && far.layout.samples() == rect.size())
        }) {
            return Self {
                near,
                held,
                far: old.far.clone(),
                far_parts: old.far_parts.clone(),
                range: old.range,
                troubles,
            };
        }

        let quads = rect.size() - 1;
        let shift = i32::from(level);
        let cells = SampleRect { min: IVec2::ZERO, max: quads };
        let layout = Layout { origin_m, quads, cells, size_m: quads.as_dvec2() * coarse.spacing_m, ..coarse };
        let far = Terrain {
            heights: overview.heights(level, rect).tiled(),
            paint: overview.classes(level, rect).tiled(),
            weights: overview.weights(level, rect).tiled(),
            stack: terrain.stack.clone(),
            surface: terrain.surface.without_cliffs(),
            is_flattened: terrain.is_flattened,
            ..Terrain::flat(layout, terrain.limits, 0.0)
        };
        let fine = SampleRect { min: rect.min << shift, max: (rect.max - 1) << shift };
        let parts = overview.readable(fine).into_iter().map(|key| terrain.cells_in(key));
        let far_parts =
            parts.map(|it| SampleRect { min: it.min >> shift, max: ((it.max - 1) >> shift) + 1 }.moved(-rect.min));
        let far_parts = Some(far_parts.collect::<Vec<_>>())
            .filter(|all| all.iter().map(|it| it.count()).sum::<usize>() < cells.count());
        Self {
            near,
            held,
            far: Some(far.into()),
            far_parts: far_parts.unwrap_or_default(),
            range: Some(overview.range()),
            troubles,
        }
    }

    pub(crate) fn holds(&self, key: AreaKey) -> bool {
        self.held.contains_key(&key)
    }
}
