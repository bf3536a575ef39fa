//! Finds where one path passes near a place, or near another.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::terrain::stack::features::{Centreline, Feature, Section, nearest_on};

/// The pieces that share a box.
const BUNDLE: usize = 16;

pub(super) fn overlap([min, max]: [DVec2; 2], other: [DVec2; 2], margin_m: f64) -> bool {
    (min - margin_m).cmple(other[1]).all() && (max + margin_m).cmpge(other[0]).all()
}

/// The place on a stretch of a path that is nearest some other place.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub piece: usize,
    pub share: f64,
    pub distance: f64,
}

impl Pass {
    pub(super) fn vertex(self) -> usize {
        self.piece + usize::from(self.share > 0.5)
    }

    pub(crate) fn place(self, on: &Centreline) -> DVec3 {
        on.line[self.piece].lerp(on.line[self.piece + 1], self.share)
    }

    pub(crate) fn section(self, on: &Centreline) -> Section {
        on.sections[self.piece].toward(on.sections[self.piece + 1], self.share)
    }
}

/// The nearest place on some pieces of a line.
pub(crate) fn nearest_piece(on: &Centreline, pieces: Range<usize>, at: DVec2) -> Option<Pass> {
    let pass = |piece: usize| {
        let (share, distance) = nearest_on(on.line[piece].xz(), on.line[piece + 1].xz(), at);
        Pass { piece, share, distance }
    };
    pieces.map(pass).min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// A path that can be asked quickly.
pub(super) struct Course {
    pub feature: Feature,
    boxes: Vec<[DVec2; 2]>,
    pub widest_half_m: f64,
}

/// A vertex of one path that is near a stretch of another.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub vertex: usize,
    pub pass: Pass,
}

impl Course {
    pub(super) fn new(feature: Feature) -> Self {
        let Centreline { line, sections, .. } = &feature.centreline;
        let around = |first: usize| {
            let vertices = line[first..].iter().take(BUNDLE + 1).map(|at| at.xz());
            vertices.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
        };
        let boxes = (0..line.len().saturating_sub(1)).step_by(BUNDLE).map(around).collect();
        let widest_half_m = sections.iter().map(|it| it.half_width_m).fold(0.0, f64::max);
        Self { boxes, widest_half_m, feature }
    }

    pub(super) fn centreline(&self) -> &Centreline {
        &self.feature.centreline
    }

    /// Whether it may come within `reach_m` of another.
    pub(super) fn is_near(&self, other: &Self, reach_m: f64) -> bool {
        let near = self.boxes.iter().filter(|&&own| overlap(own, other.feature.bounds(), reach_m));
        near.into_iter().any(|&own| other.boxes.iter().any(|&theirs| overlap(own, theirs, reach_m)))
    }

    /// Each stretch whose edge is within `reach_m` of a place.
    pub(super) fn passes(&self, at: DVec2, reach_m: f64) -> Vec<Pass> {
        let on = self.centreline();
        let mut passes: Vec<Pass> = Vec::new();
        let mut last = None;
        let near = self.boxes.iter().enumerate().filter(|(_, it)| overlap(**it, [at; 2], reach_m + self.widest_half_m));
        for piece in near.flat_map(|(index, _)| index * BUNDLE..((index + 1) * BUNDLE).min(on.line.len() - 1)) {
            let is_within = |pass: &Pass| pass.distance - pass.section(on).half_width_m < reach_m;
            let Some(pass) = nearest_piece(on, piece..piece + 1, at).filter(is_within) else { continue };
            match passes.last_mut().filter(|_| last.is_some_and(|last| last + 1 == piece)) {
                Some(nearest) if pass.distance < nearest.distance => *nearest = pass,
                Some(_) => {}
                None => passes.push(pass),
            }
            last = Some(piece);
        }
        passes
    }

    /// Each run of its vertices whose bed is within `gap_m` of one stretch of another's. That may be itself.
    pub(super) fn contacts(&self, other: &Self, gap_m: f64) -> Vec<Vec<Touch>> {
        let (own, theirs) = (self.centreline(), other.centreline());
        let is_itself = self.feature.id == other.feature.id;
        let mut runs: Vec<Vec<Touch>> = Vec::new();
        let mut going_on = Vec::new();
        for (vertex, at) in own.line.iter().enumerate() {
            let reach_m = own.sections[vertex].half_width_m + gap_m;
            let width_m = 2.0 * (reach_m + other.widest_half_m);
            let before: Vec<usize> = std::mem::take(&mut going_on);
            if !overlap([at.xz(); 2], other.feature.bounds(), reach_m) {
                continue;
            }
            for pass in other.passes(at.xz(), reach_m) {
                if is_itself && own.between(vertex, pass.vertex()) < width_m + pass.distance {
                    continue;
                }
                let step_m = own.between(vertex.saturating_sub(1), vertex);
                let leads_here = |&&run: &&usize| {
                    let last = runs[run][runs[run].len() - 1];
                    last.vertex < vertex && theirs.between(last.pass.vertex(), pass.vertex()) < width_m + 2.0 * step_m
                };
                let run = before.iter().find(leads_here).copied().unwrap_or(runs.len());
                runs.resize_with(runs.len().max(run + 1), Vec::new);
                runs[run].push(Touch { vertex, pass });
                going_on.push(run);
            }
        }
        runs
    }
}
