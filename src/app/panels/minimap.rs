//! The minimap: the current terrain from above, as it is stored, with the camera on it.

use crate::app::actions::Switch;
use crate::app::controls::menu_item;
use egui::{Color32, ColorImage, Pos2, Rect, Sense, Shape, TextureHandle, TextureOptions, Ui, vec2};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, dvec2};

use crate::app::actions::Action;
use crate::app::context::EditorContext;
use crate::app::context::streaming::AreaState;
use crate::app::theme;
use crate::grid::{Layout, SampleRect};
use crate::space::Pose;
use crate::terrain::Terrain;
use crate::terrain::query::minimap::{MinimapCache, at_level};

const HELP: &str = "Click or drag to go there. The wheel zooms.";
const LONGEST_SIDE: f32 = 190.0;

/// The picture of one zoom level.
struct MinimapTexture {
    texture: TextureHandle,
    level: usize,
    size: IVec2,
    colours: Vec<[f32; 3]>,
}

#[derive(Default)]
pub(crate) struct Minimap {
    cache: Option<MinimapCache>,
    picture: Option<MinimapTexture>,
    /// How many times it is doubled.
    zoom: f64,
    /// What is in the middle, in the terrain's own metres. It follows the camera, except during a drag.
    centre: DVec2,
}

impl Minimap {
    /// Returns where the user wants the eye to go.
    pub(crate) fn show(&mut self, ui: &mut Ui, context: &EditorContext, aspect: f64) -> Option<DVec3> {
        let (id, whole) = context.terrain().zip(context.resident_ground())?;
        // A streamed terrain is shown from its coarse stand-in.
        let mapped = whole.resident.as_ref().map_or(Some(&whole), |resident| resident.far.as_deref());
        let layout = mapped.unwrap_or(&whole).layout;
        let level = context.editor.level();
        let [first, last] = layout.bounds_m();
        let size_m = layout.extent_m();
        let frame = level.entity(id).map(|entity| level.pose(entity)).unwrap_or_default();
        let side = ui.available_width();
        let (room, response) = ui.allocate_exact_size(vec2(side, side.min(LONGEST_SIDE)), Sense::click_and_drag());
        response.context_menu(|ui| {
            [Action::ExportMinimap, Action::Toggle(Switch::Minimap)]
                .into_iter()
                .for_each(|it| menu_item(ui, context, it))
        });
        if response.hovered() {
            let most = (f64::from(layout.quads.max_element()) / 32.0).log2().max(0.0);
            self.zoom = (self.zoom + f64::from(ui.input(|input| input.smooth_scroll_delta.y)) / 100.0).clamp(0.0, most);
        }
        let room_size = dvec2(room.width().into(), room.height().into()).max(DVec2::ONE);
        let per_metre = (room_size / size_m).min_element() * self.zoom.exp2();
        if !response.is_pointer_button_down_on() && !response.clicked() {
            let slack = ((size_m - room_size / per_metre) / 2.0).max(DVec2::ZERO);
            self.centre = frame
                .to_local(looked_at(context))
                .xz()
                .clamp((first + last) / 2.0 - slack, (first + last) / 2.0 + slack);
        }
        let centre = self.centre;
        let on_map = |at: DVec2| room.center() + egui::Vec2::from(((at - centre) * per_metre).as_vec2().to_array());
        // egui also gives us a click that lands just outside, and that one is the viewport's.
        let held = response.interact_pointer_pos().filter(|&pointer| room.contains(pointer) || response.dragged());
        let eye = held.and_then(|pointer| {
            let gap = pointer - room.center();
            eye_over(context, frame, layout.clamp(centre + dvec2(gap.x.into(), gap.y.into()) / per_metre))
        });

        let painter = ui.painter_at(room);
        painter.rect_filled(room, 3.0, theme::CHROME);
        let pixels_per_sample = per_metre * layout.spacing_m * f64::from(ui.pixels_per_point());
        let place_of = |layout: &Layout, cells: SampleRect| {
            Rect::from_two_pos(on_map(layout.position(cells.min)), on_map(layout.position(cells.max)))
        };
        if let Some(picture) = mapped.and_then(|terrain| self.catch_up(ui, context, terrain, pixels_per_sample)) {
            let parts =
                whole.resident.as_ref().map(|resident| &resident.far_parts[..]).filter(|parts| !parts.is_empty());
            for &part in parts.unwrap_or(&[layout.cells]) {
                painter.image(picture.texture.id(), place_of(&layout, part), covered(picture, part), Color32::WHITE);
            }
        }
        if whole.is_streamed() && context.settings.own.show_areas {
            let state_of = context.area_states(id, &whole);
            for (key, state) in
                whole.all_areas().into_iter().map(|key| (key, state_of(key))).filter(|it| it.1 != AreaState::Stored)
            {
                painter.rect_filled(
                    place_of(&whole.layout, whole.cells_in(key)).shrink(0.5),
                    0.0,
                    state.colour().gamma_multiply(0.35),
                );
            }
        }
        paint_camera(&painter, context, aspect, |point| on_map(frame.to_local(point).xz()));
        response.accessible_name("Minimap picture").on_hover_text(HELP);
        eye
    }

