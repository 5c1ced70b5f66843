//! The start of play, each room's block, and the exits that lead from it.

use super::Lowering;
use super::phrasebook::List;
use crate::formats::tagd::atlas::{Destination, RoomId};
use crate::formats::tagd::syntax::{Name, Names, Room, coordinates, spell_coordinates};
use crate::source::Fault;
use crate::story::{Addr, BlockId, BlockKind, Expr, ExprId, Holder, Note, Op, Pair, ThingId, Value, Way};

/// An entry of a room's `exits`.
pub(super) struct Exit<'a> {
    pub room: RoomId,
    /// The entry's own, and then its block's.
    pub names: Vec<&'a Name>,
    pub is_listed: ExprId,
    /// Tries it, and moves the player if it is open.
    pub code: Addr,
}

struct ExitBlock {
    code: Addr,
    new_location: Option<Addr>,
    is_used: bool,
}

/// What the code of every room needs.
struct Shared {
    exit_blocks: Vec<ExitBlock>,
    /// Held by the rooms whose `first_enter` has been shown.
    first_enter: ThingId,
    /// What comes before the first room is shown, if there is anything.
    opening: Option<Addr>,
}

pub(super) fn block_name(room: &Room) -> String {
    coordinates(&room.name().text).map_or_else(|| room.name().text.clone(), spell_coordinates)
}

impl<'a> Lowering<'a> {
    pub fn rooms(&mut self) -> Vec<Exit<'a>> {
        let world = self.world;
        let start = self.atlas.start(self.builder);
        let mut exit_blocks = Vec::new();
        for exit in &world.exits {
            let new_location = exit.new_location.as_ref().map(|room| self.builder.link(&room.text, room.span));
            exit_blocks.push(ExitBlock { code: self.exit(exit), new_location, is_used: false });
        }
        let (opening, titled_start) = self.opening(start);
        let shown = self.builder.story.groups.push("shown");
        let mut shared = Shared { exit_blocks, first_enter: self.thing(shown, "first_enter"), opening };
        let mut exits = Vec::new();
        let blocks: Vec<_> = (0..world.rooms.len()).map(|room| self.room(room, &mut shared, &mut exits)).collect();
        self.builder.unit().start = titled_start.or(blocks.get(start).copied());

