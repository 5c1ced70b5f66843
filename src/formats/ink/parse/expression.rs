//! Expressions. Whether text is one is often only being tried, so a failure is handed back and not reported.

use super::Parser;
use crate::formats::ink::syntax::{Expression, ExpressionKind, Operator, Role};

/// In one expression. A chain of them is as deep as it is long.
const MOST_OPERATORS: usize = 240;

/// Where an expression stopped making sense, and what was needed there.
#[derive(Clone, Copy)]
pub(super) struct Stuck {
    at: usize,
    wanted: &'static str,
}

type Parsed<T> = Result<T, Stuck>;

impl Operator {
    /// As in ink, each arithmetic operator has a level of its own: `a * b / c` is `a * (b / c)`.
    fn precedence(self) -> u8 {
        use Operator::*;
        match self {
            And | Or => 1,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => 2,
            Has | HasNot | Intersect => 3,
            Add => 4,
            Subtract => 5,
            Multiply => 6,
            Divide => 7,
            Remainder => 8,
        }
    }
}

impl Parser<'_> {
    pub(super) fn stuck(&self, wanted: &'static str) -> Stuck {
        Stuck { at: self.at, wanted }
    }

    pub(super) fn report(&mut self, stuck: Stuck, hint: &str) {
        if !self.gave_up {
            self.at = stuck.at;
            self.expected(stuck.wanted, hint);
        }
    }

    /// Starts the count of operators again, unless this is within another expression's string.
    pub(super) fn outermost<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if !self.in_string {
            self.operators = 0;
        }
        parse(self)
    }

    pub(super) fn required_expression(&mut self, hint: &str) -> Option<Expression> {
        self.outermost(Self::expression).map_err(|stuck| self.report(stuck, hint)).ok()
    }

    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.tighter_than(0)
    }

    fn tighter_than(&mut self, precedence: u8) -> Parsed<Expression> {
        let mut left = self.operand()?;
        loop {
            let before = self.spaces().checkpoint();
            let Some(operator) = self.operator().filter(|operator| operator.precedence() > precedence) else {
                self.go_back(before);
                return Ok(left);
            };
            self.operators += 1;
            if self.operators > MOST_OPERATORS {
                let message = format!("This expression has more than {MOST_OPERATORS} operators.");
                self.give_up(message, "Work it out in several steps, keeping the parts in variables.");
            }
            let right = self.tighter_than(operator.precedence())?;
            let span = left.span.to(right.span);
            left = Expression { span, kind: ExpressionKind::Binary(operator, Box::new([left, right])) };
        }
    }

    fn operator(&mut self) -> Option<Operator> {
        let (operator, length) = match (self.peek(), self.peek_ahead(1)) {
            (b'&', b'&') => (Operator::And, 2),
            (b'|', b'|') => (Operator::Or, 2),
            (b'=', b'=') => (Operator::Equal, 2),
            (b'!', b'=') => (Operator::NotEqual, 2),
            (b'!', b'?') => (Operator::HasNot, 2),
            (b'<', b'=') => (Operator::LessOrEqual, 2),
            (b'>', b'=') => (Operator::GreaterOrEqual, 2),
            (b'<', _) => (Operator::Less, 1),
            (b'>', _) => (Operator::Greater, 1),
            (b'?', _) => (Operator::Has, 1),
            (b'^', _) => (Operator::Intersect, 1),
            (b'+', _) => (Operator::Add, 1),
            (b'-', _) => (Operator::Subtract, 1),
            (b'*', _) => (Operator::Multiply, 1),
            (b'/', _) => (Operator::Divide, 1),
            (b'%', _) => (Operator::Remainder, 1),
            (b'a' | b'o' | b'h' | b'm', _) => return self.word_operator(),
            _ => return None,
        };
        self.at += length;
        Some(operator)
    }

    fn word_operator(&mut self) -> Option<Operator> {
        use Operator::*;
        let words = [("and", And), ("or", Or), ("has", Has), ("hasnt", HasNot), ("mod", Remainder)];
        words.into_iter().find(|(word, _)| self.keyword(word)).map(|(_, operator)| operator)
    }

    fn operand(&mut self) -> Parsed<Expression> {
        let start = self.spaces().at;
        let kind = match self.peek() {
            b'-' if self.eat("->") => {
                let path = self.spaces().path().ok_or(self.stuck("the name of a knot"))?;
                ExpressionKind::Target(self.refer(path, Role::Target))
            }
            b'-' if self.peek_ahead(1).is_ascii_digit() => self.number().or_else(|_| self.negation())?,
            b'-' => self.negation()?,
            _ if self.eat("!") || self.keyword("not") => ExpressionKind::Not(Box::new(self.inner(Self::operand)?)),
            b'(' => match self.list() {
                Some(list) => list,
                None => self.inner(Self::bracketed)?.kind,
            },
            b'"' => self.inner(Self::string)?,
            _ if self.keyword("true") => ExpressionKind::Bool(true),
            _ if self.keyword("false") => ExpressionKind::Bool(false),
            _ => self.named().unwrap_or_else(|| self.number())?,
        };
        Ok(Expression { span: self.since(start), kind })
    }

    fn inner<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper(parse).unwrap_or(Err(self.stuck("less nesting")))
    }

    fn negation(&mut self) -> Parsed<ExpressionKind> {
        self.at += 1;
        Ok(ExpressionKind::Negate(Box::new(self.inner(Self::operand)?)))
    }

    fn bracketed(&mut self) -> Parsed<Expression> {
        self.at += 1;
        let inner = self.expression()?;
        if self.eat(")") { Ok(inner) } else { Err(self.stuck("`)`")) }
    }

    fn string(&mut self) -> Parsed<ExpressionKind> {
        self.at += 1;
        let was_in_string = std::mem::replace(&mut self.in_string, true);
        let content = self.content();
        self.in_string = was_in_string;
        if self.eat("\"") {
            Ok(ExpressionKind::String(content))
        } else {
            Err(self.stuck("the `\"` that ends the string"))
        }
    }

    /// `()`, `(a)` or `(a, list.b)`.
    fn list(&mut self) -> Option<ExpressionKind> {
        let (before, first) = (self.checkpoint(), self.script.references.len());
        self.at += 1;
        let mut has_flag = false;
        while let Some(item) = self.spaces().path() {
            has_flag |= matches!(self.text(item), "true" | "false");
            self.refer(item, Role::Item);
            if !self.spaces().eat(",") {
                break;
            }
        }
        if !has_flag && self.eat(")") {
            return Some(ExpressionKind::List(first..self.script.references.len()));
        }
        self.go_back(before);
        None
    }

    /// A variable, a count, an item or a call.
    fn named(&mut self) -> Option<Parsed<ExpressionKind>> {
        let path = self.path()?;
        if self.spaces().peek() != b'(' {
            self.at = path.end as usize;
            return Some(Ok(ExpressionKind::Name(self.refer(path, Role::Value))));
        }
        Some(self.inner(Self::arguments).map(|arguments| {
            if let [Expression { kind: ExpressionKind::Target(target), .. }] = arguments[..] {
                self.script.references[target].role = match self.text(path) {
                    "READ_COUNT" => Role::Counted,
                    "TURNS_SINCE" => Role::Timed,
                    _ => Role::Target,
                };
            }
            ExpressionKind::Call(self.refer(path, Role::Called { arguments: arguments.len() }), arguments)
        }))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        let mut arguments = Vec::new();
        self.at += 1;
        while !self.spaces().eat(")") {
            arguments.push(self.expression()?);
            if !self.eat(",") && self.peek() != b')' {
                return Err(self.stuck("`,` or `)`"));
            }
        }
        Ok(arguments)
    }

    pub(super) fn number(&mut self) -> Parsed<ExpressionKind> {
        let (start, no_number) = (self.at, self.stuck("a value"));
        self.eat("-");
        // A name may start with digits.
        if !self.peek().is_ascii_digit() || self.name().is_some() {
            self.at = start;
            return Err(no_number);
        }
        self.digits();
        let is_fraction = self.eat(".");
        self.script.has_fractions |= is_fraction;
        self.digits();
        let written = self.text(self.since(start));
        let number = match is_fraction {
            true => written.parse().ok().filter(|x: &f32| x.is_finite()).map(ExpressionKind::Fraction),
            false => written.parse().ok().map(ExpressionKind::Whole),
        };
        Ok(number.unwrap_or_else(|| {
            let hint = format!("Whole numbers go from {} to {}.", i32::MIN, i32::MAX);
            self.error(self.since(start), "This number is too large.", hint);
            ExpressionKind::Whole(0)
        }))
    }

    fn digits(&mut self) {
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
    }
}
