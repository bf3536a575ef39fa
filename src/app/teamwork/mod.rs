//! Comparing the level with another version of it, and merging the two.

mod comparing;
mod merging;

use std::collections::BTreeMap;

use egui::{Panel, Ui};
use uuid::Uuid;

use super::context::EditorContext;
use super::tools::overlay::Overlay;
use crate::render::Tint;

pub(crate) use comparing::Comparing;
pub(crate) use merging::Merging;

#[derive(Default)]
pub(crate) struct Teamwork {
    pub comparing: Option<Comparing>,
    /// A merge that has conflicts to resolve.
    merging: Option<Merging>,
}

impl Teamwork {
    pub(crate) fn poll(&mut self, ctx: &egui::Context, context: &mut EditorContext) {
        if let Some(comparing) = &mut self.comparing {
            comparing.keep_up(ctx, &context.editor);
        }
        self.merging.take_if(|merging| !merging.keep_up(context));
    }

    /// Makes a merge the next step. `name` is what the log calls the other side.
    pub(crate) fn take_merge(&mut self, context: &mut EditorContext, mut merging: Merging, name: &str) {
        merging.apply(context, name);
        self.merging = (merging.open_count() > 0).then_some(merging);
    }

    pub(crate) fn open_conflicts(&self) -> usize {
        self.merging.as_ref().map_or(0, Merging::open_count)
    }

    /// What a comparison lays over each terrain.
    pub(crate) fn tints(&self) -> BTreeMap<Uuid, Tint> {
        self.comparing.as_ref().map(Comparing::tints).unwrap_or_default()
    }

    pub(crate) fn paint_conflicts(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if let Some(merging) = &self.merging {
            merging.paint_conflicts(context, overlay);
        }
    }

    /// Above the inspector, while there is a merge or a comparison.
    pub(crate) fn show_panels(&mut self, ui: &mut Ui, context: &mut EditorContext, aspect: f64) {
        self.merging.take_if(|merging| !Panel::top("conflicts").show(ui, |ui| merging.show(ui, context, aspect)).inner);
        self.comparing.take_if(|comparing| !Panel::top("comparison").show(ui, |ui| comparing.show(ui)).inner);
    }
}
