//! From a state to a save.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::schema::{At, Json, Rank, Save, SavedLine, SavedOption, VERSION};
use super::{place, things};
use crate::machine::{Offered, Random};
use crate::play::input::Answer;
use crate::play::state::{Moment, State};
use crate::source::FileId;
use crate::story::{Addr, BlockId, Compiled, Op, Scope, Value};

pub(in crate::play) fn write(story: &Compiled, state: &State) -> String {
    let State { core, .. } = state;
    let (mut variables, mut internal) = (BTreeMap::new(), BTreeMap::new());
    for (variable, value) in story.variables.0.iter().zip(&core.store.values.0) {
        // Left out, a variable would load with its starting value.
        let matters = *value != Value::Null || variable.initial != Value::Null;
        match variable.scope {
            Scope::Story if matters => _ = variables.insert(Cow::from(&*variable.name), Json(value.clone())),
            Scope::Hidden | Scope::Local if *value != variable.initial => {
                _ = internal.insert(Cow::from(&variable.name[1..]), Json(value.clone()))
            }
            Scope::Story | Scope::Hidden | Scope::Local | Scope::Temporary => {}
        }
    }
    variables.extend(core.store.others.iter().map(|(name, value)| (Cow::from(&**name), Json(value.clone()))));
    let going_on = state.moment != Moment::Ended;
    let save = Save {
        version: VERSION,
        story: (&*story.sources[FileId(0)].name).into(),
        sample: (&story.keys().sample).into(),
        language: story.language.as_deref().map(Cow::from),
        at: at(story, state),
        calls: core.calls.iter().filter(|_| going_on).map(|&call| place::name(story, call)).collect(),
        skips_to: core.skips_to.filter(|_| going_on).map(|block| story.block_path(block)),
        variables,
        internal,
        things: things::name(story, core),
        stage: state.stage.clone(),
        music: state.music.clone(),
        random: format!("{:x}", state.random.0).into(),
        last_command: state.last_command.as_deref().map(Cow::from),
        recap: recap(story, state),
    };
    let mut json = Vec::with_capacity(2048);
    serde_json::to_writer(&mut json, &save).expect("a save has only string keys, and memory takes any write");
    String::from_utf8(json).expect("JSON is UTF-8")
}

/// A save at the block's first menu, or at its start if it has none: for importing another program's save.
pub(crate) fn at_prompt<'a>(
    story: &Compiled,
    block: BlockId,
    variables: impl Iterator<Item = (&'a str, Value)>,
) -> String {
    let mut state = State::new(story, Random::unpredictable());
    variables.for_each(|(name, value)| state.core.store.set(story, name, value));
    let menu = story.ops.within(story.ops_of(block)).find(|(_, op)| matches!(op, Op::Ask(_)));
    state.moment = menu.map_or(Moment::Starting(block), |(addr, _)| Moment::Collecting(addr));
    write(story, &state)
}

fn at<'a>(story: &'a Compiled, state: &'a State) -> At<'a> {
    let next = state.core.next;
    let prompt = |answer: Option<String>| At::Prompt {
        point: place::name(story, next),
        options: options(story, next, &state.core.pending),
        answer,
    };
    match &state.moment {
        Moment::Entering(block) => At::Entering(story.block_path(*block)),
        Moment::Starting(block) => At::Starting(story.block_path(*block)),
        Moment::Collecting(menu) => At::Prompt { point: place::name(story, *menu), options: Vec::new(), answer: None },
        Moment::AfterEvent => At::After(place::name(story, Addr(next.0 - 1))),
        Moment::Asking => prompt(None),
        Moment::Answered(Answer::Pick(index)) => prompt(Some((index + 1).to_string())),
        Moment::Answered(Answer::Typed(text, _) | Answer::Other(text, _)) => prompt(Some(text.to_string())),
        Moment::Ended => At::End,
    }
}

fn options<'a>(story: &'a Compiled, prompt: Addr, pending: &'a [Offered]) -> Vec<SavedOption<'a>> {
    let Op::Ask(menu) = story[prompt] else { return Vec::new() };
    let choices = place::Choices::of(story, &story[menu]);
    pending.iter().map(|offered| option(story, &choices, offered)).collect()
}

fn option<'a>(story: &'a Compiled, choices: &place::Choices<'a>, offered: &'a Offered) -> SavedOption<'a> {
    let choice = &story[offered.choice];
    let (hash, leads_to) = (story.keys().lines[choice.line].hash, &story[choice.leads_to]);
    let equal = choices.equal(hash, leads_to);
    let among_equals = Rank(equal.binary_search(&offered.choice).unwrap_or(0), equal.len());
    let tags = offered.finished.as_ref().map_or(&[][..], |finished| &finished.tags).into();
    SavedOption { text: offered.text(story).into(), tags, leads_to: leads_to.into(), hash, among_equals }
}

fn recap<'a>(story: &'a Compiled, state: &'a State) -> Vec<SavedLine<'a>> {
    let mut latest = None;
    let lines = state.recap.iter().map(|said| {
        let block = said.line.map(|line| story.block_of_line(line));
        SavedLine {
            speaker: said.view(story).speaker().map(Cow::from),
            text: said.view(story).text().into(),
            block: block
                .filter(|_| std::mem::replace(&mut latest, block) != block)
                .map(|block| story.block_path(block)),
            hash: said.line.map_or(0, |line| story.keys().lines[line].hash),
        }
    });
    lines.collect()
}
