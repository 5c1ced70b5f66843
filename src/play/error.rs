//! What can go wrong in a playthrough.

use std::fmt;

use crate::source::Diagnostic;

/// Why a call on a [`Playthrough`](super::Playthrough) failed. All but `Story` leave it as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The story cannot go on from here. Undo returns to the last prompt.
    Story(Box<Diagnostic>),
    /// The story is not waiting for that kind of answer.
    NoPrompt,
    /// The index is past the last option.
    NoSuchOption,
    /// The typed text is empty, or picks no option.
    NotUnderstood,
    /// The story has no such block or file.
    NoSuchTarget(Box<Diagnostic>),
    /// No save could hold the value: it has an infinite number, or tables nested over 64 deep.
    Unstorable,
    /// That place takes this many arguments, and was given another number.
    Arguments(usize),
    /// A function was begun, or something else was called.
    WrongKind,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Story(diagnostic) | Error::NoSuchTarget(diagnostic) => diagnostic.fmt(f),
            Error::NoPrompt => f.write_str("The story is not waiting for that answer."),
            Error::NoSuchOption => f.write_str("There is no such option."),
            Error::NotUnderstood => f.write_str("I didn't understand that."),
            Error::Arguments(1) => f.write_str("That takes one argument."),
            Error::Arguments(count) => write!(f, "That takes {count} arguments."),
            Error::WrongKind => f.write_str("A function can only be called, and only a function can be."),
            Error::Unstorable => f.write_str("A variable cannot hold an infinite number, or tables nested that deep."),
        }
    }
}

impl std::error::Error for Error {}

/// Why a save was refused. The playthrough is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveError {
    /// It is not a whole save. The text says where reading it failed.
    Damaged(String),
    /// It has this format version, which a later release wrote.
    Newer(u64),
    /// It belongs to the story whose main file had this name.
    OtherStory(String),
    /// The story no longer has this block, where the save was made.
    PlaceGone(String),
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SaveError::Damaged(reason) => write!(f, "That file is damaged, or is no save ({reason})."),
            SaveError::Newer(version) => {
                write!(f, "That save is in a newer format (version {version}). Update raconte to open it.")
            }
            SaveError::OtherStory(name) => {
                write!(
                    f,
                    "That save belongs to another story: it was made in a `{name}` whose lines are not in this one."
                )
            }
            SaveError::PlaceGone(block) => write!(f, "That save was made at `{block}`, which the story no longer has."),
        }
    }
}

impl std::error::Error for SaveError {}
