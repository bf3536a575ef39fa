//! A merge in the window. It is applied at once, with mine at each conflict, and each choice is then a step of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{RichText, Ui};
use glam::{DVec3, Vec3Swizzles};

use crate::app::context::EditorContext;
use crate::app::task::Task;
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

    pub(super) fn new(base: Level, mine: Level, theirs: Level) -> Result<Self, Fault> {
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
        let (sides, choices) = (self.sides.clone(), self.choices.clone());
        self.task = Some(Task::spawn(ctx, move || sides.merge(&choices)));
    }

    fn is_open(&self, conflict: &Conflict) -> bool {
        !self.choices.contains_key(&conflict.key)
    }

    fn open_count(&self) -> usize {
        self.merged.conflicts.iter().filter(|conflict| self.is_open(conflict)).count()
    }

    fn cause_of(&self, conflict: &Conflict) -> String {
        let [first, second] = if self.sides.is_swapped { ["theirs ", "mine "] } else { ["mine ", "theirs "] };
        let cause = conflict.cause.replacen(", and theirs ", &format!(", and {second}"), 1);
        cause.strip_prefix("ours ").map_or(cause.clone(), |rest| format!("{first}{rest}"))
    }
}

impl EditorContext {
    pub(crate) fn take_merge(&mut self, mut merging: Merging, name: &str) {
        merging.note_step(&merging.merged.level.clone());
        // Land hides props, and a conflict over one should be seen.
        self.settings.show_props |= merging.merged.conflicts.iter().any(|conflict| conflict.outline.is_none());
        self.editor.step_to("Merge", merging.merged.level.clone());
        self.selection.retain(|&id| merging.merged.level.entity(id).is_some());
        self.restage();
        merging.merged.notes.iter().for_each(|note| self.log.warn(note));
        match merging.open_count() {
            0 => self.log.tell(format!("Merged with {name}, with no conflict. Save to keep it")),
            count => self.log.warn(format!("Merged with {name}. Conflicts to resolve: {count}")),
        }
        self.teamwork.merging = Some(merging).filter(|merging| merging.open_count() > 0);
    }

    /// A choice changes only what it changes in the merge, so edits made meanwhile stay.
    pub(super) fn poll_merge(&mut self) {
        let Some(merging) = &mut self.teamwork.merging else { return };
        let level = self.editor.level();
        match merging.steps.iter().find(|(known, ..)| known.is_clone_of(level)) {
            _ if merging.task.is_some() => {}
            Some((_, choices, merged)) => (merging.choices, merging.merged.level) = (choices.clone(), merged.clone()),
            None if level.is_clone_of(merging.mine()) => {
                self.teamwork.merging = None;
                return self.log.tell("The merge was undone, with its conflicts");
            }
            None => {}
        }
        let Some(result) = merging.task.as_ref().and_then(Task::finished) else { return };
        merging.task = None;
        self.editor.end_gesture();
        let step = |new: Merged| {
            let old = std::mem::replace(&mut merging.merged, new).level;
            merge(&old, self.editor.level(), &merging.merged.level, &|_| Choice::Theirs)
                .map_err(|fault| fault.to_string())
        };
        match result.and_then(step) {
            Ok(Merged { level, .. }) if level.has_content_of(self.editor.level()) => {}
            Ok(Merged { level, .. }) => self.editor.step_to("Resolve Conflict", level),
            Err(error) => self.log.error(error),
        }
        merging.note_step(self.editor.level());
        let open = merging.merged.conflicts.iter().position(|conflict| merging.is_open(conflict));
        merging.current = open.unwrap_or(merging.current);
        self.selection.retain(|&id| self.editor.level().entity(id).is_some());
    }

    /// Each with its number, and whether it is the one in hand.
    pub(crate) fn open_conflicts(&self) -> Vec<(usize, &Conflict, bool)> {
        let Some(merging) = &self.teamwork.merging else { return Vec::new() };
        let all = merging
            .merged
            .conflicts
            .iter()
            .enumerate()
            .map(|(index, conflict)| (index + 1, conflict, index == merging.current));
        all.filter(|(_, conflict, is_current)| *is_current || merging.is_open(conflict)).collect()
    }

