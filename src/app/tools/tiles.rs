//! A grid of named thumbnails to choose from.

use crate::app::widgets::load_picture;
use crate::assets::model::Texture;
use egui::{Color32, Rect, Sense, Stroke, TextureHandle, Ui, pos2, vec2};
use std::sync::{Arc, OnceLock};

use crate::app::theme;

const LEAST_SIDE: f32 = 54.0;
const GAP: f32 = 4.0;
const NAME_HEIGHT: f32 = 15.0;
/// More rows than this scroll.
const MOST_ROWS: f32 = 3.4;

pub(crate) struct Tile<'a> {
    pub name: String,
    pub help: &'a str,
    pub picture: Option<TextureHandle>,
    pub backdrop: Color32,
}

impl Tile<'_> {
    pub(crate) fn show(self, ui: &mut Ui, label: &str, side: f32, is_chosen: bool) -> egui::Response {
        let (rect, response) = ui.allocate_exact_size(vec2(side, side + NAME_HEIGHT), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, label));
        let square = Rect::from_min_size(rect.min, vec2(side, side)).shrink(1.0);
        let painter = ui.painter_at(rect);
        painter.rect_filled(square, 0.0, self.backdrop);
        if let Some(picture) = self.picture {
            let fitted = Rect::from_center_size(
                square.center(),
                picture.resolution_vec2() * square.width() / picture.resolution_vec2().max_elem(),
            );
            painter.image(picture.id(), fitted, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        let edge = if is_chosen {
            Stroke::new(2.0, Color32::WHITE)
        } else {
            Stroke::new(1.0, if response.hovered() { theme::MUTED } else { Color32::BLACK })
        };
        painter.rect_stroke(square, 1.0, edge, egui::StrokeKind::Middle);
        let colour = if is_chosen { Color32::WHITE } else { theme::MUTED };
        let mut name =
            egui::text::LayoutJob::simple_singleline(self.name, egui::TextStyle::Small.resolve(ui.style()), colour);
        name.wrap = egui::text::TextWrapping::truncate_at_width(side);
        let name = painter.layout_job(name);
        painter.galley(pos2(rect.center().x - name.size().x / 2.0, square.bottom() + 2.0), name, colour);
        response.on_hover_text(self.help)
    }
}

/// A thumbnail that is drawn in the background when it is first asked for.
pub(crate) fn drawn_once(
    ui: &Ui,
    key: impl std::hash::Hash + std::fmt::Debug,
    draw: impl FnOnce() -> Option<Texture> + Send + 'static,
) -> Option<TextureHandle> {
    let start = || {
        let slot = Arc::new(OnceLock::new());
        let (filled, ctx) = (slot.clone(), ui.ctx().clone());
        std::thread::spawn(move || {
            let picture = draw()?;
            filled.get_or_init(|| load_picture(&ctx, &picture));
            ctx.request_repaint();
            Some(())
        });
        slot
    };
    let id = egui::Id::unique(key);
    let slot = ui.data(|data| data.get_temp::<Arc<OnceLock<TextureHandle>>>(id)).unwrap_or_else(start);
    ui.data_mut(|data| data.insert_temp(id, slot.clone()));
    slot.get().cloned()
}

/// A few rows of tiles. `tile` is given the length of a side.
pub(crate) fn show<T>(ui: &mut Ui, items: &[T], tile: impl FnMut(&mut Ui, &T, f32)) {
    show_within(ui, items, None, tile);
}

/// As [`show`], at a given height if there is one. Only the rows in view are laid out.
pub(crate) fn show_within<T>(ui: &mut Ui, items: &[T], height: Option<f32>, mut tile: impl FnMut(&mut Ui, &T, f32)) {
    let width = ui.available_width() - 10.0;
    let columns = ((width + GAP) / (LEAST_SIDE + GAP)).floor().max(1.0);
    let side = ((width + GAP) / columns - GAP).floor();
    let rows = Vec::from_iter(items.chunks(columns as usize));
    let height = height.unwrap_or((side + NAME_HEIGHT + GAP) * (rows.len() as f32).min(MOST_ROWS));
    let area =
        egui::ScrollArea::vertical().id_salt("shelf").auto_shrink(false).max_height(height).min_scrolled_height(height);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        area.show_rows(ui, side + NAME_HEIGHT, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                ui.horizontal(|ui| row.iter().for_each(|item| tile(ui, item, side)));
            }
        });
    });
}
