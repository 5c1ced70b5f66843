//! One sitting with a story: shows its events, and takes the player's answers and commands.

use std::io;
use std::path::Path;

use raconte::check::{Sequel, Walkthrough};
use raconte::{Error, Event, Input, Playthrough, printable};

use super::console::Console;
use super::recorder::Recorder;
use super::saves::{AUTOMATIC, Loaded, Saves};
use super::words::{Command, SLASHES, Words, fill};
use crate::output::{self, Kind};
use crate::report::{Failure, warning};

pub struct Session<'a> {
    play: &'a mut Playthrough,
    console: &'a mut dyn Console,
    saves: Saves<'a>,
    recorder: Option<&'a mut Recorder>,
    words: &'a Words<'a>,
    /// Whether the text that led to the prompt is to be shown again.
    recap_is_due: bool,
    /// Whether the player has got anywhere since the sitting or the story began.
    has_moved: bool,
    has_seen_the_end: bool,
}

/// What play has stopped for.
#[derive(Clone, Copy, PartialEq)]
enum Prompt {
    Options,
    Input(Input),
    Ending,
}

/// What follows a line of input.
enum Next {
    Ask,
    Play,
    Leave,
}

impl<'a> Session<'a> {
    pub fn new(
        play: &'a mut Playthrough,
        console: &'a mut dyn Console,
        saves: Saves<'a>,
        recorder: Option<&'a mut Recorder>,
        words: &'a Words<'a>,
    ) -> Self {
        Self { play, console, saves, recorder, words, recap_is_due: false, has_moved: false, has_seen_the_end: false }
    }

    pub fn start_afresh(&mut self) -> io::Result<()> {
        if self.console.is_attended() && self.saves.find(AUTOMATIC).is_ok() {
            self.console.remark(&fill(self.words.could_continue, &[("name", &AUTOMATIC)]))?;
        }
        Ok(())
    }

    pub fn resume(&mut self) -> Result<(), Failure> {
        let Ok(path) = self.saves.find(AUTOMATIC) else {
            self.fall_back_to_start(self.words.nothing_to_continue);
            return Ok(());
        };
        self.start_from(&path, None)
    }

    /// Only a player who can read the warning is taken to the start instead; or a first sitting, which will write the save.
    pub fn start_from(&mut self, save: &Path, saved_to: Option<&Path>) -> Result<(), Failure> {
        match self.restore(save, &save.to_string_lossy()) {
            Ok(json) => self.record(|recorder| recorder.started_from(json)),
            Err(reason) if self.console.is_attended() || (saved_to == Some(save) && !save.exists()) => {
                self.fall_back_to_start(&reason)
            }
            Err(reason) => return Err(Failure::new(reason, "To play from the start, leave out --load or --continue.")),
        }
        self.has_moved = false;
        Ok(())
    }

    pub fn playthrough(&mut self) -> &mut Playthrough {
        self.play
    }

    /// Plays the way in silence.
    pub fn go(&mut self, way: &Walkthrough) -> Result<(), Failure> {
        way.play(self.play)?;
        self.play.take_notices();
        self.recap_is_due &= way.inputs.is_empty();
        Ok(())
    }

    fn fall_back_to_start(&mut self, reason: &str) {
        self.console.warn(&warning(&format!("{reason} {}", self.words.from_the_start)));
    }

    /// Each sequel begins at one ending, in order.
    pub fn run(&mut self, sequels: &[Sequel]) -> Result<(), Failure> {
        let mut sequels = sequels.iter();
        loop {
            let prompt = match self.tell() {
                Err(failure @ Failure::Diagnostics(_)) if self.console.is_attended() && self.play.undo() => {
                    self.console.warn(&failure.drawn());
                    self.stop_recording()?;
                    self.console.say(self.words.back_at_prompt)?;
                    self.recap_is_due = true;
                    continue;
                }
                told => told?,
            };
            if self.console.is_interrupted() {
                return Ok(());
            }
            if let Some(sequel) = (prompt == Prompt::Ending).then(|| sequels.next()).flatten() {
                sequel.begin(self.play)?;
                continue;
            }
            self.has_seen_the_end = prompt == Prompt::Ending;
            if self.has_seen_the_end {
                if !self.console.outlasts_story() {
                    return Ok(());
                }
                self.stop_recording()?;
                self.console.say(self.words.after_the_end)?;
            }
            loop {
                match self.ask(prompt)? {
                    Next::Ask => {}
                    Next::Play => break,
                    Next::Leave => return Ok(()),
                }
            }
            self.has_seen_the_end = false;
        }
    }

