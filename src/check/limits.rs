//! The time and memory that a check may take, and the word that it gives of its progress.

use std::time::{Duration, Instant};

use super::survey::Budget;

const DEFAULT_MEMORY: usize = 2 << 30;

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The states found so far.
    pub states: f64,
    /// The memory that they take.
    pub bytes: usize,
}

/// Why a search has stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stopped {
    Time,
    Memory,
    Asked,
}

pub(super) struct Limits<'a> {
    pub time: Option<Duration>,
    pub memory: usize,
    pub watcher: Option<Box<dyn FnMut(Progress) -> bool + 'a>>,
    pub stopped: Option<Stopped>,
    began: Option<Instant>,
    /// The part of the time by whose end the current search must stop.
    share: f64,
    /// What other searches hold meanwhile.
    held: usize,
}

impl Limits<'_> {
    pub fn new() -> Self {
        Self { time: None, memory: DEFAULT_MEMORY, watcher: None, stopped: None, began: None, share: 1.0, held: 0 }
    }

    pub fn start(&mut self) {
        self.began = self.began.or_else(|| self.time.map(|_| Instant::now()));
    }

    /// The budget of the next search.
    pub fn until(&mut self, share: f64, held: usize) -> &mut Self {
        (self.share, self.held) = (share, held);
        self.stopped = self.stopped.filter(|&why| why == Stopped::Asked);
        self
    }
}

impl Budget for Limits<'_> {
    fn allows(&mut self, states: f64, bytes: usize) -> bool {
        let bytes = bytes.saturating_add(self.held);
        let is_late =
            |(began, time): (Instant, Duration)| began.elapsed().as_secs_f64() >= time.as_secs_f64() * self.share;
        let stopped = if self.began.zip(self.time).is_some_and(is_late) {
            Some(Stopped::Time)
        } else {
            (bytes > self.memory).then_some(Stopped::Memory)
        };
        let is_asked = self.watcher.as_mut().is_some_and(|may_go_on| !may_go_on(Progress { states, bytes }));
        self.stopped = if is_asked { Some(Stopped::Asked) } else { self.stopped.or(stopped) };
        self.stopped.is_none()
    }
}
