//! Tests of yack. Whole playthroughs are in `tests/cases/yack`.

mod code;
mod faults;
mod host;
mod model;
mod printing;

use proptest::test_runner::{Config, RngSeed};

use crate::support::{played, story};

/// The transcript of these lines, under the label `start`.
fn talk(lines: &str, inputs: &[&str]) -> String {
    played(&story("talk.yack", &format!(":start\n{lines}")), inputs)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
