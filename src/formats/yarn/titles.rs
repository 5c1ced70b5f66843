//! A story's nodes by their titles, and the faults of names that must be unique.

use std::borrow::Cow;

use foldhash::HashMap;

use super::syntax::{Action, Node, Speech, Text, walk};
use crate::source::names::nfc;
use crate::source::{Fault, Span};
use crate::story::{Builder, Compiled};

/// Yarn's commands that a slip of the finger would hand to the game, with what must follow each.
const KEYWORDS: [(&str, Operand); 12] = [
    ("if", Operand::Condition),
    ("elseif", Operand::Condition),
    ("else", Operand::Nothing),
    ("endif", Operand::Nothing),
    ("once", Operand::Nothing),
    ("endonce", Operand::Nothing),
    ("return", Operand::Nothing),
    ("stop", Operand::Nothing),
    ("set", Operand::Assignment),
    ("declare", Operand::Assignment),
    ("jump", Operand::Title),
    ("detour", Operand::Title),
];

#[derive(Clone, Copy)]
enum Operand {
    Nothing,
    Condition,
    Assignment,
    Title,
}

/// The nodes of each title, which are several only in a node group.
#[derive(Default)]
pub(super) struct Titles<'n, 'a> {
    pub groups: Vec<Vec<&'n Node<'a>>>,
    indices: HashMap<Cow<'a, str>, usize>,
}

/// "on line 3 of `a.yarn`".
pub(super) fn whereabouts(story: &Compiled, span: Span) -> String {
    let source = &story.sources[span.file];
    format!("on line {} of `{}`", source.line_at(span.start).0, source.name)
}

