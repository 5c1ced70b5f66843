//! What stands on one line of a node: speech, an option, or commands.

use super::cursor::{Cursor, Parsed, is_in_a_name};
use crate::formats::names_a_file;
use crate::formats::yarn::syntax::{Action, Case, Condition, Expression, Kind, Operator, Speech, Target, Term, Text};
use crate::source::Span;
use crate::story::{Note, Value};

/// One thing on a line, before it is known what it lies within.
pub(super) enum Entry<'a> {
    Blank,
    Comment,
    Action(Action<'a>),
    Item(Arrow, Speech<'a>),
    Open(Bracket, Condition<'a>),
    /// `else` or `elseif`.
    Else(Condition<'a>),
    Close(Bracket),
    Enum(&'a str),
    Case(Case<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrow {
    Option,
    LineGroup,
}

/// A command that needs another to end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bracket {
    If,
    Once,
    Enum,
}

impl Bracket {
    pub fn keyword(self) -> &'static str {
        match self {
            Bracket::If => "if",
            Bracket::Once => "once",
            Bracket::Enum => "enum",
        }
    }
}

const ASSIGNMENTS: [(&str, Operator); 5] = [
    ("+=", Operator::Add),
    ("-=", Operator::Subtract),
    ("*=", Operator::Multiply),
    ("/=", Operator::Divide),
    ("%=", Operator::Remainder),
];

/// A character that no node's title may hold.
pub(super) fn breaks_a_title(c: char) -> bool {
    c.is_whitespace() || "[]<>{}|:#$".contains(c)
}

/// What a faulty command still opens or closes, so that its partner is no error too.
pub(super) fn remnant<'a>(written: &'a str, span: Span) -> Option<Entry<'a>> {
    let inside = written.strip_prefix("<<")?.trim_start();
    Some(match inside.split(|c| !is_in_a_name(c)).next()? {
        "if" => Entry::Open(Bracket::If, Condition::always(span)),
        "once" => Entry::Open(Bracket::Once, Condition::always(span)),
        "enum" => Entry::Enum(&inside[..0]),
        "endif" => Entry::Close(Bracket::If),
        "endonce" => Entry::Close(Bracket::Once),
        "endenum" => Entry::Close(Bracket::Enum),
        _ => return None,
    })
}

impl<'a> Cursor<'a> {
    /// The next thing on the line, which has not ended.
    pub(super) fn entry(&mut self) -> Parsed<(Span, Entry<'a>)> {
        let start = self.here();
        if self.eat("<<") {
            let entry = self.command(start)?;
            self.close_command()?;
            let span = self.since(start);
            while self.sees("#") {
                self.tag()?;
            }
            return Ok((span, entry));
        }
        let arrow = [("->", Arrow::Option), ("=>", Arrow::LineGroup)].into_iter().find(|(sign, _)| self.eat(sign));
        let (speech, end) = self.speech()?;
        Ok(match arrow {
            Some((_, arrow)) => (start.to(end), Entry::Item(arrow, speech)),
            None => (start.to(end), Entry::Action(Action::Say(speech))),
        })
    }

    fn close_command(&mut self) -> Parsed<()> {
        if self.eat(">>") {
            Ok(())
        } else {
            self.expected("`>>`", "A command ends with `>>`, on the line where it starts.")
        }
    }

    /// With the span of its last part but the tags, which may change without making it another line.
    fn speech(&mut self) -> Parsed<(Speech<'a>, Span)> {
        let text = self.text(false)?;
        if text.written.is_empty() {
            return self.expected("some words", "Write them first. To show a `#` or a `<<`, put `\\` before it.");
        }
        if let Some(link) = old_link(text.written) {
            let (label, node) = link[2..link.len() - 2].rsplit_once('|').unwrap_or(("", &link[2..link.len() - 2]));
            let hint = match (label.trim(), node.trim()) {
                ("", node) => format!("Write `<<jump {node}>>`."),
                (label, node) => format!("Write `-> {label}`, and indented below it `<<jump {node}>>`."),
            };
            return self.error(link, "This is a link of Yarn 1, which later versions do not have.", hint);
        }
        let mut end = self.source.span(text.written);
        let mut speech = Speech { text, condition: None, tags: Vec::new() };
        while !self.is_at_end() {
            let start = self.here();
            if self.sees("#") {
                speech.tags.push(self.tag()?);
            } else if speech.condition.is_none() && self.eat("<<") {
                let Some(condition) = self.condition(start)? else {
                    let hint = "Only `<<if …>>` or `<<once>>` may follow words. Put a command on a line of its own.";
                    return self.expected("`if` or `once`", hint);
                };
                self.close_command()?;
                end = self.since(start);
                speech.condition = Some(Box::new(Condition { span: end, ..condition }));
            } else if speech.condition.is_some() {
                return self.expected("the end of the line", "Only tags may follow a condition. Join two with `and`.");
            } else {
                return self
                    .expected("another tag", "A `#` starts a tag, which is one word. To show one, write `\\#`.");
            }
        }
        Ok((speech, end))
    }

    fn tag(&mut self) -> Parsed<&'a str> {
        self.eat("#");
        self.here();
        let ends =
            |&(at, c): &(usize, char)| c.is_whitespace() || c == '#' || c == '<' || self.rest[at..].starts_with("//");
        match self.take(self.rest.char_indices().find(ends).map_or(self.rest.len(), |(at, _)| at)) {
            "" => self.expected("a tag", "A `#` starts a tag, such as `#angry`. To show one, write `\\#`."),
            tag => Ok(tag),
        }
    }

    /// Up to a command's `>>`, or to whatever may follow a line's words.
    fn text(&mut self, is_command: bool) -> Parsed<Text<'a>> {
        self.here();
        let (all, mut values) = (self.rest, Vec::new());
        let ends: &[&str] = if is_command { &[">>"] } else { &["#", "<<", "//"] };
        loop {
            let is_special = |byte: u8| matches!(byte, b'\\' | b'{' | b'#' | b'<' | b'>' | b'/');
            self.take(self.rest.bytes().position(is_special).unwrap_or(self.rest.len()));
            let at = all.len() - self.rest.len();
            if self.rest.is_empty() || ends.iter().any(|end| self.rest.starts_with(end)) {
                return Ok(Text { written: all[..at].trim_end(), values });
            }
            match self.take(1) {
                "\\" if !is_command => _ = self.take(self.rest.chars().next().map_or(0, char::len_utf8)),
                "{" => {
                    let value = self.braced()?;
                    values.push((at..all.len() - self.rest.len(), value));
                }
                _ => {}
            }
        }
    }

    /// After a `{`.
    fn braced(&mut self) -> Parsed<Expression<'a>> {
        let value = self.expression()?;
        if self.eat("}") {
            Ok(value)
        } else {
            self.expected("`}`", "Each `{` needs its `}`. To show one, write `\\{`.")
        }
    }

    /// `if …`, `once` or `once if …`.
    pub(super) fn condition(&mut self, start: Span) -> Parsed<Option<Condition<'a>>> {
        let is_once = self.eat_word("once");
        let test = if self.eat_word("if") { Some(self.expression()?) } else { None };
        Ok((is_once || test.is_some()).then(|| Condition { span: self.since(start), is_once, test }))
    }

    /// Between `<<` and `>>`.
    fn command(&mut self, start: Span) -> Parsed<Entry<'a>> {
        self.here();
        let all = self.rest;
        let keyword = self.name();
        // `<<set-volume>>` and `<<jump.high>>` are the game's.
        let stands_alone =
            self.rest.is_empty() || self.rest.starts_with(|c: char| c.is_whitespace() || ">($!".contains(c));
        let entry = match keyword {
            _ if !stands_alone => None,
            "if" | "once" => {
                self.rest = all;
                let opening = |condition: Condition<'a>| {
                    Entry::Open(if condition.is_once { Bracket::Once } else { Bracket::If }, condition)
                };
                self.condition(start)?.map(opening)
            }
            "elseif" => {
                let test = Some(self.expression()?);
                Some(Entry::Else(Condition { span: self.since(start), is_once: false, test }))
            }
            "else" if self.sees("if") => {
                return self.error(&self.rest[..2], "`else if` is one word in Yarn.", "Write `<<elseif …>>`.");
            }
            "else" => Some(Entry::Else(Condition::always(self.since(start)))),
            "endif" => Some(Entry::Close(Bracket::If)),
            "endonce" => Some(Entry::Close(Bracket::Once)),
            "endenum" => Some(Entry::Close(Bracket::Enum)),
            "enum" => Some(Entry::Enum(self.needed_name("the enum's name", "Write `<<enum Food>>`.")?)),
            "case" => {
                let name = self.needed_name("the case's name", "Write `<<case Apple>>`.")?;
                Some(Entry::Case(Case { name, raw: if self.eat("=") { Some(self.expression()?) } else { None } }))
            }
            _ => self.action(keyword)?.map(Entry::Action),
        };
        if let Some(entry) = entry {
            self.note(keyword, Note::Keyword);
            return Ok(entry);
        }
        self.rest = all;
        match self.text(true)? {
            Text { written: "", .. } => {
                self.expected("a command", "Write one between `<<` and `>>`, or take them out.")
            }
            text => Ok(Entry::Action(Action::Command(text))),
        }
    }

    /// After the keyword. `None` if the command is the game's.
    fn action(&mut self, keyword: &str) -> Parsed<Option<Action<'a>>> {
        Ok(Some(match keyword {
            "set" => self.assignment()?,
            "declare" => {
                let variable = self.variable()?;
                if !self.eat("=") && !self.eat_word("to") {
                    return self
                        .expected("`=`", format!("Give it a starting value: `<<declare ${} = 0>>`.", variable.name));
                }
                let value = self.expression()?;
                let hint = "Write `as Number`, `as String`, `as Bool`, or an enum's name.";
                Action::Declare(
                    variable,
                    value,
                    if self.eat_word("as") { Some(self.needed_name("a type", hint)?) } else { None },
                )
            }
            "call" => {
                let (written, call) = (self.rest.trim_start(), self.expression()?);
                if !matches!(call.root().kind, Kind::Call(..)) {
                    let written = &written[..written.len() - self.rest.len()];
                    return self.error(written, "`call` needs a function.", "Write `<<call name(arguments)>>`.");
                }
                Action::Call(call)
            }
            "jump" => Action::Jump(self.target()?),
            "detour" => Action::Detour(self.target()?),
            "return" if self.sees(">>") => Action::Return,
            "stop" if self.sees(">>") => Action::Stop,
            "wait" => return Ok(self.seconds().filter(|_| self.sees(">>")).map(Action::Wait)),
            _ => return Ok(None),
        }))
    }

    /// A value in braces, or a number as a game would read it, such as `.5`.
    fn seconds(&mut self) -> Option<Expression<'a>> {
        if self.eat("{") {
            return self.braced().ok();
        }
        let written = self.take_while(|c| c.is_ascii_digit() || c == '.');
        let kind = Kind::Literal(Value::single(written.parse().ok()?).ok()?);
        Some(Expression(vec![Term { span: self.source.span(written), kind }]))
    }

    fn assignment(&mut self) -> Parsed<Action<'a>> {
        let variable = self.variable()?;
        if let Some((_, operator)) = ASSIGNMENTS.into_iter().find(|(sign, _)| self.eat(sign)) {
            let mut terms = vec![Term { span: variable.span, kind: Kind::Variable(variable.name) }];
            terms.extend(self.expression()?.0);
            terms.push(Term { span: self.since(variable.span), kind: Kind::Binary(operator) });
            return Ok(Action::Set(variable, Expression(terms)));
        }
        if self.sees("==") || !(self.eat("=") || self.eat_word("to")) {
            return self.expected(
                "`to` or one `=`",
                format!("Write `<<set ${0} to 1>>` or `<<set ${0} += 1>>`.", variable.name),
            );
        }
        Ok(Action::Set(variable, self.expression()?))
    }

    fn target(&mut self) -> Parsed<Target<'a>> {
        if self.eat("{") {
            return self.braced().map(Target::Computed);
        }
        let name = self.take(self.rest.find(">>").unwrap_or(self.rest.len())).trim_end();
        if name.starts_with('$') {
            return self.error(name, "A variable needs braces here.", format!("Write `{{{name}}}`."));
        }
        if name.is_empty() || (name.contains(breaks_a_title) && !names_a_file(name)) {
            return self.error(
                name,
                "I expected the title of a node here.",
                "A title is one word, as in `<<jump Garden>>`.",
            );
        }
        Ok(Target::Named(name))
    }

    fn needed_name(&mut self, wanted: &str, hint: &str) -> Parsed<&'a str> {
        match self.name() {
            "" => self.expected(wanted, hint),
            name => Ok(name),
        }
    }
}

/// `[[Node]]` or `[[Words|Node]]`.
fn old_link(text: &str) -> Option<&str> {
    let start = memchr::memchr(b'[', text.as_bytes()).and_then(|_| text.find("[["))?;
    let link = &text[start..start + text[start..].find("]]")? + 2];
    (!text[..start].ends_with('\\') && !text.contains("[nomarkup")).then_some(link)
}
