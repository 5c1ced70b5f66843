//! The commands that a player can type at any prompt.

use super::words::{Words, typeable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Save,
    Load,
    Undo,
    Restart,
    Help,
    Quit,
}

impl Command {
    /// The command that the line spells, with or without its slash, and the name that follows it.
    pub fn parse<'a>(line: &'a str, words: &Words) -> Option<(Command, &'a str)> {
        let slashed = line.strip_prefix('/');
        let line = slashed.unwrap_or(line);
        let (word, name) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (word, name) = (typeable(word), name.trim());
        let in_english = || words.commands.iter().find(|known| known.english == word);
        let command = words.commands.iter().find(|known| known.word == word).or_else(in_english)?.command;
        // "Save the princess" and "help me" are meant for the story.
        let fits = name.is_empty() || (command.takes_name() && !name.contains(char::is_whitespace));
        (fits || slashed.is_some()).then_some((command, name))
    }

    pub fn takes_name(self) -> bool {
        matches!(self, Command::Save | Command::Load)
    }
}
