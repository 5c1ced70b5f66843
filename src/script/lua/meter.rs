//! Counts what the running block spends, and stops it for good at a limit.
//!
//! Prices are in instructions, and depend on the story alone, so that it stops at the same place for every player.

use std::cell::Cell;

use lua_types::LuaError;
use lua_vm::debug::{self, LuaDebug};
use lua_vm::state::LuaState;

use super::Outcome;

/// For all the blocks of one turn.
pub(super) const MOST_INSTRUCTIONS: u64 = 10_000_000;
/// For what one block holds at once.
pub(super) const MOST_BYTES: usize = 16 << 20;
/// The library can loop with no instruction between, and so with no chance to collect its garbage.
const MOST_BYTES_WITH_GARBAGE: usize = 8 * MOST_BYTES;
/// About what setting a block up takes.
const PRICE_OF_A_BLOCK: u64 = 50;
/// Copying, comparing or hashing so many takes about as long as an instruction.
pub(super) const BYTES_PER_INSTRUCTION: usize = 64;
/// Smaller allocations are free: their sizes vary between platforms.
const SMALLEST_PRICED: usize = 1024;

/// Why a block was stopped. `pcall` catches none of these.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    Instructions,
    Memory,
    /// Tables that are each other's `__call` would keep the interpreter within one instruction for hours.
    CallChain,
}

struct Meter {
    spent: Cell<u64>,
    /// The heap's size when the block began, when it was last priced, and when it is next to be collected.
    at_start: Cell<usize>,
    priced: Cell<usize>,
    ceiling: Cell<usize>,
    code_length: Cell<usize>,
    stopped: Cell<Option<(Stop, Option<u32>)>>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            spent: Cell::new(0),
            at_start: Cell::new(0),
            priced: Cell::new(0),
            ceiling: Cell::new(0),
            code_length: Cell::new(0),
            stopped: Cell::new(None),
        }
    };
}

pub(super) fn begin(state: &mut LuaState, spent: u64, code_length: usize) {
    // The interpreter's own budget serves only to unwind it.
    state.sandbox_reset();
    state.install_sandbox_limits(1, Some(u64::MAX), None);
    let bytes = state.global().total_bytes();
    METER.with(|meter| {
        meter.spent.set(spent.saturating_add(PRICE_OF_A_BLOCK));
        meter.at_start.set(bytes);
        meter.priced.set(bytes);
        meter.ceiling.set(bytes + MOST_BYTES);
        meter.code_length.set(code_length);
        meter.stopped.set(None);
    });
}

/// Leaves what was allocated since the last charge unpriced, because it is not allocated for every player alike.
pub(super) fn waive(state: &LuaState) {
    METER.with(|meter| meter.priced.set(state.global().total_bytes()));
}

pub(super) fn spent() -> u64 {
    METER.with(|meter| meter.spent.get())
}

pub(super) fn remaining() -> usize {
    MOST_INSTRUCTIONS.saturating_sub(spent()) as usize
}

/// Why the block was stopped, and on which of its lines.
pub(super) fn stopped() -> Option<(Stop, Option<u32>)> {
    METER.with(|meter| meter.stopped.get())
}

pub(super) fn stop(state: &mut LuaState, why: Stop) -> LuaError {
    if stopped().is_none() {
        let line = current_line(state);
        METER.with(|meter| meter.stopped.set(Some((why, line))));
    }
    state.sandbox_charge(u64::MAX).unwrap_or(LuaError::Memory)
}

/// Pays for so many instructions, and for what has been allocated. It gives whether garbage is due to be collected.
#[inline]
pub(super) fn charge(state: &mut LuaState, instructions: usize) -> Outcome<bool> {
    let bytes = state.global().total_bytes();
    METER.with(|meter| {
        let grown = bytes.saturating_sub(meter.priced.replace(bytes));
        let allocating = if grown < SMALLEST_PRICED { 0 } else { grown / BYTES_PER_INSTRUCTION };
        let spent = meter.spent.get().saturating_add(instructions as u64).saturating_add(allocating as u64);
        meter.spent.set(spent);
        if spent > MOST_INSTRUCTIONS {
            Err(stop(state, Stop::Instructions))
        } else if bytes > MOST_BYTES_WITH_GARBAGE {
            Err(stop(state, Stop::Memory))
        } else {
            Ok(bytes > meter.ceiling.get())
        }
    })
}

/// Pays for reading so many bytes.
pub(super) fn charge_bytes(state: &mut LuaState, bytes: usize) -> Outcome<()> {
    charge(state, 1 + bytes / BYTES_PER_INSTRUCTION).map(drop)
}

/// Pays for an error that was caught. Wording and unwinding it may have searched the code, the stack and a metatable.
pub(super) fn charge_error(state: &mut LuaState) -> Outcome<()> {
    let searched = METER
        .with(|meter| meter.code_length.get() / 64 + meter.priced.get().saturating_sub(meter.at_start.get()) / 2048);
    charge(state, 20 + searched + state.top_idx().0 as usize / 16).map(drop)
}

/// Refuses a value of this size before it is made, if it could never be held.
pub(super) fn reserve(state: &mut LuaState, bytes: usize) -> Outcome<()> {
    if bytes > MOST_BYTES { Err(stop(state, Stop::Memory)) } else { Ok(()) }
}

/// Holds the block to its memory, once garbage has been collected.
pub(super) fn weigh(state: &mut LuaState) -> Outcome<()> {
    let held = state.global().total_bytes();
    METER.with(|meter| {
        meter.at_start.set(0);
        // With no headroom, a block near its limit would be collected after every instruction.
        meter.ceiling.set(MOST_BYTES.max(held + MOST_BYTES / 4));
    });
    reserve(state, held)
}

/// The line of the innermost Lua function that is running.
pub(super) fn current_line(state: &mut LuaState) -> Option<u32> {
    let mut frame = LuaDebug::default();
    (0..)
        .map_while(|level| {
            let found = debug::get_stack(state, level, &mut frame) && debug::get_info(state, b"l", &mut frame);
            found.then_some(frame.currentline)
        })
        .find_map(|line| u32::try_from(line).ok())
}
