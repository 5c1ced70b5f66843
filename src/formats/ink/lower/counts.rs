//! How often places have been visited, and how many turns ago.
//!
//! A knot or a stitch is counted when play comes into it from outside, and a label whenever play passes it.
//! As in ink, a divert by a variable or by `->->` counts its target from anywhere, and nothing around it.

use foldhash::HashMap;

use super::Lowering;
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{Choice, Expression, ExpressionKind, PlaceId, TOP};
use crate::story::{Binary, BlockKind, Expr, ExprId, NameId, Op, Scope, Tally, Value, VarId};

pub(super) type Table = Box<HashMap<NameId, ExprId>>;

#[derive(Clone, Copy)]
pub(super) enum Count {
    Visits,
    Age,
}

impl<'a> Lowering<'a> {
    pub(super) fn count(&mut self, place: PlaceId) {
        let super::Place { visits, age, .. } = self.places[place];
        visits.into_iter().for_each(|visits| self.count_up(visits));
        age.into_iter().for_each(|age| self.set(age, 0));
    }

    /// An edit may put a label on what a player has already passed.
    pub(super) fn tally_label(&mut self, label: PlaceId, choice: Option<&Choice>) {
        let (Some(visits), facts) = (self.places[label].visits, &self.survey.places[label]) else { return };
        let is_read = facts.is_counted || facts.is_timed;
        let within = self.places[self.flow.place].visits.filter(|_| !self.is_in_function());
        let option = choice.map(|choice| (self.flow.block, choice.span));
        self.builder.story.tallies.push(Tally { within, option, ..Tally::new(visits, self.main.id, is_read) });
    }

    fn count_up(&mut self, variable: VarId) {
        let (before, one) = (self.builder.read(variable), self.builder.constant(1));
        let after = self.builder.binary(Binary::Add, before, one);
        self.emit(Op::Set(variable, after));
    }

    /// The place's flow and that flow's knot, unless the flow that is being lowered lies in them.
    pub(super) fn flows_entered(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + use<'a> {
        let (script, from) = (self.script, self.flow.place);
        script
            .outwards(script.flow_of(place))
            .take_while(move |&flow| flow != from && flow != script.places[from].parent)
    }

    pub(super) fn name_of(&mut self, place: PlaceId) -> NameId {
        self.builder.name(&self.survey.names.path_of(place))
    }

    pub(super) fn turns(&mut self) -> VarId {
        self.own_variable(TOP, &["turns"], Scope::Hidden, 0)
    }

    /// The routine that every pick of the player calls.
    pub(super) fn count_turns(&mut self) {
        let Some(routine) = self.next_turn else { return };
        self.builder.block("(turns)", self.main.range(0, 0), BlockKind::Hidden);
        self.open(routine);
        if self.survey.reads_turns {
            let turns = self.turns();
            self.count_up(turns);
            self.builder.story.tallies.push(Tally::new(turns, self.main.id, true));
        }
        for age in self.places.iter().filter_map(|place| place.age).collect::<Vec<_>>() {
            let (turns, none) = (self.builder.read(age), self.builder.constant(0));
            let is_visited = self.builder.binary(Binary::GreaterOrEqual, turns, none);
            // One instruction and no branch, so that an age which nothing will ask for is dead to the checker.
            let one = self.builder.constant(1);
            let older = self.builder.binary(Binary::Add, turns, one);
            let aged = self.builder.expr(Expr::If(is_visited, older, turns));
            self.emit(Op::Set(age, aged));
        }
        self.emit(Op::Return);
        self.emit(Op::End);
    }

    pub(super) fn count_of(&mut self, place: PlaceId, count: Count) -> ExprId {
        match (count, self.places[place]) {
            (Count::Visits, super::Place { visits: Some(variable), .. })
            | (Count::Age, super::Place { age: Some(variable), .. }) => self.builder.read(variable),
            _ => self.unvisited(count),
        }
    }

    fn unvisited(&mut self, count: Count) -> ExprId {
        self.builder.constant(if matches!(count, Count::Visits) { 0 } else { -1 })
    }

    /// `READ_COUNT` or `TURNS_SINCE`.
    pub(super) fn count_of_target(&mut self, target: &'a Expression, count: Count) -> ExprId {
        if let ExpressionKind::Target(name) | ExpressionKind::Name(name) = target.kind
            && let Meaning::Place(place) = self.meaning(name)
        {
            if matches!(target.kind, ExpressionKind::Name(_)) {
                let hint = format!("Write `-> {}`: without the arrow, it is a number.", self.text(target.span));
                self.error(target.span, "This needs a divert target.", hint);
            }
            return self.count_of(place, count);
        }
        let value = self.value(target);
        let (mut table, unvisited) = (self.made.counts[count as usize].take(), self.unvisited(count));
        let cases = table.get_or_insert_with(|| {
            let targets = (0..self.places.len()).filter(|&place| self.survey.places[place].is_a_value);
            let targets: Vec<_> = targets.collect();
            Box::new(targets.into_iter().map(|place| (self.name_of(place), self.count_of(place, count))).collect())
        });
        let found = match self.builder.story[value] {
            Expr::Constant(ref name @ Value::Target(_)) => cases.get(&self.builder.story.name_of(name)).copied(),
            Expr::Variable(variable) => Some(self.builder.expr(Expr::Case(variable, cases.clone(), unvisited))),
            _ => None,
        };
        self.made.counts[count as usize] = table;
        found.unwrap_or(unvisited)
    }
}
