//! One feature: what all kinds have in common, its checks, and the ground that it reaches.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use serde::{Deserialize, Serialize};

use super::basin::Basin;
use super::canvas::Beds;
use super::canvas::Canvas;
use super::centreline::{Centreline, Section};
use super::cover::Cover;
use super::fit::Fit;
use super::geometry::{bounds_around, samples_around};
use super::kind::{Outline, Output};
use super::kinds::{FeatureKind, FeatureParams};
use super::mask::{EntryKey, Mask};
use super::settings::{Method, Setting};
use super::station::Station;
use crate::grid::{Layout, SampleRect};
use crate::terrain::generate::invalid::Invalid;

const MAX_POINTS: usize = 1000;

/// `[x, y, z]`, or `[x, z]` where the height is not given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected [x, y, z] or [x, z]")]
pub(crate) enum Point {
    Plan(DVec2),
    Space(DVec3),
}

impl Point {
    pub(crate) fn plan(self) -> DVec2 {
        match self {
            Self::Plan(at) => at,
            Self::Space(at) => at.xz(),
        }
    }
}

impl From<DVec2> for Point {
    fn from(at: DVec2) -> Self {
        Self::Plan(at)
    }
}

impl From<DVec3> for Point {
    fn from(at: DVec3) -> Self {
        Self::Space(at)
    }
}

