//! The ground on which plants were erased by hand, so that no biome grows them there again.

use glam::{DVec2, IVec2, dvec2};

use crate::grid::TileKey;
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::scatter::Instance;
use crate::terrain::stack::features::EntryKey;

/// The parts along each side of a cell.
const PARTS: i32 = 8;

/// Stands for every species.
const ANY: EntryKey = EntryKey(0);

impl Terrain {
    /// The cell of a place, and the bit of its part.
    fn part_at(&self, at: DVec2) -> (IVec2, u64) {
        // A plant's place is a whole number of 1024ths, so this rounds none into another part.
        let part = (self.layout.to_grid(at) * f64::from(PARTS) + 1e-4).floor().as_ivec2();
        let inside = part.rem_euclid(IVec2::splat(PARTS));
        (part.div_euclid(IVec2::splat(PARTS)), 1 << (inside.y * PARTS + inside.x))
    }

    pub(super) fn is_cleared(&self, model: &str, at: DVec2) -> bool {
        let (cell, bit) = self.part_at(at);
        [ANY, EntryKey::of(model)]
            .into_iter()
            .any(|key| self.maps.owned::<u64>(Owned::Cleared, key).get(cell) & bit != 0)
    }

    /// Keeps some grown plants from growing again.
    pub(crate) fn keep_away(&mut self, model: &str, tile: TileKey, instances: &[Instance]) {
        for instance in instances {
            let (cell, bit) = self.part_at(instance.place(&self.layout, tile));
            let cleared = self.owned_mut::<u64>(Owned::Cleared, EntryKey::of(model));
            cleared.set(cell, cleared.get(cell) | bit);
        }
    }

    /// Keeps these models, or with none any, from growing at the places of a disc that `counts` picks.
    pub(crate) fn clear_plants(
        &mut self,
        centre: DVec2,
        radius_m: f64,
        models: &[String],
        counts: &dyn Fn(DVec2) -> bool,
    ) {
        let grown = Vec::from_iter(self.features().iter().flat_map(|feature| feature.models()));
        let mut keys = Vec::from_iter(models.iter().filter(|model| grown.contains(model)).map(|it| EntryKey::of(it)));
        // Erasing all that grows is a glade, in which a species that is added later should not grow either.
        if !grown.is_empty() && (models.is_empty() || grown.iter().all(|model| models.contains(model))) {
            keys = vec![ANY];
        }
        self.change_cleared(&keys, centre, radius_m, counts, |old, disc| old | disc);
    }

    /// The reverse of [`Self::clear_plants`], for every species.
    pub(crate) fn restore_plants(&mut self, centre: DVec2, radius_m: f64, counts: &dyn Fn(DVec2) -> bool) {
        let key = |channel| if let Channel::Owned(Owned::Cleared, key) = channel { Some(key) } else { None };
        let keys = Vec::from_iter(self.channel_list().filter_map(key));
        self.change_cleared(&keys, centre, radius_m, counts, |old, disc| old & !disc);
    }

    fn change_cleared(
        &mut self,
        keys: &[EntryKey],
        centre: DVec2,
        radius_m: f64,
        counts: &dyn Fn(DVec2) -> bool,
        change: fn(u64, u64) -> u64,
    ) {
        if keys.is_empty() {
            return;
        }
        let layout = self.layout;
        let bits_in = |cell: IVec2| {
            let corner = layout.position(cell);
            let middle = corner + layout.spacing_m / 2.0;
            let outside = middle.distance(centre) - radius_m;
            if outside > layout.spacing_m || !counts(middle) {
                return 0;
            } else if outside < -layout.spacing_m {
                return u64::MAX;
            }
            let offset = |bit: i32| (dvec2((bit % PARTS).into(), (bit / PARTS).into()) + 0.5) / f64::from(PARTS);
            let is_inside = |&bit: &i32| (corner + offset(bit) * layout.spacing_m).distance(centre) < radius_m;
            (0..PARTS * PARTS).filter(is_inside).map(|bit| 1 << bit).sum()
        };
        for part in self.parts_in(layout.samples_between(centre - radius_m, centre + radius_m)) {
            let disc = Vec::from_iter(part.squares(1).map(bits_in));
            for &key in keys {
                let cleared = self.owned_mut::<u64>(Owned::Cleared, key);
                let new = cleared.read(part).into_iter().zip(&disc).map(|(old, &disc)| change(old, disc));
                cleared.write_changed(part, &Vec::from_iter(new));
            }
        }
    }
}
