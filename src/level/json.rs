//! JSON as it was written: key order and the spelling of numbers are part of the value.
//!
//! A level's entities stay in this form, which is how keys that we do not know survive an edit.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Fault;
use crate::terrain::stack::features::differing_ranges;

/// Borrows from a file's text while it is read, so that a terrain's base64 is never copied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node<'text> {
    Null,
    Flag(bool),
    Number(Cow<'text, str>),
    Text(Cow<'text, str>),
    List(Vec<Self>),
    Object(Entries<'text>),
}

type Entry<'text> = (Cow<'text, str>, Node<'text>);

/// The keys and values of an object. Clones share them until one is changed, so an edit copies only the objects on
/// the way to what it changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entries<'text>(Arc<Vec<Entry<'text>>>);

impl PartialEq for Entries<'_> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<'text> std::ops::Deref for Entries<'text> {
    type Target = Vec<Entry<'text>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Entries<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        Arc::make_mut(&mut self.0)
    }
}

impl<'text> FromIterator<Entry<'text>> for Entries<'text> {
    fn from_iter<I: IntoIterator<Item = Entry<'text>>>(entries: I) -> Self {
        Self(Arc::new(Vec::from_iter(entries)))
    }
}

impl<'text> IntoIterator for Entries<'text> {
    type Item = Entry<'text>;
    type IntoIter = std::vec::IntoIter<Entry<'text>>;

    fn into_iter(self) -> Self::IntoIter {
        Arc::unwrap_or_clone(self.0).into_iter()
    }
}

pub(crate) type Json = Node<'static>;

impl<'text> Node<'text> {
    pub(crate) fn object(entries: impl IntoIterator<Item = Entry<'text>>) -> Self {
        Self::Object(entries.into_iter().collect())
    }