/// The keys that a level stores for a feature of any kind.
#[derive(Deserialize)]
pub(crate) struct FeatureBase {
    id: String,
    pub kind: FeatureKind,
    enabled: bool,
    #[serde(default)]
    points: Vec<Point>,
    #[serde(default)]
    locked: bool,
    #[serde(default)]
    solo: bool,
    key: Option<EntryKey>,
    #[serde(default)]
    stations: Vec<Station>,
    fit: Option<Fit>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum FeatureError {
    #[error("must be text, and not empty")]
    EmptyId,
    #[error("a {} takes one, not {found}", kind.name())]
    NotOnePoint { kind: FeatureKind, found: usize },
    #[error("a {} takes from {} to {MAX_POINTS}, not {found}", kind.name(), kind.fewest_points())]
    PointCount { kind: FeatureKind, found: usize },
    #[error("points {} and {} stand at the same X and Z", index + 1, next + 1)]
    RepeatedPoint { index: usize, next: usize },
    #[error("a closed {} takes at least 3", kind.name())]
    TooFewToClose { kind: FeatureKind },
    #[error("must be one for each of a road's or a river's {points} points, not {found}")]
    StationCount { points: usize, found: usize },
    #[error("must be from {} to {}, not {value:?}", range.start(), range.end())]
    OutOfRange { key: &'static str, value: f64, range: RangeInclusive<f64> },
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl FeatureError {
    /// The key whose value is at fault.
    pub(crate) fn key(&self) -> &str {
        match self {
            Self::EmptyId => "id",
            Self::StationCount { .. } => "stations",
            Self::TooFewToClose { .. } => "points",
            Self::NotOnePoint { .. } | Self::PointCount { .. } | Self::RepeatedPoint { .. } => "points",
            Self::OutOfRange { key, .. } => key,
            Self::Invalid(invalid) => &invalid.key,
        }
    }
}

/// A valid feature, in terrain-local metres. It never changes, and a clone shares all of it.
#[derive(Clone, Debug)]
pub(crate) struct Feature(Arc<FeatureData>);

/// A hash that is worked out when it is first needed. It takes no part in comparing.
#[derive(Clone, Debug, Default)]
struct Digest(OnceLock<u64>);

impl PartialEq for Digest {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeatureData {
    pub id: String,
    /// The kind of `params`.
    pub kind: FeatureKind,
    /// Whether it works: it is on, has some opacity, and no other is soloed in its place.
    pub enabled: bool,
    /// These three are as the level stores them.
    pub is_on: bool,
    pub locked: bool,
    pub solo: bool,
    pub key: EntryKey,
    /// Only an entry has another than the default.
    pub mask: Mask,
    digest: Digest,
    /// Only a path uses their heights. Those that follow the land are where that has taken them.
    pub points: Vec<DVec3>,
    /// As the level stores them.
    pub given: Vec<DVec3>,
    /// One for each point, or none.
    stations: Vec<Station>,
    /// A path of an older release has none, and shapes the ground as if it were alone.
    pub fit: Option<Fit>,
    /// Its stored fit was made for another version of it.
    pub is_fit_stale: bool,
    reach_m: f64,
    pub params: FeatureParams,
    /// Empty unless its kind has a line.
    pub centreline: Centreline,
    /// The least and the most X and Z that it reaches. They are endless for an entry that is everywhere.
    bounds: [DVec2; 2],
}

impl std::ops::Deref for Feature {
    type Target = FeatureData;

    fn deref(&self) -> &FeatureData {
        &self.0
    }
}

impl PartialEq for Feature {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

fn check_range(key: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), FeatureError> {
    if range.contains(&value) { Ok(()) } else { Err(FeatureError::OutOfRange { key, value, range }) }
}

fn check_points(kind: FeatureKind, params: &FeatureParams, points: &[DVec3]) -> Result<(), FeatureError> {
    let found = points.len();
    if kind.outline() == Outline::Circle && found != 1 {
        return Err(FeatureError::NotOnePoint { kind, found });
    }
    let is_beside_road = matches!(params, FeatureParams::Row(row) if row.road.is_some());
    let needs_none = found == 0 && (kind.may_be_everywhere() || is_beside_road);
    if !needs_none && !(kind.fewest_points()..=MAX_POINTS).contains(&found) {
        return Err(FeatureError::PointCount { kind, found });
    }
    if kind.has_line() && found > 0 {
        let is_closed = params.laying().is_closed;
        let mut spans = (0..found - usize::from(!is_closed)).map(|index| (index, (index + 1) % found));
        if let Some((index, next)) = spans.find(|&(from, to)| points[from].xz().distance(points[to].xz()) < 1e-3) {
            return Err(FeatureError::RepeatedPoint { index, next });
        } else if is_closed && found < 3 {
            return Err(FeatureError::TooFewToClose { kind });
        }
    }
    let farthest = points.iter().flat_map(DVec3::to_array).max_by(|a, b| a.abs().total_cmp(&b.abs()));
    check_range("points", farthest.unwrap_or_default(), -1e8..=1e8)
}

impl FeatureData {
    /// A hash of all of it that its fit follows from.
    fn own_hash(&self) -> String {
        // By value, so that a number may be spelled in any way.
        let text = serde_json::to_vec(&(&self.given, &self.stations, &self.params));
        format!("{:08x}", xxhash_rust::xxh3::xxh3_64(&text.expect("a feature is plain JSON")) as u32)
    }

    pub(crate) fn station(&self, point: usize) -> Station {
        self.stations.get(point).copied().unwrap_or_default()
    }

    /// One for each point.
    pub(crate) fn stations(&self) -> Vec<Station> {
        (0..self.given.len()).map(|point| self.station(point)).collect()
    }

    pub(crate) fn basin(&self) -> Option<&Basin> {
        self.fit.as_ref()?.basin.as_ref()
    }

    /// Works out its points, its centreline and its bounds.
    fn laid_out(mut self) -> Feature {
        let none = Fit::default();
        let fit = self.fit.as_ref().unwrap_or(&none);
        let width_m = self.params.width_m();
        let widest_m = self.stations.iter().filter_map(|station| station.width).fold(width_m, f64::max);
        self.reach_m = self.params.reach_m() + (widest_m - width_m) / 2.0;
        self.points = fit.points(&self.given);
        let mut laying = self.params.laying();
        let mut through = self.params.centreline_points(&self.points);
        if matches!(&self.params, FeatureParams::Row(row) if row.road.is_some()) {
            let within = |at: &DVec2| DVec3::ZERO.with_xz(at.clamp(DVec2::splat(-1e8), DVec2::splat(1e8)));
            through = fit.line.iter().take(MAX_POINTS).map(within).collect();
            self.points.clear();
        } else if self.fit.is_some() {
            // A junction needs a vertex within each bed.
            laying.step_m = laying.step_m.min((width_m / 2.0).max(laying.step_m / 4.0).max(0.5));
        }
        let section = |point: usize| {
            let Station { width, depth, bank, .. } = self.station(point);
            Section {
                half_width_m: width.unwrap_or(width_m) / 2.0,
                bank: bank.map_or(0.0, |degrees| libm::tan(degrees.to_radians())),
                depth_m: depth.filter(|_| self.kind == FeatureKind::River).unwrap_or(self.params.depth_m()),
                ..Section::default()
            }
        };
        let mut centreline = Centreline::default();
        if self.kind.has_line() && through.len() > 1 {
            centreline = Centreline::through(&through, section, laying);
            centreline.fit(fit);
        }
        if !self.points.is_empty() || !self.kind.is_entry() {
            let around = if self.kind.has_line() { &centreline.line } else { &self.points };
            self.bounds = self.basin().and_then(Basin::bounds).unwrap_or_else(|| bounds_around(around, self.reach_m));
        }
        Feature(Arc::new(Self { centreline, ..self }))
    }
}

impl Feature {
    /// Checks what was read, and lays out a path's centreline. `params` must be of the base's kind.
    pub(crate) fn new(base: FeatureBase, params: FeatureParams, mask: Mask) -> Result<Self, FeatureError> {
        let FeatureBase { id, kind, enabled: is_on, points, locked, solo, key, stations, fit } = base;
        if id.trim().is_empty() {
            return Err(FeatureError::EmptyId);
        }
        let in_space = |point| match point {
            Point::Plan(at) => dvec3(at.x, 0.0, at.y),
            Point::Space(at) => at,
        };
        let points: Vec<_> = points.into_iter().map(in_space).collect();
        check_points(kind, &params, &points)?;
        if !stations.is_empty() && (stations.len() != points.len() || !kind.is_path()) {
            return Err(FeatureError::StationCount { points: points.len(), found: stations.len() });
        }
        for (key, value, range) in stations.iter().flat_map(|station| station.limits()) {
            check_range(key, value, range)?;
        }
        params.check()?;
        mask.only.check()?;
        for setting in params.settings().into_iter().chain(mask.settings()) {
            if let Some((value, range)) = setting.limits() {
                check_range(setting.key, value, range)?;
            }
        }
        let mut data = FeatureData {
            key: key.unwrap_or_else(|| EntryKey::of(&id)),
            enabled: is_on && mask.opacity > 0.0,
            digest: Digest::default(),
            points: Vec::new(),
            given: points,
            fit: fit.filter(|_| kind.is_in_network()),
            is_fit_stale: false,
            reach_m: 0.0,
            centreline: Centreline::default(),
            bounds: [DVec2::NEG_INFINITY, DVec2::INFINITY],
            id,
            kind,
            is_on,
            locked,
            solo,
            mask,
            stations,
            params,
        };
        if data.fit.as_ref().is_some_and(|fit| *fit != Fit::default() && fit.of != data.own_hash()) {
            (data.fit, data.is_fit_stale) = (Some(Fit::default()), true);
        }
        Ok(data.laid_out())
    }

    /// The same feature with another fit.
    pub(crate) fn with_fit(&self, mut fit: Fit) -> Self {
        fit.of.clear();
        if fit != Fit::default() {
            fit.of = self.own_hash();
        }
        if self.fit.as_ref() == Some(&fit) && !self.is_fit_stale {
            return self.clone();
        }
        FeatureData { fit: Some(fit), is_fit_stale: false, digest: Digest::default(), ..(*self.0).clone() }.laid_out()
    }

    /// The same feature, with or without another that is soloed in its place.
    pub(super) fn muted(&self, is_muted: bool) -> Self {
        let enabled = self.is_on && self.mask.opacity > 0.0 && !is_muted;
        if enabled == self.enabled {
            self.clone()
        } else {
            Self(Arc::new(FeatureData { enabled, ..(*self.0).clone() }))
        }
    }

    /// Its kind's parameters, and an entry's mask.
    pub(crate) fn settings(&self) -> Vec<Setting> {
        let mut all = self.params.settings();
        if self.kind.is_entry() {
            all.extend(self.mask.settings());
        }
        all
    }

    /// A hash of what it does. Its name, and whether it is on or locked, do not count.
    pub(crate) fn digest(&self) -> u64 {
        *self.digest.0.get_or_init(|| {
            let key = self.kind.is_entry().then_some(self.key);
            let text = serde_json::to_vec(&(self.kind, key, &self.points, &self.params, &self.mask));
            let fitted = self.fit.as_ref().map(|fit| serde_json::to_vec(&(&self.stations, fit)));
            let all = [text].into_iter().chain(fitted).flat_map(|text| text.expect("a feature is plain JSON"));
            xxhash_rust::xxh3::xxh3_64(&Vec::from_iter(all))
        })
    }

    pub(crate) fn works_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.digest() == other.digest()
    }

    pub(crate) fn makes(&self, output: Output) -> bool {
        self.kind.output() == output
            || self.kind == FeatureKind::Copy
            || output == Output::Paint && self.params.class().is_some()
    }

    pub(crate) fn is_hydraulic(&self) -> bool {
        matches!(&self.params, FeatureParams::Erosion(erosion) if erosion.method == Method::Hydraulic)
    }

    pub(crate) fn has_bridge(&self) -> bool {
        self.enabled && self.kind == FeatureKind::Road && self.fit.as_ref().is_some_and(|fit| !fit.open.is_empty())
    }

    /// The models that it grows.
    pub(crate) fn models(&self) -> &[String] {
        match &self.params {
            FeatureParams::Biome(biome) => &biome.models,
            FeatureParams::Copy(copy) => copy.ground.as_ref().map_or(&[], |ground| &ground.0.models),
            _ => &[],
        }
    }

    /// The models that it needs: those that it grows, and a row's.
    pub(crate) fn needed_models(&self) -> impl Iterator<Item = &String> {
        let row = if let FeatureParams::Row(row) = &self.params { Some(row) } else { None };
        self.models().iter().chain(row.into_iter().flat_map(|row| [&row.model].into_iter().chain(&row.post)))
    }

    /// The least and the most X and Z that it reaches.
    pub(crate) fn bounds(&self) -> [DVec2; 2] {
        self.bounds
    }

    /// The samples within its bounds.
    pub(crate) fn rect(&self, layout: &Layout) -> SampleRect {
        layout.samples_between(self.bounds[0], self.bounds[1])
    }

    /// How far from its centreline, polygon or centre it changes the ground.
    pub(crate) fn reach_m(&self) -> f64 {
        self.reach_m
    }

    /// A quick test. If it is false, the feature changes no sample of `rect`.
    pub(crate) fn may_reach(&self, layout: &Layout, rect: SampleRect) -> bool {
        let [min, max] = self.bounds;
        // The margin covers the rounding of a footprint to whole samples.
        min.cmple(layout.position(rect.max + 1)).all() && max.cmpge(layout.position(rect.min - 2)).all()
    }

    /// Rectangles that together hold every sample that it changes. A path has one for each short piece. A layer
    /// has none, since only its terrain knows where it was used.
    pub(crate) fn footprint(&self, layout: &Layout) -> impl Iterator<Item = SampleRect> {
        let whole = (!self.kind.has_line() && !self.kind.is_layer()).then(|| self.rect(layout));
        self.centreline.line.array_windows().flat_map(|&[from, to]| self.around_piece(from, to, layout)).chain(whole)
    }

    /// A very long centreline has long pieces, and the bounds of a slanting one are mostly untouched. So it is cut up.
    fn around_piece(&self, from: DVec3, to: DVec3, layout: &Layout) -> impl Iterator<Item = SampleRect> {
        let reach_m = self.reach_m();
        let is_large = samples_around(&[from, to], reach_m, layout).size().min_element() > 512;
        let cuts = if is_large { (from.xz().distance(to.xz()) / reach_m).clamp(1.0, 64.0) as u32 } else { 1 };
        let place = move |cut: u32| from.lerp(to, f64::from(cut) / f64::from(cuts));
        (0..cuts).map(move |cut| samples_around(&[place(cut), place(cut + 1)], reach_m, layout))
    }

    /// Applies it to some samples. `heights` and `covers` hold `rect` row by row. `beds` start empty, and go from one
    /// feature to the next.
    pub(crate) fn shape(
        &self,
        layout: &Layout,
        rect: SampleRect,
        heights: &mut [f32],
        covers: &mut [Cover],
        beds: &mut Vec<Beds>,
    ) {
        let FeatureData { points, centreline, params, .. } = &**self;
        let (reach_m, class, is_fitted) = (self.reach_m, params.class(), self.fit.is_some());
        params.shape(&mut Canvas {
            layout,
            points,
            centreline,
            reach_m,
            class,
            rect,
            heights,
            covers,
            beds,
            is_fitted,
        });
    }

    /// Roughly the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<FeatureData>()
            + 2 * self.points.len() * size_of::<DVec3>()
            + self.centreline.line.len() * (size_of::<DVec3>() + size_of::<Section>() + size_of::<f64>())
    }
}
