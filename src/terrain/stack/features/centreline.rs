//! The line that a road or river takes through its points.
//!
//! From above it is a centripetal Catmull-Rom spline, which never loops between two points. Its
//! height is a monotone cubic over the distance travelled, so it has no hump that its points lack.

use glam::{DVec2, DVec3, Vec3Swizzles};

const MOST_STEPS: usize = 20_000;

/// Short straight pieces, about `step_m` long.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Centreline {
    pub line: Vec<DVec3>,
    /// Where in `line` each of the points is.
    pub marks: Vec<usize>,
}

impl Centreline {
    pub(super) fn through(points: &[DVec3], step_m: f64) -> Self {
        let plan = |index: usize| points[index].xz();
        let spans = points.len() - 1;
        let mut line = vec![points[0]];
        let mut marks = vec![0];
        let mut travelled = vec![0.0];
        for span in 0..spans {
            let from = plan(span);
            let to = plan(span + 1);
            let before = if span > 0 { plan(span - 1) } else { from * 2.0 - to };
            let after = if span + 1 < spans { plan(span + 2) } else { to * 2.0 - from };
            let leaving = tangent(before, from, to);
            let arriving = -tangent(after, to, from);
            let steps = ((from.distance(to) / step_m).ceil() as usize).clamp(8, MOST_STEPS / spans);
            for step in 1..=steps {
                let share = step as f64 / steps as f64;
                let at = DVec2::from([0, 1].map(|i| cubic([from[i], to[i]], [leaving[i], arriving[i]], share)));
                travelled.push(travelled[line.len() - 1] + line[line.len() - 1].xz().distance(at));
                line.push(DVec3::ZERO.with_xz(at));
            }
            marks.push(line.len() - 1);
        }

        let length = |span: usize| (travelled[marks[span + 1]] - travelled[marks[span]]).max(1e-9);
        let grade = |span: usize| (points[span + 1].y - points[span].y) / length(span);
        let grade_at = |point: usize| {
            let before = grade(point.saturating_sub(1));
            let after = grade(point.min(spans - 1));
            if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
        };
        for span in 0..spans {
            let slopes = [span, span + 1].map(|point| grade_at(point) * length(span));
            for index in marks[span] + 1..=marks[span + 1] {
                let share = (travelled[index] - travelled[marks[span]]) / length(span);
                line[index].y = cubic([points[span].y, points[span + 1].y], slopes, share);
            }
        }
        Self { line, marks }
    }

    pub(crate) fn length_m(&self) -> f64 {
        self.length_to(self.marks.len() - 1)
    }

    /// From the start to one of its points, as seen from above.
    pub(crate) fn length_to(&self, point: usize) -> f64 {
        self.line[..=self.marks[point]].windows(2).map(|piece| piece[0].xz().distance(piece[1].xz())).sum()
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

/// At `at`, for the span that goes on to `next`.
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
