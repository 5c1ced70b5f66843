//! How a line's text is finished: its markers are taken out, and given as ranges.

mod marker;
mod plurals;

use self::marker::Marker;
use self::plurals::Plurals;
use super::functions::write;
use super::syntax::Text;
use crate::story::{Finished, Markup, Trouble, Value, Wording};

/// Markers that are open at once. Closing one searches them.
const MOST_OPEN: usize = 100;

/// Which part of a line a [`Marked`] gives.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole,
    /// These two are for a line whose speaker cannot be split off until its markup is read.
    Speaker,
    Speech,
}

pub(super) struct Marked {
    part: Part,
    plurals: Plurals,
}

/// A text without its markers.
#[derive(Default)]
struct Read {
    text: String,
    markup: Vec<Markup>,
    /// Indices into `markup`.
    open: Vec<usize>,
    /// The first that was not escaped.
    colon: Option<usize>,
}

impl Marked {
    pub fn new(part: Part, language: &str) -> Self {
        Self { part, plurals: Plurals::of(language) }
    }

    /// What is wrong with the text's markup, if anything.
    pub fn fault(&self, text: &str) -> Option<String> {
        match self.read(text) {
            Ok(read) => read
                .open
                .first()
                .map(|&open| format!("`[{}]` is never closed, and is not shown.", read.markup[open].name)),
            Err(why) => Some(format!("{why}, so the line is shown with its brackets.")),
        }
    }

    fn read(&self, mut rest: &str) -> Result<Read, String> {
        let mut read = Read::default();
        while let Some(at) = rest.find(['\\', '[', ':']) {
            read.text.push_str(&rest[..at]);
            let mut after = rest[at..].chars();
            match after.next() {
                Some('\\') => read.text.push(after.next().unwrap_or('\\')),
                Some('[') => after = self.apply(after.as_str(), &mut read)?.chars(),
                _ => {
                    read.colon.get_or_insert(read.text.len());
                    read.text.push(':');
                }
            }
            rest = after.as_str();
        }
        read.text.push_str(rest);
        read.open.iter().for_each(|&open| read.markup[open].range.end = read.text.len());
        Ok(read)
    }

    /// Reads the marker whose `[` came before `rest`, and gives what follows it.
    fn apply<'t>(&self, rest: &'t str, read: &mut Read) -> Result<&'t str, String> {
        let (marker, rest) = marker::read(rest).ok_or("These brackets hold no markup that I can read")?;
        let at = read.text.len();
        match marker {
            Marker::Close("") => read.open.drain(..).for_each(|open| read.markup[open].range.end = at),
            Marker::Close(name) => {
                let latest = read.open.iter().rposition(|&open| read.markup[open].name == name);
                let open = read.open.remove(latest.ok_or_else(|| format!("`[/{name}]` closes nothing"))?);
                read.markup[open].range.end = at;
            }
            Marker::Open(markup) if markup.name == "nomarkup" => {
                let (within, rest) = rest.split_once("[/nomarkup]").or(rest.split_once("[/]")).unwrap_or((rest, ""));
                read.text.push_str(&unescaped(within));
                read.markup.push(Markup { range: at..read.text.len(), ..markup });
                return Ok(rest);
            }
            Marker::Open(_) if read.open.len() == MOST_OPEN => {
                return Err(format!("Over {MOST_OPEN} markers are open at once"));
            }
            Marker::Open(markup) => {
                read.open.push(read.markup.len());
                read.markup.push(Markup { range: at..at, ..markup });
            }
            Marker::Alone(markup) if matches!(&*markup.name, "select" | "plural" | "ordinal") => {
                read.text.push_str(&self.replacement(&markup)?)
            }
            Marker::Alone(markup) => {
                let trims = property(&markup, "trimwhitespace").is_none_or(Value::is_true)
                    && (at == 0 || read.text.ends_with(char::is_whitespace));
                read.markup.push(Markup { range: at..at, ..markup });
                return Ok(rest.strip_prefix(char::is_whitespace).filter(|_| trims).unwrap_or(rest));
            }
        }
        Ok(rest)
    }

    fn replacement(&self, markup: &Markup) -> Result<String, String> {
        let value = shown(property(markup, "value").ok_or_else(|| format!("`[{}]` has no `value=`", markup.name))?);
        let case = match &*markup.name {
            "select" => &value,
            kind => self.plurals.category(&value, kind == "ordinal"),
        };
        let chosen = property(markup, case).or(property(markup, "other")).map(shown).unwrap_or_default();
        Ok(chosen.split("\\%").map(|part| part.replace('%', &value)).collect::<Vec<_>>().join("%"))
    }
}

