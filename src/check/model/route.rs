//! From the moves of a search to what a real playthrough must be given.
//!
//! A search passes over draws and calls that make no difference, and decides what the game has set only when that is
//! read. So the moves are played once more with nothing left out, and each outcome is put where play will ask for it.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::world::Told;
use crate::analysis::Analysis;
use crate::check::survey::{Fatal, Question, Route, Sequel};
use crate::machine::{Core, MOST_STEPS, Stop, step};
use crate::play::input::{apply, interpret};
use crate::play::{Deed, GameAct};
use crate::story::{Addr, BlockId, Compiled, Purpose, Value, VarId};

/// Something that a move has done, and that a route must repeat.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Input(String, Fatal),
    Begun(Sequel),
    /// The host has skipped ahead, or has let a chance to go by.
    Skips,
    Stays,
    /// An instruction of the slice has drawn, called or run something: with these outcomes, or with any.
    Consulted(Option<Vec<Value>>),
    /// The game has had control, and may have set its variables.
    HandedOver,
    /// In doing so it has run code that names this one.
    Named(VarId),
    /// What it set one to.
    Decided(VarId, Value),
}

type Changes = Vec<(VarId, Value)>;

/// `analysis` is the one under which the notes were taken.
pub(crate) fn route(question: &Question<'_>, analysis: &Analysis, start: BlockId, notes: Vec<Note>) -> Route {
    let origin = question.starts.iter().position(|&block| block == start && question.saves.is_none());
    route_from(question, analysis, origin.unwrap_or(0), notes)
}

/// The same, from the start or the save that has this index.
pub(crate) fn route_from(question: &Question<'_>, analysis: &Analysis, origin: usize, notes: Vec<Note>) -> Route {
    let story = question.story;
    let (notes, mut changes) = date_decisions(analysis, notes);
    let save = question.saves.and_then(|saves| Some((origin, Rc::new(saves.state(origin)?))));
    let start = if question.saves.is_some() { story.start } else { question.starts[origin] };
    let mut core = save.as_ref().map_or_else(|| Core::new(story, start), |(_, state)| state.core.clone());
    let route = Route { start, save, ..Route::default() };
    core.output.mute();
    let first = changes.pop_front().unwrap_or_default();
    let world = Told::new(story);
    let mut scribe = Scribe { story, analysis, core, world, notes, changes, route, needed: 0, handovers: 0, skips: 0 };
    scribe.change(first);
    scribe.play();
    let Scribe { mut route, needed, .. } = scribe;
    route.outcomes.truncate(needed);

    // A variable that is the game's alone, and is set only before play, is plainer as a setting.
    for (variable, _) in analysis.game.owns.iter().filter(|(_, is_owned)| **is_owned && question.saves.is_none()) {
        let sets_it = |act: &GameAct| matches!(&act.deed, Deed::Sets(name, _) if **name == *story[variable].name);
        if route.acts.iter().filter(|act| sets_it(act)).all(|act| act.when == 0) {
            for GameAct { deed, .. } in route.acts.extract_if(.., |act| sets_it(act)) {
                if let Deed::Sets(_, value) = deed {
                    route.settings.push((variable, value));
                }
            }
        }
    }
    route
}

/// Takes the decisions out of the notes, and gives them by when the game made them: before play, or at each handover.
fn date_decisions(analysis: &Analysis, notes: Vec<Note>) -> (VecDeque<Note>, VecDeque<Changes>) {
    let (mut rest, mut changes, mut named) = (VecDeque::new(), VecDeque::from([Changes::new()]), HashMap::default());
    for note in notes {
        let latest = changes.len() - 1;
        match note {
            Note::HandedOver => changes.push_back(Changes::new()),
            Note::Named(variable) => _ = named.insert(variable, latest),
            Note::Decided(variable, value) => {
                let when = named.get(&variable).filter(|_| !analysis.game.sets[variable]).copied().unwrap_or(latest);
                changes[when].push((variable, value));
            }
            Note::Input(..) | Note::Begun(_) | Note::Skips | Note::Stays | Note::Consulted(_) => rest.push_back(note),
        }
    }
    (rest, changes)
}

