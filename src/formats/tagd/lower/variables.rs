//! Variables, and the operands and conditions that read them.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Lowering;
use crate::formats::tagd::atlas::duplicate;
use crate::formats::tagd::syntax::{Condition, Declaration, Name, Operand, Special, Test};
use crate::source::names::did_you_mean;
use crate::source::{Fault, Span};
use crate::story::{Access, Binary, Draw, ExprId, Op, Scope, Setting, Tally, Unary, Value, VarId};

/// Past this many undeclared variables, no more searches are made for a near name.
const MOST_HINTED: usize = 100;

#[derive(Default)]
pub(super) struct Variables<'a> {
    declared: HashMap<&'a str, Span>,
    /// Each with its first mention.
    undeclared: BTreeMap<VarId, Span>,
    /// The declarations whose values are random, or copies of random ones: each variable, and what it copies.
    pub drawn_at_start: Vec<(VarId, &'a Name)>,
    /// The variables that `_write_to` may name, each with where its text goes and where it is first asked for.
    pub questions: BTreeMap<String, (VarId, Span)>,
    /// Where `_game_over` is first changed.
    pub first_ending: Option<Span>,
}

impl<'a> Lowering<'a> {
    pub fn declare_variables(&mut self, settings: &[Setting]) {
        let settings: HashMap<&str, &Value> = settings.iter().map(|setting| (&*setting.name, &setting.value)).collect();
        // `None` for a value that is drawn in play.
        let mut starts: HashMap<&str, Option<Value>> = HashMap::default();
        for (special, name) in Special::ALL {
            let start = if special == Special::PlayerName { "Player".into() } else { Value::Integer(0) };
            if special.range().is_none() {
                let variable = self.special(special);
                // Turns are counted only where the world reads them, and a count that stays 0 would mislead.
                if special != Special::Turn || self.world.reads_turn {
                    self.start_at(variable, &start);
                }
                if special == Special::Turn && self.world.reads_turn {
                    self.builder.story.tallies.push(Tally::new(variable, self.origin.file, true));
                }
            }
            let start = settings.get(name).map_or(start, |&set| set.clone());
            starts.insert(name, special.range().is_none().then_some(start));
        }
        for Declaration { variable: name, value } in &self.world.variables {
            let (mut start, copied) = match value {
                Operand::Constant(value) => (Some(value.clone()), None),
                Operand::Variable(other) => (self.copy(other, &starts), Some(other)),
                Operand::Shown(_) | Operand::Negated(_) | Operand::Sum(..) => continue,
            };
            if let Some(&first) = self.variables.declared.get(&*name.text) {
                let fault = duplicate(self.builder, "a variable", &name.text, name.span, first);
                self.builder.report(fault.hint(format!("Keep one. To change it, write `#({}=1)#`.", name.text)));
                continue;
            }
            self.variables.declared.insert(&name.text, name.span);
            let Some(variable) = self.written(name, Access::Declare) else { continue };
            start = settings.get(&*name.text).map(|&set| set.clone()).or(start);
            match (&start, copied) {
                (Some(start), _) if name.text.starts_with('_') => {
                    self.builder.story.variables[variable].initial = start.clone()
                }
                (Some(start), _) => self.start_at(variable, start),
                (None, copied) => {
                    self.start_at(variable, &Value::Integer(0));
                    self.variables.drawn_at_start.extend(copied.map(|other| (variable, other)));
                }
            }
            starts.insert(&name.text, start);
        }
    }

    /// Where two worlds of one story declare a variable, the first one's value stands.
    fn start_at(&mut self, variable: VarId, start: &Value) {
        let initial = &mut self.builder.story.variables[variable].initial;
        if *initial == Value::Null {
            *initial = start.clone();
        }
    }

    fn copy(&mut self, other: &Name, starts: &HashMap<&str, Option<Value>>) -> Option<Value> {
        if let Some(start) = starts.get(&*other.text) {
            if start.is_some() {
                self.variable(other, Access::Read);
            }
            return start.clone();
        }
        let fault = Fault::error(other.span, format!("No variable called `{}` is declared before this.", other.text));
        let otherwise = format!("Declare it further up. If you mean the text, write \"{}\".", other.text);
        let hint = self.nearest_variable(&fault, &other.text, &otherwise);
        self.builder.report(fault.hint(hint));
        Some(Value::Integer(0))
    }

    fn nearest_variable(&self, fault: &Fault, name: &str, otherwise: &str) -> String {
        match self.builder.faults.is_full_of(fault.code) {
            true => otherwise.to_owned(),
            false => did_you_mean(
                name,
                self.variables.declared.keys().copied().chain(Special::ALL.map(|special| special.1)),
                otherwise,
            ),
        }
    }

