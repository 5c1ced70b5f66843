//! Checks that a file is well-formed XML, in time and memory that grow only with its size, and says kindly why not.

use std::borrow::Cow;

use roxmltree::{Document, Error};

use crate::source::{Fault, Source, Span};

pub(super) const FIRST_SCENE: &str =
    "A story looks like `<Scene name=\"one\"><Narrative name=\"start\"><Snippet>Hello.</Snippet></Narrative></Scene>`.";

/// A story is five elements deep.
const DEEPEST_ELEMENT: usize = 100;
/// The parser compares each of an element's attributes with all the others. No element has a use for more than six.
const MOST_ATTRIBUTES: usize = 100;
/// The parser's tree costs a few hundred bytes for each, and the story's as much again.
const MOST_MARKUP: usize = 1_500_000;

/// The file as the parser is to read it: of the same length, so that places agree.
pub(super) struct Markup<'a> {
    source: &'a Source,
    text: Cow<'a, str>,
    /// The start tag of the innermost element that was open at the first wrong end tag, or at the file's end.
    unclosed: Option<Span>,
}

impl<'a> Markup<'a> {
    /// Holds the file to the limits. It also turns no-break spaces in and around tags into spaces, and hides the
    /// colons in names, since plain XML has no namespaces.
    pub fn new(source: &'a Source) -> Result<Self, Fault> {
        let mut markup = Self { source, text: source.text.as_str().into(), unclosed: None };
        let (text, mut open, mut at, mut count) = (source.text.as_str(), Vec::<&str>::new(), 0, 0);
        let refuse =
            |place: &str, message: String, hint: &str| Err(Fault::error(source.span(place), message).hint(hint));
        while let Some(found) = memchr::memchr(b'<', &text.as_bytes()[at..]) {
            if open.is_empty() {
                markup.blank_spaces(at, at + found);
            }
            at += found;
            count += 1;
            let rest = &text[at..];
            let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
            if let Some((start, end)) = skipped.into_iter().find(|(start, _)| rest.starts_with(start)) {
                let Some(length) = rest[start.len()..].find(end) else {
                    let message = format!("This `{start}` is never closed.");
                    return refuse(&rest[..start.len()], message, &format!("End it with `{end}`."));
                };
                if start == "<?" {
                    markup.blank_spaces(at, at + start.len() + length);
                }
                at += start.len() + length + end.len();
            } else if rest.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!DOCTYPE")) {
                return refuse(&rest[..9], "A story may not have a `DOCTYPE`.".into(), "Remove it.");
            } else {
                let (length, attributes) = markup.pass_tag(at);
                let tag = &rest[..tag_name_end(rest)];
                if let Some(name) = tag.strip_prefix("</") {
                    let wrong = open.pop().filter(|start| start[1..] != *name);
                    markup.unclosed = markup.unclosed.or(wrong.map(|start| source.span(start)));
                } else if !rest[..length].ends_with("/>") {
                    open.push(tag);
                }
                if attributes > MOST_ATTRIBUTES {
                    let message = format!("This element has over {MOST_ATTRIBUTES} attributes.");
                    return refuse(tag, message, "Remove those that mean nothing here.");
                }
                if open.len() > DEEPEST_ELEMENT {
                    // So many are open only if their end tags are missing, which the first one shows best.
                    let message = format!("Elements are nested over {DEEPEST_ELEMENT} deep, from here on.");
                    return refuse(open[2], message, "Close each element: one without content ends in `/>`.");
                }
                (at, count) = (at + length, count + attributes / 2);
            }
            if count > MOST_MARKUP {
                let message = format!("This file has over {MOST_MARKUP} tags.");
                return refuse(&rest[..1], message, "Split the story into several files, and link them.");
            }
        }
        markup.blank_spaces(at, text.len());
        markup.unclosed = markup.unclosed.or(open.last().map(|start| source.span(start)));
        Ok(markup)
    }

    /// The length of the tag at this offset, and how many attributes it has.
    fn pass_tag(&mut self, start: usize) -> (usize, usize) {
        let (tag, mut quote, mut attributes) = (&self.source.text.as_bytes()[start..], None, 0);
        for (at, &byte) in tag.iter().enumerate().skip(1) {
            match (quote, byte) {
                (_, b'<') => return (at, attributes),
                (Some(open), _) => quote = quote.filter(|_| byte != open),
                (None, b'>') => return (at + 1, attributes),
                (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                (None, b':') => self.text.to_mut().replace_range(start + at..=start + at, "_"),
                (None, 0xa0) if tag[at - 1] == 0xc2 => self.blank_spaces(start + at - 1, start + at + 1),
                (None, _) => {}
            }
        }
        (tag.len(), attributes)
    }

    fn blank_spaces(&mut self, start: usize, end: usize) {
        for (at, space) in self.source.text[start..end].match_indices('\u{a0}') {
            self.text.to_mut().replace_range(start + at..start + at + space.len(), "  ");
        }
    }

    pub fn parse(&self) -> Result<Document<'_>, Fault> {
        Document::parse(&self.text).map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &Error) -> Fault {
        const ESCAPE: &str =
            "Write `<` as `&lt;` and `&` as `&amp;`. Between `<![CDATA[` and `]]>` both may stand as they are.";
        const QUOTE: &str = "An attribute is written `name=\"value\"`, with straight quotes, and a tag ends in `>`.";
        let at = self.offset_of(error);
        let here = self.source.text[at..].chars().next();
        let mut span = self.source.range(at, at + here.map_or(0, char::len_utf8));
        let before = &self.source.text[..at];
        let (message, hint): (String, String) = match error {
            _ if here.is_some_and(|c| "“”‘’„«»".contains(c)) => {
                ("This is a curly quote, where XML needs a straight one.".into(), "Type `\"` in its place.".into())
            }
            Error::UnexpectedCloseTag(open, close, _) => {
                let line = self.unclosed.map_or(0, |start| self.source.line_at(start.start).0);
                let hint = match open.eq_ignore_ascii_case(close) {
                    true => format!("Write `</{open}>`: an end tag must be spelt exactly as its start tag."),
                    false => format!("Close it with `</{open}>`, or end its tag in `/>` if it has no content."),
                };
                (format!("I found `</{close}>`, but the `<{open}>` on line {line} is still open."), hint)
            }
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                span = self.unclosed.unwrap_or(span);
                ("The file ends before this element does.".into(), "Finish its tag, and add its end tag.".into())
            }
            Error::NoRootNode => ("This file holds no scene.".into(), FIRST_SCENE.into()),
            Error::UnknownEntityReference(name, _) => (
                format!("XML does not know `&{name};`."),
                "Type the character itself, or give its number, as in `&#160;`.".into(),
            ),
            Error::MalformedEntityReference(_) => ("This `&` starts no reference.".into(), ESCAPE.into()),
            Error::DuplicatedAttribute(name, _) => (format!("`{name}` is given twice."), "Remove one of them.".into()),
            Error::InvalidComment(_) => {
                ("An XML comment may not hold `--`.".into(), "Put a space between them.".into())
            }
            Error::InvalidCharacterData(_) => ("`]]>` may not stand in text.".into(), "Write `]]&gt;`.".into()),
            Error::NonXmlChar(c, _) => (format!("XML does not allow the character {c:?}."), "Remove it.".into()),
            Error::UnexpectedDeclaration(_) => {
                ("`<?xml` may stand only at the very start.".into(), "Remove what comes before it.".into())
            }
            _ if here == Some('<') && before.trim_end().ends_with('>') => (
                "Nothing may follow the file's outermost element.".into(),
                "To have several scenes in a file, put `<Scenes>` and `</Scenes>` around them.".into(),
            ),
            _ if here == Some('<') => (
                "A `<` may not stand within a tag.".into(),
                "Write it as `&lt;`, or add the missing `\"` or `>`.".into(),
            ),
            _ if before.ends_with('<') => ("This `<` starts no tag.".into(), ESCAPE.into()),
            Error::UnknownToken(_) => ("This stands outside the file's scene.".into(), FIRST_SCENE.into()),
            _ => {
                let reason = error.to_string().replace(&format!(" at {}", error.pos()), "");
                (format!("This is not well-formed XML: {reason}."), QUOTE.into())
            }
        };
        Fault::error(span, message).hint(hint)
    }

    fn offset_of(&self, error: &Error) -> usize {
        if matches!(error, Error::UnexpectedEndOfStream) {
            return self.source.text.trim_end().len();
        }
        let (row, column) = (error.pos().row as usize, error.pos().col as usize);
        let line: usize = self.text.split_inclusive('\n').take(row - 1).map(str::len).sum();
        let within: usize = self.text[line..].chars().take(column - 1).map(char::len_utf8).sum();
        self.source.text.floor_char_boundary(line + within)
    }
}

/// Where the name ends in a tag that starts the text.
pub(super) fn tag_name_end(tag: &str) -> usize {
    let start = if tag.starts_with("</") { 2 } else { 1 };
    let length = tag[start..].find(|c: char| c.is_whitespace() || matches!(c, '/' | '>' | '<'));
    length.map_or(tag.len(), |length| start + length)
}
