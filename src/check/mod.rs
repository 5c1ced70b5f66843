//! Explores every way to play a story, and says only what it has proved.
//!
//! ```
//! use raconte::Story;
//! use raconte::check::Checker;
//!
//! let source = ":- hall\n*- Leave. -> out\n*- Go down. -> pit\n:- pit\n*- Shout. -> pit\n:- out\nFree.";
//! let story = Story::from_sources([("house.intfic", source)])?;
//! let report = Checker::new(&story).check()?;
//! let trap = &report.findings[0];
//! assert_eq!(trap.diagnostic.code, "trap");
//! assert_eq!(trap.walkthrough.as_ref().unwrap().steps, ["Go down."]);
//! assert_eq!(Checker::new(&story).solve()?.inputs, ["1"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowances;
mod bounds;
mod cover;
mod explicit;
mod findings;
mod guided;
mod limits;
mod lines;
mod marks;
mod model;
mod report;
mod saves;
mod search;
mod survey;
mod symbolic;
mod targets;
#[cfg(test)]
mod tests;
mod walkthrough;
mod words;

use std::time::Duration;

pub use crate::map::Map;
pub use cover::Coverage;
#[doc(hidden)]
pub use findings::idle_top;
pub use limits::Progress;
pub use report::{Ending, Finding, Report};
pub use walkthrough::{Sequel, Walkthrough};
pub use words::{brief, in_words};

use self::limits::{Budget, Limits};
use self::saves::OneSave;
use self::search::{Method, Need, Search};
use self::survey::{Question, Saves};
use crate::source::Diagnostic;
use crate::story::{Addr, BlockId, Story};

/// The share of the limits that a story's own check may take, if an old release's saves are to be checked after it.
const OWN_SHARE: f64 = 0.3;

/// Asks one question of a story. It fails only where a goal names nothing, where a save is refused, where a rule cannot be worked out, or where there is no answer to give.
#[must_use]
pub struct Checker<'a> {
    story: &'a Story,
    goals: Vec<String>,
    repeats: bool,
    has_game: bool,
    save: Option<&'a str>,
    old_release: Option<&'a Story>,
    limits: Limits<'a>,
    method: Method,
}

impl<'a> Checker<'a> {
    /// With the goals of `raconte.toml`, no limit of time, and 2 GiB of memory.
    pub fn new(story: &'a Story) -> Self {
        Self {
            story,
            goals: Vec::new(),
            repeats: false,
            has_game: true,
            save: None,
            old_release: None,
            limits: Limits::default(),
            method: Method::Either,
        }
    }

    /// Counts reaching this target as the way out, in place of any ending. With several, any one counts.
    /// A target is `NAME`, `FILE`, `FILE#NAME` or `FILE:LINE`.
    pub fn goal(mut self, target: &str) -> Self {
        self.goals.push(target.to_owned());
        self
    }

    /// Lets the game begin anew after each ending, with or without `init` and the once-marks.
    pub fn repeat(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Says that there is no game: each of its functions is left to its fallback, and only the story sets variables.
    pub fn fallbacks(self) -> Self {
        Self { has_game: false, ..self }
    }

    /// Sets out from this save, and not from the story's start. To play a walkthrough, restore the save first.
    pub fn load(self, save: &'a str) -> Self {
        Self { save: Some(save), ..self }
    }

    /// Has [`Checker::check`] also load every save that a player could make at a prompt of this earlier release.
    pub fn saves_from(self, old_release: &'a Story) -> Self {
        Self { old_release: Some(old_release), ..self }
    }

    /// Stops searching after this long. Without it, no clock is read.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// Stops searching after this much work, so that the report is the same on a busy machine.
    /// A unit is about one instruction of the story, and a second has some 40 million.
    pub fn work_limit(mut self, work: u64) -> Self {
        self.limits.work = Some(work);
        self
    }

    /// Stops searching before the states take more bytes than this.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// Calls this many times a second. Once it gives `false`, the search stops and tells what it knows.
    pub fn on_progress(mut self, may_go_on: impl FnMut(Progress) -> bool + 'a) -> Self {
        self.limits.watcher = Some(Box::new(may_go_on));
        self
    }

    /// All that is wrong with the story, the warnings of compiling it included, and its endings.
    pub fn check(mut self) -> Result<Report, Box<Diagnostic>> {
        let (starts, budget) = (targets::starts(&self.story.compiled), std::mem::take(&mut self.limits).start());
        let (story, own_share) = (&*self.story.compiled, if self.old_release.is_some() { OWN_SHARE } else { 1.0 });
        let mut report = self.search(&budget.part(own_share), &starts, Need::Verdict, findings::report)?;
        report.goals = self.named_goals();
        if let Some(old) = self.old_release {
            self.compare(old, &starts, &budget, &mut report)?;
        }
        findings::refuse_failing_rules(story, &report)?;
        if let Some(save) = self.loaded()? {
            save.review(&mut report);
            report.allow(&story.project);
        } else {
            report.allow_and_review(&story.project);
        }
        Ok(report)
    }

    fn compare(
        &self,
        old: &Story,
        starts: &[BlockId],
        budget: &Budget<'a>,
        report: &mut Report,
    ) -> Result<(), Box<Diagnostic>> {
        let (goals, old_starts) = (self.goals()?, targets::starts(&old.compiled));
        let old_goals = saves::former_goals(&old.compiled, &self.story.compiled, &goals);
        let questions = [&self.question(old, &old_starts, &old_goals), &self.question(self.story, starts, &goals)];
        let tours = |budget: &Budget<'_>| {
            let (question, analysis) = (questions[0], questions[0].analyse());
            let mut search = Search::new(question, &analysis, budget);
            search.run(self.method, Need::Lines);
            cover::cover(old, &mut search).walkthroughs
        };
        saves::compare([old, self.story], questions, budget, tours, report);
        Ok(())
    }

