//! What lowering must know of the whole story beforehand: what is counted, and what each function is like.

use super::builtin::Builtin;
use super::names::{Meaning, Names};
use super::syntax::{Expression, ExpressionKind, Logic, Part, PlaceId, PlaceKind, Role, Script, Statement};

/// In bytes of source, with those of the formulas that it uses.
const LONGEST_FORMULA: u32 = 400;

pub(super) struct Survey<'a> {
    pub script: &'a Script,
    pub names: &'a Names<'a>,
    /// For each reference.
    pub meanings: &'a [Meaning],
    pub places: Vec<Facts<'a>>,
    pub reads_turns: bool,
    /// Whether it can matter which lists an empty one came from.
    pub reads_origins: bool,
    pub has_fractions: bool,
}

#[derive(Clone, Default)]
pub(super) struct Facts<'a> {
    pub body: &'a [Statement],
    /// Indices into [`Script::locals`].
    pub locals: Vec<usize>,
    pub is_diverted_to: bool,
    /// Whether a variable may hold it.
    pub is_a_value: bool,
    /// Whether the story reads how often it was visited.
    pub is_counted: bool,
    /// Whether the story reads how many turns ago that was.
    pub is_timed: bool,
    /// Whether a function, or any that it calls, may show more than white space.
    pub prints: bool,
    /// Whether what a function shows may become a part of a string.
    pub prints_into_strings: bool,
    pub returns_a_value: bool,
    /// Whether a function may lead to one that calls itself.
    pub may_recurse: bool,
    /// All that a short function does, if that is to return a pure expression. It is worked out in place of a call.
    pub formula: Option<&'a Expression>,
}

impl<'a> Survey<'a> {
    pub fn new(names: &'a Names<'a>, meanings: &'a [Meaning]) -> Self {
        let script = names.script;
        let mut survey = Self {
            script,
            names,
            meanings,
            places: vec![Facts::default(); script.places.len()],
            reads_turns: false,
            reads_origins: false,
            has_fractions: script.has_fractions,
        };
        for flow in &script.flows {
            let facts = &mut survey.places[flow.place];
            facts.body = &flow.body;
            if script.places[flow.place].kind == PlaceKind::Function {
                facts.look_through(&flow.body, names);
            }
        }
        for (index, local) in script.locals.iter().enumerate() {
            survey.places[local.flow].locals.push(index);
        }
        survey.note_uses();
        survey.follow_calls();
        survey.follow_strings();
        survey
    }

    fn note_uses(&mut self) {
        let (mut counts_any, mut times_any, mut previous) = (false, false, Role::Value);
        for (reference, &meaning) in self.script.references.iter().zip(self.meanings) {
            match (meaning, reference.role) {
                (Meaning::Place(place), Role::Value | Role::Item | Role::Counted) => {
                    self.places[place].is_counted = true
                }
                (Meaning::Place(place), Role::Timed) => self.places[place].is_timed = true,
                (Meaning::Place(place), Role::Target) => self.places[place].is_a_value = true,
                (Meaning::Place(place), Role::Diverted { .. }) => self.places[place].is_diverted_to = true,
                // A call comes just after its arguments.
                (Meaning::Builtin(Builtin::ReadCount), _) => counts_any |= previous != Role::Counted,
                (Meaning::Builtin(Builtin::TurnsSince), _) => times_any |= previous != Role::Timed,
                (Meaning::Builtin(Builtin::Turns), _) => self.reads_turns = true,
                (Meaning::Builtin(Builtin::ListAll | Builtin::ListInvert), _) => self.reads_origins = true,
                (Meaning::Builtin(Builtin::Float | Builtin::Pow) | Meaning::External(..), _) => {
                    self.has_fractions = true
                }
                _ => {}
            }
            previous = reference.role;
        }
        for facts in self.places.iter_mut().filter(|facts| facts.is_a_value) {
            facts.is_diverted_to = true;
            facts.is_counted |= counts_any;
            facts.is_timed |= times_any;
        }
    }

