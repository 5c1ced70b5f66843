//! What `raconte lsp` tells an editor about stories. It serves that program alone, and may change in any release.
//!
//! Nothing is parsed here. The answers come from the tables that the compiler fills, even for a story with errors.

mod analysis;
mod buffers;
mod complete;
mod describe;
mod names;
mod occurrence;
mod position;
mod problems;
mod rename;
mod tokens;
mod workspace;

use gen_lsp_types::{Position, Range};

pub use analysis::{Analysis, Document};
pub use complete::Completions;
pub use describe::Entry;
pub use position::Location;
pub use problems::Problem;
pub use tokens::Kind;
pub use workspace::Workspace;
