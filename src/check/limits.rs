//! The time, work and memory that a check may take, and the word that it gives of its progress.
//!
//! Work is counted in units of about one instruction of the machine, or one step of an operation on diagrams. The count
//! is the same in every run, so a check that only work and memory limit gives the same report on any machine.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

const DEFAULT_MEMORY: usize = 2 << 30;
/// Tables that have been outgrown stay with the allocator unless they are large. A quarter of the memory is kept back for
/// them, up to this much.
const MOST_KEPT_BACK: usize = 64 << 20;
/// About a fifth of a millisecond.
const WORK_BETWEEN_POLLS: u64 = 8192;
/// What telling the findings may take beyond each limit.
const GRACE_TIME: Duration = Duration::from_millis(600);
const GRACE_WORK: u64 = 30_000_000;
const GRACE_MEMORY: usize = 16 << 20;

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The states found so far.
    pub states: f64,
    /// The memory that they take.
    pub bytes: usize,
    /// The work done so far, in the units of [`Checker::work_limit`](super::Checker::work_limit).
    pub work: u64,
}

/// Why a search has stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stopped {
    Time,
    Work,
    Memory,
    Asked,
}

/// What the caller allows.
pub(super) struct Limits<'a> {
    pub time: Option<Duration>,
    pub work: Option<u64>,
    pub memory: usize,
    pub watcher: Option<Box<dyn FnMut(Progress) -> bool + 'a>>,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Self { time: None, work: None, memory: DEFAULT_MEMORY, watcher: None }
    }
}

impl<'a> Limits<'a> {
    /// Starts the clock, and gives the budget of the whole check.
    pub fn start(self) -> Budget<'a> {
        let Limits { time, work, memory, watcher } = self;
        let (watcher, memory) = (RefCell::new(watcher), memory - (memory / 4).min(MOST_KEPT_BACK));
        let meter = Meter {
            began: time.map(|_| Instant::now()),
            may_go_on: Box::new(move |progress| watcher.borrow_mut().as_mut().is_none_or(|watch| watch(progress))),
            work: Cell::new(0),
            bytes: Rc::default(),
            states: Cell::new(0.0),
            asked_at: Cell::new(None),
        };
        Budget { meter: Rc::new(meter), time, work, memory, work_once_asked: 0, stopped: Cell::new(None) }
    }
}

/// What the whole check has used.
struct Meter<'a> {
    /// With no limit of time, no clock is read.
    began: Option<Instant>,
    may_go_on: Box<dyn Fn(Progress) -> bool + 'a>,
    work: Cell<u64>,
    bytes: Rc<Cell<usize>>,
    states: Cell<f64>,
    /// The work that was done when the watcher said to stop.
    asked_at: Cell<Option<u64>>,
}

/// How far one stage of a check may go. All budgets of a check draw on one meter, and once one has stopped it stays so.
#[derive(Clone)]
pub(super) struct Budget<'a> {
    meter: Rc<Meter<'a>>,
    /// The readings of the meter at which it stops.
    time: Option<Duration>,
    work: Option<u64>,
    memory: usize,
    work_once_asked: u64,
    stopped: Cell<Option<Stopped>>,
}

