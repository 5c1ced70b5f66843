//! A state of symbolic execution: some of a node's states on their way through the code.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeBounds;
use std::rc::Rc;

use foldhash::HashMap;

use super::abstraction::Abstraction;
use super::cuts::Cuts;
use super::encoding::Layout;
use super::field::{Field, Place, is_fork};
use super::sets::{Set, Sets};
use super::term::{Leaf, Missing, Term};
use crate::analysis::{Analysis, Calls, Live};
use crate::check::survey::Question;
use crate::story::{Addr, Compiled, Expr, Id, Scope, Slot, Value, VarId};

/// All that stays the same while a graph is built.
pub(super) struct Context<'a> {
    pub question: &'a Question<'a>,
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    pub cuts: &'a Cuts,
    /// With none, every variable is tracked.
    pub abstraction: Option<&'a Abstraction>,
    pub calls: Calls,
    /// The joins that are cut because states grow large there. Their sizes depend on the layout, so the last one adds none.
    pub crowded: RefCell<BTreeSet<Place>>,
    pub has_last_layout: bool,
    pub sets: &'a Sets<'a>,
    pub layout: Layout,
    /// How many recursive frames a place may have, and how often a menu may repeat a choice.
    pub unrolling: usize,
    /// The variables that matter, and that the game may set whenever it has control.
    pub volatile: Vec<VarId>,
    /// Whether the story asks how many options there are.
    pub counts_options: bool,
    /// What each field's bits spell, once it has been read.
    readings: RefCell<HashMap<Field, Rc<Term>>>,
    /// The lists of calls that options go back to. The first is empty.
    call_lists: RefCell<Vec<Vec<Addr>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        question: &'a Question<'a>,
        analysis: &'a Analysis,
        cuts: &'a Cuts,
        abstraction: Option<&'a Abstraction>,
        sets: &'a Sets<'a>,
        layout: Layout,
        unrolling: usize,
    ) -> Self {
        let story = question.story;
        let is_volatile = |&id: &VarId| analysis.game.sets[id] && analysis.demand(id).matters();
        let volatile = story.variables.iter().map(|(id, _)| id).filter(is_volatile).collect();
        let counts_options = story.exprs.0.iter().any(|expr| matches!(expr, Expr::OptionCount));
        let (readings, call_lists) = (RefCell::default(), RefCell::new(vec![Vec::new()]));
        Self {
            question,
            story,
            analysis,
            cuts,
            abstraction,
            calls: analysis.calls(story),
            crowded: RefCell::default(),
            has_last_layout: false,
            sets,
            layout,
            unrolling,
            volatile,
            counts_options,
            readings,
            call_lists,
        }
    }

    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, has_last_layout: true, readings: RefCell::default(), ..self }
    }

    /// Gives the copies of locals among these fields their bits. Diagrams from before are of no more use.
    pub fn lay_out_copies(&self, fields: impl Iterator<Item = Field>) -> Option<()> {
        if self.layout.admit_copies(fields)? {
            self.readings.take();
        }
        Some(())
    }

    pub fn initial(&self, field: Field) -> Leaf {
        match field.variable() {
            Some(_) if self.is_ignored(field) => Leaf::Missing(Missing::Untracked),
            Some(id) if self.analysis.game.sets[id] => Leaf::Missing(self.left_to_the_game(id)),
            Some(id) => Leaf::Constant(self.story[id].initial.clone()),
            None => Leaf::Constant(Value::Bool(false)),
        }
    }

    /// Whether it is one of the story's variables that is tracked nowhere. No node keeps even a constant of such a one,
    /// since a long story has thousands.
    pub fn is_ignored(&self, field: Field) -> bool {
        let (Some(abstraction), Field::Variable(id)) = (self.abstraction, field) else { return false };
        matches!(self.story[id].scope, Scope::Story | Scope::Hidden)
            && !abstraction.tracked.has_anywhere(Slot::Variable(id))
    }

    fn left_to_the_game(&self, variable: VarId) -> Missing {
        if self.abstraction.is_some() { Missing::Untracked } else { Missing::Undecided(variable) }
    }

    /// Whether the field gets bits, if it varies at a node that play goes on from at these places.
    pub fn is_tracked(&self, places: &[Place], field: Field) -> bool {
        let Some((Abstraction { tracked, .. }, slot)) = self.abstraction.zip(field.slot()) else { return true };
        tracked.has_anywhere(slot) && places.iter().any(|place| self.is_among(tracked, place, field))
    }

    /// Whether an earlier round has proved that play never comes here.
    pub fn is_ruled_out(&self, at: Addr) -> bool {
        self.abstraction.is_some_and(|it| it.might_run.0.get(at.index()) == Some(&false))
    }

    /// The locals that a call, a fork or an offer keeps.
    pub fn kept_by(&self, at: Addr) -> &'a [VarId] {
        self.story.effects(at).keeps.map_or(&[], |locals| &self.story[locals])
    }

    pub fn number_of(&self, calls: &[Addr]) -> u32 {
        let mut lists = self.call_lists.borrow_mut();
        let number = lists.iter().position(|list| list == calls).unwrap_or_else(|| {
            lists.push(calls.to_vec());
            lists.len() - 1
        });
        number as u32
    }

    pub fn calls_numbered(&self, number: u32) -> Vec<Addr> {
        self.call_lists.borrow()[number as usize].clone()
    }

    /// Where play is within the control-flow graph.
    pub fn in_flow(&self, at: Addr) -> Addr {
        self.analysis.flow.first_end.filter(|_| at == Place::ENDED).unwrap_or(at)
    }

    /// Whether play may read the field from the place on, options aside.
    pub fn is_live(&self, place: &Place, field: Field) -> bool {
        self.is_among(&self.analysis.live, place, field)
    }

    fn is_among(&self, live: &Live, place: &Place, field: Field) -> bool {
        let slot = match field {
            Field::Variable(variable) => Slot::Variable(variable),
            Field::Pair(thing, _) => Slot::Thing(thing),
            Field::Kept(..) | Field::Offered(_) => return true,
            Field::Guess(_) => return false,
        };
        // A frame that keeps a local hides its present value from all that lies further out in that thread.
        // So does code that is sure to overwrite it before it returns.
        let (mut is_hidden, mut at) = (false, place.at());
        live.has(self.in_flow(place.at()), slot)
            || place.frames().iter().rev().any(|&frame| {
                is_hidden |= !live.may_outlast(std::mem::replace(&mut at, frame.next()), slot);
                is_hidden &= !is_fork(self.story, frame);
                is_hidden |= field.variable().is_some_and(|local| self.kept_by(frame).contains(&local));
                !is_hidden && live.has(frame.next(), slot)
            })
    }

    /// The place, and those that the options among these fields lead to.
    pub fn continuations(&self, place: &Place, fields: impl IntoIterator<Item = Field>) -> Vec<Place> {
        let target = |field| match field {
            Field::Offered(offer) => {
                Some(Place::new(&self.calls_numbered(offer.calls), self.story[offer.choice].target))
            }
            Field::Guess(_) | Field::Variable(_) | Field::Pair(..) | Field::Kept(..) => None,
        };
        fields.into_iter().filter_map(target).chain([place.clone()]).collect()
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
        let read = || layout.encoding(field).map_or(Term::missing(Missing::Unknown), |it| it.read(sets)).into();
        match self.at_node.get(&field) {
            Some(None) => readings.borrow_mut().entry(field).or_insert_with(read).clone(),
            Some(Some(leaf)) => Rc::new(Term::of(leaf.clone())),
            None => Rc::new(Term::of(self.context.initial(field))),
        }
    }

    /// The states in which the flag is set.
    pub fn holds(&self, field: Field) -> Set {
        self.get(field).truth(true, self.context.sets)
    }

    pub fn set(&mut self, field: Field, term: impl Into<Rc<Term>>) {
        Rc::make_mut(&mut self.written).insert(field, term.into());
    }

    /// The game may have set the variable. Which value it gave is decided when that is first read.
    pub fn loosen(&mut self, variable: VarId) {
        self.set(Field::Variable(variable), Term::missing(self.context.left_to_the_game(variable)));
    }

    /// Gives the fields within the range their initial values.
    pub fn reset(&mut self, range: impl RangeBounds<Field> + Clone) {
        for field in self.fields(range) {
            if self.at_node.contains_key(&field) {
                self.set(field, Term::of(self.context.initial(field)));
            } else {
                Rc::make_mut(&mut self.written).remove(&field);
            }
        }
    }

    /// The fields within the range that may have left their initial value, in no special order.
    pub fn fields(&self, range: impl RangeBounds<Field> + Clone) -> Vec<Field> {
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
        let places = OnceCell::new();
        let offered = || states.iter().flat_map(|state| state.fields(Field::FIRST_OFFERED..)).collect::<BTreeSet<_>>();
        let is_live = |field| {
            context.is_live(place, field)
                || places
                    .get_or_init(|| context.continuations(place, offered()))
                    .iter()
                    .any(|it| context.is_live(it, field))
        };
        let mut written = BTreeMap::new();
        for (field, writers) in writers.into_iter().filter(|(field, _)| is_live(*field)) {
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
