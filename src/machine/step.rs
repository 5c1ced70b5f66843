//! Runs one instruction.

use super::eval::{Failure, evaluate, render, runtime_error};
use super::state::{Core, Offered, Said, constant};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::Fault;
use crate::story::{
    Addr, Compiled, CueId, Draw, HostCall, Language, LineId, MOST_TEXT, Op, Purpose, Script, Text, Trouble, Value,
    VarId,
};

/// No format nests calls more than a few deep; only conversations that visit each other for ever reach this.
const DEEPEST_CALL: usize = 256;

/// Everything outside the story: the generator and the game in play, the explorer in a check.
pub(crate) trait World: Surroundings {
    /// The answer of a host's function, or `None` if there is no answer to be had.
    fn call(&mut self, at: Addr, call: &HostCall, arguments: &[Value]) -> Option<Result<Value, ScriptError>>;

    /// The answer of the host's language, or `None` if there is no answer to be had.
    fn run(&mut self, at: Addr, code: Code<'_>, variables: &mut Variables<'_>) -> Option<Result<Value, ScriptError>>;

    /// Whether anything was drawn, called or run since this was last asked.
    fn take_consulted(&mut self) -> bool;
}

/// Why the machine stops. It is kept small, since copying a large one is much of a turn's cost.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    /// A line with nothing computed in it.
    Line(LineId),
    Said(Box<Said>),
    /// The actor in the variable says [`Core::picked`].
    Echo(VarId),
    Cue(CueId),
    /// A statement of code that nothing was there to run.
    Unbound(Addr),
    /// The next instruction waits for an answer.
    Prompt,
    End,
}

/// Runs the next instruction. After an error, the core is fit only to be replaced.
#[inline]
pub(crate) fn step(story: &Compiled, core: &mut Core, world: &mut impl World) -> Result<Option<Stop>, Box<Fault>> {
    let at = core.next;
    let failed = |failure: Box<Failure>| Box::new(failure.at(story, story.spans[at]));
    core.next = at.next();
    match story[at] {
        Op::Say(line) => match (story[line].speaker, story[line].text) {
            (Text::Constant(_), Text::Constant(_)) => return Ok(Some(Stop::Line(line))),
            _ => return say(story, core, line).map(|said| said.map(Stop::Said)).map_err(failed),
        },
        Op::Compose(variable, line) => {
            let finished = render(story, core, story[line].text).map_err(failed)?;
            let text = finished.as_ref().map_or(constant(story, story[line].text), |own| &own.text);
            room_for(text, core).map_err(failed)?;
            core.store.values[variable] = text.into();
        }
        Op::Echo(actor) => return Ok(core.picked.as_ref().map(|_| Stop::Echo(actor))),
        Op::Cue(cue) => return Ok(Some(Stop::Cue(cue))),

        Op::Set(variable, expr) => match evaluate(story, core, expr) {
            Ok(value) => {
                value.as_str().map_or(Ok(()), |text| room_for(text, core)).map_err(failed)?;
                core.store.values[variable] = value;
            }
            Err(failure) => {
                let &script = story.fallbacks.get(&at).ok_or_else(|| failed(failure))?;
                return run_script(story, core, world, at, &story[script]);
            }
        },
        Op::Put(pair) => core.put(core.resolve(story, pair)),
        Op::Remove(pair) => {
            if let Ok(index) = core.pairs.binary_search(&core.resolve(story, pair)) {
                core.pairs.remove(index);
            }
        }
        Op::Forget(group) => core.pairs.retain(|&(thing, _)| story[thing].group != group),
        Op::Draw(variable, draw) => {
            core.store.values[variable] = world.draw(chance(story, core, story[draw]).map_err(failed)?)
        }
        Op::CallHost(call) => return call_host(story, core, world, at, &story[call]),
        Op::Run(script) => return run_script(story, core, world, at, &story[script]),

        Op::Jump(to) => core.next = to,
        Op::JumpUnless(condition, to) => {
            if !evaluate(story, core, condition).map_err(failed)?.is_true() {
                core.next = to;
            }
        }
        Op::Switch(variable, table) => {
            core.next = story[table].get(&story.name_of(&core.store.values[variable])).copied().unwrap_or(core.next);
        }
        Op::Call(to) | Op::Visit(to) => {
            if core.calls.len() >= DEEPEST_CALL {
                let fault = runtime_error(story.spans[at], "Play has come here again and again without going back.");
                return Err(Box::new(fault.hint("Look for files that lead into each other for ever.")));
            }
            core.calls.push(at);
            core.next = to;
        }
        Op::Return => core.next = core.calls.pop().map_or(core.next, Addr::next),
        Op::Unwind { visits_too } => {
            core.calls.truncate(latest_visit(story, core).filter(|_| !visits_too).map_or(0, |depth| depth + 1))
        }
        Op::End => match latest_visit(story, core) {
            Some(depth) => {
                core.next = core.calls[depth].next();
                core.calls.truncate(depth);
                core.skips_to = None;
            }
            None => {
                core.next = at;
                return Ok(Some(Stop::End));
            }
        },
        Op::SkipsTo(block) => core.skips_to = block,
        Op::Broken(link) => return Err(Box::new(story.broken_link(&story[link]))),

        Op::Offer(choice) => {
            let finished = render(story, core, story[story[choice].line].text).map_err(failed)?;
            finished.as_ref().map_or(Ok(()), |own| room_for(&own.text, core)).map_err(failed)?;
            core.pending.push(Offered { choice, finished });
        }
        Op::Ask(_) if core.pending.is_empty() => {}
        Op::Ask(_) | Op::Command(_) | Op::Read(_) => {
            core.next = at;
            return Ok(Some(Stop::Prompt));
        }
    }
    Ok(None)
}

