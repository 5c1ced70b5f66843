//! Lays a file out evenly. Only white space and the length of a label's rule change.

use super::parse::Parser;
use super::scan;
use super::syntax::{Action, Form, Item, Line, Statement, Text};
use crate::source::{Faults, Source};

const INDENT: &str = "    ";
/// Deeper lines are indented no further, or a file of nothing but `if` would grow with its square.
const DEEPEST_INDENT: usize = 16;

/// The tidied text of a file without syntax errors, with LF line ends.
pub(crate) fn tidy(source: &Source) -> String {
    let (mut parser, mut out) = (Parser::new(source), String::with_capacity(source.text.len()));
    let (mut depth, mut gap) = (0, false);
    // The end of the statement before, if only comments have come since. They belong to a label that follows them.
    let mut after_statement = None;
    while let Some(Line { item, comment }) = parser.next_line(&mut Faults::default()) {
        if matches!(item, Item::Blank) && comment.is_empty() {
            (gap, after_statement) = (!out.is_empty(), None);
            continue;
        }
        if std::mem::take(&mut gap) {
            out.push('\n');
        }
        let action = if let Item::Statement(statement) = &item { Some(statement.action) } else { None };
        depth -= usize::from(matches!(action, Some(Action::Else | Action::EndIf)));
        let indent = INDENT.repeat(depth.min(DEEPEST_INDENT));
        depth += usize::from(matches!(action, Some(Action::If | Action::Else)));

        let text = match &item {
            Item::Blank => String::new(),
            Item::Label { name, ruled } => {
                after_statement.take().into_iter().for_each(|end| out.insert(end, '\n'));
                if *ruled { format!("=== {name} ===") } else { format!(":{name}") }
            }
            Item::Statement(statement) => {
                let conditions = statement.conditions.iter().map(|condition| format!(" [{condition}]"));
                std::iter::once(spelt_as_written(source, statement, &indent)).chain(conditions).collect()
            }
        };
        let space = if text.is_empty() || comment.is_empty() { "" } else { "  " };
        out.extend([&indent, &text, space, comment, "\n"]);
        if let Some(action) = action {
            after_statement = (!matches!(action, Action::If | Action::Else)).then_some(out.len());
        }
    }
    out
}

fn spelt_as_written(source: &Source, statement: &Statement<'_>, indent: &str) -> String {
    let text = |text: Text<'_>| match text.form {
        Form::Bare => text.raw.to_owned(),
        Form::Text(id) => format!("TEXT({id},\"{}\")", text.raw),
        Form::Quoted | Form::Say(_) => text.to_string(),
    };
    match statement.action {
        Action::Say { actor, text: words, then: None } => format!("{actor}: {}", text(words)),
        Action::Say { actor, text: words, then: Some(target) } => format!("{actor}: {} -> {target}", text(words)),
        Action::Choice { slot, text: words, target } => format!("{slot} {} -> {target}", text(words)),
        Action::Parrot(_) | Action::AllowObjects(_) | Action::Pause(_) => {
            let (keyword, operand) = scan::name(statement.written);
            format!("{keyword} {}", operand.trim_start())
        }
        Action::Block(_) => moved(source, statement.written, indent),
        action => action.to_string(),
    }
}

/// A block whose later lines have moved as far as its first.
fn moved(source: &Source, block: &str, indent: &str) -> String {
    // The game's language may have strings that run over lines, as Squirrel's `@"…"` do.
    let unclosed = |(at, byte)| byte == b'"' && !scan::string(&block[at..]).closed;
    if scan::outside_strings(block, true).any(unclosed) {
        return block.to_owned();
    }
    let before = &source.text[..source.span(block).start as usize];
    let former = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
    let lines = block.lines().map(str::trim_end).enumerate().map(|(index, line)| match line.strip_prefix(former) {
        Some(rest) if index > 0 && !rest.is_empty() => [indent, rest].concat(),
        _ if index > 0 && !line.is_empty() && !former.is_empty() && former != indent => {
            [indent, line.trim_start()].concat()
        }
        _ => line.to_owned(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
