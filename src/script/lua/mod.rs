//! Lua 5.4 in a sandbox: a block reaches nothing but `userdata`, the generator and `print`, does the same each time,
//! and ends within the limits of [`meter`], whatever it does.
//!
//! The interpreter is omnilua. Its own limits count instructions, and one instruction or library call can take
//! any amount of time or memory, so [`hook`] and [`library`] price each before it runs.
//!
//! Its values are plain pointers into its heap. Garbage is collected only between two instructions, so a value that
//! Rust holds must be on Lua's stack whenever Lua code may run, and need not be otherwise.

mod access;
mod copy;
mod engine;
mod hook;
mod library;
mod meter;
mod roots;

use lua_types::{LuaError, LuaValue};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};

use self::engine::{Engine, Failure};
use self::meter::Stop;
use super::{Code, ScriptError, Scripting, Surroundings, Variables};
use crate::source::names::did_you_mean;
use crate::story::{Compiled, Purpose, Script, Value};

type Outcome<T> = Result<T, LuaError>;

/// How much of a story's own error message is shown.
const LONGEST_MESSAGE: usize = 1000;
const WITHHELD: [&str; 10] =
    ["io", "os", "require", "package", "load", "loadfile", "dofile", "debug", "coroutine", "collectgarbage"];

pub(crate) struct Lua<'a>(pub &'a mut dyn Surroundings);

impl<'short, 'long: 'short> ReborrowMut<'short> for Lua<'long> {
    type Result = Lua<'short>;

    fn reborrow_mut(&'short mut self) -> Lua<'short> {
        Lua(&mut *self.0)
    }
}

scoped_thread_local!(
    /// The surroundings of the block that is running.
    static mut OUTSIDE: for<'a> Lua<'a>
);

impl Scripting for Lua<'_> {
    fn run(&mut self, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, ScriptError> {
        let (script, spent) = (code.script, *self.0.spent());
        let (result, spent) = OUTSIDE.set(self.reborrow_mut(), || {
            Engine::with(|engine| {
                engine.begin(spent, code.source());
                let result = run_block(engine, code, variables);
                (result, meter::spent())
            })
        });
        *self.0.spent() = spent;
        result.map_err(|failure| explain(failure, script, code.source()))
    }
}

