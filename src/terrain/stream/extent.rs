//! How much of a rectangle is ground. Areas may lie far apart, so work must cost by the ground, not by its bounds.

use glam::DVec2;

use crate::grid::{AreaKey, SampleRect};
use crate::terrain::Terrain;
use crate::terrain::channels::{Channel, Owned};
use crate::terrain::stack::features::{Feature, FeatureKind};

/// The side, in quads, of the most ground that one dab or one feature may cover.
pub(crate) const MAX_PATCH_QUADS: usize = 16_384;
const MAX_PATCH_CELLS: usize = MAX_PATCH_QUADS * MAX_PATCH_QUADS;
/// The pieces of a path overlap, so together they may cover this many times as much.
const MAX_PATH_OVERLAP: usize = 16;

impl Terrain {
    /// The samples of `rect` that are ground, readable or not, in pieces that may overlap.
    pub(crate) fn ground_in(&self, rect: SampleRect) -> Vec<SampleRect> {
        let mut pieces = vec![self.layout.home().corners().within(self.layout.rect())];
        match self.areas() {
            Some(areas) if rect.count() > 0 => {
                let near = areas.added.range(AreaKey::of(rect.min - 1)..=AreaKey::of(rect.max));
                pieces.extend(near.map(|key| key.cells().corners()));
            }
            _ => pieces = vec![self.layout.rect()],
        }
        pieces.into_iter().map(|piece| piece.within(rect)).filter(|piece| piece.count() > 0).collect()
    }

    /// About how many cells of `rect` are ground.
    pub(crate) fn cells_of_ground(&self, rect: SampleRect) -> usize {
        let cells = |piece: SampleRect| SampleRect { max: piece.max - 1, ..piece }.count();
        self.ground_in(rect).into_iter().map(cells).sum()
    }

    /// The ground that a feature may change.
    pub(crate) fn footprint_of<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = SampleRect> + 'a {
        let by_hand = match feature.kind {
            FeatureKind::Sculpt => self.used_parts(Channel::Owned(Owned::Raised, feature.key)),
            FeatureKind::Paint => self.used_parts(Channel::Owned(Owned::Painted, feature.key)),
            _ => Vec::new(),
        };
        feature.footprint(&self.layout).flat_map(|rect| self.ground_in(rect)).chain(by_hand)
    }

    /// The place on the ground that is nearest `at`, which may be outside the terrain or in a gap between its areas.
    pub(crate) fn nearest_ground(&self, at: DVec2) -> DVec2 {
        let nearest =
            |piece: SampleRect| at.clamp(self.layout.position(piece.min), self.layout.position(piece.max - 1));
        let places = self.ground_in(self.layout.rect()).into_iter().map(nearest);
        let nearest = places.min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)));
        self.layout.clamp(nearest.unwrap_or(at))
    }

    /// Refuses a patch of this many square metres, if the terrain has so much ground that it would take too long.
    pub(crate) fn check_patch(&self, square_metres: f64) -> Result<(), TooLarge> {
        let is_large = square_metres / (self.layout.spacing_m * self.layout.spacing_m) > MAX_PATCH_CELLS as f64;
        if is_large && self.cells_of_ground(self.layout.rect()) > MAX_PATCH_CELLS {
            return Err(TooLarge::Ground);
        }
        Ok(())
    }

    pub(crate) fn check_feature(&self, feature: &Feature) -> Result<(), TooLarge> {
        let mut total = 0;
        for rect in feature.footprint(&self.layout) {
            let cells = self.cells_of_ground(rect);
            total += cells;
            if cells > MAX_PATCH_CELLS {
                return Err(TooLarge::Ground);
            }
            if total > MAX_PATH_OVERLAP * MAX_PATCH_CELLS {
                return Err(TooLarge::Path);
            }
        }
        Ok(())
    }
}

/// Why a dab or a feature would take too long.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLarge {
    #[error("covers more ground than {MAX_PATCH_QUADS} x {MAX_PATCH_QUADS} quads, which is the limit; make it smaller")]
    Ground,
    #[error("is too wide for so many points; narrow it, or take points away")]
    Path,
}