impl<'n, 'a> Titles<'n, 'a> {
    pub fn of(nodes: &'n [Node<'a>], builder: &mut Builder) -> Self {
        let (mut titles, mut subtitles) = (Self::default(), HashMap::default());
        for node in nodes {
            let index = *titles.indices.entry(nfc(node.title)).or_insert(titles.groups.len());
            if index == titles.groups.len() {
                titles.groups.push(Vec::new());
            }
            let first = titles.groups[index].first().filter(|_| !node.title.is_empty());
            if let Some(first) = first.filter(|first| first.when.is_empty() || node.when.is_empty()) {
                let message = format!(
                    "There is already a node called `{}`, {}.",
                    node.title,
                    whereabouts(&builder.story, first.source.span(first.title))
                );
                let hint = "Give one of the two another title. To make them a group, give each a header such as `when: always`.";
                builder.report(Fault::error(node.source.span(node.title), message).hint(hint));
            } else if let Some(subtitle) =
                node.subtitle.filter(|&subtitle| subtitles.insert((index, subtitle), ()).is_some())
            {
                let fault =
                    Fault::error(node.source.span(subtitle), "Another node of this group has the same subtitle.");
                builder.report(fault.hint("Give each its own."));
            }
            titles.groups[index].push(node);
        }
        titles.check_lines(nodes, builder);
        titles
    }

    pub fn find(&self, title: &str) -> Option<usize> {
        self.indices.get(&*nfc(title)).copied()
    }

    /// The titles that a game must begin at: those that nothing leads to, and the first of any that only lead to each other.
    pub fn entrances(&self, start: usize) -> Vec<usize> {
        let mut targets = vec![Vec::new(); self.groups.len()];
        for (title, group) in self.groups.iter().enumerate() {
            for node in group {
                walk(&node.body, &mut |statement| match &statement.action {
                    Action::Jump(target) | Action::Detour(target) => {
                        targets[title].extend(target.title().and_then(|it| self.find(it)))
                    }
                    _ => {}
                });
            }
        }
        let unreached = |order: &mut dyn Iterator<Item = usize>| {
            let mut is_reached = vec![false; targets.len()];
            let mut reach = |first: usize| {
                let (was_reached, mut pending) = (is_reached[first], vec![first]);
                while let Some(title) = pending.pop() {
                    if !is_reached[title] {
                        is_reached[title] = true;
                        pending.extend(&targets[title]);
                    }
                }
                !was_reached
            };
            order.filter(|&title| reach(title)).collect::<Vec<_>>()
        };
        // No candidate leads to a later one, so going through them backwards leaves out each that another leads to.
        let candidates = unreached(&mut std::iter::once(start).chain(0..targets.len()));
        unreached(&mut candidates.into_iter().rev()).into_iter().rev().collect()
    }

    /// Line ids, shadow lines, and commands that are nearly keywords.
    fn check_lines(&self, nodes: &'n [Node<'a>], builder: &mut Builder) {
        let (mut ids, mut shadows) = (HashMap::<&str, (Span, &Speech<'_>)>::default(), Vec::new());
        for Node { source, body, .. } in nodes {
            walk(body, &mut |statement| {
                if let Action::Command(text) = &statement.action
                    && let Some(meant) = self.meant_by(text)
                {
                    let fault =
                        Fault::warning(statement.span, "This is no command of Yarn's, so it is handed to the game.");
                    builder.report(fault.hint(format!("Did you mean `<<{meant}>>`?")));
                }
                for speech in statement.speeches() {
                    shadows
                        .extend(speech.tag("shadow:").map(|tag| (source.span(tag), &tag["shadow:".len()..], speech)));
                    let Some(tag) = speech.tag("line:") else { continue };
                    if let Some((first, _)) = ids.insert(&tag["line:".len()..], (source.span(tag), speech)) {
                        let message =
                            format!("Another line has the id `#{tag}`, {}.", whereabouts(&builder.story, first));
                        builder.report(
                            Fault::error(source.span(tag), message)
                                .hint("Take it off one of them, or make that one a `#shadow:`."),
                        );
                    }
                }
            });
        }
        for (span, id, shadow) in shadows {
            let (message, hint) = match ids.get(id) {
                _ if shadow.tag("line:").is_some() => {
                    ("A shadow line has no id of its own.".into(), "Take out its `#line:`.")
                }
                None => (format!("No line has the id `#line:{id}`."), "Name the id of the line that this one repeats."),
                Some(_) if !shadow.text.values.is_empty() => {
                    ("A shadow line cannot hold `{…}`.".into(), "Take out its `#shadow:`.")
                }
                Some((first, line)) if nfc(line.text.written) != nfc(shadow.text.written) => (
                    format!("This shadow's words differ from those {}.", whereabouts(&builder.story, *first)),
                    "Make them the same, or take out its `#shadow:`.",
                ),
                Some(_) => continue,
            };
            builder.report(Fault::error(span, message).hint(hint));
        }
    }

    /// The command of Yarn's that this is a slip for. What follows must fit too, since a game may well have `<<sit>>`.
    fn meant_by(&self, text: &Text<'_>) -> Option<String> {
        let (word, rest) = text.written.split_once(char::is_whitespace).unwrap_or((text.written, ""));
        let (word, rest) = (word.to_lowercase(), rest.trim());
        if word == "end" && matches!(rest, "if" | "once" | "enum") {
            return Some(format!("end{rest}"));
        }
        let fits = |&(keyword, operand): &(&str, Operand)| {
            let (fits, slips) = match operand {
                Operand::Nothing => (rest.is_empty(), 1),
                Operand::Condition => {
                    (rest.contains('$') && text.values.is_empty(), if keyword == "if" { 1 } else { 2 })
                }
                Operand::Assignment => (rest.starts_with('$') && (rest.contains('=') || rest.contains(" to ")), 1),
                Operand::Title => (self.find(rest).is_some(), 1),
            };
            // `shop` and `step` are words of their own.
            let is_short = matches!(keyword, "stop" | "once");
            fits && word.len() <= keyword.len() + 2
                && strsim::osa_distance(&word, keyword) <= slips
                && (!is_short || keyword.chars().all(|c| word.contains(c)))
        };
        KEYWORDS.into_iter().find(fits).map(|(keyword, _)| format!("{keyword} {rest}").trim_end().to_owned())
    }
}
