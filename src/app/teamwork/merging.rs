//! A merge in the window. It is applied at once, with mine at each conflict, and each choice is then a step of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align2, Color32, RichText, Ui};
use glam::{DVec3, Vec3Swizzles};

use crate::app::context::EditorContext;
use crate::app::task::Task;
use crate::app::theme;
use crate::app::tools::overlay::{CHOSEN, Overlay, draped};
use crate::app::tools::pointer::on_ground;
use crate::app::widgets::hint;
use crate::level::versioning::merge::{Choice, Conflict, Merged, merge};
use crate::level::{Fault, Level};
use crate::space::{Bounds, Pose};

/// By each conflict's key. Here ours is always mine.
type Choices = BTreeMap<String, Choice>;

struct Sides {
    levels: [Level; 3],
    /// Mine is the third, because the result must build on the file's areas.
    is_swapped: bool,
}

impl Sides {
    fn merge(&self, choices: &Choices) -> Result<Merged, Fault> {
        let choose = |conflict: &Conflict| match (
            choices.get(&conflict.key).copied().unwrap_or(Choice::Ours),
            self.is_swapped,
        ) {
            (Choice::Ours, true) => Choice::Theirs,
            (Choice::Theirs, true) => Choice::Ours,
            (choice, _) => choice,
        };
        merge(&self.levels[0], &self.levels[1], &self.levels[2], &choose)
    }
}

pub(crate) struct Merging {
    sides: Arc<Sides>,
    merged: Merged,
    choices: Choices,
    current: usize,
    task: Option<Task<Merged>>,
    /// The editor's level after each step, with the choices and the merge then, so that the panel follows undo.
    steps: Vec<(Level, Choices, Level)>,
}

impl Merging {
    fn of(sides: Sides) -> Result<Self, Fault> {
        Ok(Self {
            merged: sides.merge(&Choices::new())?,
            sides: sides.into(),
            choices: Choices::new(),
            current: 0,
            task: None,
            steps: Vec::new(),
        })
    }

    pub(crate) fn new(base: Level, mine: Level, theirs: Level) -> Result<Self, Fault> {
        Self::of(Sides { levels: [base, mine, theirs], is_swapped: false })
    }

    pub(crate) fn onto_file(base: Level, mine: Level, file: Level) -> Result<Self, Fault> {
        Self::of(Sides { levels: [base, file, mine], is_swapped: true })
    }

    fn mine(&self) -> &Level {
        &self.sides.levels[1 + usize::from(self.sides.is_swapped)]
    }

    fn note_step(&mut self, level: &Level) {
        self.steps.retain(|(known, ..)| !known.is_clone_of(level));
        self.steps.push((level.clone(), self.choices.clone(), self.merged.level.clone()));
    }

    fn choose(&mut self, ctx: &egui::Context, keys: Vec<String>, choice: Choice) {
        self.choices.extend(keys.into_iter().map(|key| (key, choice)));
        let sides = self.sides.clone();
        let choices = self.choices.clone();
        self.task = Some(Task::spawn(ctx, move |_| Ok(sides.merge(&choices)?)));
    }

    fn is_open(&self, conflict: &Conflict) -> bool {
        !self.choices.contains_key(&conflict.key)
    }

    pub(super) fn open_count(&self) -> usize {
        self.merged.conflicts.iter().filter(|conflict| self.is_open(conflict)).count()
    }

    fn cause_of(&self, conflict: &Conflict) -> String {
        let [first, second] = if self.sides.is_swapped { ["theirs ", "mine "] } else { ["mine ", "theirs "] };
        let cause = conflict.cause.replacen(", and theirs ", &format!(", and {second}"), 1);
        cause.strip_prefix("ours ").map_or(cause.clone(), |rest| format!("{first}{rest}"))
    }

    /// Makes the merge the next step, with my side at each conflict.
    pub(super) fn apply(&mut self, context: &mut EditorContext, name: &str) {
        self.note_step(&self.merged.level.clone());
        // Land hides props, and a conflict over one should be seen.
        context.settings.show_props |= self.merged.conflicts.iter().any(|conflict| conflict.outline.is_none());
        context.finish_ground_within(std::time::Duration::MAX);
        context.editor.step_to("Merge", self.merged.level.clone());
        context.follow_step();
        context.editor.resolve_scene_anew();
        self.merged.notes.iter().for_each(|note| context.log.warn(note));
        match self.open_count() {
            0 => context.log.tell(format!("Merged with {name}, with no conflict. Save to keep it")),
            count => context.log.warn(format!("Merged with {name}. Conflicts to resolve: {count}")),
        }
    }

    /// Follows undo and redo, and takes in a choice that has been worked out. Returns false once the merge is undone.
    ///
    /// A choice changes only what it changes in the merge, so edits made meanwhile stay.
    pub(super) fn keep_up(&mut self, context: &mut EditorContext) -> bool {
        let level = context.editor.level();
        let Some(task) = &self.task else {
            if let Some((_, choices, merged)) = self.steps.iter().find(|(known, ..)| known.is_clone_of(level)) {
                self.choices = choices.clone();
                self.merged.level = merged.clone();
            } else if level.is_clone_of(self.mine()) {
                context.log.tell("The merge was undone, with its conflicts");
                return false;
            }
            return true;
        };
        let Some(result) = task.finished() else { return true };
        self.task = None;
        context.end_gesture();
        context.finish_ground_within(std::time::Duration::MAX);
        let step = |new: Merged| {
            let old = std::mem::replace(&mut self.merged, new).level;
            Ok(merge(&old, context.editor.level(), &self.merged.level, &|_| Choice::Theirs)?)
        };
        match result.and_then(step) {
            Ok(Merged { level, .. }) if level.has_content_of(context.editor.level()) => {}
            Ok(Merged { level, .. }) => context.editor.step_to("Resolve Conflict", level),
            Err(error) => context.log.error(error),
        }
        self.note_step(context.editor.level());
        let open = self.merged.conflicts.iter().position(|conflict| self.is_open(conflict));
        self.current = open.unwrap_or(self.current);
        context.follow_step();
        true
    }

