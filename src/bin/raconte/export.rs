//! `raconte export`.

use crate::report::{Failure, Outcome};

/// Write a story as one web page
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
