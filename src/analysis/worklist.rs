//! The queue of a fixed-point iteration.

use std::collections::VecDeque;

/// Indices that wait their turn, each at most once.
pub(super) struct Worklist {
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
}

impl Worklist {
    /// An empty one, for indices below `count`.
    pub fn new(count: usize) -> Self {
        Self { queue: VecDeque::new(), is_queued: vec![false; count] }
    }

    pub fn push(&mut self, index: usize) {
        if !self.is_queued[index] {
            self.is_queued[index] = true;
            self.queue.push_back(index);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn pop(&mut self) -> Option<usize> {
        let index = self.queue.pop_front()?;
        self.is_queued[index] = false;
        Some(index)
    }
}
