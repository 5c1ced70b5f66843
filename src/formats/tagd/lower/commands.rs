//! The prompt's phrases. They are added in the order in which a command's steps apply, and the first that fits answers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Lowering;
use super::rooms::Exit;
use crate::formats::tagd::language::{Language, Verb};
use crate::formats::tagd::syntax::{ItemId, Name};
use crate::formats::tagd::vocabulary::Message;
use crate::source::{Fault, Span};
use crate::story::{Addr, Commands, CommandsId, ExprId, Fit, Op, Phrase, PhraseTable, Suggests};

/// Names times handlers, and exits' names times the rooms that use them, could otherwise outgrow any memory.
const MOST_PHRASES: usize = 1_000_000;

/// The tables, in the order in which they are tried.
#[derive(Clone, Copy)]
enum Table {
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
    /// Where the actions of a command go if none has answered: its normal form, and the next phrase to try.
    fallbacks: Vec<(Addr, String, u32)>,
}

/// The things that one normal form may be about.
struct Group<T> {
    sample: String,
    span: Span,
    members: Vec<T>,
}

/// By normal form. They are sorted, so that a story compiles the same every time.
type Groups<T> = BTreeMap<String, Group<T>>;

fn group<T: PartialEq>(groups: &mut Groups<T>, (normal, sample): (String, String), span: Span, member: T) {
    let members = &mut groups.entry(normal).or_insert_with(|| Group { sample, span, members: Vec::new() }).members;
    if members.last() != Some(&member) {
        members.push(member);
    }
}

/// An item that a command may mean, and the code that answers for it.
#[derive(Clone, Copy, PartialEq)]
struct Candidate {
    item: ItemId,
    /// Of the name that fits.
    words: usize,
    is_first_name: bool,
    code: Addr,
}

/// Where an item must be for an answer to apply.
#[derive(Clone, Copy)]
enum Place {
    OnlyHere,
    Carried,
    InReach,
}

