//! Events as JSON, for `raconte play --json` and the web page. `docs/playing.md` lists the shapes.

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::event::{Cue, Event, Input, Line};
use crate::story::{Colour, Markup, Side, Value};

/// An object with a `type`, the event's own fields, and `plain`, which is what `Display` gives.
impl Serialize for Event<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (kind, mut fields) = match *self {
            Event::Line(said) => ("line", line(said)),
            Event::Heading(heading) => {
                let mut fields = line(heading.line);
                fields["seconds"] = heading.timeout.as_secs_f64().into();
                fields["picture"] = heading.picture.into();
                ("heading", fields)
            }
            Event::Background(picture) => ("background", json!({ "picture": picture })),
            Event::Thumbnail(Side::Left, picture) => ("thumbnail", json!({ "side": "left", "picture": picture })),
            Event::Thumbnail(Side::Right, picture) => ("thumbnail", json!({ "side": "right", "picture": picture })),
            Event::Music(sound) => ("music", json!({ "sound": sound })),
            Event::Sound(sound) => ("sound", json!({ "sound": sound })),
            Event::Cue(Cue::Pause(time)) => ("pause", json!({ "seconds": time.as_secs_f64() })),
            Event::Cue(Cue::WaitFor(actor)) => ("cue", json!({ "cue": "waitfor", "actor": actor })),
            Event::Cue(Cue::WaitWhile(code)) => ("cue", json!({ "cue": "waitwhile", "code": code })),
            Event::Cue(Cue::ShutUp) => ("cue", json!({ "cue": "shutup" })),
            Event::Cue(Cue::AllowObjects(allowed)) => ("cue", json!({ "cue": "allowobjects", "allowed": allowed })),
            Event::Call(code) => ("call", json!({ "code": code })),
            Event::Command(text) => ("command", json!({ "text": text })),
            Event::Options(options) => {
                let unavailable = options.unavailable().map(|(position, option)| {
                    let mut fields = line(option);
                    fields["position"] = position.into();
                    fields
                });
                let options: Json = options.iter().map(line).collect();
                ("options", json!({ "options": options, "unavailable": unavailable.collect::<Json>() }))
            }
            Event::Input(input) => ("input", json!({ "command": input == Input::Command })),
            Event::End => ("end", json!({})),
        };
        fields["type"] = kind.into();
        fields["plain"] = self.to_string().into();
        fields.serialize(serializer)
    }
}

fn line(line: Line<'_>) -> Json {
    let style = line.style();
    let runs = line.emphasised().into_iter().map(|(text, tint, emphasis)| {
        let mut run = json!(emphasis);
        run["text"] = text.into();
        run["colour"] = json!(tint.map(colour));
        run
    });
    json!({
        "text": line.text(),
        "speaker": line.speaker(),
        "name": line.speaker_name(),
        "runs": runs.collect::<Json>(),
        "markup": line.markup().iter().map(|markup| marked(line.text(), markup)).collect::<Json>(),
        "question": style.question,
        "cut": style.cut,
        "tags": line.tags(),
        "id": line.id(),
        "format": line.format(),
        "place": line.place().map(|place| place.to_string()),
    })
}

/// Its range counts UTF-16 units, as JavaScript's and C#'s strings do.
fn marked(text: &str, Markup { name, range, properties }: &Markup) -> Json {
    let units = |bytes: usize| text.get(..bytes).unwrap_or(text).encode_utf16().count();
    let property = |(name, value): &(String, Value)| {
        let value = match *value {
            Value::Bool(flag) => flag.into(),
            Value::Integer(n) => n.into(),
            Value::Float(x) => x.into(),
            Value::Null | Value::String(_) | Value::Table(_) | Value::List(_) | Value::Target(_) => {
                value.to_string().into()
            }
        };
        (name.clone(), value)
    };
    let properties: serde_json::Map<String, Json> = properties.iter().map(property).collect();
    json!({ "name": name, "start": units(range.start), "end": units(range.end), "properties": properties })
}

fn colour(colour: Colour) -> Json {
    match colour {
        Colour::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}").into(),
        Colour::Blue | Colour::Cyan | Colour::Green | Colour::Purple | Colour::Red | Colour::Yellow => json!(colour),
    }
}
