//! Expressions and statements of the built-in language. Names are slices of the code, as they were written.

use super::term::{Call, Operator, Term};
use super::token::{Kind, Token, Tokens};
use super::{begins_with_control_word, is_namespace, literal};
use crate::formats::yack::scan;
use crate::story::{Binary, Unary, Value};

/// It keeps the parser, and all that recurses on its trees, within a small stack.
pub(crate) const DEEPEST_CODE: usize = 100;
pub(crate) const MOST_TERMS: usize = 10_000;

pub(crate) enum Statement<'a> {
    /// With the operator of `+=` and the like.
    Assign(&'a str, Option<Binary>, Term<'a>),
    Evaluate(Term<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unread {
    Opaque,
    TooDeep,
    TooLong,
}

type Read<T> = Result<T, Unread>;

pub(crate) fn expression(code: &str) -> Read<Term<'_>> {
    let mut parser = Parser::new(code);
    let term = parser.expression()?;
    parser.finish(term)
}

pub(crate) fn statement(code: &str) -> Read<Statement<'_>> {
    if begins_with_control_word(code) {
        return Err(Unread::Opaque);
    }
    let mut parser = Parser::new(code);
    let statement = match (parser.expression()?, parser.peek()) {
        (Term::Variable(name), sign @ ("=" | "<-" | "+=" | "-=" | "*=" | "/=" | "%=")) => {
            parser.advance()?;
            let operator = match sign.strip_suffix('=').and_then(operator) {
                Some((Operator::Binary(operator), _)) => Some(operator),
                _ => None,
            };
            Statement::Assign(name, operator, parser.expression()?)
        }
        (term, _) => Statement::Evaluate(term),
    };
    parser.finish(statement)
}

/// The operator, and how tightly it binds.
fn operator(symbol: &str) -> Option<(Operator, u8)> {
    let (binary, tightness) = match symbol {
        "||" | "or" => return Some((Operator::Or, 0)),
        "&&" | "and" => return Some((Operator::And, 1)),
        "==" => (Binary::Equal, 2),
        "!=" => (Binary::NotEqual, 2),
        "<" => (Binary::Less, 3),
        "<=" => (Binary::LessOrEqual, 3),
        ">" => (Binary::Greater, 3),
        ">=" => (Binary::GreaterOrEqual, 3),
        "+" => (Binary::Add, 4),
        "-" => (Binary::Subtract, 4),
        "*" => (Binary::Multiply, 5),
        "/" => (Binary::Divide, 5),
        "%" => (Binary::Remainder, 5),
        _ => return None,
    };
    Some((Operator::Binary(binary), tightness))
}

struct Parser<'a> {
    code: &'a str,
    tokens: Tokens<'a>,
    next: Option<Token<'a>>,
    /// Where the last token that was taken ends.
    end: usize,
    depth: usize,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn new(code: &'a str) -> Self {
        let mut tokens = Tokens::new(code);
        Self { code, next: tokens.next(), tokens, end: 0, depth: 0, terms: 0 }
    }

    fn finish<T>(self, result: T) -> Read<T> {
        if self.next.is_none() { Ok(result) } else { Err(Unread::Opaque) }
    }

    fn peek(&self) -> &'a str {
        self.next.map_or("", |token| token.text)
    }

    fn advance(&mut self) -> Read<Token<'a>> {
        let token = std::mem::replace(&mut self.next, self.tokens.next()).ok_or(Unread::Opaque)?;
        self.end = token.end();
        Ok(token)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.peek() == symbol && self.advance().is_ok()
    }

    fn expect(&mut self, symbol: &str) -> Read<()> {
        if self.eat(symbol) { Ok(()) } else { Err(Unread::Opaque) }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Read<Term<'a>>) -> Read<Term<'a>> {
        if self.depth == DEEPEST_CODE {
            return Err(Unread::TooDeep);
        }
        self.depth += 1;
        let term = read(self);
        self.depth -= 1;
        term
    }

    fn expression(&mut self) -> Read<Term<'a>> {
        let condition = self.chain(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        Ok(Term::If(Box::new([condition, then, self.nested(Self::expression)?])))
    }

    fn chain(&mut self, loosest: u8) -> Read<Term<'a>> {
        let (first, mut rest) = (self.operand()?, Vec::new());
        while let Some((operator, tightness)) = operator(self.peek()).filter(|&(_, tightness)| tightness >= loosest) {
            self.advance()?;
            rest.push((operator, self.nested(|this| this.chain(tightness + 1))?));
        }
        Ok(if rest.is_empty() { first } else { Term::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Read<Term<'a>> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(Unread::TooLong);
        }
        let token = self.advance()?;
        Ok(match (token.kind, token.text) {
            (Kind::Name, _) => self.named(token)?,
            (Kind::Literal | Kind::Number | Kind::String, _) => Term::Literal(value(token).ok_or(Unread::Opaque)?),
            (_, "::") if self.next.is_some_and(|next| next.kind == Kind::Name) => self.operand()?,
            (_, "(") => {
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                inner
            }
            (_, "!" | "not") => Term::Unary(Unary::Not, Box::new(self.nested(Self::operand)?)),
            (_, "-") => match self.nested(Self::operand)? {
                Term::Literal(Value::Integer(n)) => Term::Literal((-n).into()),
                operand => Term::Unary(Unary::Negate, Box::new(operand)),
            },
            (_, "++" | "--") => match self.nested(Self::operand)? {
                Term::Variable(variable) => Term::Step { variable, by: step(token.text), gives_old: false },
                _ => return Err(Unread::Opaque),
            },
            _ => return Err(Unread::Opaque),
        })
    }

    /// A variable, perhaps with `++` or `--` after it, or a call.
    fn named(&mut self, name: Token<'a>) -> Read<Term<'a>> {
        let mut variable = name.text;
        if self.eat("(") {
            let mut arguments = Vec::new();
            while !self.eat(")") {
                if !arguments.is_empty() {
                    self.expect(",")?;
                }
                arguments.push(self.nested(Self::expression)?);
            }
            let written = &self.code[name.start..self.end];
            if !(is_namespace(name.text) && matches!(arguments[..], [Term::Variable(_)])) {
                return Ok(Term::Call(Call { function: name.text, arguments, written }));
            }
            variable = written;
        }
        Ok(match self.peek() {
            "++" | "--" => Term::Step { variable, by: step(self.advance()?.text), gives_old: true },
            _ => Term::Variable(variable),
        })
    }
}

fn step(symbol: &str) -> i64 {
    if symbol == "++" { 1 } else { -1 }
}

fn value(Token { kind, text, .. }: Token<'_>) -> Option<Value> {
    match kind {
        Kind::String if scan::string(text).closed => {
            let raw = &text[1..text.len() - 1];
            scan::escapes(raw).all(|(_, escape)| scan::escaped(escape).is_some()).then(|| (*scan::unescape(raw)).into())
        }
        Kind::Number => match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
            Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok().map(Value::Integer),
            None if text.contains('.') => text.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float),
            None => text.parse().ok().map(Value::Integer),
        },
        _ => literal(text),
    }
}
