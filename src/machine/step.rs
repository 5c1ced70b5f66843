//! Runs one instruction.

use std::sync::Arc;

use super::eval::{Failure, evaluate, holds, plain_sum, render, render_line, runtime_error};
use super::output::Said;
use super::printing::{line_before, print};
use super::state::{Core, Offered, constant};
use crate::script::{Chance, Code, ScriptError, Surroundings, Variables};
use crate::source::Fault;
use crate::story::{
    Addr, ChoiceId, Compiled, CueId, Draw, Expr, ExprId, HostCall, Language, LineId, MOST_TEXT, Op, Purpose, Script,
    Trouble, Value, VarId,
};

/// Only conversations that visit each other for ever reach this.
const DEEPEST_VISIT: usize = 256;
/// For calls, and for threads.
pub(crate) const DEEPEST_CALL: usize = 10_000;

/// Everything outside the story: the generator and the game in play, the explorer in a check.
pub(crate) trait World: Surroundings {
    /// The answer of a host's function, or `None` if there is no answer to be had.
    fn call(&mut self, at: Addr, call: &HostCall, arguments: &[Value]) -> Option<Result<Value, ScriptError>>;

    /// Whether the next draw comes from the generator.
    fn is_left_to_chance(&self) -> bool {
        false
    }

    /// Whether the call would reach a function of the host, which should first hear of the line before it.
    fn is_bound(&self, _: &HostCall) -> bool {
        false
    }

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
    step_inlined(story, core, world)
}

