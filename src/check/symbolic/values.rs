//! What expressions come to, part of the way from a node, as terms of the node's state.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::layout::{Field, Layout};
use super::regions::Regions;
use super::sets::{Set, Sets};
use super::term::{Atom, Term};
use crate::analysis::Analysis;
use crate::story::{
    Addr, BlockId, Compiled, Expr, ExprId, Holder, NameId, Pair, Piece, Scope, Slot, Text, Value, VarId,
};

/// All that stays the same while a graph is built.
pub(super) struct Context<'a> {
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    /// Where the game may begin anew after an ending.
    pub again: &'a [BlockId],
    pub regions: &'a Regions,
    pub layout: &'a Layout,
    pub sets: &'a Sets<'a>,
    /// What each field's bits spell.
    pub readings: RefCell<HashMap<Field, Rc<Term>>>,
}

impl Context<'_> {
    pub fn initial(&self, field: Field) -> Atom {
        match field {
            Field::Variable(variable) if self.analysis.is_the_games[variable] => Atom::Undecided(variable),
            Field::Variable(variable) => Atom::Known(self.story[variable].initial.clone()),
            Field::Pair(..) | Field::Pending(_) => Atom::Known(false.into()),
        }
    }
}

/// The fields of a node that may be read and may not have their first value: each with its one value, or else in bits.
pub(super) type Known = BTreeMap<Field, Option<Atom>>;

/// Some of a node's states on their way through the code.
#[derive(Clone)]
pub(super) struct Thread<'a> {
    pub context: &'a Context<'a>,
    pub known: &'a Known,
    pub states: Set,
    pub written: Rc<BTreeMap<Field, Rc<Term>>>,
}

impl<'a> Thread<'a> {
    /// All the states of a node.
    pub fn new(context: &'a Context<'a>, known: &'a Known) -> Self {
        Thread { context, known, states: Set::Full, written: Rc::default() }
    }

    pub fn within(&self, states: &Set) -> Option<Self> {
        let states = self.context.sets.and(&self.states, states);
        (!states.is_empty()).then(|| Thread { states, ..self.clone() })
    }

    pub fn get(&self, field: Field) -> Rc<Term> {
        self.written.get(&field).cloned().unwrap_or_else(|| self.at_node(field))
    }

    fn at_node(&self, field: Field) -> Rc<Term> {
        let Context { layout, sets, readings, .. } = self.context;
        match (self.known.get(&field), layout.code(field)) {
            (Some(None), Some(code)) => {
                readings.borrow_mut().entry(field).or_insert_with(|| code.read(sets).into()).clone()
            }
            (Some(Some(atom)), _) => Rc::new(Term::of(atom.clone())),
            _ => Rc::new(Term::of(self.context.initial(field))),
        }
    }

    pub fn set(&mut self, field: Field, term: impl Into<Term>) {
        Rc::make_mut(&mut self.written).insert(field, Rc::new(term.into()));
    }

    /// The fields from `first` on that may not have their first value, in no special order.
    pub fn fields_from(&self, first: Field) -> impl Iterator<Item = Field> {
        let known =
            self.known.range(first..).map(|(field, _)| *field).filter(|field| !self.written.contains_key(field));
        known.chain(self.written.range(first..).map(|(field, _)| *field))
    }

    /// Joins threads that have come to the same place. Fields that are not live there are left out.
    pub fn join(mut threads: Vec<Self>, is_live: impl Fn(Field) -> bool) -> Option<Self> {
        let (first, sets) = (threads.first()?.clone(), threads[0].context.sets);
        if threads.len() == 1 {
            return threads.pop();
        }
        let states = sets.any(threads.iter().map(|thread| thread.states.clone()));
        if threads.iter().all(|thread| Rc::ptr_eq(&thread.written, &first.written)) {
            return Some(Thread { states, ..first });
        }
        let mut writers: BTreeMap<Field, Vec<(&Set, &Rc<Term>)>> = BTreeMap::new();
        for thread in &threads {
            thread
                .written
                .iter()
                .for_each(|(&field, term)| writers.entry(field).or_default().push((&thread.states, term)));
        }
        let join = |(field, writers): (Field, Vec<(&Set, &Rc<Term>)>)| {
            if writers.len() == threads.len() && writers.iter().all(|(_, term)| *term == writers[0].1) {
                return (field, writers[0].1.clone());
            }
            let rest = sets.minus(&states, &sets.any(writers.iter().map(|&(states, _)| states.clone())));
            let unwritten = first.at_node(field);
            let cases =
                writers.into_iter().chain([(&rest, &unwritten)]).flat_map(|(states, term)| term.within(states, sets));
            (field, Rc::new(Term::new(cases, sets)))
        };
        let written = Rc::new(writers.into_iter().filter(|(field, _)| is_live(*field)).map(join).collect());
        Some(Thread { states, written, ..first })
    }

    /// The variable as the instruction reads it. One that it only shows is taken to have its first value.
    pub fn variable(&self, at: Addr, variable: VarId) -> Rc<Term> {
        let Context { story, analysis, .. } = self.context;
        match story[variable].scope == Scope::Temporary
            || analysis.reads(at).any(|slot| slot == Slot::Variable(variable))
        {
            true => self.get(Field::Variable(variable)),
            false => Rc::new(story[variable].initial.clone().into()),
        }
    }

