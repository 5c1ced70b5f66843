//! Going from node to node.

use foldhash::HashSet;

use super::{Known, Lowering};
use crate::formats::yarn::functions::Builtin;
use crate::formats::yarn::syntax::{Action, Expression, Kind, Target, walk};
use crate::formats::{link, names_a_file};
use crate::source::names::nfc;
use crate::story::{Addr, Binary, Expr, Failing, Op, SwitchId, VarId};

/// A title from the game is compared with up to so many, one by one, since the checker then tries just those.
const MOST_COMPARED: usize = 250;

/// Only a node that a detour may lead to can have anywhere to go back to.
#[derive(Default)]
pub(super) struct Detours {
    targets: HashSet<usize>,
    /// Whether one goes by a name that is worked out, and so may lead anywhere.
    are_computed: bool,
    /// Every title's address, once a jump or a detour has needed it.
    table: Option<SwitchId>,
}

impl Detours {
    pub fn new(known: Known<'_, '_>) -> Self {
        let mut detours = Self::default();
        for node in known.titles.groups.iter().flatten() {
            walk(&node.body, &mut |statement| {
                if let Action::Detour(target) = &statement.action {
                    detours.targets.extend(target.title().and_then(|title| known.titles.find(title)));
                    detours.are_computed |= target.title().is_none();
                }
            });
        }
        detours
    }
}

enum Destination {
    Fixed(Addr),
    /// The variable holds a title. With `true`, the game has a say in it.
    In(VarId, bool),
}

impl<'a> Lowering<'_, 'a> {
    fn may_be_in_a_detour(&self) -> bool {
        self.detours.are_computed || self.detours.targets.contains(&self.title)
    }

    /// Ends the node.
    pub(super) fn leave(&mut self) {
        self.count_own_visit();
        self.count_titles_visit();
        self.go_back();
    }

    pub(super) fn go_back(&mut self) {
        if self.may_be_in_a_detour() {
            self.builder.emit(Op::Return);
        }
        self.builder.emit(Op::End);
    }

    /// Ends the node, and each that has made a detour to come here.
    pub(super) fn abandon(&mut self) {
        self.count_own_visit();
        self.count_titles_visit();
        if self.may_be_in_a_detour() {
            self.count_waiting_nodes();
            self.builder.emit(Op::Unwind { visits_too: false });
        }
    }

    pub(super) fn jump(&mut self, target: &Target<'a>) {
        let destination = self.destination(target);
        self.abandon();
        match destination {
            Destination::Fixed(to) => self.builder.emit(Op::Jump(to)),
            Destination::In(title, is_the_games) => self.switch(title, is_the_games),
        }
    }

    pub(super) fn detour(&mut self, target: &Target<'a>) {
        let destination = self.destination(target);
        self.add_waiting(1);
        match (destination, target) {
            (Destination::Fixed(to), Target::Named(name)) if names_a_file(name) => self.builder.emit(Op::Visit(to)),
            (Destination::Fixed(to), _) => self.builder.emit(Op::Call(to)),
            (Destination::In(title, is_the_games), _) => {
                let (switch, after) = (self.builder.label(), self.builder.label());
                self.builder.emit(Op::Call(switch));
                self.builder.emit(Op::Jump(after));
                self.builder.place(switch);
                self.switch(title, is_the_games);
                self.builder.place(after);
            }
        }
        self.add_waiting(-1);
    }

    fn destination(&mut self, target: &Target<'a>) -> Destination {
        let written = match target {
            Target::Named(name) => return Destination::Fixed(link(self.node.source, self.builder, name)),
            Target::Computed(title) => title,
        };
        let (span, title) = (written.root().span, self.expression(written));
        let Expr::Constant(title) = self.builder.story[title].clone() else {
            return Destination::In(self.stored(title), self.comes_from_the_game(written));
        };
        let title = title.to_string();
        Destination::Fixed(self.builder.link(&title, self.within_quotes(span, &title).unwrap_or(span)))
    }

    fn comes_from_the_game(&mut self, value: &Expression<'a>) -> bool {
        value.0.iter().any(|term| match term.kind {
            Kind::Call(name, _) => Builtin::named(name).is_none(),
            Kind::Variable(name) if self.known.declarations.smart(name).is_none() => {
                !self.known.typed.own_variables.contains(&self.variable(name))
            }
            _ => false,
        })
    }

    fn switch(&mut self, title: VarId, is_the_games: bool) {
        let titles = self.known.titles.groups.iter().map(|group| nfc(group[0].title)).zip(self.starts.iter().copied());
        if is_the_games {
            self.builder.story.trusting.push(self.builder.at);
        }
        if is_the_games && self.starts.len() <= MOST_COMPARED {
            for (name, start) in titles {
                let (given, name) = (self.builder.read(title), self.builder.constant(&*name));
                let is_another = self.builder.binary(Binary::NotEqual, given, name);
                self.builder.emit(Op::JumpUnless(is_another, start));
            }
        } else {
            let table = *self.detours.table.get_or_insert_with(|| {
                let table = titles.map(|(name, start)| (self.builder.name(&name), start)).collect();
                self.builder.story.switches.push(table)
            });
            self.builder.emit(Op::Switch(title, table));
        }
        let message = self.builder.str("No node has the title that this works out to.");
        let hint = self.builder.str("Look at where that text is set. It must be spelt just as a node's title is.");
        let failure = self.builder.story.failures.push(Failing { message, hint });
        self.builder.emit(Op::Fail(failure));
    }
}
