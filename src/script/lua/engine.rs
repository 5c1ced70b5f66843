//! One interpreter for each thread, which gives every block fresh globals and reads each piece of code only once.

use std::cell::Cell;

use lua_gc::HeapGuard;
use lua_types::{GcRef, LuaClosure, LuaError, LuaStatus, LuaTable, LuaType, LuaValue, StackIdx};
use lua_vm::api::{self, GcArgs};
use lua_vm::state::LuaState;
use omnilua::LuaRuntime;

use super::roots::{Root, collect};
use super::{Outcome, access, hook, library, meter};

/// What Lua's messages call a block, as in `block:2: oops`.
pub(super) const CHUNK_NAME: &str = "block";
/// How much garbage blocks may leave, and how much their compiled code may take.
const MOST_GARBAGE: usize = 1 << 20;
const MOST_COMPILED: usize = 8 << 20;
/// Calls that pass through the library or a metamethod may nest 200 deep, less this, so that they fit a stack of 1 MiB.
const FORGONE_NESTING: u32 = 100;
/// An interpreter whose stack has grown past this is not kept.
const LARGEST_KEPT_STACK: usize = 1 << 18;

/// Why a block has no result, unless [`meter::stopped`] knows better.
pub(super) enum Failure {
    /// Lua's message, and the line that raised it.
    Raised(String, Option<u32>),
    /// A message and a hint.
    Refused(String, &'static str),
}

impl From<LuaError> for Failure {
    fn from(error: LuaError) -> Self {
        Failure::Raised(error.message_lossy(), None)
    }
}

pub(super) struct Engine {
    pub state: LuaState,
    /// The heap's size after the last collection.
    kept: usize,
}

thread_local! {
    static IDLE: Cell<Option<Box<Engine>>> = const { Cell::new(None) };
    static RAISED_AT: Cell<Option<u32>> = const { Cell::new(None) };
}

impl Engine {
    pub fn with<T>(work: impl FnOnce(&mut Engine) -> T) -> T {
        let mut engine =
            IDLE.take().unwrap_or_else(|| Box::new(Engine::new().expect("opening Lua's libraries cannot fail")));
        let _heap = HeapGuard::push(&engine.state.global().heap);
        let result = work(&mut engine);
        if engine.tidy() {
            IDLE.set(Some(engine));
        }
        result
    }

    fn new() -> Outcome<Self> {
        let mut state = LuaRuntime::new()?.into_state();
        let _heap = HeapGuard::push(&state.global().heap);
        api::gc(&mut state, GcArgs::Inc { pause: 0, stepmul: 0, stepsize: 0 });
        api::gc(&mut state, GcArgs::Stop);
        api::set_top(&mut state, 0)?;
        api::set_top(&mut state, Root::Userdata as i32)?;
        library::install(&mut state)?;
        state.n_ccalls += FORGONE_NESTING;
        let strings = state.global().mt[LuaType::String as usize];
        Root::Strings.set(&mut state, strings.map_or(LuaValue::Nil, LuaValue::Table));
        let kept = state.global().total_bytes();
        Ok(Self { state, kept })
    }

    /// Forgets the last block. It gives whether the engine is worth keeping.
    fn tidy(&mut self) -> bool {
        let state = &mut self.state;
        state.set_top(StackIdx(Root::Userdata as u32 + 1));
        Root::Serials.set(state, LuaValue::Nil);
        Root::Userdata.set(state, LuaValue::Nil);
        state.global_mut().mt[LuaType::String as usize] = Root::Strings.get(state).as_table().copied();
        let bytes = state.global().total_bytes();
        if state.sandbox_aborting()
            || state.stack.len() > LARGEST_KEPT_STACK
            || bytes > 2 * MOST_COMPILED + MOST_GARBAGE
        {
            return false;
        }
        if bytes > 2 * self.kept + MOST_GARBAGE {
            collect(state);
            self.kept = state.global().total_bytes();
        }
        self.kept <= MOST_COMPILED
    }

    /// Starts to count for a block of a turn that has spent so much.
    pub fn begin(&mut self, spent: u64, code: &str) {
        hook::install(&mut self.state);
        meter::begin(&mut self.state, spent, code.len());
    }

    /// Lua's message, if it cannot read the code.
    pub fn check(&mut self, code: &str, is_expression: bool) -> Result<(), String> {
        let Err(error) = self.load(&chunk(code, is_expression)) else { return Ok(()) };
        // A message that speaks of brackets which the writer did not type would puzzle.
        let unbracketed = is_expression.then(|| self.load(&format!("return {code}")).err()).flatten();
        Err(unbracketed.unwrap_or(error).message_lossy().replace("<eof> expected", "the expression should end"))
    }

    fn load(&mut self, chunk: &str) -> Outcome<LuaValue> {
        let mut bytes = Some(chunk.as_bytes().to_vec());
        let name = format!("={CHUNK_NAME}");
        let status =
            api::load(&mut self.state, Box::new(move |_| Ok(bytes.take())), Some(name.as_bytes()), Some(b"t"))?;
        let loaded = self.state.pop();
        if status == LuaStatus::Ok { Ok(loaded) } else { Err(LuaError::Syntax(loaded)) }
    }

