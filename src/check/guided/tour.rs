//! Ways that show much of a story at once.

use super::Guide;
use super::trail::{Step, Trail};
use crate::check::limits::Budget;
use crate::check::model::{Kind, Landing};
use crate::check::survey::Route;
use crate::story::{Addr, List};

/// A tour ends after so many moves that show nothing new, and those are left out.
const MOST_IDLE_MOVES: usize = 60;
/// Of a state with more moves, only so many are tried for what they show.
const MOST_TRIED: usize = 32;
/// How far a route at random goes.
const WANDERING_INPUTS: usize = 100;
const WANDERING_MOVES: usize = 5000;

impl Guide<'_> {
    /// How many inputs the known way to the instruction takes.
    pub fn distance(&self, at: Addr) -> Option<usize> {
        self.first_to_run[at].map(|trail| self.archive.trails.inputs(trail, &[]))
    }

    /// A route that runs one of the targets, and then as many of the `wanted` as it comes across.
    /// It goes on within the first budget, and is written out within the second.
    pub fn tour(
        &mut self,
        targets: &[Addr],
        mut wanted: List<Addr, bool>,
        to_go_on: &Budget<'_>,
        budget: &Budget<'_>,
    ) -> Option<Route> {
        let mut trail = self.trail_to(targets)?;
        self.traced(|this| {
            let (mut key, mut landing) = (this.starts[trail.start].clone(), Landing::Same);
            for step in &trail.steps {
                this.open(&key, to_go_on);
                landing = this.repeat(&step.chosen, &mut key, to_go_on);
                this.player.ran.iter().for_each(|&at| wanted[at] = false);
                if let Landing::Cut = landing {
                    return;
                }
            }
            let mut useful = trail.steps.len();
            while matches!(landing, Landing::State(_) | Landing::Same) && trail.steps.len() < useful + MOST_IDLE_MOVES {
                this.open(&key, to_go_on);
                let Some(step) = this.best_step(&wanted, to_go_on) else { break };
                landing = this.repeat(&step.chosen, &mut key, to_go_on);
                trail.steps.push(step);
                let has_shown = this.player.ran.iter().any(|&at| wanted[at]);
                this.player.ran.iter().for_each(|&at| wanted[at] = false);
                if !matches!(landing, Landing::Cut) && (has_shown || matches!(landing, Landing::End)) {
                    useful = trail.steps.len();
                }
            }
            trail.steps.truncate(useful);
        });
        self.route(&trail, budget)
    }

    /// A route from a start by any moves that neither fail nor skip. `None` once the budget has run out.
    pub fn wander(&mut self, budget: &Budget<'_>) -> Option<Route> {
        let mut trail = Trail { start: self.dice.below(self.starts.len()), steps: Vec::new() };
        let (mut key, mut inputs) = (self.starts[trail.start].clone(), 0);
        // A route must end at a prompt or an ending, since the outcomes after its last are not known.
        let mut settled = 0;
        while inputs < WANDERING_INPUTS && trail.steps.len() < WANDERING_MOVES {
            self.open(&key, budget);
            let Some(last) = self.player.moves.len().checked_sub(1) else { break };
            let step = Step::of(&self.player, self.dice.below(last + 1));
            let landing = self.repeat(&step.chosen, &mut key, budget);
            inputs += usize::from(step.is_input);
            trail.steps.push(step);
            if matches!(landing, Landing::End | Landing::Same | Landing::State(Kind::Prompt | Kind::Ended)) {
                settled = trail.steps.len();
            }
            if matches!(landing, Landing::End | Landing::Fault(_) | Landing::Cut | Landing::State(Kind::Skipped)) {
                break;
            }
        }
        trail.steps.truncate(settled);
        budget.check().ok()?;
        self.route(&trail, budget)
    }

    /// The move that shows most of what is wanted; of several, any. It neither fails nor skips.
    fn best_step(&mut self, wanted: &List<Addr, bool>, budget: &Budget<'_>) -> Option<Step> {
        let count = self.player.moves.len();
        let (first, mut best) = (self.dice.below(count.max(1)), None);
        for index in (first..first + count.min(MOST_TRIED)).map(|index| index % count) {
            let landing = self.player.play(index, budget);
            let shown = self.player.ran.iter().filter(|&&at| wanted[at]).count();
            let goes_on = match landing {
                Landing::Fault(_) | Landing::Cut | Landing::State(Kind::Skipped) => continue,
                Landing::Same if shown == 0 => continue,
                Landing::End => false,
                Landing::State(_) | Landing::Same => true,
            };
            if best.is_none_or(|(score, _)| (shown > 0, goes_on, shown) > score) {
                best = Some(((shown > 0, goes_on, shown), index));
            }
        }
        best.map(|(_, index)| Step::of(&self.player, index))
    }
}
