//! The values that a story's variables have at one moment.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Index, IndexMut};
use std::sync::Arc;

use super::{Compiled, List, Scope, Value, VarId};
use crate::source::names::nfc;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Store {
    pub values: Values,
    /// The variables that a script or the host has made, and that no instruction names. None is null.
    pub others: BTreeMap<Arc<str>, Value>,
}

impl Clone for Store {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), others: self.others.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.values.clone_from(&source.values);
        if !(self.others.is_empty() && source.others.is_empty()) {
            self.others.clone_from(&source.others);
        }
    }
}

impl Store {
    pub fn new(story: &Compiled) -> Self {
        let values: List<_, _> = story.variables.0.iter().map(|variable| variable.initial.clone()).collect();
        Self { values: values.into(), ..Self::default() }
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

/// A value for each variable. It can note which are written, so that an undo point need not look at the others.
#[derive(Debug, Default)]
pub(crate) struct Values {
    all: List<VarId, Value>,
    /// `None` if any may have been. One may come twice.
    written: Option<Vec<VarId>>,
}

impl Values {
    /// Those that were written since [`Values::note_writes`], if that is known. A copy does not know.
    pub fn written(&self) -> Option<&[VarId]> {
        self.written.as_deref()
    }

    pub fn note_writes(&mut self) {
        self.written.get_or_insert_default().clear();
    }

    pub fn all_mut(&mut self) -> &mut [Value] {
        self.written = None;
        &mut self.all.0
    }

    /// Noting a write costs as much as comparing a few variables, so it gives up on many.
    #[cold]
    fn note(&mut self, variable: VarId) {
        match &mut self.written {
            Some(written) if written.len() < self.all.len() / 4 => written.push(variable),
            _ => self.written = None,
        }
    }
}

impl From<List<VarId, Value>> for Values {
    fn from(all: List<VarId, Value>) -> Self {
        Self { all, written: None }
    }
}

impl Deref for Values {
    type Target = List<VarId, Value>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl Index<VarId> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, variable: VarId) -> &Value {
        &self.all[variable]
    }
}

impl IndexMut<VarId> for Values {
    #[inline]
    fn index_mut(&mut self, variable: VarId) -> &mut Value {
        if self.written.is_some() {
            self.note(variable);
        }
        &mut self.all[variable]
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        self.all.clone().into()
    }

    fn clone_from(&mut self, source: &Self) {
        self.written = None;
        // An undo point is copied without its values.
        if source.all.0.is_empty() {
            self.all.0.clear();
        } else {
            self.all.0.clone_from(&source.all.0);
        }
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.all == other.all
    }
}

impl Eq for Values {}

impl Hash for Values {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.all.hash(state);
    }
}

impl Compiled {
    /// A `$` before the name is allowed, since some formats write one.
    pub fn writers_variable(&self, name: &str) -> Option<VarId> {
        let found = self.variable_ids.get(name).or_else(|| self.variable_ids.get(name.strip_prefix('$')?));
        found.copied().filter(|&id| self[id].scope == Scope::Story)
    }
}
