//! Compiles the simplest Lua to expressions, which are quicker to run, and which the checker can reason about.
//!
//! Such an expression has the value that Lua would give, or else it fails. Where it fails, the code itself runs
//! (see [`crate::story::Compiled::fallbacks`]), and so the errors and the rare cases are Lua's own too.

use foldhash::HashSet;

use super::tokens::plain_string;
use super::uses::variable;
use crate::story::{Binary, Builder, Expr, ExprId, Scope, Unary, Value};

/// An expression with more operands is left to Lua. This bounds the recursion here, and the size of what is built.
const MOST_TERMS: usize = 16;
/// Up to here, an integer and a float compare exactly as floats.
const LARGEST_EXACT: f64 = (1u64 << 52) as f64;

pub(super) enum Simple<'c> {
    Literal(Value),
    Variable(&'c str),
    Not(Box<Simple<'c>>),
    /// `and`, `or`, arithmetic, or a comparison with a literal on its right.
    Operation(Operator, Box<[Simple<'c>; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    And,
    Or,
    Same,
    Order(Binary),
    Arithmetic(Binary),
}

/// `userdata.name = value`.
pub(super) struct Assignment<'t, 'c> {
    pub name: &'c str,
    pub value: Simple<'c>,
    pub tokens: &'t [&'c str],
}

pub(super) fn expression<'c>(tokens: &[&'c str]) -> Option<Simple<'c>> {
    let mut parser = Parser { rest: tokens, terms: 0 };
    parser.expression(0).filter(|_| parser.rest.is_empty())
}

/// The statements, if all are simple assignments.
pub(super) fn assignments<'t, 'c>(mut tokens: &'t [&'c str]) -> Option<Vec<Assignment<'t, 'c>>> {
    let (mut all, mut assigned) = (Vec::new(), HashSet::default());
    while let Some((&first, rest)) = tokens.split_first() {
        if first == ";" {
            tokens = rest;
            continue;
        }
        let (name, length) = variable(tokens)?;
        let mut parser = Parser { rest: tokens[length..].strip_prefix(&["="])?, terms: 0 };
        let value = parser.expression(0)?;
        // Only what is left at the end of a block must be fit to store.
        assigned.insert(name).then_some(())?;
        let (own, rest) = tokens.split_at(tokens.len() - parser.rest.len());
        all.push(Assignment { name, value, tokens: own });
        tokens = rest;
    }
    Some(all)
}

struct Parser<'t, 'c> {
    rest: &'t [&'c str],
    terms: usize,
}

impl<'c> Parser<'_, 'c> {
    fn expression(&mut self, tighter_than: u8) -> Option<Simple<'c>> {
        let mut left = self.term()?;
        while let Some(&symbol) = self.rest.first() {
            let precedence = match symbol {
                "or" => 1,
                "and" => 2,
                "==" | "~=" | "<" | "<=" | ">" | ">=" => 3,
                "+" | "-" => 4,
                "*" => 5,
                // Whatever else goes on with the expression is left over, which no caller accepts.
                _ => break,
            };
            if precedence <= tighter_than {
                break;
            }
            self.rest = &self.rest[1..];
            left = operation(symbol, left, self.expression(precedence)?)?;
        }
        Some(left)
    }

    fn term(&mut self) -> Option<Simple<'c>> {
        self.terms += 1;
        (self.terms <= MOST_TERMS).then_some(())?;
        if let Some((name, length)) = variable(self.rest) {
            self.rest = &self.rest[length..];
            return Some(Simple::Variable(name));
        }
        Some(match *self.rest.split_off_first()? {
            "not" => Simple::Not(Box::new(self.term()?)),
            "(" => self.expression(0).filter(|_| self.rest.split_off_first() == Some(&")"))?,
            "-" => Simple::Literal(Unary::Negate.apply(&number(self.rest.split_off_first()?)?).ok()?),
            "nil" => Simple::Literal(Value::Null),
            flag @ ("true" | "false") => Simple::Literal((flag == "true").into()),
            token => Simple::Literal(plain_string(token).map(Value::from).or_else(|| number(token))?),
        })
    }
}

fn number(token: &str) -> Option<Value> {
    let is_plain = token.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let float = token.parse().ok().filter(|&float| is_plain && float < LARGEST_EXACT)?;
    Some(token.parse().map_or(Value::Float(float), Value::Integer))
}

