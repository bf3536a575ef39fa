//! Copied entities as text: `{"entities": [...]}`, each as a level file holds it.

use serde_json::Value;

use super::level_file::{Writing, read_entities};
use crate::level::arrange::Loose;
use crate::level::{Fault, Node};

pub(crate) fn write(copies: &[Loose]) -> Result<Value, Fault> {
    let mut writing = Writing::default();
    let mut text = Vec::new();
    let entities = copies.iter().map(|(entity, terrain)| writing.entity(entity, terrain.as_ref())).collect();
    let written = writing.write(&Node::object([("entities".into(), Node::List(entities))]), &mut text);
    written.and_then(|()| Ok(serde_json::from_slice(&text)?)).map_err(|error| Fault::new(error.to_string()))
}

pub(crate) fn read(entities: &[Value]) -> Result<Vec<Loose>, Fault> {
    read_entities(entities.iter().cloned().map(Node::from).collect(), &Default::default())
}
