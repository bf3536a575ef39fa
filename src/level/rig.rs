//! Building rigs out of entities, and posing them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde_json::json;
use uuid::Uuid;

use super::joint::{Joint, JointKind};
use super::schema::new_component;
use super::{Entity, Fault, Level, Role};
use crate::space::Pose;

impl Entity {
    pub(crate) fn needs_joint(&self) -> Result<&Joint, Fault> {
        self.joint.as_ref().ok_or_else(|| Fault::at(&self.name, "has no Joint"))
    }

    /// This entity with its present pose as its rest pose. A hinge or a slide keeps the stops that it had.
    pub(crate) fn resting_as_posed(&self) -> Result<Self, Fault> {
        let joint = self.needs_joint()?;
        let mut rested = self.resting_at(self.transform.pose)?;
        let stops = [
            (JointKind::Hinge, ["hinge_min_rad", "hinge_max_rad"]),
            (JointKind::Prismatic, ["linear_min_m", "linear_max_m"]),
        ];
        if let Some((_, [min, max])) = stops.into_iter().find(|(kind, _)| *kind == joint.kind) {
            let [low, high] = joint.freedoms[0].range.map(|end| end - joint.values(self.transform.pose)[0]);
            rested = rested.with_fields("Joint", &json!({min: low, max: high}).into())?;
        }
        rested.posed(rested.needs_joint()?.pose(&[]))
    }

    pub(crate) fn resting_at(&self, rest: Pose) -> Result<Self, Fault> {
        self.with_pose_in("Joint", ["rest_translation", "rest_rotation"], self.needs_joint()?.rest, rest)
    }
}

impl Level {
    /// The joint rests where the part is now.
    pub(crate) fn add_joint(&mut self, entity: &Entity, kind: JointKind) -> Result<(), Fault> {
        if entity.joint.is_some() || entity.role == Role::World || entity.is_group() {
            return Err(Fault::at(&entity.name, "already has a Joint, or cannot take one"));
        }
        let jointed = entity.edited(|json| {
            if let Some(list) = json.list_mut("components") {
                list.push(new_component("Joint", json!({"kind": kind})));
            }
            Ok(())
        })?;
        let local = self.frame_of(&jointed).relative(self.pose(entity));
        self.put(jointed.posed(local)?.resting_at(local)?)
    }

    /// The part stays where it is now.
    pub(crate) fn remove_joint(&mut self, entity: &Entity) -> Result<(), Fault> {
        entity.needs_joint()?;
        let freed = entity.edited(|json| {
            if let Some(list) = json.list_mut("components") {
                list.retain(|it| it["type"].text() != Some("Joint"));
            }
            Ok(())
        })?;
        if !freed.can_be_parent() && self.children_of(Some(entity.id)).next().is_some() {
            return Err(Fault::at(
                &entity.name,
                "would have only a Transform, which the engine refuses in a parent; move its children first",
            ));
        }
        self.put(freed.posed(self.pose(entity))?)
    }

    /// The topmost joint of the rig that `entity` is in, or the entity itself if it has no joint.
    pub(crate) fn rig_root<'a>(&'a self, entity: &'a Arc<Entity>) -> &'a Arc<Entity> {
        self.lineage(entity).take_while(|link| link.joint.is_some()).last().unwrap_or(entity)
    }

    /// Mirrors the joints from `entity` down, across the YZ plane of its rig's root. Each gives its
    /// pose to the joint named for the other side, or else to itself. With `swap` that side gives
    /// its own in return.
    pub(crate) fn mirror_pose(&mut self, entity: &Arc<Entity>, swap: bool) -> Result<(), Fault> {
        entity.needs_joint()?;
        let before = self.clone();
        let root = self.rig_root(entity).id;
        let rig = before.with_descendants([root]);
        let by_name: HashMap<_, _> =
            rig.iter().filter(|part| part.joint.is_some()).map(|part| (part.name.as_str(), part)).collect();
        for part in before.with_descendants([entity.id]).iter().filter(|part| part.joint.is_some()) {
            let twin = other_side(&part.name).and_then(|name| by_name.get(name.as_str()).copied()).unwrap_or(part);
            for (from, to) in [(part, twin), (twin, part)].into_iter().take(if swap { 2 } else { 1 }) {
                self.put(to.posed(before.mirrored(from, to, root)?)?)?;
            }
        }
        Ok(())
    }

    /// The local pose of `to` that mirrors that of `from`.
    fn mirrored(&self, from: &Arc<Entity>, to: &Arc<Entity>, root: Uuid) -> Result<Pose, Fault> {
        let at_rest = |entity| {
            let links = self.lineage(entity).take_while(|link| link.id != root).filter_map(|link| link.joint.as_ref());
            links.fold(DQuat::IDENTITY, |below, joint| joint.rest.rotation * below)
        };
        let source = from.needs_joint()?;
        let target = to.needs_joint()?;
        let into_root = at_rest(from);
        let out_of_root = at_rest(to).inverse();
        let reflect = |vector: DVec3| out_of_root * (into_root * vector * DVec3::new(-1.0, 1.0, 1.0));
        let Pose { position, rotation } = source.rest.relative(from.transform.pose);
        // A mirror also reverses the sense of a turn.
        let turn = DQuat::from_vec4((-reflect(rotation.xyz())).extend(rotation.w));
        let posed = |rotation| target.rest.carry(Pose { position: reflect(position), rotation });
        let miss = |rotation: DQuat| target.clamp(posed(rotation)).rotation.angle_between(posed(rotation).rotation);
        // Some rigs give both elbows the same axis and limits. They bend by as much, the way that they can.
        let backward = target.kind == JointKind::Hinge && miss(turn.inverse()) + 1e-6 < miss(turn);
        Ok(target.clamp(posed(if backward { turn.inverse() } else { turn })))
    }
}

/// "Elbow.L" for "Elbow.R", and likewise with `_l`, "Left" and "left".
pub(crate) fn other_side(name: &str) -> Option<String> {
    let swap = |word: &str, pairs: &[[&'static str; 2]]| {
        pairs.iter().find_map(|&[a, b]| if word == a { Some(b) } else { (word == b).then_some(a) })
    };
    let words = name.split_inclusive(|letter: char| !letter.is_alphabetic()).map(|piece| {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphabetic());
        swap(word, &[["L", "R"], ["l", "r"]]).map_or_else(|| piece.to_owned(), |other| piece.replacen(word, other, 1))
    });
    let spelled_out = [("Left", "Right"), ("Right", "Left"), ("left", "right"), ("right", "left")]
        .map(|(a, b)| name.replacen(a, b, 1));
    [words.collect::<String>()].into_iter().chain(spelled_out).find(|other| other != name)
}
