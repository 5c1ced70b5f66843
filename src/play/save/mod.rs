//! Saves: a state written by names and words, so that it opens after the story was edited. `docs/saves.md` has the format.
//!
//! Nothing is taken to be the same for its rank, or for being the only one left. What a load cannot be sure of, it gives
//! up and reports as a [`Loss`].

mod alignment;
mod certain;
mod counts;
mod format1;
mod frames;
mod halt;
mod likeness;
mod loader;
mod loss;
mod menus;
mod names;
mod once;
mod options;
mod place;
mod read;
mod recap;
mod rehearsal;
mod schema;
mod things;
#[cfg(feature = "check")]
mod transfer;
mod values;
mod variables;
mod write;

#[cfg(feature = "check")]
pub(crate) use loss::Loss;
pub(crate) use loss::describe;
pub(crate) use read::read;
#[cfg(feature = "check")]
pub(crate) use transfer::{Heirs, Loaded, Transfer};
pub(crate) use write::{at_prompt, write};

/// The `version` of the saves that this release writes. It opens those, and all earlier ones.
pub const SAVE_FORMAT: u64 = schema::VERSION;

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
