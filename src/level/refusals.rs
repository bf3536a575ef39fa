//! Asks the engine's rules about a whole entity, or about a level's settings.

use super::rules::engine::{of_component, of_world};
use super::schema::Component;
use super::{Entity, Fault, Level};

impl Entity {
    /// Why the engine would refuse a level with this entity in it.
    pub(crate) fn engine_refusals(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        // The first component after the Transform makes the entity. Only a Joint or a PlayerStart can be added to it.
        let mut maker = None;
        for component in self.components() {
            let name = component["type"].text().unwrap_or_default();
            let Some(known) = Component::named(name) else {
                faults.push(Fault::at(name, "is not a component type that the engine knows"));
                continue;
            };
            if let Some(maker) = maker.filter(|_| known.payload || name == "ParametricBlock") {
                faults.push(Fault::at(name, format!("cannot come after a {maker}")));
            }
            if name != "Transform" {
                maker = maker.or(Some(name));
            }
            faults.extend(of_component(component).into_iter().map(|refusal| refusal.fault.inside(name)));
        }
        faults
    }
}

impl Level {
    /// Why the engine would refuse its world settings.
    pub(crate) fn world_refusals(&self) -> Vec<Fault> {
        of_world(&self.header()["world_settings"])
            .into_iter()
            .map(|refusal| refusal.fault.inside("world_settings"))
            .collect()
    }
}