    pub fn warn_of_undeclared_variables(&mut self) {
        if self.world.is_incomplete {
            return;
        }
        for (count, (variable, span)) in std::mem::take(&mut self.variables.undeclared).into_iter().enumerate() {
            let name = self.builder.story[variable].name.clone();
            let fault = Fault::warning(span, format!("The variable `{name}` is never declared, so it starts at 0."));
            let otherwise = format!("Declare it with `var({name}, 0)`. If you mean the text, write \"{name}\".");
            let hint = if count < MOST_HINTED { self.nearest_variable(&fault, &name, &otherwise) } else { otherwise };
            self.builder.undeclared(variable, Value::Integer(0), fault.hint(hint));
        }
    }

    pub fn special(&mut self, special: Special) -> VarId {
        self.builder.intern_variable(Special::ALL[special as usize].1, Scope::Story)
    }

    fn variable(&mut self, name: &Name, access: Access) -> VarId {
        if let Some(special) = Special::named(&name.text) {
            return self.special(special);
        }
        let variable = self.builder.variable(&name.text, name.span, access);
        if !self.variables.declared.contains_key(&*name.text) {
            let first = self.variables.undeclared.entry(variable).or_insert(name.span);
            *first = name.span.min(*first);
        }
        variable
    }

    /// The variable that is changed here, or `None` with a warning if it cannot be.
    pub fn written(&mut self, name: &Name, access: Access) -> Option<VarId> {
        match Special::named(&name.text) {
            Some(special) if special.is_read_only() => {
                let fault =
                    Fault::warning(name.span, format!("`{}` cannot be changed, so this is ignored.", name.text));
                self.builder.report(fault.hint("Keep the value in a variable of your own."));
                return None;
            }
            Some(Special::GameOver) => _ = self.variables.first_ending.get_or_insert(name.span),
            _ => {}
        }
        Some(self.variable(name, access))
    }

    /// What `_write_to` is set to, to have the next line stored in this variable.
    pub fn question(&mut self, name: &Name) -> ExprId {
        let variable = self.written(name, Access::Write).unwrap_or_else(|| self.builder.temporary(0));
        self.variables.questions.entry(name.text.clone()).or_insert((variable, name.span));
        self.builder.constant(&*name.text)
    }

    /// A random variable is drawn by an instruction, which this emits.
    pub fn read(&mut self, name: &Name) -> ExprId {
        let variable = match Special::named(&name.text).and_then(Special::range) {
            Some((least, most)) => {
                let draw = Draw::Between(self.builder.constant(least), self.builder.constant(most));
                let (drawn, draw) = (self.temporary(), self.builder.story.draws.push(draw));
                self.builder.emit(Op::Draw(drawn, draw));
                drawn
            }
            None => self.variable(name, Access::Read),
        };
        self.builder.read(variable)
    }

    pub fn operand(&mut self, operand: &Operand) -> ExprId {
        match operand {
            Operand::Constant(value) => self.builder.constant(value.clone()),
            Operand::Variable(name) | Operand::Shown(name) => self.read(name),
            Operand::Negated(inner) => {
                let inner = self.number(inner);
                self.builder.unary(Unary::Negate, inner)
            }
            Operand::Sum(first, steps) => {
                let mut sum = self.number(first);
                for (operator, operand) in steps {
                    let operand = self.number(operand);
                    sum = self.builder.binary(*operator, sum, operand);
                }
                sum
            }
        }
    }

    pub fn number(&mut self, operand: &Operand) -> ExprId {
        let value = self.operand(operand);
        let is_number = operand.may_fail() || matches!(operand, Operand::Constant(Value::Integer(_)));
        if is_number { value } else { self.builder.unary(Unary::LenientCount, value) }
    }

    pub fn condition(&mut self, condition: &Condition) -> ExprId {
        self.builder.at = condition.span;
        let holds = match &condition.test {
            Test::Carried(items) => self.all_items(items, Self::is_carried),
            Test::Here(items) => self.all_items(items, Self::is_here),
            Test::In(room, items) => match self.atlas.required_room(room, self.builder) {
                Some(room) => self.all_items(items, |this, item| this.is_in(room, item)),
                None => self.no,
            },
            Test::Compare(variable, Binary::SpeltAlike, operand) => {
                let (left, right) = (self.read(variable), self.operand(operand));
                self.builder.binary(Binary::SpeltAlike, left, right)
            }
            Test::Compare(variable, comparison, operand) => {
                let left = self.read(variable);
                let (left, right) = (self.builder.unary(Unary::LenientCount, left), self.number(operand));
                self.builder.binary(*comparison, left, right)
            }
        };
        if condition.negated { self.not(holds) } else { holds }
    }

    fn all_items(&mut self, items: &[usize], test: impl Fn(&mut Self, usize) -> ExprId) -> ExprId {
        let each: Vec<_> = items.iter().map(|&item| test(self, item)).collect();
        self.all(each)
    }
}
