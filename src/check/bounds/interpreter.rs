//! Carries the stores through the instructions, to their fixed point.

use std::cell::Cell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::bound::Bound;
use super::digest::Notes;
use super::expressions::Expressions;
use super::order::{Due, Order};
use super::routines::{Routine, Routines};
use super::store::{Pick, Store};
use super::variables::Variables;
use crate::analysis::{Analysis, Proven};
use crate::check::limits::{Budget, Held};
use crate::story::{
    Addr, BlockId, Compiled, Control, Draw, Expr, Id, List, Operand, Origin, Scope, Value, VarId, Write,
};

/// After so many changes at one place, or this much work in all, a bound that moves is given up at once.
const MOST_CHANGES: u32 = 100;
const LEISURE: u64 = 30_000_000;
/// A recursion is followed through so many calls, and trusted to end in time if it takes no more instructions than this.
const DEEPEST_CALL: usize = 120;
const MOST_STEPS: u64 = 100_000;
/// In instructions of the machine.
const WORK_OF_AN_INSTRUCTION: u64 = 8;

pub(super) struct Interpreter<'a> {
    story: &'a Compiled,
    analysis: &'a Analysis,
    variables: &'a Variables,
    routines: &'a Routines,
    order: &'a Order,
    notes: &'a mut Notes,
    budget: &'a Budget<'a>,
    /// When the leisure is over.
    hurry: u64,
    held: Held,
    bytes: usize,
    /// The numbers in the story and those beside them, sorted. A loop is likely to stop at one.
    stops: Vec<f64>,
    /// Where stores are kept, and joined. Each of the other instructions follows only the one before it.
    is_head: List<Addr, bool>,
    kept_by_calls: Vec<VarId>,
    /// The latest store at each entry into a routine that is no function, and all stores that have left each such.
    at_entries: HashMap<Addr, Store>,
    at_exits: HashMap<usize, Store>,
    /// By a function and its inputs. `None` while that very call is being worked out.
    calls: HashMap<(usize, Vec<Bound>), Option<Rc<Call>>>,
    depth: usize,
    /// The functions that are taken to do anything, and those that may run for long.
    given_up: HashSet<usize>,
    long: HashSet<usize>,
    runs: List<Addr, bool>,
    fails: List<Addr, bool>,
    ways: HashSet<(Addr, Addr)>,
}

struct Call {
    /// What it has written, if it may return.
    written: Option<Vec<Bound>>,
    steps: u64,
}

/// The work on the story itself, or on one call of a function.
#[derive(Default)]
struct Frame {
    /// Each with how often it has grown.
    stores: HashMap<Addr, (Store, u32)>,
    due: Due,
    returned: Option<Store>,
    steps: u64,
}

impl<'a> Interpreter<'a> {
    pub fn new(
        story: &'a Compiled,
        analysis: &'a Analysis,
        variables: &'a Variables,
        routines: &'a Routines,
        order: &'a Order,
        notes: &'a mut Notes,
        budget: &'a Budget<'a>,
    ) -> Self {
        let constants = story
            .exprs
            .0
            .iter()
            .filter_map(|it| if let Expr::Constant(value) = it { value.number().ok() } else { None });
        let mut stops: Vec<f64> = constants.flat_map(|number| [number - 1.0, number, number + 1.0]).collect();
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        let is_head =
            story.ops.iter().map(|(at, _)| !matches!(analysis.flow.predecessors(at), [only] if only.next() == at));
        let kept = story.all_effects().filter(|(_, it)| it.is_call()).filter_map(|(_, it)| it.keeps);
        let mut kept_by_calls: Vec<VarId> = kept.flat_map(|locals| story[locals].iter().copied()).collect();
        kept_by_calls.sort_unstable();
        kept_by_calls.dedup();
        let nowhere: List<Addr, bool> = story.ops.0.iter().map(|_| false).collect();
        let (at_entries, at_exits, calls, given_up, long, ways) = Default::default();
        Self {
            story,
            analysis,
            variables,
            routines,
            order,
            notes,
            budget,
            hurry: budget.work() + LEISURE,
            held: budget.hold(0),
            bytes: 0,
            stops,
            is_head: is_head.collect(),
            kept_by_calls,
            at_entries,
            at_exits,
            calls,
            depth: 0,
            given_up,
            long,
            runs: nowhere.clone(),
            fails: nowhere,
            ways,
        }
    }