    /// Uploads only what has changed, at the coarsest level that has a texel for each pixel.
    fn catch_up(
        &mut self,
        ui: &Ui,
        context: &EditorContext,
        terrain: &Terrain,
        pixels_per_sample: f64,
    ) -> Option<&MinimapTexture> {
        let materials = context.scene().instance(context.terrain()?)?.materials();
        let colours: Vec<[f32; 3]> = materials.iter().map(|material| material.known_colour().into()).collect();
        let cache = self.cache.get_or_insert_with(|| MinimapCache::new(terrain));
        let changes = cache.update(terrain);
        let (level, size) = cache.sizes().enumerate().take(1 + (-pixels_per_sample.log2()).max(0.0) as usize).last()?;
        let image = |rect: SampleRect| {
            let pixels = cache.picture(level, rect, &colours);
            ColorImage::from_rgba_premultiplied(rect.size().to_array().map(|side| side as usize), pixels.as_flattened())
        };
        let all = SampleRect { min: IVec2::ZERO, max: size };
        match self
            .picture
            .as_mut()
            .filter(|picture| (picture.level, picture.size) == (level, size) && picture.colours == colours)
        {
            // Shading reads one texel further.
            Some(picture) => {
                changes.into_iter().map(|rect| at_level(rect, level).grown(1).within(all)).for_each(|rect| {
                    picture.texture.set_partial(
                        rect.min.to_array().map(|at| at as usize),
                        image(rect),
                        TextureOptions::LINEAR,
                    )
                })
            }
            None => {
                let texture = ui.ctx().load_texture("minimap", image(all), TextureOptions::LINEAR);
                self.picture = Some(MinimapTexture { texture, level, size, colours });
            }
        }
        self.picture.as_ref()
    }
}

/// The part of a picture that shows some cells.
fn covered(picture: &MinimapTexture, cells: SampleRect) -> Rect {
    let share = |sample: IVec2| {
        Pos2::from(((sample.as_vec2() + 0.5) / (picture.size * (1 << picture.level)).as_vec2()).to_array())
    };
    Rect::from_min_max(share(cells.min), share(cells.max))
}

/// The drawn ground in the middle of the view, or else that under the eye.
fn looked_at(context: &EditorContext) -> DVec3 {
    let level = context.editor.drawn();
    let camera = context.camera;
    let ahead = level.ray_on_ground(camera.ray(DVec2::splat(0.5), DVec2::ONE)).map(|hit| hit.point);
    ahead.or_else(|| level.ground_under(camera.eye)).unwrap_or(camera.pivot())
}

/// Where the eye must be to look at a place. It keeps its direction and its distance, and stays out of the ground.
fn eye_over(context: &EditorContext, frame: Pose, at: DVec2) -> Option<DVec3> {
    let level = context.editor.drawn();
    let from = looked_at(context);
    let to = level.ground_under(frame.to_outer(DVec3::ZERO.with_xz(at)))?;
    let eye = context.camera.eye + to - from;
    let floor = level.ground_under(eye).filter(|_| !context.camera.top_down).map_or(f64::MIN, |ground| ground.y + 1.7);
    Some(eye.with_y(eye.y.max(floor)))
}

/// A wedge from the eye and a ring on what it looks at, or from above the rectangle that is in view.
fn paint_camera(painter: &egui::Painter, context: &EditorContext, aspect: f64, on_map: impl Fn(DVec3) -> Pos2) {
    let camera = context.camera;
    let room = painter.clip_rect().shrink(4.0);
    let ink = Color32::from_rgb(255, 214, 90);
    if camera.top_down {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|it| DVec2::from(it) * dvec2(aspect, 1.0));
        let outline = corners.map(|corner| on_map(camera.ray(corner, dvec2(aspect, 1.0)).from));
        painter.add(Shape::closed_line(outline.into(), (1.5, ink)));
        return;
    }
    let eye = on_map(camera.eye).max(room.min).min(room.max);
    let half = (aspect * 0.577).atan();
    let seen = on_map(looked_at(context)).max(room.min).min(room.max);
    let reach = eye.distance(seen).clamp(10.0, 26.0);
    painter.extend(Shape::dashed_line(&[eye, seen], (1.0, ink), 3.0, 3.0));
    painter.circle_stroke(seen, 4.0, (1.5, ink));
    let edge = |turn: f64| {
        let way = glam::DQuat::from_rotation_y(camera.yaw + turn * half) * DVec3::NEG_Z * camera.distance_m;
        eye + (on_map(camera.eye + way) - on_map(camera.eye)).normalized() * reach
    };
    let wedge = [eye].into_iter().chain([1.0, 0.5, 0.0, -0.5, -1.0].map(edge)).collect();
    painter.add(Shape::convex_polygon(wedge, ink.gamma_multiply(0.15), (1.0, ink)));
    painter.circle(eye, 3.5, ink, (1.0, Color32::BLACK));
}
