//! A story as a transition system: what every search takes a state and a move to be.
//!
//! A state is the machine's, wherever someone has a say: the player at a prompt, chance or the game within a turn. The
//! [`Player`] lists a state's moves and plays each on the real machine. A state is kept as a [key](key) that holds only
//! what may still matter.

mod commands;
mod cursor;
mod fold;
mod key;
mod moves;
mod outcomes;
mod plan;
mod player;
mod route;
mod world;

use std::rc::Rc;

pub(super) use self::commands::Repertoire;
pub(super) use self::cursor::{continuations, kept_locals};
pub(super) use self::fold::{Fold, list as fold_list};
pub(super) use self::key::{Kind, place};
pub(super) use self::moves::Move;
pub(super) use self::outcomes::Outcomes;
pub(super) use self::plan::forks;
pub(super) use self::player::{ENDLESS_LOOP, Landing, Player, endless};
pub(super) use self::route::{Note, route, route_from};
use super::survey::Question;
use crate::analysis::{Aim, Analysis, Border, Proven};
use crate::story::{Addr, BlockId, Effects, Id, List, Write};

impl Question<'_> {
    /// For a search that runs every instruction.
    pub fn analyse(&self) -> Analysis {
        self.analyse_with(&Border::default())
    }

    pub fn analyse_with(&self, border: &Border) -> Analysis {
        Analysis::new(self.story, &Aim { starts: self.starts, repeats: self.repeats, has_game: self.has_game, border })
    }

    /// For a search that need only learn of the lines, blocks and rules that are not `known` to be reached. The more are
    /// known, the fewer conditions and variables are left.
    pub fn slice(&self, analysis: &Analysis, known: impl Fn(Addr) -> bool) -> Rc<Analysis> {
        self.slice_knowing(analysis, known, None)
    }

    /// The same, without what is `proven` never to happen.
    pub fn slice_knowing(
        &self,
        analysis: &Analysis,
        known: impl Fn(Addr) -> bool,
        proven: Option<&Proven>,
    ) -> Rc<Analysis> {
        let known = |at: Addr| known(at) || proven.is_some_and(|proven| !proven.might_run[at]);
        let story = self.story;
        let mut is_watched: List<Addr, bool> =
            story.all_effects().map(|(at, it)| it.shows.is_some() && !known(at)).collect();
        let places = story.blocks.0.iter().map(|block| block.start);
        for at in places.chain(story.rules.iter().map(|rule| rule.broken_at)).filter(|at| at.index() < story.ops.len())
        {
            is_watched[at] |= !known(at);
        }
        Rc::new(analysis.sliced(story, self.goals, is_watched, proven))
    }

    /// Whether it has what only the machine itself reads: saves, a start that takes arguments, a skip, or Lua.
    pub fn needs_the_listing(&self, analysis: &Analysis) -> bool {
        let is_unread = |(at, effects): (Addr, Effects)| {
            let runs_lua = effects.script().is_some_and(|script| self.story[script].is_built_in());
            analysis.is_reachable[at] && (runs_lua || matches!(effects.write, Write::SkipsTo(Some(_))))
        };
        self.saves.is_some()
            || self.starts.iter().any(|&start| self.needs_arguments(start))
            || self.story.all_effects().any(is_unread)
    }

    /// Whether the game must pass arguments to begin here. No walkthrough can, so none sets out from it.
    pub fn needs_arguments(&self, start: BlockId) -> bool {
        self.story.signatures.get(&start).is_some_and(|signature| !signature.parameters.is_empty())
    }
}
