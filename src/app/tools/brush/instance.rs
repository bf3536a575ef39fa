//! The Scatter tool's Single mode: one instance is selected, dragged, turned, sized or deleted.

use egui::Ui;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::actions::Action;
use crate::app::context::{EditorContext, OnRefusal};
use crate::app::controls::text_button;
use crate::app::tools::overlay::{CHOSEN, Overlay, draped, ring};
use crate::app::tools::pointer::{Pointer, on_ground};
use crate::app::tools::{Drag, Hints};
use crate::app::widgets::{hint, number_row};
use crate::editor::ops::edit::Edit;
use crate::editor::ops::instances::{InstanceRef, SetInstance};
use crate::terrain::scatter::SIZE_RANGE;
use crate::tools::scatter::instance_on_ray;

/// It is dragged by the ground under the pointer.
struct InstanceDrag {
    from: InstanceRef,
    /// From the ground that was first under the pointer to the instance.
    grip: Option<DVec2>,
}

pub(super) fn press(context: &mut EditorContext, pointer: &Pointer) -> Option<Box<dyn Drag>> {
    let id = context.terrain()?;
    let ground = pointer.current_ground(context).map(|hit| hit.local);
    let found = {
        let level = context.editor.drawn();
        let (entity, terrain) = level.terrain_entity(id).ok()?;
        instance_on_ray(terrain, level.pose(entity).ray_to_local(pointer.ray()), ground)
    };
    context.settings.own.show_scatter = true;
    context.instance = found.map(|(model, at)| InstanceRef { terrain: Some(id.to_string()), model: Some(model), at });
    Some(Box::new(InstanceDrag { from: context.instance.clone()?, grip: None }))
}

impl Drag for InstanceDrag {
    fn update(&mut self, context: &mut EditorContext, pointer: &Pointer) {
        let Some(under) = pointer.current_ground(context).map(|hit| hit.local.xz()) else { return };
        // One that is taken by its crown has far ground behind it, and goes to the pointer itself.
        let to = under
            + *self
                .grip
                .get_or_insert(Some(self.from.at - under).filter(|grip| grip.length() < 3.0).unwrap_or_default());
        if pointer.has_moved {
            let edit = Edit::SetInstance(SetInstance { to: Some(to), ..self.from.clone().set() });
            context.preview(vec![edit], OnRefusal::Ignore);
            context.instance = Some(InstanceRef { at: to, ..self.from.clone() });
        }
    }

    fn cancel(&mut self, context: &mut EditorContext) {
        context.cancel_gesture();
        context.instance = Some(self.from.clone());
    }
}

pub(super) fn hints(context: &EditorContext) -> Hints {
    let advice = context.chosen_instance().is_none().then(|| "Click a plant or a rock".into());
    Hints { controls: "Drag: move    Delete: remove    Escape: back to the brush".into(), advice, aside: None }
}

pub(super) fn paint(context: &EditorContext, overlay: &Overlay<'_>) -> Option<()> {
    let (named, species, instance) = context.chosen_instance()?;
    let (pen, terrain) = overlay.on_terrain(context, context.terrain()?)?;
    let size = f64::from(instance.size) / 1e3;
    let foot = on_ground(&terrain, named.at);
    pen.line(&draped(&terrain, &ring(named.at, species.radius * size)), 2.0, CHOSEN);
    pen.line(&[foot, foot + DVec3::Y * species.height * size], 2.0, CHOSEN);
    Some(())
}

pub(super) fn show(ui: &mut Ui, context: &mut EditorContext) {
    let Some((named, species, instance)) = context.chosen_instance() else {
        return hint(ui, "Click an instance to select it.");
    };
    ui.label(&species.name);
    let stored = [f64::from(instance.size) / 1e3, (f64::from(instance.turn) * 360.0 / 256.0).round()];
    let [mut size, mut turn] = stored;
    number_row(ui, "Size", "1 is the model's own.", &mut size, SIZE_RANGE, "");
    number_row(ui, "Turn", "Its heading.", &mut turn, 0.0..=360.0, "°");
    if [size, turn] != stored {
        let edit = Edit::SetInstance(SetInstance { size: Some(size), turn: Some(turn), ..named.clone().set() });
        context.edit_field(ui, ui.scope_id().with("instance"), vec![edit]);
    }
    text_button(ui, context, Action::Delete, 0.0);
}
