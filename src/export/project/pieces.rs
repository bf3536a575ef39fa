//! The models that one tile has of its own.

use super::layer::Colouring;
use super::surface::Cells;
use super::tile::Tile;
use crate::export::look::Look;
use crate::export::pictures::Pictures;

/// A model in its tile's frame.
pub(super) struct Piece {
    /// One word, which names its node and its file.
    pub name: &'static str,
    pub look: Look,
    /// Whether the player meets it. Only those cast shadows.
    pub is_solid: bool,
}

impl Tile<'_> {
    /// Its water and its decals.
    pub(super) fn overlays(&self) -> impl Iterator<Item = Piece> + use<> {
        let models = [("Water", self.water_model()), ("Decals", self.decal_model())];
        models.into_iter().filter_map(|(name, model)| Some(Piece { name, look: Look::of(model?), is_solid: false }))
    }

    /// Those, after a textured mesh of some of its cells.
    pub(super) fn pieces(&self, cells: Cells, colouring: Colouring, pictures: &Pictures) -> Vec<Piece> {
        let name = if cells == Cells::All { "Ground" } else { "Cliffs" };
        let ground = self.textured(&self.faces(cells), colouring, pictures);
        let ground = ground.map(|model| Piece { name, look: Look::of(model), is_solid: self.ground.is_solid() });
        ground.into_iter().chain(self.overlays()).collect()
    }
}
