//! How a text is written out: its values as Lua writes them, and its emphasis as ranges.

use crate::story::{Finished, Markup, Trouble, Value, Wording, emphasised};

/// Stands for a `<` in a value, so that a player's name cannot be taken for a tag. XML allows no such character.
const LESS_THAN: &str = "\u{ffff}";

/// For a text in which `<b>` and its like stand, as translators see it.
pub(super) struct Emphasised;

impl Wording for Emphasised {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        let mut written = String::new();
        AsLuaWrites.write(value, &mut written)?;
        text.push_str(&written.replace('<', LESS_THAN));
        Ok(())
    }

    fn finish(&self, tagged: String) -> Finished {
        let mut finished = Finished::default();
        // For each name, its latest range.
        let mut latest = [None::<usize>; 4];
        for (part, emphasis) in emphasised(&tagged, &[], true) {
            let start = finished.text.len();
            finished.text.push_str(&part.replace(LESS_THAN, "<"));
            let end = finished.text.len();
            let kinds =
                [("b", emphasis.bold), ("i", emphasis.italic), ("u", emphasis.underlined), ("s", emphasis.struck)];
            for ((name, holds), latest) in kinds.into_iter().zip(&mut latest) {
                match *latest {
                    _ if !holds => *latest = None,
                    Some(index) => finished.markup[index].range.end = end,
                    None => {
                        *latest = Some(finished.markup.len());
                        finished.markup.push(Markup { name: name.into(), range: start..end, properties: Vec::new() });
                    }
                }
            }
        }
        finished
    }
}

/// Writes values as Lua's `tostring` does.
pub(super) struct AsLuaWrites;

impl Wording for AsLuaWrites {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        match value {
            Value::Null => text.push_str("nil"),
            Value::Float(x) => text.push_str(&float(*x)),
            Value::String(string) => text.push_str(string),
            Value::Table(_) => return Err(Trouble::Unfit(value.clone(), "text or a number")),
            Value::Bool(_) | Value::Integer(_) | Value::List(_) | Value::Target(_) => text.push_str(&value.to_string()),
        }
        Ok(())
    }
}

/// C's `%.14g`, with `.0` after what would look like an integer.
fn float(x: f64) -> String {
    let scientific = format!("{x:.13e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-4..14).contains(&exponent) {
        return format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let plain = format!("{x:.*}", (13 - exponent) as usize);
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    format!("{whole}.{:0<1}", fraction.trim_end_matches('0'))
}
