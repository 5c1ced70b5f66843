//! The text that Lua is given. It means what the writer's does, and its lines are those of the file.

use std::borrow::Cow;

use foldhash::HashSet;

use super::Code;
use super::tokens::{is_keyword, is_name};
use crate::source::names::nfc;

impl<'c> Code<'c> {
    /// The code from the first of these tokens to the last, each on its line of the file, which XML's comments and
    /// references may have upset. No-break spaces between tokens become spaces, and variables' names are put in NFC.
    pub(super) fn lay_out(&self, tokens: &[&'c str]) -> Cow<'c, str> {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return "".into() };
        let offset = |token: &str| self.within.offset_of(token);
        let line = |token: &str| self.source.line_at(self.within.place(offset(token))).0 as usize;
        let (written, guarded) = (&self.within.text[offset(first)..offset(last) + last.len()], constant_keys(tokens));
        let keeps_lines = matches!(self.within.text, Cow::Borrowed(_)) || !self.has_lines;
        if written.is_ascii() && keeps_lines && guarded.is_empty() {
            return written.into();
        }
        let (mut code, mut reached, mut end) = (String::new(), line(first), offset(first));
        for (index, &token) in tokens.iter().enumerate() {
            let breaks = line(token).saturating_sub(reached);
            code.push_str(&if breaks == 0 && offset(token) > end { " ".to_owned() } else { "\n".repeat(breaks) });
            code.push_str(&match token {
                "[" if guarded.contains(&index) => "[0 == 0 and (".into(),
                "]" if guarded.contains(&index) => ")]".into(),
                _ if tokens[..index].ends_with(&["userdata", "["]) => nfc(token),
                _ => token.into(),
            });
            (reached, end) = (reached + breaks + token.matches('\n').count(), offset(token) + token.len());
        }
        code.into()
    }
}

/// The brackets around each key that may be a constant of 2^32 or more. The interpreter's compiler would cut such a
/// key to 32 bits, so it must be kept from seeing that it is constant.
fn constant_keys(tokens: &[&str]) -> HashSet<usize> {
    let declared = tokens.windows(3).filter(|three| three[1..] == ["<", "const"]);
    let constants: HashSet<_> = declared.map(|three| three[0]).collect();
    let (mut found, mut open, mut last_variable) = (HashSet::default(), Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        match *token {
            "[" => open.push(at),
            "]" => {
                let may_be_large = |&start: &usize| match tokens[start + 1..at] {
                    [] => false,
                    [only] => constants.contains(only) || (only.len() > 9 && only.as_bytes()[0].is_ascii_digit()),
                    _ => last_variable < start,
                };
                found.extend(open.pop().filter(may_be_large).into_iter().flat_map(|start| [start, at]));
            }
            name if is_name(name) && !is_keyword(name) && !constants.contains(name) => last_variable = at,
            _ => {}
        }
    }
    found
}
