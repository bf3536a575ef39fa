//! The dialogs that bring ground in, reshape it and send it out, and what they share.

mod export;
mod import;
mod mask;
mod project;
mod reshape;
mod splat;

use egui::{Color32, ColorImage, RichText, TextureHandle, Ui, vec2};
use glam::DVec3;

use crate::app::theme;
use crate::app::widgets::{number_field, row};
use crate::grid::Grid;
use crate::storage::heightmap::Report;
use crate::storage::masks::Mask;

pub(crate) use export::Exporting;
pub(crate) use import::Importing;
pub(crate) use mask::Masking;
pub(crate) use project::ExportingProject;
pub(crate) use reshape::Reshaping;
pub(crate) use splat::Splatting;

const PREVIEW_POINTS: f32 = 300.0;

/// Shaded relief from the north-west, tinted by height. The slopes are stretched to be seen at any scale.
fn relief(heights: &Grid<f32>) -> ColorImage {
    let size = (heights.size.as_dvec2() * (512.0 / f64::from(heights.size.max_element())))
        .round()
        .as_ivec2()
        .max(glam::IVec2::splat(2));
    let small = heights.resampled(size, heights.step_to(size));
    let [low, high] = heights.range();
    let span = (high - low).max(1e-6);
    let shaded = Grid::from_fn(size, |at| {
        let gradient = small.gradient(at, glam::DVec2::splat(f64::from(span) / 60.0));
        let light =
            DVec3::new(-gradient.x, 1.0, -gradient.y).normalize().dot(DVec3::new(-0.5, 0.7, -0.5)).max(0.0) as f32;
        let tint = glam::vec3(0.2, 0.36, 0.16).lerp(glam::vec3(0.9, 0.82, 0.68), (small.at(at) - low) / span)
            * (0.08 + light * light * 1.2);
        Color32::from(egui::Rgba::from_rgb(tint.x, tint.y, tint.z))
    });
    ColorImage::new([size.x as usize, size.y as usize], shaded.samples)
}

/// A mask in greys, with `shown` applied to each share.
fn mask_picture(ui: &Ui, mask: &Mask, side: i32, shown: impl Fn(f32) -> f32) -> TextureHandle {
    let size = glam::IVec2::splat(side);
    let small = mask.nearest(size, mask.step_to(size)).grid();
    let pixels = small.samples.iter().map(|&share| Color32::from_gray((shown(share) * 255.0) as u8));
    ui.ctx().load_texture("mask", ColorImage::new([side as usize; 2], pixels.collect()), Default::default())
}

/// A square with the picture fitted into it. Returns the picture's own part.
fn preview(ui: &mut Ui, picture: Option<&TextureHandle>) -> egui::Response {
    let side = PREVIEW_POINTS.min(ui.ctx().content_rect().height() - 260.0);
    let (square, _) = ui.allocate_exact_size(vec2(side, side), egui::Sense::hover());
    ui.painter().rect_filled(square, 4.0, theme::CHROME);
    let fitted = picture.map_or(square, |picture| {
        egui::Rect::from_center_size(
            square.center(),
            picture.resolution_vec2() * side / picture.resolution_vec2().max_elem(),
        )
    });
    if let Some(picture) = picture {
        egui::Image::new(picture).paint_at(ui, fitted);
    }
    ui.interact(fitted, ui.scope_id().with("preview"), egui::Sense::drag()).accessible_name("Preview")
}

/// Messages name the command line's flags, and the dialogs have these controls for them.
const CONTROLS: [(&str, &str); 13] = [
    ("--byte-order", "Byte order"),
    ("--cell", "Cell size"),
    ("--channel", "Channel"),
    ("--encoding", "Encoding"),
    ("--height-scale", "Height scale"),
    ("--props", "With props"),
    ("--range", "Range"),
    ("--raw-size", "Raw size"),
    ("--resample", "Resample"),
    ("--simplify", "Simplify"),
    ("--smooth-steps", "Smooth steps"),
    ("--spacing", "Spacing"),
    ("--tile", "Tiles"),
];

fn naming_controls(text: &str) -> String {
    let rename = |word: &str| {
        let flag = word.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '-');
        let control = CONTROLS.iter().find(|(known, _)| *known == flag);
        control.map_or_else(|| word.to_owned(), |(_, label)| word.replace(flag, label))
    };
    text.split_inclusive(char::is_whitespace).map(rename).collect()
}

pub(super) fn words(ui: &mut Ui, text: &str, colour: Color32) {
    let text = naming_controls(text);
    ui.add(egui::Label::new(RichText::new(text).size(12.5).color(colour)).wrap().selectable(true));
}

fn show_report(ui: &mut Ui, report: &Report, colour: Color32) {
    report.notes.iter().for_each(|note| words(ui, note, colour));
    report.warnings.iter().for_each(|warning| words(ui, warning, theme::WARNING));
}

/// Numbers that apply only when ticked.
fn optional<const N: usize>(
    ui: &mut Ui,
    [label, help]: [&str; 2],
    value: &mut Option<[f64; N]>,
    usual: [f64; N],
    least: f64,
) {
    row(ui, label, help, |ui| {
        let mut on = value.is_some();
        if ui.add(egui::Checkbox::without_text(&mut on)).accessible_name(label).on_hover_text(help).changed() {
            *value = on.then_some(usual);
        }
        for (index, number) in value.iter_mut().flatten().enumerate() {
            let field = number_field(number, least..=1e6).min_size(vec2(72.0, 0.0));
            ui.add(field).accessible_name(format!("{label} {}", index + 1)).on_hover_text(help);
        }
    });
}

fn optional_number(ui: &mut Ui, texts: [&str; 2], value: &mut Option<f64>, usual: f64, least: f64) {
    let mut list = value.map(|number| [number]);
    optional(ui, texts, &mut list, [usual], least);
    *value = list.map(|[number]| number);
}

fn one_of<T: PartialEq + Copy>(ui: &mut Ui, [label, help]: [&str; 2], value: &mut T, choices: &[(T, &str)]) {
    row(ui, label, help, |ui| {
        let shown = choices.iter().find(|(choice, _)| choice == value).map_or("", |(_, name)| name);
        let list =
            egui::ComboBox::from_id_salt(label).selected_text(shown).width(175.0).height(320.0).show_ui(ui, |ui| {
                choices.iter().for_each(|&(choice, name)| drop(ui.selectable_value(value, choice, name)));
            });
        list.response.accessible_name(label).on_hover_text(help);
    });
}

#[test]
fn messages_name_controls_in_place_of_flags_and_leave_paths_alone() {
    assert_eq!(
        naming_controls("a--cell.png: give --cell, or --range 0,9"),
        "a--cell.png: give Cell size, or Range 0,9"
    );
}
