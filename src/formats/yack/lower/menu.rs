//! Menus. The machine knows no slots, so a menu is as plain as its lines allow: usually an `Offer` for each choice
//! and an `Ask`. Temporaries are added only for slots that are contested, a limit that may bite, or a changed order.

use super::Lowering;
use super::conditions::Marking;
use super::flow::{Flow, Step};
use crate::formats::yack::code::parse::expression;
use crate::formats::yack::outline::DEFAULT_LIMIT;
use crate::formats::yack::syntax::{Action, Condition, Statement, Target, Text};
use crate::source::Span;
use crate::story::{Addr, Binary, Choice, ChoiceId, Expr, ExprId, Matching, Menu, Op, Pair, Value, VarId};

/// A choice remembers the marks of no more of the `if` lines around it, so that deep nesting takes no quadratic memory.
const MOST_ENCLOSING_MARKS: usize = 8;

/// A choice line.
struct Candidate<'s, 'a> {
    statement: &'s Statement<'a>,
    slot: u64,
    text: Text<'a>,
    target: Target<'a>,
    marks: Vec<Marking>,
    /// The marks of the `if` lines that were passed to offer it.
    enclosing: Vec<Pair>,
    /// Where picking it leads first.
    picked: Addr,
    is_silent: bool,
}

/// What a menu needs besides `Offer` and `Ask`.
#[derive(Default)]
struct Plan {
    /// The lines at which execution may come into it.
    entrances: Vec<usize>,
    /// Which entrance it was, if there are several. A save collects its menu anew from the same one.
    entrance: Option<VarId>,
    /// Whether options are offered only once all slots are settled.
    is_deferred: bool,
    is_limited: bool,
    /// Sorted. Each holds the number, from 1, of the candidate that took it.
    slots: Vec<(u64, VarId)>,
}

