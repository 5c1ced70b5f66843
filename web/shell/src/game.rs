//! Each request, as a call of the library.

use raconte::{Begin, Playthrough, Story, Value};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::host;
use crate::json::{self, misuse};
use crate::open::Sources;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Open(Box<Sources>),
    Next,
    Choose(usize),
    Answer(String),
    Understands(String),
    OptionFor(String),
    Suggestions,
    Begin(Beginning),
    Call(String, Vec<Json>),
    Visits(String),
    Tags(String),
    Skip,
    StillWaiting,
    Bind(String),
    Script,
    Outcomes(Vec<String>),
    OutcomesUsed,
    Variable(String),
    Variables,
    Set(String, Json),
    Block,
    Blocks,
    Media,
    Stage,
    Recap,
    Notices,
    CanUndo,
    Undo,
    /// With a new seed, since the module has no chance of its own.
    Restart(String),
    Save,
    Restore(String),
    Kinship(String),
}

#[derive(Deserialize)]
pub struct Beginning {
    target: String,
    init: Option<bool>,
    marks: bool,
    actor: Option<String>,
    arguments: Vec<Json>,
}

pub fn serve(game: &mut Option<Playthrough>, request: Request) -> Result<Json, Json> {
    if let Request::Open(sources) = &request {
        *game = Some(sources.open()?);
    }
    let play = game.as_mut().ok_or_else(|| misuse("No story is open."))?;
    let story = play.story().clone();
    Ok(match request {
        Request::Open(_) => json::diagnostics(story.warnings()),
        Request::Next => json!(play.next_event().map_err(json::error)?),
        Request::Choose(index) => play.choose(index).map_err(json::error)?.into(),
        Request::Answer(typed) => match play.answer(&typed) {
            Err(raconte::Error::NotUnderstood) => false.into(),
            answered => answered.map(|()| true).map_err(json::error)?.into(),
        },
        Request::Understands(typed) => play.understands(&typed).into(),
        Request::OptionFor(typed) => play.option_for(&typed).into(),
        Request::Suggestions => json!(play.suggestions()),
        Request::Begin(beginning) => begin(play, &beginning)?.into(),
        Request::Call(name, arguments) => {
            let returned = play.call(&name, &values(&arguments, &story)?).map_err(json::error)?;
            json!({ "value": json::value(&returned.value), "text": returned.text })
        }
        Request::Visits(target) => play.visits(&target).into(),
        Request::Tags(target) => story.tags(&target).into(),
        Request::Skip => play.skip().into(),
        Request::StillWaiting => play.still_waiting().map_err(json::error)?.into(),
        Request::Bind(name) => {
            play.bind(&name, host::function(name.clone(), story));
            Json::Null
        }
        Request::Script => {
            play.set_scripting(host::Language(story));
            Json::Null
        }
        Request::Outcomes(outcomes) => {
            play.set_outcomes(outcomes.iter().map(|text| Value::from_setting(text)));
            Json::Null
        }
        Request::OutcomesUsed => {
            play.outcomes_used();
            Json::Null
        }
        Request::Variable(name) => json::value(&play.variable(&name)),
        Request::Variables => json::variables(play.variables()),
        Request::Set(name, value) => {
            play.set_variable(&name, json::to_value(&value, &story).map_err(misuse)?).map_err(json::error)?.into()
        }
        Request::Block => play.block().into(),
        Request::Blocks => story.blocks().collect(),
        Request::Media => {
            json!({ "pictures": story.pictures().collect::<Json>(), "sounds": story.sounds().collect::<Json>() })
        }
        Request::Stage => play.stage().map(|event| json!(event)).collect(),
        Request::Recap => play.recap().map(|event| json!(event)).collect(),
        Request::Notices => json::diagnostics(&play.take_notices()),
        Request::CanUndo => play.can_undo().into(),
        Request::Undo => play.undo().into(),
        Request::Restart(seed) => {
            play.restart_with_seed(seed.parse().map_err(misuse)?);
            Json::Null
        }
        Request::Save => play.save().into(),
        Request::Restore(save) => play.restore(&save).map_err(json::refusal)?.into(),
        Request::Kinship(save) => story.kinship(&save).into(),
    })
}

fn begin(play: &mut Playthrough, Beginning { target, init, marks, actor, arguments }: &Beginning) -> Result<(), Json> {
    let mut how = Begin::default().arguments(values(arguments, play.story())?);
    how = init.iter().copied().fold(how, Begin::init);
    how = actor.as_deref().into_iter().fold(how, Begin::actor);
    if *marks {
        how = how.keep_marks();
    }
    play.begin_with(target, how).map_err(json::error)
}

fn values(wires: &[Json], story: &Story) -> Result<Vec<Value>, Json> {
    wires.iter().map(|wire| json::to_value(wire, story).map_err(misuse)).collect()
}