    /// Shows the story up to its next prompt.
    fn tell(&mut self) -> Result<Prompt, Failure> {
        if std::mem::take(&mut self.recap_is_due) {
            self.recap()?;
        }
        loop {
            let shown = self.play.next_event().map(|event| {
                let prompt = match event {
                    Event::Options(_) => Some(Prompt::Options),
                    Event::Input(input) => Some(Prompt::Input(input)),
                    Event::End => Some(Prompt::Ending),
                    _ => None,
                };
                self.console.show(event).map(|()| prompt)
            });
            for notice in self.play.take_notices() {
                let is_print = notice.code == "print";
                self.console.warn(&if is_print { printable(&notice.message).into() } else { notice.coloured() });
            }
            if let Some(prompt) = shown?? {
                return Ok(prompt);
            }
        }
    }

    /// Sets the stage again, and repeats the text since the last answer.
    fn recap(&mut self) -> Result<(), Failure> {
        loop {
            match self.play.next_event()? {
                // A line has just joined the recap, and a prompt will come again.
                Event::Line(_) | Event::Heading(_) | Event::Options(_) | Event::Input(_) | Event::End => break,
                stage => self.console.show_again(stage)?,
            }
        }
        Ok(self.play.recap().try_for_each(|event| self.console.show_again(event))?)
    }

    fn ask(&mut self, prompt: Prompt) -> Result<Next, Failure> {
        let Some(line) = self.console.read(&|| completions(self.play, &self.saves, self.words))? else {
            return Ok(Next::Leave);
        };
        let line = line.trim();
        if line.is_empty() {
            return Ok(Next::Ask);
        }
        let is_slashed = line.starts_with(SLASHES);
        if let Some((command, name)) = Command::parse(line, self.words)
            && (is_slashed || !self.play.understands(line))
        {
            return Ok(self.obey(command, name, line, prompt)?);
        }
        self.record(|recorder| recorder.typed(line));
        let is_understood = self.play.understands(line);
        if !is_understood && prompt == Prompt::Input(Input::Command) {
            self.console.not_understood();
        }
        if is_slashed && !is_understood {
            let known: Vec<_> = self.words.commands.iter().map(|known| format!("/{}", known.word)).collect();
            self.console.remark(&fill(self.words.unknown_command, &[("commands", &known.join(", "))]))?;
        }
        match self.play.answer(line) {
            Ok(()) => {
                self.has_moved = true;
                return Ok(Next::Play);
            }
            Err(Error::NoPrompt) => self.console.say(self.words.after_the_end)?,
            Err(Error::NotUnderstood) => {
                self.console.not_understood();
                self.console.say(self.words.not_understood)?;
                if !is_slashed {
                    self.console.remark(self.words.how_to_answer)?;
                }
            }
            Err(error) => return Err(error.into()),
        }
        Ok(Next::Ask)
    }

    fn obey(&mut self, command: Command, name: &str, line: &str, prompt: Prompt) -> io::Result<Next> {
        if !command.takes_name() {
            self.record(|recorder| recorder.typed(line));
        }
        let words = self.words;
        match command {
            Command::Save => {
                let answer = self.save(name, line).unwrap_or_else(|reason| reason);
                self.console.say(&answer).map(|()| Next::Ask)
            }
            Command::Load => match self.load(name, line) {
                Ok(()) => self.console.remark(words.loaded).map(|()| Next::Play),
                Err(reason) => self.console.say(&reason).map(|()| Next::Ask),
            },
            Command::Undo if self.play.undo() => {
                (self.recap_is_due, self.has_moved) = (true, true);
                self.console.remark(words.undone).map(|()| Next::Play)
            }
            Command::Undo => self.console.say(words.nothing_to_undo).map(|()| Next::Ask),
            Command::Restart => {
                self.play.restart();
                self.has_moved = false;
                self.console.remark(words.restarted).map(|()| Next::Play)
            }
            Command::Help => {
                self.console.say(&help(prompt, words))?;
                self.console.remark(words.help_keys).map(|()| Next::Ask)
            }
            Command::Quit => Ok(Next::Leave),
        }
    }

