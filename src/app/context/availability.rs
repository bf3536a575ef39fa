//! Whether an action is on, and why it cannot be done now.

use super::EditorContext;
use crate::app::actions::{Action, PictureUse, PreviewKind, ToolKind};
use crate::editor::ops::growth::Split;
use crate::editor::settings::Workspace;
use crate::terrain::stack::features::FeatureKind;

impl EditorContext {
    /// Whether it is on, for an action that has such a state.
    pub(crate) fn is_on(&self, action: &Action) -> Option<bool> {
        Some(match *action {
            Action::Enter(workspace) => self.settings.mode == workspace,
            Action::Take(ToolKind::Draw(kind)) if self.tool() == ToolKind::Extend => {
                self.chosen_feature().is_some_and(|(_, feature)| feature.kind == kind)
            }
            Action::Take(tool) => self.tool() == tool,
            Action::SplitIntoAreas => self.ground().is_some_and(|(.., terrain)| terrain.is_streamed()),
            Action::RecordScript => self.editor.recording.is_some(),
            Action::Toggle(switch) => switch.is_on(&self.settings),
            Action::TopDown => self.camera.top_down,
            Action::Isolate => !self.view.hidden.all_but.is_empty(),
            Action::Gizmo(mode) => self.settings.own.gizmo == mode,
            _ => return None,
        })
    }

    /// Why an action cannot be done now.
    pub(crate) fn refusal(&self, action: &Action) -> Option<String> {
        use Action::*;
        let only_in = match action {
            Take(ToolKind::Select | ToolKind::Place(_) | ToolKind::Block(_)) => None,
            Take(_) | AddEntry(_) | PaintMask | SmallerBrush | LargerBrush => Some(Workspace::Land),
            Gizmo(_) => Some(Workspace::Level),
            Toggle(switch) => switch.workspace(),
            _ => None,
        };
        if let Some(workspace) = only_in.filter(|&workspace| workspace != self.settings.mode) {
            return Some(format!(
                "{} works only in the {} workspace",
                action.spec().label,
                Enter(workspace).spec().label
            ));
        }
        if let Take(ToolKind::Brush(kind)) = *action
            && let Err(fault) = self.editor.check_brush(kind)
        {
            return Some(fault.to_string());
        }
        let chosen = self.chosen_feature();
        let features = self.ground().map_or(0, |(_, extension, _)| extension.features.len());
        let reason = match action {
            Take(ToolKind::Preview(PreviewKind::Generate | PreviewKind::Erode)) if self.editor.is_flat() => {
                "It changes heights, which Flat View hides. Turn Flat View off"
            }
            FillScatter | ClearScatter | ConvertScatter if self.settings.own.brush.scatter.models.is_empty() => {
                "Choose a model for the Scatter brush first"
            }
            Delete if chosen.is_some() || self.chosen_instance().is_some() => return None,
            Duplicate if chosen.is_some() => return None,
            Cut | Copy | Rename | Drop | Group if chosen.is_some() => "That is for entities, and a feature is chosen",
            Cut | Delete | Drop | Group | Ungroup | ToTopLevel | Align(..) | Distribute(_) | CameraToView
                if self.selected().any(|entity| self.is_locked(entity)) =>
            {
                "It is locked. Click its lock in the outliner"
            }
            Align(..) if self.selection.len() < 2 => "Select two things or more first",
            Distribute(_) if self.selection.len() < 3 => "Select three things or more first",
            Ungroup if self.selection.is_empty() || self.selected().any(|it| !it.is_group()) => "Select a group first",
            SavePrefab
                if self.selection.len() != 1 || self.selected().any(|it| !it.is_group() || it.block().is_some()) =>
            {
                "Select one group first"
            }
            Isolate if self.selection.is_empty() && self.view.hidden.all_but.is_empty() => "Select something first",
            ShowAll if self.view.hidden.is_empty() => "Nothing is hidden",
            LookThrough(None) | CameraToView if self.selected_camera().is_none() => "Select a camera first",
            PaintMask | Take(ToolKind::Outline) | ChoosePicture(PictureUse::Mask)
                if chosen.is_none_or(|(_, it)| !it.kind.is_entry()) =>
            {
                "Choose a landform, erosion, rules, a biome or a layer first, in Land's Stack panel"
            }
            RaiseFeature
            | LowerFeature
            | EvenGrade
            | BakeFeature
            | DeleteFeature
            | PaintMask
            | Take(ToolKind::Outline)
                if chosen.is_some_and(|(_, it)| it.locked) =>
            {
                "It is locked"
            }
            SaveRecipe if features == 0 => "The stack is empty",
            RaiseFeature | LowerFeature | EvenGrade | DuplicateFeature | BakeFeature | DeleteFeature
                if chosen.is_none() =>
            {
                "Choose a feature first, in Land's Stack panel"
            }
            ChoosePicture(PictureUse::StampFeature) if chosen.is_none_or(|(_, it)| it.kind != FeatureKind::Stamp) => {
                "Choose a stamp feature in Land first"
            }
            ChoosePicture(PictureUse::Decal) if self.selected().all(|it| it.decal().is_none()) => {
                "Select a decal first"
            }
            RaiseFeature if chosen.is_some_and(|(index, _)| index + 1 == features) => "It is on top already",
            LowerFeature if chosen.is_some_and(|(index, _)| index == 0) => "It is at the bottom already",
            EvenGrade if chosen.is_some_and(|(_, it)| !it.kind.is_path()) => "Only a road or a river has a grade",
            BakeFeature if chosen.is_some_and(|(_, it)| !it.enabled) => "It is turned off, so there is nothing to bake",
            MergeSculpt if features == 0 => "There is a sculpt layer only while there are features",
            Undo if self.editor.undo_label().is_none() => "There is nothing to undo",
            Redo if self.editor.history().redo_label().is_none() => "There is nothing to redo",
            Cut | Copy | Duplicate | Delete | Rename | Drop | SelectChildren | ToTopLevel | AddJoint | Group | Hide
            | Lock
                if self.selection.is_empty() =>
            {
                "Select something first"
            }
            ImportMask
            | ImportSplat
            | Export
            | ExportMinimap
            | FillScatter
            | ClearScatter
            | ConvertScatter
            | Reshape
            | AddEntry(_)
            | AddRecipe(_)
            | OpenRecipe
            | Take(ToolKind::AddArea | ToolKind::CopyGround | ToolKind::Draw(_) | ToolKind::Preview(_))
            | Take(ToolKind::Route | ToolKind::TraceRiver)
            | SplitIntoAreas
            | ChoosePicture(_)
                if self.terrain().is_none() =>
            {
                "The level has no terrain"
            }
            SplitIntoAreas => {
                return Split::refusal(self.ground()?.2).map(str::to_owned);
            }
            ToTopLevel if self.selected().all(|entity| entity.parent.is_none()) => "The selection is not in a group",
            AddJoint if self.selected().any(|entity| entity.joint.is_some()) => "The selection already has a joint",
            RemoveJoint | SetRest | ReturnToRest | MirrorPose | MirrorToOtherSide
                if self.selected().all(|entity| entity.joint.is_none()) =>
            {
                "Select a part of a character first"
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }
}
