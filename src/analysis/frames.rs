//! The pending calls that a state can do without, so that a recursion with no bound still has finitely many states.
//!
//! Why it loses nothing: from code that has no way to return, play never comes back to any pending call. That is so of
//! a tunnel that is left by a divert. And where a call is followed only by handing its result on, coming back from it
//! twice in a row does what coming back once does. Only the limit on how deep calls may nest is lost from sight.

use foldhash::HashMap;

use super::Analysis;
use super::flow::closure;
use crate::story::{Addr, Compiled, Control, Effects, Expr, Id, List, Origin, VarId, Write};

/// How far after a call to look for its return.
const LONGEST_TAIL: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frame {
    Needed,
    /// A tail call. It is not needed straight above one like it.
    Tail,
    /// No return can follow its own, so none below it is needed.
    Outermost,
    /// It never returns, so neither it nor any below it is needed.
    Dead,
}

pub(crate) struct Calls {
    /// What is needed of the frame of each instruction, if that is a call.
    pub frames: List<Addr, Frame>,
    may_return: List<Addr, bool>,
}

impl Calls {
    /// Whether play may go on from the instruction to end the call that it is in.
    pub fn may_return(&self, at: Addr) -> bool {
        self.may_return.0.get(at.index()) != Some(&false)
    }
}

impl Analysis {
    pub fn calls(&self, story: &Compiled) -> Calls {
        // A visit's end or a skip may end a call from anywhere.
        let may_leap =
            |it: Effects| matches!(it.control, Control::Visit(_)) || matches!(it.write, Write::SkipsTo(Some(_)));
        let may_return = if self.border.keeps_calls || story.all_effects().any(|(_, effects)| may_leap(effects)) {
            story.ops.0.iter().map(|_| true).collect()
        } else {
            self.may_return(story, false)
        };
        let mut calls = Calls { frames: List::default(), may_return };
        let diverts_and_returns =
            story.all_effects().any(|(_, it)| matches!(it.control, Control::ReturnTo(to) if calls.may_return(to)));
        if diverts_and_returns {
            let more = self.may_return(story, true);
            calls.may_return.0.iter_mut().zip(more.0).for_each(|(may_return, more)| *may_return |= more);
        }
        let frame = |at: Addr, control| {
            let (Control::Call(routine), false) = (control, self.border.keeps_calls) else { return Frame::Needed };
            if !calls.may_return(routine) {
                Frame::Dead
            } else if !calls.may_return(at.next()) && !diverts_and_returns {
                Frame::Outermost
            } else if self.is_tail_call(story, at) {
                Frame::Tail
            } else {
                Frame::Needed
            }
        };
        calls.frames = story.all_effects().map(|(at, effects)| frame(at, effects.control)).collect();
        calls
    }

    /// A call leads to a return once both its routine and its return point do; or once either does, if a routine may
    /// end with a divert to code that returns in turn.
    fn may_return(&self, story: &Compiled, either_will_do: bool) -> List<Addr, bool> {
        let ends = story.all_effects().filter(|(_, it)| matches!(it.control, Control::Return | Control::ReturnTo(_)));
        let mut halves = foldhash::HashSet::default();
        closure(story, ends.map(|(at, _)| at).collect(), |at, pending| {
            for &before in self.flow.predecessors(at) {
                let effects = story.effects(before);
                let is_whole =
                    either_will_do || effects.control == Control::Call(before.next()) || !halves.insert(before);
                if effects.control != Control::End && (!effects.is_call() || is_whole) {
                    pending.push(before);
                }
            }
        })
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
