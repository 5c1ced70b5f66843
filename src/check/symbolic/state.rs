//! A state of symbolic execution: some of a node's states on their way through the code.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::cuts::Cuts;
use super::encoding::{Field, Layout};
use super::sets::{Set, Sets};
use super::term::{Leaf, Missing, Term};
use crate::analysis::Analysis;
use crate::story::{Addr, BlockId, Compiled, Slot, Value};

/// All that stays the same while a graph is built.
pub(super) struct Context<'a> {
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    /// Where the game may begin anew after an ending.
    pub again: &'a [BlockId],
    pub cuts: &'a Cuts,
    pub layout: &'a Layout,
    pub sets: &'a Sets<'a>,
    /// What each field's bits spell, once it has been read.
    pub readings: RefCell<HashMap<Field, Rc<Term>>>,
}

impl Context<'_> {
    pub fn initial(&self, field: Field) -> Leaf {
        match field {
            Field::Variable(id) if self.analysis.game.owns[id] => Leaf::Missing(Missing::Undecided(id)),
            Field::Variable(id) => Leaf::Constant(self.story[id].initial.clone()),
            Field::Pair(..) | Field::Pending(_) => Leaf::Constant(Value::Bool(false)),
        }
    }

    pub fn is_live(&self, place: &Place, field: Field) -> bool {
        let slot = match field {
            Field::Variable(variable) => Slot::Variable(variable),
            Field::Pair(thing, _) => Slot::Thing(thing),
            Field::Pending(_) => return true,
        };
        let returns = place.calls().iter().map(|call| call.next());
        returns.chain([place.at()]).any(|at| self.analysis.live.has(at, slot))
    }
}

/// The part of the state that stays explicit: the pending calls, and then the next instruction.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(pub Vec<Addr>);

impl Place {
    pub fn new(calls: &[Addr], at: Addr) -> Self {
        Place([calls, &[at]].concat())
    }

    pub fn at(&self) -> Addr {
        self.0[self.0.len() - 1]
    }

    pub fn calls(&self) -> &[Addr] {
        &self.0[..self.0.len() - 1]
    }

    /// The same calls, and another instruction.
    pub fn moved(&self, to: Addr) -> Self {
        Place::new(self.calls(), to)
    }

    pub fn next(&self) -> Self {
        self.moved(self.at().next())
    }
}

/// The live fields of a node that may have left their initial value: each with its one value there, or `None` if it
/// varies and so is in bits.
pub(super) type NodeFields = BTreeMap<Field, Option<Leaf>>;

/// Its guard and its terms are over the bits of the node that it has set out from.
#[derive(Clone)]
pub(super) struct State<'a> {
    pub context: &'a Context<'a>,
    pub at_node: &'a NodeFields,
    /// The path condition. It is never empty.
    pub guard: Set,
    pub written: Rc<BTreeMap<Field, Rc<Term>>>,
}

impl<'a> State<'a> {
    /// All the states of a node.
    pub fn new(context: &'a Context<'a>, at_node: &'a NodeFields) -> Self {
        State { context, at_node, guard: Set::Full, written: Rc::default() }
    }

    pub fn within(&self, states: &Set) -> Option<Self> {
        let guard = self.context.sets.and(&self.guard, states);
        (!guard.is_empty()).then(|| State { guard, ..self.clone() })
    }

    pub fn get(&self, field: Field) -> Rc<Term> {
        self.written.get(&field).cloned().unwrap_or_else(|| self.unwritten(field))
    }

    fn unwritten(&self, field: Field) -> Rc<Term> {
        let Context { layout, sets, readings, .. } = self.context;
        match (self.at_node.get(&field), layout.encoding(field)) {
            (Some(None), Some(encoding)) => {
                readings.borrow_mut().entry(field).or_insert_with(|| encoding.read(sets).into()).clone()
            }
            (Some(Some(leaf)), _) => Rc::new(Term::of(leaf.clone())),
            _ => Rc::new(Term::of(self.context.initial(field))),
        }
    }

    /// The states in which the flag is set.
    pub fn holds(&self, field: Field) -> Set {
        self.get(field).truth(true, self.context.sets)
    }

    pub fn set(&mut self, field: Field, term: impl Into<Rc<Term>>) {
        Rc::make_mut(&mut self.written).insert(field, term.into());
    }

    /// The fields within the range that may have left their initial value, in no special order.
    pub fn fields(&self, range: impl std::ops::RangeBounds<Field> + Clone) -> Vec<Field> {
        let unwritten = self.at_node.range(range.clone()).map(|it| *it.0).filter(|it| !self.written.contains_key(it));
        unwritten.chain(self.written.range(range).map(|it| *it.0)).collect()
    }

    /// Merges states that have come to the same place, of which there is at least one. What is dead there is left out.
    pub fn merge(states: &[Self], place: &Place) -> Self {
        let (first, context) = (&states[0], states[0].context);
        let sets = context.sets;
        let guard = sets.any(states.iter().map(|state| state.guard.clone()));
        if states.iter().all(|state| Rc::ptr_eq(&state.written, &first.written)) {
            return State { guard, ..first.clone() };
        }
        let mut writers: BTreeMap<Field, Vec<(&Set, &Rc<Term>)>> = BTreeMap::new();
        for state in states {
            for (&field, term) in state.written.iter() {
                writers.entry(field).or_default().push((&state.guard, term));
            }
        }
        let mut written = BTreeMap::new();
        for (field, writers) in writers.into_iter().filter(|(field, _)| context.is_live(place, *field)) {
            if writers.len() == states.len() && writers.iter().all(|(_, term)| *term == writers[0].1) {
                written.insert(field, writers[0].1.clone());
                continue;
            }
            let rest = sets.minus(&guard, &sets.any(writers.iter().map(|&(guard, _)| guard.clone())));
            let unwritten = first.unwritten(field);
            let cases =
                writers.into_iter().chain([(&rest, &unwritten)]).flat_map(|(when, term)| term.within(when, sets));
            written.insert(field, Rc::new(Term::new(cases, sets)));
        }
        State { guard, written: Rc::new(written), ..first.clone() }
    }
}
