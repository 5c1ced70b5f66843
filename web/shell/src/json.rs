//! The library's types in the shapes that `web/raconte.js` documents.

use std::fmt::Display;

use raconte::{Diagnostic, Error, SaveError, Story, Table, TableKey, Value};
use serde_json::{Value as Json, json};

/// JavaScript's numbers hold every integer up to this.
const LARGEST_EXACT: u64 = (1 << 53) - 1;

/// As `fromWire` reads it. It recurses no deeper than the library lets tables nest.
pub fn value(held: &Value) -> Json {
    match held {
        Value::Bool(flag) => (*flag).into(),
        Value::Integer(number) if number.unsigned_abs() > LARGEST_EXACT => json!(["integer", number.to_string()]),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => (**text).into(),
        Value::Table(table) => (table.iter())
            .map(|(key, inner)| match key {
                TableKey::Integer(index) => (index.to_string(), value(inner)),
                TableKey::String(name) => (name.to_string(), value(inner)),
            })
            .collect(),
        Value::List(list) => {
            let names: Json = list.items().iter().map(|item| format!("{}.{}", item.list(), item.name())).collect();
            json!(["list", names])
        }
        Value::Target(name) => json!(["target", **name]),
        _ => Json::Null,
    }
}

pub fn variables<'a>(all: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    all.map(|(name, held)| (name, value(held))).collect()
}

/// From what `toWire` writes. It recurses no deeper than JSON is read.
pub fn to_value(wire: &Json, story: &Story) -> Result<Value, String> {
    Ok(match wire {
        Json::Null => Value::Null,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(name, inner)| Ok((table_key(name), to_value(inner, story)?)));
            entries.collect::<Result<Table, String>>()?.into()
        }
        Json::Array(tagged) => match tagged.as_slice() {
            [kind, Json::String(digits)] if kind == "integer" => {
                Value::Integer(digits.parse().map_err(|_| format!("{digits} does not fit in 64 bits."))?)
            }
            [kind, Json::String(name)] if kind == "target" => Value::Target(name.as_str().into()),
            [kind, Json::Array(names)] if kind == "list" => {
                let list = story.list(names.iter().map(|name| name.as_str().unwrap_or_default()));
                Value::List(list.map_err(|name| format!("`{name}` is not the name of one item of the story's lists."))?)
            }
            _ => return Err(format!("A story cannot hold {wire}.")),
        },
    })
}

/// An object's keys are all text, even those that were an array's indices.
fn table_key(name: &str) -> TableKey {
    let index = name.parse::<i64>().ok().filter(|index| index.to_string() == name);
    index.map_or_else(|| TableKey::String(name.into()), TableKey::Integer)
}

pub fn diagnostics(diagnostics: &[Diagnostic]) -> Json {
    json!(diagnostics)
}

pub fn failure(kind: &str, message: &dyn Display, found: &[Diagnostic]) -> Json {
    json!({ "kind": kind, "message": message.to_string(), "diagnostics": diagnostics(found) })
}

pub fn error(error: Error) -> Json {
    match &error {
        Error::Story(diagnostic) => failure("story", &error, std::slice::from_ref(diagnostic)),
        Error::NoSuchTarget(diagnostic) => failure("misuse", &error, std::slice::from_ref(diagnostic)),
        _ => misuse(error),
    }
}

pub fn refusal(error: SaveError) -> Json {
    let mut refusal = failure("save", &error, &[]);
    refusal["refusal"] = match error {
        SaveError::Newer(_) => "newer",
        SaveError::OtherStory(_) => "otherStory",
        SaveError::PlaceGone(_) => "placeGone",
        _ => "damaged",
    }
    .into();
    refusal
}

pub fn misuse(message: impl Display) -> Json {
    failure("misuse", &message, &[])
}
