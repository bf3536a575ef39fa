//! The tree of a level's entities. In Character it is the tree of joints.

use crate::app::widgets::{SWITCH_WIDTH, icon_switch};
use crate::level::Role;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use egui::{Key, Rect, Response, ScrollArea, Sense, TextEdit, Ui, vec2};
use uuid::Uuid;

use super::menus;
use crate::app::context::{Change, EditorContext};
use crate::app::theme;
use crate::app::widgets::{ROW_HEIGHT, hint, list_row, start_typing};
use crate::editor::ops::arguments::Several;
use crate::editor::ops::edit::Edit;
use crate::editor::settings::Workspace;
use crate::level::{Entity, Level};
use crate::render::icons::Icon;

struct Row {
    id: Uuid,
    depth: usize,
    /// For a row with children, whether they are shown.
    open: Option<bool>,
}

/// What a drag in the outliner carries.
struct Regrouping(BTreeSet<Uuid>);

#[derive(Default)]
pub(crate) struct Outliner {
    search: String,
    /// The rows that the user opened or closed.
    toggled: HashMap<Uuid, bool>,
    rows: Vec<Row>,
    /// What the rows were made from. They are made again only when it changes.
    made_from: Option<(Level, Workspace)>,
    /// The selection as this panel last saw it. One made elsewhere is scrolled to.
    seen: BTreeSet<Uuid>,
    /// Where a range starts.
    anchor: Option<Uuid>,
    /// The entity, its new name, and whether its field has had the keyboard yet.
    renaming: Option<(Uuid, String, bool)>,
    /// How many rows the last frame laid out.
    pub laid_out: usize,
}

impl Outliner {
    pub(crate) fn rename(&mut self, context: &EditorContext) {
        context.request_change(Change::Selection(context.selection.first().copied().into_iter().collect()));
        self.renaming = context.selected().next().map(|entity| (entity.id, entity.name.clone(), false));
        self.seen.clear();
    }

    fn make_rows(&mut self, level: &Level, workspace: Workspace) {
        let search = self.search.trim().to_lowercase();
        let in_rigs = workspace == Workspace::Character;
        let wanted = |entity: &&Arc<Entity>| {
            (!in_rigs || entity.joint.is_some()) && entity.name.to_lowercase().contains(&search)
        };
        // What is wanted, with the groups that lead to it.
        let mut listed = HashSet::new();
        for entity in level.entities().filter(wanted) {
            level.lineage(entity).all(|link| listed.insert(link.id));
        }
        let under = |parent| {
            Vec::from_iter(level.children_of(parent).filter(|child| listed.contains(&child.id))).into_iter().rev()
        };
        let mut waiting: Vec<_> = under(None).map(|entity| (entity, 0)).collect();
        self.rows.clear();
        while let Some((entity, depth)) = waiting.pop() {
            // Outside Character a rig or a group is one row, until it is opened.
            let usual = in_rigs || !entity.is_group() && (entity.joint.is_none() || depth > 0);
            let open = !search.is_empty() || self.toggled.get(&entity.id).copied().unwrap_or(usual);
            self.rows.push(Row { id: entity.id, depth, open: under(Some(entity.id)).next().map(|_| open) });
            waiting.extend(under(Some(entity.id)).filter(|_| open).map(|child| (child, depth + 1)));
        }
        self.made_from = Some((level.clone(), workspace));
    }

