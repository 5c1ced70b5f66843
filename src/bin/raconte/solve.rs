//! `raconte solve`.

use crate::report::{Failure, Outcome};

/// Print a shortest way through a story
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
