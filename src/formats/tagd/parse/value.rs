//! Variables, values, arithmetic and conditions.

use super::lines::{Excerpt, split_string};
use super::{Parsed, Parser, refuse};
use crate::formats::tagd::syntax::{Condition, Declaration, Name, Operand, Special, Test, is_space, is_space_or_break};
use crate::formats::tagd::vocabulary::Keyword;
use crate::source::Span;
use crate::source::names::{did_you_mean, is_name_char};
use crate::story::{Binary, Value};

/// Of templates and parentheses. Parsing and lowering recurse on them, also on a thread with a small stack.
const DEEPEST_NESTING: usize = 200;

/// In bytes. A closer that is further from a fault than this is taken for another template's.
const NEAR: usize = 200;

const OPERATORS: [(&str, Binary); 5] = [
    ("+", Binary::Add),
    ("-", Binary::Subtract),
    ("*", Binary::Multiply),
    ("/", Binary::Divide),
    ("%", Binary::Remainder),
];

/// Reads one value of a property or a statement, from left to right.
pub(super) struct Scanner<'s, 'a, 'l> {
    pub parser: &'s mut Parser<'a, 'l>,
    pub excerpt: &'s Excerpt,
    pub rest: &'s str,
    /// Lists are consulted at any time, so they may not draw.
    pub in_list: bool,
    depth: usize,
}

impl<'s, 'a, 'l> Scanner<'s, 'a, 'l> {
    pub fn new(parser: &'s mut Parser<'a, 'l>, excerpt: &'s Excerpt, rest: &'s str) -> Self {
        Self { parser, excerpt, rest, in_list: false, depth: 0 }
    }

