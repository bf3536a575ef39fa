use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::channel;

use glam::{DVec2, IVec2};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;
use uuid::Uuid;

use super::heightfield::Reshape;
use super::schema::new_component;
use super::{Entity, Level, Role, TerrainPlan};
use crate::jobs::{Cancelled, Job};
use crate::property_test::check;

#[derive(Clone, Debug)]
enum Step {
    Add,
    Rename(Index),
    Regroup(Index, Option<Index>),
    Remove(Index),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        3 => Just(Step::Add),
        1 => any::<Index>().prop_map(Step::Rename),
        4 => any::<(Index, Option<Index>)>().prop_map(|(entity, parent)| Step::Regroup(entity, parent)),
        1 => any::<Index>().prop_map(Step::Remove),
    ];
    prop::collection::vec(step, 0..30)
}

fn take(level: &mut Level, step: Step) {
    let all: Vec<_> = level.entities().filter(|entity| entity.role != Role::World).cloned().collect();
    match step {
        Step::Rename(index) if !all.is_empty() => {
            let renamed = index.get(&all).with(json!({"name": level.fresh_name("Renamed")}));
            level.put(renamed.unwrap()).unwrap();
        }
        Step::Regroup(index, parent) if !all.is_empty() => {
            let entity = index.get(&all);
            let parent = parent.map(|index| index.get(&all));
            let is_cycle = parent.is_some_and(|parent| level.lineage(parent).any(|above| above.id == entity.id));
            assert_eq!(level.regroup(entity, parent).is_err(), is_cycle);
        }
        Step::Remove(index) if !all.is_empty() => level.remove([index.get(&all).id]).unwrap(),
        _ => {
            let components = ["Transform", "Camera"].map(|name| new_component(name, json!({})));
            level.put(Entity::new("Camera", None, components.into()).unwrap()).unwrap();
        }
    }
}

fn ids<'a>(entities: impl Iterator<Item = &'a Arc<Entity>>) -> Vec<Uuid> {
    entities.map(|entity| entity.id).collect()
}

#[test]
fn the_indexes_answer_what_a_search_of_all_entities_does() {
    check(100, (steps(), steps()), |(first, second)| {
        let mut level = Level::new("Indexed").unwrap();
        let [old, new] = [first, second].map(|steps| {
            for step in steps {
                take(&mut level, step);
            }
            level.clone()
        });
        for parent in new.entities().map(|entity| Some(entity.id)).chain([None]) {
            assert_eq!(ids(new.children_of(parent)), ids(new.entities().filter(|entity| entity.parent == parent)));
        }
        for entity in old.entities().chain(new.entities()) {
            let mut namesakes = ids(new.entities().filter(|other| other.name == entity.name));
            namesakes.sort();
            assert_eq!(new.fresh_name(&entity.name) == entity.name, namesakes.is_empty());
            assert_eq!(ids(new.named(&entity.name)), namesakes);
        }
        for top in new.entities() {
            let under = new.entities().filter(|entity| new.lineage(entity).any(|above| above.id == top.id));
            assert_eq!(ids(new.with_descendants([top.id]).iter()), ids(under));
        }
        let is_put_anew = |id: &Uuid| old.entity(*id).map(Arc::as_ptr) != new.entity(*id).map(Arc::as_ptr);
        let expected: BTreeSet<_> = ids(old.entities().chain(new.entities())).into_iter().filter(is_put_anew).collect();
        for mut changed in [new.changed_entities(&old), old.changed_entities(&new)] {
            changed.sort();
            assert!(changed.iter().eq(&expected));
        }
    });
}

#[test]
fn a_cancelled_job_stops_in_the_middle_of_a_reshape() {
    let mut level = Level::with_terrain("Cancelled", TerrainPlan::default()).unwrap();
    let (id, _, terrain) = level.find_terrain(None).unwrap();
    let finer =
        Reshape { size: IVec2::splat(1025), step: DVec2::splat(0.5), ..Reshape::of(terrain.layout.rect(), 0.5) };
    let (start, started) = channel();
    let job = Job::spawn(
        || {},
        move |_| {
            started.recv().unwrap();
            level.reshape(id, &finer).is_ok()
        },
    );
    job.progress().cancel();
    start.send(()).unwrap();
    assert_eq!(job.wait(), Err(Cancelled.into()));
}
