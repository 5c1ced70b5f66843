//! `raconte map`.

use crate::report::{Failure, Outcome};

/// Draw a story
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
