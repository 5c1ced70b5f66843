//! Which variables have a place in a store. Each of the others may always be all that it ever is.

use super::bound::Bound;
use super::store::Store;
use crate::analysis::Analysis;
use crate::check::survey::Question;
use crate::story::{List, ListValue, Opening, Scope, VarId};

pub(super) struct Variables {
    indices: List<VarId, Option<usize>>,
    loosest: List<VarId, Bound>,
    /// As they are at a start.
    pub first: Store,
}

impl Variables {
    pub fn new(question: &Question<'_>, analysis: &Analysis) -> Self {
        let story = question.story;
        let mut is_set_from_outside = analysis.game.sets.clone();
        let scripts = story.all_effects().filter_map(|(_, effects)| effects.script());
        let settings = Opening::default().settings().map(|(variable, _)| variable);
        for variable in scripts.flat_map(|script| story.variables_of(script)).chain(settings) {
            is_set_from_outside[variable] = true;
        }
        let universe = ListValue::new(story.lists.iter().flat_map(|list| list.all()));
        let (mut indices, mut loosest, mut first) = (List::default(), List::default(), Vec::new());
        for (id, variable) in story.variables.iter() {
            let is_temporary = variable.scope == Scope::Temporary;
            loosest.push(if is_temporary { Bound::Any } else { Bound::of_set(analysis.values_of(id), &universe) });
            let is_followed = is_temporary || (analysis.demand(id).matters() && !is_set_from_outside[id]);
            indices.push(is_followed.then_some(first.len()));
            first.extend(is_followed.then(|| Bound::of([variable.initial.clone()])));
        }
        Self { indices, loosest, first: Store::new(&first) }
    }

    pub fn is_followed(&self, variable: VarId) -> bool {
        self.indices[variable].is_some()
    }

    pub fn get<'a>(&'a self, store: &'a Store, variable: VarId) -> &'a Bound {
        self.indices[variable].map_or(&self.loosest[variable], |index| store.get(index))
    }

    /// For a variable that keeps its value, of which more has become known.
    pub fn narrow(&self, store: &mut Store, variable: VarId, bound: Bound) {
        if let Some(index) = self.indices[variable] {
            store.set(index, bound);
        }
    }

    pub fn set(&self, store: &mut Store, variable: VarId, bound: Bound) {
        store.pick.take_if(|pick| pick.item == variable || pick.list == variable);
        // What has been widened may say less than what always holds.
        self.narrow(store, variable, if bound == Bound::Any { self.loosest[variable].clone() } else { bound });
    }

    pub fn loosen(&self, store: &mut Store, variable: VarId) {
        self.set(store, variable, Bound::Any);
    }
}