    fn follow_calls(&mut self) {
        let count = self.places.len();
        let is_function = |place: &PlaceId| self.script.places[*place].kind == PlaceKind::Function;
        let (mut callers, mut unsettled_calls) = (vec![Vec::new(); count], vec![0; count]);
        for (reference, &meaning) in self.script.references.iter().zip(self.meanings) {
            if !matches!(reference.role, Role::Called { .. }) || !is_function(&reference.from) {
                continue;
            }
            match meaning {
                Meaning::Place(callee) | Meaning::External(_, Some(callee)) => callers[callee].push(reference.from),
                // It may be any function, so this call is never settled.
                Meaning::Local(_) | Meaning::Variable(_) | Meaning::Constant(_) => {
                    self.places[reference.from].prints = true
                }
                _ => continue,
            }
            unsettled_calls[reference.from] += 1;
        }

        let mut printing: Vec<PlaceId> = (0..count).filter(|&place| self.places[place].prints).collect();
        while let Some(callee) = printing.pop() {
            for &caller in &callers[callee] {
                if !self.places[caller].prints {
                    self.places[caller].prints = true;
                    printing.push(caller);
                }
            }
        }

        // Each function is settled after all that it calls. Those that are left lead to a circle.
        let mut settled: Vec<PlaceId> = (0..count).filter(is_function).filter(|&it| unsettled_calls[it] == 0).collect();
        let mut lengths = vec![0u32; count];
        while let Some(function) = settled.pop() {
            if let Some(formula) = self.formula_of(function) {
                lengths[function] = lengths[function].saturating_add(formula.span.end - formula.span.start);
                self.places[function].formula = Some(formula).filter(|_| lengths[function] <= LONGEST_FORMULA);
            }
            for &caller in &callers[function] {
                lengths[caller] = lengths[caller].saturating_add(lengths[function]);
                unsettled_calls[caller] -= 1;
                if unsettled_calls[caller] == 0 {
                    settled.push(caller);
                }
            }
        }
        for (facts, calls) in self.places.iter_mut().zip(unsettled_calls) {
            facts.may_recurse = calls > 0;
        }
    }

    fn follow_strings(&mut self) {
        let references = self.script.references.iter().zip(self.meanings);
        let calls = references.filter(|(reference, _)| matches!(reference.role, Role::Called { .. }));
        let mut pending: Vec<Meaning> = calls.clone().filter(|(call, _)| call.is_in_a_string).map(|it| *it.1).collect();
        if pending.is_empty() {
            return;
        }
        let mut callees = vec![Vec::new(); self.places.len()];
        calls.for_each(|(call, &callee)| callees[call.from].push(callee));
        let is_held =
            |&place: &PlaceId| self.places[place].is_a_value && self.script.places[place].kind == PlaceKind::Function;
        let mut held: Vec<Meaning> = (0..self.places.len()).filter(is_held).map(Meaning::Place).collect();
        while let Some(callee) = pending.pop() {
            match callee {
                Meaning::Place(function) | Meaning::External(_, Some(function)) => {
                    self.places[function].prints_into_strings = true;
                    pending.append(&mut callees[function]);
                }
                Meaning::Local(_) | Meaning::Variable(_) | Meaning::Constant(_) => pending.append(&mut held),
                _ => {}
            }
        }
    }

    fn formula_of(&self, function: PlaceId) -> Option<&'a Expression> {
        let facts = &self.places[function];
        let Statement::Logic(_, logic) = facts.body.iter().find(|statement| !statement.is_inert())? else {
            return None;
        };
        let Logic::Return(Some(value)) = &**logic else { return None };
        (!facts.is_counted && !facts.is_timed && !self.acts(value)).then_some(value)
    }

    /// Whether working it out takes instructions.
    pub fn acts(&self, expression: &Expression) -> bool {
        expression.any(&|each| match &each.kind {
            ExpressionKind::String(content) => !content.iter().all(|part| matches!(part, Part::Words(_))),
            ExpressionKind::Call(callee, _) => match self.meanings[*callee] {
                Meaning::Place(function) => self.places[function].formula.is_none(),
                Meaning::Builtin(it) => matches!(it, Builtin::Random | Builtin::ListRandom | Builtin::SeedRandom),
                Meaning::List(_) => false,
                _ => true,
            },
            _ => false,
        })
    }
}

impl Facts<'_> {
    fn look_through(&mut self, lines: &[Statement], names: &Names<'_>) {
        for statement in lines {
            match statement {
                Statement::Words(_) | Statement::Include(_) => self.prints = true,
                Statement::Line(_, content) => self.look_at(content, names),
                Statement::Logic(_, logic) => self.returns_a_value |= matches!(**logic, Logic::Return(Some(_))),
                Statement::Deeper(weave) => self.look_through(weave, names),
                Statement::Divert(_)
                | Statement::Choice(_)
                | Statement::Gather(..)
                | Statement::Declaration
                | Statement::Todo => {}
            }
        }
    }

    fn look_at(&mut self, content: &[Part], names: &Names<'_>) {
        for part in content {
            match part {
                Part::Words(words) => self.prints |= !names.text(*words).trim_matches([' ', '\t']).is_empty(),
                Part::Glue | Part::Tag | Part::Print(_) => self.prints = true,
                Part::Block(lines) => self.look_through(lines, names),
                Part::Conditional(_) | Part::Sequence(_) => part.branches().for_each(|it| self.look_at(it, names)),
                Part::Space | Part::LineBreak | Part::Divert(_) => {}
            }
        }
    }
}
