//! Plays each move of a state on the real machine, up to the next state.

use super::cursor::Cursor;
use super::graph::Kind;
use super::moves::Move;
use super::world::Told;
use crate::analysis::Analysis;
use crate::check::model::Repertoire;
use crate::check::survey::{Fatal, Question, Sequel};
use crate::machine::{MOST_STEPS, Stop, step};
use crate::play::input::{Answer, apply};
use crate::source::Fault;
use crate::story::{Addr, BlockId, CommandsId, Compiled, Language, List, Op, Purpose, Scope, Slot, Value, VarId};

/// Ordinary turns jump back a few times, so the watch for an endless loop starts only after these.
const UNWATCHED_LAPS: u64 = 16;
/// What a move and a run of Lua cost, in instructions.
const WORK_OF_A_MOVE: u64 = 20;
const WORK_OF_LUA: u64 = 5000;

/// Where a move has led.
#[derive(Debug)]
pub(super) enum Landing {
    /// To the state in [`Player::key`].
    State(Kind),
    /// Back to the state that it began in.
    Same,
    End,
    Fault(Box<Fault>),
}

/// Something that a route must repeat.
#[derive(Clone, Debug)]
pub(super) enum Note {
    Input(String, Fatal),
    Begun(Sequel),
    /// An outcome, and whether any other would have done as well.
    Outcome(Value, bool),
    /// The game's code has set the variable to what a later read decides.
    Loosened(VarId),
    Decided(VarId, Value),
}

/// What the search must know of an instruction besides what it does.
#[derive(Clone, Copy, Default)]
struct Traits {
    is_goal: bool,
    may_read_undecided: bool,
    /// It has several outcomes that matter.
    forks: bool,
    /// It draws, or runs code that is not compiled.
    consults: bool,
    /// It may change what matters at the next prompt.
    changes: bool,
    writes: Option<VarId>,
}

pub(super) struct Player<'a> {
    pub story: &'a Compiled,
    pub question: &'a Question<'a>,
    pub analysis: &'a Analysis,
    pub cursor: Cursor<'a>,
    pub world: Told,
    pub repertoires: List<CommandsId, Repertoire>,
    /// The moves of the open state. Lua's draws add to them as they are played.
    pub moves: Vec<Move>,
    /// Set if those are only samples, to the instruction that has more outcomes.
    pub doubt: Option<Addr>,
    /// The state that the last move has led to.
    pub key: Vec<u8>,
    pub reached: List<Addr, bool>,
    /// The instructions that the last move was the first to run; or if it is traced, all that it ran.
    pub ran: Vec<Addr>,
    /// What the last move did, if it is traced.
    pub notes: Vec<Note>,
    pub traces: bool,
    /// Whether the host skips ahead where the story lets it.
    pub skips: bool,
    pub work: u64,
    traits: List<Addr, Traits>,
    open_key: Vec<u8>,
    played: usize,
    /// Whether the cursor may have left the open state.
    has_changed: bool,
}

impl<'a> Player<'a> {
    pub fn new(question: &'a Question<'a>, analysis: &'a Analysis) -> Self {
        let story = question.story;
        Self {
            story,
            question,
            analysis,
            cursor: Cursor::new(story, analysis),
            world: Told::default(),
            repertoires: story.commands.0.iter().map(|commands| Repertoire::new(story, commands)).collect(),
            moves: Vec::new(),
            doubt: None,
            key: Vec::new(),
            reached: story.ops.0.iter().map(|_| false).collect(),
            ran: Vec::new(),
            notes: Vec::new(),
            traces: false,
            skips: false,
            work: 0,
            traits: traits(question, analysis),
            open_key: Vec::new(),
            played: 0,
            has_changed: false,
        }
    }

    /// Puts the state before entering the block in [`Player::key`]. No state may have been opened yet.
    pub fn pack_start(&mut self, block: BlockId) {
        self.cursor.core.next = self.story[block].entry;
        self.cursor.pack(Kind::Start, &mut self.key);
    }

    pub fn open(&mut self, key: &[u8], kind: Kind) {
        self.open_key.clear();
        self.open_key.extend_from_slice(key);
        self.cursor.unpack(key);
        self.moves.clear();
        (self.played, self.has_changed, self.doubt) = (0, false, None);
        self.list_moves(kind);
    }

