//! How a world's parts refer to each other: which room a name means, and where an exit leads.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::language::Language;
use super::syntax::{Listed, Name, Names, Test, World, coordinates, room_key, spell_coordinates};
use crate::source::names::{did_you_mean, fold_case};
use crate::source::{Fault, Span};
use crate::story::{Builder, Note};

/// An index into [`World::rooms`].
pub(super) type RoomId = usize;

pub(super) struct Atlas<'w> {
    world: &'w World,
    /// By [`room_key`].
    rooms: HashMap<String, RoomId>,
    /// Indices into [`World::exits`], by [`exit_key`].
    exits: HashMap<String, usize>,
    /// Each room comes after those that its `items` list asks about.
    pub listing_order: Vec<RoomId>,
}

/// Where an entry of `exits` leads.
pub(super) enum Destination<'w> {
    /// To the room of this name, if there is one.
    Named(&'w Name),
    Room(RoomId),
}

impl<'w> Atlas<'w> {
    pub fn new(world: &'w World, builder: &mut Builder) -> Self {
        let mut atlas = Self { world, rooms: HashMap::default(), exits: HashMap::default(), listing_order: Vec::new() };
        for (id, room) in world.rooms.iter().enumerate() {
            for name in &room.names {
                let first = *atlas.rooms.entry(room_key(&name.text)).or_insert(id);
                if first != id {
                    let fault = duplicate(builder, "a room", &name.text, name.span, world.rooms[first].names[0].span);
                    builder.report(fault.hint("Give one of the two another name or place, or join their blocks."));
                }
            }
        }
        for (index, exit) in world.exits.iter().enumerate() {
            match atlas.exits.entry(exit_key(&exit.names)) {
                Entry::Vacant(free) => _ = free.insert(index),
                Entry::Occupied(taken) => {
                    let first = world.exits[*taken.get()].names.span;
                    let fault = duplicate(builder, "an exit", &exit.names.written(), exit.names.span, first);
                    builder.report(fault.hint("Give one of the two another ID, or join their blocks."));
                }
            }
        }
        atlas.order_lists(builder);
        if !world.is_incomplete {
            atlas.warn_of_missing_items(builder);
        }
        atlas
    }

    pub fn room(&self, name: &str) -> Option<RoomId> {
        self.rooms.get(&room_key(name)).copied()
    }

    /// The room that must exist by this name.
    pub fn required_room(&self, name: &Name, builder: &mut Builder) -> Option<RoomId> {
        let room = self.room(&name.text);
        if room.is_some() {
            // Nothing jumps by this link, but an editor finds the room by it.
            builder.link(&name.text, name.span);
        } else {
            builder.note(name.span, Note::UnknownBlock);
            let message = format!("I can't find a room called `{}`.", name.text);
            let rooms = self.rooms.keys().map(String::as_str).filter(|_| coordinates(&name.text).is_none());
            report_missing(Fault::error(name.span, message), builder, || {
                did_you_mean(&name.text, rooms, &format!("To add that room, write `room({}):`.", name.text))
            });
        }
        room
    }

    pub fn start(&self, builder: &mut Builder) -> RoomId {
        let named = self.world.start_room.as_ref().and_then(|name| self.required_room(name, builder));
        named.or_else(|| self.room("0.0.0")).unwrap_or(0)
    }

    /// The index of the block that an entry of `exits` uses.
    pub fn exit_block(&self, entry: &Names, builder: &mut Builder) -> Option<usize> {
        let id = entry.id.as_ref()?;
        let block = self.exits.get(&entry.key()).or_else(|| self.exits.get(&format!(".{}", fold_case(&id.text))));
        if block.is_none() {
            let written = entry.written();
            let fault = Fault::error(entry.span, format!("There is no exit block for `{written}`."));
            report_missing(fault, builder, || {
                let otherwise = format!("Add `exit({}):`, or leave out the ID for a way that is always open.", id.text);
                let with_name = |key: &String| match key.starts_with('.') {
                    true => [&entry.names[0].text, key.as_str()].concat(),
                    false => key.clone(),
                };
                let known: Vec<String> = self.exits.keys().map(with_name).collect();
                // Any short ID is near any other.
                did_you_mean(&written, known.iter().map(String::as_str).filter(|_| id.text.len() > 2), &otherwise)
            });
        }
        block.copied()
    }

    /// Whether the block is no duplicate, which no entry could use.
    pub fn is_first_of_its_name(&self, index: usize) -> bool {
        self.exits.get(&exit_key(&self.world.exits[index].names)) == Some(&index)
    }

