//! Prices each instruction before it runs, by the work that it is about to do.

use lua_types::{GcRef, LuaClosure, LuaLClosure, LuaValue, StackIdx};
use lua_vm::debug;
use lua_vm::prelude::{InstructionExt, OpCode};
use lua_vm::state::LuaState;

use super::meter::{self, BYTES_PER_INSTRUCTION, Stop};
use super::roots::{self, Root};
use super::{Outcome, access};

const ON_COUNT: i32 = 1 << 3;
/// No function has more registers, so what lies above them is a list of arguments or results.
const MOST_REGISTERS: u32 = 300;
/// How many instructions pass between two looks at the table of short strings, and how long a chain there may be.
const AUDIT_EVERY: u64 = 20_000;
const LONGEST_CHAIN: u32 = 200;

#[derive(Default)]
struct Hook {
    /// Registers to set before the next instruction.
    pending: Option<[(StackIdx, LuaValue); 2]>,
    /// What had been spent at the last audit.
    audited: Option<u64>,
}

pub(super) fn install(state: &mut LuaState) {
    let mut hook = Hook::default();
    // A hook cannot fail. Once the meter has stopped, the interpreter does so at the next instruction.
    debug::set_hook(state, Some(Box::new(move |state, _| _ = hook.before_instruction(state))), ON_COUNT, 1);
}

impl Hook {
    fn before_instruction(&mut self, state: &mut LuaState) -> Outcome<()> {
        if let Some(pending) = self.pending.take() {
            pending.into_iter().for_each(|(register, value)| state.set_at(register, value));
        }
        let frame = state.current_call_info();
        let (base, next) = (frame.func.0 + 1, frame.saved_pc() as usize);
        let LuaValue::Function(LuaClosure::Lua(function)) = state.stack[base as usize - 1].val else { return Ok(()) };
        let listed = state.top.0.saturating_sub(base + MOST_REGISTERS) as usize;
        if meter::charge(state, 1 + listed / 4).unwrap_or(false) {
            Root::Compiled.set(state, LuaValue::Nil);
            roots::collect(state);
            _ = meter::weigh(state);
        }
        let spent = meter::spent();
        if spent - *self.audited.get_or_insert(spent) > AUDIT_EVERY {
            self.audited = Some(spent);
            audit_strings(state);
        }
        self.price(state, function, base, next).inspect_err(|_| {
            // This instruction still runs, so it gets nothing to work on.
            (base..state.top.0).for_each(|register| state.set_at(StackIdx(register), LuaValue::Int(0)));
        })
    }

    fn price(&mut self, state: &mut LuaState, function: GcRef<LuaLClosure>, base: u32, next: usize) -> Outcome<()> {
        use OpCode::*;
        let instruction = function.proto.code[next - 1];
        let code = instruction.opcode();
        let (a, b, c) = (instruction.arg_a(), instruction.arg_b(), instruction.arg_c());
        let slot = |index: i32| StackIdx(base + index as u32);
        let register = |index: i32| state.get_at(slot(index));
        let constant = |index: i32| function.proto.k[index as usize];
        let upvalue = |index: i32| state.upvalue_get(&function, index as usize);
        let operand = || if instruction.test_k() { constant(c) } else { register(c) };
        let bytes = |index: i32| access::bytes_in(&register(index));
        let open = state.openupval.len() / 64;
        let price = match code {
            GetTabUp => return access::pay_to_get(upvalue(b), constant(c), state),
            GetTable => return access::pay_to_get(register(b), register(c), state),
            GetI => return access::pay_to_get(register(b), LuaValue::Int(c.into()), state),
            GetField => return access::pay_to_get(register(b), constant(c), state),
            Self_ => return access::pay_to_get(register(b), operand(), state),
            SetTabUp => return access::pay_to_set(upvalue(a), constant(b), operand(), state),
            SetTable => return access::pay_to_set(register(a), register(b), operand(), state),
            SetI => return access::pay_to_set(register(a), LuaValue::Int(b.into()), operand(), state),
            SetField => return access::pay_to_set(register(a), constant(b), operand(), state),
            Concat => {
                let total = (a..a + b).map(bytes).fold(0, usize::saturating_add);
                return meter::reserve(state, total);
            }
            Len => {
                let table = register(b);
                if let Some(length) = access::awkward_length(state, table)? {
                    self.pending = Some([(slot(b), table), (slot(a), LuaValue::Int(length))]);
                    let stand_in = access::string(state, b"")?;
                    state.set_at(slot(b), stand_in);
                }
                return Ok(());
            }
            Eq | Lt | Le => bytes(a).min(bytes(b)) / BYTES_PER_INSTRUCTION,
            EqK => bytes(a).min(access::bytes_in(&constant(b))) / BYTES_PER_INSTRUCTION,
            // It may read a string as a number. Arithmetic does so through the library.
            ForPrep => (a..a + 3).map(bytes).sum::<usize>() / BYTES_PER_INSTRUCTION,
            // These search or shift the list of the variables that closures share.
            Closure => open * function.proto.p[instruction.arg_bx() as usize].upvalues.len(),
            Close => open,
            Return | TailCall if instruction.test_k() => open,
            _ => 0,
        };
        if price > 0 { meter::charge(state, price).map(drop) } else { Ok(()) }
    }
}

/// Stops a block that makes strings which all hash alike, so that each takes longer to make than the last.
fn audit_strings(state: &mut LuaState) {
    let is_crowded = {
        let strings = &state.global().interned_lt;
        let mut chains = vec![0; strings.bucket_count().max(1).next_power_of_two()];
        let mask = chains.len() - 1;
        strings.iter().any(|string| {
            chains[string.hash() as usize & mask] += 1;
            chains[string.hash() as usize & mask] > LONGEST_CHAIN
        })
    };
    if is_crowded {
        meter::stop(state, Stop::Instructions);
    }
}
