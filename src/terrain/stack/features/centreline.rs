//! The line that a road or river takes through its points.
//!
//! From above it is a centripetal Catmull-Rom spline, which never loops between two points. Its
//! height is a monotone cubic over the distance travelled, so it has no hump that its points lack.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::fit::Fit;

const MOST_STEPS: usize = 20_000;

/// A path at one vertex of its line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Section {
    pub half_width_m: f64,
    /// The rise of a road's bed for each metre to the right.
    pub bank: f64,
    /// How far the middle of a river's bed lies below its edges.
    pub depth_m: f64,
    /// How far its water is beneath where it would be.
    pub sunk_m: f64,
    /// Whether the piece from here on fills no ground.
    pub is_open: bool,
}

impl Section {
    /// Equal ends give exactly their value.
    pub(crate) fn toward(self, next: Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * share;
        Self {
            half_width_m: between(self.half_width_m, next.half_width_m),
            bank: between(self.bank, next.bank),
            depth_m: between(self.depth_m, next.depth_m),
            sunk_m: between(self.sunk_m, next.sunk_m),
            is_open: self.is_open,
        }
    }
}

/// How a line is laid through its points.
#[derive(Clone, Copy)]
pub(crate) struct Laying {
    pub step_m: f64,
    pub is_closed: bool,
    /// A point where it turns by more radians than this is a corner, and not part of a curve.
    pub sharpest_turn: f64,
}

/// A path's line, as short straight pieces. A closed one ends on its first vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Centreline {
    pub line: Vec<DVec3>,
    /// The index in `line` of each of the feature's points, and in a closed one of the first again.
    pub marks: Vec<usize>,
    /// These two have one for each vertex.
    pub sections: Vec<Section>,
    pub travelled: Vec<f64>,
    /// The vertices that are corners.
    pub corners: Vec<usize>,
    pub is_closed: bool,
}

impl Centreline {
    /// `section` gives that of each point.
    pub(crate) fn through(points: &[DVec3], section: impl Fn(usize) -> Section, laying: Laying) -> Self {
        let Laying { step_m, is_closed, sharpest_turn } = laying;
        let count = points.len();
        let spans = if is_closed { count } else { count - 1 };
        let plan = |index: usize| points[index % count].xz();
        let is_end = |point: usize| !is_closed && (point == 0 || point == spans);
        let is_corner = |point: usize| {
            let turn = || (plan(point) - plan(point + count - 1)).angle_to(plan(point + 1) - plan(point)).abs();
            is_end(point) || turn() > sharpest_turn
        };
        let mut line = vec![points[0]];
        let mut sections = vec![section(0)];
        let mut marks = vec![0];
        let mut travelled = vec![0.0];
        for span in 0..spans {
            let from = plan(span);
            let to = plan(span + 1);
            let before = if is_corner(span) { from * 2.0 - to } else { plan(span + count - 1) };
            let after = if is_corner(span + 1) { to * 2.0 - from } else { plan(span + 2) };
            let leaving = tangent(before, from, to);
            let arriving = -tangent(after, to, from);
            let steps = ((from.distance(to) / step_m).ceil() as usize).clamp(8, MOST_STEPS / spans);
            let ends = [span, (span + 1) % count].map(&section);
            for step in 1..=steps {
                let share = step as f64 / steps as f64;
                let at = DVec2::from([0, 1].map(|i| cubic([from[i], to[i]], [leaving[i], arriving[i]], share)));
                travelled.push(travelled[line.len() - 1] + line[line.len() - 1].xz().distance(at));
                line.push(DVec3::ZERO.with_xz(at));
                sections.push(ends[0].toward(ends[1], cubic([0.0, 1.0], [0.0; 2], share)));
            }
            marks.push(line.len() - 1);
        }

        let height = |point: usize| points[point % count].y;
        let length = |span: usize| (travelled[marks[span + 1]] - travelled[marks[span]]).max(1e-9);
        let grade = |span: usize| (height(span + 1) - height(span)) / length(span);
        let grade_at = |point: usize| {
            let before = grade(if is_closed { (point + spans - 1) % spans } else { point.saturating_sub(1) });
            let after = grade(if is_closed { point % spans } else { point.min(spans - 1) });
            if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
        };
        for span in 0..spans {
            let slopes = [span, span + 1].map(|point| grade_at(point) * length(span));
            for index in marks[span] + 1..=marks[span + 1] {
                let share = (travelled[index] - travelled[marks[span]]) / length(span);
                line[index].y = cubic([height(span), height(span + 1)], slopes, share);
            }
        }
        let corners = (0..=spans).filter(|&point| is_corner(point)).map(|point| marks[point]).collect();
        Self { line, marks, sections, travelled, corners, is_closed }
    }

