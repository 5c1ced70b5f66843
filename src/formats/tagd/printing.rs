//! The printing rules: how values are written, and how an expanded text is tidied.

use super::syntax::{is_space, is_space_or_break};
use crate::source::prose::INDENT;
use crate::story::{Finished, Trouble, Value, Wording};

/// Left where a template yields nothing, to tell its line from a blank one. No source can hold this character.
pub(super) const NOTHING: char = '\0';

pub(super) enum Printing {
    Whole,
    /// A THEN or an ELSE, which is tidied only as a part of its text.
    Branch,
}

impl Wording for Printing {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        match value.as_str() {
            Some("") => text.push(NOTHING),
            Some(words) => text.push_str(words),
            None => text.push_str(&value.count()?.to_string()),
        }
        Ok(())
    }

    fn finish(&self, text: String) -> Finished {
        let text = match self {
            Printing::Whole => tidy(&text),
            Printing::Branch => text,
        };
        Finished { text, ..Finished::default() }
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c == NOTHING || is_space_or_break(c))
}

pub(super) fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    let mut after_blank = false;
    for line in text.split('\n') {
        let is_layout = |c| c == NOTHING || is_space(c);
        let words = line.trim_end_matches(is_layout).trim_start_matches(|c| is_layout(c) && c != INDENT);
        if words.is_empty() {
            after_blank |= !line.contains(NOTHING);
            continue;
        }
        if !tidied.is_empty() {
            tidied.push_str(if after_blank { "\n\n" } else { "\n" });
        }
        after_blank = false;
        for c in words.chars() {
            match c {
                NOTHING => {}
                ' ' | '\t' if tidied.ends_with(' ') => {}
                '\t' => tidied.push(' '),
                _ => tidied.push(c),
            }
        }
    }
    tidied
}
