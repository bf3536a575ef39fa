//! Copies a round piece of the finished ground.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, IVec2, dvec2};

use crate::grid::Grid;
use crate::terrain::Terrain;
use crate::terrain::generate::invalid::Invalid;
use crate::terrain::scatter::model_of;
use crate::terrain::stack::copied::{CopiedGround, CopiedPlant, MAX_PLANTS, MAX_SIDE, Samples};
use crate::terrain::weights::Mix;

/// How many places of the rim give its mean height.
const RIM_PLACES: u32 = 64;

impl Terrain {
    /// Returns the ground of a disc, and the metres that its relief goes up to.
    pub(crate) fn copied(&self, centre: DVec2, radius_m: f64) -> Result<(CopiedGround, f64), Invalid> {
        self.height_at(centre).ok_or_else(|| Invalid::at("from", "is off the terrain"))?;
        let on_ground = |at: DVec2| if self.height_at(at).is_some() { at } else { self.nearest_ground(at) };
        let height_at = |at: DVec2| self.height_at(on_ground(at)).unwrap_or_default();
        let on_rim = |index: u32| {
            let (sine, cosine) = libm::sincos(TAU * f64::from(index) / f64::from(RIM_PLACES));
            height_at(centre + dvec2(cosine, sine) * radius_m)
        };
        let rim = (0..RIM_PLACES).map(on_rim).sum::<f64>() / f64::from(RIM_PLACES);
        let half = ((radius_m / self.layout.spacing_m - 1e-6).ceil() as i32).clamp(1, MAX_SIDE / 2);
        let place = |sample: IVec2| centre + (sample - half).as_dvec2() / f64::from(half) * radius_m;
        let size = IVec2::splat(2 * half + 1);
        let relief = Grid::from_fn(size, |sample| height_at(place(sample)) - rim);
        let height_m = (relief.samples.iter().fold(0.0, |most, rise| rise.abs().max(most)) * 100.0).ceil() / 100.0;

        let mut models: Vec<String> = Vec::new();
        let mut plants = Vec::new();
        for plot in self.scatter.plots(self.layout.samples_between(centre - radius_m, centre + radius_m)) {
            let name = model_of(&plot.model);
            for &instance in plot.instances.iter() {
                let at = (instance.place(&self.layout, plot.tile) - centre) / radius_m;
                if at.length() >= 1.0 {
                    continue;
                }
                let model = models.iter().position(|known| known == name).unwrap_or_else(|| {
                    models.push(name.to_owned());
                    models.len() - 1
                }) as u16;
                let at = at.as_vec2().into();
                plants.push(CopiedPlant { at, model, size: instance.size, turn: instance.turn, lean: instance.lean });
            }
            if plants.len() > MAX_PLANTS {
                return Err(Invalid::at("radius", format!("holds more than {MAX_PLANTS} plants, which is the limit")));
            }
        }
        let samples = Samples {
            relief: relief.map(|rise| (rise / height_m.max(0.01)) as f32),
            paint: Grid::from_fn(size, |sample| self.mix_at(on_ground(place(sample))).unwrap_or(Mix::hard(0))),
            models,
            plants,
        };
        Ok((CopiedGround(Arc::new(samples)), height_m))
    }
}