    /// Whether the two are clones of one object, with no write in between.
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Object(ours), Self::Object(theirs)) if Arc::ptr_eq(&ours.0, &theirs.0))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(entries) = self else { return None };
        let index = entries.iter().position(|(name, _)| name == key)?;
        Some(&mut entries[index].1)
    }

    pub(crate) fn entries(&self) -> &[(Cow<'text, str>, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The list under `key`.
    pub(crate) fn list_mut(&mut self, key: &str) -> Option<&mut Vec<Self>> {
        if let Self::List(items) = self.get_mut(key)? { Some(items) } else { None }
    }

    pub(crate) fn flag(&self) -> Option<bool> {
        if let Self::Flag(flag) = self { Some(*flag) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A number that the engine can hold in an f32.
    pub(crate) fn number(&self) -> Option<f64> {
        let Self::Number(spelling) = self else { return None };
        spelling.parse().ok().filter(|&number: &f64| (number as f32).is_finite())
    }

    pub(crate) fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        self.items().iter().map(Self::number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Sets a key, in its place if it has one. Objects merge, and an equal number keeps its spelling.
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Self>) {
        if let Some(old) = self.get_mut(key) {
            old.merge(value.into());
        } else if let Self::Object(entries) = self {
            entries.push((key.to_owned().into(), value.into()));
        }
    }

    /// Sets a key, in its place if it has one, and keeps nothing of its old value.
    pub(crate) fn replace(&mut self, key: &str, value: impl Into<Self>) {
        self.set(key, Self::Null);
        self.set(key, value);
    }

    pub(crate) fn merge(&mut self, new: Self) {
        match (self, new) {
            (old @ Self::Object(_), Self::Object(entries)) => {
                for (key, new) in entries {
                    old.set(&key, new);
                }
            }
            (Self::List(old), Self::List(new)) if old.len() == new.len() => {
                for (old, new) in old.iter_mut().zip(new) {
                    old.merge(new);
                }
            }
            (old, new) if old.number().is_some() && old.number() == new.number() => {}
            (old, new) => *old = new,
        }
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.take(key);
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Self> {
        let Self::Object(entries) = self else { return None };
        let index = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(index).1)
    }

    pub(crate) fn into_owned(self) -> Json {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Node::Null,
            Self::Flag(flag) => Node::Flag(flag),
            Self::Number(spelling) => Node::Number(own(spelling)),
            Self::Text(text) => Node::Text(own(text)),
            Self::List(items) => Node::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(entries) => {
                Node::Object(entries.into_iter().map(|(key, value)| (own(key), value.into_owned())).collect())
            }
        }
    }

    /// For serde. A whole number becomes an integer however it was spelled.
    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Flag(flag) => Value::Bool(*flag),
            Self::Number(spelling) => match spelling.parse::<f64>().unwrap_or(f64::NAN) {
                whole if whole.fract() == 0.0 && whole.abs() < 9e15 => Value::from(whole as i64),
                other => Value::from(other),
            },
            Self::Text(text) => Value::from(text.as_ref()),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(entries) => entries.iter().map(|(key, value)| (key.as_ref(), value.to_value())).collect(),
        }
    }

    /// Equal but for the order of keys and the spelling of numbers.
    pub(crate) fn means(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b || a.parse::<f64>().ok().is_some_and(|a| Ok(a) == b.parse()),
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.means(b)),
            (Self::Object(a), Self::Object(b)) => {
                a == b || a.len() == b.len() && a.iter().all(|(key, a)| other.get(key).is_some_and(|b| a.means(b)))
            }
            _ => self == other,
        }
    }

    /// Whether this is `original` after a save in the engine, which spells an f32 in full: 0.10000000149011612.
    pub(crate) fn respells(&self, original: &Self) -> bool {
        match (self, original) {
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.respells(b)),
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len() && a.iter().all(|(key, a)| original.get(key).is_some_and(|b| a.respells(b)))
            }
            _ => {
                let widened = original.number().map(|number| f64::from(number as f32));
                self.means(original) || widened.is_some() && widened == self.number()
            }
        }
    }

    /// The same for all that [`Self::means`] the same.
    pub(crate) fn digest(&self) -> u64 {
        let words = |words: Vec<u64>| words.into_iter().flat_map(u64::to_le_bytes).collect();
        let (kind, bytes): (u64, Vec<u8>) = match self {
            Self::Null => (0, Vec::new()),
            Self::Flag(flag) => (1, vec![(*flag).into()]),
            Self::Number(spelling) => (2, (spelling.parse::<f64>().unwrap_or_default() + 0.0).to_le_bytes().into()),
            Self::Text(text) => (3, text.as_bytes().into()),
            Self::List(items) => (4, words(items.iter().map(Self::digest).collect())),
            Self::Object(entries) => {
                let mut all: Vec<_> =
                    entries.iter().map(|(key, value)| xxh3_64_with_seed(key.as_bytes(), value.digest())).collect();
                all.sort_unstable();
                (5, words(all))
            }
        };
        xxh3_64_with_seed(&bytes, kind)
    }

    /// Roughly the memory that this takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Null | Self::Flag(_) => 0,
                Self::Number(text) | Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::bytes).sum(),
                Self::Object(entries) => entries.iter().map(|(key, value)| 32 + key.len() + value.bytes()).sum(),
            }
    }

    /// Roughly the memory that this takes and does not share with an earlier version of it.
    pub(crate) fn bytes_not_in(&self, older: &Self) -> usize {
        match (self, older) {
            _ if self.is_shared_with(older) => size_of::<Self>(),
            (Self::Object(entries), Self::Object(_)) => {
                let of_entry = |(key, value): &Entry<'text>| 32 + key.len() + value.bytes_not_in(&older[key]);
                size_of::<Self>() + entries.iter().map(of_entry).sum::<usize>()
            }
            (Self::List(items), Self::List(old)) => {
                let [replaced, new] = differing_ranges(old, items, Self::is_shared_with);
                let counterparts = old[replaced].iter().chain(std::iter::repeat(&Self::Null));
                let shared = (1 + items.len() - new.len()) * size_of::<Self>();
                shared + items[new].iter().zip(counterparts).map(|(new, old)| new.bytes_not_in(old)).sum::<usize>()
            }
            _ => self.bytes(),
        }
    }

    /// A short form for a message.
    pub(crate) fn brief(&self) -> String {
        let text = if let Self::Number(spelling) = self { spelling.to_string() } else { self.to_value().to_string() };
        text.char_indices().nth(60).map_or_else(|| text.clone(), |(cut, _)| format!("{}...", &text[..cut]))
    }
}

/// A missing key reads as null, so that lookups chain.
impl std::ops::Index<&str> for Node<'_> {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        static NULL: Json = Node::Null;
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<Value> for Node<'_> {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Flag(flag),
            // The engine's spelling: the shortest digits, no exponent, no ".0", no "-0".
            Value::Number(number) => Self::Number((number.as_f64().unwrap_or_default() + 0.0).to_string().into()),
            Value::String(text) => Self::Text(text.into()),
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(map) => {
                Self::Object(map.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
            }
        }
    }
}

/// Reads a typed value, naming the field that does not fit.
pub(crate) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, Fault> {
    typed_by(PhantomData, &value)
}

/// As [`typed`], for a type that is chosen at run time.
pub(crate) fn typed_by<'de, Seed: DeserializeSeed<'de>>(seed: Seed, value: &'de Value) -> Result<Seed::Value, Fault> {
    let mut track = serde_path_to_error::Track::new();
    seed.deserialize(serde_path_to_error::Deserializer::new(value, &mut track)).map_err(|error| {
        let cause = error.to_string().replace("expected u8", "expected a whole number from 0 to 255");
        let cause = ["u32", "u64"].iter().fold(cause, |cause, kind| {
            cause.replace(&format!("expected {kind}"), "expected a whole number, 0 or more")
        });
        let place = track.path().to_string();
        Fault::at(place.trim_matches('.').replace('.', " > "), cause)
    })
}
