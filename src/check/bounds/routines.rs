//! What calls, threads and pending options may reach and change, whatever the values.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::variables::Variables;
use crate::analysis::{Analysis, is_plain};
use crate::check::limits::Budget;
use crate::story::{Addr, Compiled, Control, Scope, Slot, VarId};

/// What a call, a visit or a fork leads into.
#[derive(Default)]
pub(super) struct Routine {
    pub start: Addr,
    pub callers: Vec<Addr>,
    /// All that may run before it comes back.
    pub body: Vec<Addr>,
    /// Whether nothing but a return leads out of it.
    pub is_function: bool,
    pub written: BTreeSet<VarId>,
    /// Of the variables that a function names, those whose earlier values are worth passing in, and the rest.
    pub inputs: Vec<VarId>,
    pub scratch: Vec<VarId>,
}

#[derive(Default)]
pub(super) struct Routines {
    pub all: Vec<Routine>,
    /// The one that each instruction enters, and those that it may come back from. These are no functions.
    pub entered: HashMap<Addr, usize>,
    pub left: HashMap<Addr, Vec<usize>>,
    /// For each offer, what may be written before its option is taken.
    pub written_meanwhile: HashMap<Addr, BTreeSet<VarId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    Call,
    Visit,
    Fork,
}

struct Finder<'a> {
    story: &'a Compiled,
    analysis: &'a Analysis,
    variables: &'a Variables,
    budget: &'a Budget<'a>,
    found: Routines,
}

impl Routines {
    /// `None` if the budget runs out, or if a thread may end a call that was made before it began.
    pub fn new(story: &Compiled, analysis: &Analysis, variables: &Variables, budget: &Budget<'_>) -> Option<Self> {
        let mut finder = Finder { story, analysis, variables, budget, found: Routines::default() };
        let reachable = || story.all_effects().filter(|&(at, _)| analysis.is_reachable[at]);
        let mut callers: BTreeMap<(Entry, Addr), Vec<Addr>> = BTreeMap::new();
        for (at, effects) in reachable() {
            entry(effects.control).into_iter().for_each(|key| callers.entry(key).or_default().push(at));
        }
        for ((entry, start), callers) in callers {
            finder.add(entry, start, callers)?;
        }
        let offers: Vec<Addr> = reachable().filter(|(_, it)| it.offered().is_some()).map(|(at, _)| at).collect();
        for offer in offers.into_iter().rev() {
            finder.follow_to_menus(offer)?;
        }
        // An option that is offered within a routine may be taken outside it, and so lead back in.
        let Routines { all, written_meanwhile, .. } = &mut finder.found;
        for routine in all {
            routine.written.extend(routine.body.iter().filter_map(|at| written_meanwhile.get(at)).flatten());
        }
        Some(finder.found)
    }
}

fn entry(control: Control) -> Option<(Entry, Addr)> {
    if let Control::Call(to) = control {
        Some((Entry::Call, to))
    } else if let Control::Visit(to) = control {
        Some((Entry::Visit, to))
    } else if let Control::Fork(to) = control {
        Some((Entry::Fork, to))
    } else {
        None
    }
}

impl Finder<'_> {
    fn closure(&self, first: Vec<Addr>, mut follow: impl FnMut(Addr, &mut Vec<Addr>)) -> Option<Vec<Addr>> {
        let (mut pending, mut seen, mut found) = (first, HashSet::default(), Vec::new());
        while let Some(at) = pending.pop() {
            if seen.insert(at) {
                self.budget.spend(2).ok()?;
                found.push(at);
                follow(at, &mut pending);
            }
        }
        Some(found)
    }

    fn add(&mut self, entry: Entry, start: Addr, callers: Vec<Addr>) -> Option<()> {
        let Finder { story, analysis, variables, .. } = *self;
        let control = |at: Addr| story.effects(at).control;
        let onward =
            |at: Addr| if entry == Entry::Fork && control(at) == Control::Join { &[] } else { analysis.successors(at) };
        // A thread offers its options, but they are taken after it has ended.
        let is_taken_later =
            |at: Addr, to: Addr| entry == Entry::Fork && story.effects(at).offered().is_some() && to != at.next();
        // What follows a return runs only with no call pending.
        let follows =
            |at: Addr, to: Addr| !is_taken_later(at, to) && (entry != Entry::Call || control(at) != Control::Return);
        let body =
            self.closure(vec![start], |at, pending| pending.extend(onward(at).iter().filter(|&&to| follows(at, to))))?;

        let diverted =
            body.iter().filter_map(|&at| if let Control::ReturnTo(to) = control(at) { Some(to) } else { None });
        let outermost = self.closure(diverted.chain([start]).collect(), |at, pending| {
            let stays_outside = |to: Addr| !story.effects(at).is_call() || to == at.next();
            pending.extend(onward(at).iter().filter(|&&to| follows(at, to) && stays_outside(to)));
        })?;
        let ends_a_call = |&at: &Addr| matches!(control(at), Control::Return | Control::ReturnTo(_) | Control::Unwind);
        let (exit, among) = match entry {
            Entry::Call => (Control::Return, &outermost),
            Entry::Visit => (Control::End, &body),
            Entry::Fork if outermost.iter().any(ends_a_call) => return None,
            Entry::Fork => (Control::Join, &body),
        };
        let (index, is_function) =
            (self.found.all.len(), entry == Entry::Call && body.iter().all(|&at| is_plain(story.effects(at))));
        for &at in among.iter().filter(|&&at| !is_function && control(at) == exit) {
            self.found.left.entry(at).or_default().push(index);
        }
        self.found.entered.extend(callers.iter().map(|&caller| (caller, index)));

        let written = body.iter().filter_map(|&at| story.effects(at).variable());
        let written: BTreeSet<VarId> = written.filter(|&id| variables.is_followed(id)).collect();
        let mut named = BTreeSet::new();
        if is_function {
            let read = body.iter().flat_map(|&at| story.slots_read(at)).filter_map(Slot::variable);
            named.extend(read.filter(|&id| variables.is_followed(id)).chain(written.iter().copied()));
        }
        let is_input = |&id: &VarId| {
            matches!(story[id].scope, Scope::Story | Scope::Hidden) || analysis.live.has(start, Slot::Variable(id))
        };
        let (inputs, scratch) = named.into_iter().partition(is_input);
        self.found.all.push(Routine { start, callers, body, is_function, written, inputs, scratch });
        Some(())
    }

    fn follow_to_menus(&mut self, offer: Addr) -> Option<()> {
        let (Finder { story, analysis, .. }, found, mut written) = (&*self, &self.found, BTreeSet::new());
        self.closure(vec![offer.next()], |at, pending| {
            let (effects, routine) = (story.effects(at), found.entered.get(&at).map(|&index| &found.all[index]));
            written.extend(effects.variable().filter(|&id| self.variables.is_followed(id)));
            if let Some(later) = found.written_meanwhile.get(&at) {
                written.extend(later);
            } else if let Some(function) = routine.filter(|routine| routine.is_function) {
                written.extend(&function.written);
                pending.push(at.next());
            } else if effects.offered().is_some() {
                pending.push(at.next());
            } else if !matches!(effects.control, Control::Menu(_) | Control::End) {
                let callers = found.left.get(&at).into_iter().flatten().flat_map(|&index| &found.all[index].callers);
                pending.extend(analysis.successors(at).iter().copied().chain(callers.map(|caller| caller.next())));
            }
        })?;
        self.budget.spend(written.len() as u64).ok()?;
        self.found.written_meanwhile.insert(offer, written);
        Some(())
    }
}
