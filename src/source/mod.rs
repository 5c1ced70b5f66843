//! Story files as text, places in them, and what is said about those places.

mod diagnostic;
mod fault;
mod file;
mod files;
pub(crate) mod names;
mod toml_file;

pub use diagnostic::{Diagnostic, Place, Severity, printable};
pub(crate) use fault::{Fault, Faults};
pub use file::decode_text;
pub(crate) use file::{FileId, Source, Sources, Span};
pub use files::{Files, Folder};
pub(crate) use files::{MOST_BYTES, resolve};
pub(crate) use toml_file::{Item, TomlFile, one_or_many};