    pub fn run(mut self, starts: &[BlockId]) -> Option<Proven> {
        let (story, mut frame) = (self.story, Frame::default());
        for &start in starts {
            self.go(&mut frame, None, story[start].entry, self.variables.first.clone());
        }
        self.settle(&mut frame);
        self.budget.check().ok()?;

        let branches =
            story.all_effects().filter(|(_, it)| matches!(it.control, Control::Branch(..) | Control::Switch(..)));
        let taken =
            |at| self.analysis.successors(at).iter().copied().filter(|&to| self.ways.contains(&(at, to))).collect();
        let recurs = |&(index, routine): &(usize, &Routine)| {
            routine.is_function
                && !self.long.contains(&index)
                && routine.callers.iter().any(|it| routine.body.contains(it))
        };
        Some(Proven {
            ways: branches.map(|(at, _)| (at, taken(at))).collect(),
            ending_recursions: self.routines.all.iter().enumerate().filter(recurs).map(|(_, it)| it.start).collect(),
            might_run: self.runs,
            might_fail: self.fails,
        })
    }

    fn settle(&mut self, frame: &mut Frame) {
        while let Some(mut at) = frame.due.pop() {
            let mut store = frame.stores[&at].0.clone();
            while self.budget.spend(WORK_OF_AN_INSTRUCTION).is_ok()
                && let Some(after) = self.instruction(frame, at, store)
            {
                if self.is_head.0.get(at.next().index()) != Some(&false) {
                    self.go(frame, Some(at), at.next(), after);
                    break;
                }
                (at, store) = (at.next(), after);
            }
        }
    }

    fn go(&mut self, frame: &mut Frame, from: Option<Addr>, to: Addr, store: Store) {
        if to.index() >= self.story.ops.len() || self.budget.spend(store.bytes() as u64 / 256).is_err() {
            return;
        }
        let Some((known, changes)) = frame.stores.get_mut(&to) else {
            self.bytes += if self.depth == 0 { store.bytes() } else { 0 };
            self.held.resize(self.bytes);
            frame.stores.insert(to, (store, 0));
            return frame.due.push(to, self.order);
        };
        // Each loop has a step that goes back in the order.
        let goes_back = from.is_some_and(|from| self.order.ranks[from] >= self.order.ranks[to]);
        let stops = if *changes < MOST_CHANGES && self.budget.work() < self.hurry { &self.stops[..] } else { &[] };
        if known.absorb(&store, goes_back.then_some(stops), self.budget) {
            *changes += u32::from(goes_back);
            frame.due.push(to, self.order);
        }
    }

