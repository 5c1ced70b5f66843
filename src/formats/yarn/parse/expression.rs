//! Expressions, by precedence climbing.

use super::cursor::{Cursor, Parsed, is_in_a_name};
use crate::formats::yarn::syntax::{Expression, Kind, Operator, Term, Variable};
use crate::source::Span;
use crate::story::Value;

/// Brackets, calls and signs within each other. The parser recurses on them.
const DEEPEST_NESTING: usize = 64;

/// With how tightly each binds. Yarn gives `and`, `or` and `xor` one rank. A sign comes before any that starts it.
const OPERATORS: [(&[&str], Operator, u8); 14] = [
    (&["&&", "and"], Operator::And, 1),
    (&["||", "or"], Operator::Or, 1),
    (&["^", "xor"], Operator::Xor, 1),
    (&["==", "is", "eq"], Operator::Equal, 2),
    (&["!=", "neq"], Operator::NotEqual, 2),
    (&["<=", "lte"], Operator::LessOrEqual, 3),
    (&[">=", "gte"], Operator::GreaterOrEqual, 3),
    (&["<", "lt"], Operator::Less, 3),
    (&[">", "gt"], Operator::Greater, 3),
    (&["+"], Operator::Add, 4),
    (&["-"], Operator::Subtract, 4),
    (&["*"], Operator::Multiply, 5),
    (&["/"], Operator::Divide, 5),
    (&["%"], Operator::Remainder, 5),
];

const VALUES: &str = "Write a number, a \"text\", `true`, `false`, a `$variable` or a call such as `dice(6)`.";

impl<'a> Cursor<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expression<'a>> {
        let mut terms = Vec::new();
        self.operation(&mut terms, 1, 0)?;
        if self.sees("=") && !self.sees("===") {
            return self.error(&self.rest[..1], "One `=` does not compare.", "To compare, write `==` or `is`.");
        }
        Ok(Expression(terms))
    }

    pub(super) fn variable(&mut self) -> Parsed<Variable<'a>> {
        let start = self.here();
        if !self.eat("$") {
            return self.expected("a variable", "A variable's name starts with `$`, as in `$gold`.");
        }
        match self.take_while(|c| is_in_a_name(c) || c == '.') {
            "" => self.expected("a variable's name", "Write it straight after the `$`, as in `$gold`."),
            name => Ok(Variable { name, span: self.since(start) }),
        }
    }

    fn operation(&mut self, terms: &mut Vec<Term<'a>>, loosest: u8, depth: usize) -> Parsed<()> {
        let start = self.here();
        self.operand(terms, depth)?;
        while let Some((operator, rank)) = self.operator(loosest) {
            self.operation(terms, rank + 1, depth)?;
            terms.push(Term { span: self.since(start), kind: Kind::Binary(operator) });
        }
        Ok(())
    }

    fn operator(&mut self, loosest: u8) -> Option<(Operator, u8)> {
        if self.sees(">>") || self.sees("//") || self.sees("}") {
            return None;
        }
        let mut allowed = OPERATORS.into_iter().filter(|&(.., rank)| rank >= loosest);
        let mut eat = |sign: &&str| if sign.starts_with(is_in_a_name) { self.eat_word(sign) } else { self.eat(sign) };
        allowed.find(|(signs, ..)| signs.iter().any(&mut eat)).map(|(_, operator, rank)| (operator, rank))
    }

    fn operand(&mut self, terms: &mut Vec<Term<'a>>, depth: usize) -> Parsed<()> {
        let start = self.here();
        if depth > DEEPEST_NESTING {
            let message = format!("This expression nests more than {DEEPEST_NESTING} deep.");
            return self.error(&self.rest[..0], message, "Work it out in steps, keeping the parts in variables.");
        }
        let kind = if self.eat("(") {
            self.operation(terms, 1, depth + 1)?;
            return if self.eat(")") { Ok(()) } else { self.expected("`)`", "Each `(` needs its `)`.") };
        } else if self.eat("!") || self.eat_word("not") {
            self.operand(terms, depth + 1)?;
            Kind::Not
        } else if self.sees("$") {
            Kind::Variable(self.variable()?.name)
        } else if self.sees("\"") {
            Kind::Literal(self.string()?)
        } else if self.rest.strip_prefix('-').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit()) {
            Kind::Literal(self.number()?)
        } else if self.eat("-") {
            self.operand(terms, depth + 1)?;
            Kind::Negate
        } else if self.eat_word("true") {
            Kind::Literal(true.into())
        } else if self.eat_word("false") {
            Kind::Literal(false.into())
        } else {
            self.named(terms, start, depth)?
        };
        terms.push(Term { span: self.since(start), kind });
        Ok(())
    }

    /// A call, or a case of an enum.
    fn named(&mut self, terms: &mut Vec<Term<'a>>, start: Span, depth: usize) -> Parsed<Kind<'a>> {
        let name = self.name();
        if self.eat(".") {
            return match self.name() {
                "" => self.expected("the name of a case", "A case of an enum is written as `Food.Apple`, or `.Apple`."),
                digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                    self.error(digits, "A number cannot start with its point.", format!("Write `0.{digits}`."))
                }
                case => Ok(Kind::Member(Some(name).filter(|name| !name.is_empty()), case)),
            };
        }
        if name.is_empty() {
            let hint = match self.source.text[start.start as usize..].chars().next() {
                Some('“' | '”' | '‘' | '’' | '\'' | '«') => {
                    "A text stands between straight double quotes: \"like this\"."
                }
                Some('{') => "Braces are for lines and the game's commands. Leave them out here.",
                _ => VALUES,
            };
            return self.expected("a value", hint);
        }
        if !self.eat("(") {
            let hint = match &*name.to_lowercase() {
                flag @ ("true" | "false") => format!("Write it in small letters: `{flag}`."),
                "null" => "Yarn has no null. Use `false`, `0` or \"\".".to_owned(),
                _ => format!("Write `${name}` for a variable, or `\"{name}\"` for a text."),
            };
            return self.error(name, format!("I don't know what `{name}` means here."), hint);
        }
        let mut count = 0;
        while !self.eat(")") {
            if count > 0 && !self.eat(",") {
                return self.expected("`,` or `)`", "A call looks like `random_range(1, 6)`.");
            }
            self.operation(terms, 1, depth + 1)?;
            count += 1;
        }
        Ok(Kind::Call(name, count))
    }

    fn number(&mut self) -> Parsed<Value> {
        let all = self.rest;
        self.eat("-");
        self.take_while(|c| c.is_ascii_digit());
        if self.rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.take(1);
            self.take_while(|c| c.is_ascii_digit());
        }
        let written = &all[..all.len() - self.rest.len()];
        match written.parse().ok().and_then(|number| Value::single(number).ok()) {
            Some(number) => Ok(number),
            None => self.error(written, "This number is too large.", "Yarn's numbers have at most 38 digits."),
        }
    }

    fn string(&mut self) -> Parsed<Value> {
        let (mut text, mut characters) = (String::new(), self.rest.char_indices().skip(1).peekable());
        while let Some((at, c)) = characters.next() {
            match c {
                '"' => {
                    self.take(at + 1);
                    return Ok(text.into());
                }
                '\\' => text.push(characters.next_if(|next| matches!(next.1, '"' | '\\')).map_or(c, |next| next.1)),
                _ => text.push(c),
            }
        }
        self.error(self.rest, "This text has no closing quote.", "End it with a straight `\"` on the same line.")
    }
}
