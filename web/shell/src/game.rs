//! Each request, as a call of the library.

use std::collections::BTreeMap;

use raconte::{Begin, Compiler, Format, Playthrough, Setting, Value};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::json::{self, misuse};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Open(Box<Sources>),
    Next,
    Choose(usize),
    Answer(String),
    Understands(String),
    Suggestions,
    Begin {
        target: String,
        init: Option<bool>,
        marks: bool,
    },
    Variables,
    Set(String),
    Block,
    Recap,
    Notices,
    Undo,
    /// With a new seed, since the module has no chance of its own.
    Restart(String),
    Save,
    Restore(String),
}

/// Seeds and values are text, because JavaScript would round a large integer and take `1.0` for `1`.
#[derive(Deserialize)]
pub struct Sources {
    files: BTreeMap<String, String>,
    main: String,
    seed: String,
    format: Option<String>,
    start: Option<String>,
    actor: Option<String>,
    strings: Option<String>,
    set: Option<Vec<String>>,
    outcomes: Option<Vec<String>>,
    translation: Option<Translation>,
}

#[derive(Deserialize)]
struct Translation {
    name: String,
    text: String,
}

pub struct Game {
    play: Playthrough,
}

pub fn serve(game: &mut Option<Game>, request: Request) -> Result<Json, Json> {
    if let Request::Open(sources) = &request {
        *game = Some(Game::open(sources)?);
    }
    let Game { play } = game.as_mut().ok_or_else(|| misuse("No story is open."))?;
    Ok(match request {
        Request::Open(_) => json::diagnostics(play.story().warnings()),
        Request::Next => json!(play.next_event().map_err(json::error)?),
        Request::Choose(index) => play.choose(index).map_err(json::error)?.into(),
        Request::Answer(typed) => match play.answer(&typed) {
            Err(raconte::Error::NotUnderstood) => false.into(),
            answered => answered.map(|()| true).map_err(json::error)?.into(),
        },
        Request::Understands(typed) => play.understands(&typed).into(),
        Request::Suggestions => json!(play.suggestions()),
        Request::Begin { target, init, marks } => {
            let how = init.into_iter().fold(Begin::default(), Begin::init);
            play.begin_with(&target, if marks { how.keep_marks() } else { how }).map_err(json::error)?.into()
        }
        Request::Variables => play.variables().map(|(name, value)| (name, json::value(value))).collect(),
        Request::Set(setting) => {
            let Setting { name, value, .. } = setting.parse().map_err(misuse)?;
            play.set_variable(&name, value).map_err(json::error)?.into()
        }
        Request::Block => play.block().into(),
        Request::Recap => play.recap().map(|event| json!(event)).collect(),
        Request::Notices => json::diagnostics(&play.take_notices()),
        Request::Undo => play.undo().into(),
        Request::Restart(seed) => {
            let fresh = Playthrough::with_seed(play.story(), seed.parse().map_err(misuse)?);
            play.restore(&fresh.save()).map_err(json::refusal)?.into()
        }
        Request::Save => play.save().into(),
        Request::Restore(save) => play.restore(&save).map_err(json::refusal)?.into(),
    })
}

impl Game {
    fn open(sources: &Sources) -> Result<Game, Json> {
        let format: Option<Format> = sources.format.as_deref().map(str::parse).transpose().map_err(misuse)?;
        let mut compiler = Compiler::new(&sources.files).file(&sources.main);
        compiler = format.into_iter().fold(compiler, Compiler::format);
        compiler = sources.start.as_deref().into_iter().fold(compiler, Compiler::start);
        compiler = sources.actor.as_deref().into_iter().fold(compiler, Compiler::actor);
        compiler = sources.strings.as_deref().into_iter().fold(compiler, Compiler::text_table);
        compiler = sources.translation.iter().fold(compiler, |compiler, po| compiler.translation(&po.name, &po.text));
        for setting in sources.set.iter().flatten() {
            let Setting { name, value, .. } = setting.parse().map_err(misuse)?;
            compiler = compiler.set(&name, value);
        }
        let story = compiler.compile().map_err(|error| json::failure("compile", &error, error.diagnostics()))?;
        let mut play = Playthrough::with_seed(&story, sources.seed.parse().map_err(misuse)?);
        play.set_outcomes(sources.outcomes.iter().flatten().map(|outcome| Value::from_setting(outcome)));
        Ok(Game { play })
    }
}
