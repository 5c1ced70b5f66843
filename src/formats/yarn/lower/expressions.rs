//! Expressions. Draws and the game's functions become instructions before them, so both sides of `and` always run.

use foldhash::HashMap;

use super::Lowering;
use crate::formats::yarn::functions::{Builtin, Pure, join};
use crate::formats::yarn::syntax::{Expression, Kind, Operator, Term};
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, Span};
use crate::story::{
    Access, Arithmetic, Binary, Draw, Expr, ExprId, Function, HostCall, Note, Op, Promise, Unary, Value, VarId,
};

/// Smart variables and `has_any_content` within each other. Lowering recurses on them.
const DEEPEST_EXPANSION: usize = 32;
/// One that draws or asks the game is lowered anew at each use, so a few lines could stand for ever so many terms.
const MOST_EXPANDED_TERMS: usize = 1_000_000;

/// A value from the game is held to the cases of an enum that has up to so many, since each read compares it with all.
const MOST_CASES: usize = 64;

/// An expression that is written in one place and used in others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Smart(usize),
    HasContent(usize),
}

#[derive(Default)]
pub(super) struct Expansions {
    /// Those that took no instructions.
    pure: HashMap<Shared, ExprId>,
    depth: usize,
    terms: usize,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn expression(&mut self, expression: &Expression<'a>) -> ExprId {
        self.terms(&expression.0)[0].0
    }

    /// `<<call …>>`.
    pub(super) fn call_for_effect(&mut self, call: &Expression<'a>) {
        match call.root().kind {
            Kind::Call(name, _) if Builtin::named(name).is_none() => {
                let arguments = self.terms(&call.0[..call.0.len() - 1]);
                let call = self.host_call(name, &arguments, call.root().span);
                let call = self.builder.story.host_calls.push(call);
                self.builder.emit(Op::CallHost(call));
            }
            _ => _ = self.expression(call),
        }
    }

