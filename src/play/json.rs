//! Events as JSON, for `raconte play --json` and the web page. `docs/playing.md` lists the shapes.

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::event::{Cue, Event, Input, Line};
use crate::story::{Colour, Side};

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
    let runs = line.runs().map(|(text, tint)| json!({ "text": text, "colour": tint.map(colour) }));
    json!({
        "text": line.text(),
        "speaker": line.speaker(),
        "runs": runs.collect::<Json>(),
        "question": style.question,
        "cut": style.cut,
        "tags": line.tags(),
        "id": line.id(),
        "format": line.format(),
        "place": line.place().map(|place| place.to_string()),
    })
}

fn colour(colour: Colour) -> Json {
    match colour {
        Colour::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}").into(),
        named => json!(named),
    }
}
