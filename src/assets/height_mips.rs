//! A texture set's height map, ready to be read at any coarseness. It gives the same bits on any machine.

use glam::{DVec2, FloatExt};

use super::model::Texture;

/// The heights from 0 to 1, row by row: as they are, and then halved again and again. Each comes with its side.
pub(crate) struct HeightMips(Vec<(usize, Vec<f32>)>);

impl HeightMips {
    /// From the alpha of a square picture.
    pub(super) fn new(picture: &Texture) -> Self {
        let whole =
            (picture.size[0] as usize, Vec::from_iter(picture.pixels.iter().map(|it| f32::from(it[3]) / 255.0)));
        let halved = |(side, heights): &(usize, Vec<f32>)| {
            let half = side / 2;
            let mean = |index: usize| {
                let first = 2 * (index / half * side + index % half);
                (heights[first] + heights[first + 1] + heights[first + side] + heights[first + side + 1]) / 4.0
            };
            (half > 0).then(|| (half, (0..half * half).map(mean).collect()))
        };
        Self(std::iter::successors(Some(whole), halved).collect())
    }

    /// The height at a place, without what is finer than `step`. Both are in repeats.
    pub(crate) fn at(&self, place: DVec2, step: f64) -> f64 {
        let texels = (step * self.0[0].0 as f64).max(1.0);
        let mip = (texels as u64).ilog2() as usize;
        let finer = self.bilinear(mip, place);
        let share = texels / (1_u64 << mip) as f64 - 1.0;
        if share > 0.0 { finer.lerp(self.bilinear(mip + 1, place), share) } else { finer }
    }

    fn bilinear(&self, mip: usize, place: DVec2) -> f64 {
        let (side, heights) = &self.0[mip.min(self.0.len() - 1)];
        let at = place.fract_gl() * *side as f64 + (*side as f64 - 0.5);
        let [column, row] = [at.x as usize, at.y as usize];
        let height =
            |right: usize, down: usize| f64::from(heights[(row + down) % side * side + (column + right) % side]);
        let along = |down| height(0, down).lerp(height(1, down), at.x - column as f64);
        along(0).lerp(along(1), at.y - row as f64)
    }
}