    pub fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Skips space, and gives what is left.
    pub fn peek(&mut self) -> &'s str {
        self.rest = self.rest.trim_start_matches(is_space_or_break);
        self.rest
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.peek().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    pub fn word(&mut self) -> &'s str {
        let length = self.peek().find(|c| !is_name_char(c)).unwrap_or(self.rest.len());
        self.take(length)
    }

    /// The span of what was read since `start` was left.
    pub fn since(&self, start: &str) -> Span {
        self.excerpt.span(&start[..start.len() - self.rest.len()])
    }

    pub fn unexpected<T>(&mut self, needed: &str, hint: &str) -> Parsed<T> {
        let rest = self.peek();
        let sign = rest.chars().next().map_or(0, char::len_utf8);
        let found = &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()).max(sign)];
        let span = self.excerpt.span(found);
        match found {
            "" => refuse(span, format!("I need {needed} here, but nothing follows."), hint),
            "“" | "”" | "„" | "‘" | "’" | "«" => {
                refuse(span, format!("`{found}` is a curly quote."), "Write strings in straight quotes: \"like this\".")
            }
            _ => refuse(span, format!("I need {needed} here, not `{found}`."), hint),
        }
    }

    pub fn expect(&mut self, sign: &str, hint: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { self.unexpected(&format!("`{sign}`"), hint) }
    }

    /// Reads the closer of the template that opens at `start`.
    pub fn close(&mut self, start: &str, closer: &str, hint: &str) -> Parsed<()> {
        let before = self.rest;
        if self.eat(closer) {
            return Ok(());
        }
        let is_on_a_later_line = before[..before.len() - self.rest.len()].contains('\n');
        let near = &self.rest[..self.rest.floor_char_boundary(NEAR)];
        if is_on_a_later_line || !near.contains(closer) {
            let message = format!("This `{}` is never closed.", &start[..2]);
            return refuse(self.excerpt.span(&start[..2]), message, format!("End it with `{closer}`. {hint}"));
        }
        self.unexpected(&format!("`{closer}`"), hint)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST_NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    fn too_deep<T>(&mut self) -> Parsed<T> {
        let rest = self.take(self.rest.len());
        let message = format!("Templates and parentheses are nested over {DEEPEST_NESTING} deep here.");
        refuse(self.excerpt.span(rest), message, "Set them side by side, or keep a part in a variable.")
    }

    pub fn variable(&mut self) -> Parsed<Name> {
        if !self.peek().starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return self.unexpected("a variable", "A variable's name is a letter, then letters, digits and `_`.");
        }
        let word = self.word();
        let name = self.excerpt.name(word);
        let Name { text, span } = &name;
        if text.starts_with('_') && Special::named(text).is_none() {
            let otherwise = "Only `_turn`, `_random`, `_yesno`, `_name`, `_game_over` and `_write_to` start with `_`.";
            let hint = did_you_mean(text, Special::ALL.map(|special| special.1), otherwise);
            return refuse(*span, format!("There is no special variable called `{text}`."), hint);
        }
        if self.parser.world.vocabulary.boolean(text).is_some() {
            let message = format!("`{text}` means true or false, so it cannot name a variable.");
            return refuse(*span, message, "Choose another name.");
        }
        Ok(name)
    }

    fn variable_read(&mut self) -> Parsed<Name> {
        let name = self.variable()?;
        let special = Special::named(&name.text);
        self.parser.world.reads_turn |= special == Some(Special::Turn);
        if self.in_list && special.and_then(Special::range).is_some() {
            let hint = format!("Draw once in a text, as in `#(luck={})#`, and test that variable here.", name.text);
            self.parser.error(name.span, format!("A list cannot read `{}`.", name.text), hint);
        }
        Ok(name)
    }

    /// A VALUE: an integer, a boolean, a string or a variable.
    fn value(&mut self) -> Parsed<Operand> {
        let start = self.peek();
        if start.starts_with(['"', '\'']) {
            return self.string().map(|text| Operand::Constant(text.into()));
        }
        if starts_with_integer(start) {
            return self.integer();
        }
        if !start.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return self.unexpected("a value", "Write a whole number, `yes`, `no`, a \"string\" or a variable.");
        }
        let word = self.word();
        if let Some(value) = self.parser.world.vocabulary.boolean(word) {
            return Ok(Operand::Constant(value.into()));
        }
        self.rest = start;
        self.variable_read().map(Operand::Variable)
    }

    fn integer(&mut self) -> Parsed<Operand> {
        let digits = self.rest[1..].find(|c| !is_name_char(c) && c != '.').map_or(self.rest.len(), |end| end + 1);
        let text = self.take(digits);
        let span = self.excerpt.span(text);
        match text.parse() {
            Ok(number) => Ok(Operand::Constant(Value::Integer(number))),
            Err(_) if text[1..].bytes().all(|byte| byte.is_ascii_digit()) => {
                let hint = format!("Whole numbers go from {} to {}.", i64::MIN, i64::MAX);
                refuse(span, format!("The number `{text}` is out of range."), hint)
            }
            Err(_) => refuse(span, format!("`{text}` is not a whole number."), "Write digits only, or a \"string\"."),
        }
    }

    fn string(&mut self) -> Parsed<&'s str> {
        let start = self.rest;
        let Some((text, rest)) = split_string(start) else {
            let span = self.excerpt.span(self.take(1));
            return refuse(span, "This string is never closed.", "End it on the same line, with the same quotes.");
        };
        self.rest = rest;
        if start.starts_with('\'') && !self.parser.is_heritage {
            let hint = format!("Write \"{text}\".");
            self.parser.error(self.since(start), "Only a `.heritage` file may put a string in single quotes.", hint);
        } else if text.contains(|c: char| c.is_control() && !is_space(c)) {
            self.parser.error(self.since(start), "This string holds a control character.", "Take it out.");
        }
        Ok(text)
    }

    /// A VALUE, `!()!` or `@()@`.
    pub fn operand(&mut self) -> Parsed<Operand> {
        let start = self.peek();
        if self.eat("!(") {
            let variable = self.variable_read()?;
            self.close(start, ")!", "It holds one variable, as in `!(coins)!`.")?;
            Ok(Operand::Shown(variable))
        } else if self.eat("@(") {
            let sum = self.nested(Self::sum)?;
            self.close(start, ")@", "It holds a sum, as in `@(coins * 2 + 1)@`.")?;
            Ok(if sum.may_fail() { sum } else { Operand::Sum(Box::new(sum), Vec::new()) })
        } else {
            self.value()
        }
    }

    pub fn operator(&mut self) -> Option<Binary> {
        self.one_of(&OPERATORS)
    }

    fn one_of(&mut self, operators: &[(&str, Binary)]) -> Option<Binary> {
        operators.iter().find(|(sign, _)| self.peek().starts_with(sign)).map(|&(sign, operator)| {
            self.take(sign.len());
            operator
        })
    }

    fn sum(&mut self) -> Parsed<Operand> {
        self.chain(&OPERATORS[..2], |this| this.chain(&OPERATORS[2..], Self::factor))
    }

    fn chain(&mut self, operators: &[(&str, Binary)], part: fn(&mut Self) -> Parsed<Operand>) -> Parsed<Operand> {
        let (first, mut steps) = (part(self)?, Vec::new());
        // Looking for an operator must not skip the line break that tells an unclosed template.
        let mut end = self.rest;
        while let Some(operator) = self.one_of(operators) {
            steps.push((operator, part(self)?));
            end = self.rest;
        }
        self.rest = end;
        Ok(if steps.is_empty() { first } else { Operand::Sum(Box::new(first), steps) })
    }

    fn factor(&mut self) -> Parsed<Operand> {
        let start = self.peek();
        if starts_with_integer(start) {
            self.integer()
        } else if self.eat("-") {
            Ok(Operand::Negated(Box::new(self.nested(Self::factor)?)))
        } else if self.eat("(") {
            let inner = self.nested(Self::sum)?;
            self.expect(")", "Close each `(` of the sum before its `)@`.").map(|()| inner)
        } else if start.starts_with(['!', '@', '_']) || start.starts_with(char::is_alphabetic) {
            self.operand()
        } else {
            self.unexpected("a number or a variable", "A sum looks like `@(coins * 2 + 1)@`.")
        }
    }

    /// What follows `var(`. Even a faulty declaration declares its variable, to spare warnings at each use.
    pub fn declaration(&mut self) -> Parsed<()> {
        const HINT: &str = "A variable is declared as in `var(coins, 3)`.";
        let variable = self.variable()?;
        let value = match self.parser.is_heritage && self.peek().starts_with(')') {
            true => Ok(Operand::Constant(0.into())),
            false => self.expect(",", HINT).and_then(|()| self.value()),
        };
        let (value, read) =
            value.map_or_else(|fault| (Operand::Constant(0.into()), Err(fault)), |value| (value, Ok(())));
        self.parser.world.variables.push(Declaration { variable, value });
        read?;
        self.expect(")", HINT)?;
        if self.peek().is_empty() { Ok(()) } else { self.unexpected("the end of the line", HINT) }
    }

    /// A condition that is the whole value of a property.
    pub fn property_condition(&mut self, keyword: Keyword) -> Parsed<Condition> {
        let start = self.rest;
        let test = self.test(keyword, None)?;
        if !self.peek().is_empty() {
            let hint = "Put a string in quotes and a sum in `@( )@`, and give each condition a line of its own.";
            return self.unexpected("the end of the condition", hint);
        }
        Ok(Condition { test, negated: false, span: self.since(start) })
    }

    /// The arguments of a condition. A list of items runs up to `end`.
    pub fn test(&mut self, keyword: Keyword, end: Option<char>) -> Parsed<Test> {
        let comparison = match keyword {
            Keyword::Equals => Binary::SpeltAlike,
            Keyword::LessThan => Binary::Less,
            Keyword::MoreThan => Binary::Greater,
            _ => return self.item_test(keyword, end),
        };
        let variable = self.variable_read()?;
        self.expect(",", &format!("Name a variable and then a value, as in `{}: coins, 3`.", keyword.key()))?;
        Ok(Test::Compare(variable, comparison, self.operand()?))
    }

    fn item_test(&mut self, keyword: Keyword, end: Option<char>) -> Parsed<Test> {
        let length = end.and_then(|end| self.peek().find([end, ')'])).unwrap_or(self.rest.len());
        let list = self.take(length);
        if keyword != Keyword::RequireLocation {
            let items = self.parser.items(keyword, self.excerpt, list);
            return Ok(if keyword == Keyword::RequireHere { Test::Here(items) } else { Test::Carried(items) });
        }
        let Some((room, items)) = list.trim_start_matches(|c| c == ',' || is_space_or_break(c)).split_once([',', '\n'])
        else {
            let hint = "Name both, as in `require_location: cellar, lamp`.";
            return refuse(self.excerpt.span(list), format!("I need a room and then items, not just `{list}`."), hint);
        };
        Ok(Test::In(self.parser.place(self.excerpt, room)?, self.parser.items(keyword, self.excerpt, items)))
    }
}

fn starts_with_integer(text: &str) -> bool {
    text.strip_prefix(['+', '-']).unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}