impl<'a> Budget<'a> {
    /// Counts work. It costs an addition, so any loop may call it. After an error, stop and say what is known.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Stopped> {
        let before = self.meter.work.replace(self.meter.work.get() + work);
        if before % WORK_BETWEEN_POLLS + work >= WORK_BETWEEN_POLLS {
            return self.poll();
        }
        self.check()
    }

    /// Whether it had stopped when the limits were last looked at.
    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        self.stopped.get().map_or(Ok(()), Err)
    }

    /// Looks at the limits now.
    #[cold]
    pub fn poll(&self) -> Result<(), Stopped> {
        self.check()?;
        let meter = &*self.meter;
        let (work, bytes) = (meter.work.get(), meter.bytes.get());
        if meter.asked_at.get().is_none() && !(meter.may_go_on)(Progress { states: meter.states.get(), bytes, work }) {
            meter.asked_at.set(Some(work));
        }
        let why = if meter.asked_at.get().is_some_and(|asked_at| work >= asked_at + self.work_once_asked) {
            Stopped::Asked
        } else if bytes > self.memory {
            Stopped::Memory
        } else if self.work.is_some_and(|most| work >= most) {
            Stopped::Work
        } else if meter.began.zip(self.time).is_some_and(|(began, time)| began.elapsed() >= time) {
            Stopped::Time
        } else {
            return Ok(());
        };
        self.stopped.set(Some(why));
        Err(why)
    }

    /// The work that the whole check has done.
    #[inline]
    pub fn work(&self) -> u64 {
        self.meter.work.get()
    }

    /// Counts these bytes against the limit until the result is dropped.
    pub fn hold(&self, bytes: usize) -> Held {
        let held = Held { bytes: Cell::new(0), total: self.meter.bytes.clone() };
        held.resize(bytes);
        held
    }

    /// Notes how many states a search has found. The watcher is told the most that any has.
    pub fn note_states(&self, states: f64) {
        self.meter.states.set(self.meter.states.get().max(states));
    }

    /// A fresh budget that ends once this share of the time or the work is gone, counted from the start of the check.
    pub fn part(&self, share: f64) -> Budget<'a> {
        let scaled = |time: Duration| Duration::try_from_secs_f64(time.as_secs_f64() * share).unwrap_or(time);
        let work = self.work.map(|work| (work as f64 * share) as u64);
        Budget { time: self.time.map(scaled), work, ..self.renewed() }
    }

    /// A fresh budget that also ends after this much more work.
    pub fn at_most(&self, work: u64) -> Budget<'a> {
        let end = self.work().saturating_add(work);
        Budget { work: Some(self.work.map_or(end, |own| own.min(end))), ..self.renewed() }
    }

    /// A fresh budget for telling what is known. It ends a moment after this one does, however often it is asked for.
    pub fn overtime(&self) -> Budget<'a> {
        Budget {
            time: self.time.map(|time| time.saturating_add(GRACE_TIME)),
            work: self.work.map(|work| work.saturating_add(GRACE_WORK)),
            memory: self.memory.saturating_add(GRACE_MEMORY),
            work_once_asked: GRACE_WORK,
            ..self.renewed()
        }
    }

    fn renewed(&self) -> Budget<'a> {
        Budget { stopped: Cell::new(None), ..self.clone() }
    }

    /// A budget that only work limits.
    #[cfg(test)]
    pub fn of_work(work: u64) -> Self {
        Limits { work: Some(work), ..Limits::default() }.start()
    }
}

/// Memory that counts against the limit for as long as this lives.
pub(super) struct Held {
    bytes: Cell<usize>,
    total: Rc<Cell<usize>>,
}

impl Held {
    #[inline]
    pub fn resize(&self, bytes: usize) {
        self.total.set(self.total.get() - self.bytes.replace(bytes) + bytes);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spend_all(budget: &Budget<'_>) -> Stopped {
        std::iter::repeat_with(|| budget.spend(1024)).find_map(Result::err).unwrap()
    }

    #[test]
    fn the_stages_of_a_check_share_its_work() {
        let whole = Budget::of_work(1 << 20);
        assert_eq!((spend_all(&whole.part(0.25)), whole.work()), (Stopped::Work, 1 << 18));
        assert_eq!((spend_all(&whole.at_most(1 << 18)), whole.work()), (Stopped::Work, 1 << 19));
        assert_eq!((spend_all(&whole), whole.work()), (Stopped::Work, 1 << 20));
    }

    #[test]
    fn memory_counts_while_it_is_held() {
        let whole = Limits { memory: 100, ..Limits::default() }.start();
        let (_first, second) = (whole.hold(60), whole.hold(60));
        assert_eq!(whole.part(1.0).poll(), Err(Stopped::Memory));
        drop(second);
        assert_eq!(whole.poll(), Ok(()));
    }

    #[test]
    fn overtime_is_given_once() {
        let whole = Limits { watcher: Some(Box::new(|_| false)), ..Limits::default() }.start();
        assert_eq!(spend_all(&whole), Stopped::Asked);
        assert_eq!(whole.overtime().poll(), Ok(()));
        assert_eq!(spend_all(&whole.overtime()), Stopped::Asked);
        assert_eq!(whole.overtime().poll(), Err(Stopped::Asked));
    }
}
