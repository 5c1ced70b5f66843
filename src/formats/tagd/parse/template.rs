//! Texts and lists, with the templates in them.

use super::names::entries;
use super::value::Scanner;
use super::{Parsed, Parser, refuse};
use crate::formats::tagd::syntax::{Change, Condition, Either, Listed, Names, Operand, Part, Special, Text};
use crate::formats::tagd::vocabulary::Keyword;
use crate::source::names::did_you_mean;

const EITHER_HINT: &str = "It looks like `$(equals:lit,yes;bright|dark)$`.";

/// Where words stand, which decides what ends them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Top,
    Then,
    Else,
}

/// Makes an entry of a list from its names.
type Entry<'e, T> = &'e dyn Fn(&mut Parser<'_, '_>, Names) -> T;

impl<'s> Scanner<'s, '_, '_> {
    /// Reads up to the next template, or the end of the branch.
    fn words(&mut self, level: Level) -> &'s str {
        let (bytes, mut length) = (self.rest.as_bytes(), 0);
        loop {
            match bytes[length..] {
                [] | [b'!' | b'@' | b'#' | b'$', b'(', ..] => break,
                [b')', b'$', ..] if level != Level::Top => break,
                [b'|', b'|', ..] => length += 2,
                [b'|', ..] if level == Level::Then => break,
                _ => length += 1,
            }
        }
        self.take(length)
    }

    fn is_at_template(&self) -> bool {
        self.rest.starts_with(['!', '@', '#', '$'])
    }

    /// After a faulty template it reads on, so that the others are checked too.
    pub fn text(&mut self) -> Text {
        let (span, mut parts) = (self.excerpt.span(self.rest), Vec::new());
        while !self.rest.is_empty() {
            let read = self.parts(Level::Top, &mut parts);
            self.parser.recover(read);
        }
        Text { parts, span }
    }

    fn parts(&mut self, level: Level, parts: &mut Vec<Part>) -> Parsed<()> {
        loop {
            match self.words(level) {
                "" => {}
                words if level == Level::Top => parts.push(Part::Words(words.to_owned())),
                words => parts.push(Part::Words(words.replace("||", "|"))),
            }
            if !self.is_at_template() {
                return Ok(());
            }
            parts.push(match self.rest.starts_with('$') {
                true => Part::Either(self.either(&mut Self::branch)?),
                false => self.head(Self::simple_template)?,
            });
        }
    }

    fn branch(&mut self, level: Level) -> Parsed<Text> {
        let (start, mut parts) = (self.rest, Vec::new());
        self.parts(level, &mut parts)?;
        let written = &start[..start.len() - self.rest.len()];
        Ok(Text { parts, span: self.excerpt.span(written.trim()) })
    }

    /// Reads a template, or one up to its branches. If that fails on a later line, it was most likely left unfinished.
    fn head<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.rest;
        read(self).map_err(|mut fault| {
            if start[..start.len() - self.rest.len()].contains('\n') {
                fault.span = self.excerpt.span(&start[..2]);
            }
            fault
        })
    }

    fn simple_template(&mut self) -> Parsed<Part> {
        const HINT: &str = "It looks like `#(lit=yes)#` or `#(coins+2)#`.";
        let start = self.rest;
        if !self.eat("#(") {
            return Ok(Part::Value(self.operand()?, self.since(start)));
        }
        let (variable, operator) = (self.variable()?, self.operator());
        if operator.is_none() && !self.eat("=") {
            return self.unexpected("one of `= + - * / %`", HINT);
        }
        if self.peek().starts_with('=') {
            return self.unexpected("a value", HINT);
        }
        let operand = self.operand()?;
        self.close(start, ")#", &format!("{HINT} Put a longer sum in `@( )@`."))?;
        let span = self.since(start);
        let asks_or_cancels = match &operand {
            Operand::Variable(name) => Special::named(&name.text) != Some(Special::WriteTo),
            Operand::Constant(value) => !value.is_true(),
            Operand::Shown(_) | Operand::Negated(_) | Operand::Sum(..) => false,
        };
        if Special::named(&variable.text) == Some(Special::WriteTo) && (operator.is_some() || !asks_or_cancels) {
            let hint = "Write `#(_write_to=answer)#` to ask for text, or `#(_write_to=0)#` to stop asking.";
            return refuse(span, "`_write_to` can only be set to a variable's name, or to 0.", hint);
        }
        Ok(Part::Change(Box::new(Change { variable, operator, operand, span })))
    }

    fn either<T: Default>(&mut self, branch: &mut dyn FnMut(&mut Self, Level) -> Parsed<T>) -> Parsed<Box<Either<T>>> {
        let start = self.rest;
        let mut either =
            Box::new(Either { condition: self.head(Self::condition)?, then: T::default(), otherwise: T::default() });
        self.nested(|this| {
            either.then = branch(this, Level::Then)?;
            if this.eat("|") {
                either.otherwise = branch(this, Level::Else)?;
            }
            this.close(start, ")$", EITHER_HINT)
        })?;
        Ok(either)
    }

    /// From `$(` to `;`.
    fn condition(&mut self) -> Parsed<Condition> {
        let start = self.rest;
        self.take(2);
        let (negated, word) = (self.eat("!"), self.word());
        if word.is_empty() {
            return self.unexpected("a condition", EITHER_HINT);
        }
        let vocabulary = &self.parser.world.vocabulary;
        let Some(keyword) = vocabulary.keyword(word).filter(|keyword| keyword.is_condition()) else {
            let all = "Use equals, less_than, more_than, require_inventory, require_here or require_location.";
            let hint = did_you_mean(word, vocabulary.words_for(Keyword::is_condition), all);
            return refuse(self.excerpt.span(word), format!("There is no condition called `{word}`."), hint);
        };
        self.expect(":", EITHER_HINT)?;
        let test = self.test(keyword, Some(';'))?;
        self.expect(";", EITHER_HINT)?;
        Ok(Condition { test, negated, span: self.since(start) })
    }

    /// An `items` or `exits` list.
    pub fn list<T>(&mut self, entry: Entry<'_, T>) -> Vec<Listed<T>> {
        self.in_list = true;
        let list = self.listed(Level::Top, entry);
        self.parser.world.is_incomplete |= list.is_err();
        self.parser.recover(list).unwrap_or_default()
    }

    fn listed<T>(&mut self, level: Level, entry: Entry<'_, T>) -> Parsed<Vec<Listed<T>>> {
        let mut list = Vec::new();
        loop {
            self.entries(level, entry, &mut list);
            if !self.is_at_template() {
                return Ok(list);
            }
            if self.rest.starts_with('$') {
                list.push(Listed::Either(self.either(&mut |this, level| this.listed(level, entry))?));
            } else {
                self.forbidden_template()?;
            }
        }
    }

    fn entries<T>(&mut self, level: Level, entry: Entry<'_, T>, list: &mut Vec<Listed<T>>) {
        for text in entries(self.words(level)) {
            let names = self.parser.names(self.excerpt, text, level != Level::Top);
            list.extend(self.parser.recover(names).map(|names| Listed::Entry(entry(self.parser, names))));
        }
    }

    fn forbidden_template(&mut self) -> Parsed<()> {
        let start = self.rest;
        self.head(Self::simple_template)?;
        let message = format!("A list cannot hold a `{}` template.", &start[..2]);
        self.parser.error(self.since(start), message, "Only `$( )$` may stand in a list, around whole entries.");
        Ok(())
    }
}
