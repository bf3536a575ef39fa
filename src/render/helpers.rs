//! The marks that an editor draws and a game does not: icons, joints and selection outlines.

use std::f64::consts::TAU;

use glam::DVec3;

use super::View;
use super::icons::Icon;
use super::lines::{Ink, Line, Lines};
use crate::editor::settings::Workspace;
use crate::editor::stage::{Actor, Stage};
use crate::level::{Level, Role};

const SELECTED: Ink = [255, 170, 50, 255];
const BONE: Ink = [110, 220, 255, 230];

pub(super) fn lines(level: &Level, stage: &Stage, view: &View) -> Vec<Line> {
    let mut lines = Lines::new(view);
    for actor in stage.shown(view.filter()) {
        let (entity, selected) = (&actor.entity, view.selection.contains(&actor.entity.id));
        if view.settings.mode == Workspace::Character {
            if view.settings.joints && (view.settings.all_joints || selected) {
                joint(&mut lines, level, actor, if selected { SELECTED } else { BONE });
            }
        } else if actor.body.is_none() && entity.role != Role::Terrain {
            let ink = if entity.light.is_some() { [255, 226, 130, 255] } else { [200, 225, 255, 255] };
            lines.icon(actor.pose.position, Icon::of(entity), if selected { SELECTED } else { ink });
        }
    }
    lines.list
}

fn joint(lines: &mut Lines<'_>, level: &Level, actor: &Actor, ink: Ink) {
    let parent = actor.entity.parent.and_then(|id| level.entity(id)).filter(|parent| parent.role == Role::Character);
    if let Some(parent) = parent {
        lines.path([level.pose(parent).position, actor.pose.position], BONE, 1.5);
    }
    lines.dot(actor.pose.position, ink, 7.0);
    lines.arc(actor.pose.position, DVec3::Y, DVec3::X * 0.03, [0.0, TAU], ink, 1.0);
}
