//! Undo points, in bounded memory.
//!
//! A turn changes few of a story's variables. So only the newest point holds them all, and each other point holds
//! those in which it differs from the next. Where the variables are many, only those that were written are compared.

use std::collections::VecDeque;
use std::mem::{replace, take};
use std::sync::Arc;

use super::state::State;
use crate::story::{Id, TableKey, Value, Values, VarId};

const MOST_STEPS: usize = 128;
/// Older points are dropped sooner if the story keeps replacing large strings or tables.
const MOST_BYTES: usize = 128 << 20;
/// Comparing so many variables is quicker than noting which are written.
const FEW_VARIABLES: usize = 128;
const ENTRY: usize = size_of::<(TableKey, Value)>();

/// The states at the latest prompts, the newest last.
#[derive(Default)]
pub(super) struct History {
    points: VecDeque<Box<Point>>,
    bytes: usize,
}

#[derive(Default)]
struct Point {
    state: State,
    /// The variables that the next point has otherwise.
    differing: Vec<(VarId, Value)>,
    /// The size of what it does not share with the next point.
    bytes: usize,
}

impl History {
    /// It takes the state's recap. The state must be the one that was last pushed, played on, or else a fresh copy.
    pub fn push(&mut self, state: &mut State) {
        let values = match self.points.back_mut() {
            Some(latest) => {
                let values = latest.give_way_to(state);
                self.bytes += latest.bytes;
                values
            }
            None => state.core.store.values.clone(),
        };
        let mut oldest = None;
        while self.points.len() == MOST_STEPS || (self.points.len() > 1 && self.bytes > MOST_BYTES) {
            oldest = self.points.pop_front().inspect(|point| self.bytes -= point.bytes);
        }
        let mut point = oldest.unwrap_or_default();
        point.differing.clear();
        point.bytes = 0;

        let mut own_values = take(&mut state.core.store.values);
        if own_values.len() > FEW_VARIABLES {
            own_values.note_writes();
        }
        point.state.clone_taking_recap(state);
        (point.state.core.store.values, state.core.store.values) = (values, own_values);
        self.points.push_back(point);
    }

    pub fn pop(&mut self) -> Option<State> {
        let state = self.points.pop_back()?.state;
        if let Some(latest) = self.points.back_mut() {
            let mut values = state.core.store.values.clone();
            for (variable, value) in latest.differing.drain(..) {
                values[variable] = value;
            }
            latest.state.core.store.values = values;
            self.bytes -= take(&mut latest.bytes);
        }
        Some(state)
    }

    pub fn latest(&self) -> Option<&State> {
        self.points.back().map(|point| &point.state)
    }
}

impl Point {
    /// Keeps only the variables that differ from the next state's, and gives a copy of that state's.
    fn give_way_to(&mut self, next: &State) -> Values {
        let (own, next) = (&mut self.state.core.store, &next.core.store);
        let mut values = take(&mut own.values);
        let mut compare = |variable: VarId, value: &mut Value, new: &Value| {
            if !is_shared(value, new) {
                self.bytes += size(value);
                self.differing.push((variable, replace(value, new.clone())));
            }
        };
        match next.values.written() {
            Some(written) => written.iter().for_each(|&id| compare(id, &mut values[id], &next.values[id])),
            None => (values.all_mut().iter_mut().zip(&next.values.0).enumerate())
                .for_each(|(index, (value, new))| compare(VarId::new(index), value, new)),
        }
        for (name, value) in &own.others {
            let is_kept = next.others.get(name).is_some_and(|new| is_shared(value, new));
            self.bytes += ENTRY + if is_kept { 0 } else { size(value) };
        }
        values
    }
}

/// Stricter and quicker than `==`.
#[inline]
fn is_shared(one: &Value, other: &Value) -> bool {
    if let (Value::Integer(a), Value::Integer(b)) = (one, other) {
        return a == b;
    }
    match (one, other) {
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Null, Value::Null) => true,
        (Value::String(a), Value::String(b)) => Arc::ptr_eq(a, b),
        (Value::Table(a), Value::Table(b)) => Arc::ptr_eq(a, b),
        _ => one == other,
    }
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
