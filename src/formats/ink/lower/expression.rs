//! Expressions, and the lines that start with `~`.
//!
//! Calls and draws become instructions, in the order of the source. What is left is a pure expression over their
//! results, which must be used or spilled before the next of them.

use super::counts::Count;
use super::text::Within;
use super::{Global, Lowering};
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{Expression, ExpressionKind, Logic, Operator, Part, ReferenceId};
use crate::story::{
    Access, Arithmetic, Binary, Expr, ExprId, ListBinary, ListValue, Op, Out, Scope, Unary, Value, VarId,
};

impl<'a> Lowering<'a> {
    pub(super) fn logic(&mut self, logic: &'a Logic) {
        let statement = self.builder.at;
        let written = match logic {
            Logic::Return(None) => return self.return_nothing(),
            Logic::Return(Some(written)) => {
                let value = self.value(written);
                self.builder.at = statement;
                return self.return_value(value);
            }
            Logic::Call(call) => {
                if let ExpressionKind::Call(callee, arguments) = &call.kind {
                    let value = self.called(call, *callee, arguments, false);
                    // The value is of no use, but working it out may fail.
                    if !matches!(self.builder.story[value], Expr::Constant(_) | Expr::Variable(_)) {
                        let unused = self.builder.temporary(0);
                        self.builder.at = statement;
                        self.emit(Op::Set(unused, value));
                    }
                }
                call
            }
            Logic::Assign(name, written) => {
                let value = self.value(written);
                self.builder.at = statement;
                self.assign(*name, value);
                written
            }
            Logic::Change(name, operator, amount) => {
                let meaning = self.meaning(*name);
                if let Some(variable) = self.global_variable(meaning) {
                    self.mention(variable, self.script.references[*name].path, Access::Read);
                }
                let before = self.named(meaning);
                let after = self.operation(*operator, before, amount);
                self.builder.at = statement;
                self.assign(*name, after);
                amount
            }
        };
        // Whatever a function shows is a line of its own.
        if written.any(&|each| matches!(each.kind, ExpressionKind::Call(..))) {
            self.line_break();
        }
    }

    fn assign(&mut self, name: ReferenceId, mut value: ExprId) {
        let meaning = self.meaning(name);
        let Some(variable) = self.variable(meaning) else { return };
        let declares = self.survey.names.definition(meaning) == Some(self.script.references[name].path);
        if self.survey.reads_origins && !declares && self.may_empty_a_list(variable, value) {
            let before = self.builder.read(variable);
            value = self.builder.binary(Binary::List(ListBinary::Replacing), before, value);
        }
        self.emit(Op::Set(variable, value));
    }

    /// An emptied list still knows which lists its items came from.
    fn may_empty_a_list(&self, variable: VarId, value: ExprId) -> bool {
        let story = &self.builder.story;
        let starts_as_list = matches!(story[variable].initial, Value::List(_));
        match story[value] {
            Expr::Constant(ref value) => matches!(value, Value::List(list) if list.is_empty()),
            // Adding items empties nothing, and taking them away keeps the origins.
            Expr::Binary(Binary::Narrow(_), left, right) if matches!(self.known(right), Some(Value::List(_))) => {
                !matches!(story[left], Expr::Variable(own) if own == variable)
            }
            Expr::Binary(Binary::Narrow(_), _, right) if self.known(right).is_some() => starts_as_list,
            Expr::Binary(Binary::List(_), ..) | Expr::Unary(Unary::List(_), _) => true,
            _ => starts_as_list || story[variable].scope == Scope::Local,
        }
    }

    pub(super) fn values(&mut self, written: &'a [Expression]) -> Vec<ExprId> {
        self.each_of(written, Self::value)
    }

