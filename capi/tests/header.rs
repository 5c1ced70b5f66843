//! The committed header is the one that the source generates.

#[test]
fn the_header_is_current() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let header = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    let changed = header.write_to_file(folder.join("include/raconte.h"));
    assert!(!changed, "include/raconte.h was stale, and has been rewritten. Commit it.");
}
