//! What a load could not carry over.

use std::fmt;

/// Past this many notes of what was lost, the rest are counted.
const MOST_NOTES: usize = 20;

/// Names are as the save has them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Loss {
    /// Play goes back to the start of the block, or else to a world's prompt.
    Place {
        from: String,
        back_to: Option<String>,
    },
    Answer,
    /// An option that another part of the story had offered.
    Option(String),
    Skip(String),
    File(String),
    Variable(String),
    Type(String),
    /// A place whose visits were counted.
    Visits(String),
    /// A visited place, of which the story now asks how long ago that was.
    Age(String),
    /// What the story now counts, and then did not.
    Uncounted(String),
    /// An option that could be picked again and again, and now only once.
    Once {
        block: String,
        words: String,
    },
    /// A variable with an empty list, of which the story now asks what it could hold.
    Origins(String),
    /// A variable that held nothing then, since it was worked out.
    Derived(String),
    /// A label that was visited, and now stands on a choice that is not spent.
    Label(String),
    /// An item of a list, or a place, that a variable held.
    Member(String),
    /// The story now sets the variable before the saved place, to a value that cannot be worked out.
    Unset(String),
    Mark {
        block: String,
        words: String,
    },
    Counter {
        block: String,
        words: String,
    },
    Thing {
        file: String,
        name: String,
    },
    Holder {
        thing: String,
        name: String,
    },
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CHANGED: &str = "The story has changed where this was saved, so it goes on from";
        match self {
            Loss::Place { back_to: Some(block), .. } => write!(f, "{CHANGED} the start of `{block}`."),
            Loss::Place { back_to: None, .. } => write!(f, "{CHANGED} the room that you were in."),
            Loss::Answer => f.write_str("The last question has changed since it was answered, so it is asked again."),
            Loss::Option(text) => {
                write!(f, "I can't find the option \"{text}\" here any more, so it is left out.")
            }
            Loss::Visits(place) => write!(f, "The story no longer has `{place}`, so the visits to it are forgotten."),
            Loss::Uncounted(place) => {
                write!(f, "The story now counts `{place}`, which the save did not, so that count starts afresh.")
            }
            Loss::Once { words, .. } => {
                write!(
                    f,
                    "\"{words}\" can now be picked only once. The save doesn't say if it was, so it counts as new."
                )
            }
            Loss::Origins(name) => {
                write!(f, "The story now asks which lists `{name}` had its items from, which the save doesn't say.")
            }
            Loss::Derived(name) => {
                write!(f, "`{name}` was worked out from other variables and is now stored, so it starts afresh.")
            }
            Loss::Age(place) => {
                write!(f, "The story now asks how long ago `{place}` was seen, which the save doesn't say.")
            }
            Loss::Type(name) => write!(f, "`{name}` can no longer hold its saved value, so it starts afresh."),
            Loss::Label(place) => {
                write!(f, "`{place}` counts as visited, though it may have stood for another choice then.")
            }
            Loss::Member(name) => write!(f, "The story no longer has `{name}`, which a variable held."),
            Loss::Skip(block) => write!(f, "The story no longer has `{block}`, so there is no skipping ahead to it."),
            Loss::File(file) => {
                write!(f, "The story no longer has the file `{file}`, so what the save says of it is dropped.")
            }
            Loss::Variable(name) => {
                write!(f, "The story no longer has the variable `{name}`, so its saved value has no effect.")
            }
            Loss::Unset(name) => {
                write!(f, "The story now sets `{name}` earlier on, but I can't work out to what, so it is unset.")
            }
            Loss::Mark { block, words } => {
                write!(f, "I can't tell which line of `{block}` was the used-up \"{words}\", so none is marked for it.")
            }
            Loss::Counter { block, words } => {
                write!(f, "I can't tell which part of `{block}` was `{words}`, so its count is dropped.")
            }
            Loss::Thing { file, name } => {
                write!(f, "`{file}` no longer has `{name}`, so what the save says of it is dropped.")
            }
            Loss::Holder { thing, name } => write!(f, "The story no longer has `{name}`, where `{thing}` was."),
        }
    }
}

/// The notes for the player.
pub(crate) fn describe(losses: &[Loss]) -> Vec<String> {
    let mut notes: Vec<String> = losses.iter().take(MOST_NOTES).map(Loss::to_string).collect();
    if losses.len() > MOST_NOTES {
        notes.push(format!("{} more things could not be carried over.", losses.len() - MOST_NOTES));
    }
    notes
}
