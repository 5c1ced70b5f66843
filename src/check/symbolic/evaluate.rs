//! What an instruction's expressions come to in a symbolic state.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bitvector::BitVector;
use super::field::Field;
use super::operators::{binary, unary};
use super::sets::Set;
use super::state::{Context, State};
use super::term::{Cases, Leaf, Missing, Term};
use crate::story::{Addr, Expr, ExprId, Holder, NameId, Pair, Piece, Scope, Slot, Text, Unary, Value, VarId};

impl State<'_> {
    /// The variable as the instruction reads it. One whose value makes no difference there is given its initial one.
    pub fn variable(&self, at: Addr, variable: VarId) -> Rc<Term> {
        let Context { story, analysis, .. } = self.context;
        if story[variable].scope == Scope::Temporary || analysis.reads(at).any(|it| it == Slot::Variable(variable)) {
            self.get(Field::Variable(variable))
        } else {
            Rc::new(Term::constant(story[variable].initial.clone()))
        }
    }

    /// The names that the variable may hold.
    pub fn names(&self, at: Addr, variable: VarId) -> Cases<NameId> {
        self.variable(at, variable)
            .present()
            .map(|(when, leaf)| (when.clone(), leaf.name(self.context.story)))
            .collect()
    }

    /// The fields that the pair may be.
    pub fn pairs(&self, at: Addr, pair: Pair) -> Cases<Field> {
        let names = match pair.holder {
            Holder::Named(name) => vec![(Set::Full, name)],
            Holder::In(variable) => self.names(at, variable),
        };
        names.into_iter().map(|(when, name)| (when, Field::Pair(pair.thing, name))).collect()
    }

    pub fn evaluate(&self, at: Addr, expr: ExprId) -> Term {
        let (Context { story, sets, .. }, value) = (self.context, |part: &ExprId| self.evaluate(at, *part));
        if sets.budget.spend(1).is_err() {
            return Term::default();
        }
        match &story[expr] {
            Expr::Constant(constant) => Term::constant(constant.clone()),
            Expr::Variable(variable) => Term::clone(&self.variable(at, *variable)),
            Expr::Has(pair) => {
                let mut cases: Cases<Leaf> = story[expr]
                    .variable()
                    .iter()
                    .flat_map(|&id| Vec::from_iter(self.variable(at, id).absent()))
                    .collect();
                for (when, field) in self.pairs(at, *pair) {
                    cases.extend(self.get(field).within(&when, sets));
                }
                Term::new(cases, sets)
            }
            Expr::OptionCount => {
                Term::of(Leaf::Integer(BitVector::count(self.options().into_iter().map(|(when, _)| when), sets)))
            }
            Expr::Unary(operator, a) => unary(*operator, &value(a), sets),
            Expr::Binary(operator, a, b) => binary(*operator, &value(a), &value(b), sets),
            Expr::All(parts) => self.first_that_is(false, at, parts),
            Expr::Any(parts) => self.first_that_is(true, at, parts),
            Expr::If(condition, then, otherwise) => {
                let condition = value(condition);
                let branches = [(condition.truth(true, sets), *then), (condition.truth(false, sets), *otherwise)];
                self.one_of(at, branches, condition.absent().collect())
            }
            Expr::Case(variable, cases, otherwise) => {
                let mut branches: BTreeMap<ExprId, Vec<Set>> = BTreeMap::new();
                for (when, name) in self.names(at, *variable) {
                    branches.entry(*cases.get(&name).unwrap_or(otherwise)).or_default().push(when);
                }
                let branches = branches.into_iter().map(|(part, whens)| (sets.any(whens), part));
                self.one_of(at, branches, self.variable(at, *variable).absent().collect())
            }
            Expr::Apply(function, parts) => {
                Term::apply(&parts.iter().map(value).collect::<Vec<_>>(), &story[*function].0, sets)
            }
        }
    }

    /// The states in which the condition has this truth unless it fails, whatever its untracked parts are.
    pub fn surely(&self, at: Addr, condition: ExprId, truth: bool) -> Set {
        let Context { story, sets, .. } = self.context;
        if let node @ (Expr::All(parts) | Expr::Any(parts)) = &story[condition] {
            let each = parts.iter().map(|&part| self.surely(at, part, truth));
            if matches!(node, Expr::All(_)) == truth { sets.all(each) } else { sets.any(each) }
        } else if let Expr::Unary(operator @ (Unary::Not | Unary::Flag), part) = story[condition] {
            self.surely(at, part, truth == (operator == Unary::Flag))
        } else {
            self.evaluate(at, condition).truth(truth, sets)
        }
    }

    /// Adds each branch's value, within its states, to the cases.
    fn one_of(&self, at: Addr, branches: impl IntoIterator<Item = (Set, ExprId)>, mut cases: Cases<Leaf>) -> Term {
        for (when, part) in branches.into_iter().filter(|(when, _)| !when.is_empty()) {
            cases.extend(self.evaluate(at, part).within(&when, self.context.sets));
        }
        Term::new(cases, self.context.sets)
    }

    fn first_that_is(&self, truth: bool, at: Addr, parts: &[ExprId]) -> Term {
        let Some((last, parts)) = parts.split_last() else { return Term::constant(!truth) };
        let (sets, mut cases, mut open) = (self.context.sets, Vec::new(), Set::Full);
        for &part in parts {
            let term = self.evaluate(at, part);
            let still_open = sets.and(&open, &term.truth(!truth, sets));
            cases.extend(term.within(&sets.minus(&open, &still_open), sets));
            open = still_open;
        }
        self.one_of(at, [(open, *last)], cases)
    }

    /// The text as it is shown.
    pub fn spell(&self, at: Addr, text: Text) -> Term {
        let Context { story, sets, .. } = self.context;
        let Text::Computed(template) = text else { return Term::constant(&*story.outline(text)) };
        let (wording, pieces) = (&story[story[template].wording], &story[template].pieces);
        let terms: Vec<Term> = pieces.iter().filter_map(value_of).map(|value| self.evaluate(at, value)).collect();
        let write = |values: &[Value]| {
            let (mut text, mut values) = (String::new(), values.iter());
            for piece in pieces {
                match *piece {
                    Piece::Words(words) => text.push_str(&story[words]),
                    Piece::Value { .. } => values.next().map_or(Ok(()), |value| wording.write(value, &mut text))?,
                    Piece::Gap { .. } => {}
                }
            }
            Ok(wording.finish(text).text.into())
        };
        Term::apply(&terms, write, sets)
    }

    /// An empty text wherever this part of the text can be worked out. Its words are not, which would multiply the cases.
    pub fn try_showing(&self, at: Addr, text: Text, part: u32) -> Term {
        let (Context { story, sets, .. }, mut shown) = (self.context, Term::constant(""));
        let Text::Computed(template) = text else { return shown };
        let write = |_: &Set, leaf: &Leaf| match leaf.sample() {
            Some(value) if story[story[template].wording].write(&value, &mut String::new()).is_err() => {
                Term::missing(Missing::Error)
            }
            _ => Term::constant(""),
        };
        for value in story[template].part(part).0.iter().filter_map(value_of) {
            shown = shown.and_then(sets, |_, _| self.evaluate(at, value).and_then(sets, write));
        }
        shown
    }
}

fn value_of(piece: &Piece) -> Option<ExprId> {
    if let Piece::Value { value, .. } = *piece { Some(value) } else { None }
}
