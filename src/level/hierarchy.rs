//! Parents and children: walking the tree of entities, checking it, and the poses that joints hand down.
//!
//! Only a Joint makes a Transform relative to the parent. Any other is in the scene frame, even in a rigid group.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use uuid::Uuid;

use super::entity::entity_place;
use super::{Entity, Fault, Level};
use crate::space::Pose;

impl Level {
    /// The entities directly under `parent`, or those at the top level, in the file's order.
    pub(crate) fn children_of(&self, parent: Option<Uuid>) -> impl Iterator<Item = &Arc<Entity>> {
        self.entities.children_of(parent)
    }

    /// The entity, its parent, and so on up.
    pub(crate) fn lineage<'a>(&'a self, entity: &'a Arc<Entity>) -> impl Iterator<Item = &'a Arc<Entity>> {
        std::iter::successors(Some(entity), |entity| self.entity(entity.parent?))
    }

    /// Everything under an entity, depth first. It is lazy.
    fn descendants(&self, id: Uuid) -> impl Iterator<Item = &Arc<Entity>> {
        let mut path = vec![self.children_of(Some(id))];
        std::iter::from_fn(move || {
            loop {
                if let Some(child) = path.last_mut()?.next() {
                    path.push(self.children_of(Some(child.id)));
                    return Some(child);
                }
                path.pop();
            }
        })
    }

    /// Whether `entity` is `ancestor` or lies under it.
    pub(super) fn is_within(&self, entity: &Arc<Entity>, ancestor: Uuid) -> bool {
        // The way up to the ancestor cannot have more steps than the ancestor has descendants. Walking both at
        // once therefore costs by the smaller of the entity's depth and the ancestor's subtree.
        let mut way_up = self.lineage(entity).skip(1).zip(self.descendants(ancestor));
        entity.id == ancestor || way_up.any(|(above, _)| above.id == ancestor)
    }

    /// These entities and everything under them, in the file's order.
    pub(crate) fn with_descendants(&self, ids: impl IntoIterator<Item = Uuid>) -> Vec<Arc<Entity>> {
        let mut by_rank = BTreeMap::new();
        let mut waiting: Vec<_> = ids.into_iter().filter_map(|id| self.entity(id)).collect();
        while let Some(entity) = waiting.pop() {
            if by_rank.insert(self.rank_of(entity.id), entity.clone()).is_none() {
                waiting.extend(self.children_of(Some(entity.id)));
            }
        }
        by_rank.into_values().collect()
    }

    /// Checks the way from each of `starts` up to the top: every parent exists and can be one, and there is no cycle.
    /// A walk ends early at an entity for which `is_known_good` holds.
    pub(super) fn check_parents<'a>(
        &'a self,
        starts: impl Iterator<Item = &'a Arc<Entity>>,
        is_known_good: impl Fn(Uuid) -> bool,
    ) -> Result<(), Fault> {
        // For each entity, the first walk that passed it.
        let mut passed: HashMap<Uuid, usize> = HashMap::new();
        for (walk, mut entity) in starts.enumerate() {
            while let Some(parent) = entity.parent.filter(|_| !is_known_good(entity.id)) {
                let refuse = |cause: String| {
                    let place = entity_place(self.rank_of(entity.id).unwrap_or_default() as usize, entity.json());
                    Err(Fault::at("parent_uuid", cause).inside(place))
                };
                match passed.get(&entity.id) {
                    Some(&earlier) if earlier == walk => return refuse("leads back to this entity, in a cycle".into()),
                    Some(_) => break,
                    None => passed.insert(entity.id, walk),
                };
                entity = match self.entity(parent) {
                    Some(parent) if parent.can_be_parent() => parent,
                    Some(parent) => {
                        let name = &parent.name;
                        return refuse(format!("{name:?} has only a Transform, and the engine refuses it as a parent"));
                    }
                    None => return refuse(format!("{parent} is not in the level")),
                };
            }
        }
        Ok(())
    }

    /// The parent whose pose moves `entity`, which it has only if it has a Joint.
    pub(super) fn carrier(&self, entity: &Entity) -> Option<&Entity> {
        entity.joint.as_ref().and(entity.parent).and_then(|id| self.entity(id)).map(Arc::as_ref)
    }

    /// The entity, and each one above it whose pose moves it.
    pub(crate) fn carriers<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a Entity> {
        std::iter::successors(Some(entity), |link| self.carrier(link))
    }

    /// The pose of the frame that an entity's Transform is in.
    pub(crate) fn frame_of(&self, entity: &Entity) -> Pose {
        self.carrier(entity).map(|carrier| self.pose(carrier)).unwrap_or_default()
    }

    /// Where an entity stands in the scene frame.
    pub(crate) fn pose(&self, entity: &Entity) -> Pose {
        self.memoized_pose(entity, &mut HashMap::new())
    }

    /// Returns [`Self::pose`] as a function for many entities, which takes linear time however deep the rigs are.
    pub(crate) fn poses(&self) -> impl FnMut(&Entity) -> Pose {
        let mut known = HashMap::new();
        move |entity| self.memoized_pose(entity, &mut known)
    }

    fn memoized_pose(&self, entity: &Entity, known: &mut HashMap<Uuid, Pose>) -> Pose {
        let mut top = entity;
        let mut chain = Vec::new();
        while let Some(carrier) = self.carrier(top).filter(|_| !known.contains_key(&top.id)) {
            chain.push(std::mem::replace(&mut top, carrier));
        }
        let top_pose = known.get(&top.id).copied().unwrap_or(top.transform.pose);
        chain
            .into_iter()
            .rfold(top_pose, |outer, link| *known.entry(link.id).or_insert(outer.carry(link.transform.pose)))
    }
}