struct Scribe<'a> {
    story: &'a Compiled,
    analysis: &'a Analysis,
    core: Core,
    world: Told<'a>,
    notes: VecDeque<Note>,
    changes: VecDeque<Changes>,
    route: Route,
    /// How many of the outcomes must be scripted.
    needed: usize,
    /// How often the game has had control, and how often it could have skipped.
    handovers: u64,
    skips: u64,
}

impl Scribe<'_> {
    /// Goes on until nothing is left to repeat, or play goes no further.
    fn play(&mut self) -> Option<()> {
        let (story, mut steps) = (self.story, 0);
        while !(self.notes.is_empty() && self.changes.is_empty()) && steps <= 2 * MOST_STEPS {
            steps += 1;
            let Some(stop) = self.step()? else { continue };
            let may_skip = stop != Stop::End && self.core.skips_to.is_some();
            self.skips += u64::from(may_skip);
            if !may_skip && !matches!(stop, Stop::Prompt | Stop::End) {
                self.core.picked = None;
                continue;
            }
            match self.notes.pop_front()? {
                Note::Stays => self.core.picked = None,
                Note::Skips => {
                    self.route.acts.push(GameAct { when: self.skips, deed: Deed::Skips });
                    self.core.skip(story);
                }
                Note::Input(typed, _) => {
                    let answer = interpret(story, &self.core, &typed, None);
                    self.route.inputs.push(typed);
                    apply(story, &mut self.core, &answer?);
                    (steps, self.world.spent) = (0, 0);
                }
                Note::Begun(sequel) => self.begin(sequel),
                Note::Consulted(_) | Note::HandedOver | Note::Named(_) | Note::Decided(..) => return None,
            }
        }
        Some(())
    }

    fn begin(&mut self, sequel: Sequel) {
        self.route.sequels.push(sequel);
        self.core.abandon();
        (self.core.next, self.core.skips_to) = (self.story[sequel.start].entry, None);
        sequel.settings().into_iter().for_each(|(variable, value)| self.core.store.values[variable] = value);
        self.handovers += 1;
        let changes = self.changes.pop_front().unwrap_or_default();
        self.change(changes);
    }

    /// `None` if it fails, or has no note although it should.
    fn step(&mut self) -> Option<Option<Stop>> {
        let (story, at) = (self.story, self.core.next);
        let is_in_slice = self.analysis.passes_to(at).is_none();
        self.world.clear();
        let mut matters = false;
        if is_in_slice && story.effects(at).consults.is_some() {
            let Note::Consulted(outcomes) = self.notes.pop_front()? else { return None };
            matters = outcomes.as_ref().is_some_and(|outcomes| !outcomes.is_empty());
            self.world.give(outcomes.into_iter().flatten());
        }
        let stop = step(story, &mut self.core, &mut self.world);
        self.handovers += u64::from(story.hands_over(at));
        if story.host_call(at).is_some_and(|call| call.has_fallback) {
            let answer = self.world.outcomes.pop().map(Deed::Answers);
            self.route.acts.extend(answer.map(|deed| GameAct { when: self.handovers, deed }));
        } else {
            self.route.outcomes.append(&mut self.world.outcomes);
            self.needed = if matters { self.route.outcomes.len() } else { self.needed };
        }
        if is_in_slice && story.hands_over(at) {
            let mut changes = self.changes.pop_front().unwrap_or_default();
            self.script_named(at, &mut changes);
            self.change(changes);
        }
        stop.ok()
    }

    /// Without the game, play takes an outcome for each variable that a statement in the game's language names.
    fn script_named(&mut self, at: Addr, changes: &mut Changes) {
        let script = self.story.effects(at).script().map(|script| &self.story[script]);
        for &variable in
            script.iter().filter(|it| it.purpose == Purpose::Statement).flat_map(|it| &it.variables).flatten()
        {
            let held = &mut self.core.store.values[variable];
            if let Some((_, value)) = changes.extract_if(.., |(changed, _)| *changed == variable).last()
                && value != *held
            {
                (*held, self.needed) = (value, self.route.outcomes.len() + 1);
            }
            self.route.outcomes.push(held.clone());
        }
    }

    fn change(&mut self, changes: Changes) {
        for (variable, value) in changes {
            if self.core.store.values[variable] != value {
                self.core.store.values[variable] = value.clone();
                let deed = Deed::Sets(self.story[variable].name.to_string(), value);
                self.route.acts.push(GameAct { when: self.handovers, deed });
            }
        }
    }
}