    /// Gives the store that goes straight on. Any others it has sent on their way.
    fn instruction(&mut self, frame: &mut Frame, at: Addr, mut store: Store) -> Option<Store> {
        let Interpreter { story, analysis, variables, budget, .. } = *self;
        let (effects, expressions) =
            (story.effects(at), Expressions { story, analysis, variables, budget, at, may_fail: Cell::new(false) });
        self.runs[at] = true;
        if let Some(noted) = self.notes.at_tests.get_mut(&at) {
            noted.get_or_insert_with(|| store.clone()).absorb(&store, None, budget);
        }
        if self.depth > 0 {
            store.steps = if self.order.loops[at] { MOST_STEPS } else { MOST_STEPS.min(store.steps + 1) };
            frame.steps = frame.steps.max(store.steps);
        }
        if analysis.may_fail(at) && !self.fails[at] {
            let is_unfit = story.operands(at).into_iter().any(|operand| may_be_unfit(&expressions, &store, operand));
            self.fails[at] = is_unfit || expressions.may_fail.get();
        }
        if let Write::Variable(variable, origin) = effects.write
            && variables.is_followed(variable)
        {
            let (bound, end) = match origin {
                Origin::Expr(value) => (expressions.bound(&store, value), expressions.end_of_list(&store, value)),
                Origin::Draw(draw) => (expressions.drawn(&store, draw), None),
                Origin::Words | Origin::Capture | Origin::Typing => (Bound::Text, None),
                Origin::Game | Origin::BuiltInScript(_) => (Bound::Any, None),
            };
            if story[variable].scope == Scope::Story {
                self.notes.ever[variable] = self.notes.ever[variable].join(&bound);
            }
            variables.set(&mut store, variable, Some(bound).filter(|bound| !bound.is_empty())?);
            let end = end.filter(|&(_, list)| list != variable && variables.is_followed(list));
            store.pick = end.map(|(end, list)| Pick { item: variable, end, list }).or(store.pick);
        }
        if let Some(choice) = effects.offered() {
            let (mut taken, kept) = (store.clone(), effects.keeps.map_or(&[][..], |locals| &story[locals]));
            let changed =
                self.routines.written_meanwhile.get(&at).into_iter().flatten().filter(|it| !kept.contains(it));
            changed.for_each(|&variable| variables.loosen(&mut taken, variable));
            self.go(frame, Some(at), story[choice].target, taken);
            return Some(store);
        }

        let mut ways: Vec<(Addr, Store)> = Vec::new();
        let all_ways = |store: &Store| analysis.successors(at).iter().map(|&to| (to, store.clone())).collect();
        match effects.control {
            Control::Next => return Some(store),
            Control::Branch(condition, otherwise) => {
                let both = [(at.next(), true), (otherwise, false)]
                    .into_iter()
                    .filter(|(to, _)| analysis.successors(at).contains(to));
                ways.extend(both.filter_map(|(to, truth)| Some((to, expressions.assume(&store, condition, truth)?))));
            }
            Control::Switch(variable, table) if let Some(names) = variables.get(&store, variable).few() => {
                let target = |name: &Value| story[table].get(&story.name_of(name)).copied().unwrap_or(at.next());
                ways.extend(names.iter().map(|name| (target(name), store.clone())));
            }
            Control::Return if self.depth > 0 => {
                _ = frame.returned.get_or_insert_with(|| store.clone()).absorb(&store, None, budget)
            }
            Control::Call(_) | Control::Visit(_) | Control::Fork(_) => return self.enter(frame, at, store),
            // Each option has been followed from its offer.
            Control::Menu(menu) => {
                ways.extend(story[menu].otherwise.into_iter().chain([at.next()]).map(|to| (to, store.clone())))
            }
            Control::Return | Control::Join | Control::ReturnTo(_) | Control::Unwind | Control::End => {
                if !matches!(effects.control, Control::Return | Control::Join) {
                    self.kept_by_calls.iter().for_each(|&local| variables.loosen(&mut store, local));
                }
                self.leave(frame, at, &store);
                ways = all_ways(&store);
            }
            Control::Jump(_)
            | Control::Unanswered(_)
            | Control::Switch(..)
            | Control::Command(_)
            | Control::Broken(_)
            | Control::Fail => ways = all_ways(&store),
        }
        self.ways.extend(ways.iter().map(|(to, _)| (at, *to)));
        let straight_on = ways.iter().position(|(to, _)| *to == at.next()).map(|index| ways.swap_remove(index).1);
        ways.into_iter().for_each(|(to, store)| self.go(frame, Some(at), to, store));
        straight_on
    }

    fn enter(&mut self, frame: &mut Frame, at: Addr, mut store: Store) -> Option<Store> {
        let index = *self.routines.entered.get(&at)?;
        let routine = &self.routines.all[index];
        if routine.is_function {
            let call = self.call(index, &store);
            store.steps = if self.depth > 0 { MOST_STEPS.min(store.steps + call.steps) } else { 0 };
            frame.steps = frame.steps.max(store.steps);
            return Some(self.come_back(at, store, call.written.as_ref()?.iter()));
        }
        self.go(frame, Some(at), routine.start, store.clone());
        self.at_entries.insert(at, store);
        self.resumed(at, index)
    }

    fn leave(&mut self, frame: &mut Frame, at: Addr, store: &Store) {
        for &index in self.routines.left.get(&at).into_iter().flatten() {
            let is_first = !self.at_exits.contains_key(&index);
            let stops = (self.budget.work() >= self.hurry).then_some(&[][..]);
            if self.at_exits.entry(index).or_insert_with(|| store.clone()).absorb(store, stops, self.budget) || is_first
            {
                for &caller in &self.routines.all[index].callers {
                    self.resumed(caller, index)
                        .into_iter()
                        .for_each(|store| self.go(frame, Some(at), caller.next(), store));
                }
            }
        }
    }

