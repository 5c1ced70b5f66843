//! A way to play that has been tried on a real playthrough.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::limits::Budget;
use super::survey::Route;
use super::targets;
use crate::machine::Core;
use crate::play::{Begin, Error, Event, Playthrough};
use crate::source::Diagnostic;
use crate::story::{Addr, Story, Value};

/// For the draws that a walkthrough does not script.
const SEED: u64 = 1;
/// A replay of a few milliseconds is finished however late it is.
const WORK_OF_A_SHORT_REPLAY: u64 = 50_000;

/// The lines to type into `raconte play STORY ARGS`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Walkthrough {
    /// What the player types. An option is given by its number.
    #[serde(rename = "walkthrough")]
    pub inputs: Vec<String>,
    /// The flags that it needs besides those that the story was compiled with: `--start`, `--set`, `--outcomes`,
    /// `--game`, `--then`.
    pub args: Vec<String>,
    /// The same inputs for a reader: an option is given by its words.
    pub steps: Vec<String>,
    /// The block that its last turn leaves the player in, as `FILE#NAME`.
    pub leads_to: Option<String>,
    /// Whether it is played in the [earlier release](super::Checker::saves_from), up to where the player saves.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_old_release: bool,
    /// The index of the save that it sets out from.
    #[serde(skip)]
    pub(super) save: Option<usize>,
    #[serde(skip)]
    script: Script,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Script {
    start: Option<String>,
    settings: Vec<(String, Value)>,
    outcomes: Vec<Value>,
    acts: Vec<crate::GameAct>,
    sequels: Vec<Sequel>,
    /// How many events come before the target's.
    events: usize,
    /// Whether the generator was drawn from.
    draws: bool,
}

/// How a game begins anew after an ending: `TARGET`, then `+init` if that runs again, then `+marks` if those are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequel {
    target: String,
    runs_init: bool,
    keeps_marks: bool,
}

impl Sequel {
    /// Begins it.
    pub fn begin(&self, play: &mut Playthrough) -> Result<(), Error> {
        let how = if self.runs_init { Begin::default().init(true) } else { Begin::default() };
        play.begin_with(&self.target, if self.keeps_marks { how.keep_marks() } else { how })
    }
}

impl fmt::Display for Sequel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |is_set: bool, text| if is_set { text } else { "" };
        write!(f, "{}{}{}", self.target, flag(self.runs_init, "+init"), flag(self.keeps_marks, "+marks"))
    }
}

impl FromStr for Sequel {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (text, keeps_marks) = text.strip_suffix("+marks").map_or((text, false), |rest| (rest, true));
        let (text, runs_init) = text.strip_suffix("+init").map_or((text, false), |rest| (rest, true));
        Ok(Self { target: text.to_owned(), runs_init, keeps_marks })
    }
}

impl Walkthrough {
    /// Plays it in silence on a playthrough that has not begun, or has just loaded the save that was checked. The next event is then the first at its target:
    /// the goal, the ending, the error, or the prompt of the trap.
    pub fn play(&self, play: &mut Playthrough) -> Result<(), Error> {
        let mut driver = Driver::new(self, play)?;
        for _ in 0..self.script.events {
            driver.next(play, |_| {})?;
        }
        Ok(())
    }

    /// Plays it, and stops at each prompt to give the playthrough, and a way to get the walkthrough up to there.
    pub(super) fn at_each_prompt(
        &self,
        story: &Story,
        mut visit: impl FnMut(&Playthrough, &dyn Fn() -> Walkthrough),
    ) -> Option<()> {
        let mut play = Playthrough::with_seed(story, SEED);
        let (mut driver, mut events) = (Driver::new(self, &mut play).ok()?, 0);
        loop {
            let (inputs, sequels) =
                (self.inputs.len() - driver.inputs.len(), self.script.sequels.len() - driver.sequels.len());
            let event = play.next_event().ok()?;
            if matches!(event, Event::Options(_) | Event::Input(_)) {
                visit(&play, &|| self.cut(inputs, sequels, events, play.block()));
            } else if !matches!(event, Event::End) {
                events += 1;
                continue;
            }
            // A prompt or an ending comes again.
            if driver.next(&mut play, |_| {}).ok()?.is_some() {
                return Some(());
            }
            events += 1;
        }
    }

    fn cut(&self, inputs: usize, sequels: usize, events: usize, leads_to: Option<String>) -> Walkthrough {
        let mut cut = Walkthrough { leads_to, ..self.clone() };
        cut.inputs.truncate(inputs);
        cut.steps.truncate(inputs);
        cut.script.sequels.truncate(sequels);
        cut.script.events = events;
        cut
    }

    /// Adds the seed that it was replayed with to its flags.
    pub(super) fn keep_seed(&mut self) {
        self.args.extend(["--seed".to_owned(), SEED.to_string()]);
    }

    /// Whether chance has a say in what it shows, so that a transcript of it needs a seed.
    pub fn draws(&self) -> bool {
        self.script.draws
    }
}

/// Answers a playthrough's prompts from a walkthrough.
struct Driver<'a> {
    inputs: std::slice::Iter<'a, String>,
    sequels: std::slice::Iter<'a, Sequel>,
    steps: Vec<String>,
}

/// Where a replay has come to rest.
#[derive(Debug)]
pub(super) enum Rest {
    Prompt,
    End(Addr),
    Error(Box<Diagnostic>),
}

