//! Undo points, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use super::state::State;
use crate::story::{TableKey, Value};

const MOST_STEPS: usize = 128;
/// Older points are dropped sooner if the story keeps replacing large strings or tables.
const MOST_BYTES: usize = 128 << 20;
const ENTRY: usize = size_of::<(TableKey, Value)>();

/// The states at the latest prompts, the newest last, each with the size of what it does not share with the one before.
#[derive(Default)]
pub(super) struct History {
    points: VecDeque<(Box<State>, usize)>,
    bytes: usize,
}

impl History {
    pub fn push(&mut self, state: &State) {
        let own = self.latest().map_or(0, |latest| unshared(state, latest));
        let mut oldest = None;
        while self.points.len() == MOST_STEPS || (self.points.len() > 1 && self.bytes + own > MOST_BYTES) {
            oldest = self.points.pop_front().inspect(|(_, bytes)| self.bytes -= bytes);
        }
        let (mut point, _) = oldest.unwrap_or_default();
        (*point).clone_from(state);
        self.points.push_back((point, own));
        self.bytes += own;
    }

    /// As [`History::push`], but the state's recap is moved into the point, which is cheaper than copying it.
    pub fn push_taking_recap(&mut self, state: &mut State) {
        let recap = std::mem::take(&mut state.recap);
        self.push(state);
        if let Some((point, _)) = self.points.back_mut() {
            state.recap = std::mem::replace(&mut point.recap, recap);
        }
    }

    pub fn pop(&mut self) -> Option<State> {
        self.points.pop_back().inspect(|(_, bytes)| self.bytes -= bytes).map(|(state, _)| *state)
    }

    pub fn latest(&self) -> Option<&State> {
        self.points.back().map(|(state, _)| &**state)
    }
}

fn unshared(state: &State, earlier: &State) -> usize {
    let (now, then) = (&state.core.store, &earlier.core.store);
    let named = now.values.0.iter().zip(then.values.0.iter().map(Some));
    let others = now.others.iter().map(|(name, value)| (value, then.others.get(name)));
    let sizes = named.chain(others).map(|pair| match pair {
        (Value::String(a), Some(Value::String(b))) if Arc::ptr_eq(a, b) => 0,
        (Value::Table(a), Some(Value::Table(b))) if Arc::ptr_eq(a, b) => 0,
        (value, _) => size(value),
    });
    sizes.sum::<usize>() + now.others.len() * ENTRY
}

/// Roughly, in bytes. A map's smallest node has room for a dozen entries.
fn size(value: &Value) -> usize {
    let key = |key: &TableKey| if let TableKey::String(name) = key { name.len() } else { 0 };
    match value {
        Value::String(text) => text.len(),
        Value::Table(table) => {
            12 * ENTRY + table.iter().map(|(own, value)| ENTRY + key(own) + size(value)).sum::<usize>()
        }
        Value::Null | Value::Bool(_) | Value::Integer(_) | Value::Float(_) | Value::List(_) | Value::Target(_) => 0,
    }
}
