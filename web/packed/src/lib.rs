//! Holds the engine compressed, and unpacks it. With gzip, which is all that browsers unpack, a page would pass 1 MB.

use std::io::Read;
use std::sync::LazyLock;

use lzma_rust2::Lzma2Reader;

const PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/engine.lzma2"));
/// That of the preset in `build.rs`.
const DICTIONARY_BYTES: u32 = 8 << 20;

/// Empty if it is damaged, which the host notices since that is no module.
static ENGINE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut engine = Vec::new();
    Lzma2Reader::new(PACKED, DICTIONARY_BYTES, None).read_to_end(&mut engine).map_or(Vec::new(), |_| engine)
});

/// Where the engine's module is.
#[unsafe(no_mangle)]
pub extern "C" fn engine() -> *const u8 {
    ENGINE.as_ptr()
}

/// Its length in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn engine_length() -> usize {
    ENGINE.len()
}