fn operation<'c>(symbol: &str, left: Simple<'c>, right: Simple<'c>) -> Option<Simple<'c>> {
    let is_number = |side: &Simple<'_>| matches!(side, Simple::Literal(Value::Integer(_) | Value::Float(_)));
    let is_literal = |side: &Simple<'_>| matches!(side, Simple::Literal(_));
    let (operator, sides) = match symbol {
        "and" => (Operator::And, [left, right]),
        "or" => (Operator::Or, [left, right]),
        "+" => (Operator::Arithmetic(Binary::Add), [left, right]),
        "-" => (Operator::Arithmetic(Binary::Subtract), [left, right]),
        "*" => (Operator::Arithmetic(Binary::Multiply), [left, right]),
        "~=" => return Some(Simple::Not(Box::new(operation("==", left, right)?))),
        "==" if is_literal(&right) => (Operator::Same, [left, right]),
        "==" if is_literal(&left) => (Operator::Same, [right, left]),
        "<" if is_number(&right) => (Operator::Order(Binary::Less), [left, right]),
        "<" if is_number(&left) => (Operator::Order(Binary::Greater), [right, left]),
        "<=" if is_number(&right) => (Operator::Order(Binary::LessOrEqual), [left, right]),
        "<=" if is_number(&left) => (Operator::Order(Binary::GreaterOrEqual), [right, left]),
        ">" => return operation("<", right, left),
        ">=" => return operation("<=", right, left),
        _ => return None,
    };
    Some(Simple::Operation(operator, Box::new(sides)))
}

impl Simple<'_> {
    pub fn may_fail(&self) -> bool {
        match self {
            Simple::Literal(_) | Simple::Variable(_) => false,
            Simple::Not(operand) => operand.may_fail(),
            Simple::Operation(Operator::Order(_) | Operator::Arithmetic(_), _) => true,
            Simple::Operation(_, sides) => sides.iter().any(Simple::may_fail),
        }
    }

    fn is_boolean(&self) -> bool {
        match self {
            Simple::Literal(value) => matches!(value, Value::Bool(_)),
            Simple::Variable(_) | Simple::Operation(Operator::Arithmetic(_), _) => false,
            Simple::Not(_) | Simple::Operation(Operator::Same | Operator::Order(_), _) => true,
            Simple::Operation(Operator::And | Operator::Or, sides) => sides.iter().all(Simple::is_boolean),
        }
    }

    /// Whether it holds, as a boolean.
    pub fn truth(&self, builder: &mut Builder) -> ExprId {
        match self {
            Simple::Operation(operator @ (Operator::And | Operator::Or), sides) => {
                let sides = sides.iter().map(|side| side.truth(builder)).collect();
                builder.expr(if *operator == Operator::And { Expr::All(sides) } else { Expr::Any(sides) })
            }
            _ => {
                let value = self.value(builder);
                if self.is_boolean() { value } else { builder.unary(Unary::Present, value) }
            }
        }
    }

    pub fn value(&self, builder: &mut Builder) -> ExprId {
        match self {
            Simple::Literal(value) => builder.constant(value.clone()),
            Simple::Variable(name) => {
                let variable = builder.intern_variable(name, Scope::Story);
                builder.read(variable)
            }
            Simple::Not(operand) => {
                let truth = operand.truth(builder);
                builder.unary(Unary::Not, truth)
            }
            Simple::Operation(Operator::And | Operator::Or, _) if self.is_boolean() => self.truth(builder),
            Simple::Operation(operator @ (Operator::And | Operator::Or), sides) => {
                let (holds, left, right) = (sides[0].truth(builder), sides[0].value(builder), sides[1].value(builder));
                builder.expr(if *operator == Operator::And {
                    Expr::If(holds, right, left)
                } else {
                    Expr::If(holds, left, right)
                })
            }
            Simple::Operation(Operator::Same, sides) => {
                let (left, right) = (sides[0].value(builder), sides[1].value(builder));
                builder.binary(Binary::Same, left, right)
            }
            Simple::Operation(Operator::Order(operator) | Operator::Arithmetic(operator), sides) => {
                let (left, right) = (sides[0].number(builder), sides[1].number(builder));
                builder.binary(*operator, left, right)
            }
        }
    }

    fn number(&self, builder: &mut Builder) -> ExprId {
        let value = self.value(builder);
        match self {
            Simple::Literal(Value::Integer(_) | Value::Float(_)) | Simple::Operation(Operator::Arithmetic(_), _) => {
                value
            }
            _ => builder.unary(Unary::Number, value),
        }
    }
}