        for (index, exit) in world.exits.iter().enumerate().filter(|(index, _)| !shared.exit_blocks[*index].is_used) {
            let Names { names, span, .. } = &exit.names;
            let (written, direction) = (exit.names.written(), if names.is_empty() { "north." } else { "" });
            let fault = Fault::warning(*span, format!("No room lists the exit `{written}`."))
                .hides(*span, format!("no room lists the exit `{written}`"));
            if !world.is_incomplete && self.atlas.is_first_of_its_name(index) {
                self.builder.report(fault.hint(format!("Use it in a room, as in `exits: {direction}{written}`.")));
            }
        }
        exits
    }

    /// The main file's title opens the story in any room. Another file's is shown only by a link to where it starts,
    /// which is then a block of its own.
    fn opening(&mut self, start: RoomId) -> (Option<Addr>, Option<BlockId>) {
        let (is_main, has_title) = (self.builder.story.units.len() == 1, self.has_title_or_author());
        let drawn = std::mem::take(&mut self.variables.drawn_at_start);
        let has_opening = !drawn.is_empty() || (is_main && has_title);
        let start = self.rooms.get(start).map_or(self.prompt, |room| room.1);

        self.hidden_block("(look)", self.origin);
        self.builder.place(self.look);
        self.switch(self.room, self.rooms.clone());
        // A save may name a room that is gone.
        self.builder.emit(Op::Jump(start));

        let opening = self.builder.here();
        for (variable, copied) in drawn {
            (self.builder.at, self.temporaries) = (copied.span, 0);
            let value = self.read(copied);
            self.builder.emit(Op::Set(variable, value));
        }
        if is_main {
            self.title_and_byline();
        }
        self.builder.emit(Op::Jump(self.look));

        let titled_start = (has_title && !is_main).then(|| {
            let block = self.hidden_block("(start)", self.origin);
            self.builder.emit(Op::Unwind { visits_too: true });
            let is_first_time = self.is_yet_to_enter();
            self.only_if(is_first_time, |this| {
                this.title_and_byline();
                // With no room yet, looking leads to the first.
                this.builder.emit(Op::Jump(opening));
            });
            self.builder.emit(Op::Jump(start));
            block
        });
        (has_opening.then_some(opening), titled_start)
    }

    fn is_yet_to_enter(&mut self) -> ExprId {
        let room = self.builder.read(self.room);
        self.not(room)
    }

    fn room(&mut self, id: RoomId, shared: &mut Shared, exits: &mut Vec<Exit<'a>>) -> BlockId {
        let room = &self.world.rooms[id];
        let name = block_name(room);
        let block = self.builder.block(&name, room.name().span, BlockKind::Room { position: room.position });
        for name in &room.names {
            // The atlas has reported any name that is taken.
            _ = self.builder.name_block(&name.text, block);
            self.builder.note(name.span, Note::Alias(block));
        }
        let (arrival, spelt) = (self.rooms[id].1, self.builder.story[self.rooms[id].0].clone());
        let spelt = self.builder.constant(Value::String(spelt));
        self.builder.place(arrival);
        self.builder.emit(Op::Set(self.room, spelt));
        if let Some(text) = &room.first_enter {
            let entered = Pair { holder: Holder::Named(self.rooms[id].0), thing: shared.first_enter };
            let was_entered = self.builder.expr(Expr::Has(entered));
            let is_new = self.not(was_entered);
            self.only_if(is_new, |this| {
                this.builder.emit(Op::Put(entered));
                this.print(text, false);
                this.builder.emit(Op::Jump(this.prompt));
            });
        }
        self.print(&room.description, false);
        self.builder.emit(Op::Jump(self.prompt));

        self.builder.at = room.name().span;
        self.builder.story.blocks[block].entry = self.builder.here();
        self.builder.emit(Op::Unwind { visits_too: true });
        if let Some(opening) = shared.opening {
            let is_first_time = self.is_yet_to_enter();
            self.only_if(is_first_time, |this| {
                this.builder.emit(Op::Set(this.room, spelt));
                this.builder.emit(Op::Jump(opening));
            });
        }
        self.builder.emit(Op::Jump(arrival));

        for (entry, is_listed) in self.entries(&room.exits, (List::Exits, id)) {
            let (names, code) = self.way(id, block, entry, &mut shared.exit_blocks);
            exits.push(Exit { room: id, names, is_listed, code });
        }
        block
    }

    fn way(
        &mut self,
        room: RoomId,
        from: BlockId,
        entry: &'a Names,
        blocks: &mut [ExitBlock],
    ) -> (Vec<&'a Name>, Addr) {
        self.builder.at = entry.span;
        let (code, mut names) = (self.builder.here(), Vec::from_iter(&entry.names));
        self.spend_turn();
        let block = self.atlas.exit_block(entry, self.builder);
        if let Some(index) = block {
            blocks[index].is_used = true;
            let more = &self.world.exits[index].names.names;
            if self.allows_phrases(more.len(), entry.span) {
                names.extend(more);
            }
            self.builder.emit(Op::Call(blocks[index].code));
        }
        let to = match block.and_then(|index| blocks[index].new_location) {
            Some(new_location) => new_location,
            // The missing block is an error already, and might have said where this leads.
            None if block.is_none() && entry.id.is_some() => self.prompt,
            None => match self.atlas.destination(room, &names) {
                Destination::Named(name) if self.world.is_incomplete && self.atlas.room(&name.text).is_none() => {
                    self.prompt
                }
                Destination::Named(name) => self.builder.link(&name.text, name.span),
                Destination::Room(to) => self.rooms[to].1,
            },
        };
        self.builder.emit(Op::Jump(to));
        let name = self.builder.str(&entry.names[0].spoken());
        self.builder.story.ways.push(Way { from, to, name });
        (names, code)
    }
}
