//! `raconte fmt`.

use crate::report::{Failure, Outcome};

/// Tidy yack files
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
