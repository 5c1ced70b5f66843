//! A rule, which is a Lua expression.

use std::sync::Arc;

use super::tokens::{is_keyword, is_name, plain_string, tokens};
use super::{Code, uses};
use crate::formats::Loader;
use crate::formats::scenes::excerpt::Excerpt;
use crate::formats::scenes::syntax::Tag;
use crate::source::{Fault, FileId, Source};
use crate::story::{Builder, ExprId, Op, Scope};

/// The globals that a condition has a use for. Any other is nil, and would make a rule hold for no good reason.
const GLOBALS: [&str; 8] = ["userdata", "math", "string", "table", "utf8", "type", "tonumber", "tostring"];
const NEED_NUMBERS: [&str; 10] = ["<", "<=", ">", ">=", "+", "-", "*", "/", "//", "%"];

/// Each `at("TARGET")` becomes a variable. A number that the story has yet to set counts as 0, where Lua would fail.
pub(in crate::formats::scenes) fn rule(source: &Source, builder: &mut Builder, _: &Loader<'_>) -> ExprId {
    let (written, mut code, mut at) = (tokens(&source.text), Vec::<String>::new(), 0);
    while let Some(&token) = written.get(at) {
        let before = at.checked_sub(1).map(|before| written[before]);
        let needs_a_number = |token: Option<&str>| token.is_some_and(|token| NEED_NUMBERS.contains(&token));
        let (text, length) = if let ["at", "(", target, ")", ..] = written[at..]
            && let Some(target) = plain_string(target)
        {
            let (is_there, name) =
                (builder.at_target(target, source.span(target)), format!("_at_{}_{at}", source.id.0));
            let answer = builder.intern_variable(&name, Scope::Story);
            builder.emit(Op::Set(answer, is_there));
            (format!("userdata.{name}"), 4)
        } else if let Some((_, length)) = uses::variable(&written[at..]) {
            let (variable, after) = (written[at..at + length].concat(), written.get(at + length).copied());
            let is_whole = !matches!(after, Some("." | "[" | ":" | "(")) && before != Some("#");
            let is_a_number = is_whole && (needs_a_number(before) || needs_a_number(after));
            (if is_a_number { format!("({variable} or 0)") } else { variable }, length)
        } else if is_name(token)
            && !is_keyword(token)
            && !GLOBALS.contains(&token)
            && !matches!(before, Some("." | ":"))
        {
            let fault = Fault::error(source.span(token), format!("`{token}` is no variable of the story."));
            builder.report(
                fault.hint(format!("The story's variables are fields of `userdata`: write `userdata.{token}`.")),
            );
            return builder.constant(false);
        } else {
            (token.to_owned(), 1)
        };
        code.push(text);
        at += length;
    }

    let id = FileId(builder.story.sources.0.len() as u32);
    let rewritten = Arc::new(Source::new(id, source.name.clone(), source.shown.clone(), code.join(" ").into_bytes()).0);
    builder.story.sources.0.push(rewritten.clone());
    let (text, tag) = (Excerpt::plain(&rewritten), Tag(rewritten.range(0, rewritten.text.len())));
    Code::new(&rewritten, tag, &text, &text.text).condition(builder)
}
