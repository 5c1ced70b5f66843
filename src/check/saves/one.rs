//! A search that sets out from one save.

use super::losses::{CHANGED, REFUSED};
use crate::analysis::Border;
use crate::check::findings::NO_ENDING;
use crate::check::model::{Kind, continuations, kept_locals};
use crate::check::report::{Finding, Report};
use crate::check::survey::Saves;
use crate::check::walkthrough::Walkthrough;
use crate::machine::Core;
use crate::play::input::apply;
use crate::play::save;
use crate::play::state::{Moment, State};
use crate::source::{Diagnostic, Fault, Severity, Span};
use crate::story::{Addr, Compiled, Control, VarId};

pub(in crate::check) struct OneSave<'a> {
    story: &'a Compiled,
    state: State,
    notes: Vec<String>,
}

impl<'a> OneSave<'a> {
    pub fn load(story: &'a Compiled, json: &str) -> Result<Self, Box<Diagnostic>> {
        let refused = |message: String, hint: &str| {
            Box::new(Diagnostic { code: REFUSED, ..Diagnostic::new(Severity::Error, message).with_hint(hint) })
        };
        let (mut state, losses) = save::read(story, json).map_err(|refusal| {
            refused(
                refusal.to_string(),
                "If a block has changed its name, list it under `[renamed]` in `raconte.toml`.",
            )
        })?;
        match std::mem::take(&mut state.moment) {
            Moment::Ended => {
                return Err(refused(
                    "That save was made at an ending, so nothing is left to play.".into(),
                    "Give an earlier one.",
                ));
            }
            Moment::Answered(answer) => {
                apply(story, &mut state.core, &answer);
                state.moment = Moment::BeforeEvent;
            }
            moment @ (Moment::Entering(_)
            | Moment::Starting(_)
            | Moment::Collecting(_)
            | Moment::AfterEvent
            | Moment::BeforeEvent
            | Moment::Asking) => state.moment = moment,
        }
        Ok(Self { story, state, notes: save::describe(&losses) })
    }

    pub fn border(&self) -> Border {
        let (story, core, mut border) = (self.story, &self.state.core, Border::default());
        admit(story, core, &mut border);
        core.store.values.iter().for_each(|(variable, value)| border.bring(variable, value));
        let options =
            core.pending.iter().chain(&core.withheld).map(|option| (&option.frames, story[option.choice].keeps));
        let threads = core.threads.iter().map(|(fork, frames)| (frames, story.effects(*fork).keeps));
        let frames =
            options.chain(threads).filter_map(|(frames, own)| frames.as_ref().map(|it| (&it.calls, &it.kept, own)));
        for (calls, kept, own) in frames.chain([(&core.calls, &core.kept, None)]) {
            let locals = kept_locals(story, calls, own).flat_map(|locals| &story[locals]);
            locals.zip(kept).for_each(|(&local, value)| border.bring(local, value));
        }
        border
    }

    /// Leaves only what concerns this player: a line that lies behind is no fault, and no way out is one.
    pub fn review(&self, report: &mut Report) {
        report.findings.retain(|finding| finding.diagnostic.code != "never-shown");
        (report.from_a_save, report.lines_never_shown) = (true, 0);
        report.unreached_blocks.clear();
        for finding in report.findings.iter_mut().filter(|finding| finding.diagnostic.code == NO_ENDING) {
            let diagnostic = Diagnostic { code: "trap", ..self.stuck(!report.goals.is_empty()) };
            *finding = Finding { walkthrough: Some(Walkthrough::default()), ..Finding::new(diagnostic) };
        }
        let changed = |note: &String| Diagnostic { code: CHANGED, ..Diagnostic::new(Severity::Warning, note.clone()) };
        report.findings.splice(..0, self.notes.iter().map(changed).map(Finding::new));
    }

    pub fn stuck(&self, has_goals: bool) -> Diagnostic {
        let lost = if has_goals { "the goal is out of reach" } else { "no ending can be reached" };
        let fault = Fault::error(
            place_of(self.story, &self.state),
            format!("This player is stuck: from where the save was made, {lost}."),
        );
        self.story.diagnostic(
            fault.code(NO_ENDING).hint("Add a way on. `raconte check` without the save finds the point of no return."),
        )
    }
}

impl Saves for OneSave<'_> {
    fn count(&self) -> usize {
        1
    }

    /// A value that the game has given stays until it next has control.
    fn sketch(&self, _: usize) -> Option<(Core, Vec<VarId>)> {
        let given = self.state.core.store.values.iter().filter(|&(id, value)| *value != self.story[id].initial);
        Some((self.state.core.clone(), given.map(|(id, _)| id).collect()))
    }

    fn state(&self, _: usize) -> Option<State> {
        Some(self.state.clone())
    }
}

/// Lets play come in at the state's place, with its calls, threads and options.
pub(super) fn admit(story: &Compiled, core: &Core, border: &mut Border) {
    let mut entries = Vec::new();
    continuations(story, core, Kind::Start, &mut entries);
    border.entries.extend(entries);
    let outermost = |calls: &[Addr], own: Addr| calls.first().map_or(own, |call| call.next());
    border.outermost.insert(outermost(&core.calls, core.next));
    for option in core.pending.iter().chain(&core.withheld).filter(|option| story[option.choice].keeps.is_some()) {
        border
            .outermost
            .insert(outermost(option.frames.as_ref().map_or(&[], |it| &it.calls), story[option.choice].target));
    }
    for (fork, frames) in &core.threads {
        border.outermost.insert(outermost(frames.as_ref().map_or(&[], |it| &it.calls), fork.next()));
    }
}

/// The places that play may go on from.
pub(super) fn onwards(story: &Compiled, state: &State) -> Vec<Addr> {
    let mut places = Vec::new();
    continuations(
        story,
        &state.core,
        if state.moment == Moment::Asking { Kind::Prompt } else { Kind::Start },
        &mut places,
    );
    places
}

/// Where the player stands, as the writer would know it.
pub(super) fn place_of(story: &Compiled, state: &State) -> Span {
    let at = match state.moment {
        Moment::Entering(block) | Moment::Starting(block) => return story[block].span,
        Moment::Collecting(menu) => menu,
        Moment::AfterEvent | Moment::BeforeEvent | Moment::Asking | Moment::Answered(_) | Moment::Ended => {
            state.core.next
        }
    };
    let room = || {
        let Control::Command(commands) = story.effects(at).control else { return None };
        let name = state.core.store.values[story[commands].room].as_str()?;
        story.unit(story[story.block_at(at)].unit)?.block(name)
    };
    room().map_or(story.spans[at], |room| story[room].span)
}
