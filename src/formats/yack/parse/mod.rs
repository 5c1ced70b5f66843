//! Reads both dialects a line at a time. A line with an error is reported, and reading goes on with the next.

mod messages;

use super::code::literal;
use super::scan;
use super::syntax::{Action, Condition, Form, Item, Line, Statement, Target, Text};
use crate::source::names::is_letter_or_digit;
use crate::source::prose::STRAIGHTEN;
use crate::source::{Fault, Faults, Source};

pub(super) const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

const DEEPEST_IF: usize = 1000;

type Parsed<T> = Result<T, Box<Fault>>;

pub(crate) struct Parser<'a> {
    source: &'a Source,
    /// What is left of the current line.
    rest: &'a str,
    /// Where the next line starts.
    pub next: usize,
    /// Each `if` that is open, and whether it has had its `else`.
    open: Vec<(&'a str, bool)>,
    /// After a `{` that is never closed, no search for a `}` goes past a label, or each would read the whole file.
    brace_left_open: bool,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, rest: "", next: 0, open: Vec::new(), brace_left_open: false }
    }

    /// An `else` or `endif` that belongs to no `if` comes as a blank line.
    #[inline]
    pub fn next_line(&mut self, faults: &mut Faults) -> Option<Line<'a>> {
        if self.next >= self.source.text.len() {
            for (word, _) in std::mem::take(&mut self.open) {
                faults.push(*self.fault(word, "This `if` has no `endif`.", "Write `endif` on a line after its last."));
            }
            return None;
        }
        self.read_on_from(self.next);
        let mut line = Line { item: Item::Blank, comment: "" };
        if let Err(fault) = self.line(&mut line) {
            faults.push(*fault);
        }
        Some(line)
    }

    /// Passes over the next line, unread, if it is plainly an option, or speech without a jump.
    pub fn skip_plain_words(&mut self) -> bool {
        let text = self.source.text.get(self.next..).unwrap_or_default();
        let (word, after) = scan::name(text.trim_start_matches([' ', '\t']));
        let is_option = word.starts_with(|c: char| c.is_ascii_digit());
        if !is_option && (word.is_empty() || !after.starts_with(':')) {
            return false;
        }
        let stop = if is_option { b'\n' } else { b'>' };
        let end = memchr::memchr2(b'\n', stop, text.as_bytes()).filter(|&end| text.as_bytes()[end] == b'\n');
        end.map(|end| self.next += end + 1).is_some()
    }

    fn read_on_from(&mut self, offset: usize) {
        let text = &self.source.text[offset..];
        let length = scan::line(text);
        (self.rest, self.next) = (scan::before_space(scan::after_space(&text[..length])), offset + length + 1);
    }

    /// Keeps as much of the line as could be read, so that one slip does not echo in other messages.
    fn line(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        if let Some(after) = self.rest.strip_prefix(':') {
            self.rest = after;
            let name = self.name("the label's name right after the colon", "Write it as `:name`.")?;
            line.item = Item::Label { name, ruled: false };
        } else if self.rest.starts_with("==") {
            self.skip_to(self.rest.trim_start_matches('='));
            let name = self.name("the label's name", "Write it as `=== name ===`.")?;
            line.item = Item::Label { name, ruled: true };
            self.skip_to(self.rest.trim_start_matches('='));
        } else if !self.at_end() {
            let start = self.rest;
            let action = self.action()?;
            let written = self.since(start);
            let mut statement = Statement { action, conditions: Vec::new(), written, whole: written };
            let conditions = self.conditions(&mut statement);
            line.item = Item::Statement(statement);
            conditions?;
        }
        if !self.at_end() {
            return Err(self.left_over(&line.item));
        }
        line.comment = self.rest;
        Ok(())
    }

    fn at_end(&self) -> bool {
        matches!(self.rest.as_bytes(), [] | [b';' | b'#', ..] | [b'/', b'/', ..])
    }

    fn skip_to(&mut self, rest: &'a str) {
        self.rest = scan::after_space(rest);
    }

    #[inline]
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.skip_to(rest)).is_some()
    }

    fn offset(&self, part: &str) -> usize {
        self.source.span(part).start as usize
    }

    /// What has been read since `start` was the rest.
    #[inline]
    fn since(&self, start: &str) -> &'a str {
        scan::before_space(&self.source.text[self.offset(start)..self.offset(self.rest)])
    }

    fn action(&mut self) -> Parsed<Action<'a>> {
        let (word, after) = scan::name(self.rest);
        match self.rest.as_bytes()[0] {
            b'!' => return Ok(Action::Code(self.code(&self.rest[1..]))),
            b'{' => return self.block(),
            b'-' if self.eat("->") => return Ok(Action::Jump(self.target()?)),
            b'0'..=b'9' if after.starts_with(':') => {
                let message = format!("An actor's name cannot begin with a digit, as `{word}` does.");
                let hint = "Begin it with a letter. For an option, leave out the colon: `1 \"Hello.\" -> label`.";
                return Err(self.fault(word, message, hint));
            }
            b'0'..=b'9' => return self.choice(),
            _ => {}
        }
        if let Some(after) = after.strip_prefix(':').filter(|_| !word.is_empty()) {
            self.skip_to(after);
            let text = self.text()?;
            return Ok(Action::Say { actor: word, text, then: self.eat("->").then(|| self.target()).transpose()? });
        }
        let start = self.rest;
        self.skip_to(after);
        Ok(match word {
            _ if self.rest.starts_with(':') => {
                let message = format!("There is a space between `{word}` and its colon.");
                return Err(self.fault(word, message, format!("Write `{word}:` for speech.")));
            }
            "if" => {
                self.open.push((word, false));
                Action::If
            }
            "else" | "endif" => self.close_branch(word)?,
            "parrot" => Action::Parrot(self.boolean(word)?),
            "allowobjects" => Action::AllowObjects(self.boolean(word)?),
            "dialog" => Action::Dialog(self.actor()?),
            "limit" => Action::Limit(self.whole_number("Write it as `limit 4`.")?),
            "override" => Action::Override(self.target()?),
            "shutup" => Action::ShutUp,
            "pause" => Action::Pause(self.seconds()?),
            "waitfor" if self.at_end() || self.rest.starts_with('[') => Action::WaitFor(None),
            "waitfor" => Action::WaitFor(Some(self.actor()?)),
            "waitwhile" => Action::WaitWhile(self.required_code(word, after)?),
            _ => return Err(self.unknown_statement(start, word)),
        })
    }

    fn close_branch(&mut self, word: &'a str) -> Parsed<Action<'a>> {
        match self.open.last_mut() {
            None => {
                let hint = "Remove it, or write `if [condition]` on a line above it.";
                Err(self.fault(word, format!("This `{word}` belongs to no `if`."), hint))
            }
            Some(_) if word == "endif" => {
                self.open.pop();
                Ok(Action::EndIf)
            }
            Some((_, true)) => {
                Err(self.fault(word, "This is a second `else` for one `if`.", "Is an `endif` missing above it?"))
            }
            Some((_, has_else)) => {
                *has_else = true;
                Ok(Action::Else)
            }
        }
    }

    fn choice(&mut self) -> Parsed<Action<'a>> {
        let slot = self.whole_number("An option starts with its slot: `1 \"Hello.\" -> label`.")?;
        let text = self.text()?;
        if !self.eat("->") {
            let hint = "Every option leads somewhere, and its conditions come last: `1 \"Hello.\" -> label [once]`.";
            return Err(self.expected("`->` and a label", hint));
        }
        Ok(Action::Choice { slot, text, target: self.target()? })
    }

    fn code(&mut self, from: &'a str) -> &'a str {
        let (code, rest) = from.split_at(scan::one_line_code(from));
        self.rest = rest;
        code.trim()
    }

    fn required_code(&mut self, word: &'a str, from: &'a str) -> Parsed<&'a str> {
        // `waitwhile[once]` has a condition and no code, as it would with a space.
        let starts_conditions = word != "$" && from.starts_with('[');
        Some(self.code(from)).filter(|code| !code.is_empty() && !starts_conditions).ok_or_else(|| {
            self.fault(word, format!("There is no code after `{word}`."), "Follow it with a variable or an expression.")
        })
    }

    fn block(&mut self) -> Parsed<Action<'a>> {
        let start = self.offset(self.rest);
        let mut text = &self.source.text[start..];
        if self.brace_left_open {
            text = before_next_label(text);
        }
        let Some(close) = scan::closing(text) else {
            (self.brace_left_open, self.next) = (true, start + before_next_label(text).len());
            return Err(self.fault(&text[..1], "This `{` is never closed.", "End the block of code with `}`."));
        };
        self.read_on_from(start + close + 1);
        Ok(Action::Block(&text[1..close]))
    }

    fn text(&mut self) -> Parsed<Text<'a>> {
        let start = self.rest;
        if start.starts_with('"') {
            return self.string();
        }
        if let Some(code) = start.strip_prefix('$') {
            self.required_code(&start[..1], code)?;
            return Ok(Text { raw: self.since(start), form: Form::Bare, has_escapes: false });
        }
        let (word @ ("SAY" | "TEXT"), after) = scan::name(start) else {
            return Err(self.expected("a text", "Put the words in double quotes: \"Hello.\""));
        };
        const HINT: &str = "Write it as `SAY(123,\"Hello.\")`.";
        let symbol = |this: &mut Self, symbol: &str| match this.eat(symbol) {
            true => Ok(()),
            false => Err(this.expected(&format!("`{symbol}`"), HINT)),
        };
        self.skip_to(after);
        symbol(self, "(")?;
        let (id, after) = scan::digits(self.rest);
        if id.is_empty() {
            return Err(self.expected("the text's number", HINT));
        }
        self.skip_to(after);
        symbol(self, ",")?;
        if !self.rest.starts_with('"') {
            return Err(self.expected("a text in double quotes", HINT));
        }
        let (text, id) = (self.string()?, scan::without_leading_zeros(id));
        symbol(self, ")")?;
        Ok(Text { form: if word == "SAY" { Form::Say(id) } else { Form::Text(id) }, ..text })
    }

    fn string(&mut self) -> Parsed<Text<'a>> {
        let scan::Quoted { length, closed, has_escapes } = scan::string(self.rest);
        if !closed {
            return Err(match self.rest.contains(['“', '”']) {
                true => self.fault(self.rest, "This text is not closed: a curly quote does not end it.", STRAIGHTEN),
                false => self.fault(self.rest, "This text is not closed.", "End it with `\"` on the same line."),
            });
        }
        let raw = &self.rest[1..length - 1];
        if has_escapes && let Some((_, escape)) = scan::escapes(raw).find(|found| scan::escaped(found.1).is_none()) {
            let hint = "The escapes are `\\n` for a line break, `\\\"` for a quote and `\\\\` for a backslash.";
            return Err(self.fault(escape, format!("I don't know the escape `{escape}`."), hint));
        }
        self.skip_to(&self.rest[length..]);
        Ok(Text { raw, form: Form::Quoted, has_escapes })
    }

    fn target(&mut self) -> Parsed<Target<'a>> {
        const HINT: &str = "Name a label, or `exit`; or another file, in quotes: `-> \"shop.yack#start\"`.";
        if self.rest.starts_with('"') && !self.rest.starts_with("\"\"") {
            return Ok(Target { raw: self.string()?.raw, is_link: true });
        }
        if scan::name(self.rest).1.starts_with(['.', '/']) && !scan::name(self.rest).1.starts_with("//") {
            return Err(self.expected("a label", HINT));
        }
        Ok(Target { raw: self.name("a label", HINT)?, is_link: false })
    }

    fn name(&mut self, what: &str, hint: &str) -> Parsed<&'a str> {
        let (name, after) = scan::name(self.rest);
        if name.is_empty() {
            return Err(self.expected(what, hint));
        }
        self.skip_to(after);
        Ok(name)
    }

    fn actor(&mut self) -> Parsed<&'a str> {
        let (what, hint) = ("an actor's name", "A name is letters, digits and `_`, and does not begin with a digit.");
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.expected(what, hint));
        }
        self.name(what, hint)
    }

    fn boolean(&mut self, keyword: &str) -> Parsed<bool> {
        let (word, after) = scan::name(self.rest);
        let value = match word {
            "yes" | "YES" | "on" | "ON" => true,
            "no" | "NO" | "off" | "OFF" => false,
            _ => return Err(self.expected("`yes` or `no`", &format!("Write `{keyword} yes` or `{keyword} no`."))),
        };
        self.skip_to(after);
        Ok(value)
    }

    fn whole_number(&mut self, hint: &str) -> Parsed<u64> {
        let (digits, after) = scan::digits(self.rest);
        if digits.is_empty() || after.starts_with('.') {
            return Err(self.expected("a whole number", hint));
        }
        self.skip_to(after);
        digits.parse().map_err(|_| self.fault(digits, format!("`{digits}` is too large."), "Use a smaller number."))
    }

    fn seconds(&mut self) -> Parsed<f64> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let seconds = self.rest[..self.rest.len() - after.len()].parse().ok().filter(|x: &f64| x.is_finite());
        let seconds = seconds.ok_or_else(|| self.expected("a number of seconds", "Write it as `pause 1.5`."))?;
        self.skip_to(after);
        Ok(seconds)
    }

    fn conditions(&mut self, statement: &mut Statement<'a>) -> Parsed<()> {
        while self.rest.starts_with('[') {
            let Some(close) = scan::closing(self.rest) else {
                let hint = "End the condition with `]` on the same line, and close any text in it.";
                return Err(self.fault(&self.rest[..1], "This `[` is never closed.", hint));
            };
            let (bracketed, after) = self.rest.split_at(close + 1);
            let inner = bracketed[1..close].trim();
            if inner.is_empty() {
                return Err(self.fault(
                    bracketed,
                    "This condition is empty.",
                    "Fill it in, as in `[once]`, or remove it.",
                ));
            }
            if matches!(statement.action, Action::Else | Action::EndIf) {
                let message = format!("`{}` takes no conditions.", statement.written);
                return Err(self.fault(bracketed, message, "Put another `if` on the next line, with its own `endif`."));
            }
            statement.conditions.push(condition(inner));
            self.skip_to(after);
            statement.whole = self.since(statement.written);
        }
        if matches!(statement.action, Action::If) && statement.conditions.is_empty() {
            let hint = "Give it one in square brackets: `if [g.coins > 0]`.";
            return Err(self.fault(statement.written, "This `if` has no condition.", hint));
        }
        if matches!(statement.action, Action::If) && self.open.len() == DEEPEST_IF + 1 {
            let message = format!("This `if` is nested over {DEEPEST_IF} deep.");
            return Err(self.fault(statement.written, message, "Is an `endif` missing from each of those above it?"));
        }
        Ok(())
    }
}

fn condition(text: &str) -> Condition<'_> {
    match text {
        "once" => Condition::Once,
        "showonce" => Condition::ShowOnce,
        "temponce" => Condition::TempOnce,
        "onceever" => Condition::OnceEver,
        "showonceever" => Condition::ShowOnceEver,
        _ if text.starts_with(char::is_alphabetic)
            && text.chars().all(is_letter_or_digit)
            && literal(text).is_none() =>
        {
            Condition::Actor(text)
        }
        _ => Condition::Code(text),
    }
}

fn before_next_label(text: &str) -> &str {
    let is_label = |line: &str| line.starts_with("==") || (line.starts_with(':') && !line.starts_with("::"));
    let lines = text.split_inclusive('\n').take_while(|line| !is_label(line.trim_start()));
    &text[..lines.map(str::len).sum()]
}
