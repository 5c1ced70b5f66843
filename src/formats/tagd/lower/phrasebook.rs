//! The prompt's tables of phrases, and the code that goes on to a later phrase when one has no answer.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Lowering;
use crate::formats::tagd::atlas::RoomId;
use crate::formats::tagd::language::Verb;
use crate::formats::tagd::vocabulary::Message;
use crate::source::{Fault, Span};
use crate::story::{Addr, Commands, CommandsId, ExprId, Fit, Op, Phrase, PhraseTable, Suggests};

/// Names times handlers, and exits' names times the rooms that use them, could otherwise outgrow any memory.
const MOST_PHRASES: usize = 1_000_000;

/// The tables, in the order in which they are tried.
#[derive(Clone, Copy)]
pub(super) enum Table {
    Whole,
    GoAndMore,
    EndsInAnItem,
    VerbAndMore,
}

#[derive(Default)]
pub(super) struct Phrasebook {
    tables: [HashMap<Box<str>, Vec<u32>>; 4],
    phrases: Vec<Phrase>,
    /// How much of [`MOST_PHRASES`] is spent.
    multiplied: usize,
    /// Where a phrase's code goes if it has no answer after all: its normal form, and the next phrase to try.
    fallbacks: Vec<(Addr, String, u32)>,
    /// By [`List`] and room: the conditions whose sums may overflow or divide by zero.
    risky: [BTreeMap<RoomId, Vec<(ExprId, Span)>>; 2],
    /// By [`List`]: a subroutine that works those out for the player's room.
    consult: [Option<Addr>; 2],
}

#[derive(Clone, Copy)]
pub(super) enum List {
    Items,
    Exits,
}

impl Phrasebook {
    /// Makes the label lead to the phrases that come after the latest.
    pub fn go_on_from(&mut self, label: Addr, normal: String) {
        self.fallbacks.push((label, normal, self.phrases.len() as u32));
    }

    pub fn note_risk(&mut self, list: List, room: RoomId, condition: ExprId, span: Span) {
        self.risky[list as usize].entry(room).or_default().push((condition, span));
    }

    pub fn may_fail(&self, list: List) -> bool {
        !self.risky[list as usize].is_empty()
    }
}

/// The things that one normal form may be about.
pub(super) struct Group<T> {
    pub sample: String,
    pub span: Span,
    pub members: Vec<T>,
}

/// By normal form. They are sorted, so that a story compiles the same every time.
pub(super) type Groups<T> = BTreeMap<String, Group<T>>;

pub(super) fn group<T: PartialEq>(groups: &mut Groups<T>, (normal, sample): (String, String), span: Span, member: T) {
    let members = &mut groups.entry(normal).or_insert_with(|| Group { sample, span, members: Vec::new() }).members;
    if members.last() != Some(&member) {
        members.push(member);
    }
}

