//! What a game does in mid-play, scripted, so that a playthrough can be repeated without the game.

use std::fmt;
use std::str::FromStr;

use crate::story::{Setting, Value};

/// Something that a game does, and when. It is written as a walkthrough's `--game` takes it:
///
/// | Form | Meaning |
/// | --- | --- |
/// | `2:door=true` | sets `door` at the game's second call, wait or new conversation; with 0, before play |
/// | `2:return 5` | the second is a call, which the game answers with 5 in place of its fallback |
/// | `2:skip` | skips ahead at the second event at which it could |
#[derive(Clone, Debug, PartialEq)]
pub struct GameAct {
    pub(crate) when: u64,
    pub(crate) deed: Deed,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deed {
    Sets(String, Value),
    Answers(Value),
    Skips,
}

impl FromStr for GameAct {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORMS: &str = "write it as N:NAME=VALUE, 'N:return VALUE' or N:skip, for example 2:door=true";
        let (when, deed) = text.split_once(':').ok_or(FORMS)?;
        let deed = match deed.strip_prefix("return ") {
            Some(answer) => Deed::Answers(Value::from_setting(answer)),
            None if deed.trim() == "skip" => Deed::Skips,
            None => deed.parse().map(|Setting { name, value }| Deed::Sets(name, value)).or(Err(FORMS))?,
        };
        Ok(Self { when: when.trim().parse().or(Err(FORMS))?, deed })
    }
}

impl fmt::Display for GameAct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelt = |value: &Value| value.to_setting().unwrap_or_default();
        match &self.deed {
            Deed::Sets(name, value) => write!(f, "{}:{name}={}", self.when, spelt(value)),
            Deed::Answers(value) => write!(f, "{}:return {}", self.when, spelt(value)),
            Deed::Skips => write!(f, "{}:skip", self.when),
        }
    }
}

/// The acts that are scripted, and how far play has come.
#[derive(Default)]
pub(super) struct Acts {
    pub all: Vec<GameAct>,
    /// How often the game has had control, and how often it could have skipped.
    pub handovers: u64,
    pub skips: u64,
    /// Whether to skip before the next event.
    pub is_skipping: bool,
}

impl Acts {
    pub fn at(&self, when: u64) -> impl Iterator<Item = &Deed> {
        self.all.iter().filter(move |act| act.when == when).map(|act| &act.deed)
    }

    /// What the game answers the call that is being made with.
    pub fn answer(&self) -> Option<Value> {
        self.at(self.handovers + 1)
            .find_map(|deed| if let Deed::Answers(value) = deed { Some(value.clone()) } else { None })
    }
}
