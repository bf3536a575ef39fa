//! From a file's coordinates to metres.

use glam::{DVec2, dvec2};

use super::Reading;
use crate::level::survey::Georeference;
use crate::terrain::grid::Grid;

pub(crate) const FOOT_M: f64 = 0.3048;
pub(crate) const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;
/// A GeoTIFF key directory for longitude and latitude on WGS 84, with pixels as areas.
pub(crate) const WGS84_KEYS: [u16; 16] = [1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326];
const EQUATOR_RADIUS_M: f64 = 6_378_137.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Degree,
    /// So many metres.
    Length(f64),
    /// Metres on the Web Mercator map, which are shorter on the ground.
    Mercator,
    Unstated,
}

/// The metres in a degree of longitude and of latitude, on the WGS 84 ellipsoid.
fn metres_per_degree(latitude: f64) -> DVec2 {
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
    let (sine, cosine) = latitude.to_radians().sin_cos();
    let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    dvec2(cosine, (1.0 - ECCENTRICITY_SQUARED) / flattening) * (EQUATOR_RADIUS_M / flattening.sqrt()).to_radians()
}

/// The unit that a `.prj` or a citation names.
pub(crate) fn unit_in(description: &str) -> Option<Unit> {
    let text = description.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    match () {
        () if text.trim_start().starts_with("geogc") || has(&["projection    geographic", "projection geographic"]) => {
            Some(Unit::Degree)
        }
        () if has(&["foot_us", "us survey f", "ftus"]) => Some(Unit::Length(SURVEY_FOOT_M)),
        () if has(&["\"foot", "feet", "(ft)"]) => Some(Unit::Length(FOOT_M)),
        () if has(&["pseudo-mercator", "web_mercator"]) => Some(Unit::Mercator),
        () => has(&["projc"]).then_some(Unit::Length(1.0)),
    }
}

impl Reading<'_> {
    /// Takes the cell size from a file's own place in the world. Call it before `admit`.
    pub(super) fn locate(&mut self, mut place: Georeference, unit: Unit, size: DVec2) -> Result<(), String> {
        let [west, xx, xy, north, yx, yy] = place.transform;
        if !place.transform.iter().all(|number| number.is_finite()) {
            return Err("its georeference holds a number that is not finite".into());
        }
        let (cell, centre_y) = (dvec2(xx.hypot(yx), xy.hypot(yy)), north + (yx * size.x + yy * size.y) / 2.0);
        let (south, overridden) = (
            north + yy * size.y,
            self.options.spacing.is_some() || self.options.cell.is_some() || self.sidecar.is_some(),
        );
        let on_globe = west.abs() <= 360.0 && cell.x * size.x <= 362.0 && north.abs().max(south.abs()) <= 90.0 + cell.y;
        // A grid of someone's own usually starts at zero.
        let from_zero = west.abs() <= cell.x && south.abs().min(north.abs()) <= cell.y;
        let unit = match unit {
            Unit::Unstated
                if on_globe && !from_zero && (cell.max_element() <= 0.05 || (west + 180.0).abs() <= cell.x) =>
            {
                place.keys = WGS84_KEYS.into();
                Unit::Degree
            }
            Unit::Unstated if on_globe && !from_zero && cell.max_element() < 1.0 && !overridden => {
                self.warn("it names no unit, and its cells were taken as metres; if they are degrees, give --cell X,Z in metres");
                Unit::Unstated
            }
            stated => stated,
        };
        let cell_m = match unit {
            Unit::Degree => cell * metres_per_degree(centre_y),
            Unit::Length(metres) => cell * metres,
            Unit::Mercator | Unit::Unstated => cell,
        };
        match unit {
            _ if overridden => {}
            Unit::Degree => self.note(format!(
                "its cells were read as degrees: {:.3} m x {:.3} m at latitude {centre_y:.4}",
                cell_m.x, cell_m.y
            )),
            Unit::Length(metres) if metres != 1.0 => {
                self.note(format!("its cells were converted to metres, at {metres:.6} m to their unit"))
            }
            Unit::Mercator => {
                let ground = cell / (centre_y / EQUATOR_RADIUS_M).cosh();
                self.warn(format!("its cells are in Web Mercator metres, which are too long here; --cell {:.3},{:.3} gives the size on the ground", ground.x, ground.y));
            }
            _ => {}
        }
        if xy != 0.0 || yx != 0.0 {
            self.warn("its grid is turned against north, and was imported as it is stored");
        }
        (self.cell_m, self.georeference) = (Some(cell_m), Some(place));
        Ok(())
    }

    /// Puts north first and west first, for a file that is stored the other way round.
    pub(super) fn turn_north_up(&mut self, grid: &mut Grid<f32>) {
        let Some(place) =
            self.georeference.as_mut().filter(|place| place.transform[2] == 0.0 && place.transform[4] == 0.0)
        else {
            return;
        };
        let last = (grid.size - 1).as_dvec2();
        if place.transform[1] < 0.0 {
            grid.flip_columns();
            *place = place.regridded(last.with_y(0.0), dvec2(-1.0, 1.0));
        }
        if place.transform[5] > 0.0 {
            grid.flip_rows();
            *place = place.regridded(last.with_x(0.0), dvec2(1.0, -1.0));
            self.note("its rows run from the south, and were turned round");
        }
    }
}
