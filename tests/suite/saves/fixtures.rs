//! Saves as each format version wrote them. Every later release must open them whole, so never rewrite one.

use std::fs;
use std::path::Path;

use crate::support::raconte;

#[test]
fn every_kept_save_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saves");
    let ran = raconte(&folder, &["test", "."], "");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);

    let versions = fs::read_dir(folder).unwrap().map(|version| version.unwrap().path());
    let cases: Vec<_> =
        versions.flat_map(|version| fs::read_dir(version).unwrap()).map(|case| case.unwrap().path()).collect();
    assert!(cases.len() >= 14);
    for case in cases {
        let mut play = raconte::Playthrough::new(&raconte::Story::open(&case).unwrap());
        assert_eq!(play.restore(&fs::read_to_string(case.join("save.json")).unwrap()), Ok(vec![]), "{case:?}");
    }
}
