//! Runs a playthrough from one event to the next.

use super::Playthrough;
use crate::machine::{Core, Said, Stop};
use crate::play::error::Error;
use crate::play::event::{Event, Input, Options};
use crate::play::host::Live;
use crate::play::input;
use crate::play::state::{Moment, RECAP_LINES};
use crate::story::{Addr, Cue, CueId, Prompt, Value};

/// Which event is due. It fits a register, and the event is put together in the host's code, where it need not be copied.
#[derive(Clone, Copy)]
enum News {
    /// The line that is aside, or else the recap's last.
    Line,
    Stage(u32),
    Cue(CueId),
    Unbound(Addr),
    Prompt,
    End,
    Failure,
}

impl Playthrough {
    /// Runs the story up to its next event. At a prompt, at the end and after an error, it gives the same again.
    #[inline]
    pub fn next_event(&mut self) -> Result<Event<'_>, Error> {
        self.next_event_watching(|_| {})
    }

    /// The same, with a look at the state before each instruction.
    #[inline(always)]
    pub(crate) fn next_event_watching(&mut self, mut watch: impl FnMut(&Core)) -> Result<Event<'_>, Error> {
        let news = if self.takes_constant_line(&mut watch) { News::Line } else { self.advance(watch) };
        self.event(news)
    }

    /// A short way through [`Playthrough::advance`], for a line that follows another event.
    #[inline(never)]
    fn takes_constant_line(&mut self, watch: impl FnOnce(&Core)) -> bool {
        let is_plain = matches!(self.state.moment, Moment::AfterEvent)
            && self.failure.is_none()
            && self.untold == [false; 4]
            && self.host.acts.all.is_empty()
            && self.state.core.picked.is_none();
        let line = is_plain.then(|| self.guard.constant_line(&self.story.compiled, &mut self.state.core, watch));
        let Some(line) = line.flatten() else { return false };
        self.room_for_a_line().line = Some(line);
        true
    }

    /// How many instructions Lua has run in all.
    pub(crate) fn spent_on_scripts(&self) -> u64 {
        self.host.spent_earlier + self.host.spent
    }

    /// Whether it has drawn anything that was not scripted.
    pub(crate) fn has_drawn(&self) -> bool {
        self.host.has_drawn
    }

    #[inline(never)]
    fn advance(&mut self, mut watch: impl FnMut(&Core)) -> News {
        if self.failure.is_some() {
            return News::Failure;
        }
        if self.untold != [false; 4]
            && let Some(part) = self.untold.iter().position(|&untold| untold)
        {
            self.untold[part] = false;
            return News::Stage(part as u32);
        }
        match &self.state.moment {
            Moment::Asking => return News::Prompt,
            Moment::Ended => return News::End,
            Moment::Answered(answer) => input::apply(&self.story.compiled, &mut self.state.core, answer),
            Moment::Entering(_)
            | Moment::Starting(_)
            | Moment::Collecting(_)
            | Moment::AfterEvent
            | Moment::BeforeEvent => {}
        }
        self.state.moment = Moment::AfterEvent;
        let stop =
            if self.host.acts.all.is_empty() { self.drive(None, watch) } else { self.drive_with_acts(&mut watch) };
        let news = match stop {
            Ok(stop) => self.take_in(stop),
            Err(_) => self.last_words(),
        };
        self.state.core.picked = None;
        news
    }

    /// What was written before an error is shown before it.
    #[cold]
    fn last_words(&mut self) -> News {
        let said = self.state.core.output.take_line(&self.story.compiled);
        said.map_or(News::Failure, |said| self.take_in(Stop::Said(Box::new(said))))
    }

    /// Runs to the next stop, or until a subroutine returns to this address.
    #[inline(always)]
    pub(super) fn drive(&mut self, until: Option<Addr>, mut watch: impl FnMut(&Core)) -> Result<Stop, Error> {
        let (story, state) = (&*self.story.compiled, &mut self.state);
        let mut world =
            Live { story, host: &mut self.host, random: &mut state.random, outcomes_used: &mut state.outcomes_used };
        let fault = loop {
            let at = state.core.next;
            watch(&state.core);
            match self.guard.step(story, &mut state.core, &mut world) {
                Ok(None) if until == Some(state.core.next) => return Ok(Stop::Prompt),
                Ok(None) => {}
                Ok(Some(stop)) => {
                    if state.core.next == at {
                        state.moment = Moment::BeforeEvent;
                    }
                    return Ok(stop);
                }
                Err(fault) => break fault,
            }
        };
        Err(Error::Story(self.failure.insert(Box::new(story.diagnostic(*fault))).clone()))
    }

    /// Brings the recap, the stage and the moment up to date.
    #[inline(always)]
    fn take_in(&mut self, stop: Stop) -> News {
        let (story, state) = (&*self.story.compiled, &mut self.state);
        match stop {
            Stop::Line(line) => {
                self.room_for_a_line().line = Some(line);
                News::Line
            }
            Stop::Said(said) => {
                *self.room_for_a_line() = *said;
                News::Line
            }
            Stop::Echo(actor) => {
                let actor = &state.core.store.values[actor];
                let speaker = if let Value::String(name) = actor { Some(name.clone()) } else { None };
                let picked = state.core.picked.take().map(|picked| (story[picked.choice].line, picked.finished));
                let (line, finished) = picked.unzip();
                *self.room_for_a_line() = Said { line, speaker, finished: finished.flatten() };
                News::Line
            }
            Stop::Cue(cue) => {
                match &story[cue] {
                    Cue::Background(path) => state.stage[0] = Some(path.clone()),
                    Cue::Thumbnail(side, path) => state.stage[1 + *side as usize] = path.clone(),
                    Cue::Music(path) => state.music = path.clone(),
                    Cue::Sound(_)
                    | Cue::Pause { .. }
                    | Cue::PauseIn(_)
                    | Cue::Command(_)
                    | Cue::Call(_)
                    | Cue::WaitFor(_)
                    | Cue::WaitWhile { .. }
                    | Cue::ShutUp
                    | Cue::AllowObjects(_) => {}
                }
                News::Cue(cue)
            }
            Stop::Unbound(at) => News::Unbound(at),
            Stop::Prompt => {
                state.moment = Moment::Asking;
                News::Prompt
            }
            Stop::End => {
                state.moment = Moment::Ended;
                News::End
            }
        }
    }

    /// An empty line, aside or at the end of the recap. Filling it in place spares a copy.
    #[inline(always)]
    fn room_for_a_line(&mut self) -> &mut Said {
        if self.aside.is_some() {
            return self.aside.insert(Said::default());
        }
        let recap = &mut self.state.recap;
        if recap.len() >= RECAP_LINES {
            recap.pop_front();
        }
        let last = recap.len();
        recap.push_back(Said::default());
        &mut recap[last]
    }

    #[inline(always)]
    fn event(&self, news: News) -> Result<Event<'_>, Error> {
        let (story, state) = (&*self.story.compiled, &self.state);
        Ok(match news {
            News::Line => self.aside.as_ref().unwrap_or_else(|| &state.recap[state.recap.len() - 1]).event(story),
            News::Stage(part) => state.staged()[part as usize],
            News::Cue(cue) => story[cue].event(story, &state.core.store),
            News::Unbound(at) => {
                let script = || story.effects(at).script().map(|script| story[script].folded);
                Event::Call(&story[story.host_call(at).map(|call| call.code).or_else(script).unwrap_or_default()])
            }
            News::Prompt => match story.prompt(state.core.next) {
                Some(Prompt::Command(_)) => Event::Input(Input::Command),
                Some(Prompt::Text(_)) => Event::Input(Input::Text),
                Some(Prompt::Menu(_)) | None => {
                    Event::Options(Options { story, pending: &state.core.pending, withheld: &state.core.withheld })
                }
            },
            News::End => Event::End,
            News::Failure => {
                return Err(Error::Story(self.failure.clone().expect("this news comes only with a failure")));
            }
        })
    }
}
