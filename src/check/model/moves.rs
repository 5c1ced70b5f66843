//! All that the player, chance or the game may do in a state.

use std::rc::Rc;

use super::{Kind, Outcomes, Player};
use crate::analysis::Demand;
use crate::check::survey::{Fatal, Sequel};
use crate::machine::{chance, evaluate};
use crate::play::input::{Answer, interpret};
use crate::story::{Addr, Control, Expr, ExprId, Origin, Slot, Str, Value, VarId, Write};

/// Lua is run once for each outcome of its draws, so no more than these are tried in one state.
const MOST_LUA_RUNS: usize = 10_000;
/// A piece of Lua that draws more often than this is taken to draw in a loop.
const MOST_LUA_DRAWS: usize = 32;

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
pub(super) enum Asked {
    Variable(VarId),
    Call(Addr),
}

impl Player<'_> {
    /// Lists the moves of the state that the cursor is in. The plainest come first.
    pub(super) fn list_moves(&mut self, kind: Kind) {
        match kind {
            Kind::Start | Kind::Pause | Kind::Skipped => self.moves.push(Move::GoOn),
            Kind::Ended => self.list_sequels(),
            Kind::Prompt => self.list_answers(),
            Kind::Fork => self.list_outcomes(),
        }
        if matches!(kind, Kind::Pause | Kind::Prompt) && self.cursor.core.skips_to.is_some() {
            self.moves.push(Move::Skip);
        }
    }

    fn list_sequels(&mut self) {
        let is_noticed =
            |(variable, value): &(VarId, Value)| *value == Value::Null || self.analysis.demand(*variable).matters();
        for &start in self.question.starts {
            let sequels = Sequel::all(start).into_iter().filter(|sequel| sequel.settings().iter().all(is_noticed));
            self.moves.extend(sequels.map(Move::Begin));
        }
    }

    fn list_answers(&mut self) {
        let (story, core) = (self.story, &self.cursor.core);
        let (at, effects) = (core.next, story.effects(core.next));
        if let Control::Menu(menu) = effects.control {
            self.moves.extend((0..core.pending.len()).map(Move::Pick));
            self.moves.extend(story[menu].otherwise.map(Move::Other));
        } else if let Control::Command(commands) = effects.control {
            let answered = self.repertoires[commands].answered(story, &story[commands], core);
            self.moves.extend(answered.map(|(typed, phrase)| Move::Command(typed, phrase)));
        } else if let Some(variable) = effects.variable() {
            self.add(&Outcomes::of_typing(self.analysis.demand_on_stored(at, variable)), Move::Type);
        }
    }

    fn list_outcomes(&mut self) {
        let (story, analysis, at) = (self.story, self.analysis.clone(), self.cursor.core.next);
        if let Some(variable) = self.first_undecided(at) {
            let outcomes = match analysis.game.values.get(&variable) {
                Some(values) => Rc::new(Outcomes::of_listed(&self.cursor.core.store.values[variable], values)),
                None => {
                    self.of_the_game(Asked::Variable(variable), analysis.demand(variable), &story[variable].initial)
                }
            };
            return self.add(&outcomes, |value| Move::Decide(variable, value));
        }
        let has_fallback = story.host_call(at).is_some_and(|call| call.has_fallback);
        if has_fallback {
            self.moves.push(Move::GiveAll(Vec::new()));
        }
        match story.effects(at).write {
            Write::Variable(variable, Origin::Game) => {
                let outcomes = self.of_the_game(
                    Asked::Call(at),
                    analysis.demand_on_stored(at, variable),
                    story.default_answer(at),
                );
                self.add(&outcomes, Move::Give);
            }
            Write::Variable(variable, Origin::Draw(draw))
                if let Ok(chance) = chance(story, &self.cursor.core, draw) =>
            {
                if self.draws.get(&at).is_none_or(|(known, _)| *known != chance) {
                    let outcomes = Outcomes::of_draw(chance.clone(), analysis.demand_on_stored(at, variable));
                    self.draws.insert(at, (chance, Rc::new(outcomes)));
                }
                self.add(&self.draws[&at].1.clone(), Move::Give);
            }
            // A statement that the game answers, in place of its fallback.
            _ if has_fallback => self.moves.push(Move::Give(Value::Null)),
            // Lua, or a draw that fails.
            _ => self.moves.push(Move::GiveAll(Vec::new())),
        }
    }

    fn of_the_game(&mut self, asked: Asked, demand: &Demand, like: &Value) -> Rc<Outcomes> {
        if !demand.extent.has_peers() {
            return self.answers.entry(asked).or_insert_with(|| Rc::new(Outcomes::of_the_game(demand, like))).clone();
        }
        let (core, undecided) = (&self.cursor.core, &self.cursor.undecided);
        let decided = self.analysis.peers().iter().filter(|&&peer| !undecided[peer]);
        let frames =
            core.pending.iter().chain(&core.withheld).map(|it| &it.frames).chain(core.threads.iter().map(|it| &it.1));
        let kept = core.kept.iter().chain(frames.flatten().flat_map(|frames| &frames.kept));
        let held = decided.map(|&peer| &core.store.values[peer]).chain(kept);
        Rc::new(Outcomes::of_the_game(&demand.among_peers(held), like))
    }

    fn add(&mut self, outcomes: &Outcomes, to_move: impl Fn(Value) -> Move) {
        self.moves.extend(outcomes.values.iter().cloned().map(to_move));
        if !outcomes.are_all {
            self.doubt = Some(self.cursor.core.next);
        }
    }

    /// After Lua has made draws that it was given no outcomes for, lists the other ways that these might have gone.
    pub(super) fn list_other_draws(&mut self, at: Addr) {
        let given = self.world.given;
        for (index, chance) in (given..).zip(&self.world.made_up) {
            if index >= MOST_LUA_DRAWS || self.moves.len() > MOST_LUA_RUNS {
                self.doubt = Some(at);
                return;
            }
            let Outcomes { values, are_all } = Outcomes::of_draw(chance.clone(), &Demand::exact());
            let (before, tried) = (&self.world.outcomes[..index], &self.world.outcomes[index]);
            let others = values.into_iter().filter(|value| value != tried);
            self.moves.extend(others.map(|value| Move::GiveAll([before, &[value]].concat())));
            if !are_all {
                self.doubt = Some(at);
            }
        }
    }

    /// The first variable that the instruction is about to read to some effect, and that the game has yet to decide.
    pub(super) fn first_undecided(&self, at: Addr) -> Option<VarId> {
        let read = self.analysis.reads(at).filter_map(Slot::variable);
        let open: Vec<VarId> = read.filter(|&variable| self.cursor.undecided[variable]).collect();
        if open.is_empty() {
            return None;
        }
        self.story.operands(at).into_iter().find_map(|operand| match operand.expr() {
            Some(expr) => self.first_read(expr, &open),
            None => operand.variable().filter(|variable| open.contains(variable)),
        })
    }

    fn first_read(&self, expr: ExprId, open: &[VarId]) -> Option<VarId> {
        let (story, core, node) = (self.story, &self.cursor.core, &self.story[expr]);
        if let Some(variable) = node.variable().filter(|variable| open.contains(variable)) {
            return Some(variable);
        }
        let truth = |part: ExprId| evaluate(story, core, part).ok().map(|value| value.is_true());
        match node {
            Expr::Case(variable, cases, otherwise) => {
                self.first_read(*cases.get(&story.name_of(&core.store.values[*variable])).unwrap_or(otherwise), open)
            }
            Expr::If(condition, then, otherwise) => self
                .first_read(*condition, open)
                .or_else(|| self.first_read(if truth(*condition)? { *then } else { *otherwise }, open)),
            Expr::All(parts) | Expr::Any(parts) => {
                for &part in parts {
                    let found = self.first_read(part, open);
                    if found.is_some() || truth(part)? != matches!(node, Expr::All(_)) {
                        return found;
                    }
                }
                None
            }
            Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount => None,
            Expr::Unary(..) | Expr::Binary(..) | Expr::Apply(..) => {
                node.parts().into_iter().find_map(|part| self.first_read(part, open))
            }
        }
    }

    /// What the player types for the move, and what it is in the source. The cursor must be at the prompt.
    pub(super) fn input_for(&self, chosen: &Move) -> Option<(String, Fatal)> {
        let (story, core) = (self.story, &self.cursor.core);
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
