//! Story files as text, places in them, and what is said about those places.

mod diagnostic;
mod error;
mod fault;
mod faults;
mod file;
mod files;
pub(crate) mod names;
pub(crate) mod prose;
mod span;
mod toml_file;

pub use diagnostic::{Diagnostic, Place, printable};
pub use error::CompileError;
pub(crate) use fault::Fault;
pub use fault::Severity;
pub(crate) use faults::Faults;
pub(crate) use file::{MOST_BYTES, Source, Sources};
pub(crate) use files::resolve;
pub use files::{Files, Folder, decode_text};
pub(crate) use span::{FileId, Span};
pub(crate) use toml_file::{Item, TomlFile, one_or_many};
