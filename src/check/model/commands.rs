//! The commands that stand for all that a player may type in a parser game.
//!
//! Most commands are about one room, so a state tries only its own room's, and one of each kind from elsewhere. Why that
//! loses nothing: away from its rooms, a command is answered by its other phrases, and two commands whose other phrases
//! have the same guards and targets do the same.

use foldhash::{HashMap, HashSet};

use crate::machine::Core;
use crate::play::input::{fitting, holds};
use crate::story::{Commands, Compiled, Expr, ExprId, NameId, Str, VarId};

/// A command to try.
pub(crate) struct Sample {
    pub typed: Str,
    /// The indices of the phrases that fit it. The first whose guard holds answers.
    pub phrases: Vec<u32>,
}

/// The samples of one prompt, by where they are worth a try.
pub(crate) struct Repertoire {
    pub samples: Vec<Sample>,
    /// Indices into `samples`, sorted.
    by_room: HashMap<NameId, Vec<usize>>,
    /// Each group's samples are answered alike away from their rooms.
    groups: Vec<Vec<usize>>,
}

impl Repertoire {
    pub fn new(story: &Compiled, commands: &Commands) -> Self {
        let samples = samples(story, commands);
        let (mut by_room, mut groups) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let mut group_ids = HashMap::default();
        for (index, sample) in samples.iter().enumerate() {
            let (mut rooms, mut elsewhere) = (HashSet::default(), Vec::new());
            for phrase in sample.phrases.iter().map(|&phrase| &commands.phrases[phrase as usize]) {
                match phrase.guard.and_then(|guard| rooms_of(story, commands.room, guard)) {
                    Some(own) => rooms.extend(own),
                    None => elsewhere.push((phrase.guard, phrase.target)),
                }
            }
            let group =
                if rooms.is_empty() { groups.len() } else { *group_ids.entry(elsewhere).or_insert(groups.len()) };
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(index);
            for room in rooms {
                by_room.entry(room).or_default().push(index);
            }
        }
        Self { samples, by_room, groups }
    }

    /// What to type in this state, each with the index of the phrase that answers it.
    pub fn answered(&self, story: &Compiled, commands: &Commands, core: &Core) -> impl Iterator<Item = (Str, u32)> {
        let room = story.name_of(&core.store.values[commands.room]);
        let local = self.by_room.get(&room).map_or(&[][..], Vec::as_slice);
        let foreign = self.groups.iter().filter_map(|group| group.iter().find(|it| local.binary_search(it).is_err()));
        let mut tried: Vec<usize> = local.iter().chain(foreign).copied().collect();
        tried.sort_unstable();
        tried.into_iter().filter_map(move |index| {
            let Sample { typed, phrases } = &self.samples[index];
            let answering = phrases.iter().find(|&&it| holds(story, core, commands.phrases[it as usize].guard))?;
            Some((*typed, *answering))
        })
    }
}

/// The only rooms in which the guard can hold, if that is plain from its form.
fn rooms_of(story: &Compiled, room: VarId, guard: ExprId) -> Option<Vec<NameId>> {
    let is_false = |expr: ExprId| matches!(&story[expr], Expr::Constant(value) if !value.is_true());
    if let Expr::Case(variable, cases, otherwise) = &story[guard] {
        (*variable == room && is_false(*otherwise)).then(|| cases.keys().copied().collect())
    } else if let Expr::All(parts) = &story[guard] {
        parts.iter().find_map(|&part| rooms_of(story, room, part))
    } else if let Expr::Any(parts) = &story[guard] {
        Some(parts.iter().map(|&part| rooms_of(story, room, part)).collect::<Option<Vec<_>>>()?.concat())
    } else {
        None
    }
}

/// The phrases' own samples, but for those that another is sure to be answered like.
fn samples(story: &Compiled, commands: &Commands) -> Vec<Sample> {
    let (mut samples, mut seen) = (Vec::new(), HashSet::default());
    for typed in commands.phrases.iter().map(|phrase| phrase.sample) {
        let normal = (commands.normalise)(story[typed].trim());
        if commands.again.as_ref().is_some_and(|(again, _)| *again == normal) {
            continue;
        }
        let mut phrases = Vec::new();
        for phrase in fitting(commands, &normal) {
            phrases.extend(commands.phrases.element_offset(phrase).map(|index| index as u32));
            if phrase.guard.is_none() {
                break;
            }
        }
        if !phrases.is_empty() && seen.insert(phrases.clone()) {
            samples.push(Sample { typed, phrases });
        }
    }
    samples
}
