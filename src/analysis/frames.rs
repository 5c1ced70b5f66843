//! The pending calls that a state can do without, so that a recursion with no bound still has finitely many states.
//!
//! Why it loses nothing: play never comes back from a call of a routine that has no way to return, and so never to the
//! calls below it either. And where a call is followed only by handing its result on, coming back from it twice in a
//! row does what coming back once does. Only the limit on how deep calls may nest is lost from sight.

use foldhash::HashMap;

use super::Analysis;
use super::flow::closure;
use crate::story::{Addr, Compiled, Control, Expr, Id, List, Origin, VarId, Write};

/// How far after a call to look for its return.
const LONGEST_TAIL: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frame {
    Needed,
    /// A tail call. It is not needed straight above one like it.
    Tail,
    /// It never returns, so neither it nor any below it is needed.
    Dead,
}

impl Analysis {
    /// What is needed of the frame of each instruction, if that is a call.
    pub fn frames(&self, story: &Compiled) -> List<Addr, Frame> {
        let returns = self.may_return(story);
        let frame = |at: Addr, control| {
            let (Control::Call(routine), false) = (control, self.border.keeps_calls) else { return Frame::Needed };
            if returns.as_ref().is_some_and(|returns| returns.0.get(routine.index()) == Some(&false)) {
                Frame::Dead
            } else if self.is_tail_call(story, at) {
                Frame::Tail
            } else {
                Frame::Needed
            }
        };
        story.all_effects().map(|(at, effects)| frame(at, effects.control)).collect()
    }

    /// From where play may go on to end the call that it is in. `None` if a visit's end or a skip may do so from anywhere.
    fn may_return(&self, story: &Compiled) -> Option<List<Addr, bool>> {
        let (mut ends, mut may_divert) = (Vec::new(), false);
        for (at, effects) in story.all_effects() {
            if matches!(effects.control, Control::Visit(_)) || matches!(effects.write, Write::SkipsTo(Some(_))) {
                return None;
            }
            may_divert |= matches!(effects.control, Control::ReturnTo(_));
            if matches!(effects.control, Control::Return | Control::ReturnTo(_)) {
                ends.push(at);
            }
        }
        // A call gets there once both its routine and its return point do. A divert out of the routine may lead anywhere.
        let mut halves = foldhash::HashSet::default();
        Some(closure(story, ends, |at, pending| {
            for &before in self.flow.predecessors(at) {
                let effects = story.effects(before);
                let is_whole = may_divert || effects.control == Control::Call(before.next()) || !halves.insert(before);
                if effects.control != Control::End && (!effects.is_call() || is_whole) {
                    pending.push(before);
                }
            }
        }))
    }

    /// Whether all that is run between the call's return point and the next return is copies that can be made twice.
    fn is_tail_call(&self, story: &Compiled, call: Addr) -> bool {
        let kept = story.effects(call).keeps.map_or(&[][..], |locals| &story[locals]);
        // Where each variable that has been written has its value from.
        let mut sources: HashMap<VarId, VarId> = HashMap::default();
        let mut at = call.next();
        for _ in 0..LONGEST_TAIL {
            let Some(effects) = story.ops.0.get(at.index()).map(|_| story.effects(at)) else { break };
            at = match (self.passes_to(at), effects.control, effects.write) {
                (Some(to), ..) | (None, Control::Jump(to), _) => to,
                (None, Control::Return, _) => {
                    let is_unchanged = |source: &VarId| sources.get(source).is_none_or(|own| own == source);
                    return sources.values().all(|source| is_unchanged(source) && !kept.contains(source));
                }
                (None, Control::Next, Write::Variable(variable, Origin::Expr(value)))
                    if let Expr::Variable(from) = story[value] =>
                {
                    sources.insert(variable, sources.get(&from).copied().unwrap_or(from));
                    at.next()
                }
                _ => return false,
            };
        }
        false
    }
}
