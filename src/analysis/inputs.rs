//! What each instruction evaluates and stores.

use foldhash::HashSet;

use super::Slot;
use crate::story::{Compiled, Draw, Expr, ExprId, Holder, LineId, Op, Piece, Purpose, Scope, Text, ThingId, VarId};

/// Something that an instruction reads, and what for.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    Condition(ExprId),
    /// Shown, or passed to the game.
    Shown(ExprId),
    /// Stored as it is.
    Stored(ExprId),
    /// A part of the text that is stored.
    Spelt(ExprId),
    /// A bound, or the odds, of the draw that is stored.
    Bound(ExprId),
    /// Switched on, or handed to Lua.
    Whole(VarId),
    /// The variable names the holder of the thing that is put or removed.
    Holder(ThingId, VarId),
}

/// In the order in which the machine reads them.
pub(crate) fn inputs(story: &Compiled, op: Op) -> Vec<Input> {
    let shown = |line: LineId| values(story, story[line].text);
    match op {
        Op::Say(line) => values(story, story[line].speaker).chain(shown(line)).map(Input::Shown).collect(),
        Op::Offer(choice) => shown(story[choice].line).map(Input::Shown).collect(),
        Op::Compose(_, line) => shown(line).map(Input::Spelt).collect(),
        Op::Set(_, value) => vec![Input::Stored(value)],
        Op::Put(pair) | Op::Remove(pair) => match pair.holder {
            Holder::In(variable) => vec![Input::Holder(pair.thing, variable)],
            Holder::Named(_) => Vec::new(),
        },
        Op::Draw(_, draw) => match story[draw] {
            Draw::Between(a, b) => vec![Input::Bound(a), Input::Bound(b)],
            Draw::Odds(odds) => vec![Input::Bound(odds)],
        },
        Op::CallHost(call) => story[call].arguments.iter().copied().map(Input::Shown).collect(),
        Op::Run(script) if story[script].language == crate::story::Language::Lua => {
            touched(story, op).into_iter().map(Input::Whole).collect()
        }
        Op::JumpUnless(condition, _) => vec![Input::Condition(condition)],
        Op::Switch(variable, _) => vec![Input::Whole(variable)],
        Op::Command(commands) => {
            story[commands].phrases.iter().filter_map(|phrase| phrase.guard).map(Input::Condition).collect()
        }
        Op::Run(_)
        | Op::Echo(_)
        | Op::Cue(_)
        | Op::Forget(_)
        | Op::Jump(_)
        | Op::Call(_)
        | Op::Visit(_)
        | Op::Return
        | Op::Unwind { .. }
        | Op::End
        | Op::SkipsTo(_)
        | Op::Broken(_)
        | Op::Ask(_)
        | Op::Read(_) => Vec::new(),
    }
}

fn values(story: &Compiled, text: Text) -> impl Iterator<Item = ExprId> {
    let pieces = if let Text::Computed(template) = text { &*story[template].pieces } else { &[] };
    pieces.iter().filter_map(|piece| if let Piece::Value { value, .. } = piece { Some(*value) } else { None })
}

/// The variable that the instruction is sure to overwrite.
#[inline]
pub(crate) fn written(story: &Compiled, op: Op) -> Option<VarId> {
    match op {
        Op::Compose(variable, _) | Op::Set(variable, _) | Op::Draw(variable, _) | Op::Read(variable) => Some(variable),
        Op::CallHost(call) => story[call].result,
        Op::Run(script) => match story[script].purpose {
            Purpose::Condition(variable) | Purpose::Text(variable) => Some(variable),
            Purpose::Statement => None,
        },
        _ => None,
    }
}

/// The writer's variables that an instruction's code may reach.
pub(crate) fn touched(story: &Compiled, op: Op) -> Vec<VarId> {
    let Op::Run(script) = op else { return Vec::new() };
    match &story[script].variables {
        Some(variables) => variables.to_vec(),
        None => {
            story.variables.iter().filter(|(_, variable)| variable.scope == Scope::Story).map(|(id, _)| id).collect()
        }
    }
}

/// An expression's operands.
pub(crate) fn parts(expr: &Expr) -> Vec<ExprId> {
    match expr {
        Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) => Vec::new(),
        Expr::Unary(_, a) => vec![*a],
        Expr::Binary(_, a, b) => vec![*a, *b],
        Expr::If(a, b, c) => vec![*a, *b, *c],
        Expr::All(parts) | Expr::Any(parts) | Expr::Apply(_, parts) => parts.to_vec(),
        Expr::Case(_, cases, otherwise) => cases.values().chain([otherwise]).copied().collect(),
    }
}

impl Input {
    pub fn expr(self) -> Option<ExprId> {
        match self {
            Input::Condition(expr)
            | Input::Shown(expr)
            | Input::Stored(expr)
            | Input::Spelt(expr)
            | Input::Bound(expr) => Some(expr),
            Input::Whole(_) | Input::Holder(..) => None,
        }
    }
}

/// All that the instruction names for reading, whether or not it matters. Sorted.
pub(crate) fn mentioned(story: &Compiled, op: Op) -> Vec<Slot> {
    let (mut slots, mut pending, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
    for input in inputs(story, op) {
        pending.extend(input.expr());
        if let Input::Whole(variable) | Input::Holder(_, variable) = input {
            slots.push(Slot::Variable(variable));
        }
    }
    while let Some(expr) = pending.pop() {
        match story[expr] {
            Expr::Variable(variable) | Expr::Case(variable, ..) => slots.push(Slot::Variable(variable)),
            Expr::Has(pair) => {
                slots.push(Slot::Thing(pair.thing));
                if let Holder::In(variable) = pair.holder {
                    slots.push(Slot::Variable(variable));
                }
            }
            _ => {}
        }
        pending.extend(parts(&story[expr]).into_iter().filter(|&part| seen.insert(part)));
    }
    slots.sort_unstable();
    slots.dedup();
    slots
}