    /// Where a conflict's entity is, or was before one side deleted it.
    fn pose_of(&self, context: &EditorContext, conflict: &Conflict) -> Option<Pose> {
        let mut levels = [context.editor.level()].into_iter().chain(&self.sides.levels);
        levels.find_map(|level| Some(level.pose(level.entity(conflict.entity?)?)))
    }

    fn frame_conflict(&self, context: &mut EditorContext, conflict: &Conflict, aspect: f64) {
        let level = context.editor.drawn();
        let Some(pose) = self.pose_of(context, conflict) else { return };
        let [min, max] = conflict.outline.unwrap_or_default();
        let centre = pose.to_outer(DVec3::ZERO.with_xz((min + max) / 2.0));
        let centre = conflict.outline.and_then(|_| level.ground_under(centre)).unwrap_or(centre);
        context.camera.frame(Bounds::around(centre, DVec3::splat((max - min).max_element().max(12.0))), aspect);
    }

    /// Marks each conflict that is still open, with its number. The current one is the brightest.
    pub(super) fn paint_conflicts(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        let painter = overlay.painter;
        let shown = |(index, conflict): &(usize, &Conflict)| *index == self.current || self.is_open(conflict);
        for (index, conflict) in self.merged.conflicts.iter().enumerate().filter(shown).take(200) {
            let colour = if index == self.current { CHOSEN } else { theme::ERROR };
            let Some((id, pose)) = conflict.entity.zip(self.pose_of(context, conflict)) else { continue };
            let place = match conflict.outline.zip(overlay.on_terrain(context, id)) {
                Some(([min, max], (pen, terrain))) => {
                    let min = min - terrain.layout.spacing_m;
                    let max = max + terrain.layout.spacing_m;
                    pen.line(&draped(&terrain, &[min, max.with_y(min.y), max, min.with_y(max.y)]), 2.5, colour);
                    pen.place(on_ground(&terrain, min))
                }
                None => overlay.pen(pose).place(DVec3::ZERO),
            };
            if let Some(place) = place {
                painter.circle(place, 10.0, Color32::from_black_alpha(210), (2.0, colour));
                painter.text(place, Align2::CENTER_CENTER, index + 1, egui::FontId::proportional(12.0), Color32::WHITE);
            }
        }
    }

    /// Returns whether the panel stays open.
    pub(super) fn show(&mut self, ui: &mut Ui, context: &mut EditorContext, aspect: f64) -> bool {
        let count = self.merged.conflicts.len();
        let Some(conflict) = self.merged.conflicts.get(self.current.min(count.saturating_sub(1))).cloned() else {
            return false;
        };
        let ctx = ui.ctx().clone();
        let mut next = None;
        ui.horizontal(|ui| {
            ui.strong(format!("Conflict {} of {count}", self.current + 1));
            for (label, help, step) in [
                ("Previous", "Goes to the one before.", count - 1),
                ("Next", "Goes to the next one.", 1),
                ("Show", "Brings it into view.", 0),
            ] {
                next = next.or(ui.button(label).on_hover_text(help).clicked().then_some((self.current + step) % count));
            }
        });
        ui.add(egui::Label::new(RichText::new(&conflict.place).color(egui::Color32::WHITE)).wrap());
        hint(ui, &self.cause_of(&conflict));
        ui.horizontal(|ui| {
            let choices = [
                (Choice::Ours, "Keep mine", "Keeps your side here."),
                (Choice::Theirs, "Take theirs", "Takes the other side here."),
                (Choice::Add, "Add both", "Adds both changes of height, or keeps both features."),
            ];
            for (choice, label, help) in choices {
                let button = egui::Button::new(label)
                    .selected(self.choices.get(&conflict.key) == Some(&choice))
                    .min_size(egui::vec2(84.0, 26.0));
                let refusal = if self.task.is_some() {
                    "The last choice is being applied"
                } else {
                    "Only heights and new features can be added"
                };
                let button = ui.add_enabled(self.task.is_none() && (choice != Choice::Add || conflict.can_add), button);
                if button.on_hover_text(help).on_disabled_hover_text(refusal).clicked() {
                    self.choose(&ctx, vec![conflict.key.clone()], choice);
                }
            }
        });
        let open = self.open_count();
        let is_idle = self.task.is_none();
        let mut clicked = |label: String, help| {
            let button = ui.add_enabled(is_idle, egui::Button::new(label));
            button.on_hover_text(help).on_disabled_hover_text("The last choice is being applied").clicked()
        };
        if open > 1
            && clicked(format!("Take theirs for the {open} still open"), "Takes the other side at each, as one step.")
        {
            let rest = self.merged.conflicts.iter().filter(|conflict| self.is_open(conflict));
            self.choose(&ctx, rest.map(|conflict| conflict.key.clone()).collect(), Choice::Theirs);
        }
        let label = if open == 0 { "Done".into() } else { format!("Keep mine for the {open} still open") };
        let is_done = clicked(label, "Closes this panel.");
        ui.add_space(4.0);
        if let Some(index) = next {
            self.current = index;
            self.frame_conflict(context, &self.merged.conflicts[index], aspect);
        }
        !is_done
    }
}
