//! What a block's tokens show of the variables and functions that it uses.

use foldhash::HashMap;

use super::tokens::{is_keyword, is_name, plain_string};
use crate::source::names::nfc;
use crate::story::Access;

/// The name in the `userdata.name` or `userdata["name"]` that starts the tokens, and how many tokens that is.
pub(super) fn variable<'c>(tokens: &[&'c str]) -> Option<(&'c str, usize)> {
    match *tokens {
        ["userdata", ".", name, ..] if is_name(name) && !is_keyword(name) => Some((name, 3)),
        // The engine's own variables start with `#`, and it keeps all names in NFC.
        ["userdata", "[", key, "]", ..] => {
            plain_string(key).filter(|name| !name.starts_with('#') && nfc(name) == *name).map(|name| (name, 4))
        }
        _ => None,
    }
}

/// The variables that the code names, in order; and whether those are all that it can reach.
pub(super) fn variables<'c>(tokens: &[&'c str]) -> (Vec<(&'c str, Access)>, bool) {
    let (mut named, mut are_all) = (Vec::new(), true);
    // Going backwards, this is where the targets of the nearest assignment start.
    let mut targets = None;
    for (at, token) in tokens.iter().enumerate().rev() {
        let is_field = at > 0 && matches!(tokens[at - 1], "." | ":");
        if is_field || !matches!(*token, "userdata" | "_G" | "_ENV") {
            continue;
        }
        let Some((name, length)) = variable(&tokens[at..]) else {
            are_all = false;
            continue;
        };
        let is_target = match tokens.get(at + length) {
            Some(&"=") => true,
            Some(&",") => targets == Some(at + length + 1),
            _ => false,
        };
        targets = is_target.then_some(at);
        let is_defined = at > 0 && tokens[at - 1] == "function";
        named.push((name, if is_target || is_defined { Access::Write } else { Access::Read }));
    }
    named.reverse();
    (named, are_all)
}

/// The names of the functions that are defined, and named nowhere else.
pub(super) fn never_called<'c>(tokens: &[&'c str]) -> Vec<&'c str> {
    if !tokens.contains(&"function") {
        return Vec::new();
    }
    let mut counts = HashMap::<&str, usize>::default();
    for token in tokens {
        *counts.entry(plain_string(token).unwrap_or(token)).or_default() += 1;
    }
    let defined = (0..tokens.len()).filter_map(|at| match tokens[at..] {
        [name, "=", "function", ..] => Some(name),
        // In `function a.b:c()`, the last name is the function's.
        ["function", ref path @ ..] => {
            let is_part = |token: &&&str| (is_name(token) && !is_keyword(token)) || matches!(**token, "." | ":");
            path.iter().take_while(is_part).last().copied()
        }
        _ => None,
    });
    // Lua itself calls a metamethod.
    defined.filter(|name| is_name(name) && !name.starts_with("__") && counts[name] == 1).collect()
}
