//! Hands the test suite's fuzz targets to libFuzzer.

#[path = "../../tests/suite/fuzz/seeds.rs"]
mod seeds;
#[path = "../../tests/suite/fuzz/targets.rs"]
pub mod targets;

use std::fs;
use std::path::Path;

/// Puts the target's seeds in the corpus that `cargo fuzz run` uses.
pub fn sow(target: &str) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus = here.join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds::of(target, &here.join("..")).iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow(stringify!($name)), |input: &[u8]| $crate::targets::$name(input));
    };
}
