//! The JSON of a save. A field may be added with a default; anything else needs a new version and a migration.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::story::{Table, TableKey, Value};

pub(super) const VERSION: u64 = 1;

/// The one field that every version has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub version: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Save<'a> {
    pub version: u64,
    /// The main file's name.
    #[serde(borrow)]
    pub story: Cow<'a, str>,
    pub sample: Cow<'a, [u32]>,
    /// The tag of the translation that it was made in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Cow<'a, str>>,
    pub at: At<'a>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Point>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skips_to: Option<String>,
    pub variables: BTreeMap<Cow<'a, str>, Json>,
    /// The formats' own variables.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub internal: BTreeMap<Cow<'a, str>, Json>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub things: Vec<SavedThing<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stage: crate::play::state::Stage,
    #[serde(default, skip_serializing_if = "is_default")]
    pub music: Option<std::sync::Arc<str>>,
    /// In hexadecimal, since JavaScript would round a number.
    #[serde(borrow)]
    pub random: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_command: Option<Cow<'a, str>>,
    #[serde(default, borrow)]
    pub recap: Vec<SavedLine<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum At<'a> {
    Entering(String),
    Starting(String),
    After(Point),
    Prompt {
        point: Point,
        /// Empty if they are to be collected.
        #[serde(default, borrow, skip_serializing_if = "Vec::is_empty")]
        options: Vec<SavedOption<'a>>,
        /// What was answered, but not yet acted on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        answer: Option<String>,
    },
    End,
}

/// An instruction that play can stop at or come back to.
#[derive(Serialize, Deserialize)]
pub(super) struct Point {
    pub block: String,
    pub kind: Kind,
    /// Of its words.
    pub hash: u32,
    /// Its rank and their number, among those of its block with this kind and hash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among_equals: Rank,
    /// The same among those with this kind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among_kind: Rank,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Line,
    Echo,
    Cue,
    Code,
    Call,
    Visit,
    Menu,
    Command,
    Text,
}

/// A position from 0, and how many there are.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rank(pub usize, pub usize);

impl Default for Rank {
    fn default() -> Self {
        Rank(0, 1)
    }
}

impl Rank {
    pub fn of<T: PartialEq>(item: T, all: impl Iterator<Item = T>) -> Self {
        all.fold(Rank(0, 0), |Rank(rank, count), other| Rank(if other == item { count } else { rank }, count + 1))
    }

    /// The item of this rank, if there are still as many.
    pub fn pick<T>(self, all: impl Iterator<Item = T> + Clone) -> Option<T> {
        all.clone().nth(self.0).filter(|_| all.count() == self.1)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedOption<'a> {
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub tags: Cow<'a, [String]>,
    #[serde(borrow)]
    pub leads_to: Cow<'a, str>,
    /// Of its text as written.
    pub hash: u32,
    /// Among the menu's options with this hash and target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among_equals: Rank,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedLine<'a> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<Cow<'a, str>>,
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    /// Left out where it is the block of the line before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub hash: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedThing<'a> {
    pub kind: Cow<'a, str>,
    /// `FILE#BLOCK` for a mark, and `FILE` for any other thing.
    pub within: String,
    pub name: Cow<'a, str>,
    /// The rooms or actors that have it. The empty name needs no holder.
    #[serde(default = "no_holder", skip_serializing_if = "is_no_holder")]
    pub holders: Vec<Cow<'a, str>>,
    /// The holders for which showing the pending options has spent it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub just_spent: Vec<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<SavedMark<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMark<'a> {
    pub leads_to: Cow<'a, str>,
    /// Among its block's marks with these words and this target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among_equals: Rank,
    /// Whether no other mark of the file has these words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    /// The hashes of its block's other marks with this target, or `None` if they are too many to list.
    pub rivals: Option<Vec<u32>>,
    /// The targets of its block's other marks with these words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Cow<'a, str>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn no_holder<'a>() -> Vec<Cow<'a, str>> {
    vec!["".into()]
}

fn is_no_holder(holders: &[Cow<'_, str>]) -> bool {
    holders == [""]
}

/// A value as JSON. A table is an object, with the key `[1]` for the integer 1, and one more `[` before a string
/// that starts with one.
pub(super) struct Json(pub Value);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Integer(n) => serializer.serialize_i64(*n),
            Value::Float(x) => serializer.serialize_f64(*x),
            Value::String(text) => serializer.serialize_str(text),
            Value::List(_) | Value::Target(_) => serializer.collect_str(&self.0),
            Value::Table(table) => serializer.collect_map(table.iter().map(|(key, value)| {
                let key = match key {
                    TableKey::Integer(n) => format!("[{n}]"),
                    TableKey::String(text) if text.starts_with('[') => format!("[{text}"),
                    TableKey::String(text) => text.to_string(),
                };
                (key, Json(value.clone()))
            })),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor).map(Json)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a variable's value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, n: i64) -> Result<Value, E> {
        Ok(n.into())
    }

    fn visit_u64<E: de::Error>(self, n: u64) -> Result<Value, E> {
        i64::try_from(n).map(Value::Integer).map_err(E::custom)
    }

    fn visit_f64<E>(self, x: f64) -> Result<Value, E> {
        Ok(x.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Table::new();
        while let Some((key, Json(value))) = entries.next_entry::<String, Json>()? {
            let key = match key.strip_prefix('[') {
                Some(text) if text.starts_with('[') => TableKey::String(text.into()),
                Some(number) => TableKey::Integer(number.trim_end_matches(']').parse().map_err(de::Error::custom)?),
                None => TableKey::String(key.into()),
            };
            table.insert(key, value);
        }
        Ok(table.into())
    }
}
