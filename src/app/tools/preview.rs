//! Generate, Erosion and Auto-Paint: each shows an entry on the ground while its form is filled in, and the camera
//! stays free. Apply keeps the entry in the stack, and Cancel drops it.

use std::cell::Cell;
use std::rc::Rc;

use egui::Ui;
use glam::DVec2;
use serde_json::json;

use super::overlay::{CHOSEN, Overlay, draped};
use super::pointer::{GroundLine, Pointer};
use super::{Drag, Hints, Tool, rules_form, setting_rows};
use crate::app::actions::{PreviewKind, ToolKind};
use crate::app::context::{EditorContext, OnRefusal};
use crate::app::task::show_progress;
use crate::app::theme;
use crate::app::widgets::{hint, row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::features::{AddFeature, FeatureRef};
use crate::level::typed_by;
use crate::terrain::generate::landform::Landform;
use crate::terrain::stack::features::{Feature, FeatureKind, FeatureParams, Length, SettingValue};

/// All that the form has to say.
#[derive(Clone, PartialEq)]
struct Wanted {
    params: FeatureParams,
    adds_sea: bool,
    /// The corners of the rectangle that erosion keeps to.
    region: Option<[DVec2; 2]>,
}

/// What Apply does to the stack.
enum Change {
    Add(Box<AddFeature>),
    /// Generate and Auto-Paint go on with the entry that is there.
    Set(FeatureRef),
}

struct Form {
    kind: FeatureKind,
    id: String,
    change: Change,
    wanted: Wanted,
    /// The last one that was handed over to be previewed.
    asked: Option<Wanted>,
}

pub(super) struct Preview {
    kind: PreviewKind,
    /// A level without a terrain has none.
    form: Option<Form>,
    /// A drag in the viewport sets it.
    region: Rc<Cell<Option<[DVec2; 2]>>>,
}

fn rectangle([min, max]: [DVec2; 2]) -> [DVec2; 4] {
    [min, max.with_y(min.y), max, min.with_y(max.y)]
}

impl Form {
    fn new(kind: FeatureKind, context: &EditorContext) -> Option<Self> {
        let (terrain, extension, _) = context.ground()?;
        let goes_on = |it: &&Feature| {
            it.kind == kind && kind != FeatureKind::Erosion && it.enabled && !it.locked && it.points.is_empty()
        };
        let (id, change, params) = match extension.features.iter().find(goes_on) {
            Some(entry) => (entry.id.clone(), Change::Set(FeatureRef::new(terrain, &entry.id)), entry.params.clone()),
            None => {
                let (id, edit) = context.new_entry(kind, kind.name())?;
                (id, Change::Add(edit.into()), kind.usual())
            }
        };
        let wanted = Wanted { params, adds_sea: extension.water.is_none(), region: None };
        let mut form = Self { kind, id, change, wanted, asked: None };
        if let Change::Add(_) = form.change {
            let ground = context.resident_ground()?;
            form.wanted.params.fit_to_layout(&ground.layout);
            let (rules, ragged) = match &extension.auto_paint {
                Some(last) => (last.rules.clone(), last.ragged),
                None => (rules_form::usual_rules(extension, &ground), 0.5),
            };
            let talus = Length((0.6 * ground.layout.spacing_m * 1e4).round() / 1e4);
            form.set(vec![("rules", rules.into()), ("ragged", ragged.into()), ("talus", talus.into())]);
        }
        Some(form)
    }

    /// It passes over the keys that its kind does not have.
    fn set(&mut self, changes: Vec<(&'static str, SettingValue)>) {
        if changes.is_empty() {
            return;
        }
        let mut stored = json!(self.wanted.params);
        for (key, value) in changes {
            stored[key] = json!(value);
        }
        if let Ok(params) = typed_by(self.kind, &stored) {
            self.wanted.params = params;
        }
    }

    fn is_island(&self) -> bool {
        matches!(&self.wanted.params, FeatureParams::Landform(land) if land.shape == Landform::Island)
    }

    fn edit(&self) -> Edit {
        let mut settings = Vec::from_iter(self.wanted.params.settings().into_iter().map(|it| (it.key, it.value)));
        settings.extend((self.is_island() && self.wanted.adds_sea).then(|| ("sea", true.into())));
        match &self.change {
            Change::Set(entry) => Edit::SetFeature(
                settings.into_iter().fold(entry.clone().set(), |edit, (key, value)| edit.setting(key, value)),
            ),
            Change::Add(edit) => {
                let mut edit = AddFeature::clone(edit);
                settings.extend((self.kind == FeatureKind::PaintRules).then(|| ("spare_paint", true.into())));
                if let Some(corners @ [min, max]) = self.wanted.region {
                    edit = edit.points(&rectangle(corners));
                    settings.push(("blend", Length(((max - min).min_element() / 8.0).round()).into()));
                }
                Edit::AddFeature(settings.into_iter().fold(edit, |edit, (key, value)| edit.setting(key, value)))
            }
        }
    }
}

impl Preview {
    pub(super) fn new(kind: PreviewKind, context: &EditorContext) -> Self {
        let entry = match kind {
            PreviewKind::Generate => FeatureKind::Landform,
            PreviewKind::Erode => FeatureKind::Erosion,
            PreviewKind::AutoPaint => FeatureKind::PaintRules,
        };
        Self { kind, form: Form::new(entry, context), region: Rc::default() }
    }
}

fn region_row(ui: &mut Ui, region: &Cell<Option<[DVec2; 2]>>) {
    row(ui, "Where", "Drag a rectangle on the ground to erode only that.", |ui| match region.get() {
        Some([min, max]) => {
            ui.label(format!("{:.0} x {:.0} m", max.x - min.x, max.y - min.y));
            if ui.button("Everywhere").on_hover_text("Drops the region.").clicked() {
                region.set(None);
            }
        }
        None => drop(ui.label("Everywhere, or drag a region")),
    });
}

impl Tool for Preview {
    fn press(&mut self, context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
        let hit = pointer.current_ground(context).filter(|_| self.kind == PreviewKind::Erode)?;
        Some(Box::new(RegionDrag { line: GroundLine::from(context, hit), region: self.region.clone() }))
    }

    fn options(&mut self, ui: &mut Ui, context: &mut EditorContext) {
        let Some(form) = &mut self.form else { return };
        ui.heading(ToolKind::Preview(self.kind).spec().label.trim_end_matches('…'));
        egui::ScrollArea::vertical().max_height(ui.available_height() - 120.0).show(ui, |ui| {
            form.set(setting_rows::show(ui, context, &form.wanted.params.settings()));
            if form.is_island() {
                ui.checkbox(&mut form.wanted.adds_sea, "Add the sea").on_hover_text("Sets the water level to 0.");
            }
            if self.kind == PreviewKind::Erode {
                region_row(ui, &self.region);
            }
        });
        form.wanted.region = self.region.get();
        let verb = if let Change::Add(_) = form.change { "adds" } else { "changes" };
        hint(ui, &format!("Apply {verb} {:?} in the stack, where it can be changed later. Hand work stays.", form.id));
        ui.add_space(8.0);

        let failure = context.edits.failure().map(ToString::to_string);
        let buttons = ui.horizontal(|ui| {
            let button = |label| egui::Button::new(label).min_size(egui::vec2(84.0, 26.0));
            let apply = ui.add_enabled(failure.is_none(), button("Apply").fill(theme::ACCENT));
            let apply = apply.on_hover_text("Keeps the result, as one undo step.");
            let apply = apply.on_disabled_hover_text(failure.as_deref().unwrap_or_default());
            let cancel = ui.add(button("Cancel")).on_hover_text("Stops, and leaves the ground as it was.");
            (apply.clicked(), cancel.clicked())
        });
        let (is_applying, is_cancelled) = buttons.inner;
        if is_cancelled {
            context.cancel_preview();
            return ui.ctx().request_repaint();
        }
        if form.asked.as_ref() != Some(&form.wanted) {
            form.asked = Some(form.wanted.clone());
            context.preview(vec![form.edit()], OnRefusal::Withdraw);
            ui.ctx().request_repaint();
        }
        if let Some(failure) = context.edits.failure() {
            ui.add(egui::Label::new(egui::RichText::new(failure.to_string()).color(theme::ERROR)).wrap());
        } else if is_applying {
            context.end_gesture();
            context.put_down_tool();
            ui.ctx().request_repaint();
        } else if let Some((_, progress, _)) = context.edits.running() {
            show_progress(ui, progress);
        } else {
            hint(ui, "This is a preview. Look around it as usual.");
        }
    }

    fn hints(&self, _: &EditorContext, _: &Overlay<'_>) -> Hints {
        Hints::until_escape("Preview: choose Apply to keep it")
    }

    fn paint(&self, context: &EditorContext, overlay: &Overlay<'_>) {
        if let Some((region, id)) = self.region.get().zip(context.terrain())
            && let Some((pen, terrain)) = overlay.on_terrain(context, id)
        {
            pen.line(&draped(&terrain, &rectangle(region)), 2.0, CHOSEN);
        }
    }

    fn escape(&mut self, context: &mut EditorContext) {
        context.cancel_preview();
    }
}

struct RegionDrag {
    line: GroundLine,
    region: Rc<Cell<Option<[DVec2; 2]>>>,
}

impl Drag for RegionDrag {
    fn move_to(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        self.line.pull_to(context, pointer);
        if pointer.has_moved {
            let [from, to] = self.line.ends.map(|end| (end * 100.0).round() / 100.0);
            self.region.set(Some([from.min(to), from.max(to)]));
        }
    }

    /// The gesture is the preview's, and goes on.
    fn end(&mut self, _: &mut EditorContext) {}

    fn cancel(&mut self, _: &mut EditorContext) {}
}
