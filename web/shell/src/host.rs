//! The game's functions and its own language, which live in JavaScript.

use raconte::{Code, ScriptError, Scripting, Story, Value, Variables};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::json::{self, to_value};

#[derive(Deserialize)]
struct Answer {
    error: Option<String>,
    #[serde(default)]
    value: Json,
    /// The variables that a script has changed.
    #[serde(default)]
    set: Vec<(String, Json)>,
}

fn ask(question: &Json) -> Result<Answer, ScriptError> {
    let answer: Answer = serde_json::from_slice(&crate::ask_host(question.to_string()))
        .map_err(|_| "The game's answer is nested too deeply.")?;
    match answer.error {
        Some(message) => Err(message.into()),
        None => Ok(answer),
    }
}

pub fn function(name: String, story: Story) -> impl FnMut(&[Value]) -> Result<Value, ScriptError> {
    move |arguments| {
        let values: Json = arguments.iter().map(json::value).collect();
        Ok(to_value(&ask(&json!({ "name": name, "values": values }))?.value, &story)?)
    }
}

pub struct Language(pub Story);

impl Scripting for Language {
    fn run(&mut self, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, ScriptError> {
        let all = json::variables(variables.iter());
        let answer = ask(&json!({ "source": code.source(), "isStatement": code.is_statement(), "variables": all }))?;
        for (name, value) in &answer.set {
            variables.set(name, to_value(value, &self.0)?)?;
        }
        Ok(to_value(&answer.value, &self.0)?)
    }
}