    /// Where a conflict's entity is, or was before one side deleted it.
    pub(crate) fn pose_of_conflict(&self, conflict: &Conflict) -> Option<Pose> {
        let mut levels =
            [self.editor.level()].into_iter().chain(self.teamwork.merging.iter().flat_map(|it| &it.sides.levels));
        levels.find_map(|level| Some(level.pose(level.entity(conflict.entity?)?)))
    }

    pub(crate) fn warn_of_open_conflicts(&mut self) {
        if let Some(count) = self.teamwork.merging.as_ref().map(Merging::open_count).filter(|&count| count > 0) {
            self.log.warn(format!("It was saved with your side of the conflicts that are still open: {count}"));
        }
    }

    fn frame_conflict(&mut self, conflict: &Conflict, aspect: f64) {
        let level = self.editor.drawn();
        let Some(pose) = self.pose_of_conflict(conflict) else { return };
        let [min, max] = conflict.outline.unwrap_or_default();
        let centre = pose.to_outer(DVec3::ZERO.with_xz((min + max) / 2.0));
        let centre = conflict.outline.and_then(|_| level.ground_under(centre)).unwrap_or(centre);
        self.camera.frame(Bounds::around(centre, DVec3::splat((max - min).max_element().max(12.0))), aspect);
    }
}

pub(super) fn show(ui: &mut Ui, context: &mut EditorContext, aspect: f64) {
    let Some(mut merging) = context.teamwork.merging.take() else { return };
    let count = merging.merged.conflicts.len();
    let Some(conflict) = merging.merged.conflicts.get(merging.current.min(count.saturating_sub(1))).cloned() else {
        return;
    };
    let (ctx, mut next) = (ui.ctx().clone(), None);
    ui.horizontal(|ui| {
        ui.strong(format!("Conflict {} of {count}", merging.current + 1));
        for (label, help, step) in [
            ("Previous", "Goes to the one before.", count - 1),
            ("Next", "Goes to the next one.", 1),
            ("Show", "Brings it into view.", 0),
        ] {
            next = next.or(ui.button(label).on_hover_text(help).clicked().then_some((merging.current + step) % count));
        }
    });
    ui.add(egui::Label::new(RichText::new(&conflict.place).color(egui::Color32::WHITE)).wrap());
    hint(ui, &merging.cause_of(&conflict));
    ui.horizontal(|ui| {
        let choices = [
            (Choice::Ours, "Keep mine", "Keeps your side here."),
            (Choice::Theirs, "Take theirs", "Takes the other side here."),
            (Choice::Add, "Add both", "Adds both changes of height, or keeps both features."),
        ];
        for (choice, label, help) in choices {
            let button = egui::Button::new(label)
                .selected(merging.choices.get(&conflict.key) == Some(&choice))
                .min_size(egui::vec2(84.0, 26.0));
            let refusal = if merging.task.is_some() {
                "The last choice is being applied"
            } else {
                "Only heights and new features can be added"
            };
            let button = ui.add_enabled(merging.task.is_none() && (choice != Choice::Add || conflict.can_add), button);
            if button.on_hover_text(help).on_disabled_hover_text(refusal).clicked() {
                merging.choose(&ctx, vec![conflict.key.clone()], choice);
            }
        }
    });
    let (open, is_idle) = (merging.open_count(), merging.task.is_none());
    let mut clicked = |label: String, help| {
        let button = ui.add_enabled(is_idle, egui::Button::new(label));
        button.on_hover_text(help).on_disabled_hover_text("The last choice is being applied").clicked()
    };
    if open > 1
        && clicked(format!("Take theirs for the {open} still open"), "Takes the other side at each, as one step.")
    {
        let rest = merging.merged.conflicts.iter().filter(|conflict| merging.is_open(conflict));
        merging.choose(&ctx, rest.map(|conflict| conflict.key.clone()).collect(), Choice::Theirs);
    }
    let label = if open == 0 { "Done".into() } else { format!("Keep mine for the {open} still open") };
    let is_done = clicked(label, "Closes this panel.");
    ui.add_space(4.0);
    merging.current = next.unwrap_or(merging.current);
    let shown = next.map(|index| merging.merged.conflicts[index].clone());
    context.teamwork.merging = Some(merging).filter(|_| !is_done);
    shown.inspect(|conflict| context.frame_conflict(conflict, aspect));
}
