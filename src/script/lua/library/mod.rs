//! The libraries that a story may use. The interpreter's own functions serve wherever their arguments tell what a call
//! will cost. The rest are written here, so that they pay as they go, and do the same in every run.

mod base;
mod math;
mod pattern;
mod search;
mod string;
mod table;
mod utf8;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use lua_types::closure::LuaCClosure;
use lua_types::{GcRef, LuaClosure, LuaError, LuaString, LuaTable, LuaValue};
use lua_vm::state::{LuaCFunction, LuaCallable, LuaState};
use lua_vm::{api, debug};

pub(super) use self::base::to_text;
use super::{Outcome, access, meter};

pub(super) const GLOBALS: [&str; 24] = [
    "string",
    "table",
    "math",
    "utf8",
    "_G",
    "_VERSION",
    "assert",
    "error",
    "getmetatable",
    "ipairs",
    "next",
    "pairs",
    "pcall",
    "print",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "select",
    "setmetatable",
    "tonumber",
    "tostring",
    "type",
    "xpcall",
];

/// How a function of the library is provided.
enum Provided {
    /// The interpreter's, which takes time for the strings among these arguments.
    Reading(Range<i32>),
    Own(LuaCFunction),
    /// Ours, which is handed the interpreter's.
    Around(fn(&mut LuaState, &LuaCallable) -> Outcome<usize>),
    /// Ours, which is handed the second as a value to return.
    Iterating(fn(&mut LuaState, usize) -> Outcome<usize>, LuaCFunction),
}

fn provided(library: &str, name: &[u8]) -> Provided {
    use Provided::{Around, Iterating, Own, Reading};
    match (library, name) {
        ("_G", b"ipairs") => Iterating(base::ipairs, base::ipairs_step),
        ("_G", b"pairs") => Iterating(base::pairs, base::pairs_step),
        ("_G", b"next") => Own(base::next),
        ("_G", b"pcall") => Own(base::pcall),
        ("_G", b"xpcall") => Iterating(base::xpcall, base::call_handled),
        ("_G", b"print") => Own(base::print),
        ("_G", b"rawget") => Own(base::rawget),
        ("_G", b"rawlen") => Around(base::rawlen),
        ("_G", b"rawset") => Own(base::rawset),
        ("_G", b"setmetatable") => Own(base::setmetatable),
        ("_G", b"tostring") => Own(base::tostring),
        ("math", b"random") => Own(math::random),
        ("math", b"randomseed") => Own(math::randomseed),
        ("string", b"find") => Own(search::find),
        ("string", b"match") => Own(search::first_match),
        ("string", b"gmatch") => Iterating(search::gmatch, search::gmatch_step),
        ("string", b"gsub") => Own(search::gsub),
        ("string", b"format") => Around(string::format),
        ("string", b"pack") => Around(string::pack),
        ("string", b"rep") => Own(string::rep),
        ("table", b"concat") => Own(table::concat),
        ("table", b"insert") => Own(table::insert),
        ("table", b"move") => Own(table::move_range),
        ("table", b"remove") => Own(table::remove),
        ("table", b"sort") => Around(table::sort),
        ("table", b"unpack") => Own(table::unpack),
        ("utf8", b"codepoint") => Own(utf8::codepoint),
        ("utf8", b"codes") => Iterating(utf8::codes, utf8::codes_step),
        ("utf8", b"len") => Own(utf8::len),
        ("utf8", b"offset") => Own(utf8::offset),
        ("_G", b"assert" | b"getmetatable" | b"type") | ("math", b"type") | ("table", b"pack") => Reading(0..0),
        ("_G", b"select") => Reading(1..2),
        ("string", b"byte" | b"len" | b"sub") => Reading(2..i32::MAX),
        _ => Reading(1..i32::MAX),
    }
}

/// Puts every function that a block can reach on the meter. Each keeps its identity, and so its name in messages.
pub(super) fn install(state: &mut LuaState) -> Outcome<()> {
    let globals = state.global().globals;
    for library in ["_G", "string", "table", "math", "utf8", "strings' metatable"] {
        let name = access::string(state, library.as_bytes())?;
        let global = state.table_get_with_tm(&globals, &name)?;
        let Some(table) = global.as_table().copied().or_else(|| state.table_metatable(&name)) else { continue };
        for (key, value) in access::entries(&table) {
            let (LuaValue::Str(name), LuaValue::Function(function)) = (key, value) else { continue };
            let index = match function {
                LuaClosure::LightC(index) => index,
                LuaClosure::C(closure) => closure.func,
                LuaClosure::Lua(_) => continue,
            };
            let original = state.global().c_functions[index].clone();
            state.global_mut().c_functions[index] = match provided(library, name.as_bytes()) {
                Provided::Reading(read) => metered(move |state| {
                    let read = read.start..read.end.min(api::get_top(state) + 1);
                    let bytes =
                        read.map(|index| access::bytes_in(&argument(state, index))).fold(0, usize::saturating_add);
                    meter::charge(state, bytes / meter::BYTES_PER_INSTRUCTION)?;
                    original.call(state)
                }),
                Provided::Own(own) => metered(own),
                Provided::Around(own) => metered(move |state| own(state, &original)),
                Provided::Iterating(own, step) => {
                    let step = register(state, step);
                    metered(move |state| own(state, step))
                }
            };
        }
        if library == "string" {
            table.raw_set(access::string(state, b"dump")?, LuaValue::Nil);
        }
    }
    Ok(())
}

