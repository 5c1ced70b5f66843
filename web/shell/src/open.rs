//! Compiles a story from the `Sources` of `web/raconte.js`, and starts it.

use std::collections::BTreeMap;

use raconte::{Compiler, Format, Playthrough, Project, Setting, Value};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::json::{self, misuse};

/// Seeds and values are text, because JavaScript would round a large integer and take `1.0` for `1`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sources {
    files: BTreeMap<String, String>,
    main: String,
    roots: Option<Vec<String>>,
    seed: String,
    format: Option<String>,
    start: Option<String>,
    actor: Option<String>,
    strings: Option<String>,
    set: Option<Vec<String>>,
    outcomes: Option<Vec<String>>,
    translation: Option<Translation>,
    host_runs_all_code: Option<bool>,
}

#[derive(Deserialize)]
struct Translation {
    name: String,
    text: String,
}

impl Sources {
    pub fn open(&self) -> Result<Playthrough, Json> {
        let format: Option<Format> = self.format.as_deref().map(str::parse).transpose().map_err(misuse)?;
        let mut compiler = Compiler::new(&self.files).file(&self.main);
        compiler = self.roots().into_iter().fold(compiler, Compiler::file);
        compiler = format.into_iter().fold(compiler, Compiler::format);
        compiler = self.start.as_deref().into_iter().fold(compiler, Compiler::start);
        compiler = self.actor.as_deref().into_iter().fold(compiler, Compiler::actor);
        compiler = self.strings.as_deref().into_iter().fold(compiler, Compiler::text_table);
        compiler = self.translation.iter().fold(compiler, |compiler, po| compiler.translation(&po.name, &po.text));
        if self.host_runs_all_code == Some(true) {
            compiler = compiler.host_runs_all_code();
        }
        for setting in self.set.iter().flatten() {
            let Setting { name, value, .. } = setting.parse().map_err(misuse)?;
            compiler = compiler.set(&name, value);
        }
        let story = compiler.compile().map_err(|error| json::failure("compile", &error, error.diagnostics()))?;
        let mut play = Playthrough::with_seed(&story, self.seed.parse().map_err(misuse)?);
        play.set_outcomes(self.outcomes.iter().flatten().map(|outcome| Value::from_setting(outcome)));
        Ok(play)
    }

    fn roots(&self) -> Vec<&str> {
        if let Some(roots) = &self.roots {
            return roots.iter().map(String::as_str).collect();
        }
        if self.files.contains_key(Project::FILE) {
            return Vec::new();
        }
        let stories = self.files.iter().filter(|(name, text)| Format::of(name, text).is_some());
        stories.map(|(name, _)| name.as_str()).filter(|name| self.strings.as_deref() != Some(name)).collect()
    }
}
