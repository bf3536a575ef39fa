//! Scripts: JSON Lines, one command a line.

use serde_json::{Value, json};

use super::ops::command::Command;
use crate::level::{Fault, typed};
use crate::storage::json;

pub(crate) const MAX_SCRIPT_BYTES: u64 = 256 << 20;

/// Each command with its line number. All are read before any runs.
pub(crate) fn parse(text: &str) -> Result<Vec<(usize, Command)>, Fault> {
    // Joined files leave a byte order mark at the start of a line.
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}')))
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| Ok((number, parse_line(line).map_err(|fault| on_line(number, &fault))?)))
        .collect()
}

pub(crate) fn on_line(number: usize, fault: &Fault) -> Fault {
    Fault::at(format!("line {number}"), fault.to_string())
}

pub(crate) fn parse_line(line: &str) -> Result<Command, Fault> {
    let node = json::parse(line).map_err(|error| Fault::at(format!("column {}", error.column), error.cause))?;
    let Value::Object(mut fields) = node.to_value() else {
        return Err(Fault::new("a command is one JSON object on one line, such as {\"op\": \"undo\"}"));
    };
    let Some(Value::String(op)) = fields.shift_remove("op") else {
        return Err(Fault::at("op", "is missing, or is not text"));
    };
    // serde keeps track of the field at fault only when the tag is outside the fields.
    typed(json!({op: fields})).map_err(|fault| {
        let said = fault.to_string();
        Fault::new(
            said.strip_prefix("unknown variant").map_or_else(|| said.clone(), |rest| format!("unknown op{rest}")),
        )
    })
}
