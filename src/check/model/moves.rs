//! All that the player, chance or the game may do in a state.

use std::rc::Rc;

use foldhash::HashMap;

use super::cursor::Cursor;
use super::world::Told;
use super::{Kind, Outcomes, Repertoire};
use crate::analysis::{Analysis, Demand};
use crate::check::survey::{Fatal, Question, Sequel};
use crate::machine::{Core, chance, evaluate};
use crate::play::input::{Answer, interpret};
use crate::script::Chance;
use crate::story::{
    Addr, BlockId, CommandsId, Compiled, Expr, ExprId, List, Origin, Prompt, Slot, Str, Value, VarId, Write,
};

/// Lua is run once for each outcome of its draws, so no more than these are tried in one state.
const MOST_SCRIPT_RUNS: usize = 10_000;
/// A piece of Lua that draws more often than this is taken to draw in a loop.
const MOST_SCRIPT_DRAWS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) enum Move {
    GoOn,
    Skip,
    Begin(Sequel),
    Pick(usize),
    /// An answer that is none of the options, and where it leads.
    Other(Addr),
    /// What is typed, and the index of the phrase that answers it.
    Command(Str, u32),
    Type(Value),
    /// What the game has set the variable to.
    Decide(VarId, Value),
    /// The outcome of the next instruction's draw or call.
    Give(Value),
    /// The outcomes of Lua's first draws. With none, a call is left to its fallback.
    GiveAll(Vec<Value>),
}

/// What the game is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asked {
    Variable(VarId),
    Call(Addr),
}

/// The moves of one state at a time.
pub(crate) struct Moves<'a> {
    story: &'a Compiled,
    question: &'a Question<'a>,
    analysis: Rc<Analysis>,
    /// The plainest come first. Lua's draws add to them as they are played.
    pub all: Vec<Move>,
    /// Set if those are only samples, to the instruction that has more outcomes.
    pub doubt: Option<Addr>,
    repertoires: List<CommandsId, Repertoire>,
    /// The outcomes that have been worked out before. A draw has those of its latest bounds.
    answers: HashMap<Asked, Rc<Outcomes>>,
    draws: HashMap<Addr, (Chance, Rc<Outcomes>)>,
}

impl std::ops::Deref for Moves<'_> {
    type Target = [Move];

    fn deref(&self) -> &[Move] {
        &self.all
    }
}

impl<'a> Moves<'a> {
    pub(super) fn new(question: &'a Question<'a>, analysis: Rc<Analysis>) -> Self {
        let (story, answers, draws) = (question.story, HashMap::default(), HashMap::default());
        let repertoires = story.commands.0.iter().map(|commands| Repertoire::new(story, commands)).collect();
        Self { story, question, analysis, all: Vec::new(), doubt: None, repertoires, answers, draws }
    }

    /// Lists those of the state that the cursor is in.
    pub(super) fn list(&mut self, cursor: &Cursor<'_>, kind: Kind) {
        self.all.clear();
        self.doubt = None;
        let at = cursor.core.next;
        let is_unplayable = |&start: &BlockId| self.story[start].entry == at && self.question.needs_arguments(start);
        match kind {
            Kind::Start if self.question.starts.iter().any(is_unplayable) => self.doubt = Some(at),
            Kind::Start | Kind::Pause | Kind::Skipped => self.all.push(Move::GoOn),
            Kind::Ended => self.list_sequels(),
            Kind::Prompt => self.list_answers(cursor),
            Kind::Fork => self.list_outcomes(cursor),
        }
        if matches!(kind, Kind::Pause | Kind::Prompt) && cursor.core.skips_to.is_some() {
            self.all.push(Move::Skip);
        }
    }

    fn list_sequels(&mut self) {
        let is_noticed =
            |(variable, value): &(VarId, Value)| *value == Value::Null || self.analysis.demand(*variable).matters();
        for &start in self.question.starts.iter().filter(|&&start| !self.question.needs_arguments(start)) {
            let sequels = Sequel::all(start).into_iter().filter(|sequel| sequel.settings().iter().all(is_noticed));
            self.all.extend(sequels.map(Move::Begin));
        }
    }

