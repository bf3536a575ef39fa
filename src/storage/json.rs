//! Text to [`Node`] and back, keeping what the engine wrote byte for byte.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de};
use serde_json::value::RawValue;

use super::FileError;
use crate::level::{Fault, Node, typed};

/// The deepest nesting that the engine reads.
const MAX_DEPTH: usize = 64;
/// Bounds the memory that a file of tiny values can take.
const MAX_VALUES: usize = 20_000_000;

#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub(crate) struct SyntaxError {
    line: usize,
    pub column: usize,
    pub cause: String,
}

pub(crate) fn parse(text: &str) -> Result<Node<'_>, SyntaxError> {
    let reading = Reading { text, position: Cell::new(0), values: Cell::new(0) };
    let mut source = serde_json::Deserializer::from_str(text);
    let node = NextValue { reading: &reading, depth: 0 }.deserialize(&mut source);
    node.and_then(|node| source.end().map(|()| node)).map_err(|error| {
        let line = error.line();
        let column = error.column();
        let rest = text[reading.position.get()..].trim_start_matches(is_between_values);
        let cause = if text.trim().is_empty() {
            "there is nothing here; it is empty".to_owned()
        } else if error.is_eof() {
            "the text ends too soon; it may have been truncated".to_owned()
        } else if text.starts_with("{\0") || text.starts_with("\0{") {
            "this looks like UTF-16 without a byte order mark; save the file as UTF-8".to_owned()
        } else if rest.starts_with("<<<<<<<") {
            "this is a merge conflict that was never resolved".to_owned()
        } else if ["NaN", "Infinity", "-Infinity"].iter().any(|word| rest.starts_with(word)) {
            "a number is not finite".to_owned()
        } else {
            let said = error.to_string().replace(&format!(" at line {line} column {column}"), "");
            if error.is_syntax() { format!("not valid JSON: {said}") } else { said }
        };
        SyntaxError { line, column, cause }
    })
}

/// As [`parse`], for a file of ours that names its schema and has had one version.
pub(super) fn parse_versioned<'a>(text: &'a str, schema: &str, version: u32) -> Result<Node<'a>, Fault> {
    let root = parse(text).map_err(Fault::new)?;
    if root["schema"].text() != Some(schema) {
        Err(Fault::at("schema", format!("must be {schema:?}, not {}", root["schema"].brief())))
    } else if root["version"].number() != Some(version.into()) {
        Err(Fault::at("version", format!("is {}, and this Landwright reads {version}", root["version"].brief())))
    } else {
        Ok(root)
    }
}

fn is_between_values(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\r' | '\n' | ',' | ':')
}

/// serde_json does the parsing, but hands out a number's spelling only if asked before it reads the
/// value. So we follow its position in the text, to see what kind of value comes next.
struct Reading<'text> {
    text: &'text str,
    position: Cell<usize>,
    values: Cell<usize>,
}

impl Reading<'_> {
    /// Steps over the first byte of the next token, and returns it.
    fn step(&self) -> Option<u8> {
        let rest = self.text[self.position.get()..].trim_start_matches(is_between_values);
        let first = rest.bytes().next().filter(|byte| b"{}[]".contains(byte))?;
        self.position.set(self.text.len() - rest.len() + 1);
        Some(first)
    }
}

#[derive(Clone, Copy)]
struct NextValue<'a, 'text> {
    reading: &'a Reading<'text>,
    depth: usize,
}

impl<'text> DeserializeSeed<'text> for NextValue<'_, 'text> {
    type Value = Node<'text>;

    fn deserialize<D: Deserializer<'text>>(self, source: D) -> Result<Node<'text>, D::Error> {
        let Reading { text, position, values } = self.reading;
        if values.replace(values.get() + 1) >= MAX_VALUES {
            return Err(Error::custom(format!("there are more than {MAX_VALUES} values, which is the limit")));
        }
        if let Some(b'{' | b'[') = self.reading.step() {
            let node = source.deserialize_any(Self { depth: self.depth + 1, ..self })?;
            self.reading.step();
            return Ok(node);
        }
        let token = <&RawValue>::deserialize(source)?.get();
        position.set(token.as_ptr().addr() - text.as_ptr().addr() + token.len());
        Ok(match token.as_bytes()[0] {
            b'n' => Node::Null,
            b't' | b'f' => Node::Flag(token == "true"),
            b'"' if !token.contains('\\') => Node::Text(token[1..token.len() - 1].into()),
            b'"' => {
                let unescaped = serde_json::from_str::<String>(token);
                Node::Text(unescaped.map_err(|_| Error::custom("a \\u escape is half of a character"))?.into())
            }
            _ => Node::Number(token.into()),
        })
    }
}

