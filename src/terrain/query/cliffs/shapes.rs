//! The triangles of a cell with broken edges.
//!
//! The broken edges part the cell's corners into shelves. A straight, a corner and a double corner
//! stretch rock from one edge's column to another's. An end cap and the general case run each
//! column to one in the middle of the cell, which has a corner at each shelf's height.

use glam::IVec2;

use super::column::Column;
use super::{Corner, FINE, Face, Part, RING};
use crate::terrain::Terrain;

struct Builder<'a> {
    terrain: &'a Terrain,
    cell: IVec2,
    faces: Vec<Face>,
}

impl Terrain {
    /// Nothing for a plain cell. In Flat View there is no split ground, and the rock stands on the plane.
    pub(crate) fn cliff_faces(&self, cell: IVec2) -> Vec<Face> {
        let broken = self.broken_edges(cell);
        let edges: Vec<_> = (0..4).filter(|edge| broken >> edge & 1 == 1).collect();
        let mut builder = Builder { terrain: self, cell, faces: Vec::new() };
        let step = self.surface.cliff_step(self.paint.get(cell));
        let across = |corner: usize| (builder.corner(corner).height - builder.corner(corner + 2).height).abs();
        // Of two diagonals that could each be a way across, the more level one.
        let joined = usize::from(across(1) < across(0));
        match edges[..] {
            [] => {}
            [first, second] => {
                builder.ground(&builder.terrace(first, second));
                builder.ground(&builder.terrace(second, first + 4));
                builder.wall(builder.column(first), builder.column(second).reversed());
            }
            [_, _, _, _] if across(joined) <= step => {
                builder.ground(
                    &[builder.terrace(joined + 1, joined + 2), builder.terrace(joined + 3, joined + 4)].concat(),
                );
                for edge in [joined, joined + 2] {
                    builder.ground(&builder.terrace(edge, edge + 1));
                    builder.wall(builder.column(edge), builder.column(edge + 1).reversed());
                }
            }
            _ => builder.around_middle(&edges),
        }
        builder.faces
    }
}

impl Builder<'_> {
    fn corner(&self, index: usize) -> Corner {
        let sample = self.cell + RING[index % 4];
        Corner { at: sample * FINE, height: self.terrain.heights.get(sample), home: sample }
    }

    fn column(&self, edge: usize) -> Column {
        self.terrain.column(self.corner(edge).home, self.corner(edge + 1).home)
    }

    /// The outline of the ground between two broken edges.
    fn terrace(&self, from: usize, to: usize) -> Vec<Corner> {
        let first = Corner { home: self.corner(from + 1).home, ..self.column(from).ends()[1] };
        let last = Corner { home: self.corner(to).home, ..self.column(to).ends()[0] };
        [first].into_iter().chain((from + 1..=to).map(|index| self.corner(index))).chain([last]).collect()
    }

    fn ground(&mut self, outline: &[Corner]) {
        let fan = outline[1..].array_windows().map(|&[b, c]| Face { corners: [outline[0], b, c], part: Part::Ground });
        self.faces.extend(fan.filter(|_| !self.terrain.is_flattened));
    }

    fn around_middle(&mut self, edges: &[usize]) {
        let next = |index: usize| edges.get(index + 1).copied().unwrap_or(edges[0] + 4);
        let middle = |index: usize| {
            let heights = (edges[index] + 1..=next(index)).map(|corner| self.corner(corner).height);
            let height = heights.sum::<f32>() / (next(index) - edges[index]) as f32;
            Corner { at: self.cell * FINE + FINE / 2, height, home: self.corner(next(index)).home }
        };
        let middles: Vec<_> = (0..edges.len()).map(middle).collect();
        let mut terrace_heights: Vec<_> = middles.iter().map(|corner| corner.height).collect();
        terrace_heights.sort_by(f32::total_cmp);
        let between = terrace_heights.array_windows().flat_map(|&[low, high]| self.terrain.segments(low, high));
        let mut heights: Vec<_> =
            terrace_heights[..1].iter().copied().chain(between.map(|(_, height)| height)).collect();
        heights.dedup();
        for (index, &edge) in edges.iter().enumerate() {
            let from = middles[(index + edges.len() - 1) % edges.len()];
            let to = middles[index];
            let (low, high) = if from.height <= to.height { (from, to) } else { (to, from) };
            let span = heights.iter().filter(|&height| (low.height..=high.height).contains(height));
            let inner =
                Column { corners: span.map(|&height| Corner { height, ..low }).collect(), outward: IVec2::ZERO };
            self.ground(&[vec![to], self.terrace(edge, next(index))].concat());
            self.wall(self.column(edge), if from.height <= to.height { inner } else { inner.reversed() });
        }
    }

    /// Both columns run from the same shelf to the same other.
    fn wall(&mut self, left: Column, right: Column) {
        let [left, right] = [left, right].map(|it| if self.terrain.is_flattened { it.on_plane() } else { it });
        self.zip(&left.corners, &right.corners, Part::Rock);
        // Rock that twists has its top on one shelf at one end, and on the other at the other.
        if left.rise() * right.rise() >= 0.0 {
            let [a, b] = [&left, &right].map(|column| column.lip(self.terrain.layout.spacing_m as f32));
            if left.rise() > 0.0 { self.zip(&a, &b, Part::Lip) } else { self.zip(&b, &a, Part::Lip) }
        }
    }

    fn zip(&mut self, left: &[Corner], right: &[Corner], part: Part) {
        let mut a = 0;
        let mut b = 0;
        let lefts = left.len() - 1;
        let rights = right.len() - 1;
        while a < lefts || b < rights {
            let on_left = b == rights || a < lefts && (2 * a + 1) * rights <= (2 * b + 1) * lefts;
            let corners = [left[a], if on_left { left[a + 1] } else { right[b + 1] }, right[b]];
            a += usize::from(on_left);
            b += usize::from(!on_left);
            // A lip tapers to a point in the middle of a cell.
            if part != Part::Lip || corners[1] != corners[0] && corners[1] != corners[2] {
                self.faces.push(Face { corners, part });
            }
        }
    }
}
