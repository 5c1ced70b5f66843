//! Going from node to node.

use foldhash::HashSet;

use super::{Known, Lowering};
use crate::formats::yarn::syntax::{Action, Target, walk};
use crate::formats::{link, names_a_file};
use crate::source::names::nfc;
use crate::story::{Addr, Expr, Failing, Op, SwitchId, VarId};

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
    /// The variable holds a title.
    In(VarId),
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
            Destination::In(title) => self.switch(title),
        }
    }

    pub(super) fn detour(&mut self, target: &Target<'a>) {
        let destination = self.destination(target);
        self.add_waiting(1);
        match (destination, target) {
            (Destination::Fixed(to), Target::Named(name)) if names_a_file(name) => self.builder.emit(Op::Visit(to)),
            (Destination::Fixed(to), _) => self.builder.emit(Op::Call(to)),
            (Destination::In(title), _) => {
                let (switch, after) = (self.builder.label(), self.builder.label());
                self.builder.emit(Op::Call(switch));
                self.builder.emit(Op::Jump(after));
                self.builder.place(switch);
                self.switch(title);
                self.builder.place(after);
            }
        }
        self.add_waiting(-1);
    }

    fn destination(&mut self, target: &Target<'a>) -> Destination {
        let (span, title) = match target {
            Target::Named(name) => return Destination::Fixed(link(self.node.source, self.builder, name)),
            Target::Computed(title) => (title.root().span, self.expression(title)),
        };
        let Expr::Constant(title) = self.builder.story[title].clone() else {
            return Destination::In(self.stored(title));
        };
        let title = title.to_string();
        Destination::Fixed(self.builder.link(&title, self.within_quotes(span, &title).unwrap_or(span)))
    }

    fn switch(&mut self, title: VarId) {
        let table = self.detours.table.unwrap_or_else(|| self.builder.story.switches.push(Default::default()));
        self.detours.table = Some(table);
        self.builder.emit(Op::Switch(title, table));
        let message = self.builder.str("No node has the title that this works out to.");
        let hint = self.builder.str("Look at where that text is set. It must be spelt just as a node's title is.");
        let failure = self.builder.story.failures.push(Failing { message, hint });
        self.builder.emit(Op::Fail(failure));
    }

    /// Once every title has its block.
    pub(super) fn fill_table(&mut self) {
        let Some(table) = self.detours.table else { return };
        for (title, group) in self.known.titles.groups.iter().enumerate() {
            let (name, start) = (self.builder.name(&nfc(group[0].title)), self.builder.story[self.block(title)].start);
            self.builder.story.switches[table].insert(name, start);
        }
    }
}