impl<'a> Lowering<'a> {
    pub fn commands(&mut self, exits: &[Exit<'a>]) -> CommandsId {
        let world = self.world;
        let language = &world.vocabulary.language;
        let handlers: Vec<_> = world.items.iter().map(|item| self.handlers(item)).collect();
        let inventory = self.messages.inventory;
        for (verb, code) in
            [(Verb::Look, self.look), (Verb::Inventory, inventory), (Verb::Wait, self.message(Message::Waited))]
        {
            let phrase = self.add(Table::Whole, verb.token(), language.spelling(verb), self.origin, self.yes, code);
            self.suggest(phrase, Suggests::Verb, self.yes);
        }
        self.hidden_block("(exits and items)", self.origin);
        self.exit_phrases(exits, true);
        self.taking();
        self.action_phrases();
        self.hidden_block("(handlers and refusals)", self.origin);
        self.handler_phrases(&handlers);
        self.exit_phrases(exits, false);
        self.refusals();
        self.fallbacks();

        let Phrasebook { tables, phrases, .. } = std::mem::take(&mut self.phrasebook);
        let fits = [Fit::Whole, Fit::Prefix, Fit::Suffix, Fit::Prefix];
        let language = language.clone();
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

    fn language(&self) -> &'a Language {
        &self.world.vocabulary.language
    }

    fn message(&self, message: Message) -> Addr {
        self.messages.label(message)
    }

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
    fn add(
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

    fn suggest(&mut self, phrase: Option<usize>, kind: Suggests, when: ExprId) {
        if let Some(phrase) = phrase.filter(|_| when != self.no) {
            self.phrasebook.phrases[phrase].suggested = Some((kind, when));
        }
    }

    /// Whether any of the options applies, and code that goes on with the first that does.
    fn first_of(&mut self, mut options: Vec<(ExprId, Addr)>) -> (ExprId, Addr) {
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

    /// An exit's names after **go**, or by themselves.
    fn exit_phrases(&mut self, exits: &[Exit<'a>], after_go: bool) {
        let (language, mut groups) = (self.language(), Groups::new());
        for (index, exit) in exits.iter().enumerate() {
            for (rank, name) in exit.names.iter().enumerate() {
                let spoken = name.spoken();
                if after_go {
                    group(&mut groups, language.phrase(Verb::Go, &spoken), name.span, (index, rank == 0));
                } else if language.direction(&spoken).is_none() {
                    group(&mut groups, (language.normalise(&spoken), spoken), name.span, (index, false));
                }
            }
        }
        for (normal, Group { sample, span, members }) in groups {
            self.builder.at = span;
            let (mut listed, mut offered, mut codes) = (Vec::new(), Vec::new(), Vec::new());
            for in_room in members.chunk_by(|a, b| exits[a.0].room == exits[b.0].room) {
                let room = exits[in_room[0].0].room;
                let options = in_room.iter().map(|&(index, _)| (exits[index].is_listed, exits[index].code));
                let (is_listed, code) = self.first_of(options.collect());
                let by_first_name = in_room.iter().filter(|member| member.1).map(|member| exits[member.0].is_listed);
                offered.push((room, self.any(by_first_name)));
                listed.push((room, is_listed));
                codes.push((self.rooms[room].0, code));
            }
            let code = self.builder.here();
            self.switch(self.room, codes);
            self.builder.emit(Op::Jump(self.message(Message::NoExit)));
            let (is_listed, is_offered) = (self.by_room(listed, self.no), self.by_room(offered, self.no));
            let phrase = self.add(Table::Whole, normal, &sample, span, is_listed, code);
            self.suggest(phrase, Suggests::Exit, is_offered);
        }
    }

    fn names_of(&self, item: ItemId) -> impl Iterator<Item = &'a Name> + use<'a> {
        let item = &self.world.items[item];
        item.names.names[..1].iter().chain(&item.aliases)
    }

    fn group_item(
        &self,
        groups: &mut Groups<Candidate>,
        item: ItemId,
        code: Addr,
        phrase: impl Fn(&str) -> (String, String),
    ) {
        for (rank, name) in self.names_of(item).enumerate() {
            let words = self.language().words(&name.text).split(' ').count();
            group(groups, phrase(&name.spoken()), name.span, Candidate { item, words, is_first_name: rank == 0, code });
        }
    }

    /// The ways for a command to be about one of the items, the preferred ones first.
    fn options(&mut self, mut candidates: Vec<Candidate>, place: Place) -> Vec<(ExprId, Addr)> {
        candidates.sort_by_key(|candidate| Reverse(candidate.words));
        let mut options = Vec::new();
        for equals in candidates.chunk_by(|a, b| a.words == b.words) {
            let mut carried = Vec::new();
            for &Candidate { item, code, .. } in equals {
                let (is_here, is_carried) = (self.is_here(item), self.is_carried(item));
                match place {
                    Place::OnlyHere => {
                        let is_not_carried = self.not(is_carried);
                        options.push((self.all([is_here, is_not_carried]), code));
                    }
                    Place::Carried => carried.push((is_carried, code)),
                    Place::InReach => {
                        options.push((is_here, code));
                        carried.push((is_carried, code));
                    }
                }
            }
            options.append(&mut carried);
        }
        options
    }

    /// With `is_suggested`, each item's first name is offered while the phrase applies to that item.
    fn item_phrases(&mut self, table: Table, groups: Groups<Candidate>, place: Place, is_suggested: bool) {
        for (key, Group { sample, span, members }) in groups {
            self.builder.at = span;
            let offered = members.iter().copied().filter(|member| is_suggested && member.is_first_name).collect();
            let (offered, options) = (self.options(offered, place), self.options(members, place));
            let (applies, code) = self.first_of(options);
            let is_offered = self.any(offered.into_iter().map(|option| option.0));
            let phrase = self.add(table, key, &sample, span, applies, code);
            self.suggest(phrase, Suggests::Thing, is_offered);
        }
    }

    fn taking(&mut self) {
        let (language, mut groups) = (self.language(), Groups::new());
        for item in self.items.order.clone() {
            if self.world.items[item].allow_take {
                self.builder.at = self.world.items[item].names.span;
                let code = self.builder.here();
                self.group_item(&mut groups, item, code, |name| language.phrase(Verb::Take, name));
                self.remove_from_here(item);
                self.gain(item);
                self.answer_about(item, Message::Taken);
            }
        }
        self.item_phrases(Table::Whole, groups, Place::OnlyHere, true);
    }

    fn action_phrases(&mut self) {
        let (world, language, mut groups) = (self.world, self.language(), Groups::new());
        let actions: Vec<_> = world.actions.iter().map(|action| self.action(action)).collect();
        let built_in = [Verb::Again, Verb::Look, Verb::Inventory, Verb::Wait].map(Verb::token);
        for (index, action) in world.actions.iter().enumerate() {
            for name in &action.names.names {
                let normal = language.normalise(&name.text);
                if built_in.contains(&normal) {
                    let message = format!("`{}` is a built-in command, so it never runs this action.", name.text);
                    let hint = "Give the action another name. A longer one, such as `wait_for_rain`, is free.";
                    self.builder.report(Fault::warning(name.span, message).hint(hint));
                } else {
                    group(&mut groups, (normal, name.spoken()), name.span, index);
                }
            }
        }
        for (normal, Group { sample, span, members }) in groups {
            self.resumable_block(&format!("(command {})", normal.replace('_', " ").trim()), span);
            let (code, failure, fallback) = (self.builder.here(), self.builder.label(), self.builder.label());
            for &index in &members {
                self.builder.at = world.actions[index].names.span;
                self.builder.emit(Op::Call(actions[index].code));
            }
            self.jump_unless_raised(self.has_printed, failure);
            self.builder.emit(Op::Jump(self.prompt));
            self.builder.place(failure);
            self.jump_unless_raised(self.has_succeeded, fallback);
            self.builder.emit(Op::Jump(self.message(Message::Done)));

            // With a guard, a command that no action answers is no move, and may be the host's.
            let guards: Option<Vec<_>> = members.iter().map(|&index| actions[index].guard).collect();
            let guard = guards.map_or(self.yes, |guards| self.any(guards));
            self.add(Table::Whole, normal.clone(), &sample, span, guard, code);
            self.phrasebook.fallbacks.push((fallback, normal, self.phrasebook.phrases.len() as u32));
        }
    }

    fn handler_phrases(&mut self, handlers: &[Vec<Addr>]) {
        let (language, mut groups, mut looking_at) = (self.language(), Groups::new(), Groups::new());
        for item in self.items.order.clone() {
            let of_item = &self.world.items[item];
            if !self.allows_phrases(of_item.handlers.len() * (1 + of_item.aliases.len()), of_item.names.span) {
                break;
            }
            for ((verb, _), &code) in of_item.handlers.iter().zip(&handlers[item]) {
                self.group_item(&mut groups, item, code, |name| {
                    let typed = [&verb.spoken(), " ", name].concat();
                    (language.normalise(&typed), typed)
                });
            }
        }
        let examine = Verb::Examine.token() + " ";
        for (normal, Group { span, members, .. }) in &groups {
            if let Some(object) = normal.strip_prefix(&examine) {
                let (normal, sample) = language.phrase(Verb::LookAt, object);
                looking_at.insert(normal, Group { sample, span: *span, members: members.clone() });
            }
        }
        self.item_phrases(Table::Whole, groups, Place::InReach, false);
        self.item_phrases(Table::Whole, looking_at, Place::InReach, false);
    }

    /// The stock answers to whatever the world has no use for.
    fn refusals(&mut self) {
        let language = self.language();
        for (verb, message) in [(Verb::Go, Message::GoWhere), (Verb::Take, Message::TakeWhat)] {
            self.add(Table::Whole, verb.token(), language.spelling(verb), self.origin, self.yes, self.message(message));
        }
        let with = |verb| move |name: &str| language.phrase(verb, name);
        self.refuse_items(Table::Whole, Message::Fixed, Place::OnlyHere, false, &with(Verb::Take));
        self.refuse_items(Table::Whole, Message::Held, Place::Carried, false, &with(Verb::Take));
        self.refuse_items(Table::Whole, Message::Plain, Place::InReach, true, &with(Verb::Examine));
        self.refuse_items(Table::Whole, Message::Plain, Place::InReach, false, &with(Verb::LookAt));
        // No name holds a `?`, so these samples fit no phrase of the story's.
        let with_any_verb = |name: &str| (language.words(name), format!("? {name}"));
        self.refuse_items(Table::EndsInAnItem, Message::NoHandler, Place::InReach, false, &with_any_verb);
        for (table, verb, message) in [
            (Table::GoAndMore, Verb::Go, Message::NoExit),
            (Table::VerbAndMore, Verb::Take, Message::Absent),
            (Table::VerbAndMore, Verb::Examine, Message::Absent),
            (Table::VerbAndMore, Verb::LookAt, Message::Absent),
        ] {
            let sample = format!("{} somewhere?", language.spelling(verb));
            self.add(table, verb.token(), &sample, self.origin, self.yes, self.message(message));
        }
    }

    fn refuse_items(
        &mut self,
        table: Table,
        message: Message,
        place: Place,
        is_suggested: bool,
        phrase: &dyn Fn(&str) -> (String, String),
    ) {
        let mut groups = Groups::new();
        for item in self.items.order.clone() {
            self.builder.at = self.world.items[item].names.span;
            let code = self.builder.here();
            self.group_item(&mut groups, item, code, phrase);
            self.answer_about(item, message);
        }
        self.item_phrases(table, groups, place, is_suggested);
    }

    /// Actions that fail in silence may have changed variables, so the later steps are tested by code, afterwards.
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
}
