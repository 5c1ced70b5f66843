//! `raconte serve`.

use crate::report::{Failure, Outcome};

/// Preview a story in a browser
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