    /// Plays the open state's next move, and gives its index.
    pub fn play_next(&mut self) -> Option<(usize, Landing)> {
        let chosen = std::mem::replace(self.moves.get_mut(self.played)?, Move::GoOn);
        self.played += 1;
        if self.has_changed {
            self.cursor.unpack(&self.open_key);
        }
        self.ran.clear();
        self.notes.clear();
        if self.traces {
            self.notes.extend(self.input_for(&chosen).map(|(typed, fatal)| Note::Input(typed, fatal)));
        }
        let from = self.cursor.core.next;
        // Most commands do nothing in most states, and then there is no need to pack and unpack.
        self.has_changed = !matches!(chosen, Move::Command(..)) || !self.cursor.core.calls.is_empty();
        let is_given = self.make(chosen);
        self.work += WORK_OF_A_MOVE;
        self.world.spent = 0;
        let landing = self.run(is_given).unwrap_or_else(Landing::Fault);
        let core = &self.cursor.core;
        self.has_changed |=
            !matches!(landing, Landing::State(Kind::Prompt)) || core.next != from || !core.calls.is_empty();
        if !self.has_changed {
            return Some((self.played - 1, Landing::Same));
        }
        if let Landing::State(kind) = landing {
            self.cursor.pack(kind, &mut self.key);
        }
        Some((self.played - 1, landing))
    }

    /// Whether the move gives the next instruction its outcomes.
    fn make(&mut self, chosen: Move) -> bool {
        let (story, cursor) = (self.story, &mut self.cursor);
        let at = cursor.core.next;
        match (chosen, story[at]) {
            (Move::Pick(index), _) => apply(story, &mut cursor.core, &Answer::Pick(index)),
            (Move::Other(to), _) => {
                cursor.core.next = to;
                cursor.core.pending.clear();
            }
            (Move::Command(_, phrase), Op::Command(commands)) => {
                cursor.core.next = story[commands].phrases[phrase as usize].target
            }
            (Move::Type(text), Op::Read(variable)) => {
                cursor.set(variable, text);
                cursor.core.next = at.next();
            }
            (Move::Skip, _) => {
                cursor.core.next = cursor.core.skips_to.take().map_or(at, |block| story[block].start);
                cursor.core.pending.clear();
            }
            (Move::Begin(sequel), _) => {
                let flag = |is_set: bool| if is_set { true.into() } else { Value::Null };
                cursor.set(VarId::RUN_SETUP, flag(sequel.runs_setup));
                cursor.set(VarId::KEEP_MARKS, flag(sequel.keeps_marks));
                (cursor.core.next, cursor.core.skips_to) = (story[sequel.start].entry, None);
                cursor.core.calls.clear();
                cursor.core.pending.clear();
                self.note(|| Note::Begun(sequel));
            }
            (Move::Decide(variable, value), _) => {
                cursor.set(variable, value.clone());
                self.note(|| Note::Decided(variable, value));
            }
            (Move::Give(outcomes), _) => {
                self.world.outcomes = outcomes;
                return true;
            }
            (Move::GoOn | Move::Command(..) | Move::Type(_), _) => {}
        }
        false
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.traces {
            self.notes.push(note());
        }
    }

    fn run(&mut self, mut is_given: bool) -> Result<Landing, Box<Fault>> {
        let story = self.story;
        let (began, mut laps) = (self.work, Laps::default());
        let mut lua_work = 0;
        loop {
            let at = self.cursor.core.next;
            let traits = self.traits[at];
            if !std::mem::take(&mut is_given)
                && (traits.forks || (traits.may_read_undecided && self.first_undecided(at).is_some()))
            {
                return Ok(Landing::State(Kind::Fork));
            }
            if self.traces || !std::mem::replace(&mut self.reached[at], true) {
                self.ran.push(at);
            }
            self.cursor.has_won |= traits.is_goal;
            self.has_changed |= traits.changes;
            self.work += 1;
            if let Some(variable) = traits.writes {
                self.cursor.touch(variable);
            }
            let stop = step(story, &mut self.cursor.core, &mut self.world);
            if traits.consults {
                let before = self.work;
                self.after_consulting(at, traits.forks);
                lua_work += self.work - before;
            }
            match stop? {
                Some(Stop::Prompt) => return Ok(Landing::State(Kind::Prompt)),
                Some(Stop::End) if self.question.repeats => return Ok(Landing::State(Kind::Ended)),
                Some(Stop::End) => return Ok(Landing::End),
                Some(_) if self.cursor.core.skips_to.is_some() => return Ok(Landing::State(Kind::Pause)),
                Some(_) => {}
                None if self.cursor.core.next <= at && story[at] != Op::Return => {
                    self.lap(at, &mut laps, self.work - began - lua_work)?
                }
                None if !self.skips => self.cursor.core.skips_to = None,
                None if matches!(story[at], Op::SkipsTo(Some(_))) => return Ok(Landing::State(Kind::Pause)),
                None => {}
            }
        }
    }