    /// Where an exit with these names leads from a room, unless its block says.
    pub fn destination(&self, from: RoomId, names: &[&'w Name]) -> Destination<'w> {
        if let Some(name) = names.iter().find(|name| self.room(&name.text).is_some()) {
            return Destination::Named(name);
        }
        let language = &self.world.vocabulary.language;
        let beside = self.world.rooms[from].position.and_then(|[x, y, z]| {
            let [east, north, up] = names.iter().find_map(|name| language.direction(&name.text))?;
            self.rooms.get(&spell_coordinates([x.checked_add(east)?, y.checked_add(north)?, z.checked_add(up)?]))
        });
        // A name that is no direction is the likeliest to be a misspelt room.
        let meant = || names.iter().find(|name| language.direction(&name.text).is_none()).unwrap_or(&names[0]);
        beside.map_or_else(|| Destination::Named(meant()), |&room| Destination::Room(room))
    }

    fn order_lists(&mut self, builder: &mut Builder) {
        let circular = |span: Span, what: &str| {
            Fault::error(span, format!("This `items` list depends on itself, through `{what}`."))
                .hint("Keep what it needs to know in a variable, and test that with `equals`.")
        };
        let mut needs: Vec<Vec<(RoomId, &Name)>> = vec![Vec::new(); self.world.rooms.len()];
        for (room, needs) in self.world.rooms.iter().zip(&mut needs) {
            Listed::conditions(&room.items, &mut |condition| match &condition.test {
                Test::Here(_) => builder.report(circular(condition.span, "require_here")),
                Test::In(name, _) => needs.extend(self.room(&name.text).map(|other| (other, name))),
                Test::Carried(_) | Test::Compare(..) => {}
            });
        }
        let (mut is_met, mut is_done) = (vec![false; needs.len()], vec![false; needs.len()]);
        for first in 0..needs.len() {
            let mut path = Vec::from_iter((!std::mem::replace(&mut is_met[first], true)).then_some(first));
            while let Some(&room) = path.last() {
                match needs[room].pop() {
                    Some((other, _)) if !std::mem::replace(&mut is_met[other], true) => path.push(other),
                    Some((other, _)) if is_done[other] => {}
                    Some((_, name)) => builder.report(circular(name.span, &format!("require_location: {}", name.text))),
                    None => {
                        is_done[room] = true;
                        self.listing_order.extend(path.pop());
                    }
                }
            }
        }
    }

    fn warn_of_missing_items(&self, builder: &mut Builder) {
        let (present, missing): (Vec<_>, Vec<_>) =
            self.world.items.iter().partition(|item| item.uses.listed || item.uses.gained || item.uses.dropped);
        let present: Vec<String> = present.iter().map(|item| item.names.written()).collect();
        for item in missing {
            let (Some(span), name) = (item.uses.needed_at, item.names.written()) else { continue };
            let fault = Fault::warning(span, format!("The item `{name}` is never listed, gained or dropped."));
            report_missing(fault, builder, || {
                let otherwise = "Add it to a room's `items`. An item is referred to by its first name and its ID.";
                did_you_mean(&name, present.iter().map(String::as_str), otherwise)
            });
        }
    }
}

/// `name.id`, or `.id` for a block without a name.
fn exit_key(block: &Names) -> String {
    [if block.names.is_empty() { "." } else { "" }, &block.key()].concat()
}

/// The hint searches all names, so it is worked out only if it will be shown.
fn report_missing(fault: Fault, builder: &mut Builder, hint: impl FnOnce() -> String) {
    let hint = if builder.faults.is_full_of(fault.code) { String::new() } else { hint() };
    builder.report(fault.hint(hint));
}

/// The fault of a second definition. `what` has its article.
pub(super) fn duplicate(builder: &Builder, what: &str, name: &str, span: Span, first: Span) -> Fault {
    let file = &builder.story.sources[first.file].shown;
    let elsewhere = if first.file == span.file { String::new() } else { format!(" of `{file}`") };
    let line = builder.line_number(first);
    Fault::error(span, format!("There is already {what} called `{name}`, on line {line}{elsewhere}."))
}

pub(super) fn how_to_define(name: &str) -> String {
    match Language::default().direction(name) {
        Some(_) => format!("Add a room one step that way, or say where it leads, as in `{name}|garden`."),
        None => format!("To add that room, write `room({name}):` on a line of its own."),
    }
}