    /// Takes on what the path has from its neighbours.
    pub(super) fn fit(&mut self, fit: &Fit) {
        let count = self.line.len();
        for (index, by) in fit.raised.values(count).chain(fit.lifts.values(count)) {
            self.line[index].y += by;
        }
        fit.banks.values(count).for_each(|(index, by)| self.sections[index].bank += by);
        fit.sunk.values(count).for_each(|(index, by)| self.sections[index].sunk_m = by);
        fit.open.indices(count - 1).for_each(|index| self.sections[index].is_open = true);
    }

    /// The direction to the right at a vertex, as seen from above.
    pub(crate) fn right_at(&self, index: usize) -> DVec2 {
        let last = self.line.len() - 1;
        let before = if index > 0 {
            index - 1
        } else if self.is_closed {
            last - 1
        } else {
            0
        };
        let after = if index < last {
            index + 1
        } else if self.is_closed {
            1
        } else {
            last
        };
        (self.line[after] - self.line[before]).xz().normalize_or(DVec2::X).perp()
    }

    /// The piece at a distance from the start, and the share of the way along it.
    pub(crate) fn piece_at(&self, along_m: f64) -> (usize, f64) {
        let piece = self.travelled.partition_point(|&it| it <= along_m).clamp(1, self.line.len() - 1) - 1;
        let length_m = (self.travelled[piece + 1] - self.travelled[piece]).max(1e-9);
        (piece, ((along_m - self.travelled[piece]) / length_m).clamp(0.0, 1.0))
    }

    /// The metres along it between two vertices, by the shorter way.
    pub(crate) fn between(&self, from: usize, to: usize) -> f64 {
        let direct = (self.travelled[from] - self.travelled[to]).abs();
        if self.is_closed { direct.min(self.length_m() - direct) } else { direct }
    }

    /// The first and the last vertex of each stretch that fills no ground.
    pub(crate) fn open_stretches(&self) -> impl Iterator<Item = [usize; 2]> {
        let starts =
            (0..self.line.len()).filter(|&it| self.sections[it].is_open && (it == 0 || !self.sections[it - 1].is_open));
        starts.map(|first| [first, first + self.sections[first..].iter().take_while(|it| it.is_open).count()])
    }

    /// The span that a piece is in.
    pub(crate) fn span_of(&self, piece: usize) -> usize {
        self.marks.partition_point(|&mark| mark <= piece).min(self.marks.len() - 1) - 1
    }

    pub(crate) fn length_m(&self) -> f64 {
        self.travelled.last().copied().unwrap_or_default()
    }

    /// The length from the start to one of the feature's points, as seen from above.
    pub(crate) fn length_to(&self, point: usize) -> f64 {
        self.travelled[self.marks[point]]
    }

    pub(crate) fn steepest(&self) -> f64 {
        self.grades().fold(0.0, f64::max)
    }

    /// The steepest rise over run between each two points.
    pub(crate) fn grades(&self) -> impl Iterator<Item = f64> {
        let grade = |piece: &[DVec3]| (piece[1].y - piece[0].y).abs() / piece[0].xz().distance(piece[1].xz()).max(1e-9);
        self.marks.windows(2).map(move |span| self.line[span[0]..=span[1]].windows(2).map(grade).fold(0.0, f64::max))
    }
}

/// The spline's tangent at `at`, for the span that goes on to `next`.
fn tangent(last: DVec2, at: DVec2, next: DVec2) -> DVec2 {
    let behind = last.distance(at).sqrt().max(1e-6);
    let ahead = at.distance(next).sqrt().max(1e-6);
    ((at - last) / behind - (next - last) / (behind + ahead) + (next - at) / ahead) * ahead
}

/// Hermite's, written so that equal ends with no slope give exactly that value.
fn cubic([from, to]: [f64; 2], [leaving, arriving]: [f64; 2], share: f64) -> f64 {
    let rest = 1.0 - share;
    from + (to - from) * share * share * (3.0 - 2.0 * share) + share * rest * (leaving * rest - arriving * share)
}
