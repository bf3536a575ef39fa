//! The statistics overlay. It asks for no frames of its own, so an idle window stays idle.

use std::collections::VecDeque;

use egui::{Align2, FontId, vec2};

use crate::app::theme;
use crate::app::viewport::Viewport;
use crate::grid::paging;

/// A longer gap between two frames was a rest, and not a frame.
const REST_S: f32 = 1.0;

/// Seconds, for the last few frames: from one to the next, and on the window's thread.
#[derive(Default)]
pub(crate) struct Statistics([VecDeque<f32>; 2]);

impl Statistics {
    pub(crate) fn show(&mut self, ctx: &egui::Context, history_bytes: usize, viewport: &Viewport, busy_s: Option<f32>) {
        let gap_s = Some(ctx.input(|input| input.unstable_dt)).filter(|&gap| gap < REST_S);
        for (times, new) in self.0.iter_mut().zip([gap_s, busy_s]) {
            times.extend(new);
            times.drain(..times.len().saturating_sub(20));
        }
        let [frame, busy] = self.0.each_ref().map(|times| {
            let mut sorted = Vec::from_iter(times.iter().copied());
            sorted.sort_by(f32::total_cmp);
            sorted.get(sorted.len() / 2).map_or("unknown".into(), |seconds| format!("{:.1} ms", seconds * 1e3))
        });
        let counts = viewport.counts();
        let megabytes = |bytes: usize| format!("{} MB", bytes >> 20);
        let jobs = crate::jobs::running() + usize::from(viewport.is_meshing());
        let rows = [
            ("Frame", frame),
            ("UI thread", busy),
            ("Ground triangles", counts.triangles.to_string()),
            ("Detail triangles", counts.detail_triangles.to_string()),
            ("Scatter triangles", counts.scatter_triangles.to_string()),
            ("Triangles of all passes", counts.all_triangles.to_string()),
            ("Draw calls", counts.all_draws.to_string()),
            ("Jobs", jobs.to_string()),
            ("Memory", memory_stats::memory_stats().map_or("unknown".into(), |it| megabytes(it.physical_mem))),
            ("  areas", megabytes(paging::resident_bytes())),
            ("  undo", megabytes(history_bytes)),
            ("On the GPU", megabytes(counts.all_bytes)),
            ("  chunks", megabytes(counts.ground_bytes)),
        ];
        let painter = ctx.layer_painter(egui::LayerId::background()).with_clip_rect(viewport.rect);
        let size = vec2(204.0, 16.0 * rows.len() as f32 + 10.0);
        // Beneath the hint, or over it where the viewport is short.
        let top = (viewport.rect.height() - size.y - 4.0).clamp(0.0, 72.0);
        let card = egui::Rect::from_min_size(viewport.rect.min + vec2(8.0, top), size);
        painter.rect_filled(card, 4.0, theme::CHROME);
        for (row, (name, value)) in rows.into_iter().enumerate() {
            let down = 5.0 + 16.0 * row as f32;
            let font = FontId::proportional(12.0);
            painter.text(card.left_top() + vec2(8.0, down), Align2::LEFT_TOP, name, font.clone(), theme::MUTED);
            painter.text(card.right_top() + vec2(-8.0, down), Align2::RIGHT_TOP, value, font, theme::TEXT);
        }
    }
}
