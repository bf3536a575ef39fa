//! Land's uses of the left button other than a dabbing brush and selecting.

use egui::Pos2;
use glam::{DVec2, Vec3Swizzles};
use uuid::Uuid;

use super::brush::aim;
use super::handles::PointDrag;
use super::{Drag, Viewport};
use crate::app::context::EditorContext;
use crate::app::land::ActiveTool;
use crate::editor::ops::command::Command;
use crate::editor::ops::erode::Region;
use crate::editor::ops::growth::AddArea;
use crate::editor::settings::Workspace;
use crate::level::{GroundHit, Level};
use crate::space::Ray;
use crate::terrain::stream::areas::AreaKey;
use crate::tools::stroke::BrushKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Ruler,
    Region,
    Placed(BrushKind),
}

/// A drag from one place on the ground to another, traced on the ground as it was at the press.
pub(super) struct Pull {
    pub purpose: Purpose,
    ground: Level,
    pub terrain: Uuid,
    pub ends: [DVec2; 2],
    /// Whether the level has yet to show these ends.
    stale: bool,
}

impl Viewport {
    /// `None` leaves the press to the brush or the selection.
    pub(super) fn press_in_land(
        &mut self,
        context: &mut EditorContext,
        place: Pos2,
        is_double: bool,
    ) -> Option<Option<Drag>> {
        if context.settings.mode != Workspace::Land {
            return None;
        }
        let hit = self.ground_at(context, place);
        if hit.is_none() && context.brush().is_some() {
            // The press may be on an unreadable area, which is drawn as a hole.
            let Ray { from, direction } = self.ray(context, place);
            if let Err(fault) = context.editor.apply(&Command::Ray { terrain: None, from, dir: direction }) {
                context.log.warn(format!("The stroke was cancelled: {fault}"));
                return Some(None);
            }
        }
        let own_hit = hit.filter(|hit| Some(hit.terrain) == context.terrain());
        let pull = |context: &EditorContext, purpose, hit: Option<GroundHit>| {
            let (ground, hit) = (context.editor.drawn().into_owned(), hit?);
            let ends = [aim(&ground, &context.settings, hit); 2];
            Some(Drag::Pull(Box::new(Pull { purpose, ground, terrain: hit.terrain, ends, stale: true })))
        };
        let picks = context.brush() == Some(BrushKind::SetHeight) && self.modifiers.command;
        Some(match (context.hand(), context.brush()) {
            _ if context.land.work.is_some() => pull(context, Purpose::Region, own_hit),
            (Some(ActiveTool::AddArea), _) => {
                let terrain = context.terrain().map(|id| id.to_string());
                let pointed = own_hit
                    .zip(context.ground())
                    .map(|(hit, (.., ground))| AreaKey::of(ground.layout.to_grid(hit.local.xz()).floor().as_ivec2()));
                match (self.modifiers.shift, pointed, self.area_to_add(context, place)) {
                    (true, Some(area), _) => drop(context.run(&Command::RemoveArea(AddArea { terrain, area }))),
                    (false, _, Some(area)) if context.run(&Command::AddArea(AddArea { terrain, area })) => {
                        context.log.note(format!(
                            "Added area {:?}. The ground is saved in a .areas folder beside the level",
                            area.0
                        ))
                    }
                    (false, _, None) if !is_double => context.log.warn("Click where there is no ground yet"),
                    _ => {}
                }
                None
            }
            (Some(ActiveTool::Ruler(_)), _) => pull(context, Purpose::Ruler, hit),
            (Some(ActiveTool::Extending), _) if is_double || self.closes_outline(context, place) => {
                context.land.hand.take().and(None)
            }
            (Some(ActiveTool::Drawing(..) | ActiveTool::Extending), _) if own_hit.is_none() => {
                context.log.warn("A point must be on the terrain");
                None
            }
            (Some(ActiveTool::Drawing(..) | ActiveTool::Extending), _) => {
                let at = own_hit.map(|hit| aim(context.editor.level(), &context.settings, hit));
                at.into_iter().filter(|_| !is_double).for_each(|at| context.add_point(at));
                None
            }
            (None, Some(BrushKind::Scatter)) if self.modifiers.command => {
                let command = own_hit.map(|hit| Command::ConvertScatter(context.convert_command(Some(hit.local.xz()))));
                command.iter().for_each(|command| context.run_scatter(command));
                None
            }
            (hand, _) if hand.is_some() || picks => {
                if let Some(hit) = hit {
                    (context.settings.own.brush.height_m, context.land.hand) =
                        ((hit.local.y * 1e3).round() / 1e3, None);
                }
                None
            }
            (_, Some(kind)) if kind.is_placed() && context.filter().terrain => {
                pull(context, Purpose::Placed(kind), hit)
            }
            (_, Some(_)) => return None,
            (_, None) => {
                match PointDrag::begin(context, self.screen(context), self.inside(place), self.modifiers.shift) {
                    Some(drag) => drag.map(|drag| Drag::Point(Box::new(drag))),
                    None => return context.land.feature.take().and(None),
                }
            }
        })
    }

    /// Whether a click is on the first corner of the polygon that is being drawn.
    fn closes_outline(&self, context: &EditorContext, place: Pos2) -> bool {
        let under = super::handles::grip_at(context, self.screen(context), self.inside(place));
        under.is_some_and(|(feature, grip, _)| grip == super::handles::Grip::Point(0) && !feature.kind.is_path())
    }

    pub(super) fn pull_to(&mut self, context: &EditorContext, place: Pos2) {
        let ray = self.ray(context, place);
        if let Some((_, Drag::Pull(pull))) = &mut self.drag
            && let Some(hit) = pull.ground.ray_on_terrain(pull.terrain, ray)
        {
            let at = aim(&pull.ground, &context.settings, hit);
            pull.stale |= std::mem::replace(&mut pull.ends[1], at) != at;
        }
    }

    /// Brings the level up to the pointer. Once a frame is enough, since each showing starts afresh.
    pub(super) fn show_land_drag(&mut self, context: &mut EditorContext) {
        let screen = self.screen(context);
        let pull = match &mut self.drag {
            Some((_, Drag::Point(drag))) => return drag.show(context, screen).unwrap_or_default(),
            Some((_, Drag::Pull(pull))) if pull.stale => pull,
            _ => return,
        };
        pull.stale = false;
        let [from, to] = pull.ends;
        match pull.purpose {
            Purpose::Ruler => {
                let ends = pull.ground.terrain_entity(pull.terrain).ok().map(|(entity, terrain)| {
                    pull.ends.map(|at| pull.ground.pose(entity).to_outer(super::handles::on_ground(terrain, at)))
                });
                context.land.hand = Some(ActiveTool::Ruler(ends.filter(|ends| ends[0].xz() != ends[1].xz())));
            }
            Purpose::Region if self.has_moved => context
                .land
                .work
                .iter_mut()
                .for_each(|work| work.set_region(Region { min: from.min(to), max: from.max(to) })),
            Purpose::Placed(kind) if kind == BrushKind::Stamp || self.has_moved => {
                let points = if kind == BrushKind::Stamp { vec![to] } else { vec![from, to] };
                let draw = Command::Draw {
                    terrain: pull.terrain,
                    brush: context.brush_of(kind, self.modifiers.shift),
                    points,
                };
                context.editor.preview(&[draw]).unwrap_or_else(|fault| context.log.warn(fault));
            }
            Purpose::Region | Purpose::Placed(_) => {}
        }
    }
}
