//! The hash by which what is stored knows a text.

use crate::source::names::nfc;

/// FNV-1a over the parts in NFC. Saves and translations hold its results, so it can never change.
pub(crate) fn hash(parts: &[&str]) -> u32 {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    parts.iter().fold(0x811c_9dc5, |hash, part| mix(nfc(part).bytes().fold(hash, mix), 0))
}
