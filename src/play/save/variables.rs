//! Gives today's variables their saved values, and new ones their first.

use foldhash::{HashMap, HashSet};

use super::loader::Loader;
use super::loss::Loss;
use super::rehearsal::Rehearsal;
use crate::machine::Core;
use crate::play::SaveError;
use crate::play::state::State;
use crate::source::FileId;
use crate::story::{BlockId, BlockKind, Scope, Setup, Store, Typed, Value, VarId};

impl Loader<'_> {
    pub fn variables(&self, state: &mut State) -> Result<(), SaveError> {
        let (story, store) = (self.story, &mut state.core.store);
        let saved = self.writers_variables(store)?;
        self.types(store);
        for name in self.save.derived.iter().map(|name| self.names.variable(name)) {
            let is_derived = || story.derived.iter().any(|&own| story[own] == *name);
            if story.writers_variable(name).is_some() && !saved.contains(name) && !is_derived() {
                self.lose(Loss::Derived(name.to_owned()));
            }
        }
        let here = self.save.at.site().map(|site| [self.block_name(site), "#"].concat());
        for (name, json) in self.save.internal.iter().chain(&self.save.locals) {
            match self.hidden_variable(name) {
                Some(id) => store.values[id] = self.value(json, Some(id))?,
                // A local of the block that play is in may have become a new variable of the whole story.
                None if self.save.locals.contains_key(name) => {
                    let is_here = here.as_ref().is_some_and(|block| name.starts_with(block));
                    let heir =
                        story.writers_variable(own_name(name)).filter(|_| is_here && !saved.contains(own_name(name)));
                    if let Some(id) = heir {
                        store.values[id] = self.value(json, None)?;
                    }
                }
                None => self.names.place_gone(name).into_iter().for_each(|place| self.lose(Loss::Visits(place.into()))),
            }
        }
        for commands in &story.commands.0 {
            let file = story[story.block_at(commands.otherwise)].unit;
            if let Some(name) = store.values[commands.room].as_str() {
                let gone = || SaveError::PlaceGone(format!("{}#{name}", story.sources[file].name));
                let room = self.room(file, name).ok_or_else(gone)?;
                store.values[commands.room] = story[story[room].name].into();
            }
        }
        for setup in &story.setups {
            if state.core.store.values[setup.has_run].is_true() {
                self.catch_up(setup, &saved, state);
            }
        }
        Ok(())
    }

    /// Sets them, and gives their names as they are today.
    fn writers_variables(&self, store: &mut Store) -> Result<HashSet<&str>, SaveError> {
        let foreign: HashSet<&str> = self.save.foreign.iter().map(|name| &**name).collect();
        let mut saved = HashSet::default();
        for (old, json) in &self.save.variables {
            let name = self.names.variable(old);
            // A save may hold both names, and then the new one has the later value.
            if saved.insert(name) || name == old {
                match self.story.writers_variable(name) {
                    Some(id) => store.values[id] = self.value(json, None)?,
                    None => store.set(self.story, name, self.value(json, None)?),
                }
            }
            if store.others.contains_key(name) && !foreign.contains(name) {
                self.lose(Loss::Variable(name.to_owned()));
            }
        }
        Ok(saved)
    }

    /// Gives each enum the value that its saved case has today, and starts afresh what no longer fits its type.
    fn types(&self, store: &mut Store) {
        let saved: HashMap<&str, &str> =
            self.save.cases.iter().map(|(name, case)| (self.names.variable(name), &**case)).collect();
        for Typed { variable, cases } in &self.story.typed {
            let (variable, value) = (&self.story[*variable], &mut store.values[*variable]);
            let fitting = match saved.get(&*variable.name) {
                Some(case) if !cases.is_empty() => cases.iter().find(|(own, _)| own == case).map(|(_, value)| value),
                _ => Some(&*value).filter(|value| {
                    value.as_str().is_some() == variable.initial.as_str().is_some() || **value == Value::Null
                }),
            };
            *value = fitting.cloned().unwrap_or_else(|| {
                self.lose(Loss::Type(variable.name.to_string()));
                variable.initial.clone()
            });
        }
    }

    pub fn hidden_variable(&self, name: &str) -> Option<VarId> {
        let id = *self.story.variable_ids.get(&*format!("#{}", self.names.path(name)?))?;
        matches!(self.story[id].scope, Scope::Hidden | Scope::Local).then_some(id)
    }

    /// The room that was called so. It may have been renamed, or have kept that name only as an alias.
    pub fn room(&self, file: FileId, name: &str) -> Option<BlockId> {
        let (file, name) = self.names.place(file, name);
        let block = self.story.unit(file).filter(|_| !name.is_empty())?.block(&name)?;
        matches!(self.story[block].kind, BlockKind::Room { .. }).then_some(block)
    }

    /// Gives the variables that a setup did not set when it ran what it would give them today. The others keep theirs.
    fn catch_up(&self, setup: &Setup, saved: &HashSet<&str>, state: &mut State) {
        let (story, values) = (self.story, &state.core.store.values);
        let is_new = |&id: &VarId| values[id] == Value::Null && !saved.contains(&*story[id].name);
        let new: Vec<VarId> = setup.sets.iter().copied().filter(is_new).collect();
        if new.is_empty() {
            return;
        }
        let mut core = Core { next: story[setup.start].start, store: state.core.store.clone(), ..Core::default() };
        for &id in setup.sets.iter().chain([&setup.has_run]) {
            core.store.values[id] = story[id].initial.clone();
        }
        core.store.values[setup.is_running] = true.into();
        self.rehearsed.borrow_mut().push(core.next);
        let mut rehearsal = Rehearsal::new(story, core, state.random);
        while !rehearsal.core.store.values[setup.has_run].is_true() && rehearsal.step().is_some() {}

        let is_whole = rehearsal.core.store.values[setup.has_run].is_true() && !rehearsal.has_missed_the_game();
        for id in new {
            let value = std::mem::take(&mut rehearsal.core.store.values[id]);
            if value == Value::Null && !is_whole {
                self.lose(Loss::Unset(story[id].name.to_string()));
            }
            state.core.store.values[id] = value;
        }
    }
}

/// What the writer calls a local, which is the last word of its full name.
pub(super) fn own_name(local: &str) -> &str {
    local.rsplit(['#', ' ']).next().unwrap_or(local)
}