    /// The operands that these leave.
    fn terms(&mut self, terms: &[Term<'a>]) -> Vec<(ExprId, Span)> {
        self.expansions.terms += if self.expansions.depth > 0 { terms.len() } else { 0 };
        let mut operands = Vec::new();
        for term in terms {
            let first = operands.len() - term.kind.arity();
            let value = self.term(term, &operands[first..]);
            operands.truncate(first);
            operands.push((value, term.span));
        }
        operands
    }

    fn term(&mut self, &Term { span, ref kind }: &Term<'a>, operands: &[(ExprId, Span)]) -> ExprId {
        match *kind {
            Kind::Literal(ref value) => self.builder.constant(value.clone()),
            Kind::Member(..) => self.builder.constant(self.known.typed.values.get(&span).cloned().unwrap_or_default()),
            Kind::Variable(name) => match self.known.declarations.smart(name) {
                Some(index) => self.expand(Shared::Smart(index)),
                None => {
                    let variable = if self.builder.is_in_a_rule() {
                        self.builder.variable(name, span, Access::Read)
                    } else {
                        self.variable(name)
                    };
                    self.read(variable)
                }
            },
            Kind::Not => self.builder.unary(Unary::Not, operands[0].0),
            Kind::Negate => self.builder.unary(Unary::Negate, operands[0].0),
            Kind::Binary(operator) => self.operation(operator, operands[0].0, operands[1].0),
            Kind::Call("at", 1)
                if self.builder.is_in_a_rule()
                    && let Expr::Constant(target) = &self.builder.story[operands[0].0] =>
            {
                self.builder.at_target(&target.to_string(), operands[0].1)
            }
            Kind::Call(name, count) => match Builtin::named(name) {
                Some((builtin, parameters, _)) if parameters.len() == count => {
                    self.builtin(name, builtin, operands, span)
                }
                _ => self.ask_the_game(name, operands, span),
            },
        }
    }

    /// What the game puts in an enum's variable counts as the first case if it is none, so the checker tries only cases.
    fn read(&mut self, variable: VarId) -> ExprId {
        let value = self.builder.read(variable);
        let is_the_games = !self.known.typed.own_variables.contains(&variable);
        let cases = self
            .known
            .typed
            .cases
            .get(&variable)
            .filter(|cases| is_the_games && (1..=MOST_CASES).contains(&cases.len()));
        let Some(cases) = cases.cloned() else { return value };
        let cases: Vec<_> = cases.iter().map(|(_, case)| self.builder.constant(case.clone())).collect();
        let matches = cases.iter().map(|&case| self.builder.binary(Binary::Equal, value, case)).collect();
        let is_a_case = self.builder.expr(Expr::Any(matches));
        self.builder.expr(Expr::If(is_a_case, value, cases[0]))
    }

    fn operation(&mut self, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        let operator = match operator {
            Operator::And => return self.builder.expr(Expr::All([left, right].into())),
            Operator::Or => return self.builder.expr(Expr::Any([left, right].into())),
            Operator::Equal => Binary::Equal,
            Operator::Xor | Operator::NotEqual => Binary::NotEqual,
            Operator::Less => Binary::Less,
            Operator::LessOrEqual => Binary::LessOrEqual,
            Operator::Greater => Binary::Greater,
            Operator::GreaterOrEqual => Binary::GreaterOrEqual,
            Operator::Add => Binary::Single(Arithmetic::Add),
            Operator::Subtract => Binary::Single(Arithmetic::Subtract),
            Operator::Multiply => Binary::Single(Arithmetic::Multiply),
            Operator::Divide => Binary::Single(Arithmetic::Divide),
            Operator::Remainder => Binary::Single(Arithmetic::Remainder),
        };
        if let (Expr::Constant(a), Expr::Constant(b)) = (&self.builder.story[left], &self.builder.story[right])
            && a.as_str().is_none_or(|text| text.len() < 100)
            && let Ok(value) = operator.apply(a, b)
        {
            return self.builder.constant(value);
        }
        self.builder.binary(operator, left, right)
    }

    fn builtin(&mut self, name: &'a str, builtin: Builtin, arguments: &[(ExprId, Span)], span: Span) -> ExprId {
        let values: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (low, high) = match builtin {
            Builtin::Visited | Builtin::VisitedCount => {
                let (count, zero) = (self.visits_of(arguments[0]), self.builder.constant(0));
                return if matches!(builtin, Builtin::Visited) {
                    self.builder.binary(Binary::Greater, count, zero)
                } else {
                    count
                };
            }
            Builtin::HasAnyContent => return self.has_any_content(arguments[0]),
            Builtin::Min | Builtin::Max => {
                let order = if matches!(builtin, Builtin::Min) { Binary::Less } else { Binary::Greater };
                let is_first = self.builder.binary(order, values[0], values[1]);
                return self.builder.expr(Expr::If(is_first, values[0], values[1]));
            }
            Builtin::Convert(_) if self.known.typed.idle_conversions.contains(&span) => return values[0],
            Builtin::Convert(_) if matches!(name, "string" | "format_invariant") => return self.joined(&values),
            Builtin::Convert(function) | Builtin::Format(function) => return self.apply(name, function, None, &values),
            Builtin::Numeric(function) => {
                let is_monotone = values.len() == 1 && name != "decimal";
                return self.apply(name, function, Some(Promise::Numeric { is_monotone }), &values);
            }
            Builtin::Random => (self.builder.constant(0.0), self.builder.constant(1.0)),
            Builtin::Dice => (self.builder.constant(1), self.whole(values[0])),
            Builtin::RandomRange => (self.whole(values[0]), self.whole(values[1])),
            Builtin::RandomRangeFloat => (self.fractional(values[0]), values[1]),
        };
        let (drawn, draw) = (self.temporary(), self.builder.story.draws.push(Draw::Between(low, high)));
        self.builder.emit(Op::Draw(drawn, draw));
        self.builder.read(drawn)
    }

    fn whole(&mut self, number: ExprId) -> ExprId {
        let is_whole = matches!(self.builder.story[number], Expr::Constant(Value::Integer(_)));
        if is_whole { number } else { self.builder.unary(Unary::Count, number) }
    }

    fn fractional(&mut self, number: ExprId) -> ExprId {
        if let Expr::Constant(Value::Integer(whole)) = self.builder.story[number] {
            return self.builder.constant(whole as f64);
        }
        let zero = self.builder.constant(0.0);
        self.builder.binary(Binary::Add, number, zero)
    }

    /// The values as one text.
    pub(super) fn joined(&mut self, parts: &[ExprId]) -> ExprId {
        self.apply("string", join, Some(Promise::RefusesOnlyTables), parts)
    }

    pub(super) fn apply(
        &mut self,
        name: &'a str,
        function: Pure,
        promise: Option<Promise>,
        arguments: &[ExprId],
    ) -> ExprId {
        let function = *self.functions.entry(name).or_insert_with(|| {
            let id = self.builder.story.functions.push(Function(Box::new(function)));
            self.builder.story.promises.extend(promise.map(|promise| (id, promise)));
            id
        });
        self.builder.expr(Expr::Apply(function, arguments.into()))
    }

    fn host_call(&mut self, name: &str, arguments: &[(ExprId, Span)], span: Span) -> HostCall {
        let source = self.builder.story.sources.0[span.file.0 as usize].clone();
        let code = self.builder.str(&source.text[span.start as usize..span.end as usize]);
        let (function, arguments) = (self.builder.str(&nfc(name)), arguments.iter().map(|it| it.0).collect());
        HostCall { function, arguments, result: None, code, unbound: None, has_fallback: false }
    }

    fn ask_the_game(&mut self, name: &str, arguments: &[(ExprId, Span)], span: Span) -> ExprId {
        let unspaced = |code: &str| code.split_whitespace().collect::<String>();
        let pins = self.known.settings.iter().rev().filter(|setting| setting.name.ends_with(')'));
        if let Some(pin) =
            pins.into_iter().find(|pin| unspaced(&pin.name) == unspaced(self.builder.story.sources.text(span)))
        {
            return self.builder.constant(pin.value.clone());
        }
        let (result, unbound, after) = (self.temporary(), self.builder.label(), self.builder.label());
        let call = HostCall { result: Some(result), unbound: Some(unbound), ..self.host_call(name, arguments, span) };
        let call = self.builder.story.host_calls.push(call);
        self.builder.emit(Op::CallHost(call));
        self.builder.emit(Op::Jump(after));
        self.builder.place(unbound);
        let default = self.builder.constant(self.known.typed.values.get(&span).cloned().unwrap_or_default());
        self.builder.emit(Op::Set(result, default));
        self.builder.place(after);
        self.builder.read(result)
    }

    fn visits_of(&mut self, name: (ExprId, Span)) -> ExprId {
        let zero = self.builder.constant(0);
        if let Some(name) = self.title_in(name) {
            return self.visits.counter(&name).map_or(zero, |counter| self.builder.read(counter));
        }
        self.expansions.terms += self.visits.counters.len();
        if self.is_overgrown() {
            return zero;
        }
        let mut counters = self.visits.tracked();
        counters.sort_unstable_by_key(|&(_, counter)| counter);
        let cases =
            counters.into_iter().map(|(name, counter)| (self.builder.name(name), self.builder.read(counter))).collect();
        let name = self.stored(name.0);
        self.builder.expr(Expr::Case(name, Box::new(cases), zero))
    }

    fn has_any_content(&mut self, name: (ExprId, Span)) -> ExprId {
        let (titles, no) = (self.known.titles, self.builder.constant(false));
        if let Some(name) = self.title_in(name) {
            return titles.find(&name).map_or(no, |title| self.expand(Shared::HasContent(title)));
        }
        self.expansions.terms += titles.groups.len();
        if self.is_overgrown() {
            return no;
        }
        let name = self.stored(name.0);
        let case = |title: usize| {
            (self.builder.name(&nfc(titles.groups[title][0].title)), self.expand(Shared::HasContent(title)))
        };
        let cases = (0..titles.groups.len()).map(case).collect();
        self.builder.expr(Expr::Case(name, Box::new(cases), no))
    }

    /// The title that an argument names, unless that is worked out in play.
    fn title_in(&mut self, (value, span): (ExprId, Span)) -> Option<String> {
        let Expr::Constant(name) = &self.builder.story[value] else { return None };
        let (name, titles) = (name.to_string(), self.known.titles);
        let written = self.within_quotes(span, &name);
        if let Some(title) = titles.find(&name) {
            written.into_iter().for_each(|span| self.builder.note(span, Note::Reference(self.block(title))));
        } else if name.rsplit_once('.').is_none_or(|(title, _)| titles.find(title).is_none()) {
            written.into_iter().for_each(|span| self.builder.note(span, Note::UnknownBlock));
            let known = titles.groups.iter().map(|group| group[0].title);
            let known = known.take(if self.builder.faults.is_full_of(Fault::LOAD_WARNING) { 0 } else { usize::MAX });
            let hint = did_you_mean(&name, known, "If it is in another file, name that too, or the folder.");
            self.builder.report(Fault::warning(span, format!("There is no node called `{name}`.")).hint(hint));
        }
        Some(name)
    }

    /// Where the text stands, if the span is just that text in quotes.
    pub(super) fn within_quotes(&self, span: Span, text: &str) -> Option<Span> {
        let inner = self.builder.story.sources.text(span).strip_prefix('"')?.strip_suffix('"')?;
        (inner == text).then(|| Span { start: span.start + 1, end: span.end - 1, ..span })
    }

    fn is_overgrown(&mut self) -> bool {
        let is_overgrown = self.expansions.depth >= DEEPEST_EXPANSION || self.expansions.terms > MOST_EXPANDED_TERMS;
        if is_overgrown && !self.builder.faults.has_errors() {
            let fault =
                Fault::error(self.builder.at, "This stands for too much: it is made of too many others, or of itself.");
            self.builder.report(fault.hint("Keep a part of it in an ordinary variable, with `<<set …>>`."));
        }
        is_overgrown
    }

    fn expand(&mut self, shared: Shared) -> ExprId {
        if let Some(&known) = self.expansions.pure.get(&shared) {
            return known;
        }
        if self.is_overgrown() {
            return self.builder.constant(false);
        }
        let (at, ops) = (self.builder.at, self.builder.story.ops.len());
        self.expansions.depth += 1;
        let value = match shared {
            Shared::Smart(index) => self.expression(self.known.declarations.variables[index].value),
            Shared::HasContent(title) => {
                self.expansions.terms += self.known.titles.groups[title].len();
                let members = self.known.titles.groups[title].iter().map(|node| self.all_hold(&node.when)).collect();
                self.builder.expr(Expr::Any(members))
            }
        };
        self.expansions.depth -= 1;
        self.builder.at = at;
        if self.builder.story.ops.len() == ops {
            self.expansions.pure.insert(shared, value);
        }
        value
    }
}
