//! Values and worked-out texts as JSON.
//!
//! A table is an object, with the key `[1]` for the integer 1, and one more `[` before a string that starts with one.
//! That leaves the keys `[list]`, `[of]` and `[target]` free for the other kinds of value.

use std::sync::Arc;

use serde_json::{Map, json};

use super::loader::Loader;
use super::loss::Loss;
use super::schema::{Json, SavedMarkup, Words};
use crate::play::SaveError;
use crate::story::{Finished, ListDefinition, ListValue, Markup, Table, TableKey, Value, VarId};

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Integer(n) => json!(n),
        Value::Float(x) => json!(x),
        Value::String(text) => json!(**text),
        Value::Target(name) => json!({ "[target]": **name }),
        Value::List(list) if list.is_empty() => {
            json!({ "[list]": [], "[of]": list.origins().iter().map(|origin| &origin.name).collect::<Vec<_>>() })
        }
        Value::List(list) => {
            json!({ "[list]": list.members().iter().map(|item| [item.list(), item.name()]).collect::<Vec<_>>() })
        }
        Value::Table(table) => {
            let key = |key: &TableKey| match key {
                TableKey::Integer(n) => format!("[{n}]"),
                TableKey::String(text) if text.starts_with('[') => format!("[{text}"),
                TableKey::String(text) => text.to_string(),
            };
            table.iter().map(|(own, value)| (key(own), to_json(value))).collect()
        }
    }
}

pub(super) fn to_words<'a>(text: &'a str, finished: Option<&'a Finished>) -> Words<'a> {
    let Some(finished) = finished else { return Words { text: text.into(), ..Words::default() } };
    let markup = finished.markup.iter().map(|Markup { name, range, properties }| SavedMarkup {
        name: name.clone(),
        range: (range.start, range.end),
        properties: properties.iter().map(|(name, value)| (name.clone(), to_json(value))).collect(),
    });
    Words { text: text.into(), computed: true, tags: (&finished.tags).into(), markup: markup.collect() }
}

impl Loader<'_> {
    /// `owner` is a hidden variable, which if it starts as a list is always a part of that, whatever it is called.
    pub fn value(&self, json: &Json, owner: Option<VarId>) -> Result<Value, SaveError> {
        let value = self.decode(json, owner).filter(Value::is_storable);
        value.ok_or_else(|| SaveError::Damaged("it has a value that no variable can hold".into()))
    }

    fn decode(&self, json: &Json, owner: Option<VarId>) -> Option<Value> {
        Some(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => (*flag).into(),
            Json::Number(number) if number.is_f64() => number.as_f64()?.into(),
            Json::Number(number) => number.as_i64()?.into(),
            Json::String(text) => (**text).into(),
            Json::Array(_) => return None,
            Json::Object(entries) if entries.contains_key("[list]") => self.list(entries, owner)?.into(),
            Json::Object(entries) if entries.contains_key("[target]") => self.target(entries["[target]"].as_str()?),
            Json::Object(entries) => {
                let key = |key: &str| match key.strip_prefix('[') {
                    Some(text) if text.starts_with('[') => Some(TableKey::String(text.into())),
                    Some(number) => number.trim_end_matches(']').parse().ok().map(TableKey::Integer),
                    None => Some(TableKey::String(key.into())),
                };
                let entries = entries.iter().map(|(own, json)| Some((key(own)?, self.decode(json, None)?)));
                entries.collect::<Option<Table>>()?.into()
            }
        })
    }

    fn target(&self, name: &str) -> Value {
        let mut renamings = self.story.units.iter().map(|unit| self.names.place(unit.file, name).1);
        let today = renamings.find(|today| today != name).unwrap_or(name.into());
        if !self.story.name_ids.contains_key(&*today) {
            self.lose(Loss::Member(format!("-> {name}")));
        }
        Value::Target(today.into())
    }

    fn list(&self, entries: &Map<String, Json>, owner: Option<VarId>) -> Option<ListValue> {
        let own = match owner.map(|owner| &self.story[owner].initial) {
            Some(Value::List(initial)) => initial.origins().pop(),
            _ => None,
        };
        let definition = |name: &str| -> Option<Arc<ListDefinition>> {
            let called = |name: &str| self.story.lists.iter().find(|list| *list.name == *name);
            own.as_ref().or_else(|| called(self.names.variable(name))).or_else(|| called(name)).cloned()
        };
        let names = |key: &str| entries.get(key).and_then(Json::as_array).into_iter().flatten();
        let mut origins: Vec<_> = names("[of]").filter_map(|name| definition(name.as_str()?)).collect();
        let mut items = Vec::new();
        for pair in names("[list]") {
            let (list, name) = (pair.get(0)?.as_str()?, pair.get(1)?.as_str()?);
            let definition = definition(list);
            match definition.as_ref().and_then(|definition| definition.named(name)) {
                Some(item) => items.push(item),
                None if own.is_some() => {}
                None => self.lose(Loss::Member(format!("{list}.{name}"))),
            }
            origins.extend(definition.filter(|definition| !origins.contains(definition)));
        }
        Some(if items.is_empty() { ListValue::empty(origins) } else { ListValue::new(items) })
    }

    pub fn finished(&self, words: &Words<'_>) -> Arc<Finished> {
        let markup = words.markup.iter().filter_map(|SavedMarkup { name, range: (start, end), properties }| {
            words.text.get(*start..*end)?;
            let properties = properties.iter().map(|(name, json)| Some((name.clone(), self.decode(json, None)?)));
            Some(Markup { name: name.clone(), range: *start..*end, properties: properties.collect::<Option<_>>()? })
        });
        Arc::new(Finished { text: words.text.to_string(), tags: words.tags.to_vec(), markup: markup.collect() })
    }
}