    fn resumed(&self, caller: Addr, index: usize) -> Option<Store> {
        let (before, after) = (self.at_entries.get(&caller)?, self.at_exits.get(&index)?);
        let written = self.routines.all[index].written.iter().map(|&variable| self.variables.get(after, variable));
        Some(self.come_back(caller, before.clone(), written))
    }

    /// The caller's store, with what the routine has written and the caller has not kept.
    fn come_back<'b>(&self, caller: Addr, mut store: Store, written: impl Iterator<Item = &'b Bound>) -> Store {
        let routine = &self.routines.all[self.routines.entered[&caller]];
        let kept = self.story.effects(caller).keeps.map_or(&[][..], |locals| &self.story[locals]);
        for (variable, bound) in routine.written.iter().zip(written).filter(|(it, _)| !kept.contains(it)) {
            self.variables.set(&mut store, *variable, bound.clone());
        }
        _ = self.budget.spend(routine.written.len() as u64);
        store
    }

    fn call(&mut self, index: usize, store: &Store) -> Rc<Call> {
        let (function, variables) = (&self.routines.all[index], self.variables);
        let key = (index, function.inputs.iter().map(|&input| variables.get(store, input).clone()).collect());
        _ = self.budget.spend(4 * (function.inputs.len() + function.scratch.len()) as u64);
        match self.calls.get(&key) {
            Some(Some(known)) => return known.clone(),
            None if self.depth < DEEPEST_CALL && !self.given_up.contains(&index) => {}
            Some(None) | None => return self.give_up(index),
        }
        let (mut frame, mut store) = (Frame::default(), store.clone());
        function.scratch.iter().for_each(|&variable| variables.loosen(&mut store, variable));
        (store.pick, store.steps) = (None, 0);
        self.calls.insert(key.clone(), None);
        self.depth += 1;
        self.go(&mut frame, None, function.start, store);
        self.settle(&mut frame);
        self.depth -= 1;

        let written = |after: Store| function.written.iter().map(|&it| variables.get(&after, it).clone()).collect();
        let call = Rc::new(Call { written: frame.returned.map(written), steps: frame.steps });
        self.long.extend((call.steps >= MOST_STEPS).then_some(index));
        self.bytes += (4 + function.inputs.len() + function.written.len()) * 2 * size_of::<Bound>();
        self.held.resize(self.bytes);
        self.calls.insert(key, Some(call.clone()));
        call
    }

    /// Takes the function to do all that its instructions could.
    fn give_up(&mut self, index: usize) -> Rc<Call> {
        let function = &self.routines.all[index];
        if self.given_up.insert(index) {
            function.written.iter().for_each(|&variable| self.notes.ever[variable] = Bound::Any);
            for &at in &function.body {
                (self.runs[at], self.fails[at]) = (true, true);
                self.ways.extend(self.analysis.successors(at).iter().map(|&to| (at, to)));
                self.long.extend(self.routines.entered.get(&at).into_iter().chain([&index]));
            }
        }
        Rc::new(Call { written: Some(vec![Bound::Any; function.written.len()]), steps: MOST_STEPS })
    }
}

/// Works the operand out, and tells whether the instruction may refuse its value.
fn may_be_unfit(expressions: &Expressions<'_>, store: &Store, operand: Operand) -> bool {
    let Some(bound) = operand.expr().map(|expr| expressions.bound(store, expr)) else { return false };
    let draws_an_item =
        matches!(expressions.story.effects(expressions.at).write, Write::Variable(_, Origin::Draw(Draw::Among(_))));
    let (is_number, is_list) = (bound.numbers().is_some(), bound.lists().is_some());
    match operand {
        Operand::Shown(_) | Operand::Spelt(_) => !is_number && !bound.is_text(),
        Operand::Appended(_) => {
            bound.few().map_or(bound == Bound::Any, |all| all.iter().any(|it| matches!(it, Value::Table(_))))
        }
        Operand::Bound(_) if draws_an_item => !is_list,
        Operand::Bound(_) | Operand::Seed(_) => !is_number,
        Operand::Stored(_) | Operand::Condition(_) | Operand::Whole(_) | Operand::Told(_) | Operand::Holder(..) => {
            false
        }
    }
}
