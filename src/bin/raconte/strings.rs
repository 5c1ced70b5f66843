//! `raconte strings`.

use crate::report::{Failure, Outcome};

/// Write a translation or a recording script
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
