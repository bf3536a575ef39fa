//! From a file's coordinates to metres.

use glam::{DVec2, dvec2};

use super::Reading;
use crate::level::Fault;
use crate::level::heightfield::Georeference;
use crate::storage::text;
use crate::terrain::sample_window::SampleWindow;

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
    if text.trim_start().starts_with("geogc") || has(&["projection    geographic", "projection geographic"]) {
        Some(Unit::Degree)
    } else if has(&["foot_us", "us survey f", "ftus"]) {
        Some(Unit::Length(SURVEY_FOOT_M))
    } else if has(&["\"foot", "feet", "(ft)"]) {
        Some(Unit::Length(FOOT_M))
    } else if has(&["pseudo-mercator", "web_mercator"]) {
        Some(Unit::Mercator)
    } else {
        has(&["projc"]).then_some(Unit::Length(1.0))
    }
}

/// The metres in the unit of an EPSG system that counts in feet.
pub(crate) fn feet_of(system: u16) -> Option<f64> {
    let (international, survey) =
        include_str!("../../../assets/epsg-feet.txt").split_once("[international]")?.1.split_once("[survey]")?;
    let holds = |codes: &str| {
        let (first, last) = codes.split_once('-').unwrap_or((codes, codes));
        first
            .parse()
            .ok()
            .zip(last.parse().ok())
            .is_some_and(|(first, last): (u16, u16)| (first..=last).contains(&system))
    };
    [(international, FOOT_M), (survey, SURVEY_FOOT_M)]
        .into_iter()
        .find(|(list, _)| list.split_whitespace().any(holds))
        .map(|(_, metres)| metres)
}

impl Reading<'_> {
    /// The unit that a `.prj` beside the file names.
    pub(super) fn unit_beside(&self) -> Unit {
        text::read(&self.path.with_extension("prj"), text::MEGABYTE)
            .ok()
            .as_deref()
            .and_then(unit_in)
            .unwrap_or(Unit::Unstated)
    }

    /// For a picture with no georeference of its own: reads a world file beside it, if there is one.
    pub(super) fn locate_by_world_file(&mut self, extension: &str, size: DVec2) -> Result<(), Fault> {
        let Some(path) =
            [extension, "wld"].map(|it| self.path.with_extension(it)).into_iter().find(|path| path.is_file())
        else {
            return Ok(());
        };
        let text = text::read(&path, text::MEGABYTE).map_err(Fault::new)?;
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
        let Some(&[xx, yx, xy, yy, x, y]) = numbers.as_deref() else {
            return Err(Fault::new(format!("its world file {} does not hold six numbers", path.display())));
        };
        self.note(format!("its cell size and place were read from {}", path.display()));
        // A world file gives the first pixel's centre.
        let transform = [x - (xx + xy) / 2.0, xx, xy, y - (yx + yy) / 2.0, yx, yy];
        self.locate(
            Georeference { transform, keys: Vec::new(), doubles: Vec::new(), text: String::new() },
            self.unit_beside(),
            size,
        )
    }

    /// Takes the cell size from a file's own place in the world. Call it before `admit`.
    pub(super) fn locate(&mut self, mut place: Georeference, unit: Unit, size: DVec2) -> Result<(), Fault> {
        let [west, xx, xy, north, yx, yy] = place.transform;
        if !place.transform.iter().all(|number| number.is_finite()) {
            return Err(Fault::new("its georeference holds a number that is not finite"));
        }
        let cell = dvec2(xx.hypot(yx), xy.hypot(yy));
        let centre_y = north + (yx * size.x + yy * size.y) / 2.0;
        // A file that was replaced or cropped since its export knows better than the record of that.
        let outdated = |sidecar: &mut super::Sidecar| {
            let then = sidecar
                .georeference
                .as_ref()
                .map_or(sidecar.cell_m(sidecar.samples).x, |place| place.transform[1].hypot(place.transform[4]));
            sidecar.samples.as_dvec2() != size || (then / cell.x - 1.0).abs() > 1e-6
        };
        if self.sidecar.take_if(outdated).is_some() {
            self.warn(format!(
                "{} describes another grid, and was ignored",
                super::sidecar::path_for(self.path).display()
            ));
        }
        let south = north + yy * size.y;
        let overridden = self.options.spacing.is_some() || self.options.cell.is_some() || self.sidecar.is_some();
        let on_globe = west.abs() <= 360.0 && cell.x * size.x <= 362.0 && north.abs().max(south.abs()) <= 90.0 + cell.y;
        // A grid of someone's own usually starts at zero.
        let from_zero = west.abs() <= cell.x && south.abs().min(north.abs()) <= cell.y;
        let unit = match unit {
            Unit::Unstated
                if on_globe && !from_zero && (cell.max_element() <= 0.05 || (west + 180.0).abs() <= cell.x) =>
            {
                Unit::Degree
            }
            Unit::Unstated if on_globe && !from_zero && cell.max_element() < 1.0 && !overridden => {
                self.warn("it names no unit, and its cells were taken as metres; if they are degrees, give --cell X,Z in metres");
                Unit::Unstated
            }
            stated => stated,
        };
        if unit == Unit::Degree && place.keys.is_empty() {
            place.keys = WGS84_KEYS.into();
        }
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
        self.cell_m = Some(cell_m);
        self.georeference = Some(place);
        Ok(())
    }

    /// Puts north first and west first, for a file that is stored the other way round.
    pub(super) fn turn_north_up(&mut self, grid: &mut SampleWindow<f32>) {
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