    fn save(&mut self, name: &str, line: &str) -> Result<String, String> {
        let (slot, json) = (self.saves.slot(name)?, self.play.save());
        self.saves.save(name, &json)?;
        self.record(|recorder| recorder.saved(line, slot, json));
        Ok(fill(if name.is_empty() { self.words.saved } else { self.words.saved_as }, &[("name", &name)]))
    }

    fn load(&mut self, name: &str, line: &str) -> Result<(), String> {
        let path = self.saves.find(name)?;
        let known_as =
            if name.is_empty() { path.file_stem().unwrap_or_default().to_string_lossy() } else { name.into() };
        let json = self.restore(&path, &known_as)?;
        let word = line.trim_start_matches(SLASHES).split_whitespace().next().unwrap_or_default();
        self.record(|recorder| recorder.loaded(line, word, &path, json));
        Ok(())
    }

    /// Goes on from the save, and gives its text.
    fn restore(&mut self, path: &Path, name: &str) -> Result<String, String> {
        let Loaded { json, notes } = self.saves.load(path, name, self.play)?;
        notes.iter().for_each(|note| self.console.warn(&warning(note)));
        (self.recap_is_due, self.has_moved) = (true, true);
        Ok(json)
    }

    fn record(&mut self, note: impl FnOnce(&mut Recorder)) {
        self.recorder.as_deref_mut().map(note);
    }

    fn stop_recording(&mut self) -> io::Result<()> {
        let stops_now = self.recorder.as_deref_mut().is_some_and(Recorder::stop);
        if stops_now { self.console.remark(self.words.recording_ends) } else { Ok(()) }
    }

    /// Writes all that outlives the sitting, even if some of it fails or nobody is left to be told.
    pub fn leave(mut self, save_file: Option<&Path>, went_well: bool) -> Result<(), Failure> {
        let mut saved = Ok(());
        // A story that fails before the first move has no place worth keeping.
        if let Some(path) = save_file.filter(|_| went_well || self.has_moved) {
            saved = self.save_to(path);
        }
        if self.console.is_attended() && self.has_moved && !self.has_seen_the_end {
            self.save_automatically();
        }
        saved
    }

    fn save_to(&mut self, path: &Path) -> Result<(), Failure> {
        let Some(stand_in) = self.saves.stand_in_for(path) else {
            return output::write(path, Kind::Save, self.play.save());
        };
        output::write(&stand_in, Kind::Save, self.play.save())?;
        let paths: [(_, &dyn std::fmt::Display); 2] = [("refused", &path.display()), ("path", &stand_in.display())];
        self.console.warn(&warning(&fill(self.words.saved_elsewhere, &paths)));
        Ok(())
    }

    fn save_automatically(&mut self) {
        match self.saves.save_automatically(&self.play.save()) {
            Ok(kept) => {
                let _ = self.console.remark(self.words.saved_on_leaving);
                if let Some(name) = kept {
                    let _ = self.console.remark(&fill(self.words.earlier_save_kept, &[("name", &name)]));
                }
            }
            Err(reason) => self.console.warn(&warning(&reason)),
        }
    }
}

fn help(prompt: Prompt, words: &Words) -> String {
    let mut lines: Vec<String> = match prompt {
        Prompt::Options => vec![words.help_options.into()],
        Prompt::Input(Input::Command) => vec![words.help_parser.into()],
        Prompt::Input(_) => vec![words.help_text.into()],
        Prompt::Ending => Vec::new(),
    };
    lines.push(words.help_slash.into());
    lines.extend(words.commands.iter().map(|known| {
        let usage = format!("/{} {}", known.word, if known.command.takes_name() { words.name_in_help } else { "" });
        format!("  {usage:<18} {}", known.help)
    }));
    lines.join("\n")
}

/// The story's suggestions, the commands, and `/load` with each save's name.
fn completions(play: &Playthrough, saves: &Saves, words: &Words) -> Vec<String> {
    let mut all: Vec<String> = play.suggestions().into_iter().map(|suggestion| suggestion.text).collect();
    for known in &words.commands {
        all.push(format!("/{}", known.word));
        if known.command == Command::Load {
            all.extend(saves.names().iter().map(|name| format!("/{} {name}", known.word)));
        }
    }
    all
}