/// For a loop that does little else.
#[inline(always)]
pub(crate) fn step_inlined(
    story: &Compiled,
    core: &mut Core,
    world: &mut impl World,
) -> Result<Option<Stop>, Box<Fault>> {
    let at = core.next;
    let failed = |failure: Box<Failure>| Box::new(failure.at(story, story.spans[at]));
    core.next = at.next();
    match story[at] {
        Op::Say(line) if story[line].is_constant() => return Ok(Some(Stop::Line(line))),
        Op::Say(line) => return say(story, core, line).map(|said| said.map(Stop::Said)).map_err(failed),
        Op::Compose(variable, line) => {
            let finished = render(story, core, story[line].text).map_err(failed)?;
            let text = finished.as_ref().map_or(constant(story, story[line].text), |own| &own.text);
            room_for(text, core).map_err(failed)?;
            core.store.values[variable] = text.into();
        }
        Op::Echo(actor) => return Ok(core.picked.as_ref().map(|_| Stop::Echo(actor))),
        Op::Output(out) => return print(story, core, at, out).map(|line| line.map(stop_for)).map_err(failed),
        Op::Captured(variable) => {
            let text = core.output.end_capture().text;
            room_for(&text, core).map_err(failed)?;
            core.store.values[variable] = text.into();
        }
        Op::Cue(_) if core.output.is_holding() => return Ok(line_before(story, core, at).map(stop_for)),
        Op::Cue(cue) => return Ok(Some(Stop::Cue(cue))),

        Op::Set(variable, expr) if let Some(n) = plain_sum(story, core, expr) => {
            core.store.values[variable].set_integer(n)
        }
        Op::Set(variable, expr)
            if let Expr::Constant(constant) = &story[expr]
                && constant.as_str().is_none() =>
        {
            core.store.values[variable].assign(constant)
        }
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
        Op::Draw(variable, draw)
            if world.is_left_to_chance()
                && let Some(ranks) = story.leanings.get(&draw) =>
        {
            core.store.values[variable] = world.draw(favourites(story, core, ranks).map_err(failed)?)
        }
        Op::Draw(variable, draw) => {
            core.store.values[variable] = world.draw(chance(story, core, story[draw]).map_err(failed)?)
        }
        Op::Seed(seed) => {
            let seed = evaluate(story, core, seed).and_then(|seed| Ok(seed.count()?));
            world.reseed(seed.map_err(failed)?)
        }
        Op::CallHost(call) if core.output.is_holding() && world.is_bound(&story[call]) => {
            return Ok(line_before(story, core, at).map(stop_for));
        }
        Op::CallHost(call) => return call_host(story, core, world, at, &story[call]),
        Op::Run(script) => return run_script(story, core, world, at, &story[script]),

        Op::Jump(to) => core.next = to,
        Op::JumpUnless(condition, to) => {
            if !holds(story, core, condition).map_err(failed)? {
                core.next = to;
            }
        }
        Op::Switch(variable, table) => {
            core.next = story[table].get(&story.name_of(&core.store.values[variable])).copied().unwrap_or(core.next);
        }
        Op::Visit(_) if core.calls.len() >= DEEPEST_VISIT => {
            return Err(too_deep(story, at, "Look for files that lead into each other for ever."));
        }
        Op::Call(_) | Op::CallKeeping(..) | Op::Fork(..) if core.calls.len() + core.threads.len() >= DEEPEST_CALL => {
            return Err(too_deep(
                story,
                at,
                "Look for a function, a tunnel or a thread that leads into itself for ever.",
            ));
        }
        Op::Call(to) | Op::Visit(to) => {
            core.calls.push(at);
            core.next = to;
        }
        Op::CallKeeping(to, locals) => {
            core.keep(story, locals);
            core.calls.push(at);
            core.next = to;
        }
        Op::Return => core.next = core.end_call(story).map_or(core.next, Addr::next),
        Op::ReturnTo(to) => core.next = core.end_call(story).map_or(core.next, |_| to),
        Op::Fork(to, locals) => {
            core.threads.push((at, core.frames(story, locals)));
            core.next = to;
        }
        Op::Join => core.join(story),
        Op::Unwind { visits_too } => {
            core.end_calls_from(story, core.latest_visit(story).filter(|_| !visits_too).map_or(0, |depth| depth + 1))
        }
        Op::End => return Ok(end(story, core, at)),
        Op::SkipsTo(block) => core.skips_to = block,
        Op::Broken(link) => return Err(Box::new(story.broken_link(&story[link]))),
        Op::Fail(failure) => {
            let fault = runtime_error(story.spans[at], &story[story[failure].message]);
            return Err(Box::new(fault.hint(&story[story[failure].hint])));
        }

        Op::Offer(choice) => {
            let option = offer(story, core, choice).map_err(failed)?;
            core.pending.push(option);
        }
        Op::Withhold(choice) => {
            let option = offer(story, core, choice).map_err(failed)?;
            core.withheld.push(option);
        }
        Op::Ask(menu) if core.pending.is_empty() => {
            let fallback = core.withheld.drain(..).next();
            if let Some(fallback) = fallback.filter(|_| story[menu].is_open) {
                core.follow(story, &fallback);
            }
        }
        Op::Ask(menu) if story[menu].is_open => {
            core.withheld.clear();
            return Ok(Some(line_before(story, core, at).map_or(Stop::Prompt, stop_for)));
        }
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

#[cold]
fn too_deep(story: &Compiled, at: Addr, hint: &str) -> Box<Fault> {
    Box::new(runtime_error(story.spans[at], "Play has come here again and again without going back.").hint(hint))
}

fn stop_for(said: Said) -> Stop {
    match said.line {
        Some(line) if said.finished.is_none() => Stop::Line(line),
        _ => Stop::Said(Box::new(said)),
    }
}

fn end(story: &Compiled, core: &mut Core, at: Addr) -> Option<Stop> {
    if let Some(line) = line_before(story, core, at) {
        return Some(stop_for(line));
    }
    core.drop_options();
    core.output.clear();
    let Some(depth) = core.latest_visit(story) else { return Some(Stop::End) };
    core.next = core.calls[depth].next();
    core.end_calls_from(story, depth);
    core.skips_to = None;
    None
}

#[inline(always)]
fn offer(story: &Compiled, core: &mut Core, choice: ChoiceId) -> Result<Offered, Box<Failure>> {
    let finished = match story[choice].is_captured {
        true => Some(Arc::new(core.output.end_capture().into_option())),
        false => render_line(story, core, story[choice].line)?,
    };
    finished.as_ref().map_or(Ok(()), |own| room_for(&own.text, core))?;
    Ok(Offered { choice, finished, frames: core.frames_of(story, choice) })
}

#[inline(never)]
fn say(story: &Compiled, core: &Core, line: LineId) -> Result<Option<Box<Said>>, Box<Failure>> {
    let speaker = render(story, core, story[line].speaker)?.map(|speaker| speaker.text.as_str().into());
    let finished = render_line(story, core, line)?;
    let is_empty = finished.as_ref().is_some_and(|own| own.text.is_empty() && own.tags.is_empty());
    Ok((!is_empty).then(|| Box::new(Said { line: Some(line), speaker, finished })))
}

pub(crate) fn chance(story: &Compiled, core: &Core, draw: Draw) -> Result<Chance, Box<Failure>> {
    Ok(match draw {
        Draw::Odds(probability) => Chance::Odds(evaluate(story, core, probability)?.number()?),
        Draw::Among(list) => {
            let numbers: Vec<i64> =
                evaluate(story, core, list)?.list()?.members().iter().map(|item| item.number().into()).collect();
            if numbers.is_empty() { Chance::Integer(0, 0) } else { Chance::Among(numbers) }
        }
        Draw::Between(a, b) => between(&evaluate(story, core, a)?, &evaluate(story, core, b)?)?,
    })
}

fn favourites(story: &Compiled, core: &Core, ranks: &[ExprId]) -> Result<Chance, Box<Failure>> {
    let ranks = ranks.iter().map(|&rank| Ok(evaluate(story, core, rank)?.count()?));
    let ranks = ranks.collect::<Result<Vec<_>, Box<Failure>>>()?;
    let lowest = ranks.iter().min();
    Ok(Chance::Among((1..).zip(&ranks).filter(|&(_, rank)| Some(rank) == lowest).map(|(number, _)| number).collect()))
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
    if let Some(to) = call.unbound.filter(|_| answer.is_none()) {
        core.next = to;
    }
    match (call.result, answer) {
        (Some(variable), answer) => core.store.values[variable] = answer.unwrap_or_default(),
        (None, None) if call.unbound.is_none() => return Ok(Some(Stop::Unbound(at))),
        (None, _) => {}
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
