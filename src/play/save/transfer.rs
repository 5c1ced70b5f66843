//! Saves states of one release and loads them into another, by the thousand, with no JSON between.

use foldhash::HashMap;

use super::loader::{Loader, Revisions};
use super::loss::Loss;
use super::once::{newly_once, outline_of_options};
use super::write::save_of;
use crate::machine::Random;
use crate::play::SaveError;
use crate::play::state::{Moment, State};
use crate::source::FileId;
use crate::story::{Addr, BlockId, Compiled, NameId, Scope, Sign, Slot, Subject};

pub(crate) struct Transfer<'a> {
    old: &'a Compiled,
    new: &'a Compiled,
    revisions: Revisions<'a>,
}

pub(crate) struct Loaded {
    /// It has no recap.
    pub state: State,
    pub losses: Vec<Loss>,
    /// Where the load has run code, which reads the save too.
    pub rehearsed: Vec<Addr>,
}

/// What a load makes of each part of the old release, wherever the save was made.
#[derive(Clone, Default)]
pub(crate) struct Heirs {
    pub slots: HashMap<Slot, Slot>,
    pub blocks: HashMap<BlockId, BlockId>,
    pub files: HashMap<FileId, FileId>,
    /// What it has a word to say about, if that is set.
    pub lost: Vec<Slot>,
}

impl<'a> Transfer<'a> {
    pub fn new(old: &'a Compiled, new: &'a Compiled) -> Self {
        Self { old, new, revisions: Revisions::default() }
    }

    pub fn carry(&mut self, state: &State) -> Result<Loaded, SaveError> {
        let save = save_of(self.old, state);
        let loader = Loader::new(self.new, &save, &mut self.revisions)?;
        let (state, _) = loader.state()?;
        Ok(Loaded { state, rehearsed: loader.rehearsed.take(), losses: loader.into_losses() })
    }

    /// Asks the loader about a save in which everything has been used.
    pub fn heirs(&mut self) -> Heirs {
        let (old, new, mut heirs) = (self.old, self.new, Heirs::default());
        let mut state = State { moment: Moment::Ended, ..State::new(old, Random(0)) };
        state.core.pairs = old.things.iter().map(|(id, _)| (id, NameId::NONE)).collect();
        old.counters.iter().for_each(|counter| state.core.store.values[counter.variable] = "used".into());
        let mut save = save_of(old, &state);
        for unit in &old.units {
            let sample = old.file_keys().samples.get(&unit.file).cloned().unwrap_or_default();
            save.files.insert((&*old.sources[unit.file].name).into(), sample.into());
        }
        let Ok(loader) = Loader::new(new, &save, &mut self.revisions) else { return heirs };
        let names = &loader.names;
        heirs
            .files
            .extend(old.units.iter().filter_map(|unit| Some((unit.file, names.file(&old.sources[unit.file].name)?))));
        heirs.blocks.extend(old.blocks.iter().filter_map(|(id, _)| Some((id, names.block(&old.block_path(id)).ok()?))));

        for (&was, &is) in &heirs.blocks {
            let visits = old.variable_ids.get(&*format!("#{}#visits", old.block_path(was)));
            if let Some(&visits) = visits
                && let Some(mut signs) = outline_of_options(old, was).and_then(|outline| Sign::parse_all(&outline))
            {
                signs.iter_mut().for_each(|sign| sign.way = names.way(sign.way));
                heirs.lost.extend(newly_once(new, is, &signs).first().map(|_| Slot::Variable(visits)));
            }
        }

        let mut settle = |slot: Slot, heir: Option<Slot>| match heir {
            Some(heir) => _ = heirs.slots.insert(slot, heir),
            None => heirs.lost.push(slot),
        };
        let as_slot = |subject: Subject| match subject {
            Subject::Thing(thing) => Some(Slot::Thing(thing)),
            Subject::Counter(variable) => Some(Slot::Variable(variable)),
            Subject::Instruction(_) | Subject::Line(_) | Subject::Choice(_) => None,
        };
        let (marks, things): (Vec<_>, Vec<_>) = old.things.iter().partition(|(_, thing)| thing.mark.is_some());
        let marks = marks.into_iter().map(|(id, _)| Slot::Thing(id));
        for (slot, saved) in marks.chain(old.counters.iter().map(|it| Slot::Variable(it.variable))).zip(&save.marks) {
            settle(slot, loader.mark(saved).and_then(as_slot));
        }
        for ((id, _), saved) in things.into_iter().zip(&save.things) {
            settle(Slot::Thing(id), loader.thing(saved).map(Slot::Thing));
        }
        for (id, variable) in old.variables.iter() {
            let name = variable.name.strip_prefix('#').unwrap_or_default();
            let (heir, is_missed) = match variable.scope {
                Scope::Story => (new.writers_variable(names.variable(&variable.name)), true),
                Scope::Hidden if name.starts_with('#') => continue,
                Scope::Hidden => {
                    (loader.hidden_variable(name), names.path(name).is_none() || names.place_gone(name).is_some())
                }
                Scope::Local => (loader.hidden_variable(name), false),
                Scope::Temporary => continue,
            };
            if heir.is_some() || is_missed {
                settle(Slot::Variable(id), heir.map(Slot::Variable));
            }
        }
        heirs
    }
}
