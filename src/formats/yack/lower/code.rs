//! Code. The machine's expressions are pure, so whatever changes, draws or asks becomes an instruction before them,
//! and an operand to the left of such a thing is kept in a temporary first.

use super::Lowering;
use crate::formats::yack::code::parse::{self, DEEPEST_CODE, MOST_TERMS, Statement, Unread};
use crate::formats::yack::code::term::{Call, LONGEST_CHAIN, Operator, Term};
use crate::formats::yack::code::token::Tokens;
use crate::formats::yack::code::{self, format::format};
use crate::formats::yack::parse::CURLY_QUOTES;
use crate::formats::yack::scan;
use crate::source::names::nfc;
use crate::source::prose::STRAIGHTEN;
use crate::source::{Fault, Span};
use crate::story::{
    Access, Binary, Cue, Draw, Expr, ExprId, Function, HostCall, Language, Op, Piece, Promise, Purpose, Script, Unary,
    Value, VarId,
};

/// Whether a setting of this name pins a call.
pub(super) fn is_call(name: &str) -> bool {
    name.ends_with(')') && !matches!(parse::expression(name), Ok(Term::Variable(_)))
}

pub(super) fn pin_key(call: &str) -> String {
    code::respaced(&nfc(call), "").trim_start_matches("::").to_owned()
}

/// What a `$` text is made of.
pub(super) enum Shown {
    Value(ExprId),
    Sentence { pieces: Box<[Piece]>, id: Option<String> },
}

/// A piece of code, and where it stands. Within quotes, it is no slice of the source: its escapes are decoded.
pub(super) struct Origin<'c> {
    code: &'c str,
    span: Span,
    /// Where in the code each decoded escape is.
    escapes: Vec<usize>,
}

impl Origin<'_> {
    pub fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.code.as_ptr().addr();
        let [start, end] = [start, start + part.len()]
            .map(|at| self.span.start + (at + self.escapes.partition_point(|&escape| escape < at)) as u32);
        Span { start, end, ..self.span }
    }
}

