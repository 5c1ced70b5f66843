//! Reads intfic a block at a time. A faulty line is reported and left out.

use std::iter::Peekable;
use std::str::Lines;

use super::syntax::{Block, Choice, Condition, Conditional, Statement};
use super::words::LISTS;
use crate::source::names::{did_you_mean, is_name_char};
use crate::source::prose::trim_prose;
use crate::source::{Fault, Faults, Source};
use crate::story::{Binary, Colour, Matching, Style};

/// Conditionals on one line. The parser and the lowering recurse on them.
const DEEPEST_NESTING: usize = 200;

const COMPARISONS: [(&str, Binary); 6] = [
    ("<", Binary::Less),
    ("<=", Binary::LessOrEqual),
    ("==", Binary::Equal),
    ("!=", Binary::NotEqual),
    (">=", Binary::GreaterOrEqual),
    (">", Binary::Greater),
];

pub(super) const COLOURS: [(&str, Colour); 6] = [
    ("-b", Colour::Blue),
    ("-c", Colour::Cyan),
    ("-g", Colour::Green),
    ("-p", Colour::Purple),
    ("-r", Colour::Red),
    ("-y", Colour::Yellow),
];

type Parsed<T> = Result<T, Box<Fault>>;

fn strip_space(text: &str) -> Option<&str> {
    text.strip_prefix([' ', '\u{a0}'])
}

/// What follows the marker and its space. The space may be missing at the line's end, where editors trim it.
pub(super) fn marker<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(marker)?;
    if rest.is_empty() { Some(rest) } else { strip_space(rest) }
}

fn is_conditional(text: &str) -> bool {
    marker(text, "?-").or(marker(text, "#-")).is_some()
}

/// Splits around the first `=>` or `->`, by its first character.
fn split_at_arrow(text: &str, shaft: u8) -> Option<(&str, &str)> {
    let head = memchr::memchr_iter(b'>', text.as_bytes()).find(|&at| at > 0 && text.as_bytes()[at - 1] == shaft)?;
    Some((&text[..head - 1], &text[head + 1..]))
}

