//! Scripts: JSON Lines, one command a line.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::ops::edit::Edit;
use super::queries::Query;
use crate::level::{Fault, typed};
use crate::storage::json;

pub(crate) const MAX_SCRIPT_BYTES: u64 = 256 << 20;

/// One line of a script.
#[derive(Clone, Debug)]
pub(crate) enum Command {
    /// With the UUIDs for the entities that it adds, if the line gives them.
    Edit(Box<Edit>, Option<Vec<Uuid>>),
    Query(Query),
    View(ViewSwitch),
    History(HistoryStep),
}

impl From<Edit> for Command {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit.into(), None)
    }
}

/// Changes what is drawn, and not the level.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ViewSwitch {
    FlatView { on: bool },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum HistoryStep {
    Undo {},
    Redo {},
}

/// Each command with its line number. All are read before any runs.
pub(crate) fn parse(text: &str) -> Result<Vec<(usize, Command)>, Fault> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Joined files leave a byte order mark at the start of a line.
    (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| Ok((number, parse_line(line).map_err(|fault| on_line(number, &fault))?)))
        .collect()
}

pub(crate) fn on_line(number: usize, cause: &impl ToString) -> Fault {
    Fault::at(format!("line {number}"), cause.to_string())
}

pub(crate) fn parse_line(line: &str) -> Result<Command, Fault> {
    let node = json::parse(line).map_err(|error| Fault::at(format!("column {}", error.column), error.cause))?;
    let Value::Object(mut fields) = node.to_value() else {
        return Err(Fault::new("a command is one JSON object on one line, such as {\"op\": \"undo\"}"));
    };
    let Some(Value::String(op)) = fields.shift_remove("op") else {
        return Err(Fault::at("op", "is missing, or is not text"));
    };
    let ops = [ops_of::<HistoryStep>(), ops_of::<Query>(), ops_of::<ViewSwitch>(), ops_of::<Edit>()];
    match ops.iter().position(|names| names.contains(&op.as_str())) {
        Some(0) => read(&op, fields).map(Command::History),
        Some(1) => read(&op, fields).map(Command::Query),
        Some(2) => read(&op, fields).map(Command::View),
        Some(_) => {
            let ids = typed(fields.shift_remove("ids").unwrap_or_default()).map_err(|fault| fault.inside("ids"))?;
            Ok(Command::Edit(read(&op, fields)?, ids))
        }
        None => Err(Fault::new(format!("unknown op `{op}`, expected one of `{}`", ops.concat().join("`, `")))),
    }
}

/// serde keeps track of the field at fault only when the tag is outside the fields.
fn read<T: DeserializeOwned>(op: &str, fields: Map<String, Value>) -> Result<T, Fault> {
    typed(json!({op: fields}))
}

/// The names of an enum's variants, which serde hands to any deserializer that is asked for one.
fn ops_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> serde::Deserializer<'de> for Listener<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_any<V: serde::de::Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(serde::de::Error::custom(""))
        }

        fn deserialize_enum<V: serde::de::Visitor<'de>>(
            self,
            _: &'static str,
            variants: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = variants;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map struct identifier ignored_any
        }
    }

    let mut names = &[][..];
    T::deserialize(Listener(&mut names)).ok();
    names
}

/// An edit as a line's fields, `op` first, without those that make no difference when they are left out.
///
/// It fails only for what JSON cannot hold, such as a path that is not Unicode.
pub(super) fn fields_of(edit: &Edit) -> Option<Map<String, Value>> {
    let whole = serde_json::to_value(edit).ok()?;
    let (op, all) = whole.as_object()?.iter().next()?;
    let mut fields = all.as_object()?.clone();
    for key in all.as_object()?.keys() {
        let mut fewer = fields.clone();
        fewer.shift_remove(key);
        let reread = read::<Edit>(op, fewer.clone()).ok().and_then(|edit| serde_json::to_value(edit).ok());
        if reread.as_ref() == Some(&whole) {
            fields = fewer;
        }
    }
    fields.shift_insert(0, "op".into(), op.as_str().into());
    Some(fields)
}