impl Lowering<'_> {
    fn origin<'c>(&self, code: &'c str) -> Origin<'c> {
        Origin { code, span: self.source.span(code), escapes: Vec::new() }
    }

    pub(super) fn run_block(&mut self, block: &str) {
        if self.options.host_runs_all_code || code::statements(block).any(code::begins_with_control_word) {
            let whole = self.origin(code::trimmed(block));
            return self.run_opaque(&whole);
        }
        code::statements(block).for_each(|statement| self.run(statement));
    }

    pub(super) fn run(&mut self, code: &str) {
        let origin = self.origin(code);
        self.builder.at = origin.span;
        match self.read(&origin, parse::statement) {
            Some(mut statement) => {
                let (Statement::Assign(.., term) | Statement::Evaluate(term)) = &mut statement;
                self.find_sentences(term, false, &origin);
                self.scoped(|this| this.statement(&statement, &origin));
            }
            None => self.run_opaque(&origin),
        }
    }

    fn run_opaque(&mut self, origin: &Origin<'_>) {
        self.builder.at = origin.span;
        if !origin.code.is_empty() && self.pinned(origin.code).is_none() {
            self.script(origin, Purpose::Statement);
        }
    }

    /// The result must be used by the next instruction.
    pub(super) fn condition(&mut self, code: &str) -> ExprId {
        let origin = self.origin(code);
        self.builder.at = origin.span;
        let term = self.expression(&origin, false);
        self.evaluate(term, &origin, Purpose::Condition)
    }

    /// Lowers the whole source as a rule.
    pub fn rule(mut self) -> ExprId {
        let code = self.source.text.trim();
        if code.is_empty() {
            self.builder.report(
                Fault::error(self.builder.at, "This rule is empty.").hint("Write a condition, such as `gold < 0`."),
            );
        }
        self.condition(code)
    }

    /// What `$code` gives, which is written as `raw`. The result must be used by the next instruction.
    pub(super) fn text_value(&mut self, code: &str, raw: &str) -> Shown {
        let escapes = scan::escapes(raw).filter(|_| code.len() < raw.len());
        let escapes = escapes.enumerate().map(|(before, (at, _))| at - before).collect();
        let origin = Origin { code, span: self.source.span(raw), escapes };
        match self.expression(&origin, true) {
            Some(Term::Sentence(sentence)) => {
                let pieces = self.scoped(|this| this.pieces(&sentence, &origin));
                Shown::Sentence { pieces, id: sentence.id }
            }
            term => Shown::Value(self.evaluate(term, &origin, Purpose::Text)),
        }
    }

    pub(super) fn wait_while(&mut self, code: &str) {
        let (at, cue) = (self.builder.at, self.builder.label());
        self.builder.emit(Op::Jump(cue));
        let (test, holds) = (self.builder.here(), self.condition(code));
        let result = self.scoped(Self::temporary);
        self.builder.emit(Op::Set(result, holds));
        self.builder.emit(Op::Return);
        self.builder.place(cue);
        self.builder.at = at;
        let code = self.builder.str(&code::folded(code));
        self.builder.cue(Cue::WaitWhile { code, test, result });
    }

    /// `None` for code that is left to the host.
    fn read<'c, T>(&mut self, origin: &Origin<'c>, parse: fn(&'c str) -> Result<T, Unread>) -> Option<T> {
        if self.options.host_runs_all_code {
            return None;
        }
        let message = match parse(origin.code) {
            Err(Unread::TooDeep) => format!("This code is nested over {DEEPEST_CODE} deep."),
            Err(Unread::TooLong) => format!("This code has over {MOST_TERMS} terms."),
            parsed => return parsed.ok(),
        };
        let hint = "Work it out in several steps, keeping the parts in variables.";
        self.builder.report(Fault::error(origin.span, message).hint(hint));
        None
    }

    fn expression<'c>(&mut self, origin: &Origin<'c>, is_shown: bool) -> Option<Term<'c>> {
        let mut term = self.read(origin, parse::expression)?;
        self.find_sentences(&mut term, is_shown, origin);
        Some(term)
    }

    /// Without a term, the code is opaque.
    fn evaluate(&mut self, term: Option<Term<'_>>, origin: &Origin<'_>, purpose: fn(VarId) -> Purpose) -> ExprId {
        self.scoped(|this| {
            if let Some(term) = term {
                return this.term(&term, origin);
            }
            if let Some(value) = this.pinned(origin.code).or(origin.code.is_empty().then_some(Value::Null)) {
                return this.builder.constant(value);
            }
            let result = this.temporary();
            this.script(origin, purpose(result));
            this.builder.read(result)
        })
    }

    fn script(&mut self, origin: &Origin<'_>, purpose: Purpose) {
        if let Some(quote) = Tokens::new(origin.code).find(|token| token.text.starts_with(&CURLY_QUOTES[..3])) {
            let message = "This code has a curly quote, so I can't run it myself.";
            self.builder.report(Fault::warning(origin.span(quote.text), message).hint(STRAIGHTEN));
        }
        let mut variables = Vec::new();
        for (name, assigned) in code::named_variables(origin.code) {
            variables.push(self.variable(name, origin.span(name), if assigned { Access::Write } else { Access::Read }));
        }
        let mut seen = foldhash::HashSet::default();
        variables.retain(|&variable| seen.insert(variable));
        let script = Script {
            language: Language::Host,
            purpose,
            code: self.builder.str(origin.code),
            folded: self.builder.str(&code::folded(origin.code)),
            first_line: origin.escapes.is_empty().then_some(origin.span),
            variables: Some(variables.into()),
        };
        let script = self.builder.story.scripts.push(script);
        self.builder.emit(Op::Run(script));
    }

    pub(super) fn pinned(&self, call: &str) -> Option<Value> {
        if self.pins.is_empty() { None } else { self.pins.get(&pin_key(call)).map(|&value| value.clone()) }
    }

    pub(super) fn variable(&mut self, written: &str, span: Span, access: Access) -> VarId {
        let variable = self.builder.variable(&code::plain_name(written), span, access);
        self.builder.story.variables[variable].may_be_the_games |= access == Access::Read;
        variable
    }

    fn statement(&mut self, statement: &Statement<'_>, origin: &Origin<'_>) {
        match statement {
            Statement::Assign(name, operator, term) => {
                let variable = self.variable(name, origin.span(name), Access::Write);
                let before = operator.map(|operator| {
                    let before = self.builder.read(variable);
                    (operator, if term.is_pure() { before } else { self.keep(before) })
                });
                let value = self.term(term, origin);
                let value = before.map_or(value, |(operator, before)| self.builder.binary(operator, before, value));
                self.builder.emit(Op::Set(variable, value));
            }
            Statement::Evaluate(Term::Step { variable, by, .. }) => _ = self.count(variable, *by, false, origin),
            Statement::Evaluate(Term::Call(call)) => {
                self.call(call, origin, true).into_iter().for_each(|value| _ = self.keep(value));
            }
            // The value is of no use, but working it out may fail.
            Statement::Evaluate(term) => {
                let value = self.term(term, origin);
                self.keep(value);
            }
        }
    }

    /// The value as it is now, whatever happens before it is used.
    pub(super) fn keep(&mut self, value: ExprId) -> ExprId {
        if matches!(self.builder.story[value], Expr::Constant(_)) {
            return value;
        }
        let kept = self.temporary();
        self.builder.emit(Op::Set(kept, value));
        self.builder.read(kept)
    }

    pub(super) fn term(&mut self, term: &Term<'_>, origin: &Origin<'_>) -> ExprId {
        match term {
            Term::Literal(value) => self.builder.constant(value.clone()),
            Term::Variable(name) => {
                let variable = self.variable(name, origin.span(name), Access::Read);
                self.builder.read(variable)
            }
            Term::Step { variable, by, gives_old } => self.count(variable, *by, *gives_old, origin),
            Term::Unary(operator, operand) => {
                let operand = self.term(operand, origin);
                self.builder.unary(*operator, operand)
            }
            Term::Chain(first, rest) => self.chain(first, rest, origin),
            Term::If(parts) => self.branch(parts, origin),
            Term::Sentence(sentence) => self.compose(sentence, origin),
            Term::Call(call) => self.call(call, origin, false).unwrap_or_else(|| self.builder.constant(Value::Null)),
        }
    }

    fn count(&mut self, name: &str, by: i64, gives_old: bool, origin: &Origin<'_>) -> ExprId {
        let variable = self.variable(name, origin.span(name), Access::Write);
        let (value, opposite) = (self.builder.read(variable), self.builder.constant(-by));
        let result = if gives_old { self.keep(value) } else { value };
        // Adding would join a string, where counting must fail.
        let counted = self.builder.binary(Binary::Subtract, value, opposite);
        self.builder.emit(Op::Set(variable, counted));
        result
    }

    fn chain(&mut self, first: &Term<'_>, rest: &[(Operator, Term<'_>)], origin: &Origin<'_>) -> ExprId {
        let (before, mut left) = (self.temporaries, self.term(first, origin));
        for (index, (operator, term)) in rest.iter().enumerate() {
            if !term.is_pure() || (index + 1) % LONGEST_CHAIN == 0 {
                // All the chain's temporaries are spent once its value so far is stored.
                self.temporaries = before;
                let kept = self.temporary();
                self.builder.emit(Op::Set(kept, left));
                left = self.builder.read(kept);
                if let Operator::And | Operator::Or = operator {
                    let goes_on =
                        if let Operator::And = operator { left } else { self.builder.unary(Unary::Not, left) };
                    self.only_if(goes_on, |this| this.store(kept, term, origin));
                    continue;
                }
            }
            let right = self.term(term, origin);
            left = self.builder.expr(match operator {
                Operator::Binary(operator) => Expr::Binary(*operator, left, right),
                Operator::And => Expr::All([left, right].into()),
                Operator::Or => Expr::Any([left, right].into()),
            });
        }
        left
    }

    fn store(&mut self, variable: VarId, term: &Term<'_>, origin: &Origin<'_>) {
        let value = self.scoped(|this| this.term(term, origin));
        self.builder.emit(Op::Set(variable, value));
    }

    fn branch(&mut self, [condition, then, otherwise]: &[Term<'_>; 3], origin: &Origin<'_>) -> ExprId {
        let condition = self.term(condition, origin);
        if then.is_pure() && otherwise.is_pure() {
            let (then, otherwise) = (self.term(then, origin), self.term(otherwise, origin));
            return self.builder.expr(Expr::If(condition, then, otherwise));
        }
        let (result, end) = (self.temporary(), self.builder.label());
        self.only_if(condition, |this| {
            this.store(result, then, origin);
            this.builder.emit(Op::Jump(end));
        });
        self.store(result, otherwise, origin);
        self.builder.place(end);
        self.builder.read(result)
    }

    fn arguments(&mut self, terms: &[Term<'_>], origin: &Origin<'_>) -> Vec<ExprId> {
        let last_effect = terms.iter().rposition(|term| !term.is_pure()).unwrap_or(0);
        let argument = |(index, term)| {
            let value = self.term(term, origin);
            if index < last_effect { self.keep(value) } else { value }
        };
        terms.iter().enumerate().map(argument).collect()
    }

    /// A call of the host that is a statement has no value.
    fn call(&mut self, call: &Call<'_>, origin: &Origin<'_>, is_statement: bool) -> Option<ExprId> {
        if let Some(value) = self.pinned(call.written) {
            return Some(self.builder.constant(value));
        }
        if let ("at", [Term::Literal(Value::String(target))], true) =
            (call.function, &call.arguments[..], self.builder.is_in_a_rule())
        {
            return Some(self.builder.at_target(target, origin.span(call.written)));
        }
        let arguments = self.arguments(&call.arguments, origin);
        if let Some(value) = self.built_in(call.function, &arguments, origin.span(call.written)) {
            return Some(value);
        }
        let result = (!is_statement).then(|| self.temporary());
        // Within an expression the code is only shown as something to pin, so its strings must stay as they are.
        let code = if is_statement { code::folded(origin.code) } else { code::respaced(call.written, " ").into() };
        let code = self.builder.str(if code == call.written { call.written } else { &code });
        let function = self.builder.str(&code::plain_name(call.function));
        let call = self.builder.story.host_calls.push(HostCall {
            function,
            arguments: arguments.into(),
            result,
            code,
            unbound: None,
            has_fallback: false,
        });
        self.builder.emit(Op::CallHost(call));
        result.map(|result| self.builder.read(result))
    }

    fn built_in(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let mut nth =
            |index: usize| arguments.get(index).copied().unwrap_or_else(|| self.builder.constant(Value::Null));
        Some(match name {
            "random" => {
                let draw = Draw::Between(nth(0), nth(1));
                self.draw(draw)
            }
            "randomodds" | "randomOdds" => {
                let draw = Draw::Odds(nth(0));
                self.draw(draw)
            }
            "randomfrom" if arguments.len() > 1 => {
                let arguments: Vec<_> = arguments.iter().map(|&argument| self.keep(argument)).collect();
                let draw = Draw::Between(self.builder.constant(0), self.builder.constant(arguments.len() as i64 - 1));
                let index = self.draw(draw);
                self.select(index, 0, &arguments)
            }
            "randomfrom" | "TR" => nth(0),
            "SAY" | "TEXT" => {
                let (id, own) = (nth(0), nth(1));
                self.look_up(id, own, span)
            }
            "format" => {
                let functions = &mut self.builder.story.functions;
                let function = *self.format.get_or_insert_with(|| functions.push(Function(Box::new(format))));
                self.builder.story.promises.insert(function, Promise::RefusesOnlyTables);
                self.builder.expr(Expr::Apply(function, arguments.into()))
            }
            "yackChoices" => self.builder.expr(self.filled.map_or(Expr::Constant(0.into()), Expr::Variable)),
            _ => return None,
        })
    }

    fn draw(&mut self, draw: Draw) -> ExprId {
        let (result, draw) = (self.temporary(), self.builder.story.draws.push(draw));
        self.builder.emit(Op::Draw(result, draw));
        self.builder.read(result)
    }

    /// The value at `index`, where the first has index `first`. Halving keeps the expression shallow.
    fn select(&mut self, index: ExprId, first: usize, values: &[ExprId]) -> ExprId {
        if let [only] = values {
            return *only;
        }
        let (low, high) = values.split_at(values.len() / 2);
        let middle = self.builder.constant((first + low.len()) as i64);
        let is_low = self.builder.binary(Binary::Less, index, middle);
        let (low, high) = (self.select(index, first, low), self.select(index, first + low.len(), high));
        self.builder.expr(Expr::If(is_low, low, high))
    }

    fn look_up(&mut self, id: ExprId, own: ExprId, span: Span) -> ExprId {
        let Some(table) = self.table.clone() else { return own };
        if let Expr::Constant(id) = &self.builder.story[id] {
            let id = id.to_string();
            self.expect_in_table(&id, span);
            return table.get(&id).map_or(own, |entry| self.builder.constant(entry));
        }
        let look_up = move |given: &[Value]| Ok(table.get(&given[0].to_string()).map_or(given[1].clone(), Value::from));
        let function = self.builder.story.functions.push(Function(Box::new(look_up)));
        self.builder.story.promises.insert(function, Promise::RefusesOnlyTables);
        self.builder.expr(Expr::Apply(function, [id, own].into()))
    }
}