impl Wording for Marked {
    /// A value may hold markup, as in Yarn Spinner, but its backslashes escape only brackets.
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        match value.as_str().filter(|words| words.contains('\\')) {
            Some(words) => text.push_str(&words.replace('\\', r"\\").replace(r"\\[", r"\[").replace(r"\\]", r"\]")),
            None => write(value, text),
        }
        Ok(())
    }

    fn finish(&self, text: String) -> Finished {
        let Read { mut text, mut markup, colon, .. } = self.read(&text).unwrap_or_else(|_| {
            let text = unescaped(&text);
            Read { colon: text.find(':'), text, ..Read::default() }
        });
        let named = markup.iter().find(|it| it.name == "character");
        let speaker = || {
            named.and_then(|it| property(it, "name")).map(shown).or(colon.map(|colon| text[..colon].trim().to_owned()))
        };
        match self.part {
            Part::Whole => {}
            Part::Speaker => return Finished { text: speaker().unwrap_or_default(), ..Finished::default() },
            Part::Speech => {
                let end = named.map(|it| if it.range.start == 0 { it.range.end } else { 0 }).or(colon.map(|at| at + 1));
                let start = end.map_or(0, |end| text.len() - text[end..].trim_start().len());
                text.drain(..start);
                markup.retain(|it| it.name != "character" && (it.range.end > start || it.range.is_empty()));
                for Markup { range, .. } in &mut markup {
                    *range = range.start.saturating_sub(start)..range.end.saturating_sub(start);
                }
            }
        }
        Finished { text, markup, tags: Vec::new() }
    }

    fn in_language(&self, language: &str) -> Option<Box<dyn Wording>> {
        Some(Box::new(Self::new(self.part, language)))
    }
}

fn property<'m>(markup: &'m Markup, name: &str) -> Option<&'m Value> {
    let found = |is_it: fn(&str, &str) -> bool| markup.properties.iter().find(|it| is_it(&it.0, name));
    found(|a, b| a == b).or_else(|| found(str::eq_ignore_ascii_case)).map(|it| &it.1)
}

fn shown(value: &Value) -> String {
    let mut text = String::new();
    write(value, &mut text);
    text
}

pub(super) fn unescaped(written: &str) -> String {
    let (mut text, mut characters) = (String::with_capacity(written.len()), written.chars());
    while let Some(c) = characters.next() {
        text.push(if c == '\\' { characters.next().unwrap_or(c) } else { c });
    }
    text
}

/// Each of these signs in the text's own words, outside its values and unless it is escaped.
pub(super) fn signs<'t>(text: &'t Text<'_>, wanted: [u8; 2]) -> impl Iterator<Item = (usize, u8)> + 't {
    let (bytes, mut values, mut escaped) = (text.written.as_bytes(), &text.values[..], None);
    memchr::memchr3_iter(b'\\', wanted[0], wanted[1], bytes).filter_map(move |at| {
        values = &values[values.partition_point(|value| value.0.end <= at)..];
        if escaped == Some(at) || values.first().is_some_and(|value| value.0.contains(&at)) {
            return None;
        }
        if bytes[at] == b'\\' {
            escaped = Some(at + 1);
            return None;
        }
        Some((at, bytes[at]))
    })
}

/// Where the speaker's name ends, if no markup comes before that.
pub(super) fn speakers_colon(text: &Text<'_>) -> Option<usize> {
    signs(text, *b":[").next().filter(|&(at, sign)| sign == b':' && at > 0).map(|(at, _)| at)
}
