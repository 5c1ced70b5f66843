//! The keys of a terminal, in one queue from start to end, so that nothing typed ahead is lost or put out of order.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

use crate::play::interrupt;

/// Past this many keys typed ahead, the rest wait in the terminal.
const MOST_AHEAD: usize = 4096;
/// Keys that follow each other this closely were pasted, or sent by a program.
const BURST: Duration = Duration::from_millis(10);

/// The terminal is in raw mode for as long as this lives.
pub struct Keyboard {
    events: Receiver<Event>,
    ahead: VecDeque<KeyEvent>,
    has_left: bool,
}

impl Keyboard {
    pub fn new() -> io::Result<Self> {
        enable_raw_mode()?;
        let (sender, events) = mpsc::sync_channel(0);
        // A read may never return once the terminal has hung up, so it happens on a thread that can be left behind.
        std::thread::spawn(move || while event::read().is_ok_and(|event| sender.send(event).is_ok()) {});
        Ok(Self { events, ahead: VecDeque::new(), has_left: false })
    }

    /// Whether Ctrl-C was pressed, a signal came, or the terminal is gone.
    pub fn has_left(&self) -> bool {
        self.has_left || interrupt::has_come()
    }

    /// The next key, or a change of the window. `None` once the player has left.
    pub fn next(&mut self) -> Option<Event> {
        if self.has_left() { None } else { self.ahead.pop_front().map(Event::Key).or_else(|| self.receive(None)) }
    }

    /// Whether a key is already waiting to be taken.
    pub fn is_ahead(&mut self) -> bool {
        if self.ahead.is_empty() {
            let key = self.key_within(Duration::ZERO);
            self.ahead.extend(key);
        }
        !self.ahead.is_empty()
    }

    /// Waits that long, and is `true` if a key cut it short. A key that could begin an answer is kept for the prompt.
    pub fn is_pressed_within(&mut self, time: Duration) -> bool {
        if !self.ahead.is_empty() {
            return true;
        }
        let Some(key) = self.key_within(time) else { return self.has_left() };
        self.ahead.extend(Some(key).filter(begins_answer));
        true
    }

    /// Waits for any key and uses it up, unless a whole answer has been typed ahead.
    pub fn wait_for_key(&mut self) {
        if self.has_answer_ahead() {
            return;
        }
        let key = self.key_within(Duration::MAX);
        self.ahead.extend(key.filter(begins_answer));
        if !self.has_answer_ahead() {
            self.ahead.clear();
        }
    }

    fn has_answer_ahead(&mut self) -> bool {
        while (1..MOST_AHEAD).contains(&self.ahead.len())
            && let Some(key) = self.key_within(BURST)
        {
            self.ahead.push_back(key);
        }
        self.ahead.iter().any(|key| is_enter(key) || is_control(key, 'd'))
    }

    fn key_within(&mut self, time: Duration) -> Option<KeyEvent> {
        let deadline = Instant::now().checked_add(time);
        std::iter::from_fn(|| self.receive(deadline)).find_map(|event| event.as_key_event())
    }

    fn receive(&mut self, deadline: Option<Instant>) -> Option<Event> {
        while !self.has_left() {
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            match self.events.recv_timeout(left.min(interrupt::LATENCY)) {
                Ok(Event::Key(key)) if key.is_release() => {}
                Ok(Event::Key(key)) if is_control(&key, 'c') => self.has_left = true,
                Ok(Event::Key(key)) if is_control(&key, 'z') => return Some(suspend()),
                Ok(event) => return Some(event),
                Err(RecvTimeoutError::Timeout) if left <= interrupt::LATENCY => break,
                Err(RecvTimeoutError::Timeout) => self.has_left = !io::stdin().is_terminal(),
                Err(RecvTimeoutError::Disconnected) => self.has_left = true,
            }
        }
        None
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = disable_raw_mode();
    }
}

/// Does what Ctrl-Z does outside raw mode, and returns when the shell brings the game back.
fn suspend() -> Event {
    #[cfg(unix)]
    let _ = disable_raw_mode()
        .and_then(|()| signal_hook::low_level::raise(signal_hook::consts::SIGTSTP))
        .and(enable_raw_mode());
    Event::FocusGained
}

pub fn is_control(key: &KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

/// A pasted line feed arrives as Ctrl-J.
pub fn is_enter(key: &KeyEvent) -> bool {
    key.code == KeyCode::Enter || is_control(key, 'j')
}

fn begins_answer(key: &KeyEvent) -> bool {
    matches!(key.code, KeyCode::Char(c) if c != ' ') && !is_enter(key)
}
