//! A state packed into bytes. Packing drops what is dead and folds the rest, so two states are one if their keys are.
//!
//! A key is a series of variable-length numbers: the header, the next instruction, the pending options, what few states
//! have (calls, threads, a skip, output, Lua's own), each variable that differs from the first state, and the pairs.

use crate::story::Addr;

/// Why play has stopped in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Start,
    /// Within a turn, where chance or the game has a say.
    Fork,
    /// Within a turn, where the host may skip ahead.
    Pause,
    /// Where it has just done so.
    Skipped,
    Prompt,
    /// At an ending, after which the game may begin anew.
    Ended,
}

impl Kind {
    #[inline]
    pub fn of(key: &[u8]) -> Kind {
        [Kind::Start, Kind::Fork, Kind::Pause, Kind::Skipped, Kind::Prompt, Kind::Ended][usize::from(key[0] % HAS_WON)]
    }

    pub fn is_within_a_turn(self) -> bool {
        !matches!(self, Kind::Prompt | Kind::Ended)
    }
}

/// The next instruction of the state that has this key.
pub(crate) fn place(key: &[u8]) -> Addr {
    Addr(take(&mut &key[1..]) as u32)
}

// The header is the kind, and these.
pub(super) const HAS_WON: u8 = 8;
pub(super) const HAS_CALLS: u8 = 16;
pub(super) const HAS_THREADS: u8 = 32;
pub(super) const HAS_RARITIES: u8 = 64;

// What an option's frames are.
pub(super) const NO_FRAMES: u64 = 0;
pub(super) const FRAMES_AS_BEFORE: u64 = 1;
pub(super) const OWN_FRAMES: u64 = 2;
pub(super) const KINDS_OF_FRAMES: u64 = 3;

#[inline]
pub(super) fn put(key: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        key.push(number as u8 | 0x80);
        number >>= 7;
    }
    key.push(number as u8);
}

#[inline]
pub(super) fn take(rest: &mut &[u8]) -> u64 {
    if let [byte @ ..0x80, after @ ..] = *rest {
        *rest = after;
        return u64::from(*byte);
    }
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = rest.split_off_first() {
        number |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    number
}

pub(super) fn zigzag(n: i64) -> u64 {
    (n << 1 ^ n >> 63).cast_unsigned()
}

pub(super) fn unzigzag(code: u64) -> i64 {
    (code >> 1).cast_signed() ^ -(code & 1).cast_signed()
}