impl<'a> Driver<'a> {
    fn new(walkthrough: &'a Walkthrough, play: &mut Playthrough) -> Result<Self, Error> {
        let script = &walkthrough.script;
        script.start.iter().try_for_each(|start| play.begin(start))?;
        script.settings.iter().try_for_each(|(name, value)| play.set_variable(name, value.clone()))?;
        if !script.outcomes.is_empty() {
            play.set_outcomes(script.outcomes.iter().cloned());
        }
        play.set_game_acts(script.acts.iter().cloned());
        Ok(Self { inputs: walkthrough.inputs.iter(), sequels: script.sequels.iter(), steps: Vec::new() })
    }

    /// How many inputs and new conversations are yet to come.
    fn left(&self) -> usize {
        self.inputs.len() + self.sequels.len()
    }

    /// Pulls one event, and answers it. It gives a prompt or an ending for which nothing is left.
    fn next(&mut self, play: &mut Playthrough, mut watch: impl FnMut(&Core)) -> Result<Option<Rest>, Error> {
        let mut last = Addr(0);
        let watch = |core: &Core| {
            last = core.next;
            watch(core);
        };
        let event = play.next_event_watching(watch)?;
        let words = if let Event::Options(options) = event {
            let index = self.inputs.as_slice().first().and_then(|typed| typed.parse::<usize>().ok()?.checked_sub(1));
            index.and_then(|index| options.iter().nth(index)).map(|option| option.text().to_owned())
        } else if let Event::Input(_) = event {
            None
        } else if let Event::End = event {
            let Some(sequel) = self.sequels.next() else { return Ok(Some(Rest::End(last))) };
            return sequel.begin(play).map(|()| None);
        } else {
            return Ok(None);
        };
        let Some(typed) = self.inputs.next() else { return Ok(Some(Rest::Prompt)) };
        self.steps.push(words.unwrap_or_else(|| typed.clone()));
        play.answer(typed).map(|()| None)
    }
}

/// A route, played.
pub(super) struct Replay {
    pub walkthrough: Walkthrough,
    pub rest: Rest,
    /// Whether one of the targets has run.
    pub has_arrived: bool,
    /// The instructions that have run since the last input or new conversation.
    pub last_turn: Vec<Addr>,
}

/// `None` if the route does not fit the story, or the budget runs out. `is_target` sees the state before each
/// instruction.
pub(super) fn replay(
    story: &Story,
    route: &Route,
    budget: &Budget<'_>,
    mut is_target: impl FnMut(&Core) -> bool,
) -> Option<Replay> {
    let mut walkthrough = spell(story, route);
    let mut play = Playthrough::with_seed(story, SEED);
    route.save.iter().for_each(|(_, state)| play.replace((**state).clone()));
    let mut driver = Driver::new(&walkthrough, &mut play).ok()?;
    let (mut events, mut arrival, began) = (0, None, budget.work());
    let mut last_turn = Vec::new();
    let rest = loop {
        if budget.work() - began > WORK_OF_A_SHORT_REPLAY {
            budget.check().ok()?;
        }
        let (left, spent) = (driver.left(), play.spent_on_scripts());
        let watch = |core: &Core| {
            _ = budget.spend(1);
            last_turn.push(core.next);
            arrival = arrival.or(is_target(core).then_some(events));
        };
        let rest = driver.next(&mut play, watch);
        _ = budget.spend(play.spent_on_scripts() - spent);
        match rest {
            Ok(None) => events += 1,
            Ok(Some(rest)) => break rest,
            Err(Error::Story(diagnostic)) => break Rest::Error(diagnostic),
            Err(_) => return None,
        }
        if driver.left() < left {
            last_turn.clear();
        }
    };
    if driver.left() > 0 {
        return None;
    }
    (walkthrough.steps, walkthrough.leads_to) = (driver.steps, play.block());
    (walkthrough.script.events, walkthrough.script.draws) = (arrival.unwrap_or(events), play.has_drawn());
    Some(Replay { walkthrough, rest, has_arrived: arrival.is_some(), last_turn })
}

fn spell(story: &Story, route: &Route) -> Walkthrough {
    let story = &*story.compiled;
    let sequel = |sequel: &super::survey::Sequel| Sequel {
        target: targets::name(story, sequel.start),
        runs_init: sequel.runs_setup,
        keeps_marks: sequel.keeps_marks,
    };
    let script = Script {
        start: (route.start != story.start).then(|| targets::name(story, route.start)),
        settings: route.settings.iter().map(|(id, value)| (story[*id].name.to_string(), value.clone())).collect(),
        outcomes: route.outcomes.clone(),
        acts: route.acts.clone(),
        sequels: route.sequels.iter().map(sequel).collect(),
        ..Script::default()
    };
    let spelt = |value: &Value| value.to_setting().unwrap_or_default();
    let outcomes = script.outcomes.iter().map(spelt).collect::<Vec<_>>().join(",");
    let flags = (script.start.iter().map(|start| ("--start", start.clone())))
        .chain(script.settings.iter().map(|(name, value)| ("--set", format!("{name}={}", spelt(value)))))
        .chain((!outcomes.is_empty()).then_some(("--outcomes", outcomes)))
        .chain(script.acts.iter().map(|act| ("--game", act.to_string())))
        .chain(script.sequels.iter().map(|sequel| ("--then", sequel.to_string())));
    let args = flags.flat_map(|(flag, value)| match value.starts_with('-') {
        true => vec![format!("{flag}={value}")],
        false => vec![flag.to_owned(), value],
    });
    Walkthrough {
        inputs: route.inputs.clone(),
        args: args.collect(),
        save: route.save.as_ref().map(|(index, _)| *index),
        script,
        ..Walkthrough::default()
    }
}