    fn after_consulting(&mut self, at: Addr, forks: bool) {
        let story = self.story;
        if self.traces {
            self.notes.extend(self.world.outcomes.iter().map(|outcome| Note::Outcome(outcome.clone(), !forks)));
        }
        if let Op::Run(script) = story[at] {
            let (script, variables) = (&story[script], story.variables_of(script));
            if script.language == Language::Lua {
                self.work += WORK_OF_LUA;
                variables.into_iter().for_each(|variable| self.cursor.touch(variable));
                match forks {
                    true => self.list_other_draws(at),
                    false => self.doubt = self.doubt.or((!self.world.made_up.is_empty()).then_some(at)),
                }
            } else if script.purpose == Purpose::Statement {
                // Play can script only the variables that the code names.
                self.doubt = self.doubt.or(script.variables.is_none().then_some(at));
                for &variable in script.variables.iter().flatten() {
                    self.cursor.loosen(variable);
                    self.note(|| Note::Loosened(variable));
                }
            }
        }
        self.world.outcomes.clear();
        self.world.made_up.clear();
        self.world.used = 0;
    }

    /// As play does, finds a repeated state by Brent's method; but it compares only what matters, and so is done sooner.
    fn lap(&mut self, at: Addr, laps: &mut Laps, steps: u64) -> Result<(), Box<Fault>> {
        laps.count += 1;
        if laps.count < UNWATCHED_LAPS {
            return Ok(());
        }
        self.cursor.pack(Kind::Fork, &mut self.key);
        laps.last_jump = laps.last_jump.max(at);
        if laps.earlier == self.key || steps > MOST_STEPS {
            return Err(Box::new(endless(self.story, laps.last_jump)));
        }
        if laps.count.is_power_of_two() {
            laps.earlier.clone_from(&self.key);
            laps.last_jump = at;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Laps {
    count: u64,
    earlier: Vec<u8>,
    /// The furthest jump back since `earlier`, which names the loop wherever it was entered.
    last_jump: Addr,
}

/// The replay of its route gives the fault its words.
pub(super) fn endless(story: &Compiled, at: Addr) -> Fault {
    Fault::error(story.spans[at], "The story goes round for ever.").code("endless-loop")
}

fn traits(question: &Question<'_>, analysis: &Analysis) -> List<Addr, Traits> {
    let story = question.story;
    let mut may_be_undecided = analysis.is_the_games.clone();
    for script in story.scripts.0.iter().filter(|script| script.language == Language::Host) {
        script.variables.iter().flatten().for_each(|&variable| may_be_undecided[variable] = true);
    }
    let of = |(at, &op): (Addr, &Op)| {
        let writes = story.effects(at).variable();
        let matters = writes.is_some_and(|variable| analysis.demand_on_stored(at, variable).matters());
        let consults = matches!(op, Op::Draw(..) | Op::CallHost(_) | Op::Run(_));
        let forks = match op {
            // Should Lua draw without naming it so, the search says that it is incomplete.
            Op::Run(script) if story[script].language == Language::Lua => story[story[script].code].contains("random"),
            _ => consults && matters,
        };
        let changes = match op {
            Op::Put(pair) | Op::Remove(pair) => analysis.thing_matters(pair.thing),
            Op::Forget(_) | Op::Run(_) | Op::SkipsTo(_) | Op::Offer(_) => true,
            _ => matters && writes.is_some_and(|variable| story[variable].scope != Scope::Temporary),
        };
        let is_open = |slot| matches!(slot, Slot::Variable(variable) if may_be_undecided[variable]);
        Traits { is_goal: false, may_read_undecided: analysis.reads(at).any(is_open), forks, consults, changes, writes }
    };
    let mut traits: List<Addr, Traits> = story.ops.iter().map(of).collect();
    question.goals.iter().for_each(|&goal| (traits[goal].is_goal, traits[goal].changes) = (true, true));
    traits
}
