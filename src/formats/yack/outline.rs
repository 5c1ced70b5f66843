//! What must be known of a whole file before its first line is lowered.

use foldhash::HashMap;

use super::parse::Parser;
use super::syntax::{Action, Item};
use crate::source::names::nfc;
use crate::source::{Faults, Source};

/// The most options in a menu, until `limit` says otherwise.
pub(super) const DEFAULT_LIMIT: u64 = 6;

#[derive(Default)]
pub(super) struct Outline {
    pub sets_parrot: bool,
    pub sets_actor: bool,
    pub lowest_limit: Option<u64>,
    /// For each section, whether the run of `init` may come to it. Empty if that run does nothing.
    pub reached_by_init: Vec<bool>,
}

/// The file's faults are left for the parse that lowers it.
pub(super) fn of(source: &Source) -> Outline {
    let (mut survey, mut parser, mut faults) = (Survey::default(), Parser::new(source), Faults::default());
    // Jumps matter only if there is an `init`, so most files need not be read to their ends.
    let end = match last_line_starting(&source.text, "init") {
        Some(_) => usize::MAX,
        None => ["parrot", "dialog", "limit"]
            .map(|word| last_line_starting(&source.text, word).unwrap_or(0))
            .into_iter()
            .fold(0, usize::max),
    };
    loop {
        while parser.skip_plain_words() {
            survey.follows_label = false;
        }
        if parser.next > end {
            return survey.finish();
        }
        let Some(line) = parser.next_line(&mut faults) else { return survey.finish() };
        survey.note(&line.item);
    }
}

/// Where the word last stands first on its line, or after what may be the mark of a label.
fn last_line_starting(text: &str, word: &str) -> Option<usize> {
    let is_first = |&at: &usize| {
        let before = text[..at].trim_end_matches(|c: char| c != '\n' && (c.is_whitespace() || c == ':' || c == '='));
        before.is_empty() || before.ends_with('\n')
    };
    memchr::memmem::find_iter(text.as_bytes(), word).filter(is_first).last()
}

/// Section 0 lies above all labels. Each label starts another, unless it follows a label directly.
#[derive(Default)]
struct Survey<'a> {
    outline: Outline,
    section: usize,
    follows_label: bool,
    labels: Vec<(&'a str, usize)>,
    /// The ways out of a section other than falling onto the next label.
    ways: Vec<(usize, Way<'a>)>,
    /// The section of each open `if` or `else`.
    open: Vec<usize>,
}

enum Way<'a> {
    Label(&'a str),
    Section(usize),
}

impl<'a> Survey<'a> {
    fn note(&mut self, item: &Item<'a>) {
        match item {
            Item::Blank => {}
            Item::Label { name, .. } => {
                self.section += usize::from(!std::mem::replace(&mut self.follows_label, true));
                self.labels.push((name, self.section));
            }
            Item::Statement(statement) => {
                self.follows_label = false;
                self.action(&statement.action);
            }
        }
    }

    fn action(&mut self, action: &Action<'a>) {
        match *action {
            Action::Parrot(_) => self.outline.sets_parrot = true,
            Action::Dialog(_) => self.outline.sets_actor = true,
            Action::Limit(most) => {
                self.outline.lowest_limit = Some(most.min(self.outline.lowest_limit.unwrap_or(most)))
            }
            Action::Jump(target) | Action::Override(target) | Action::Say { then: Some(target), .. }
                if !target.is_link && !target.is_exit() =>
            {
                self.ways.push((self.section, Way::Label(target.raw)));
            }
            Action::If => self.open.push(self.section),
            Action::Else | Action::EndIf => {
                self.ways.extend(self.open.pop().map(|from| (from, Way::Section(self.section))));
                self.open.extend(matches!(action, Action::Else).then_some(self.section));
            }
            _ => {}
        }
    }

    fn finish(mut self) -> Outline {
        let Some(&(_, init)) = self.labels.iter().rfind(|(name, _)| *name == "init") else { return self.outline };
        if self.labels.iter().any(|&(name, section)| section == init && name != "init") {
            return self.outline;
        }
        let sections: HashMap<_, _> = self.labels.iter().map(|&(name, section)| (nfc(name), section)).collect();
        self.ways.sort_by_key(|&(from, _)| from);
        let (mut reached, mut pending) = (vec![false; self.section + 1], vec![init]);
        while let Some(section) = pending.pop() {
            if std::mem::replace(&mut reached[section], true) {
                continue;
            }
            let ways = &self.ways[self.ways.partition_point(|&(from, _)| from < section)..];
            pending.extend(ways.iter().take_while(|(from, _)| *from == section).filter_map(|(_, way)| match *way {
                Way::Label(name) => sections.get(&nfc(name)).copied(),
                Way::Section(to) => Some(to),
            }));
        }
        Outline { reached_by_init: reached, ..self.outline }
    }
}