impl Lowering<'_> {
    /// Whether this many more phrases may be made by combining names.
    pub fn allows_phrases(&mut self, count: usize, span: Span) -> bool {
        let before = self.phrasebook.multiplied;
        self.phrasebook.multiplied = before.saturating_add(count);
        if before <= MOST_PHRASES && MOST_PHRASES < self.phrasebook.multiplied {
            let fault = Fault::error(span, format!("With these names, this world has over {MOST_PHRASES} commands."));
            self.builder
                .report(fault.hint("Give fewer aliases to items with many handlers, and to exits in many rooms."));
        }
        self.phrasebook.multiplied <= MOST_PHRASES
    }

    /// Gives the phrase's index, unless it could never apply.
    pub fn add(
        &mut self,
        table: Table,
        key: String,
        sample: &str,
        span: Span,
        guard: ExprId,
        target: Addr,
    ) -> Option<usize> {
        let Phrasebook { tables, phrases, .. } = &mut self.phrasebook;
        (guard != self.no).then(|| {
            tables[table as usize].entry(key.into()).or_default().push(phrases.len() as u32);
            let (guard, sample) = ((guard != self.yes).then_some(guard), self.builder.str(sample));
            phrases.push(Phrase { target, guard, sample, suggested: None, span });
            phrases.len() - 1
        })
    }

    /// Adds a whole command whose guard reads a list. A guard cannot fail, so where the list may, code tests it.
    pub fn add_consulting(
        &mut self,
        list: List,
        key: String,
        sample: &str,
        span: Span,
        guard: ExprId,
        target: Addr,
    ) -> Option<usize> {
        if !self.phrasebook.may_fail(list) || guard == self.no {
            return self.add(Table::Whole, key, sample, span, guard, target);
        }
        let consult = *self.phrasebook.consult[list as usize].get_or_insert_with(|| self.builder.label());
        let (code, fallback) = (self.builder.here(), self.builder.label());
        self.builder.emit(Op::Call(consult));
        self.builder.emit(Op::JumpUnless(guard, fallback));
        self.builder.emit(Op::Jump(target));
        let phrase = self.add(Table::Whole, key.clone(), sample, span, self.yes, code);
        self.phrasebook.go_on_from(fallback, key);
        phrase
    }

    pub fn suggest(&mut self, phrase: Option<usize>, kind: Suggests, when: ExprId) {
        if let Some(phrase) = phrase.filter(|_| when != self.no) {
            self.phrasebook.phrases[phrase].suggested = Some((kind, when));
        }
    }

    /// Whether any of the options applies, and code that goes on with the first that does.
    pub fn first_of(&mut self, mut options: Vec<(ExprId, Addr)>) -> (ExprId, Addr) {
        options.retain(|option| option.0 != self.no);
        let any = self.any(options.iter().map(|option| option.0));
        let Some((_, last)) = options.pop() else { return (any, self.prompt) };
        if options.iter().all(|option| option.1 == last) {
            return (any, last);
        }
        let code = self.builder.here();
        options.into_iter().for_each(|(applies, to)| self.jump_if(applies, to));
        self.builder.emit(Op::Jump(last));
        (any, code)
    }

    pub fn finish_phrasebook(&mut self) -> CommandsId {
        self.fallbacks();
        self.consultations();
        let Phrasebook { tables, phrases, .. } = std::mem::take(&mut self.phrasebook);
        let fits = [Fit::Whole, Fit::Prefix, Fit::Suffix, Fit::Prefix];
        let language = self.language().clone();
        let commands = Commands {
            normalise: Box::new(move |typed| language.normalise(typed)),
            tables: fits.into_iter().zip(tables).map(|(fit, entries)| PhraseTable { fit, entries }).collect(),
            phrases,
            again: Some((Verb::Again.token(), self.message(Message::NoAgain))),
            otherwise: self.message(Message::Unknown),
            room: self.room,
        };
        self.builder.story.commands.push(commands)
    }

    /// Actions that fail in silence may have changed variables, so the later steps are tested afterwards, by code.
    fn fallbacks(&mut self) {
        for (label, normal, first) in std::mem::take(&mut self.phrasebook.fallbacks) {
            self.builder.place(label);
            let verb = normal.split_once(' ').map(|(verb, _)| verb);
            let endings = normal.match_indices(' ').map(|(at, _)| (Table::EndsInAnItem, &normal[at + 1..]));
            let keys = [(Table::Whole, &*normal)].into_iter().chain(verb.map(|verb| (Table::GoAndMore, verb)));
            let keys = keys.chain(endings).chain(verb.map(|verb| (Table::VerbAndMore, verb)));
            let Phrasebook { tables, phrases, .. } = &self.phrasebook;
            let later = keys.filter_map(|(table, key)| tables[table as usize].get(key)).flatten();
            let later: Vec<_> =
                later.filter(|&&index| index >= first).map(|&index| phrases[index as usize].clone()).collect();
            for phrase in later {
                self.builder.at = phrase.span;
                self.jump_if(phrase.guard.unwrap_or(self.yes), phrase.target);
            }
            self.builder.emit(Op::Jump(self.message(Message::Unknown)));
        }
    }

    /// Each condition has an instruction of its own here, so that its error points at it.
    fn consultations(&mut self) {
        for (risky, label) in std::mem::take(&mut self.phrasebook.risky).into_iter().zip(self.phrasebook.consult) {
            let Some(label) = label else { continue };
            self.builder.place(label);
            let rooms: Vec<_> = risky.keys().map(|&room| (self.rooms[room].0, self.builder.label())).collect();
            self.switch(self.room, rooms.iter().copied());
            self.builder.emit(Op::Return);
            for ((_, label), conditions) in rooms.into_iter().zip(risky.into_values()) {
                self.builder.place(label);
                for (condition, span) in conditions {
                    self.builder.at = span;
                    self.only_if(condition, |_| {});
                }
                self.builder.emit(Op::Return);
            }
        }
    }
}
