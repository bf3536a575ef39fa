//! The things that the Browser offers, and what a click or a drop into the viewport does with each.

use crate::editor::ops::stack::new_id;
use crate::editor::ops::strokes::StrokeEdit;
use glam::Vec3Swizzles;

use super::draw_feature::coarseness;
use super::place::add_at;
use super::pointer::Pointer;
use crate::app::actions::{Action, Addition, ToolKind};
use crate::app::context::EditorContext;
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::AddFeature;
use crate::editor::settings::Workspace;
use crate::storage::recipe::Builtin;
use crate::terrain::stack::features::FeatureKind;
use crate::terrain::stack::stamp::Form;
use crate::tools::stroke::BrushKind;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Browsed {
    /// A paint class.
    Material(u8),
    Thing(Addition),
    Stamp(Form),
    Recipe(&'static Builtin),
}

fn take_brush(context: &EditorContext, kind: BrushKind) {
    context.request(Action::Enter(Workspace::Land));
    context.request(Action::Take(ToolKind::Brush(kind)));
}

impl Browsed {
    pub(crate) fn help(self) -> &'static str {
        match self {
            Self::Material(_) => "Click to paint with it, or drag it onto the ground for one dab.",
            Self::Thing(_) => "Click it and then the ground, or drag it into the viewport.",
            Self::Stamp(_) => "Click for the Stamp brush, or drag it onto the ground for a stamp that stays editable.",
            Self::Recipe(_) => "A double click, or a drag into the viewport, adds it to the stack.",
        }
    }

    pub(crate) fn is_in_hand(self, context: &EditorContext) -> bool {
        let own = &context.settings.own;
        match self {
            Self::Material(class) => context.brush() == Some(BrushKind::Paint) && own.paint_class == class,
            Self::Thing(Addition::Block(block)) => context.tool() == ToolKind::Block(block),
            Self::Thing(addition) => context.tool() == ToolKind::Place(addition),
            Self::Stamp(form) => {
                context.brush() == Some(BrushKind::Stamp) && own.brush.stamp == form && context.stamp_image.is_none()
            }
            Self::Recipe(_) => false,
        }
    }

    pub(crate) fn click(self, context: &mut EditorContext, is_double: bool) {
        match self {
            Self::Material(class) => {
                context.settings.own.paint_class = class;
                take_brush(context, BrushKind::Paint);
            }
            Self::Thing(Addition::Block(block)) => context.request(Action::Take(ToolKind::Block(block))),
            Self::Thing(addition) => context.request(Action::Take(ToolKind::Place(addition))),
            Self::Stamp(form) => {
                context.settings.own.brush.stamp = form;
                context.stamp_image = None;
                take_brush(context, BrushKind::Stamp);
            }
            Self::Recipe(recipe) if is_double => context.request(Action::AddRecipe(recipe)),
            Self::Recipe(_) => {}
        }
    }

    pub(crate) fn drop_at(self, context: &mut EditorContext, pointer: &Pointer) {
        let first = context.scene().ray(pointer.ray(), context.filter());
        let is_on_prop =
            first.and_then(|hit| context.editor.level().entity(hit.entity)).is_some_and(|it| it.solid.is_some());
        match (self, pointer.ground(context).filter(|_| !is_on_prop)) {
            (Self::Thing(addition), _) => {
                // It should not seem to vanish.
                context.settings.show_props = true;
                add_at(context, addition, pointer);
            }
            (Self::Recipe(_), _) => self.click(context, true),
            (Self::Material(class), Some(hit)) => {
                context.settings.own.paint_class = class;
                let dab = context.settings.stroke(BrushKind::Paint, hit.terrain, vec![hit.local.xz()]);
                context.run_then(
                    Edit::Stroke(StrokeEdit { opacity: Some(1.0), mode: None, replaces: None, ..dab }),
                    move |context| self.click(context, false),
                );
            }
            (Self::Stamp(form), Some(hit)) => {
                let Ok((_, terrain)) = context.editor.level().terrain_entity(hit.terrain) else { return };
                let id = new_id(terrain.features(), FeatureKind::Stamp);
                let stamp = AddFeature::new(hit.terrain, &id, FeatureKind::Stamp, &[hit.local.xz().round()])
                    .enlarged(coarseness(terrain));
                context.request(Action::Enter(Workspace::Land));
                context.run_then(Edit::AddFeature(stamp.setting("shape", form)), move |context| {
                    context.choose_feature(&id)
                });
            }
            (Self::Material(_) | Self::Stamp(_), None) => context.log.warn("Drop it on the ground"),
        }
    }
}
