//! `raconte lsp`.

use crate::report::{Failure, Outcome};

/// Serve an editor
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
