//! What `add_feature` and `set_feature` do for roads, rivers and rows: their points, and what hangs on them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::{Map, Value, json};

use crate::level::{Fault, Json, typed};
use crate::terrain::Terrain;
use crate::terrain::network::to_millimetres;
use crate::terrain::network::{Land, nearest_piece};
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams, Point, Station, differing_ranges};

/// One more than a feature may have is enough for it to be refused.
const MOST_POINTS: usize = 1001;
/// An end that is this near a road's bed in height is joined to it.
const JOINED_M: f64 = 2.5;

/// A path as an edit finds it.
pub(super) struct PathEdit<'a> {
    pub terrain: &'a Terrain,
    pub kind: FeatureKind,
    /// Its place in the stack.
    pub index: usize,
    pub old: Option<&'a Feature>,
}

impl PathEdit<'_> {
    /// Sets `points`, `stations` and `closed` in `stored`. A point keeps the station that it had, and each given
    /// station changes only the keys that it has.
    pub(super) fn store(
        &self,
        points: Option<Vec<Point>>,
        given: Option<Vec<Map<String, Value>>>,
        stored: &mut Json,
    ) -> Result<(), Fault> {
        let old_points = self.old.map_or(&[][..], |old| &old.points);
        let mut points = points.unwrap_or_else(|| old_points.iter().copied().map(Point::Space).collect());
        points.truncate(MOST_POINTS);
        let mut stations = self.inherited(&points);
        if let Some(given) = given {
            if given.len() != points.len() || !self.kind.is_path() {
                let cause = format!(
                    "must be one for each of a road's or a river's {} points, not {}",
                    points.len(),
                    given.len()
                );
                return Err(Fault::at("stations", cause));
            }
            for (index, (station, changes)) in stations.iter_mut().zip(given).enumerate() {
                let mut fields: Map<_, _> = typed(json!(station))?;
                fields.extend(changes);
                *station = typed(fields.into()).map_err(|fault| fault.inside(format!("stations[{index}]")))?;
            }
        }
        let is_ring = points.len() > 3 && points[0].plan().distance(points[points.len() - 1].plan()) < 1e-3;
        if is_ring && self.kind != FeatureKind::River {
            points.pop();
            stations.pop();
            stored.set("closed", json!(true));
        }
        if !self.kind.is_path() {
            stored.set("points", json!(Vec::from_iter(points.iter().map(|point| point.plan()))));
            return Ok(());
        }

        let mut land = Land::beneath(self.terrain, self.index);
        let placed = |(index, point): (usize, &Point)| match *point {
            Point::Space(at) => at,
            Point::Plan(at) => {
                let height = land.at(at) + stations[index].above.unwrap_or(0.0);
                DVec3::new(at.x, to_millimetres(height), at.y)
            }
        };
        stored.set("points", json!(Vec::from_iter(points.iter().enumerate().map(placed))));
        stations.truncate(if stations.iter().all(|it| *it == Station::default()) { 0 } else { MOST_POINTS });
        stored.set("stations", json!(stations));
        Ok(())
    }

    /// The station of each new point. One without a height follows the land, and one with a new height no longer does.
    fn inherited(&self, points: &[Point]) -> Vec<Station> {
        let old = self.old.map_or(&[][..], |old| &old.points);
        let old_plan = Vec::from_iter(old.iter().map(|at| at.xz()));
        let new_plan = Vec::from_iter(points.iter().map(|point| point.plan()));
        let [removed, added] = differing_ranges(&old_plan, &new_plan, DVec2::eq);
        let station = |(index, point): (usize, &Point)| {
            let was = match index {
                _ if index < added.start || removed.len() == added.len() => Some(index),
                _ if index >= added.end => Some(index - added.end + removed.end),
                _ => None,
            };
            let own = self.old.zip(was).map(|(old, was)| old.station(was));
            // A point that is put into a bridge leaves it a bridge.
            let before =
                self.old.zip(added.start.checked_sub(1)).filter(|_| removed.is_empty() && added.end < points.len());
            let station = own
                .unwrap_or(Station { span: before.and_then(|(old, it)| old.station(it).span), ..Station::default() });
            let above = match *point {
                Point::Plan(_) => Some(0.0),
                Point::Space(at) => station.above.filter(|_| was.is_some_and(|was| old[was] == at)),
            };
            Station { above, ..station }
        };
        points.iter().enumerate().map(station).collect()
    }
}

