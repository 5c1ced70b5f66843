//! All that the player, chance or the game may do in a state.

use super::graph::Kind;
use super::player::Player;
use crate::analysis::Demand;
use crate::check::model::Outcomes;
use crate::check::survey::{Fatal, Sequel};
use crate::machine::{chance, evaluate};
use crate::play::input::{Answer, interpret};
use crate::story::{Addr, Expr, ExprId, Language, Op, Operand, Slot, Str, Value, VarId};

/// Lua is run once for each outcome of its draws, so no more than these are tried in one state.
const MOST_LUA_RUNS: usize = 10_000;
/// A piece of Lua that draws more often than this is taken to draw in a loop.
const MOST_LUA_DRAWS: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Move {
    GoOn,
    Skip,
    Begin(Sequel),
    Pick(usize),
    /// An answer that is none of the options, and where it leads.
    Other(Addr),
    /// What is typed, and the index of the phrase that answers it.
    Command(Str, u32),
    Type(Value),
    Decide(VarId, Value),
    /// The outcomes of the next instruction.
    Give(Vec<Value>),
}

impl Player<'_> {
    /// Lists the moves of the state that the cursor is in.
    pub(super) fn list_moves(&mut self, kind: Kind) {
        let (story, core) = (self.story, &self.cursor.core);
        let at = core.next;
        match (kind, story[at]) {
            (Kind::Start | Kind::Pause, _) => self.moves.push(Move::GoOn),
            (Kind::Ended, _) => {
                for &start in self.question.starts {
                    let ways = [(false, false), (true, false), (false, true), (true, true)];
                    self.moves.extend(
                        ways.map(|(runs_setup, keeps_marks)| Move::Begin(Sequel { start, runs_setup, keeps_marks })),
                    );
                }
            }
            (Kind::Prompt, Op::Ask(menu)) => {
                self.moves.extend((0..core.pending.len()).map(Move::Pick));
                self.moves.extend(story[menu].otherwise.map(Move::Other));
            }
            (Kind::Prompt, Op::Command(commands)) => {
                let answered = self.repertoires[commands].answered(story, &story[commands], core);
                self.moves.extend(answered.map(|(typed, phrase)| Move::Command(typed, phrase)));
            }
            (Kind::Prompt, _) => {
                let typed = story
                    .effects(at)
                    .variable()
                    .map(|variable| Outcomes::of_typing(self.analysis.demand_on_stored(at, variable)));
                typed.into_iter().for_each(|typed| self.add(typed, Move::Type));
            }
            (Kind::Fork, _) => self.list_outcomes(at),
        }
        if matches!(kind, Kind::Pause | Kind::Prompt) && self.cursor.core.skips_to.is_some() {
            self.moves.push(Move::Skip);
        }
    }

    fn add(&mut self, outcomes: Outcomes, to_move: impl Fn(Value) -> Move) {
        self.moves.extend(outcomes.values.into_iter().map(to_move));
        if !outcomes.are_all {
            self.doubt = Some(self.cursor.core.next);
        }
    }

    fn list_outcomes(&mut self, at: Addr) {
        let story = self.story;
        if let Some(variable) = self.first_undecided(at) {
            return self
                .add(Outcomes::of_the_game(self.analysis.demand(variable)), |value| Move::Decide(variable, value));
        }
        let demand = story.effects(at).variable().map(|variable| self.analysis.demand_on_stored(at, variable));
        let outcomes = match story[at] {
            Op::Run(script) if story[script].language == Language::Lua => None,
            Op::Draw(_, draw) => chance(story, &self.cursor.core, story[draw])
                .ok()
                .zip(demand)
                .map(|(chance, demand)| Outcomes::of_draw(chance, demand)),
            _ => demand.map(Outcomes::of_the_game),
        };
        match outcomes {
            Some(outcomes) => self.add(outcomes, |value| Move::Give(vec![value])),
            None => self.moves.push(Move::Give(Vec::new())),
        }
    }

    /// After Lua has made draws that it was given no outcomes for, lists the other ways that these might have gone.
    pub(super) fn list_other_draws(&mut self, at: Addr) {
        let any = Demand::exact();
        let given = self.world.outcomes.len() - self.world.made_up.len();
        for (index, chance) in (given..).zip(self.world.made_up.iter().cloned()) {
            if index >= MOST_LUA_DRAWS || self.moves.len() > MOST_LUA_RUNS {
                return self.doubt = Some(at);
            }
            let Outcomes { values, are_all } = Outcomes::of_draw(chance, &any);
            let (before, tried) = (&self.world.outcomes[..index], &self.world.outcomes[index]);
            let others = values.into_iter().filter(|value| value != tried);
            self.moves.extend(others.map(|value| Move::Give([before, &[value]].concat())));
            self.doubt = self.doubt.or((!are_all).then_some(at));
        }
    }

    /// The first variable that the instruction is about to read to some effect, and that the game has yet to decide.
    pub(super) fn first_undecided(&self, at: Addr) -> Option<VarId> {
        let variable = |slot| if let Slot::Variable(variable) = slot { Some(variable) } else { None };
        let open: Vec<VarId> =
            self.analysis.reads(at).filter_map(variable).filter(|&id| self.cursor.undecided[id]).collect();
        if open.is_empty() {
            return None;
        }
        self.story.operands(at).into_iter().find_map(|input| match input {
            Operand::Whole(variable) | Operand::Holder(_, variable) => open.contains(&variable).then_some(variable),
            _ => self.first_read(input.expr()?, &open),
        })
    }

    fn first_read(&self, expr: ExprId, open: &[VarId]) -> Option<VarId> {
        let (story, core) = (self.story, &self.cursor.core);
        let truth = |part: ExprId| evaluate(story, core, part).ok().map(|value| value.is_true());
        match &story[expr] {
            Expr::Variable(variable) | Expr::Case(variable, ..) if open.contains(variable) => Some(*variable),
            Expr::Case(variable, cases, otherwise) => {
                self.first_read(*cases.get(&story.name_of(&core.store.values[*variable])).unwrap_or(otherwise), open)
            }
            Expr::If(condition, a, b) => self
                .first_read(*condition, open)
                .or_else(|| self.first_read(if truth(*condition)? { *a } else { *b }, open)),
            list @ (Expr::All(parts) | Expr::Any(parts)) => {
                for &part in parts {
                    let found = self.first_read(part, open);
                    if found.is_some() || truth(part)? != matches!(list, Expr::All(_)) {
                        return found;
                    }
                }
                None
            }
            other => other.parts().into_iter().find_map(|part| self.first_read(part, open)),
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
            Move::GoOn | Move::Skip | Move::Begin(_) | Move::Decide(..) | Move::Give(_) => return None,
        })
    }
}
