//! Finds the recursive calls that need no frame of their own, which turns a tail recursion into a loop.
//!
//! Why that loses nothing: the frame on top is of the same call. So when the routine returns, the code after the call
//! would run twice in a row, with the locals put back in between. If that code only copies values, and leaves what it
//! reads as it found it, then once does the same. As with counters, nothing is taken to recur so often that it overflows.

use foldhash::HashMap;

use super::field::Place;
use super::state::Context;
use crate::story::{Control, Expr, Origin, VarId, Write};

/// How far after a call to look for the return.
const LONGEST_TAIL: usize = 64;

pub(super) fn is_repeated_tail_call(context: &Context<'_>, place: &Place) -> bool {
    let (Context { story, analysis, .. }, call) = (context, place.at());
    if place.frames().last() != Some(&call) || !matches!(story.effects(call).control, Control::Call(_)) {
        return false;
    }
    // Each variable that has been written, with the one whose value it now has.
    let (mut sources, mut at) = (HashMap::<VarId, VarId>::default(), call.next());
    for _ in 0..LONGEST_TAIL {
        if let Some(to) = analysis.passes_to(at) {
            at = to;
            continue;
        }
        let effects = story.effects(at);
        match effects.write {
            _ if analysis.may_fail(at) || analysis.is_captured(at) || story.hands_over(at) => return false,
            Write::Variable(variable, Origin::Expr(value)) if let Expr::Variable(source) = story[value] => {
                sources.insert(variable, *sources.get(&source).unwrap_or(&source));
            }
            Write::Nothing | Write::Output(_) => {}
            Write::Variable(..)
            | Write::Put(_)
            | Write::Remove(_)
            | Write::Forget(_)
            | Write::Offer(_)
            | Write::Withhold(_)
            | Write::Seed
            | Write::SkipsTo(_) => return false,
        }
        at = match effects.control {
            Control::Next => at.next(),
            Control::Jump(to) => to,
            Control::Return => return sources.values().all(|source| sources.get(source).is_none_or(|it| it == source)),
            Control::Branch(..)
            | Control::Unanswered(_)
            | Control::Switch(..)
            | Control::Call(_)
            | Control::Visit(_)
            | Control::ReturnTo(_)
            | Control::Fork(_)
            | Control::Join
            | Control::Unwind
            | Control::End
            | Control::Broken(_)
            | Control::Fail
            | Control::Menu(_)
            | Control::Command(_) => return false,
        };
    }
    false
}
