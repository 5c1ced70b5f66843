//! Plays interactive stories in seven formats on one small machine, and proves things about them.
//!
//! Compile a [`Story`], start a [`Playthrough`] of it, and pull its [`Event`]s:
//!
//! ```
//! use raconte::{Event, GameAct, Playthrough, Returned, Story};
//!
//! let source = ":- porch\nThe door is ajar.\n*- Go in. -> hall\n:- hall\nIt is warm.";
//! let story = Story::from_sources([("house.intfic", source)])?;
//! let mut play = Playthrough::new(&story);
//! let mut read = Vec::new();
//! loop {
//!     match play.next_event()? {
//!         Event::Line(line) => read.push(line.text().to_owned()),
//!         Event::Options(_) => play.choose(0)?,
//!         Event::End => break,
//!         _ => {}
//!     }
//! }
//! assert_eq!(read, ["The door is ajar.", "It is warm."]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Parts of a compiled story serve only the checker, Lua or the editor. A build with all features finds what is dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "check")]
#[deny(clippy::wildcard_enum_match_arm)]
mod analysis;
#[cfg(feature = "check")]
#[deny(clippy::wildcard_enum_match_arm)]
pub mod check;
mod compile;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod editor;
mod formats;
#[deny(clippy::wildcard_enum_match_arm)]
mod machine;
#[cfg(feature = "check")]
#[deny(clippy::wildcard_enum_match_arm)]
mod map;
#[deny(clippy::wildcard_enum_match_arm)]
mod play;
mod script;
mod source;
#[deny(clippy::wildcard_enum_match_arm)]
mod story;
#[doc(hidden)]
pub mod transcript;
mod translate;

pub use compile::Compiler;
pub use formats::Format;
pub use formats::intfic::games as intfic;
pub use formats::intfic::words::Meaning;
pub use formats::yack::games as yack;
pub use play::{
    Begin, Cue, Error, Event, GameAct, Heading, Input, Line, Options, Playthrough, Returned, SAVE_FORMAT, SaveError,
    Suggestion,
};
pub use script::{Code, ScriptError, Scripting, Variables};
pub use source::{CompileError, Diagnostic, Files, Folder, Place, Severity, decode_text, printable};
pub use story::{
    Colour, Emphasis, ListItem, ListValue, Markup, Project, Setting, Side, Story, Style, Suggests, Table, TableKey,
    Value,
};
pub use translate::{HostText, Merged, Role, Translatable, VoiceIds};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
