//! The line that the player types, with history and completion.

use std::collections::VecDeque;
use std::io;

use crossterm::event::{Event, KeyCode};
use textwrap::core::display_width;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::keyboard::{Keyboard, is_control, is_enter};
use super::layout::{self, PROMPT};
use super::screen::Screen;
use crate::play::console::Completions;

/// In characters. Each key costs time in proportion to the line, and no answer is this long.
const LONGEST_LINE: usize = 1000;
const MOST_REMEMBERED: usize = 500;
/// Any more completions would push the story off the screen.
const MOST_LISTED: usize = 48;

#[derive(Default)]
pub struct Editor {
    /// The newest first.
    history: VecDeque<String>,
}

impl Editor {
    /// The next line that is not blank, or `None` if the player leaves. The prompt's row is left empty.
    pub fn read(
        &mut self,
        keyboard: &mut Keyboard,
        screen: &mut Screen,
        completions: Completions<'_>,
    ) -> io::Result<Option<String>> {
        // The line being written comes first, so that going down from the history returns to it.
        self.history.push_front(String::new());
        let line = self.edit(keyboard, screen, completions);
        self.history.pop_front();
        if let Ok(Some(line)) = &line
            && self.history.front() != Some(line)
        {
            self.history.push_front(line.clone());
            self.history.truncate(MOST_REMEMBERED);
        }
        screen.rewrite_row("", 0).and(line)
    }

    fn edit(
        &mut self,
        keyboard: &mut Keyboard,
        screen: &mut Screen,
        completions: Completions<'_>,
    ) -> io::Result<Option<String>> {
        let (mut input, mut recalled) = (Input::default(), 0);
        loop {
            if !keyboard.is_ahead() {
                draw(&input, screen)?;
            }
            let key = match keyboard.next() {
                Some(Event::Key(key)) => key,
                Some(_) => continue,
                None => return Ok(None),
            };
            match key.code {
                _ if is_enter(&key) && input.value().trim().is_empty() => input.reset(),
                _ if is_enter(&key) => return Ok(Some(input.value().trim().to_owned())),
                _ if is_control(&key, 'd') && input.value().is_empty() => return Ok(None),
                KeyCode::Up | KeyCode::Down => {
                    if recalled == 0 {
                        self.history[0] = input.value().to_owned();
                    }
                    let wanted =
                        if key.code == KeyCode::Up { recalled + 1 } else { usize::saturating_sub(recalled, 1) };
                    recalled = wanted.min(self.history.len() - 1);
                    input = self.history[recalled].as_str().into();
                }
                KeyCode::Tab => match complete(input.value(), &completions()) {
                    Completion::Text(text) => input = text.into(),
                    Completion::Choices(choices) if choices.is_empty() => {}
                    Completion::Choices(choices) => {
                        screen.rewrite_row("", 0)?;
                        screen.print(&layout::columns(&choices, screen.width()))?;
                        screen.gap()?;
                    }
                },
                // A space at the start was meant to hurry the text.
                KeyCode::Char(c) if c.is_control() || (c == ' ' && input.value().is_empty()) => {}
                _ => {
                    input.handle_event(&Event::Key(key));
                    if let Some((cut, _)) = input.value().char_indices().nth(LONGEST_LINE) {
                        input = input.value()[..cut].into();
                    }
                }
            }
        }
    }
}

/// A line that is too long for its row scrolls sideways.
fn draw(input: &Input, screen: &mut Screen) -> io::Result<()> {
    let room = screen.columns().saturating_sub(PROMPT.len() + 1);
    let scroll = input.visual_scroll(room);
    let mut column = 0;
    let mut visible = input.value().to_owned();
    visible.retain(|c| {
        let start = column;
        column += display_width(c.encode_utf8(&mut [0; 4]));
        start >= scroll && column <= scroll + room
    });
    screen.rewrite_row(&layout::prompt(&visible), PROMPT.len() + input.visual_cursor().saturating_sub(scroll))
}

enum Completion {
    Text(String),
    Choices(Vec<String>),
}

/// Completes from an answer's start, or else from any of its words. Commands wait for their slash, if there is more.
fn complete(typed: &str, answers: &[String]) -> Completion {
    let typed = typed.trim_start().to_lowercase();
    let those = |fits: &dyn Fn(&str) -> bool| {
        let fitting = answers.iter().filter(|answer| fits(&answer.to_lowercase()));
        Some(fitting.map(|answer| layout::one_line(answer)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let mut found = those(&|answer| answer.starts_with(&typed) && answer.starts_with('/') == typed.starts_with('/'))
        .or_else(|| those(&|answer| answer.contains(&format!(" {typed}")) && !answer.starts_with('/')))
        .or_else(|| those(&|answer| answer.strip_prefix('/').is_some_and(|bare| bare.starts_with(&typed))))
        .unwrap_or_default();
    let shared = found.iter().map(String::as_str).reduce(shared_start).unwrap_or_default();
    let lower = shared.to_lowercase();
    if found.len() == 1 || (lower.len() > typed.len() && lower.contains(&typed)) {
        return Completion::Text(shared.to_owned());
    }
    if found.len() > MOST_LISTED {
        found.splice(MOST_LISTED.., ["…".to_owned()]);
    }
    Completion::Choices(found)
}

/// Letter case aside.
fn shared_start<'a>(one: &'a str, other: &'a str) -> &'a str {
    let alike = one.chars().zip(other.chars()).take_while(|(a, b)| a.to_lowercase().eq(b.to_lowercase()));
    &one[..alike.map(|(c, _)| c.len_utf8()).sum()]
}
