//! Compare With: the ground is tinted by how it differs from another version, and follows further edits.

use std::collections::BTreeMap;

use egui::{Color32, RichText, Ui};
use uuid::Uuid;

use crate::app::task::Task;
use crate::editor::Editor;
use crate::level::Level;
use crate::level::versioning::difference::{CUT, Difference, FILLED, PAINTED};
use crate::render::Tint;

type Findings = (Vec<String>, BTreeMap<Uuid, Tint>);

pub(crate) struct Comparing {
    name: String,
    /// `None` for the level as it was last saved, which each save renews.
    other: Option<Level>,
    /// The other and the level that the findings, or the task, are of.
    compared: Option<[Level; 2]>,
    task: Option<Task<Findings>>,
    findings: Findings,
}

impl Comparing {
    pub(crate) fn new(name: String, other: Option<Level>) -> Self {
        Self { name, other, compared: None, task: None, findings: (vec!["Comparing…".into()], BTreeMap::new()) }
    }

    pub(super) fn keep_up(&mut self, ctx: &egui::Context, editor: &Editor) {
        if let Some(result) = self.task.as_ref().and_then(Task::finished) {
            self.task = None;
            self.findings = result.unwrap_or_else(|error| (vec![error.to_string()], BTreeMap::new()));
        }
        let both = [self.other.as_ref().unwrap_or(editor.saved_level()), editor.settled_level()];
        let is_current = |then: &[Level; 2]| then.iter().zip(both).all(|(then, now)| then.is_clone_of(now));
        if self.task.is_none() && !self.compared.as_ref().is_some_and(is_current) {
            let [other, level] = self.compared.insert(both.map(Level::clone)).clone();
            self.task = Some(Task::spawn(ctx, move |_| {
                let other = other.aligned_with(&level)?;
                let difference = Difference::between(&other, &level);
                let tint = |&id: &Uuid| {
                    let (picture, corners) = difference.tint(id, &other, &level)?;
                    Some((id, Tint { picture: picture.into(), corners }))
                };
                Ok((difference.brief_lines(), level.terrains().keys().filter_map(tint).collect()))
            }));
        }
    }

    pub(super) fn tints(&self) -> BTreeMap<Uuid, Tint> {
        self.findings.1.clone()
    }

    /// Returns whether it stays open.
    pub(super) fn show(&self, ui: &mut Ui) -> bool {
        let stays = ui.horizontal(|ui| {
            let stays = !ui.button("Close").on_hover_text("Stops comparing.").clicked();
            ui.add(egui::Label::new(RichText::new(format!("Compared with {}", self.name)).strong()).truncate());
            stays
        });
        ui.horizontal(|ui| {
            for (words, [red, green, blue]) in [("higher", FILLED), ("lower", CUT), ("repainted", PAINTED)] {
                ui.colored_label(Color32::from_rgb(red, green, blue), words)
                    .on_hover_text("The tint of the ground in Land.");
            }
        });
        // The inspector beneath needs room too.
        let height = ((ui.ctx().content_rect().height() - 280.0) * 0.35).clamp(30.0, 220.0);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                self.findings
                    .0
                    .iter()
                    .for_each(|line| drop(ui.add(egui::Label::new(RichText::new(line).size(12.0)).wrap())));
            },
        );
        stays.inner
    }
}
