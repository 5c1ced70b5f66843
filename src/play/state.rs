//! All that changes in play. A clone of it is an undo point, and a save is the same by names.

use std::collections::VecDeque;
use std::sync::Arc;

use super::event::Event;
use super::input::Answer;
use crate::machine::{Core, Random, Said};
use crate::story::{Addr, BlockId, Compiled, Side};

/// How many of the lines that led to a prompt are kept, to show again after a load or an undo.
pub(super) const RECAP_LINES: usize = 40;

/// What has just happened at [`Core::next`]. A save names its place by this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Moment {
    /// Play is about to arrive at the block from outside its file.
    Entering(BlockId),
    /// Play is about to run the block from its start.
    Starting(BlockId),
    /// The options of the menu at this address are about to be collected anew.
    Collecting(Addr),
    /// The instruction before has given an event.
    AfterEvent,
    /// The instruction has given out a line that was being held, and has yet to do its own work.
    BeforeEvent,
    Asking,
    /// The answer is acted on when the next event is pulled.
    Answered(Answer),
    #[default]
    Ended,
}

/// The pictures on show: the background, and the left and right thumbnails.
pub(crate) type Stage = [Option<Arc<str>>; 3];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct State {
    pub core: Core,
    pub moment: Moment,
    pub stage: Stage,
    pub music: Option<Arc<str>>,
    pub random: Random,
    /// How many of the scripted outcomes have been used.
    pub outcomes_used: usize,
    pub last_command: Option<Arc<str>>,
    pub recap: VecDeque<Said>,
}

impl State {
    /// The events that set the stage: the three pictures, and the music.
    pub fn staged(&self) -> [Event<'_>; 4] {
        let [background, left, right] = self.stage.each_ref().map(Option::as_deref);
        let music = Event::Music(self.music.as_deref());
        [Event::Background(background), Event::Thumbnail(Side::Left, left), Event::Thumbnail(Side::Right, right), music]
    }

    /// Becomes a copy of the source, in the memory that it has. The recap is moved, which is cheaper than copying it.
    pub fn clone_taking_recap(&mut self, source: &mut Self) {
        let Self { core, moment, stage, music, random, outcomes_used, last_command, recap } = source;
        (self.moment, self.random, self.outcomes_used) = (moment.clone(), *random, *outcomes_used);
        self.core.clone_from(core);
        self.stage.clone_from(stage);
        self.music.clone_from(music);
        self.last_command.clone_from(last_command);
        self.recap.clear();
        self.recap.reserve(recap.len());
        std::mem::swap(&mut self.recap, recap);
    }

    pub fn new(story: &Compiled, random: Random) -> Self {
        Self { core: Core::new(story, story.start), moment: Moment::Entering(story.start), random, ..Self::default() }
    }
}
