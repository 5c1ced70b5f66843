//! Where the items are. Only what differs from the rooms' lists is a pair, so equal worlds have equal pairs.

use std::collections::BTreeMap;

use super::Lowering;
use super::phrasebook::List;
use crate::formats::tagd::atlas::RoomId;
use crate::formats::tagd::syntax::{ItemId, Listed};
use crate::story::{Expr, ExprId, GroupId, Holder, Op, Pair, Thing, ThingId};

#[derive(Default)]
pub(super) struct Items {
    each: Vec<Whereabouts>,
    /// All items, in item order.
    pub order: Vec<ItemId>,
}

/// A thing is `None` if nothing in the world can bring it about.
#[derive(Default)]
struct Whereabouts {
    carried: Option<ThingId>,
    /// Held by the rooms in which it was dropped, but for those that always list it.
    put: Option<ThingId>,
    /// Held by the rooms from which it was taken, if they ever list it.
    removed: Option<ThingId>,
    /// The rooms whose lists may yield it, each with the condition for that.
    listings: BTreeMap<RoomId, ExprId>,
    /// These three are about the player's room.
    is_here: Option<ExprId>,
    is_ever_listed: ExprId,
    is_not_always_listed: ExprId,
}

impl<'a> Lowering<'a> {
    pub fn place_items(&mut self) {
        let world = self.world;
        let [carried, put, removed] = ["carried", "put", "removed"].map(|group| self.builder.story.groups.push(group));
        for item in &world.items {
            let (name, uses) = (item.names.key(), &item.uses);
            let whereabouts = Whereabouts {
                carried: (item.allow_take || uses.gained).then(|| self.thing(carried, &name)),
                put: uses.dropped.then(|| self.thing(put, &name)),
                removed: (uses.listed && (item.allow_take || uses.disappears)).then(|| self.thing(removed, &name)),
                ..Whereabouts::default()
            };
            self.items.each.push(whereabouts);
        }
        self.items.order = (0..world.items.len()).collect();
        self.items.order.sort_by_cached_key(|&item| {
            let names = &world.items[item].names;
            (names.names[0].spoken().to_lowercase(), names.id.as_ref().map(|id| id.text.to_lowercase()))
        });

        for &room in &self.atlas.listing_order {
            let mut conditions = BTreeMap::<ItemId, Vec<ExprId>>::new();
            for (&item, condition) in self.entries(&world.rooms[room].items, (List::Items, room)) {
                conditions.entry(item).or_default().push(condition);
            }
            for (item, conditions) in conditions {
                let is_listed = self.any(conditions);
                self.items.each[item].listings.insert(room, is_listed);
            }
        }
        for item in 0..world.items.len() {
            self.describe_from_the_players_room(item);
        }
    }

    fn describe_from_the_players_room(&mut self, item: ItemId) {
        let listings: Vec<_> = self.items.each[item].listings.iter().map(|(&room, &when)| (room, when)).collect();
        let (yes, no, holder) = (self.yes, self.no, Holder::In(self.room));
        self.builder.at = self.world.items[item].names.span;
        let cases: Vec<_> = listings.iter().map(|&(room, when)| (room, self.is_held_by(holder, item, when))).collect();
        let elsewhere = self.is_held_by(holder, item, no);
        self.items.each[item].is_here = Some(self.by_room(cases, elsewhere));
        if self.items.each[item].removed.is_some() {
            self.items.each[item].is_ever_listed = self.by_room(listings.iter().map(|&(room, _)| (room, yes)), no);
        }
        if self.items.each[item].put.is_some() {
            let always = listings.iter().filter(|listing| listing.1 == yes).map(|&(room, _)| (room, no));
            self.items.each[item].is_not_always_listed = self.by_room(always, yes);
        }
    }

    pub fn thing(&mut self, group: GroupId, name: &str) -> ThingId {
        let thing = Thing { group, name: self.builder.str(name), unit: self.origin.file, mark: None };
        self.builder.story.things.push(thing)
    }