impl Plan {
    fn slot(&self, slot: u64) -> Option<VarId> {
        self.slots.binary_search_by_key(&slot, |&(slot, _)| slot).ok().map(|index| self.slots[index].1)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn menu(&mut self, flow: &mut Flow<'_, 'a>, first: usize) {
        let lines: Vec<usize> = flow.menu_lines(first).collect();
        let mut exits: Vec<usize> =
            lines.iter().flat_map(|&line| flow.ways(line)).filter(|&to| !flow.is_in_menu(to)).collect();
        exits.sort_unstable();
        exits.dedup();
        for &line in lines.iter().chain(&exits) {
            flow.set_within(line, self.builder.label());
        }
        let mut spans = lines.iter().filter_map(|&line| flow.statement(line)).map(|line| self.source.span(line.whole));
        let at = spans.next().unwrap_or(self.builder.at);
        let span = at.to(spans.next_back().unwrap_or(at));
        let (before, first_choice) = (self.temporaries, self.builder.story.choices.next_id());

        self.builder.at = at;
        let plan = self.plan(flow, &lines);
        self.enter(flow, &plan);
        let mut candidates = self.collect(flow, &lines, exits[0], &plan);

        self.builder.at = at;
        if let Some(filled) = self.filled.filter(|_| plan.is_deferred) {
            let (present, any) = (self.builder.label(), self.builder.read(filled));
            for &exit in &exits {
                self.builder.place(flow.within(exit));
                self.builder.emit(Op::JumpUnless(any, flow.arrival(exit)));
                self.builder.emit(Op::Jump(present));
            }
            self.builder.place(present);
            self.offer_winners(&mut candidates, &plan);
            self.builder.at = at;
        }
        for (number, &entrance) in plan.entrances.iter().enumerate() {
            let ask = self.ask(first_choice, flow.arrival(entrance), span);
            if let Some(entrance) = plan.entrance {
                let came_this_way = self.holds(entrance, number);
                self.only_if(came_this_way, |this| this.builder.emit(ask));
            } else if plan.is_deferred {
                self.builder.emit(ask);
            } else {
                for &exit in &exits {
                    self.builder.place(flow.within(exit));
                    self.builder.emit(ask);
                    self.builder.emit(Op::Jump(flow.arrival(exit)));
                }
            }
        }
        (self.temporaries, self.filled) = (before, None);
        candidates.iter().for_each(|candidate| self.picked(candidate));
    }

    /// Whether the stretch is only choices that can each be offered as it comes, as in most menus.
    pub(super) fn is_plain_menu(&self, steps: &[Step<'a>]) -> bool {
        let counts =
            |condition: &Condition<'_>| matches!(condition, Condition::Code(code) if code.contains("yackChoices"));
        let mut highest = None;
        steps.len() as u64 <= self.lowest_limit()
            && steps.iter().all(|step| {
                let Step::Statement { statement, .. } = step else { return false };
                let Action::Choice { slot, text, .. } = statement.action else { return false };
                highest.replace(slot) < Some(slot) && !text.is_code() && !statement.conditions.iter().any(counts)
            })
    }

    /// Gives the instructions that [`Lowering::menu`] would, without working out a [`Flow`].
    pub(super) fn plain_menu(&mut self, steps: &[Step<'a>]) {
        let (collect, first) = (self.builder.here(), self.builder.story.choices.next_id());
        let mut candidates = Vec::with_capacity(steps.len());
        for step in steps {
            let passed_over = self.builder.label();
            if let Some(mut candidate) = self.candidate(step, passed_over) {
                self.take_slot(&mut candidate, 0, &Plan::default(), passed_over);
                candidates.push(candidate);
            }
            self.builder.place(passed_over);
        }
        let (Some(top), Some(bottom)) = (candidates.first(), candidates.last()) else { return };
        self.builder.at = self.source.span(top.statement.whole);
        let span = self.builder.at.to(self.source.span(bottom.statement.whole));
        let (ask, after) = (self.ask(first, collect, span), self.builder.label());
        self.builder.emit(ask);
        self.builder.emit(Op::Jump(after));
        candidates.iter().for_each(|candidate| self.picked(candidate));
        self.builder.place(after);
    }

    fn ask(&mut self, first: ChoiceId, collect: Addr, span: Span) -> Op {
        let choices = first..self.builder.story.choices.next_id();
        let menu = Menu { choices, is_open: false, matching: Matching::WholeText, otherwise: None, collect, span };
        Op::Ask(self.builder.story.menus.push(menu))
    }

    fn lowest_limit(&self) -> u64 {
        self.sure_limit.unwrap_or(self.outline.lowest_limit.unwrap_or(DEFAULT_LIMIT).min(DEFAULT_LIMIT))
    }

    /// Tests the conditions of the step, if it is a choice.
    fn candidate<'s>(&mut self, step: &'s Step<'a>, passed_over: Addr) -> Option<Candidate<'s, 'a>> {
        let Step::Statement { statement, in_init } = step else { return None };
        let Action::Choice { slot, text, target } = statement.action else { return None };
        self.builder.at = self.source.span(statement.written);
        self.stop_init(*in_init);
        let marks = self.conditions(statement, None, passed_over);
        let picked = self.builder.label();
        Some(Candidate { statement, slot, text, target, marks, enclosing: Vec::new(), picked, is_silent: false })
    }

    fn plan(&mut self, flow: &Flow<'_, 'a>, lines: &[usize]) -> Plan {
        let statements = || lines.iter().filter_map(|&line| flow.statement(line));
        let computed = || {
            statements().filter_map(|statement| match statement.action {
                Action::Choice { text, .. } if text.is_code() => Some(text.words()),
                _ => None,
            })
        };
        let tests = || {
            statements().flat_map(|statement| &statement.conditions).filter_map(|condition| match condition {
                Condition::Code(code) => Some(*code),
                _ => None,
            })
        };
        let is_pure =
            |code: &str| !self.options.host_runs_all_code && expression(code).is_ok_and(|term| term.is_pure());
        let texts_must_wait =
            computed().next().is_some() && !(computed().all(|text| is_pure(&text[1..])) && tests().all(is_pure));

        let slots = || lines.iter().filter_map(|&line| Some((flow.slot(line)?, flow.highest_slot(line))));
        let entrances: Vec<usize> = lines.iter().copied().filter(|&line| flow.is_entrance(line)).collect();
        let is_deferred = entrances.len() > 1 || texts_must_wait || slots().any(|(slot, before)| before > Some(slot));
        let distinct = |wanted: &dyn Fn(u64, Option<u64>) -> bool| {
            let mut found: Vec<u64> = slots().filter(|slot| wanted(slot.0, slot.1)).map(|slot| slot.0).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let lowest_limit = self.lowest_limit();
        let is_limited = lines.len() as u64 > lowest_limit && distinct(&|_, _| true).len() as u64 > lowest_limit;
        let is_counted = is_deferred || is_limited || tests().any(|code| code.contains("yackChoices"));
        self.filled = is_counted.then(|| self.temporary());
        let contested = distinct(&|slot, before| is_deferred || before == Some(slot));
        Plan {
            entrance: (entrances.len() > 1).then(|| self.temporary()),
            slots: contested.into_iter().map(|slot| (slot, self.temporary())).collect(),
            entrances,
            is_deferred,
            is_limited,
        }
    }

    /// Empties the slots, and goes on at the line that execution came to.
    fn enter(&mut self, flow: &Flow<'_, 'a>, plan: &Plan) {
        if plan.entrance.is_some() {
            let empty = self.builder.label();
            for (number, &line) in plan.entrances.iter().enumerate() {
                self.builder.place(flow.arrival(line));
                self.set(plan.entrance, number as i64);
                self.builder.emit(Op::Jump(empty));
            }
            self.builder.place(empty);
        }
        self.set(self.filled, 0);
        plan.slots.iter().for_each(|&(_, slot)| self.set(Some(slot), Value::Null));
        let Some(entrance) = plan.entrance else { return };
        for (number, &line) in plan.entrances.iter().enumerate().skip(1) {
            let came_this_way = self.holds(entrance, number);
            self.only_if(came_this_way, |this| this.builder.emit(Op::Jump(flow.within(line))));
        }
    }

    /// The menu's own lines. The last of them falls through to `first_exit`, if that is where it leads.
    fn collect<'s>(
        &mut self,
        flow: &Flow<'s, 'a>,
        lines: &[usize],
        first_exit: usize,
        plan: &Plan,
    ) -> Vec<Candidate<'s, 'a>> {
        let (mut candidates, mut enclosing) = (Vec::with_capacity(lines.len()), Vec::<(usize, Pair)>::new());
        for (position, &line) in lines.iter().enumerate() {
            while enclosing.pop_if(|(close, _)| *close < line).is_some() {}
            self.builder.place(flow.within(line));
            let passed_over = flow.within(flow.next(line));
            if let Some(mut candidate) = self.candidate(&flow.steps[line], passed_over) {
                candidate.enclosing.extend(enclosing.iter().rev().take(MOST_ENCLOSING_MARKS).map(|&(_, pair)| pair));
                self.take_slot(&mut candidate, candidates.len() + 1, plan, passed_over);
                candidates.push(candidate);
            } else if let Some(otherwise) = flow.otherwise(line) {
                let marks = self.test(flow, line, flow.within(otherwise));
                // From another entrance, collecting anew would not pass this line again.
                if plan.entrance.is_none() {
                    enclosing.extend(marks.iter().map(|mark| (flow.close(line), mark.pair)));
                }
            }
            if flow.next(line) != lines.get(position + 1).copied().unwrap_or(first_exit) {
                self.builder.emit(Op::Jump(flow.within(flow.next(line))));
            }
        }
        candidates
    }

    fn take_slot(&mut self, candidate: &mut Candidate<'_, 'a>, number: usize, plan: &Plan, passed_over: Addr) {
        let slot = plan.slot(candidate.slot);
        if let Some(slot) = slot {
            let is_free = self.is_unset(slot);
            self.builder.emit(Op::JumpUnless(is_free, passed_over));
        }
        if let Some(filled) = self.filled {
            let (count, one) = (self.builder.read(filled), self.builder.constant(1));
            // No limit is low enough to bar the first few.
            if plan.is_limited && number as u64 > self.lowest_limit() {
                let limit = self.current_limit();
                let has_room = self.builder.binary(Binary::Less, count, limit);
                self.builder.emit(Op::JumpUnless(has_room, passed_over));
            }
            let more = self.builder.binary(Binary::Add, count, one);
            self.builder.emit(Op::Set(filled, more));
        }
        self.set(slot, number as i64);
        candidate.marks.iter().filter(|mark| mark.by_offering).for_each(|mark| self.builder.emit(Op::Put(mark.pair)));
        if !plan.is_deferred {
            self.offer(candidate);
        }
    }

    fn current_limit(&mut self) -> ExprId {
        let default = self.builder.constant(DEFAULT_LIMIT as i64);
        let Some(limit) = self.limit else { return default };
        let (limit, null) = (self.builder.read(limit), self.builder.constant(Value::Null));
        let is_default = self.builder.binary(Binary::Equal, limit, null);
        self.builder.expr(Expr::If(is_default, default, limit))
    }

    fn offer_winners(&mut self, candidates: &mut [Candidate<'_, 'a>], plan: &Plan) {
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by_key(|&index| candidates[index].slot);
        for index in order {
            let candidate = &mut candidates[index];
            let Some(slot) = plan.slot(candidate.slot) else { continue };
            self.builder.at = self.source.span(candidate.statement.written);
            let has_won = self.holds(slot, index + 1);
            self.only_if(has_won, |this| this.offer(candidate));
        }
    }

    fn offer(&mut self, candidate: &mut Candidate<'_, 'a>) {
        let line = self.line(candidate.text);
        candidate.is_silent = super::lines::is_silent(&line);
        let spent = candidate.marks.iter().filter(|mark| mark.by_offering).map(|mark| mark.pair);
        let marks = &mut self.builder.story.spent_marks;
        let first = marks.len() as u32;
        marks.extend(spent.chain(candidate.enclosing.iter().copied()));
        let spent_by_offering = first..marks.len() as u32;
        let choice = Choice {
            line: self.builder.story.lines.push(line),
            target: candidate.picked,
            leads_to: self.builder.str(candidate.target.raw),
            spent_by_offering,
            ..Choice::default()
        };
        let choice = self.builder.story.choices.push(choice);
        self.builder.emit(Op::Offer(choice));
    }

    fn picked(&mut self, candidate: &Candidate<'_, 'a>) {
        self.builder.at = self.source.span(candidate.statement.written);
        self.builder.place(candidate.picked);
        candidate.marks.iter().filter(|mark| !mark.by_offering).for_each(|mark| self.builder.emit(Op::Put(mark.pair)));
        let echo = Op::Echo(self.actor);
        match self.parrot_off {
            _ if candidate.is_silent => {}
            None => self.builder.emit(echo),
            Some(parrot_off) => {
                let parrots = self.is_unset(parrot_off);
                self.only_if(parrots, |this| this.builder.emit(echo));
            }
        }
        self.jump(candidate.target, false);
    }

    fn holds(&mut self, variable: VarId, number: usize) -> ExprId {
        let (value, number) = (self.builder.read(variable), self.builder.constant(number as i64));
        self.builder.binary(Binary::Equal, value, number)
    }
}
