//! A transcript as text: read, compared with what play printed, and mended. It touches no file and plays nothing.
//! `docs/testing.md` has the format. It serves the program, and is no part of the public interface.

mod pattern;

use foldhash::HashSet;

use crate::source::printable;

/// A message and a hint.
pub type Malformed = (String, &'static str);

/// What play printed.
pub struct Replay {
    /// The output before the first input, and then each input's echo with the output that follows it.
    pub turns: Vec<Vec<String>>,
    pub stderr: String,
    /// The first line of the error that play failed with.
    pub error: Option<String>,
    /// The turns whose input the story had no use for.
    pub not_understood: Vec<usize>,
}

impl Replay {
    pub fn is_silent(&self) -> bool {
        self.turns.iter().all(Vec::is_empty)
    }

    fn echoes(&self) -> HashSet<&str> {
        self.turns.iter().skip(1).filter_map(|turn| Some(turn.first()?.trim())).collect()
    }
}

pub struct Transcript {
    /// The comments and the `$` line.
    head: Vec<String>,
    pub args: Vec<String>,
    /// Input and output, as written.
    body: Vec<String>,
    error: Option<String>,
}

impl Transcript {
    /// One with no output yet, which mending fills in.
    pub fn blank(args: &[String], inputs: &[String]) -> Result<Self, Malformed> {
        let body = inputs.iter().map(|input| format!("> {}", printable(input))).collect();
        Ok(Self { head: vec![format!("$ {}", quoted(args)?)], args: args.to_vec(), body, error: None })
    }

    pub fn parse(text: &str) -> Result<Self, Malformed> {
        let mut head: Vec<String> = text.trim_end().lines().map(str::to_owned).collect();
        let command = head
            .iter()
            .position(|line| line.trim().starts_with("$ "))
            .ok_or_else(|| ("It has no `$` line.".to_owned(), "After any comments, name the story: `$ story.yack`."))?;
        let mut body = head.split_off(command + 1);
        // A `#` starts no comment here, as it would in a shell.
        let args = shlex::split(&head[command].trim()[2..].replace('#', "\0")).ok_or_else(|| {
            (format!("A quote on line {} is never closed.", command + 1), "Quote as you would in a shell.")
        })?;
        let error = body.last().and_then(|last| expected_error(last)).map(str::to_owned);
        body.truncate(body.len() - usize::from(error.is_some()));
        Ok(Self { head, args: args.iter().map(|arg| arg.replace('\0', "#")).collect(), body, error })
    }

    /// Adds a flag and its value to the `$` line, unless that has the flag already.
    pub fn default_to(&mut self, flag_and_value: &[String]) -> Result<(), Malformed> {
        let is_missing = |flag: &&String| !self.args.iter().any(|arg| arg.split('=').next() == Some(flag));
        if let Some((_, command)) = flag_and_value.first().filter(is_missing).zip(self.head.last_mut()) {
            *command = format!("{} {}", command.trim_end(), quoted(flag_and_value)?);
            self.args.extend_from_slice(flag_and_value);
        }
        Ok(())
    }

    /// Whether play failed where the transcript has no error, or sooner than it.
    pub fn is_cut_short(&self, replay: &Replay) -> bool {
        let sooner = replay.turns.len() <= self.inputs().count() || (replay.is_silent() && !self.body.is_empty());
        replay.error.is_some() && (self.error.is_none() || sooner)
    }

    /// The first input that the story had no use for, with its line's number, unless the transcript expects that: its
    /// turn spells out the start of the answer, or has the `stock` one, which a translation may since have changed.
    pub fn misfit(&self, replay: &Replay, stock: &str) -> Option<(usize, &str)> {
        let mut number = self.head.len() + 1;
        for (index, written) in self.turns().enumerate() {
            if replay.not_understood.binary_search(&index).is_ok() {
                let (input, output) = written.split_first()?;
                if !pattern::spells_out(output, &replay.turns[index][1..]) && output.iter().all(|it| it.trim() != stock)
                {
                    return Some((number, input.trim()[1..].trim()));
                }
            }
            number += written.len();
        }
        None
    }

    pub fn matches(&self, replay: &Replay) -> bool {
        let fails_alike = match (&self.error, &replay.error) {
            (Some(expected), Some(_)) => pattern::finds_error(expected, &replay.stderr),
            (expected, error) => expected.is_none() && error.is_none(),
        };
        fails_alike && pattern::matches(&self.body, &replay.turns.concat(), &replay.echoes())
    }

    /// The text of a transcript that the replay matches. Comments stay, and so does each turn that was right.
    pub fn mended(&self, replay: &Replay) -> String {
        let (mut turns, echoes) = (self.turns(), replay.echoes());
        let mut body = Vec::new();
        for (index, printed) in replay.turns.iter().enumerate() {
            let written = turns.next().unwrap_or_default();
            if pattern::matches(written, printed, &echoes) {
                body.extend_from_slice(written);
            } else {
                let (echo, output) = printed.split_at(usize::from(index > 0));
                body.extend_from_slice(echo);
                body.extend(output.iter().flat_map(|text| text.split('\n')).map(escaped));
            }
        }
        if let Some(message) = &replay.error {
            let kept = self.error.as_ref().filter(|expected| pattern::finds_error(expected, &replay.stderr));
            body.push(format!("[error: {}]", kept.unwrap_or(message)));
        }
        let (comments, command) = self.head.split_at(self.head.len() - 1);
        let unread = self.inputs().skip(replay.turns.len() - 1).map(|input| format!("# Never read: {input}"));
        let lines = comments.iter().cloned().chain(unread).chain(command.iter().cloned()).chain(body);
        lines.map(|line| line + "\n").collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.body.iter().filter(|line| is_input(line)).map(|line| line.trim())
    }

    /// The lines before the first input, and then each input with the lines that follow it.
    fn turns(&self) -> impl Iterator<Item = &[String]> {
        let (opening, rest) = self.body.split_at(self.body.iter().take_while(|line| !is_input(line)).count());
        std::iter::once(opening).chain(rest.chunk_by(|_, next| !is_input(next)))
    }
}

fn quoted(args: &[String]) -> Result<String, Malformed> {
    let line = shlex::try_join(args.iter().map(String::as_str)).ok().filter(|line| !line.contains('\n'));
    line.ok_or((
        "A transcript's `$` line cannot hold a line break.".into(),
        "Take it out of the flag or the file's name.",
    ))
}

fn is_input(line: &str) -> bool {
    line.trim_start().starts_with('>')
}

fn expected_error(line: &str) -> Option<&str> {
    line.trim().strip_prefix("[error: ")?.strip_suffix(']')
}

/// A line of output, written so that it is taken for nothing else.
fn escaped(line: &str) -> String {
    let text = line.trim();
    if text.starts_with(['>', '\\']) || text.starts_with("...") || expected_error(text).is_some() {
        format!("\\{text}")
    } else {
        line.trim_end().to_owned()
    }
}
