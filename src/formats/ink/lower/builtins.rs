//! ink's own functions.

use super::Lowering;
use super::counts::Count;
use crate::formats::ink::builtin::Builtin;
use crate::formats::ink::syntax::Expression;
use crate::story::{Binary, Draw, Expr, ExprId, Function, ListBinary, ListUnary, ListValue, Op, Trouble, Unary, Value};

impl<'a> Lowering<'a> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &'a [Expression]) -> ExprId {
        match (builtin, arguments) {
            (Builtin::ReadCount, [target]) => return self.count_of_target(target, Count::Visits),
            (Builtin::TurnsSince, [target]) => return self.count_of_target(target, Count::Age),
            (Builtin::At, [target]) => return self.at_target(target),
            _ => {}
        }
        let values = self.each_of(arguments, Self::operand);
        match (builtin, &values[..]) {
            (Builtin::ChoiceCount, _) => self.builder.expr(Expr::OptionCount),
            (Builtin::Turns, _) => {
                let turns = self.turns();
                self.builder.read(turns)
            }
            (Builtin::Random, &[least, most]) => self.random(least, most),
            (Builtin::SeedRandom, &[seed]) => {
                self.emit(Op::Seed(seed));
                self.builder.constant(Value::Null)
            }
            // With only whole numbers about, the checker can see through these.
            (Builtin::Min | Builtin::Max, &[a, b]) if !self.survey.has_fractions && self.are_small(&values) => {
                let comparison = if builtin == Builtin::Min { Binary::Less } else { Binary::Greater };
                let is_first = self.builder.binary(comparison, a, b);
                let extreme = self.builder.expr(Expr::If(is_first, a, b));
                self.builder.unary(Unary::Count, extreme)
            }
            (Builtin::Int, &[number]) => self.builder.unary(Unary::Count, number),
            (Builtin::ListValue, &[list]) => self.builder.unary(Unary::List(ListUnary::Number), list),
            (Builtin::ListCount, &[list]) => self.builder.unary(Unary::List(ListUnary::Count), list),
            (Builtin::ListMin, &[list]) => self.builder.unary(Unary::List(ListUnary::Least), list),
            (Builtin::ListMax, &[list]) => self.builder.unary(Unary::List(ListUnary::Greatest), list),
            (Builtin::ListAll, &[list]) => self.builder.unary(Unary::List(ListUnary::All), list),
            (Builtin::ListInvert, &[list]) => self.builder.unary(Unary::List(ListUnary::Invert), list),
            (Builtin::ListRange, &[list, least, most]) => {
                let from_least = self.builder.binary(Binary::List(ListBinary::AtLeast), list, least);
                let range = self.builder.binary(Binary::List(ListBinary::AtMost), from_least, most);
                if !self.survey.reads_origins {
                    return range;
                }
                // The range of an empty list has no origins.
                let none = self.builder.constant(ListValue::default());
                self.builder.expr(Expr::If(list, range, none))
            }
            (Builtin::ListRandom, &[list]) => self.random_item(list),
            _ => {
                let functions = &mut self.builder.story.functions;
                let function = *(self.made.functions.entry(builtin))
                    .or_insert_with(|| functions.push(Function(Box::new(move |values| calculate(builtin, values)))));
                if builtin != Builtin::Pow {
                    self.builder.story.promises.insert(function, crate::story::Promise::Numeric { is_monotone: true });
                }
                self.builder.expr(Expr::Apply(function, values.into()))
            }
        }
    }

    /// Whether they are cheap to work out twice, even in a nest of such calls.
    fn are_small(&self, values: &[ExprId]) -> bool {
        const LARGEST_REPEATED: u32 = 100;
        values.iter().all(|&value| self.builder.size_of(value) <= LARGEST_REPEATED)
    }

    fn random(&mut self, mut least: ExprId, mut most: ExprId) -> ExprId {
        let bounds = [least, most].map(|bound| self.known(bound).cloned());
        if !matches!(bounds, [Some(Value::Integer(least)), Some(Value::Integer(most))] if least <= most) {
            if self.survey.has_fractions {
                [least, most] = [least, most].map(|bound| self.builder.unary(Unary::Count, bound));
            }
            let is_backwards = self.builder.binary(Binary::Greater, least, most);
            self.when(is_backwards, |this| {
                this.fail("The first number of this `RANDOM` is greater than the second.", "Give the least one first.");
            });
        }
        self.draw(Draw::Between(least, most))
    }

    fn draw(&mut self, draw: Draw) -> ExprId {
        let (slot, draw) = (self.spare_slot(), self.builder.story.draws.push(draw));
        self.emit(Op::Draw(slot, draw));
        self.builder.read(slot)
    }

    fn random_item(&mut self, list: ExprId) -> ExprId {
        let (slot, first) = (self.spare_slot(), self.builder.constant(1));
        let count = self.builder.unary(Unary::List(ListUnary::Count), list);
        let (empty, after) = (self.builder.label(), self.builder.label());
        self.emit(Op::JumpUnless(count, empty));
        let rank = self.draw(Draw::Between(first, count));
        let item = self.builder.binary(Binary::List(ListBinary::Nth), list, rank);
        self.emit(Op::Set(slot, item));
        self.go_on_at(after);
        self.rejoin(empty);
        self.set(slot, ListValue::default());
        self.rejoin(after);
        self.builder.read(slot)
    }

    /// `list(number)`, or `list()` for none of its items.
    pub(super) fn item_numbered(&mut self, list: usize, number: Option<&'a Expression>) -> ExprId {
        let definition = self.lists[list].0.clone();
        let Some(number) = number else { return self.builder.constant(ListValue::empty(vec![definition])) };
        let number = self.operand(number);
        let all = *self
            .made
            .whole_lists
            .entry(list)
            .or_insert_with(|| self.builder.constant(ListValue::new(definition.all())));
        self.builder.binary(Binary::List(ListBinary::WithNumber), all, number)
    }
}

/// Only `POW` and `FLOAT` make a fraction of whole numbers.
fn calculate(builtin: Builtin, values: &[Value]) -> Result<Value, Trouble> {
    let number = |index: usize| values.get(index).map_or(Ok(0.0), Value::number);
    let (a, b) = (number(0)?, number(1)?);
    let result = match builtin {
        Builtin::Min => a.min(b),
        Builtin::Max => a.max(b),
        Builtin::Pow => a.powf(b),
        Builtin::Floor => a.floor(),
        Builtin::Ceiling => a.ceil(),
        _ => a,
    };
    let is_fraction = |value: &Value| matches!(value, Value::Float(_));
    if !matches!(builtin, Builtin::Pow | Builtin::Float) && !values.iter().any(is_fraction) {
        return Ok(Value::Integer(result as i64));
    }
    Some(result as f32).filter(|x| x.is_finite()).map(|x| Value::Float(x.into())).ok_or(Trouble::Overflow)
}
