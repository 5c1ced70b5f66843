//! What the collector must keep.

use lua_types::{GcRef, LuaTable, LuaValue, StackIdx};
use lua_vm::state::LuaState;

/// The bottom of Lua's stack, where the collector sees what the engine keeps.
#[derive(Clone, Copy)]
pub(super) enum Root {
    /// From code to its function, and from that to the globals that it can name.
    Compiled = 1,
    /// The metatable of strings, as no block has seen it.
    Strings,
    /// From a table or a function to the number that stands for its address in this block.
    Serials,
    Userdata,
}

impl Root {
    pub fn get(self, state: &LuaState) -> LuaValue {
        state.get_at(StackIdx(self as u32))
    }

    pub fn set(self, state: &mut LuaState, value: LuaValue) {
        state.set_at(StackIdx(self as u32), value);
    }

    /// The table that is kept here, which is made if there is none.
    pub fn table(self, state: &mut LuaState) -> GcRef<LuaTable> {
        let table = self.get(state).as_table().copied().unwrap_or_else(|| state.new_table());
        self.set(state, LuaValue::Table(table));
        table
    }
}

pub(super) fn collect(state: &mut LuaState) {
    state.gc_clear_dead_stack_tails();
    state.gc().full_collect();
}