/// The function, paying for the call and for the values that go in and come out.
fn metered(function: impl Fn(&mut LuaState) -> Outcome<usize> + 'static) -> LuaCallable {
    LuaCallable::rust(Rc::new(move |state| {
        meter::charge(state, 1 + api::get_top(state) as usize / 4)?;
        let results = function(state)?;
        meter::charge(state, results / 4).map(|_| results)
    }))
}

fn register(state: &mut LuaState, function: LuaCFunction) -> usize {
    let functions = &mut state.global_mut().c_functions;
    functions.push(metered(function));
    functions.len() - 1
}

/// A registered function, with a memory of its own.
fn closure(function: usize, memory: Vec<LuaValue>) -> LuaValue {
    let closure = GcRef::new(LuaCClosure { func: function, upvalues: RefCell::new(memory) });
    closure.account_buffer(closure.buffer_bytes() as isize);
    LuaValue::Function(LuaClosure::C(closure))
}

/// Reads and changes the memory of the closure that is running.
fn memory<T>(state: &LuaState, visit: impl FnOnce(&mut [LuaValue]) -> T) -> T {
    match state.get_at(state.current_call_info().func) {
        LuaValue::Function(LuaClosure::C(closure)) => visit(&mut closure.upvalues.borrow_mut()),
        _ => visit(&mut []),
    }
}

fn returning<const N: usize>(state: &mut LuaState, results: [LuaValue; N]) -> Outcome<usize> {
    results.into_iter().for_each(|result| state.push(result));
    Ok(N)
}

fn returning_bytes(state: &mut LuaState, bytes: &[u8]) -> Outcome<usize> {
    let string = access::string(state, bytes)?;
    returning(state, [string])
}

/// Makes room on the stack for so many results.
fn room_for(state: &mut LuaState, count: u64, complaint: &str) -> Outcome<()> {
    match i32::try_from(count) {
        Ok(count) if count < 1_000_000 && api::check_stack(state, count) => Ok(()),
        _ => Err(error(state, complaint)),
    }
}

/// An error at the place of the call.
fn error(state: &LuaState, message: impl Into<String>) -> LuaError {
    debug::c_api_runtime(state, message.into().into_bytes())
}

fn check(state: &mut LuaState, index: i32, holds: bool, complaint: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(debug::arg_error_impl(state, index, complaint.as_bytes())) }
}

fn wrong_type(state: &mut LuaState, index: i32, expected: &str) -> LuaError {
    let found = if index > api::get_top(state) { "no value" } else { argument(state, index).type_name() };
    debug::arg_error_impl(state, index, format!("{expected} expected, got {found}").as_bytes())
}

/// Nil if it is not given. They count from 1.
fn argument(state: &LuaState, index: i32) -> LuaValue {
    if index > api::get_top(state) { LuaValue::Nil } else { state.get_at(state.current_call_info().func + index) }
}

fn replace_argument(state: &mut LuaState, index: i32, value: LuaValue) {
    state.set_at(state.current_call_info().func + index, value);
}

fn table_argument(state: &mut LuaState, index: i32) -> Outcome<GcRef<LuaTable>> {
    argument(state, index).as_table().copied().ok_or_else(|| wrong_type(state, index, "table"))
}

/// A number becomes a string where it stands, so the string lives as long as the call.
fn string_argument(state: &mut LuaState, index: i32) -> Outcome<GcRef<LuaString>> {
    let string = if argument(state, index).is_nil() { None } else { api::to_lua_string(state, index)? };
    string.ok_or_else(|| wrong_type(state, index, "string"))
}

fn optional_string(state: &mut LuaState, index: i32) -> Outcome<Option<GcRef<LuaString>>> {
    if argument(state, index).is_nil() { Ok(None) } else { string_argument(state, index).map(Some) }
}

fn integer_argument(state: &mut LuaState, index: i32) -> Outcome<i64> {
    match argument(state, index) {
        LuaValue::Int(n) => Ok(n),
        other => meter::charge_bytes(state, access::bytes_in(&other)).and_then(|()| state.check_arg_integer(index)),
    }
}

fn optional_integer(state: &mut LuaState, index: i32) -> Outcome<Option<i64>> {
    if argument(state, index).is_nil() { Ok(None) } else { integer_argument(state, index).map(Some) }
}
