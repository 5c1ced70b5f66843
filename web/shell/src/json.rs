//! The library's types in the shapes that `web/raconte.js` documents.

use std::collections::BTreeMap;
use std::fmt::Display;

use raconte::{Colour, Cue, Diagnostic, Error, Event, Input, Line, SaveError, Side, TableKey, Value};
use serde_json::{Value as Json, json};

/// The name of each file's format.
pub type Formats = BTreeMap<String, &'static str>;

pub fn event(event: Event<'_>, formats: &Formats) -> Json {
    let (kind, mut fields) = match event {
        Event::Line(said) => ("line", line(said, formats)),
        Event::Heading(heading) => {
            let mut fields = line(heading.line, formats);
            fields["seconds"] = heading.timeout.as_secs_f64().into();
            fields["picture"] = heading.picture.into();
            ("heading", fields)
        }
        Event::Background(picture) => ("background", json!({ "picture": picture })),
        Event::Thumbnail(side, picture) => {
            ("thumbnail", json!({ "side": if side == Side::Left { "left" } else { "right" }, "picture": picture }))
        }
        Event::Cue(Cue::Pause(time)) => ("pause", json!({ "seconds": time.as_secs_f64() })),
        Event::Call(code) => ("call", json!({ "code": code })),
        Event::Options(options) => {
            ("options", json!({ "options": options.iter().map(|option| line(option, formats)).collect::<Json>() }))
        }
        Event::Input(input) => ("input", json!({ "command": input == Input::Command })),
        Event::End => ("end", json!({})),
        _ => ("cue", json!({})),
    };
    fields["type"] = kind.into();
    fields["plain"] = event.to_string().into();
    fields
}

fn line(line: Line<'_>, formats: &Formats) -> Json {
    let (place, style) = (line.place(), line.style());
    let runs = line.runs().map(|(text, tint)| json!({ "text": text, "colour": tint.map(colour) }));
    json!({
        "text": line.text(),
        "speaker": line.speaker(),
        "runs": runs.collect::<Json>(),
        "question": style.question,
        "cut": style.cut,
        "tags": line.tags(),
        "id": line.id(),
        "format": place.as_ref().and_then(|place| formats.get(&place.file)),
        "place": place.as_ref().map(ToString::to_string),
    })
}

fn colour(colour: Colour) -> Json {
    match colour {
        Colour::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}").into(),
        named => json!(named),
    }
}

/// It recurses no deeper than the library lets tables nest.
pub fn value(held: &Value) -> Json {
    match held {
        Value::Bool(flag) => (*flag).into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => (**text).into(),
        Value::Table(table) => (table.iter())
            .map(|(key, inner)| match key {
                TableKey::Integer(index) => (index.to_string(), value(inner)),
                TableKey::String(name) => (name.to_string(), value(inner)),
            })
            .collect(),
        _ => Json::Null,
    }
}

pub fn diagnostics(diagnostics: &[Diagnostic]) -> Json {
    json!(diagnostics)
}

pub fn failure(kind: &str, message: &dyn Display, found: &[Diagnostic]) -> Json {
    json!({ "kind": kind, "message": message.to_string(), "diagnostics": diagnostics(found) })
}

pub fn error(error: Error) -> Json {
    match &error {
        Error::Story(diagnostic) => failure("story", &error, std::slice::from_ref(diagnostic)),
        _ => misuse(error),
    }
}

pub fn refusal(error: SaveError) -> Json {
    failure("save", &error, &[])
}

pub fn misuse(message: impl Display) -> Json {
    failure("misuse", &message, &[])
}