/// Fails if the variables and options hold too much text. It adds them up only if as many of this text would be too much.
fn room_for(text: &str, core: &Core) -> Result<(), Box<Failure>> {
    let (values, options) = (&core.store.values.0, &core.pending);
    let held = || {
        let options = options.iter().filter_map(|option| Some(&*option.finished.as_ref()?.text));
        values.iter().filter_map(Value::as_str).chain(options).map(str::len).fold(0, usize::saturating_add)
    };
    let is_full = text.len().saturating_mul(values.len() + options.len()) > MOST_TEXT && held() > MOST_TEXT;
    if is_full { Err(Trouble::TooMuchText.into()) } else { Ok(()) }
}

fn latest_visit(story: &Compiled, core: &Core) -> Option<usize> {
    core.calls.iter().rposition(|&call| matches!(story[call], Op::Visit(_)))
}

#[inline(never)]
fn say(story: &Compiled, core: &Core, line: LineId) -> Result<Option<Box<Said>>, Box<Failure>> {
    let speaker = render(story, core, story[line].speaker)?.map(|speaker| speaker.text.as_str().into());
    let finished = render(story, core, story[line].text)?;
    let is_empty = finished.as_ref().is_some_and(|own| own.text.is_empty() && own.tags.is_empty());
    Ok((!is_empty).then(|| Box::new(Said { line: Some(line), speaker, finished })))
}

pub(crate) fn chance(story: &Compiled, core: &Core, draw: Draw) -> Result<Chance, Box<Failure>> {
    Ok(match draw {
        Draw::Odds(probability) => Chance::Odds(evaluate(story, core, probability)?.number()?),
        Draw::Between(a, b) => between(&evaluate(story, core, a)?, &evaluate(story, core, b)?)?,
    })
}

pub(crate) fn between(a: &Value, b: &Value) -> Result<Chance, Trouble> {
    Ok(match (a, b) {
        (a @ Value::Float(_), b) | (a, b @ Value::Float(_)) => {
            Chance::Float(a.number()?.min(b.number()?), a.number()?.max(b.number()?))
        }
        (a, b) => Chance::Integer(a.count()?.min(b.count()?), a.count()?.max(b.count()?)),
    })
}

#[inline(never)]
fn call_host(
    story: &Compiled,
    core: &mut Core,
    world: &mut impl World,
    at: Addr,
    call: &HostCall,
) -> Result<Option<Stop>, Box<Fault>> {
    let arguments: Result<Vec<_>, _> = call.arguments.iter().map(|&argument| evaluate(story, core, argument)).collect();
    let arguments = arguments.map_err(|failure| failure.at(story, story.spans[at]))?;
    let answer = world.call(at, call, &arguments).map(storable).transpose().map_err(|error| {
        let message = format!("The game's function `{}` failed: {}", &story[call.function], error.message);
        runtime_error(story.spans[at], message).hint("Check what the story passes to it.")
    })?;
    match (call.result, answer) {
        (Some(variable), answer) => core.store.values[variable] = answer.unwrap_or_default(),
        (None, None) => return Ok(Some(Stop::Unbound(at))),
        (None, Some(_)) => {}
    }
    Ok(None)
}

#[inline(never)]
fn run_script(
    story: &Compiled,
    core: &mut Core,
    world: &mut impl World,
    at: Addr,
    script: &Script,
) -> Result<Option<Stop>, Box<Fault>> {
    let (code, mut variables) = (Code { story, script }, Variables { story, store: &mut core.store });
    let answer = match script.language {
        Language::Host => world.run(at, code, &mut variables),
        #[cfg(feature = "lua")]
        Language::Lua => Some(crate::script::Scripting::run(&mut crate::script::lua::Lua(world), code, &mut variables)),
        #[cfg(not(feature = "lua"))]
        Language::Lua => Some(Err("This needs Lua, and raconte was built without its `lua` feature.".into())),
    };
    let answer = answer.map(storable).transpose().map_err(|error| {
        let span = script.line(story, error.line).unwrap_or(story.spans[at]);
        Fault { hint: error.hint, ..runtime_error(span, error.message) }
    })?;
    match (script.purpose, answer) {
        (Purpose::Condition(variable) | Purpose::Text(variable), answer) => {
            core.store.values[variable] = answer.unwrap_or_default()
        }
        (Purpose::Statement, None) => return Ok(Some(Stop::Unbound(at))),
        (Purpose::Statement, Some(_)) => {}
    }
    Ok(None)
}

fn storable(answer: Result<Value, ScriptError>) -> Result<Value, ScriptError> {
    answer.and_then(|value| {
        if value.is_storable() { Ok(value) } else { Err("The result is a value that no variable can hold.".into()) }
    })
}
