//! What the left button does in the viewport. A tool is one [`Tool`], with its options, its drag and its hints.

mod add_area;
pub(crate) mod area_marks;
mod blockout;
pub(crate) mod browsed;
pub(crate) mod brush;
mod copy_ground;
mod draw_feature;
pub(crate) mod feature_marks;
pub(crate) mod feature_options;
mod find_path;
mod mask_form;
pub(crate) mod model_tiles;
pub(crate) mod overlay;
pub(crate) mod place;
mod point_form;
pub(crate) mod pointer;
mod preview;
pub(crate) mod ruler;
mod rules_form;
mod select;
mod setting_rows;
mod snapping;
pub(crate) mod tiles;
mod tool;

use super::actions::ToolKind;
use super::context::EditorContext;

pub(crate) use tool::{Drag, Hints, Tool};

/// Holds the tool that the context names.
pub(crate) struct Toolbox {
    tool: Box<dyn Tool>,
    /// The kind that the tool was made for, and how many tools had been taken by then.
    made_for: Option<(ToolKind, u64)>,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self { tool: Box::new(select::Select), made_for: None }
    }
}

impl Toolbox {
    pub(crate) fn active(&mut self, context: &EditorContext) -> &mut dyn Tool {
        let wanted = Some((context.tool(), context.tools_taken()));
        if self.made_for != wanted {
            self.made_for = wanted;
            self.tool = match context.tool() {
                ToolKind::Select => Box::new(select::Select),
                ToolKind::Brush(kind) => Box::new(brush::BrushTool::new(kind)),
                ToolKind::Ruler => Box::new(ruler::Ruler::default()),
                ToolKind::AddArea => Box::new(add_area::AddAreaTool),
                ToolKind::Draw(kind) => Box::new(draw_feature::Draw::new(kind)),
                ToolKind::Outline => Box::new(draw_feature::DrawOutline::default()),
                ToolKind::CopyGround => Box::new(copy_ground::CopyGround::default()),
                ToolKind::Route => Box::new(find_path::RouteTool::default()),
                ToolKind::TraceRiver => Box::new(find_path::TraceTool),
                ToolKind::Extend => Box::new(draw_feature::Extend),
                ToolKind::Preview(kind) => Box::new(preview::Preview::new(kind, context)),
                ToolKind::Block(block) => Box::new(blockout::BlockTool::new(block)),
                ToolKind::Place(addition) => Box::new(place::PlaceTool::new(addition)),
            };
        }
        &mut *self.tool
    }
}
