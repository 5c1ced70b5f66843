//! Plays a compiled story. Nothing here touches a file, a clock or a terminal, or knows a format.

mod acts;
mod error;
mod event;
mod history;
mod host;
pub(crate) mod input;
mod json;
mod playthrough;
pub(crate) mod save;
pub(crate) mod state;

pub(crate) use acts::Deed;
pub use acts::GameAct;
pub use error::{Error, SaveError};
pub use event::{Cue, Event, Heading, Input, Line, Options};
pub use input::Suggestion;
pub use playthrough::{Begin, Playthrough, Returned};
pub use save::SAVE_FORMAT;
