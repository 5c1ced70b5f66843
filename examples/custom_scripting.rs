//! Plugs in a language of the game's own: here, one with the words `set`, `add` and `more`.

use std::error::Error;

use raconte::{Code, Event, Playthrough, ScriptError, Scripting, Story, Value, Variables};

/// None of this code is in the built-in language, so all of it goes to the `Scripting`.
const TOLL: &str = r#"
:start
!set coins 2
!add coins 3
guard: "You may pass." [more coins 4]
guard: "And your horse too." [more coins 9]
"#;

struct Words;

impl Scripting for Words {
    fn run(&mut self, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, ScriptError> {
        let [verb, name, amount] = code.source().split_whitespace().collect::<Vec<_>>()[..] else {
            return Err("Write a verb, a variable and a number.".into());
        };
        let amount: i64 = amount.parse().map_err(|_| format!("`{amount}` is no number."))?;
        let now = variables.get(name).as_integer().ok_or_else(|| format!("`{name}` is no counter."))?;
        match verb {
            "set" => variables.set(name, amount)?,
            "add" => variables.set(name, now.saturating_add(amount))?,
            "more" => return Ok((now > amount).into()),
            _ => return Err(format!("I don't know how to `{verb}`.").into()),
        }
        Ok(Value::Null)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut play = Playthrough::new(&Story::from_sources([("toll.yack", TOLL)])?);
    play.set_scripting(Words);
    while let Event::Line(line) = play.next_event()? {
        println!("{}", line.text());
    }
    println!("coins = {}", play.variable("coins"));
    Ok(())
}
