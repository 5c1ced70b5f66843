//! The commands that are about an item, and which item they mean where several share a name.

use std::cmp::Reverse;

use super::Lowering;
use super::phrasebook::{Group, Groups, List, Table, group};
use crate::formats::tagd::language::Verb;
use crate::formats::tagd::syntax::{ItemId, Name};
use crate::formats::tagd::vocabulary::Message;
use crate::story::{Addr, ExprId, Suggests};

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
            let phrase = match table {
                Table::Whole => self.add_consulting(List::Items, key, &sample, span, applies, code),
                _ => self.add(table, key, &sample, span, applies, code),
            };
            self.suggest(phrase, Suggests::Thing, is_offered);
        }
    }

    pub fn taking(&mut self) {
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

    pub fn handler_phrases(&mut self, handlers: &[Vec<Addr>]) {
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

    pub fn item_refusals(&mut self) {
        let language = self.language();
        let with = |verb| move |name: &str| language.phrase(verb, name);
        self.refuse_items(Table::Whole, Message::Fixed, Place::OnlyHere, false, &with(Verb::Take));
        self.refuse_items(Table::Whole, Message::Held, Place::Carried, false, &with(Verb::Take));
        self.refuse_items(Table::Whole, Message::Plain, Place::InReach, true, &with(Verb::Examine));
        self.refuse_items(Table::Whole, Message::Plain, Place::InReach, false, &with(Verb::LookAt));
        // No name holds a `?`, so these samples fit no phrase of the story's.
        let with_any_verb = |name: &str| (language.words(name), format!("? {name}"));
        self.refuse_items(Table::EndsInAnItem, Message::NoHandler, Place::InReach, false, &with_any_verb);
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
}
