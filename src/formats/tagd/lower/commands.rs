//! The steps by which a command is answered. Their phrases are added in order, and the first that applies answers.

use super::Lowering;
use super::phrasebook::{Group, Groups, List, Table, group};
use super::rooms::Exit;
use crate::formats::tagd::language::{Language, Verb};
use crate::formats::tagd::vocabulary::Message;
use crate::source::Fault;
use crate::story::{Addr, CommandsId, Op, Suggests};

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
        self.finish_phrasebook()
    }

    pub fn language(&self) -> &'a Language {
        &self.world.vocabulary.language
    }

    pub fn message(&self, message: Message) -> Addr {
        self.messages.label(message)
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
            let phrase = self.add_consulting(List::Exits, normal, &sample, span, is_listed, code);
            self.suggest(phrase, Suggests::Exit, is_offered);
        }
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
                    let reason = format!("`{}` is a built-in command", name.text);
                    self.builder.report(Fault::warning(name.span, message).hint(hint).hides(name.span, reason));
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
            let guard =
                guards.filter(|_| !self.phrasebook.may_fail(List::Items)).map_or(self.yes, |guards| self.any(guards));
            self.add(Table::Whole, normal.clone(), &sample, span, guard, code);
            self.phrasebook.go_on_from(fallback, normal);
        }
    }

    /// The stock answers to whatever the world has no use for.
    fn refusals(&mut self) {
        let language = self.language();
        for (verb, message) in [(Verb::Go, Message::GoWhere), (Verb::Take, Message::TakeWhat)] {
            self.add(Table::Whole, verb.token(), language.spelling(verb), self.origin, self.yes, self.message(message));
        }
        self.item_refusals();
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
}