    pub(super) fn each_of(
        &mut self,
        written: &'a [Expression],
        lower: fn(&mut Self, &'a Expression) -> ExprId,
    ) -> Vec<ExprId> {
        let last_to_act = written.iter().skip(1).rposition(|each| self.survey.acts(each));
        let lower_one = |(index, each)| {
            let value = lower(self, each);
            if Some(index) <= last_to_act { self.spill(value) } else { value }
        };
        written.iter().enumerate().map(lower_one).collect()
    }

    /// The value as it is now, whatever runs later.
    pub(super) fn spill(&mut self, value: ExprId) -> ExprId {
        match self.builder.story[value] {
            Expr::Constant(_) => value,
            Expr::Variable(variable) if self.flow.spills.contains(&variable) => value,
            _ => {
                let slot = self.spare_slot();
                self.emit(Op::Set(slot, value));
                self.builder.read(slot)
            }
        }
    }

    pub(super) fn spare_slot(&mut self) -> VarId {
        if self.flow.spills_used == self.flow.spills.len() {
            let number = (self.flow.spills_used + 1).to_string();
            let slot = self.own_variable(self.flow.place, &["value ", &number], Scope::Local, Value::Null);
            self.flow.spills.push(slot);
        }
        self.flow.spills_used += 1;
        self.flow.spills[self.flow.spills_used - 1]
    }

    pub(super) fn value(&mut self, written: &'a Expression) -> ExprId {
        match &written.kind {
            ExpressionKind::Name(name) => self.named(self.meaning(*name)),
            ExpressionKind::List(names) if names.len() == 1 => self.named(self.meaning(names.start)),
            ExpressionKind::Call(callee, arguments) => self.called(written, *callee, arguments, true),
            ExpressionKind::Binary(operator, operands) => {
                let left = self.operand(&operands[0]);
                self.operation(*operator, left, &operands[1])
            }
            ExpressionKind::Not(operand) => {
                let operand = self.operand(operand);
                self.builder.unary(Unary::Not, self.without_filled(operand))
            }
            ExpressionKind::Negate(operand) => {
                let (zero, operand) = (self.builder.constant(0), self.operand(operand));
                self.builder.binary(Binary::Narrow(Arithmetic::Subtract), zero, operand)
            }
            ExpressionKind::String(content) if self.survey.acts(written) => self.string(content),
            _ => {
                let value = self.literal(written).unwrap_or_default();
                self.builder.constant(value)
            }
        }
    }

    /// A value that an operator needs, so that a function must give one.
    pub(super) fn operand(&mut self, written: &'a Expression) -> ExprId {
        let value = self.value(written);
        if matches!(written.kind, ExpressionKind::Call(callee, _) if self.may_give_nothing(callee)) {
            let nothing = self.builder.constant(Value::Null);
            let is_nothing = self.builder.binary(Binary::Equal, value, nothing);
            self.builder.at = written.span;
            self.when(is_nothing, |this| {
                this.fail(
                    "This function has ended without a value.",
                    "End each way through it with `~ return` and a value.",
                );
            });
        }
        value
    }

    pub(super) fn named(&mut self, meaning: Meaning) -> ExprId {
        match meaning {
            Meaning::Local(local) if let Some(argument) = self.locals[local].argument => argument,
            Meaning::Constant(constant) if let Some(Global::Constant(value)) = self.globals[constant] => value,
            Meaning::Place(place) => self.count_of(place, Count::Visits),
            Meaning::Item(list, item) => *(self.made.items.entry((list, item)))
                .or_insert_with(|| self.builder.constant(ListValue::new([self.lists[list].0.item(item)]))),
            _ => self.builder.expr(self.variable(meaning).map_or(Expr::Constant(Value::Null), Expr::Variable)),
        }
    }

    /// As in ink, `and` and `or` make every call on their right, whatever is on their left.
    fn operation(&mut self, operator: Operator, mut left: ExprId, right: &'a Expression) -> ExprId {
        if self.survey.acts(right) {
            left = self.spill(left);
        }
        let right = self.operand(right);
        let binary = match operator {
            Operator::And | Operator::Or => {
                let both = [left, right].map(|side| self.without_filled(side)).into();
                let deciding =
                    self.builder.expr(if operator == Operator::And { Expr::All(both) } else { Expr::Any(both) });
                return self.builder.unary(Unary::Filled, deciding);
            }
            Operator::Equal | Operator::NotEqual => Binary::Equivalent,
            Operator::Less => Binary::Less,
            Operator::LessOrEqual => Binary::LessOrEqual,
            Operator::Greater => Binary::Greater,
            Operator::GreaterOrEqual => Binary::GreaterOrEqual,
            Operator::Has | Operator::HasNot => Binary::List(ListBinary::Contains),
            Operator::Intersect => Binary::List(ListBinary::Intersect),
            Operator::Add => Binary::Narrow(Arithmetic::Add),
            Operator::Subtract => Binary::Narrow(Arithmetic::Subtract),
            Operator::Multiply => Binary::Narrow(Arithmetic::Multiply),
            Operator::Divide => Binary::Narrow(Arithmetic::Divide),
            Operator::Remainder => Binary::Narrow(Arithmetic::Remainder),
        };
        let value = self.builder.binary(binary, left, right);
        if matches!(operator, Operator::NotEqual | Operator::HasNot) {
            self.builder.unary(Unary::Not, value)
        } else {
            value
        }
    }

    /// Where only its truth counts, the result of `and` or `or` need not be made a boolean.
    fn without_filled(&self, value: ExprId) -> ExprId {
        if let Expr::Unary(Unary::Filled, inner) = self.builder.story[value] { inner } else { value }
    }

    /// The value as a condition, in which the empty string is false.
    pub(super) fn truth(&mut self, value: ExprId) -> ExprId {
        let may_be_text = match self.builder.story[value] {
            Expr::Variable(variable) => self.builder.story[variable].scope != Scope::Hidden,
            Expr::Constant(ref value) => value.as_str().is_some(),
            Expr::Binary(operator, ..) => operator == Binary::Narrow(Arithmetic::Add),
            _ => false,
        };
        if may_be_text { self.builder.unary(Unary::Filled, value) } else { self.without_filled(value) }
    }

    fn string(&mut self, content: &'a [Part]) -> ExprId {
        self.emit(Op::Output(Out::Capture));
        self.captured(Within::String, |this| this.content(content));
        let slot = self.spare_slot();
        self.emit(Op::Captured(slot));
        self.builder.read(slot)
    }
}
