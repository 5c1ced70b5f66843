//! The library's types in the shapes that `web/raconte.js` documents.

use std::fmt::Display;

use raconte::{Diagnostic, Error, SaveError, TableKey, Value};
use serde_json::{Value as Json, json};

/// It recurses no deeper than the library lets tables nest.
pub fn value(held: &Value) -> Json {
    match held {
        Value::Bool(flag) => (*flag).into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => (**text).into(),
        Value::Table(table) => (table.iter())
            .map(|(key, inner)| match key {
                TableKey::Integer(index) => (index.to_string(), value(inner)),
                TableKey::String(name) => (name.to_string(), value(inner)),
            })
            .collect(),
        _ => Json::Null,
    }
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
        _ => misuse(error),
    }
}

pub fn refusal(error: SaveError) -> Json {
    failure("save", &error, &[])
}

pub fn misuse(message: impl Display) -> Json {
    failure("misuse", &message, &[])
}
