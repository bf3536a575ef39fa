//! Copied entities as text: `{"entities": [...]}`, each as a level file holds it.

use serde_json::Value;

use super::level_file::{entity_with_samples, read_entities};
use crate::level::arrange::Loose;
use crate::level::{Fault, Node};

pub(crate) fn write(copies: &[Loose]) -> Value {
    let entities = copies.iter().map(|(entity, terrain)| entity_with_samples(entity, terrain.as_ref()).to_value());
    serde_json::json!({"entities": entities.collect::<Vec<_>>()})
}

pub(crate) fn read(entities: &[Value]) -> Result<Vec<Loose>, Fault> {
    read_entities(entities.iter().cloned().map(Node::from).collect())
}
