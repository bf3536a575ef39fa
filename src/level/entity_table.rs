//! A level's entities, with their indexes by id, by name and by parent.
//!
//! Every index is persistent, so a clone costs nothing and a write costs by the logarithm of the entity count. An
//! entity's *rank* gives its order in the file. Ranks may have gaps.

use std::sync::Arc;

use rpds::{HashTrieMapSync, RedBlackTreeSetSync};
use uuid::Uuid;

use super::entity::Entity;
use super::rank_map::RankMap;

#[derive(Clone, Default)]
pub(super) struct EntityTable {
    by_rank: RankMap<Entity>,
    ranks: HashTrieMapSync<Uuid, u64>,
    /// The entities of each name. No set is empty.
    names: HashTrieMapSync<String, RedBlackTreeSetSync<Uuid>>,
    /// Each entity's parent and its own rank.
    children: RedBlackTreeSetSync<(Option<Uuid>, u64)>,
}

impl EntityTable {
    pub(super) fn len(&self) -> usize {
        self.by_rank.len()
    }

    /// Every entity, in the file's order.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<Entity>> {
        self.by_rank.values()
    }

    pub(super) fn rank_of(&self, id: Uuid) -> Option<u64> {
        self.ranks.get(&id).copied()
    }

    /// The rank that the next new entity gets.
    pub(super) fn next_rank(&self) -> u64 {
        self.by_rank.end()
    }

    pub(super) fn get(&self, id: Uuid) -> Option<&Arc<Entity>> {
        self.by_rank.get(self.rank_of(id)?)
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Arc<Entity>> + use<'_> {
        self.names.get(name).into_iter().flatten().filter_map(|&id| self.get(id))
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    fn forget_name(&mut self, entity: &Entity) {
        match self.names.get(&entity.name).map(|namesakes| namesakes.remove(&entity.id)) {
            Some(others) if !others.is_empty() => self.names.insert_mut(entity.name.clone(), others),
            _ => {
                self.names.remove_mut(&entity.name);
            }
        }
    }

    /// The entities directly under `parent`, in the file's order.
    pub(super) fn children_of(&self, parent: Option<Uuid>) -> impl Iterator<Item = &Arc<Entity>> {
        self.children.range((parent, 0)..=(parent, u64::MAX)).filter_map(|&(_, rank)| self.by_rank.get(rank))
    }

    /// Replaces the entity with the same id in its place, or else adds this one last.
    pub(super) fn put(&mut self, entity: Arc<Entity>) {
        let rank = self.rank_of(entity.id).unwrap_or_else(|| self.next_rank());
        let old = self.by_rank.get(rank).cloned();
        let old = old.as_deref();
        if old.is_none() {
            self.ranks.insert_mut(entity.id, rank);
        }
        if old.is_none_or(|old| old.name != entity.name) {
            if let Some(old) = old {
                self.forget_name(old);
            }
            let namesakes = self.names.get(&entity.name).cloned().unwrap_or_default();
            self.names.insert_mut(entity.name.clone(), namesakes.insert(entity.id));
        }
        if old.is_none_or(|old| old.parent != entity.parent) {
            if let Some(old) = old {
                self.children.remove_mut(&(old.parent, rank));
            }
            self.children.insert_mut((entity.parent, rank));
        }
        self.by_rank.insert(rank, entity);
    }

    /// Takes one entity out. Its children go on naming it as their parent.
    pub(super) fn remove(&mut self, id: Uuid) -> Option<Arc<Entity>> {
        let rank = self.rank_of(id)?;
        let entity = self.by_rank.get(rank)?.clone();
        self.by_rank.remove(rank);
        self.ranks.remove_mut(&id);
        self.forget_name(&entity);
        self.children.remove_mut(&(entity.parent, rank));
        Some(entity)
    }

    /// Gives every entity a new rank, in the order of `key`.
    pub(super) fn sort_by_key(&mut self, key: impl Fn(&Entity) -> usize) {
        let mut all: Vec<_> = self.iter().cloned().collect();
        all.sort_by_key(|entity| key(entity));
        *self = Self::default();
        for entity in all {
            self.put(entity);
        }
    }

    /// Whether the two are clones with no write in between.
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        self.by_rank.is_clone_of(&other.by_rank)
    }

    /// Each entity that was put, removed or given another rank between the two tables, once. It is lazy, and costs
    /// by what it yields if the two descend from one table.
    pub(super) fn changed_since<'a>(&'a self, older: &'a Self) -> impl Iterator<Item = Uuid> {
        self.by_rank.unshared(&older.by_rank).flat_map(|[new, old]| {
            let removed = old.filter(|old| self.rank_of(old.id).is_none());
            new.into_iter().chain(removed).map(|entity| entity.id)
        })
    }

    /// Whether the two hold the same JSON in the same order. It stops at the first difference.
    pub(super) fn has_content_of(&self, other: &Self) -> bool {
        if self.len() != other.len() {
            return false;
        }
        let mut is_renumbered = false;
        for id in self.changed_since(other) {
            match (self.get(id), other.get(id)) {
                (Some(ours), Some(theirs)) if Arc::ptr_eq(ours, theirs) || ours.json() == theirs.json() => {}
                _ => return false,
            }
            is_renumbered |= self.rank_of(id) != other.rank_of(id);
        }
        !is_renumbered || self.iter().zip(other.iter()).all(|(ours, theirs)| ours.id == theirs.id)
    }
}
