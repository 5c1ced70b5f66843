//! `NAME=VALUE`, as a player or tester types it.

use std::str::FromStr;

use super::Value;

/// A variable and the value that it starts with, or a call and the value that it is pinned to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// A variable's name, or a call such as `has("key")`.
    pub name: String,
    /// Its value.
    pub value: Value,
}

/// Splits at the first `=` outside parentheses and strings, and reads the rest with [`Value::from_setting`].
impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut depth, mut quoted, mut escaped) = (0, false, false);
        let split = text.split_once(|c| {
            match c {
                _ if escaped => escaped = false,
                '\\' if quoted => escaped = true,
                '"' => quoted = !quoted,
                '(' if !quoted => depth += 1,
                ')' if !quoted => depth -= 1,
                _ => return c == '=' && !quoted && depth == 0,
            }
            false
        });
        match split.map(|(name, value)| (name.trim(), value)) {
            Some((name, value)) if !name.is_empty() => {
                Ok(Self { name: name.into(), value: Value::from_setting(value) })
            }
            _ => Err("write it as NAME=VALUE, for example coins=3".to_owned()),
        }
    }
}

impl Value {
    /// `true`, `false`, `yes` or `no` in any letter case, `null`, a number, a `"quoted"` string, or else the text itself.
    pub fn from_setting(text: &str) -> Value {
        let word = text.trim();
        match word.to_ascii_lowercase().as_str() {
            "true" | "yes" => return true.into(),
            "false" | "no" => return false.into(),
            _ if word == "null" => return Value::Null,
            _ => {}
        }
        if let Some(inner) = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return serde_json::from_str::<String>(word).unwrap_or_else(|_| inner.to_owned()).into();
        }
        let float = || word.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float);
        word.parse().ok().map(Value::Integer).or_else(float).unwrap_or_else(|| text.into())
    }

    /// The text that [`Value::from_setting`] reads as this value. A table, a list or a target has none.
    pub fn to_setting(&self) -> Option<String> {
        match self {
            Value::Float(x) => Some(format!("{x:?}")),
            Value::String(text) => serde_json::to_string(text).ok(),
            Value::Table(_) | Value::List(_) | Value::Target(_) => None,
            Value::Null | Value::Bool(_) | Value::Integer(_) => Some(self.to_string()),
        }
    }
}