    /// The names that the variable may hold, each with its states.
    pub fn names(&self, at: Addr, variable: VarId) -> Vec<(Set, NameId)> {
        let name =
            |atom: &Atom| if let Atom::Known(value) = atom { self.context.story.name_of(value) } else { NameId::NONE };
        let term = self.variable(at, variable);
        term.0.iter().filter(|(_, atom)| atom.is_value()).map(|(when, atom)| (when.clone(), name(atom))).collect()
    }

    /// The fields that the pair may be, each with its states.
    pub fn pairs(&self, at: Addr, pair: Pair) -> Vec<(Set, Field)> {
        let names = match pair.holder {
            Holder::Named(name) => vec![(Set::Full, name)],
            Holder::In(variable) => self.names(at, variable),
        };
        names.into_iter().map(|(when, name)| (when, Field::Pair(pair.thing, name))).collect()
    }

    pub fn holds(&self, field: Field) -> Set {
        self.get(field).truth(true, self.context.sets)
    }

    pub fn evaluate(&self, at: Addr, expr: ExprId) -> Term {
        let (Context { story, sets, .. }, value) = (self.context, |part: &ExprId| self.evaluate(at, *part));
        if sets.spend(1).is_err() {
            return Term::default();
        }
        match &story[expr] {
            Expr::Constant(constant) => constant.clone().into(),
            Expr::OptionCount => Term::default(),
            Expr::Variable(variable) => Term::clone(&self.variable(at, *variable)),
            Expr::Has(pair) => {
                let held = self.pairs(at, *pair).into_iter().map(|(when, field)| sets.and(&when, &self.holds(field)));
                Term::flag(sets.any(held), sets)
            }
            Expr::Unary(operator, a) => value(a).unary(*operator, sets),
            Expr::Binary(operator, a, b) => value(a).binary(*operator, &value(b), sets),
            Expr::All(parts) => self.first_that_is(false, at, parts),
            Expr::Any(parts) => self.first_that_is(true, at, parts),
            Expr::If(condition, then, otherwise) => {
                let condition = value(condition);
                let branches =
                    [(true, then), (false, otherwise)].map(|(truth, part)| (condition.truth(truth, sets), *part));
                self.one_of(at, branches, condition.troubles().collect())
            }
            Expr::Case(variable, cases, otherwise) => {
                let mut branches: BTreeMap<ExprId, Vec<Set>> = BTreeMap::new();
                for (when, name) in self.names(at, *variable) {
                    branches.entry(*cases.get(&name).unwrap_or(otherwise)).or_default().push(when);
                }
                self.one_of(
                    at,
                    branches.into_iter().map(|(part, whens)| (sets.any(whens), part)),
                    self.variable(at, *variable).troubles().collect(),
                )
            }
            Expr::Apply(function, parts) => {
                Term::apply(&parts.iter().map(value).collect::<Vec<_>>(), &story[*function].0, sets)
            }
        }
    }

    fn one_of(&self, at: Addr, branches: impl IntoIterator<Item = (Set, ExprId)>, mut cases: Vec<(Set, Atom)>) -> Term {
        for (when, part) in branches.into_iter().filter(|(when, _)| !when.is_empty()) {
            cases.extend(self.evaluate(at, part).within(&when, self.context.sets));
        }
        Term::new(cases, self.context.sets)
    }

    fn first_that_is(&self, truth: bool, at: Addr, parts: &[ExprId]) -> Term {
        let Some((last, parts)) = parts.split_last() else { return (!truth).into() };
        let (sets, mut cases, mut undecided) = (self.context.sets, Vec::new(), Set::Full);
        for &part in parts {
            let term = self.evaluate(at, part);
            let rest = sets.and(&undecided, &term.truth(!truth, sets));
            cases.extend(term.within(&sets.minus(&undecided, &rest), sets));
            undecided = rest;
        }
        self.one_of(at, [(undecided, *last)], cases)
    }

    /// The text as it is shown. Unless its words are wanted, only its failures are worked out.
    pub fn render(&self, at: Addr, text: Text, wants_words: bool) -> Term {
        let Context { story, sets, .. } = self.context;
        let Text::Computed(template) = text else { return (&*story.outline(text)).into() };
        let (wording, pieces) = (&story[story[template].wording], &story[template].pieces);
        let terms = pieces.iter().map(|piece| match *piece {
            Piece::Words(words) | Piece::Gap { name: words } => story[words].into(),
            Piece::Value { value, .. } => self.evaluate(at, value),
        });
        if wants_words {
            let write = |values: &[Value]| {
                let mut text = String::new();
                for (piece, value) in pieces.iter().zip(values) {
                    match *piece {
                        Piece::Words(words) | Piece::Gap { name: words } => text.push_str(&story[words]),
                        Piece::Value { .. } => wording.write(value, &mut text)?,
                    }
                }
                Ok(wording.finish(text).text.into())
            };
            return Term::apply(&terms.collect::<Vec<_>>(), write, sets);
        }
        let outcome = |_: &Set, atom: &Atom| match atom {
            Atom::Known(value) if wording.write(value, &mut String::new()).is_err() => Term::of(Atom::Failed),
            _ => "".into(),
        };
        terms.fold("".into(), |so_far: Term, term| so_far.and_then(sets, |_, _| term.and_then(sets, outcome)))
    }
}