fn run_block(engine: &mut Engine, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, Failure> {
    let userdata = copy::userdata(&mut engine.state, code.script, variables)?;
    let result = engine.run(code.source(), !code.is_statement(), userdata)?;
    match code.script.purpose {
        Purpose::Statement => copy::store(&mut engine.state, userdata, code.script, variables).map(|()| Value::Null),
        Purpose::Condition(_) => Ok(result.is_truthy().into()),
        Purpose::Text(_) => shown(engine, result, code.source()),
    }
}

fn shown(engine: &mut Engine, value: LuaValue, code: &str) -> Result<Value, Failure> {
    let refuse = |what: &str, hint| Failure::Refused(format!("I can't show `{}`: it is {what}.", shorten(code)), hint);
    if matches!(value, LuaValue::Table(_) | LuaValue::Function(_)) {
        let hint = "Show a part of a table, or join a list with `table.concat`. Call a function with `()`.";
        return Err(refuse(&format!("a {}", value.type_name()), hint));
    }
    let text = match value {
        LuaValue::Str(text) => text,
        other => library::to_text(&mut engine.state, other)?,
    };
    meter::charge_bytes(&mut engine.state, 4 * text.len())?;
    str::from_utf8(text.as_bytes()).map(Value::from).map_err(|_| refuse("not UTF-8 text", copy::CUT_BY_BYTES))
}

/// Whether Lua can read the code. The error has no hint.
pub(crate) fn check_syntax(story: &Compiled, script: &Script) -> Result<(), ScriptError> {
    let code = &story[script.code];
    let Err(message) = Engine::with(|engine| engine.check(code, script.purpose != Purpose::Statement)) else {
        return Ok(());
    };
    let (line, reason) = split_place(&message);
    // Lua counts lines from the start of the code.
    let opened = reason.split_once(" at line ").and_then(|(before, after)| Some((before, after.split_once(')')?)));
    let reason = match opened {
        _ if reason.contains("C stack overflow") => "it is nested too deeply".to_owned(),
        Some((before, (line, after))) => match script.line(story, line.parse().ok()) {
            Some(span) => format!("{before} at line {}){after}", story.sources[span.file].line_at(span.start).0),
            None => format!("{before}){after}"),
        },
        None => reason.to_owned(),
    };
    let message = format!("I can't read this Lua: {}.", shorten(&reason.replace("near <eof>", "at the end")));
    Err(ScriptError { message, hint: None, line })
}

fn explain(failure: Failure, script: &Script, code: &str) -> ScriptError {
    let (message, hint, line) = match (meter::stopped(), failure) {
        (Some((stop, line)), _) => {
            let (message, hint) = stop.explain();
            (message, hint.to_owned(), line)
        }
        (None, Failure::Refused(message, hint)) => (message, hint.to_owned(), None),
        (None, Failure::Raised(message, raised_at)) => {
            let (line, reason) = split_place(&message);
            let message = format!("This Lua failed: {}.", shorten(reason).trim_end_matches('.'));
            (message, hint_for(reason, script, code), line.or(raised_at))
        }
    };
    ScriptError { message, hint: Some(hint), line }
}

fn hint_for(reason: &str, script: &Script, code: &str) -> String {
    let named = |kind: &str| Some(reason.split_once(&format!("a nil value ({kind} '"))?.1.split_once('\'')?.0);
    match named("global") {
        Some(name) if WITHHELD.contains(&name) => {
            format!("A story's Lua has no `{name}`, so that any story is safe to play.")
        }
        Some(name) => {
            let lasting = format!("Globals end with their block. To keep a value, use `userdata.{name}`.");
            did_you_mean(name, library::GLOBALS.iter().copied().chain(["userdata"]), &lasting)
        }
        None => match named("field").filter(|name| code.contains(&format!("userdata.{name}"))) {
            Some(name) => {
                format!("`{name}` is not set yet. Set it first, or give a default: `(userdata.{name} or 0)`.")
            }
            None if reason.contains("nil") && script.variables.as_ref().is_none_or(|named| !named.is_empty()) => {
                "A variable is `nil` until it is set. Set it first, or give a default: `(userdata.coins or 0)`.".into()
            }
            None if reason.contains("nil") => {
                "A name is `nil` until this block sets it. To keep a value between blocks, write it as `userdata.coins`.".into()
            }
            None => "To see a value while you test, pass it to `print` in a `Func`.".into(),
        },
    }
}

/// The line and the rest of a message that starts with its place in the code.
fn split_place(message: &str) -> (Option<u32>, &str) {
    let place = message.strip_prefix(engine::CHUNK_NAME).and_then(|rest| rest.strip_prefix(':')?.split_once(": "));
    place.and_then(|(line, rest)| Some((Some(line.parse().ok()?), rest))).unwrap_or((None, message))
}

fn shorten(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_MESSAGE)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}

impl Stop {
    fn explain(self) -> (String, &'static str) {
        match self {
            Stop::Instructions => (
                format!("Lua has passed its limit of {} instructions in one turn.", meter::MOST_INSTRUCTIONS),
                "Look for a loop that never ends. Work on a long string or table counts as many instructions.",
            ),
            Stop::Memory => (
                format!("This Lua needs more than its {} MiB of memory.", meter::MOST_BYTES >> 20),
                "Look for a string or a table that grows without end. All of `userdata` counts too.",
            ),
            Stop::CallChain => ("`__call` must be a function.".into(), "Write a function that makes the other call."),
        }
    }
}
