//! Stops a loop that never reaches a prompt.

use std::collections::BTreeSet;

use super::state::Core;
use super::step::{Stop, World, step};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::{Fault, Span};
use crate::story::{Addr, Compiled, HostCall, LineId, Op, Value};

/// How many steps a turn may take. Only a loop is held to it, so a long straight story is not.
pub(crate) const MOST_STEPS: u64 = 1_000_000;
/// Making a string costs one more step for each so many bytes, so that a loop of long ones ends as soon as any other.
const BYTES_PER_STEP: usize = 256;
const FEW_VARIABLES: u64 = 32;
/// How far a loop is followed to name its lines, and how many of them are named.
const TRACED_STEPS: usize = 10_000;
const NAMED_LINES: usize = 12;

/// Watches one turn. It finds a repeated state by Brent's method, which keeps a single earlier one.
#[derive(Default)]
pub(crate) struct LoopGuard {
    steps: u64,
    /// The jumps back since the outside last had a say.
    laps: u64,
    earlier: Core,
}

impl LoopGuard {
    pub fn new_turn(&mut self) {
        (self.steps, self.laps) = (0, 0);
    }

    /// The outside has changed something, so an earlier state proves nothing.
    pub fn disturb(&mut self) {
        self.laps = 0;
    }

    #[inline]
    pub fn step(
        &mut self,
        story: &Compiled,
        core: &mut Core,
        world: &mut impl World,
    ) -> Result<Option<Stop>, Box<Fault>> {
        let at = core.next;
        let stop = step(story, core, world)?;
        self.steps += 1;
        self.steps += (bytes_made(story, core, at) / BYTES_PER_STEP) as u64;
        if stop.is_none() && core.next <= at && !matches!(story[at], Op::Return) {
            self.lap(story, core, world, at)?;
        }
        Ok(stop)
    }

    /// As [`LoopGuard::step`], if the next instruction is a line with nothing computed in it, as most are.
    #[inline]
    pub fn constant_line(&mut self, story: &Compiled, core: &mut Core, watch: impl FnOnce(&Core)) -> Option<LineId> {
        let Op::Say(line) = story[core.next] else { return None };
        story[line].is_constant().then(|| {
            watch(core);
            (core.next, self.steps) = (core.next.next(), self.steps + 1);
            line
        })
    }

    fn lap(&mut self, story: &Compiled, core: &Core, world: &mut impl World, at: Addr) -> Result<(), Box<Fault>> {
        if world.take_consulted() {
            self.disturb();
        }
        let repeats = self.laps > 0 && self.earlier == *core;
        if repeats || self.steps > MOST_STEPS {
            return Err(Box::new(endless(story, core, at, repeats)));
        }
        // A copy costs as much as a step for each variable, so a turn that is short beside that takes none.
        if self.laps == 0 && self.steps + FEW_VARIABLES < core.store.values.len() as u64 {
            return Ok(());
        }
        self.laps += 1;
        if self.laps == 1 && core.picked.is_some() {
            // Many turns begin with a jump back. Nothing has been shown yet, so a loop may as well be caught a lap later.
            self.earlier.next = Addr(u32::MAX);
        } else if self.laps.is_power_of_two() {
            self.earlier.clone_from(core);
        }
        Ok(())
    }
}

/// Roughly what the instruction that has just run may have copied.
#[inline]
fn bytes_made(story: &Compiled, core: &Core, at: Addr) -> usize {
    if let Op::Set(variable, _) | Op::Compose(variable, _) = story[at] {
        core.store.values[variable].as_str().map_or(0, str::len)
    } else if let Op::Output(_) = story[at] {
        core.output.innermost().text.len()
    } else if let Op::Offer(_) | Op::Withhold(_) | Op::Fork(..) = story[at] {
        (core.calls.len() + core.kept.len()) * size_of::<Value>()
    } else {
        0
    }
}

#[cold]
fn endless(story: &Compiled, from: &Core, at: Addr, repeats: bool) -> Fault {
    let (mut core, mut passed) = (from.clone(), BTreeSet::from([at]));
    for _ in 0..TRACED_STEPS {
        passed.insert(core.next);
        let goes_on = !matches!(step(story, &mut core, &mut Idle(0)), Err(_) | Ok(Some(Stop::Prompt | Stop::End)));
        if !goes_on || core == *from || (!repeats && core.next == from.next) {
            break;
        }
    }
    passed.retain(|&addr| story.rule_sources().all(|rule| rule != story.sources[story.spans[addr].file].name));
    let lines = name_lines(story, story.spans[at], passed.into_iter().map(|addr| story.spans[addr]));
    let message = match repeats {
        true => format!("The story goes round for ever without asking the player anything, through {lines}."),
        false => format!(
            "The story has gone round for {MOST_STEPS} steps without asking the player anything, through {lines}."
        ),
    };
    Fault::error(story.spans[at], message)
        .code("endless-loop")
        .hint("Offer a choice within the loop, or give it a way out.")
}

/// "lines 2, 5 and other.yack:7", for a fault at `here`.
pub(crate) fn name_lines(story: &Compiled, here: Span, spans: impl Iterator<Item = Span>) -> String {
    let lines: BTreeSet<_> =
        spans.map(|span| (span.file != here.file, span.file, story.sources[span.file].line_at(span.start).0)).collect();
    let name = |&(elsewhere, file, line): &(bool, _, u32)| match elsewhere {
        true => format!("{}:{line}", story.sources[file].shown),
        false => line.to_string(),
    };
    let noun = ["", "line ", "lines "][lines.iter().filter(|(elsewhere, ..)| !elsewhere).take(2).count()];
    let mut names: Vec<String> = lines.iter().take(NAMED_LINES).map(name).collect();
    let last =
        if lines.len() > NAMED_LINES { Some(format!("{} more", lines.len() - NAMED_LINES)) } else { names.pop() };
    let last = last.unwrap_or_default();
    if names.is_empty() { format!("{noun}{last}") } else { format!("{noun}{} and {last}", names.join(", ")) }
}

/// A world that answers nothing, so that tracing a loop does not call the game. It holds the seed of its draws.
pub(crate) struct Idle(pub u64);

impl Surroundings for Idle {
    fn draw(&mut self, chance: Chance) -> Value {
        super::random::Random(self.0).draw(chance)
    }

    fn reseed(&mut self, _: i64) {}

    fn print(&mut self, _: String) {}

    fn spent(&mut self) -> &mut u64 {
        &mut self.0
    }
}

impl World for Idle {
    fn call(&mut self, _: Addr, _: &HostCall, _: &[Value]) -> Option<Result<Value, ScriptError>> {
        None
    }

    fn run(&mut self, _: Addr, _: Code<'_>, _: &mut Variables<'_>) -> Option<Result<Value, ScriptError>> {
        None
    }

    fn take_consulted(&mut self) -> bool {
        false
    }
}
