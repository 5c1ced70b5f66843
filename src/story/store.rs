//! The values that a story's variables have at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Compiled, List, Scope, Value, VarId};
use crate::source::names::nfc;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Store {
    pub values: List<VarId, Value>,
    /// The variables that a script or the host has made, and that no instruction names. None is null.
    pub others: BTreeMap<Arc<str>, Value>,
}

impl Clone for Store {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), others: self.others.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        // An undo point is copied without its values.
        if source.values.0.is_empty() {
            self.values.0.clear();
        } else {
            self.values.0.clone_from(&source.values.0);
        }
        if !(self.others.is_empty() && source.others.is_empty()) {
            self.others.clone_from(&source.others);
        }
    }
}

impl Store {
    pub fn new(story: &Compiled) -> Self {
        Self { values: story.variables.0.iter().map(|variable| variable.initial.clone()).collect(), ..Self::default() }
    }

    /// The writer's variable of this name.
    pub fn get(&self, story: &Compiled, name: &str) -> Value {
        let name = nfc(name);
        story
            .writers_variable(&name)
            .map(|id| &self.values[id])
            .or(self.others.get(&*name))
            .cloned()
            .unwrap_or_default()
    }

    pub fn set(&mut self, story: &Compiled, name: &str, value: Value) {
        let name = nfc(name);
        match story.writers_variable(&name) {
            Some(id) => {
                self.values[id] = match (&self.values[id], value) {
                    (Value::List(old), Value::List(new)) => new.or_origins_of(old).into(),
                    (_, value) => value,
                }
            }
            None if value == Value::Null => _ = self.others.remove(&*name),
            None => _ = self.others.insert(name.into(), value),
        }
    }

    /// The writer's variables that are not null, in no special order.
    pub fn iter<'a>(&'a self, story: &'a Compiled) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let named = story.variables.0.iter().zip(&self.values.0);
        let set = named.filter(|(variable, value)| variable.scope == Scope::Story && **value != Value::Null);
        set.map(|(variable, value)| (&*variable.name, value))
            .chain(self.others.iter().map(|(name, value)| (&**name, value)))
    }
}

impl Compiled {
    /// A `$` before the name is allowed, since some formats write one.
    pub fn writers_variable(&self, name: &str) -> Option<VarId> {
        let found = self.variable_ids.get(name).or_else(|| self.variable_ids.get(name.strip_prefix('$')?));
        found.copied().filter(|&id| self[id].scope == Scope::Story)
    }
}
