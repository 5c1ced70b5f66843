//! Diverts, tunnels and threads.

use super::calls::Arguments;
use super::text::Known;
use super::{Doors, Lowering};
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{Divert, DivertKind, PlaceId, PlaceKind};
use crate::story::{Addr, BlockKind, ExprId, Op, VarId};

impl<'a> Lowering<'a> {
    pub(super) fn divert(&mut self, divert: &'a Divert) {
        let meaning = divert.target.map(|target| self.meaning(target));
        if matches!(divert.kind, DivertKind::Plain | DivertKind::Onwards) {
            self.flow.diverts += 1;
        }
        match (divert.kind, meaning) {
            (DivertKind::Onwards, None) => {
                if self.is_in_function() {
                    self.error(divert.span, "A function can't end with `->->`.", "Leave it with `~ return`.");
                }
                self.emit(Op::Return);
                self.fail_outside_tunnel();
            }
            (_, Some(Meaning::End | Meaning::Unknown)) => self.emit(Op::End),
            (DivertKind::Thread, Some(Meaning::Done)) => {}
            (_, Some(Meaning::Done) | None) => {
                self.ask(None);
                self.emit(Op::End);
            }
            (kind, Some(Meaning::Link)) => self.link(kind, divert),
            (kind, Some(Meaning::Place(place))) => self.divert_to(kind, place, divert),
            (kind, Some(variable)) => {
                let values = self.values(&divert.arguments);
                let target = self.named(variable);
                self.builder.at = divert.span;
                let target = self.stage_for_switch(target, &values);
                self.by_way_of(kind, |this| this.switch(target, values.len(), false));
            }
        }
        self.output = Known::Nothing;
    }

    fn fail_outside_tunnel(&mut self) {
        self.fail(
            "This `->->` has no tunnel to go back from.",
            "Come here with `-> name ->`, or end with a divert that names where to go.",
        );
    }

    /// Another file's ending comes back here after a tunnel's arrows, and otherwise ends the story.
    fn link(&mut self, kind: DivertKind, divert: &Divert) {
        let Some(path) = divert.target.map(|target| self.script.references[target].path) else { return };
        if kind == DivertKind::Thread || !divert.arguments.is_empty() {
            self.error(path, "A link to another file can't be a thread or take arguments.", "Use a variable instead.");
        }
        self.line_break();
        let to = self.builder.link_to_file(self.text(path), path);
        self.emit(if kind == DivertKind::Tunnel { Op::Visit(to) } else { Op::Jump(to) });
    }

    fn divert_to(&mut self, kind: DivertKind, place: PlaceId, divert: &'a Divert) {
        let Arguments { doors, mut values, returned } = self.arguments(place, &divert.arguments);
        self.builder.at = divert.span;
        let overwrites_own = place == self.flow.place && values.len() > usize::from(kind == DivertKind::Plain);
        if kind == DivertKind::Onwards || overwrites_own {
            self.stage(&mut values);
            return self.by_way_of(kind, |this| {
                this.pass(&values);
                this.emit(Op::Jump(doors[usize::from(kind == DivertKind::Onwards)]));
            });
        }
        self.pass(&values);
        let door = self.arrive(place, doors);
        self.transfer(kind, door);
        if kind != DivertKind::Plain {
            returned.into_iter().for_each(|(own, parameter)| self.copy(own, parameter));
        }
    }

    /// Counts what the place's doors do not, and gives the door for the rest.
    pub(super) fn arrive(&mut self, place: PlaceId, doors: Doors) -> Addr {
        if self.script.places[place].kind == PlaceKind::Label {
            self.flows_entered(place).for_each(|flow| self.count(flow));
            return doors[0];
        }
        doors[self.flows_entered(place).count()]
    }

    fn transfer(&mut self, kind: DivertKind, to: Addr) {
        match kind {
            DivertKind::Plain => self.emit(Op::Jump(to)),
            DivertKind::Thread => self.emit(Op::Fork(to, self.flow.locals)),
            DivertKind::Onwards => self.emit(Op::ReturnTo(to)),
            DivertKind::Tunnel => self.call(to, !self.builder.story[self.flow.locals].is_empty()),
        }
    }

    /// Goes by way of some instructions that run in the new frame, and that do not fall through.
    fn by_way_of(&mut self, kind: DivertKind, lower: impl FnOnce(&mut Self)) {
        if kind == DivertKind::Plain {
            return lower(self);
        }
        let (way, after) = (self.builder.label(), self.builder.label());
        self.transfer(kind, way);
        if kind == DivertKind::Onwards {
            self.fail_outside_tunnel();
        }
        self.go_on_at(after);
        self.open(way);
        lower(self);
        self.rejoin(after);
    }

    /// Puts the arguments where the [dispatchers](Self::dispatchers) look for them, and the target after them.
    pub(super) fn stage_for_switch(&mut self, target: ExprId, values: &[ExprId]) -> VarId {
        for (index, &value) in values.iter().chain([&target]).enumerate() {
            let temporary = self.builder.temporary(index);
            self.emit(Op::Set(temporary, value));
        }
        self.builder.temporary(values.len())
    }

    pub(super) fn switch(&mut self, target: VarId, arguments: usize, is_call: bool) {
        let switches = &mut self.builder.story.switches;
        let table =
            *self.made.switches.entry((arguments, is_call)).or_insert_with(|| switches.push(Default::default()));
        self.emit(Op::Switch(target, table));
        match is_call {
            true => self.fail(
                "This variable holds no function that takes these arguments.",
                "Set it to one, as in `~ action = -> my_function`.",
            ),
            false => self.fail(
                "This variable holds no knot, stitch or label that takes these arguments.",
                "Set it to one, as in `~ next = -> my_knot`. Without the arrow, the name is a count of visits.",
            ),
        }
    }

    /// The way into each place that a variable may hold. As in ink, one that needs fewer arguments takes the last.
    pub(super) fn dispatchers(&mut self) {
        let mut tables: Vec<_> = self.made.switches.drain().collect();
        tables.sort_unstable();
        let values: Vec<_> = (0..self.places.len()).filter(|&place| self.survey.places[place].is_a_value).collect();
        if !tables.is_empty() && !values.is_empty() {
            self.builder.block("(divert targets)", self.main.range(0, 0), BlockKind::Hidden);
        }
        for ((arguments, is_call), table) in tables {
            for &id in &values {
                let place = &self.script.places[id];
                if place.parameters.len() <= arguments && is_call == (place.kind == PlaceKind::Function) {
                    let (name, way) = (self.name_of(id), self.builder.here());
                    self.builder.story.switches[table].insert(name, way);
                    self.dispatch(id, arguments);
                }
            }
        }
    }

    fn dispatch(&mut self, id: PlaceId, arguments: usize) {
        let place = &self.script.places[id];
        self.builder.at = place.name;
        for (parameter, index) in place.parameters.clone().zip(arguments - place.parameters.len()..) {
            let temporary = self.builder.temporary(index);
            self.copy(self.locals[parameter].slot, temporary);
        }
        let door = self.places[id].doors[1];
        if place.kind != PlaceKind::Function {
            return self.emit(Op::Jump(door));
        }
        self.emit(Op::Call(door));
        let (result, value) = (self.shared_local("result"), self.result_of(id));
        self.emit(Op::Set(result, value));
        self.emit(Op::Return);
        self.emit(Op::End);
    }
}
