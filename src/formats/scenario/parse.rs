//! Reads a scenario's lines. Every `&str` of the result is a slice of the source.

use crate::source::{Fault, Faults, Source};

pub(super) enum Statement<'a> {
    Text(&'a str),
    Label(&'a str),
    Jump(List<'a>),
    /// The options, and the jump that belongs to them.
    Menu(List<'a>, List<'a>),
}

pub(super) struct List<'a> {
    pub line: &'a str,
    pub items: Vec<&'a str>,
}

pub(super) fn parse<'a>(source: &'a Source, faults: &mut Faults) -> Vec<Statement<'a>> {
    let mut statements = Vec::new();
    let mut options: Option<List<'a>> = None;
    for whole in source.text.lines() {
        let (text, line) = (whole.strip_prefix([' ', '\u{a0}']).map(str::trim_end), whole.trim_end());
        // White space at a line's end makes no difference, so it may also stand between options and their jump.
        if line.is_empty() && (text.is_none() || options.is_some()) {
            continue;
        }
        let jump = line.strip_prefix("->").filter(|_| !line.ends_with(':'));
        if let Some(options) = options.take_if(|_| jump.is_none()) {
            faults.push(without_jump(source, &options));
        }
        if let Some(text) = text {
            statements.push(Statement::Text(text));
        } else if let Some(name) = line.strip_suffix(':') {
            statements.push(Statement::Label(name.trim()));
        } else if let Some(names) = jump {
            let jump = list(source, line, names, faults);
            faults_of_jump(source, options.as_ref(), &jump).into_iter().for_each(|fault| faults.push(fault));
            statements.push(match options.take() {
                Some(options) => Statement::Menu(options, jump),
                None => Statement::Jump(jump),
            });
        } else if line.contains(',') {
            options = Some(list(source, line, line, faults));
        } else {
            faults.push(unknown_line(source, line));
        }
    }
    options.iter().for_each(|options| faults.push(without_jump(source, options)));
    if source.text.trim().is_empty() {
        let fault = Fault::error(source.range(0, 0), "This file is empty.");
        faults.push(fault.hint("Write a line that starts with a space, such as ` You wake up.`"));
    }
    statements
}

fn list<'a>(source: &Source, line: &'a str, text: &'a str, faults: &mut Faults) -> List<'a> {
    let mut items: Vec<&str> = text.split(',').map(str::trim).collect();
    items.pop_if(|last| last.is_empty());
    if let Some(empty) = items.iter().find(|item| item.is_empty()) {
        let fault = Fault::error(source.span(empty), "Unknown line: this list has nothing before one of its commas.");
        faults.push(fault.hint("Take out the extra comma, or write a word before it."));
    }
    items.retain(|item| !item.is_empty());
    List { line, items }
}

fn unknown_line(source: &Source, line: &str) -> Fault {
    let hint = match line.chars().next() {
        Some('\t') => "Text starts with a space. This line starts with a tab.",
        Some('\u{3000}') => "Text starts with a plain space. Put one before this line's full-width space.",
        _ if line.starts_with(":-") => "An intfic block starts with `:- `, with a space before its name.",
        _ => "Text starts with a space, a label ends in `:`, a jump starts with `->`, and options have a comma.",
    };
    Fault::error(source.span(line), "Unknown line: this is no text, label, jump or list of options.").hint(hint)
}

fn without_jump(source: &Source, options: &List<'_>) -> Fault {
    Fault::error(source.span(options.line), "Label shortage: these options have no jump right after them.")
        .hint("Write `->` and a label for each option on the next line. If this is text, start it with a space.")
}

fn faults_of_jump(source: &Source, options: Option<&List<'_>>, jump: &List<'_>) -> Option<Fault> {
    let (span, names) = (source.span(jump.line), jump.items.len());
    let count = options.map_or(0, |options| options.items.len());
    if names == 0 {
        Some(Fault::error(span, "Label shortage: this jump names no label.").hint("Write a label's name after `->`."))
    } else if let Some(unserved) = options.and_then(|options| options.items.get(names)) {
        let fault = Fault::error(span, format!("Label shortage: this jump has no label for the option `{unserved}`."));
        Some(fault.hint(format!("Name {count} labels, one for each option, and one more for any other answer.")))
    } else if names == count {
        let fault = Fault::warning(span, "This jump has no extra label, for an answer that is none of the options.");
        Some(fault.hint("Add one more name at its end. Without it, the player is simply asked again."))
    } else {
        let unused = jump.items.get(count + 1)?;
        let why = if count == 0 {
            "Without options, a jump takes its first name."
        } else {
            "Only one name past the options is used."
        };
        Some(Fault::warning(source.span(unused), format!("The jump to `{unused}` can never be taken.")).hint(why))
    }
}
