//! Warnings about a block that plays, but probably not as was meant.

use std::borrow::Cow;

use foldhash::HashMap;

use super::parse::COLOURS;
use super::syntax::{Block, Statement};
use super::words::LISTS;
use crate::source::names::simplify;
use crate::source::{Fault, Faults, Source};
use crate::story::{Matching, Style};

const MARKERS: [&str; 7] = [":-", "*-", "=-", "+-", "?-", "#-", "->"];

pub(super) fn lint(source: &Source, block: &Block<'_>, faults: &mut Faults) {
    let mut set = HashMap::<&str, &str>::default();
    for (line, statement) in &block.statements {
        statement.walk(&mut |statement| match *statement {
            Statement::Text(text, style) if style == Style::default() || style.question => {
                if let Some(marker) = near_marker(text, style.question) {
                    let fault = Fault::warning(
                        source.span(text),
                        "This looks like a mistyped marker, so it is printed as text.",
                    );
                    faults.push(fault.hint(format!("Did you mean to start the line with `{marker} `?")));
                }
            }
            Statement::SetFlag(name, _) | Statement::Add(name, _) => _ = set.entry(name).or_insert(*line),
            Statement::If(ref conditional) => {
                let name = conditional.condition.variable;
                if let Some(setter) = set.get(name).filter(|setter| setter.as_ptr() != line.as_ptr()) {
                    let number = source.line_at(source.span(setter).start).0;
                    let message =
                        format!("This still sees the old value of `{name}`, though line {number} changes it.");
                    let hint =
                        "A block's effects happen after its text. Move this line to the next block, or above that one.";
                    faults.push(Fault::warning(source.span(name), message).hint(hint));
                }
            }
            Statement::Text(..) | Statement::Jump(_) => {}
        });
    }
    taken_keywords(source, block, faults);
}

/// The marker that the text is one slip from. Prose such as `- A dash` or `*Sigh*` is left alone.
fn near_marker(text: &str, indented: bool) -> Option<&'static str> {
    if text.starts_with(char::is_alphanumeric) {
        return None;
    }
    let trimmed = text.trim_start();
    let word = trimmed.split_whitespace().next()?;
    let rest = &trimmed[word.len()..];
    let colours = COLOURS.iter().map(|(code, _)| *code);
    if let Some(exact) = MARKERS.into_iter().chain(colours.clone()).find(|marker| word.eq_ignore_ascii_case(marker)) {
        return Some(exact);
    }
    if let Some(unspaced) = MARKERS
        .into_iter()
        .find(|marker| word.strip_prefix(marker).is_some_and(|rest| !rest.starts_with(['-', ')', '('])))
    {
        return Some(unspaced);
    }
    if indented || word.chars().count() > 2 {
        return None;
    }
    if let [b'-', b'a'..=b'z'] = word.as_bytes() {
        return colours.clone().next();
    }
    let fits = |marker: &&str| match *marker {
        "*-" => rest.contains("->"),
        "?-" | "#-" => rest.contains("=>"),
        "=-" => rest.contains('=') && !rest.contains("=>"),
        "+-" => rest.contains(['+', '-']) && rest.ends_with(|c: char| c.is_ascii_digit()),
        ":-" => word.starts_with([':', ';']) && word != ":" && rest.split_whitespace().count() == 1,
        _ => word.len() > 1 && word.ends_with('>') && word != ">>" && rest.split_whitespace().count() == 1,
    };
    let one_slip = |marker: &&str| strsim::osa_distance(word, marker) == 1;
    let by_first_sign = MARKERS.into_iter().filter(|marker| word.starts_with(&marker[..1]) && word != "-");
    by_first_sign.chain(MARKERS).filter(one_slip).find(fits)
}

/// Warns of a keyword that an earlier option, which is always shown, answers to as well.
fn taken_keywords(source: &Source, block: &Block<'_>, faults: &mut Faults) {
    let is_simple = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let simple = |text| {
        if is_simple(text) || Matching::Loose(LISTS).list(text).is_some() {
            Cow::from(text)
        } else {
            simplify(text).into()
        }
    };
    let Some(last) = block.options.iter().rposition(|option| !option.keywords.is_empty()).filter(|&last| last > 0)
    else {
        return;
    };
    let mut taken = HashMap::<Cow<'_, str>, &str>::default();
    taken.reserve(3 * last);
    for (index, option) in block.options[..=last].iter().enumerate() {
        let keywords = || option.keywords.split(',').map(str::trim).filter(|keyword| !keyword.is_empty());
        for keyword in keywords() {
            if let Some(earlier) = taken.get(&simple(keyword)) {
                let fault = Fault::warning(
                    source.span(keyword),
                    format!("Typing `{keyword}` always picks the earlier option \"{earlier}\"."),
                );
                faults.push(fault.hint("Give one of the two options another keyword."));
            }
        }
        if option.conditions.is_empty() && index < last {
            for word in keywords().chain([option.text, option.target]) {
                taken.entry(simple(word)).or_insert(option.text);
            }
        }
    }
}
