//! Plays a path on the real machine, which gives the options their numbers and a fault its words.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::graph::Step;
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::check::model::{Kind, Landing, Move, Player, endless, route};
use crate::check::survey::{Question, Route};
use crate::source::Fault;
use crate::story::{Addr, BlockId};

pub(super) struct Replayer<'q> {
    player: Player<'q>,
    /// The key of each start.
    starts: HashMap<BlockId, Vec<u8>>,
}

impl<'q> Replayer<'q> {
    pub fn new(question: &'q Question<'q>, analysis: Rc<Analysis>) -> Self {
        let mut player = Player::new(question, analysis);
        let starts = question.starts.iter().map(|&block| (block, player.start(block).to_vec())).collect();
        player.traces = true;
        Self { player, starts }
    }

    /// The route, and the prompt, ending or fault that its last turn comes to. `None` if the machine does not take
    /// these steps, or the budget runs out.
    pub fn play(
        &mut self,
        start: BlockId,
        steps: &[Step],
        budget: &Budget<'_>,
    ) -> Option<(Route, Result<Addr, Fault>)> {
        let mut steps = steps.iter().filter(|step| !step.is_silent()).peekable();
        let (mut key, mut notes, mut after_steps) = (self.starts[&start].clone(), Vec::new(), HashSet::default());
        let end = loop {
            self.player.open(&key);
            let (at, is_within_a_turn) = (self.player.cursor.core.next, Kind::of(&key).is_within_a_turn());
            // Within a turn, the plainest move will do wherever the path has no say.
            let mut index = 0;
            match steps.peek().map(|step| self.move_for(step)) {
                Some(Some(chosen)) => {
                    index = self.player.moves.len();
                    self.player.moves.all.push(chosen);
                    steps.next();
                }
                Some(None) if !is_within_a_turn => return None,
                None if !is_within_a_turn => break Ok(at),
                None if !after_steps.insert(key.clone()) => break Err(endless(self.player.story, at)),
                Some(None) | None => {}
            }
            let landing = self.player.play(index, budget);
            notes.append(&mut self.player.notes);
            match landing {
                Landing::State(_) => key.clone_from(&self.player.key),
                Landing::Same => {}
                Landing::End => break Ok(self.player.cursor.core.next),
                Landing::Fault(fault) => break Err(*fault),
                Landing::Cut => return None,
            }
        };
        steps.next().is_none().then(|| (route(self.player.question, &self.player.analysis, start, notes), end))
    }

    /// The step as a move, if it is of the kind that the open state has.
    fn move_for(&self, step: &Step) -> Option<Move> {
        match (step, self.player.moves.first()?) {
            (&Step::Pick(choice, repeat), Move::Pick(_)) => {
                let pending = self.player.cursor.opened().pending.iter().enumerate();
                Some(Move::Pick(pending.filter(|(_, option)| option.choice == choice).nth(repeat as usize)?.0))
            }
            (Step::Outcome(Move::Decide(variable, value)), Move::Decide(open, _)) => {
                (variable == open).then(|| Move::Decide(*variable, value.clone()))
            }
            (Step::Outcome(chosen @ (Move::Give(_) | Move::GiveAll(_))), Move::Give(_) | Move::GiveAll(_))
            | (Step::Input(_, chosen), Move::Pick(_) | Move::Command(..) | Move::Type(_)) => Some(chosen.clone()),
            (&Step::Begin(sequel), Move::Begin(_)) => Some(Move::Begin(sequel)),
            _ => None,
        }
    }
}