    /// The entries of a list in order, each with the condition under which the list yields it.
    pub fn entries<T>(&mut self, list: &'a [Listed<T>], of: (List, RoomId)) -> Vec<(&'a T, ExprId)> {
        let mut entries = Vec::new();
        self.add_entries(list, of, self.yes, &mut entries);
        entries
    }

    fn add_entries<T>(
        &mut self,
        list: &'a [Listed<T>],
        of: (List, RoomId),
        when: ExprId,
        entries: &mut Vec<(&'a T, ExprId)>,
    ) {
        for listed in list {
            match listed {
                Listed::Entry(entry) => entries.push((entry, when)),
                Listed::Either(either) => {
                    let holds = self.condition(&either.condition);
                    if either.condition.may_fail() {
                        let consulted = self.all([when, holds]);
                        self.phrasebook.note_risk(of.0, of.1, consulted, either.condition.span);
                    }
                    for (branch, holds) in [(&either.then, holds), (&either.otherwise, self.not(holds))] {
                        let when = self.all([when, holds]);
                        self.add_entries(branch, of, when, entries);
                    }
                }
            }
        }
    }

    fn has(&mut self, holder: Holder, thing: Option<ThingId>) -> ExprId {
        thing.map_or(self.no, |thing| self.builder.expr(Expr::Has(Pair { holder, thing })))
    }

    fn is_held_by(&mut self, room: Holder, item: ItemId, is_listed: ExprId) -> ExprId {
        let Whereabouts { put, removed, .. } = self.items.each[item];
        let is_put = self.has(room, put.filter(|_| is_listed != self.yes));
        let is_removed = self.has(room, removed.filter(|_| is_listed != self.no));
        let is_left = self.not(is_removed);
        let is_as_listed = self.all([is_left, is_listed]);
        self.any([is_put, is_as_listed])
    }

    pub fn is_in(&mut self, room: RoomId, item: ItemId) -> ExprId {
        let is_listed = self.items.each[item].listings.get(&room).copied().unwrap_or(self.no);
        self.is_held_by(Holder::Named(self.rooms[room].0), item, is_listed)
    }

    /// Only a list that is refused asks this before the items are placed.
    pub fn is_here(&mut self, item: ItemId) -> ExprId {
        self.items.each[item].is_here.unwrap_or(self.no)
    }

    pub fn is_carried(&mut self, item: ItemId) -> ExprId {
        self.items.each[item].carried.map_or(self.no, |thing| self.builder.expr(Expr::Has(thing.into())))
    }

    pub fn gain(&mut self, item: ItemId) {
        self.change(Op::Put, self.items.each[item].carried.map(Pair::from));
    }

    pub fn lose(&mut self, item: ItemId) {
        self.change(Op::Remove, self.items.each[item].carried.map(Pair::from));
    }

    pub fn put_here(&mut self, item: ItemId) {
        let Whereabouts { put, removed, is_not_always_listed, .. } = self.items.each[item];
        self.change(Op::Remove, self.here(removed));
        self.only_if(is_not_always_listed, |this| this.change(Op::Put, this.here(put)));
    }

    /// For an item that is in this room.
    pub fn remove_from_here(&mut self, item: ItemId) {
        let Whereabouts { put, removed, is_ever_listed, .. } = self.items.each[item];
        self.change(Op::Remove, self.here(put));
        if removed.is_some() {
            self.only_if(is_ever_listed, |this| this.change(Op::Put, this.here(removed)));
        }
    }

    fn here(&self, thing: Option<ThingId>) -> Option<Pair> {
        thing.map(|thing| Pair { holder: Holder::In(self.room), thing })
    }

    fn change(&mut self, op: fn(Pair) -> Op, pair: Option<Pair>) {
        if let Some(pair) = pair {
            self.builder.emit(op(pair));
        }
    }
}