impl NextValue<'_, '_> {
    fn check_depth<E: de::Error>(self) -> Result<(), E> {
        if self.depth > MAX_DEPTH {
            Err(E::custom(format!("the nesting is deeper than {MAX_DEPTH}, which is the limit")))
        } else {
            Ok(())
        }
    }
}

impl<'text> Visitor<'text> for NextValue<'_, 'text> {
    type Value = Node<'text>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'text>>(self, mut source: A) -> Result<Node<'text>, A::Error> {
        self.check_depth()?;
        std::iter::from_fn(|| source.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'text>>(self, mut source: A) -> Result<Node<'text>, A::Error> {
        // A search is quicker than a set for the few keys of a real object.
        const FEW: usize = 32;
        self.check_depth()?;
        let mut entries: Vec<(Cow<'text, str>, _)> = Vec::new();
        let mut later_keys = HashSet::new();
        while let Some(Node::Text(key)) = source.next_key_seed(self)? {
            let among_first = entries.iter().take(FEW).any(|(other, _)| *other == key);
            if among_first || entries.len() >= FEW && !later_keys.insert(key.clone()) {
                return Err(Error::custom(format!("the key {key:?} occurs twice in one object")));
            }
            entries.push((key, source.next_value_seed(self)?));
        }
        Ok(Node::object(entries))
    }
}

/// The engine's layout: an indent of two, one value a line, and a final newline.
pub(crate) fn write(node: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_value(node, 0, out)?;
    out.write_all(b"\n")
}

fn write_value(node: &Node<'_>, depth: usize, out: &mut dyn Write) -> io::Result<()> {
    match node {
        Node::Null => out.write_all(b"null"),
        Node::Flag(flag) => write!(out, "{flag}"),
        Node::Number(spelling) => out.write_all(spelling.as_bytes()),
        Node::Text(text) => write_text(text, out),
        Node::List(items) => write_members(*b"[]", items.iter().map(|item| (None, item)), depth, out),
        Node::Object(entries) => {
            write_members(*b"{}", entries.iter().map(|(key, value)| (Some(&**key), value)), depth, out)
        }
    }
}

fn write_members<'a>(
    [open, close]: [u8; 2],
    members: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Node<'a>)>,
    depth: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let empty = members.len() == 0;
    out.write_all(&[open])?;
    for (index, (key, value)) in members.enumerate() {
        write!(out, "{}\n{:2$}", if index == 0 { "" } else { "," }, "", 2 * depth + 2)?;
        if let Some(key) = key {
            write_text(key, out)?;
            out.write_all(b": ")?;
        }
        write_value(value, depth + 1, out)?;
    }
    if !empty {
        write!(out, "\n{:1$}", "", 2 * depth)?;
    }
    out.write_all(&[close])
}

/// Uses only the escapes that the engine reads, which leaves out `\b`, `\f` and surrogate pairs.
fn write_text(text: &str, out: &mut dyn Write) -> io::Result<()> {
    let special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    out.write_all(b"\"")?;
    // A fold with no early exit vectorises, which matters for megabytes of base64.
    if !text.bytes().fold(false, |found, byte| found | special(byte)) {
        out.write_all(text.as_bytes())?;
    } else {
        for byte in text.bytes() {
            match byte {
                b'\n' => out.write_all(b"\\n")?,
                b'\r' => out.write_all(b"\\r")?,
                b'\t' => out.write_all(b"\\t")?,
                b'"' | b'\\' => out.write_all(&[b'\\', byte])?,
                ..b' ' => write!(out, "\\u{byte:04x}")?,
                _ => out.write_all(&[byte])?,
            }
        }
    }
    out.write_all(b"\"")
}

/// Reads a small file, such as settings.
pub(crate) fn read_typed<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    let text = super::text::read(path, 16 * super::text::MEGABYTE)?;
    match parse(&text).map_err(|error| FileError::new(path, error))? {
        object @ Node::Object(_) => typed(object.to_value()).map_err(|fault| FileError::new(path, fault)),
        _ => Err(FileError::new(path, "must hold one JSON object")),
    }
}

/// Writes a small file atomically, and makes its folder.
pub(crate) fn write_typed(path: &Path, value: &impl serde::Serialize) -> Result<(), FileError> {
    super::atomic::make_folder_for(path)?;
    super::atomic::write(path, |out| write(&serde_json::to_value(value)?.into(), out))
}
