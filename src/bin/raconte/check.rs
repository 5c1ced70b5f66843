//! `raconte check`.

use crate::report::{Failure, Outcome};

/// Find faults, traps and lines that nobody can see
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::new("This command is not built yet.", "Try `raconte play`."))
}