pub(super) struct Parser<'a> {
    source: &'a Source,
    lines: Peekable<Lines<'a>>,
    started: bool,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, lines: source.text.lines().peekable(), started: false }
    }

    pub fn next_block(&mut self, faults: &mut Faults) -> Option<Block<'a>> {
        if !std::mem::replace(&mut self.started, true) {
            self.skip_preamble(faults);
        }
        let header = self.lines.next()?.trim_end();
        let name = marker(header, ":-")?.trim();
        if name.is_empty() {
            faults.push(*self.error(header, "This block has no name.", "Write one after `:-`, as in `:- kitchen`."));
        }
        let mut block = Block { name, statements: Vec::with_capacity(8), options: Vec::new() };
        while let Some(line) = self.next_in_block() {
            let parsed = match marker(line, "*-") {
                Some(rest) => self.option(line, rest).map(|option| block.options.push(option)),
                None => self.line(line).map(|statement| block.statements.extend(statement.map(|found| (line, found)))),
            };
            if let Err(fault) = parsed {
                faults.push(*fault);
            }
        }
        Some(block)
    }

    fn next_in_block(&mut self) -> Option<&'a str> {
        self.lines.next_if(|line| marker(line.trim_end(), ":-").is_none()).map(str::trim_end)
    }

    fn skip_preamble(&mut self, faults: &mut Faults) {
        let first = std::iter::from_fn(|| self.next_in_block())
            .fold(None, |first, line| first.or(Some(line).filter(|line| !line.is_empty())));
        let span = first.map_or(self.source.range(0, 0), |line| self.source.span(line));
        let hint = "Start a block above it, with a line such as `:- start`.";
        match (first, self.lines.peek()) {
            (None, None) => faults.push(
                Fault::error(span, "This file is empty.").hint("Start a block with `:- start`, and write below it."),
            ),
            (Some(_), None) => {
                faults.push(Fault::error(span, "This file has no block, so there is nothing to play.").hint(hint))
            }
            (Some(_), Some(_)) => faults
                .push(Fault::warning(span, "This text is before the first block, so it is not played.").hint(hint)),
            (None, Some(_)) => {}
        }
    }

    fn error(&self, at: &str, message: impl Into<String>, hint: impl Into<String>) -> Box<Fault> {
        Box::new(Fault::error(self.source.span(at), message).hint(hint))
    }

    fn line(&self, line: &'a str) -> Parsed<Option<Statement<'a>>> {
        if !is_conditional(line) {
            return self.plain(line);
        }
        let mut rest = Some(line);
        let statement = self.branch(&mut rest, 0)?;
        match rest {
            None => Ok(statement),
            Some(extra) => {
                let end = self.source.span(extra).start as usize;
                let hint = "A conditional is `?- flag => then` or `?- flag => then => else`.";
                Err(self.error(&self.source.text[end - 2..end], "This line has one `=>` too many.", hint))
            }
        }
    }

    /// Reads one statement from parts that `=>` separates, leaving in `rest` what follows the next `=>`.
    fn branch(&self, rest: &mut Option<&'a str>, depth: usize) -> Parsed<Option<Statement<'a>>> {
        let Some(text) = rest.take() else { return Ok(None) };
        let text = strip_space(text).filter(|_| depth > 0).unwrap_or(text);
        let (part, after) = split_at_arrow(text, b'=').map_or((text, None), |(part, after)| (part, Some(after)));
        *rest = after;
        // One stray space after `=>` is no question, and must not turn an effect into text.
        let part = strip_space(part).filter(|inner| strip_space(inner).is_none()).unwrap_or(part).trim_end();
        if after.is_none() && is_conditional(part) {
            let hint = "Put one between the condition and what it shows: `?- flag => text` or `#- coins > 2 => text`.";
            return Err(self.error(part, "This conditional has no `=>`.", hint));
        }
        let Some(condition) = self.condition(part)? else {
            if marker(part, "*-").is_some() {
                let hint = "Put the condition after the option's marker: `*- ?- flag => text -> target`.";
                return Err(self.error(part, "An option cannot stand inside a conditional.", hint));
            }
            return self.plain(part);
        };
        if depth >= DEEPEST_NESTING {
            let message = format!("This line nests more than {DEEPEST_NESTING} conditionals.");
            return Err(self.error(part, message, "Spread them over several blocks."));
        }
        let (then, otherwise) = (self.branch(rest, depth + 1)?, self.branch(rest, depth + 1)?);
        Ok(Some(Statement::If(Box::new(Conditional { condition, then, otherwise }))))
    }

    /// Any line but a conditional or an option.
    fn plain(&self, line: &'a str) -> Parsed<Option<Statement<'a>>> {
        let text = |text: &'a str, style: Style| Ok((!text.is_empty()).then_some(Statement::Text(text, style)));
        if line.starts_with(char::is_alphanumeric) {
            text(line, Style::default())
        } else if let Some(question) = strip_space(line).and_then(strip_space) {
            text(trim_prose(question), Style { colour: Some(Colour::Cyan), question: true, ..Style::default() })
        } else if let Some((words, colour)) =
            COLOURS.iter().find_map(|(code, colour)| Some((marker(line, code)?, *colour)))
        {
            text(words, Style { colour: Some(colour), colours_quotations: true, ..Style::default() })
        } else if let Some(rest) = marker(line, "=-") {
            self.set_flag(line, rest).map(Some)
        } else if let Some(rest) = marker(line, "+-") {
            self.add(line, rest).map(Some)
        } else if let Some(target) = marker(line, "->").map(str::trim) {
            match target {
                "" => {
                    Err(self.error(line, "This `->` has no target.", "Write the name of a block or a file after it."))
                }
                _ => Ok(Some(Statement::Jump(target))),
            }
        } else {
            text(line, Style::default())
        }
    }

    fn set_flag(&self, line: &'a str, rest: &'a str) -> Parsed<Statement<'a>> {
        let Some((name, value)) = rest.split_once('=') else {
            return Err(self.error(
                line,
                "This flag is given no value.",
                "Write `=- flag = true` or `=- flag = false`.",
            ));
        };
        let (name, value) = (self.name(name, true)?, value.trim());
        value.parse().map(|value| Statement::SetFlag(name, value)).map_err(|_| {
            let hint =
                did_you_mean(value, ["true", "false"], "Write `true` or `false`. To count, use `+- counter + 1`.");
            self.error(value, format!("A flag is `true` or `false`, not `{value}`."), hint)
        })
    }

    fn add(&self, line: &'a str, rest: &'a str) -> Parsed<Statement<'a>> {
        let Some(sign) = rest.find(['+', '-']) else {
            return Err(self.error(
                line,
                "This counter is given no amount.",
                "Write `+- counter + 5` or `+- counter - 5`.",
            ));
        };
        let (name, amount) = (self.name(&rest[..sign], false)?, rest[sign + 1..].trim());
        let number = self.number(amount)?;
        let signed = if rest[sign..].starts_with('-') { number.checked_neg() } else { Some(number) };
        Ok(Statement::Add(name, signed.ok_or_else(|| self.not_a_number(amount))?))
    }

    fn number(&self, text: &str) -> Parsed<i64> {
        text.parse().map_err(|_| self.not_a_number(text))
    }

    fn not_a_number(&self, text: &str) -> Box<Fault> {
        let message = if text.is_empty() {
            "A whole number is missing here.".into()
        } else {
            format!("`{text}` is not a whole number.")
        };
        self.error(text, message, "Write it in digits (18 at most), with no point or comma: `5`, or `-20`.")
    }

    fn name(&self, text: &'a str, may_hold_spaces: bool) -> Parsed<&'a str> {
        let name = text.trim();
        let is_allowed = |c: char| is_name_char(c) || (may_hold_spaces && c.is_whitespace());
        match name.chars().find(|&c| !is_allowed(c)) {
            _ if name.is_empty() => {
                Err(self.error(text, "A name is missing here.", "Name a flag or a counter, such as `has_key`."))
            }
            None => Ok(name),
            Some(c) => {
                let hint = match c {
                    '!' => "To test that a flag is false, compare it with 0: `#- flag == 0 => …`.",
                    '<' | '>' | '=' => "To compare a counter, start with `#-`: `#- coins >= 3 => text`.",
                    _ => "Use only letters, digits and `_`.",
                };
                Err(self.error(name, format!("The name `{name}` cannot hold `{c}`."), hint))
            }
        }
    }

    /// The condition, if the text starts with the marker of one.
    fn condition(&self, text: &'a str) -> Parsed<Option<Condition<'a>>> {
        if let Some(flag) = marker(text, "?-") {
            return Ok(Some(Condition { variable: self.name(flag, true)?, comparison: None }));
        }
        let Some(test) = marker(text, "#-").map(str::trim) else { return Ok(None) };
        let (counter, rest) = test.split_at(test.find(|c| !is_name_char(c)).unwrap_or(test.len()));
        let rest = rest.trim_start();
        let (sign, amount) = rest.split_at(
            rest.find(|c: char| is_name_char(c) || c.is_whitespace() || "+-".contains(c)).unwrap_or(rest.len()),
        );
        let Some(&(_, comparison)) = COMPARISONS.iter().find(|(known, _)| *known == sign) else {
            let message = if sign.is_empty() {
                "This counter is not compared with anything.".into()
            } else {
                format!("`{sign}` is not a comparison.")
            };
            let hint = if sign == "=" {
                "Did you mean `==`?"
            } else {
                "Use `<`, `<=`, `==`, `!=`, `>=` or `>`, as in `#- coins >= 3 => text`."
            };
            return Err(self.error(if sign.is_empty() { text } else { sign }, message, hint));
        };
        Ok(Some(Condition {
            variable: self.name(counter, false)?,
            comparison: Some((comparison, self.number(amount.trim())?)),
        }))
    }

    fn option(&self, line: &'a str, mut rest: &'a str) -> Parsed<Choice<'a>> {
        const FORM: &str = "An option is `*- text -> keywords -> target`, or `*- text -> target`.";
        let mut conditions = Vec::new();
        loop {
            rest = rest.trim_start();
            if !is_conditional(rest) {
                break;
            }
            let no_arrow =
                || self.error(rest, "This option's condition has no `=>`.", "Write `*- ?- flag => text -> target`.");
            let (condition, after) = split_at_arrow(rest, b'=').ok_or_else(no_arrow)?;
            conditions.extend(self.condition(condition.trim_end())?);
            rest = after;
        }
        if !conditions.is_empty() && split_at_arrow(rest, b'=').is_some() {
            return Err(self.error(
                rest,
                "This option has one `=>` too many.",
                "An option has no else. Write a second option, with `#- flag == 0` for a flag that is false.",
            ));
        }
        let no_target = || self.error(line, "This option has no target.", FORM);
        let (text, after) = split_at_arrow(rest, b'-').ok_or_else(no_target)?;
        let (keywords, target) = split_at_arrow(after, b'-').unwrap_or((&after[..0], after));
        let (text, keywords, target) = (text.trim(), keywords.trim(), target.trim());
        if target.is_empty() {
            return Err(no_target());
        }
        if split_at_arrow(target, b'-').is_some() {
            return Err(self.error(target, "This option has one `->` too many.", FORM));
        }
        let lists = keywords.split(',').map(str::trim).filter(|keyword| keyword.starts_with('@'));
        if let Some(unknown) = lists.into_iter().find(|list| Matching::Loose(LISTS).list(list).is_none()) {
            let names: Vec<_> = LISTS.iter().map(|list| list.keyword).collect();
            let all = format!("The lists are {}.", names.join(", "));
            return Err(self.error(
                unknown,
                format!("There is no word list called `{unknown}`."),
                did_you_mean(unknown, names, &all),
            ));
        }
        Ok(Choice { line, conditions, text, keywords, target })
    }
}