/// Moves the ends of the roads that were joined to `old` along with it, as it becomes `new`. Where two roads meet end
/// to end, the higher in the stack follows the lower, so that they can be parted.
pub(super) fn carry_ends(features: &[Feature], index: usize, new: &Feature) -> Vec<(usize, Vec<DVec3>)> {
    let old = &features[index];
    let (from, to) = (&old.centreline, &new.centreline);
    if old.kind != FeatureKind::Road
        || !old.enabled
        || old.given.iter().map(|it| it.xz()).eq(new.given.iter().map(|it| it.xz())) && from.is_closed == to.is_closed
    {
        return Vec::new();
    }
    let [min, max] = old.bounds();
    let carried = |other: usize, end: DVec3, height: f64| {
        let pass = Some(end.xz()).filter(|at| at.cmpge(min).all() && at.cmple(max).all());
        let pass = nearest_piece(from, 0..from.line.len() - 1, pass?)?;
        let (place, half_m) = (pass.place(from), pass.section(from).half_width_m);
        let is_at_end = !from.is_closed
            && [0, from.line.len() - 1].iter().any(|&it| from.line[it].xz().distance(end.xz()) < half_m);
        if pass.distance > half_m || (height - place.y).abs() > JOINED_M || is_at_end && other < index {
            return None;
        }
        let target = if from.marks.len() == to.marks.len() {
            let span = from.span_of(pass.piece);
            let steps = |marks: &[usize]| (marks[span + 1] - marks[span]) as f64;
            let along = ((pass.piece - from.marks[span]) as f64 + pass.share) / steps(&from.marks) * steps(&to.marks);
            let piece = (to.marks[span] + along as usize).min(to.line.len() - 2);
            to.line[piece].lerp(to.line[piece + 1], along - (piece - to.marks[span]) as f64)
        } else {
            // Points have come or gone, so it stays as near as it can. A road that has gone elsewhere lets go of it.
            nearest_piece(to, 0..to.line.len() - 1, place.xz()).filter(|it| it.distance < 8.0 * half_m)?.place(to)
        };
        let shift = (target - place).xz();
        let rise = if old.points == new.points { 0.0 } else { target.y - place.y };
        (shift.length() > 0.005).then(|| (end + DVec3::Y.with_xz(shift).with_y(rise)).map(to_millimetres))
    };
    let is_free = |(other, it): &(usize, &Feature)| {
        *other != index && it.kind == FeatureKind::Road && !it.locked && !it.centreline.is_closed
    };
    let moved = |(other, road): (usize, &Feature)| {
        let (last, line) = (road.points.len() - 1, &road.centreline.line);
        let ends = [(0, line[0].y), (last, line[line.len() - 1].y)]
            .map(|(end, height)| carried(other, road.points[end], height));
        ends.iter().any(Option::is_some).then(|| {
            let mut points = road.points.clone();
            (points[0], points[last]) = (ends[0].unwrap_or(points[0]), ends[1].unwrap_or(points[last]));
            (other, points)
        })
    };
    features.iter().enumerate().filter(is_free).filter_map(moved).collect()
}

/// The indices of the rows that run beside a road.
pub(super) fn rows_beside(features: &[Feature], road: &str) -> Vec<usize> {
    let is_beside = |it: &Feature| matches!(&it.params, FeatureParams::Row(row) if row.road.as_deref() == Some(road));
    (0..features.len()).filter(|&index| is_beside(&features[index])).collect()
}

/// Gives a row points of its own, where it has run beside a road.
pub(super) fn set_free(row: &Feature, stored: &mut Json) {
    let line = row.fit.as_ref().map_or(&[][..], |fit| &fit.line);
    if line.len() > 1 {
        stored.replace("points", json!(line));
        stored.set("closed", json!(false));
    }
    stored.set("road", Json::Null);
}
