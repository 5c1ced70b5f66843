//! A quick, seeded run of each fuzz target.

pub mod seeds;
mod targets;

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::support::seeded;

const ODD_TEXT: [&str; 12] =
    ["", "\n", " ", "\"", "(", ")", "-", "é", "\u{a0}", "\u{301}", "\x1b", "9223372036854775807"];

/// Runs the target on its seeds, each with a few stretches replaced by odd text or by a piece of another seed.
fn mutate(name: &str, target: fn(&[u8])) {
    let seeds = seeds::of(name, Path::new(env!("CARGO_MANIFEST_DIR")));
    let stretch = |text: &str, (start, length): (Index, usize)| {
        let start = start.index(text.len() + 1);
        text.floor_char_boundary(start)..text.floor_char_boundary(start + length)
    };
    let (seed, place) = (prop::sample::select(seeds), (any::<Index>(), 0..12usize));
    let piece = (seed.clone(), place.clone()).prop_map(|(other, place)| other[stretch(&other, place)].to_owned());
    let odd = prop::sample::select(&ODD_TEXT[..]).prop_map(str::to_owned);
    let edits = prop::collection::vec((place, prop::bool::ANY, piece, odd), 1..4);
    let mutants = (seed, edits).prop_map(|(mut text, edits)| {
        for (place, is_odd, piece, odd) in edits {
            text.replace_range(stretch(&text, place), if is_odd { &odd } else { &piece });
        }
        text
    });
    let ran = TestRunner::new(seeded(200)).run(&mutants, |mutant| {
        target(mutant.as_bytes());
        Ok(())
    });
    ran.unwrap();
}

macro_rules! tests {
    ($($target:ident)+) => {$(
        #[test]
        fn $target() {
            mutate(stringify!($target), targets::$target);
        }
    )+};
}

tests!(intfic yack tagd scenes scenario ink yarn expression save transcript);
