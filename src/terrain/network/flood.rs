//! Visits the samples in the order in which rising water would reach them from one place.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{IVec2, ivec2};

use crate::grid::{SampleRect, TileKey};
use crate::terrain::Terrain;

/// No flood goes over more samples than this.
pub(super) const MOST_SAMPLES: usize = 2048 * 2048;
pub(super) const AROUND: [IVec2; 8] =
    [ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1), ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1)];

#[derive(Clone, Copy)]
struct Slot {
    height: f32,
    /// The step of [`AROUND`] that led here, once one has.
    step: Option<u8>,
}

pub(super) struct Flood<'a> {
    terrain: &'a Terrain,
    read: &'a dyn Fn(SampleRect) -> Vec<f32>,
    tiles: Vec<(SampleRect, Vec<Slot>)>,
    places: HashMap<IVec2, usize>,
    /// The tile that was last asked for.
    latest: usize,
    /// Of equal heights the oldest comes first, so that a way over level ground is straight.
    shore: BinaryHeap<Reverse<(i64, u32, [i32; 2])>>,
    count: u32,
    start: IVec2,
}

impl<'a> Flood<'a> {
    /// `read` gives the heights of a rectangle, row by row.
    pub(super) fn new(terrain: &'a Terrain, read: &'a dyn Fn(SampleRect) -> Vec<f32>) -> Self {
        let (tiles, places, shore) = Default::default();
        Self { terrain, read, tiles, places, latest: 0, shore, count: 0, start: IVec2::ZERO }
    }

    pub(super) fn start_at(&mut self, sample: IVec2) {
        self.start = sample;
        self.reach(sample, 0);
    }

    fn slot(&mut self, sample: IVec2) -> &mut Slot {
        if !self.tiles.get(self.latest).is_some_and(|(rect, _)| rect.holds(sample)) {
            let key = TileKey::of(sample);
            self.latest = *self.places.entry(key.0).or_insert_with(|| {
                let rect = key.rect().within(self.terrain.layout.rect());
                let slots = (self.read)(rect).into_iter().map(|height| Slot { height, step: None });
                self.tiles.push((rect, slots.collect()));
                self.tiles.len() - 1
            });
        }
        let (rect, slots) = &mut self.tiles[self.latest];
        &mut slots[rect.index_of(sample)]
    }

    pub(super) fn height(&mut self, sample: IVec2) -> f64 {
        self.slot(sample).height.into()
    }

    pub(super) fn has(&self, sample: IVec2) -> bool {
        self.terrain.layout.rect().holds(sample) && self.terrain.has_sample(sample)
    }

    fn reach(&mut self, sample: IVec2, step: u8) {
        let slot = self.slot(sample);
        if slot.step.is_none() {
            slot.step = Some(step);
            let micrometres = (f64::from(slot.height) * 1e6) as i64;
            self.count += 1;
            self.shore.push(Reverse((micrometres, self.count, sample.to_array())));
        }
    }

    /// The next sample, its height, and whether it is on the ground's edge.
    pub(super) fn advance(&mut self) -> Option<(IVec2, f64, bool)> {
        let sample = IVec2::from(self.shore.pop()?.0.2);
        let mut is_on_edge = false;
        for (step, by) in (0..).zip(AROUND) {
            if self.has(sample + by) { self.reach(sample + by, step) } else { is_on_edge = true }
        }
        Some((sample, self.height(sample), is_on_edge))
    }

    /// The samples from the start to one that was reached.
    pub(super) fn way_to(&mut self, mut sample: IVec2) -> Vec<IVec2> {
        let mut way = vec![sample];
        while let Some(step) = self.slot(sample).step.filter(|_| sample != self.start) {
            sample -= AROUND[usize::from(step)];
            way.push(sample);
        }
        way.reverse();
        way
    }
}