    /// The code's function, and the globals that it can name.
    fn compile(&mut self, chunk: &str) -> Outcome<(LuaValue, LuaValue)> {
        let (compiled, key) =
            (Root::Compiled.table(&mut self.state), access::string(&mut self.state, chunk.as_bytes())?);
        if compiled.get(&key).is_nil() {
            let (function, named) = (self.load(chunk)?, self.state.new_table());
            let (state, all) = (&mut self.state, chunk.contains("_G") || chunk.contains("_ENV"));
            let globals = state.global().globals;
            // Of the strings' metatable, `getmetatable` is the one way in.
            let is_named =
                |name: &&&str| all || chunk.contains(**name) || (**name == "string" && chunk.contains("getmetatable"));
            for name in library::GLOBALS.iter().filter(is_named) {
                let name = access::string(state, name.as_bytes())?;
                let value = state.table_get_with_tm(&globals, &name)?;
                state.table_raw_set(&LuaValue::Table(named), name, value)?;
            }
            state.table_raw_set(&LuaValue::Table(compiled), key, function)?;
            state.table_raw_set(&LuaValue::Table(compiled), function, LuaValue::Table(named))?;
        }
        let function = compiled.get(&key);
        Ok((function, compiled.get(&function)))
    }

    /// Runs a block, and gives its first result.
    pub fn run(&mut self, code: &str, is_expression: bool, userdata: GcRef<LuaTable>) -> Result<LuaValue, Failure> {
        // Reading code takes time by the square of its length, and every run pays as if it were the first.
        meter::charge(&mut self.state, code.len() / meter::BYTES_PER_INSTRUCTION + (code.len() / 256).pow(2))?;
        let (function, named) = self.compile(&chunk(code, is_expression))?;
        let state = &mut self.state;
        let globals = fresh_globals(state, named)?;
        let name = access::string(state, b"userdata")?;
        state.table_raw_set(&globals, name, LuaValue::Table(userdata))?;
        Root::Userdata.set(state, LuaValue::Table(userdata));
        meter::waive(state);
        let LuaValue::Function(LuaClosure::Lua(closure)) = function else { return Err(LuaError::Error.into()) };
        closure.set_upval(0, state.new_upval_closed(globals));
        state.push(function);
        api::push_cclosure(state, note_line, 0)?;
        state.push(function);
        let outcome = state.protected_call(1, 1, 0);
        closure.set_upval(0, state.new_upval_closed(LuaValue::Nil));
        match outcome {
            Ok(()) if meter::stopped().is_none() => Ok(state.pop()),
            Ok(()) => Err(LuaError::Error.into()),
            Err(error) => Err(Failure::Raised(error.message_lossy(), RAISED_AT.take())),
        }
    }
}

fn chunk(code: &str, is_expression: bool) -> String {
    if is_expression { ["return (", code, ")"].concat() } else { code.to_owned() }
}

/// Calls its argument. If that fails, it notes the line before the stack is unwound, and makes the error a message.
fn note_line(state: &mut LuaState) -> Outcome<usize> {
    let Err(error) = api::call_k(state, 0, 1, 0, None) else { return Ok(1) };
    RAISED_AT.set(meter::current_line(state));
    Err(match error.into_value() {
        message @ LuaValue::Str(_) => LuaError::Runtime(message),
        other => LuaError::Runtime(LuaValue::Str(library::to_text(state, other)?)),
    })
}

/// A copy of the globals, with copies of the libraries among them.
fn fresh_globals(state: &mut LuaState, named: LuaValue) -> Outcome<LuaValue> {
    let (globals, shared) = (LuaValue::Table(state.new_table()), state.global().globals);
    for (name, mut value) in named.as_table().map(access::entries).unwrap_or_default() {
        if let LuaValue::Table(table) = value {
            value = if value == shared { globals } else { LuaValue::Table(copy_of(state, table)?) };
        }
        if name.as_string().is_some_and(|name| name.as_bytes() == b"string") {
            let strings = Root::Strings.table(state);
            let (strings, index) = (copy_of(state, strings)?, access::string(state, b"__index")?);
            state.table_raw_set(&LuaValue::Table(strings), index, value)?;
            state.global_mut().mt[LuaType::String as usize] = Some(strings);
        }
        state.table_raw_set(&globals, name, value)?;
    }
    Ok(globals)
}

fn copy_of(state: &mut LuaState, table: GcRef<LuaTable>) -> Outcome<GcRef<LuaTable>> {
    let entries = access::entries(&table);
    let copy = state.new_table_with_sizes(0, entries.len() as u32)?;
    entries.into_iter().try_for_each(|(key, value)| state.table_raw_set(&LuaValue::Table(copy), key, value))?;
    Ok(copy)
}
