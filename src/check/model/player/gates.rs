//! Measures how far a gate is from opening. It only steers play, so no claim rests on it.

use super::{Extras, Player};
use crate::check::limits::Budget;
use crate::machine::{Core, evaluate, holds};
use crate::story::{Addr, Binary, Compiled, Control, Expr, ExprId, ListBinary, Unary};

/// In instructions.
const WORK_OF_A_MISS: u64 = 6;

impl Player<'_> {
    /// Has each move note its `misses`. A gate is a branch of which one way has never been reached, or a menu that
    /// has never been without options.
    pub fn watch_gates(&mut self) {
        for (at, effects) in self.story.all_effects() {
            if matches!(effects.control, Control::Menu(_) | Control::Branch(..))
                && self.analysis.successors(at).len() > 1
            {
                (self.extras[at].is_gate, self.plans[at].is_plain) = (true, false);
            }
        }
    }

    pub fn is_gate(&self, at: Addr) -> bool {
        let is_closed = |to: Addr| !self.reached[to] && self.analysis.proven.might_run[to];
        let is_menu = matches!(self.story.effects(at).control, Control::Menu(_));
        self.analysis.successors(at).iter().any(|&to| is_closed(to) && (!is_menu || to == at.next()))
    }

    pub(super) fn measure_gate(&mut self, at: Addr, budget: &Budget<'_>) {
        let (story, core) = (self.story, &self.cursor.core);
        if !self.is_gate(at) {
            self.extras[at].is_gate = false;
            self.plans[at].is_plain = self.extras[at] == Extras::default();
        } else if let Control::Branch(condition, otherwise) = story.effects(at).control {
            let Ok(truth) = holds(story, core, condition) else { return };
            if !self.reached[if truth { otherwise } else { at.next() }] {
                _ = budget.spend(WORK_OF_A_MISS);
                self.misses.push((at, distance(story, core, condition, !truth)));
            }
        } else {
            self.misses.push((at, core.pending.len() as f64));
        }
    }
}

/// 0 if the condition has this truth. Each part that must yet change adds up to 1, and the less the nearer it is.
fn distance(story: &Compiled, core: &Core, condition: ExprId, truth: bool) -> f64 {
    let of = |part: ExprId| distance(story, core, part, truth);
    let node = &story[condition];
    if let Expr::All(parts) | Expr::Any(parts) = node {
        let each = parts.iter().copied().map(of);
        if matches!(node, Expr::All(_)) == truth { each.sum() } else { each.fold(f64::MAX, f64::min) }
    } else if let Expr::Unary(operator @ (Unary::Not | Unary::Flag | Unary::Filled), part) = *node {
        distance(story, core, part, truth != (operator == Unary::Not))
    } else if holds(story, core, condition).is_ok_and(|it| it == truth) {
        0.0
    } else {
        gap(story, core, node, truth).map_or(1.0, |gap| gap / (gap + 1.0))
    }
}

/// By how much the two sides of a comparison differ, or how many items a list lacks.
fn gap(story: &Compiled, core: &Core, comparison: &Expr, truth: bool) -> Option<f64> {
    let Expr::Binary(operator, a, b) = *comparison else { return None };
    let (left, right) = (evaluate(story, core, a).ok()?, evaluate(story, core, b).ok()?);
    if operator == Binary::List(ListBinary::Contains) && truth {
        return Some(right.list().ok()?.without(left.list().ok()?).len() as f64);
    }
    Some((left.number().ok()? - right.number().ok()?).abs() + 1.0)
}