    /// Follows an edit without a walk through all entities, if it can. Returns whether the rows are now right.
    ///
    /// It can if no row moves, or if those that come or go are at the end of the list and at the top level.
    fn catch_up(&mut self, level: &Level, workspace: Workspace) -> bool {
        let Some((old, _)) = self.made_from.replace((level.clone(), workspace)).filter(|it| it.1 == workspace) else {
            return false;
        };
        let lists_all = self.search.is_empty() && workspace != Workspace::Character;
        let is_alone = |level: &Level, entity: &Entity| {
            lists_all && entity.parent.is_none() && level.children_of(Some(entity.id)).next().is_none()
        };
        for id in level.changed_entities(&old) {
            match (old.entity(id), level.entity(id)) {
                (Some(was), Some(is))
                    if (was.parent, was.joint.is_some(), old.rank_of(id))
                        == (is.parent, is.joint.is_some(), level.rank_of(id))
                        && (was.name == is.name || self.search.is_empty()) => {}
                (Some(was), None) if is_alone(&old, was) && self.rows.pop_if(|row| row.id == id).is_some() => {}
                (None, Some(is))
                    if is_alone(level, is)
                        && self.rows.iter().rfind(|row| row.depth == 0).is_some_and(|last| {
                            level.rank_of(last.id).is_some_and(|rank| Some(rank) < level.rank_of(id))
                        }) =>
                {
                    self.rows.push(Row { id, depth: 0, open: None });
                }
                _ => return false,
            }
        }
        true
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        let workspace = context.settings.mode;
        ui.add_space(4.0);
        ui.strong(if workspace == Workspace::Character { "Joints" } else { "Outliner" });
        let search = ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
        let level = context.editor.level().clone();
        let is_newly_selected = context.selection != self.seen && context.selection.len() == 1;
        let revealed = context.selected().next().filter(|_| is_newly_selected).cloned();
        let mut is_stale = search.accessible_name("Search").changed() || !self.catch_up(&level, workspace);
        for above in revealed.iter().flat_map(|entity| level.lineage(entity).skip(1)) {
            is_stale |= self.toggled.insert(above.id, true) != Some(true);
        }
        self.seen.clone_from(&context.selection);
        if is_stale {
            self.make_rows(&level, workspace);
        }
        if self.rows.is_empty() {
            hint(
                ui,
                if self.search.is_empty() { "No characters yet. Choose Add Character." } else { "No name holds that." },
            );
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ui.available_rect_before_wrap();
        let count = self.rows.len();
        let backdrop = ui.interact(list, ui.scope_id().with("backdrop"), Sense::hover());
        // One spare row at the end is room to drop on, for the top level.
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
            ui,
            ROW_HEIGHT,
            count + 1,
            |ui, shown| {
                if let Some(index) = revealed.and_then(|entity| self.rows.iter().position(|row| row.id == entity.id)) {
                    let top = ui.cursor().left_top() + vec2(0.0, (index as f32 - shown.start as f32) * ROW_HEIGHT);
                    ui.scroll_to_rect_animation(
                        Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)),
                        None,
                        egui::style::ScrollAnimation::none(),
                    );
                }
                let shown = shown.start..shown.end.min(count);
                self.laid_out = shown.len();
                shown.for_each(|index| self.row(ui, context, index));
            },
        );
        Self::take_drop(ui, context, &backdrop, None);
    }

    fn row(&mut self, ui: &mut Ui, context: &mut EditorContext, index: usize) {
        let open = self.rows[index].open;
        let Some(entity) = context.editor.level().entity(self.rows[index].id).cloned() else { return };
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let indent = (self.rows[index].depth as f32 * 10.0).min(rect.width() - 110.0).max(0.0) + 14.0;
        if self.renaming.as_ref().is_some_and(|(id, ..)| *id == entity.id) {
            return self.name_field(ui, context, rect.with_min_x(rect.left() + indent));
        }
        let selected = context.selection.contains(&entity.id);
        let has_switches = entity.role != Role::World && context.settings.mode != Workspace::Character;
        let (rect, end) =
            rect.split_left_right_at_x(rect.right() - if has_switches { 2.0 * SWITCH_WIDTH + 8.0 } else { 0.0 });
        if has_switches {
            Self::switches(
                &mut ui.new_child(egui::UiBuilder::new().max_rect(end).id_salt(entity.id)),
                context,
                &entity,
            );
        }
        let row = list_row(ui, rect, entity.id, indent, Icon::of(&entity), &entity.name, selected);
        if let Some(open) = open {
            let centre = rect.left_center() + vec2(indent - 7.0, 0.0);
            let corners = if open {
                [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)]
            } else {
                [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)]
            };
            ui.painter().add(egui::Shape::convex_polygon(
                corners.map(|corner| centre + corner).into(),
                theme::TEXT,
                egui::Stroke::NONE,
            ));
            let arrow = ui.interact(
                Rect::from_center_size(centre, vec2(16.0, ROW_HEIGHT)),
                row.id.with("arrow"),
                Sense::click(),
            );
            arrow.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Open or close {}", entity.name))
            });
            if arrow.clicked() {
                self.toggled.insert(entity.id, !open);
                self.made_from = None;
                ui.ctx().request_repaint();
            }
        }

        if row.clicked() || row.secondary_clicked() && !selected {
            self.select(context, index, ui.input(|input| input.modifiers));
            if row.double_clicked() && selected && self.seen.len() == 1 {
                self.renaming = Some((entity.id, entity.name.clone(), false));
            }
        }
        if row.drag_started() {
            row.dnd_set_drag_payload(Regrouping(if selected { context.selection.clone() } else { [entity.id].into() }));
        }
        Self::take_drop(ui, context, &row, Some(entity.id));
        row.context_menu(|ui| menus::selection_items(ui, context));
    }

    fn switches(ui: &mut Ui, context: &mut EditorContext, entity: &Arc<Entity>) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let help = "Hides it in the view. The level, Play and exports keep it.";
            if entity.role == Role::Terrain {
                ui.add_space(SWITCH_WIDTH);
            } else if icon_switch(ui, Icon::Eye, &format!("Hide {}", entity.name), help, context.is_hidden(entity)) {
                context.toggle_hidden(&[entity.id].into());
            }
            let help = "Keeps it from being picked, moved or deleted.";
            if icon_switch(ui, Icon::Lock, &format!("Lock {}", entity.name), help, context.is_locked(entity)) {
                context.toggle_locked(&[entity.id].into());
            }
        });
    }

    fn select(&mut self, context: &EditorContext, index: usize, modifiers: egui::Modifiers) {
        let id = self.rows[index].id;
        let anchor = self.rows.iter().position(|row| Some(row.id) == self.anchor).filter(|_| modifiers.shift);
        self.seen = match anchor {
            Some(anchor) => self.rows[anchor.min(index)..=anchor.max(index)].iter().map(|row| row.id).collect(),
            None if modifiers.command => &context.selection ^ &BTreeSet::from([id]),
            None => [id].into(),
        };
        context.request_change(Change::Selection(self.seen.clone()));
        self.anchor = self.anchor.filter(|_| anchor.is_some()).or(Some(id));
    }

    /// Groups what is dropped on `target` under `parent`.
    fn take_drop(ui: &Ui, context: &EditorContext, target: &Response, parent: Option<Uuid>) {
        let Some(dragged) = target.dnd_hover_payload::<Regrouping>() else { return };
        // A row that is let go over itself must not fall through to the top level.
        let dropped = target.dnd_release_payload::<Regrouping>().is_some();
        if parent.is_some_and(|parent| dragged.0.contains(&parent)) {
            return;
        }
        if parent.is_some() {
            ui.painter().rect_stroke(target.rect, 3.0, (1.5, theme::WARNING), egui::StrokeKind::Inside);
        }
        // A child that is dragged along with its parent stays under it.
        let level = context.editor.level();
        let moves = |id: &&Uuid| {
            level
                .entity(**id)
                .is_some_and(|it| it.parent != parent && it.parent.is_none_or(|own| !dragged.0.contains(&own)))
        };
        let moved: Vec<_> = dragged.0.iter().filter(moves).copied().collect();
        if dropped && !moved.is_empty() {
            context
                .request_edit(Edit::Regroup { entity: Several::of(&moved), parent: parent.map(|id| id.to_string()) });
        }
    }

    fn name_field(&mut self, ui: &mut Ui, context: &EditorContext, rect: Rect) {
        let Some((id, name, started)) = &mut self.renaming else { return };
        let mut cell = ui.new_child(egui::UiBuilder::new().max_rect(rect));
        let field =
            TextEdit::singleline(name).id(egui::Id::unique("new name")).desired_width(f32::INFINITY).show(&mut cell);
        let response = field.response.response.clone().accessible_name("New name");
        if !std::mem::replace(started, true) {
            start_typing(ui, field);
        } else if !response.has_focus() {
            let unchanged = context.editor.level().entity(*id).is_none_or(|entity| entity.name == *name);
            if !unchanged && !ui.input(|input| input.key_pressed(Key::Escape)) {
                context.request_edit(Edit::Rename { entity: Some(id.to_string()), name: name.clone() });
            }
            self.renaming = None;
            ui.ctx().request_repaint();
        }
    }
}
