//! Matches what a player types against the prompt, and suggests what can be typed.

use std::sync::Arc;

use serde::Serialize;

use crate::machine::{self, Core};
use crate::source::names::{fold_case, nfc, simplify};
use crate::source::prose::{plainly_typed, without_stops};
use crate::story::{Addr, Commands, Compiled, ExprId, Fit, Matching, Menu, Phrase, Prompt, Suggests};

/// No phrase has more words, so a longer start or end of a command need not be looked up.
const LONGEST_PHRASE: usize = 64;

/// An answer that the prompt accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// An index into the pending options.
    Pick(usize),
    /// What was typed, and where it leads.
    Typed(Arc<str>, Addr),
    /// The same, for text that the prompt has no use for, but answers all the same.
    Other(Arc<str>, Addr),
}

/// Something that the player could type now.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// What it is about.
    pub kind: Suggests,
    /// The whole answer.
    pub text: String,
}

/// What the text means at the prompt that the core waits at, or `None` if it is not understood.
pub(crate) fn interpret(story: &Compiled, core: &Core, typed: &str, last_command: Option<&str>) -> Option<Answer> {
    let typed = nfc(typed.trim());
    if typed.is_empty() {
        return None;
    }
    match story.prompt(core.next)? {
        Prompt::Menu(menu) => {
            let other = || story[menu].otherwise.map(|to| Answer::Other((*typed).into(), to));
            pick(story, core, &story[menu], &typed).map(Answer::Pick).or_else(other)
        }
        Prompt::Command(commands) => {
            let commands = &story[commands];
            let (mut typed, mut normal) = (&*typed, (commands.normalise)(&typed));
            if let Some((_, never_before)) = commands.again.as_ref().filter(|(again, _)| *again == normal) {
                let Some(last) = last_command else { return Some(Answer::Typed(typed.into(), *never_before)) };
                (typed, normal) = (last, (commands.normalise)(last));
            }
            Some(match fitting(commands, &normal).find(|phrase| holds(story, core, phrase.guard)) {
                Some(phrase) => Answer::Typed(typed.into(), phrase.target),
                None => Answer::Other(typed.into(), commands.otherwise),
            })
        }
        Prompt::Text(_) => Some(Answer::Typed((*typed).into(), core.next.next())),
    }
}

/// Leaves the prompt by the answer.
pub(crate) fn apply(story: &Compiled, core: &mut Core, answer: &Answer) {
    match answer {
        Answer::Pick(index) => {
            let picked = core.pending.swap_remove(*index);
            core.follow(story, &picked);
            core.picked = Some(picked);
        }
        Answer::Typed(text, to) | Answer::Other(text, to) => {
            if let Some(Prompt::Text(variable)) = story.prompt(core.next) {
                core.store.values[variable] = crate::story::Value::String(text.clone());
            }
            core.next = *to;
            core.drop_options();
        }
    }
}

/// The phrases that fit a command in normal form, in the order in which they are tried.
pub(crate) fn fitting<'a>(commands: &'a Commands, normal: &'a str) -> impl Iterator<Item = &'a Phrase> {
    commands.tables.iter().flat_map(move |table| {
        let spaces = normal.match_indices(' ').map(|(at, _)| at);
        let shortest_first: Vec<&str> = match table.fit {
            Fit::Whole => vec![normal],
            Fit::Prefix => spaces.take(LONGEST_PHRASE).map(|at| &normal[..at]).collect(),
            Fit::Suffix => spaces.rev().take(LONGEST_PHRASE).map(|at| &normal[at + 1..]).collect(),
        };
        let entries = shortest_first.into_iter().rev().filter_map(|key| table.entries.get(key));
        entries.flatten().map(|&index| &commands.phrases[index as usize])
    })
}

pub(crate) fn holds(story: &Compiled, core: &Core, guard: Option<ExprId>) -> bool {
    guard.is_none_or(|guard| machine::holds(story, core, guard).unwrap_or(false))
}

fn pick(story: &Compiled, core: &Core, menu: &Menu, typed: &str) -> Option<usize> {
    let number =
        |text: &str| Some(text).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))?.parse::<usize>().ok();
    let by_number =
        |text: &str| number(text).filter(|number| (1..=core.pending.len()).contains(number)).map(|number| number - 1);
    let typed = &*plainly_typed(typed);
    if let Some(index) = by_number(typed) {
        return Some(index);
    }
    // A keyboard has no curly quotes, or a phone's puts them in.
    let spaced = |text: &str| {
        fold_case(&plainly_typed(text))
            .replace(['‘', '’'], "'")
            .replace(['“', '”'], "\"")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let exactly = spaced(typed);
    let by_whole_text = || {
        let texts = || core.pending.iter().map(|option| spaced(option.text(story)));
        let bare = without_stops(&exactly);
        // "Yes" is not enough to choose between "Yes." and "Yes?".
        let mut alike = texts().enumerate().filter(|(_, text)| without_stops(text) == bare).map(|(index, _)| index);
        (texts().position(|text| text == exactly))
            .or_else(|| by_number(bare.trim_matches(['(', ')'])))
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let simple = simplify(typed);
    // An option such as "…" has nothing left once it is simplified.
    if menu.matching == Matching::WholeText || simple.is_empty() {
        return by_whole_text();
    }
    let choices = || core.pending.iter().map(|option| &story[option.choice]);
    let keywords = || choices().map(|choice| story[choice.keywords].split(',').map(str::trim));
    let own = |keyword: &&str| menu.matching.list(keyword).is_none();
    let by_whole = || {
        core.pending.iter().zip(keywords()).position(|(option, keywords)| {
            let names = [option.text(story), &story[story[option.choice].leads_to]];
            names.into_iter().chain(keywords.filter(own)).any(|name| simplify(name) == simple)
        })
    };
    let by_list = || {
        keywords()
            .position(|keywords| keywords.filter_map(|word| menu.matching.list(word)).any(|list| list.has(&simple)))
    };
    let by_part = || {
        let joined = |keywords: &mut dyn Iterator<Item = &str>| simplify(&keywords.collect::<Vec<_>>().join(" "));
        keywords().position(|keywords| joined(&mut keywords.filter(own)).contains(&simple))
    };
    let is_number = simple.bytes().all(|byte| byte.is_ascii_digit());
    by_number(&simple).or_else(by_whole).or_else(|| if is_number { None } else { by_list().or_else(by_part) })
}

/// Sorted by kind and text.
pub(super) fn suggestions(story: &Compiled, core: &Core) -> Vec<Suggestion> {
    let mut found: Vec<Suggestion> = match story.prompt(core.next) {
        Some(Prompt::Menu(menu)) => (core.pending.iter())
            .flat_map(|option| {
                let keywords = story[story[option.choice].keywords].split(',').map(str::trim);
                let plainest = keywords.map(move |word| {
                    story[menu].matching.list(word).and_then(|list| list.words.split(',').next()).unwrap_or(word)
                });
                plainest.chain([option.text(story)]).filter(|text| !text.is_empty())
            })
            .map(|text| Suggestion { kind: Suggests::Option, text: text.to_owned() })
            .collect(),
        Some(Prompt::Command(commands)) => (story[commands].phrases.iter())
            .filter_map(|phrase| {
                let (kind, _) = phrase.suggested.filter(|&(_, when)| holds(story, core, Some(when)))?;
                Some(Suggestion { kind, text: story[phrase.sample].to_owned() })
            })
            .collect(),
        Some(Prompt::Text(_)) | None => Vec::new(),
    };
    found.sort();
    found.dedup();
    found
}