    /// A shortest way to a goal, or with no goals to an ending. It sets out from the story's own start if it can.
    pub fn solve(mut self) -> Result<Walkthrough, Box<Diagnostic>> {
        let (starts, budget) = (targets::starts(&self.story.compiled), std::mem::take(&mut self.limits).start());
        let first = if self.save.is_some() { &starts[..] } else { &starts[..1] };
        match self.search(&budget, first, Need::WayOut, findings::solution)? {
            Err(none)
                if none.code == findings::NO_ENDING
                    && let Some(save) = self.loaded()? =>
            {
                Err(Box::new(save.stuck(!self.named_goals().is_empty())))
            }
            Err(none) if starts.len() > 1 && none.code == findings::NO_ENDING => {
                self.search(&budget, &starts, Need::WayOut, findings::solution)?
            }
            solved => solved,
        }
    }

    /// A few walkthroughs that together show every line that can be shown.
    pub fn cover(mut self) -> Result<Coverage, Box<Diagnostic>> {
        let (starts, budget) = (targets::starts(&self.story.compiled), std::mem::take(&mut self.limits).start());
        self.search(&budget, &starts, Need::Lines, cover::cover)
    }

    /// Checks the story, and draws it with the findings marked.
    pub fn map(mut self) -> Result<Map, Box<Diagnostic>> {
        let (starts, budget) = (targets::starts(&self.story.compiled), std::mem::take(&mut self.limits).start());
        self.search(&budget, &starts, Need::Verdict, |story, search| {
            let report = findings::report(story, search);
            let might_run = search.might_run();
            crate::map::chart(&story.compiled, &marks::marks(&story.compiled, &starts, &report, might_run))
        })
    }

    fn named_goals(&self) -> Vec<String> {
        let of_the_project = || self.story.compiled.project.goals.iter().map(|goal| goal.text.clone()).collect();
        if self.goals.is_empty() { of_the_project() } else { self.goals.clone() }
    }

    fn goals(&self) -> Result<Vec<Addr>, Box<Diagnostic>> {
        let goals = self.named_goals().into_iter().map(|goal| targets::find(&self.story.compiled, &goal));
        Ok(goals.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn loaded(&self) -> Result<Option<OneSave<'a>>, Box<Diagnostic>> {
        self.save.map(|save| OneSave::load(&self.story.compiled, save)).transpose()
    }

    fn question<'q>(&self, story: &'q Story, starts: &'q [BlockId], goals: &'q [Addr]) -> Question<'q> {
        let repeats = self.repeats || targets::are_several_conversations(&story.compiled, starts);
        Question { story: &story.compiled, starts, goals, repeats, has_game: self.has_game, saves: None }
    }

    fn search<T>(
        &self,
        budget: &Budget<'a>,
        starts: &[BlockId],
        need: Need,
        tell: impl FnOnce(&Story, &mut Search<'_, 'a>) -> T,
    ) -> Result<T, Box<Diagnostic>> {
        let (goals, save) = (self.goals()?, self.loaded()?);
        let question = Question {
            saves: save.as_ref().map(|save| save as &dyn Saves),
            ..self.question(self.story, starts, &goals)
        };
        let analysis = save.as_ref().map_or_else(|| question.analyse(), |save| question.analyse_with(&save.border()));
        let mut search = Search::new(&question, &analysis, budget);
        search.run(self.method, need);
        Ok(tell(self.story, &mut search))
    }
}

impl std::fmt::Debug for Checker<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checker").field("story", self.story).field("goals", &self.goals).finish_non_exhaustive()
    }
}