    fn list_answers(&mut self, cursor: &Cursor<'_>) {
        let (story, core) = (self.story, cursor.opened());
        match story.prompt(core.next) {
            Some(Prompt::Menu(menu)) => {
                self.all.extend((0..core.pending.len()).map(Move::Pick));
                story[menu].otherwise.into_iter().for_each(|to| self.all.push(Move::Other(to)));
            }
            Some(Prompt::Command(commands)) => {
                let answered = self.repertoires[commands].answered(story, &story[commands], core);
                self.all.extend(answered.map(|(typed, phrase)| Move::Command(typed, phrase)));
            }
            Some(Prompt::Text(variable)) => {
                let demand = self.analysis.demand_on_stored(core.next, variable);
                self.add(core.next, &Outcomes::of_typing(demand), Move::Type);
            }
            None => {}
        }
    }

    fn list_outcomes(&mut self, cursor: &Cursor<'_>) {
        let (story, analysis, at) = (self.story, self.analysis.clone(), cursor.core.next);
        if let Some(variable) = self.first_undecided(cursor) {
            let outcomes = match analysis.game.values.get(&variable) {
                Some(values) => Rc::new(Outcomes::of_listed(&cursor.core.store.values[variable], values)),
                None => self.of_the_game(
                    cursor,
                    Asked::Variable(variable),
                    analysis.demand(variable),
                    &story[variable].initial,
                ),
            };
            return self.add(at, &outcomes, |value| Move::Decide(variable, value));
        }
        let has_fallback = story.host_call(at).is_some_and(|call| call.has_fallback);
        if has_fallback {
            self.all.push(Move::GiveAll(Vec::new()));
        }
        let write = story.effects(at).write;
        if let Write::Variable(variable, Origin::Game) = write {
            let demand = analysis.demand_on_stored(at, variable);
            let outcomes = self.of_the_game(cursor, Asked::Call(at), demand, story.default_answer(at));
            self.add(at, &outcomes, Move::Give);
        } else if let Write::Variable(variable, Origin::Draw(draw)) = write
            && let Ok(chance) = chance(story, &cursor.core, draw)
        {
            if self.draws.get(&at).is_none_or(|(known, _)| *known != chance) {
                let outcomes = Outcomes::of_draw(chance.clone(), analysis.demand_on_stored(at, variable));
                self.draws.insert(at, (chance, Rc::new(outcomes)));
            }
            self.add(at, &self.draws[&at].1.clone(), Move::Give);
        } else if has_fallback {
            // The game runs the statement itself.
            self.all.push(Move::Give(Value::Null));
        } else {
            // Lua, or a draw that fails.
            self.all.push(Move::GiveAll(Vec::new()));
        }
    }

    fn of_the_game(&mut self, cursor: &Cursor<'_>, asked: Asked, demand: &Demand, like: &Value) -> Rc<Outcomes> {
        if !demand.extent.has_peers() {
            return self.answers.entry(asked).or_insert_with(|| Rc::new(Outcomes::of_the_game(demand, like))).clone();
        }
        let (core, undecided) = (&cursor.core, &cursor.undecided);
        let decided = self.analysis.peers().iter().filter(|&&peer| !undecided[peer]);
        let frames =
            core.pending.iter().chain(&core.withheld).map(|it| &it.frames).chain(core.threads.iter().map(|it| &it.1));
        let kept = core.kept.iter().chain(frames.flatten().flat_map(|frames| &frames.kept));
        let held = decided.map(|&peer| &core.store.values[peer]).chain(kept);
        Rc::new(Outcomes::of_the_game(&demand.among_peers(held), like))
    }

    fn add(&mut self, at: Addr, outcomes: &Outcomes, to_move: impl Fn(Value) -> Move) {
        self.all.extend(outcomes.values.iter().cloned().map(to_move));
        if !outcomes.are_all {
            self.doubt = Some(at);
        }
    }

    /// After Lua has made draws that it was given no outcomes for, lists the other ways that these might have gone.
    pub(super) fn list_other_draws(&mut self, world: &Told<'_>, at: Addr) {
        let given = world.given;
        for (index, chance) in (given..).zip(&world.made_up) {
            if index >= MOST_SCRIPT_DRAWS || self.all.len() > MOST_SCRIPT_RUNS {
                self.doubt = Some(at);
                return;
            }
            let Outcomes { values, are_all } = Outcomes::of_draw(chance.clone(), &Demand::exact());
            let (before, tried) = (&world.outcomes[..index], &world.outcomes[index]);
            let others = values.into_iter().filter(|value| value != tried);
            self.all.extend(others.map(|value| Move::GiveAll([before, &[value]].concat())));
            if !are_all {
                self.doubt = Some(at);
            }
        }
    }

    /// The first variable that the instruction is about to read to some effect, and that the game has yet to decide.
    pub(super) fn first_undecided(&self, cursor: &Cursor<'_>) -> Option<VarId> {
        let at = cursor.core.next;
        let read = self.analysis.reads(at).filter_map(Slot::variable);
        let open: Vec<VarId> = read.filter(|&variable| cursor.undecided[variable]).collect();
        if open.is_empty() {
            return None;
        }
        self.story.operands(at).into_iter().find_map(|operand| match operand.expr() {
            Some(expr) => self.first_read(&cursor.core, expr, &open),
            None => operand.variable().filter(|variable| open.contains(variable)),
        })
    }

    fn first_read(&self, core: &Core, expr: ExprId, open: &[VarId]) -> Option<VarId> {
        let (story, node) = (self.story, &self.story[expr]);
        if let Some(variable) = node.variable().filter(|variable| open.contains(variable)) {
            return Some(variable);
        }
        let truth = |part: ExprId| evaluate(story, core, part).ok().map(|value| value.is_true());
        match node {
            Expr::Case(variable, cases, otherwise) => self.first_read(
                core,
                *cases.get(&story.name_of(&core.store.values[*variable])).unwrap_or(otherwise),
                open,
            ),
            Expr::If(condition, then, otherwise) => self
                .first_read(core, *condition, open)
                .or_else(|| self.first_read(core, if truth(*condition)? { *then } else { *otherwise }, open)),
            Expr::All(parts) | Expr::Any(parts) => {
                for &part in parts {
                    let found = self.first_read(core, part, open);
                    if found.is_some() || truth(part)? != matches!(node, Expr::All(_)) {
                        return found;
                    }
                }
                None
            }
            Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount => None,
            Expr::Unary(..) | Expr::Binary(..) | Expr::Apply(..) => {
                node.parts().into_iter().find_map(|part| self.first_read(core, part, open))
            }
        }
    }

    /// What the player types for the move, and what it is in the source. The core must be at the prompt.
    pub(super) fn input_for(&self, core: &Core, chosen: &Move) -> Option<(String, Fatal)> {
        let story = self.story;
        Some(match chosen {
            Move::Pick(index) => ((index + 1).to_string(), Fatal::Option(core.pending[*index].choice)),
            Move::Command(typed, phrase) => (story[*typed].to_owned(), Fatal::Phrase(core.next, *phrase)),
            Move::Type(text) => (text.to_string(), Fatal::Other(core.next)),
            Move::Other(_) => {
                let mut texts = (0..=core.pending.len()).map(|marks| format!("something else{}", "?".repeat(marks)));
                let is_other = |text: &String| matches!(interpret(story, core, text, None), Some(Answer::Other(..)));
                (texts.find(is_other)?, Fatal::Other(core.next))
            }
            Move::GoOn | Move::Skip | Move::Begin(_) | Move::Decide(..) | Move::Give(_) | Move::GiveAll(_) => {
                return None;
            }
        })
    }
}
