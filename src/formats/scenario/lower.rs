//! From a scenario's statements to instructions.

use foldhash::HashSet;

use super::parse::{List, Statement};
use crate::formats::link;
use crate::source::{Fault, Source};
use crate::story::{Addr, BlockKind, Builder, Choice, Matching, Menu, Op, StyleId};

pub(super) fn lower(source: &Source, statements: &[Statement<'_>], builder: &mut Builder) {
    // A label may look like a file's name, and then the label is meant.
    let labels = statements
        .iter()
        .filter_map(|statement| if let Statement::Label(name) = statement { Some(*name) } else { None });
    let dotted: HashSet<&str> = labels.filter(|name| name.contains('.')).collect();
    let targets = |builder: &mut Builder, jump: &List<'_>| -> Vec<Addr> {
        let target = |name: &&str| match dotted.contains(name) {
            true => builder.link(name, source.span(name)),
            false => link(source, builder, name),
        };
        jump.items.iter().map(target).collect()
    };

    if !matches!(statements.first(), Some(Statement::Label(_))) {
        builder.block("", source.range(0, 0), BlockKind::Passage);
    }
    for statement in statements {
        match statement {
            Statement::Text(text) => {
                builder.at = source.span(text);
                let line = builder.line(text, StyleId::default());
                builder.emit(Op::Say(line));
            }
            Statement::Label(name) => label(source, builder, name),
            Statement::Jump(jump) => {
                builder.at = source.span(jump.line);
                targets(builder, jump).into_iter().take(1).for_each(|to| builder.emit(Op::Jump(to)));
            }
            Statement::Menu(options, jump) => {
                let targets = targets(builder, jump);
                menu(source, builder, options, jump, &targets);
            }
        }
    }
    builder.emit(Op::End);
}

fn label(source: &Source, builder: &mut Builder, name: &str) {
    let block = builder.block(name, source.span(name), BlockKind::Passage);
    if let Err(first) = builder.name_block(name, block) {
        let line = builder.line_number(builder.story[first].span);
        let fault = Fault::warning(source.span(name), format!("The label `{name}` is already defined on line {line}."));
        let fault = fault.hides(source.span(name), format!("line {line} has a label of the same name"));
        builder.report(fault.hint("Jumps go to the first one. Give this one another name."));
    }
}

fn menu(source: &Source, builder: &mut Builder, options: &List<'_>, jump: &List<'_>, targets: &[Addr]) {
    let (collect, first) = (builder.here(), builder.story.choices.next_id());
    for ((word, name), &target) in options.items.iter().zip(&jump.items).zip(targets) {
        builder.at = source.span(word);
        let choice = Choice {
            line: builder.line(word, StyleId::default()),
            target,
            leads_to: builder.str(name),
            ..Choice::default()
        };
        let choice = builder.story.choices.push(choice);
        builder.emit(Op::Offer(choice));
    }
    builder.at = source.span(options.line);
    let menu = builder.story.menus.push(Menu {
        choices: first..builder.story.choices.next_id(),
        is_open: false,
        matching: Matching::WholeText,
        otherwise: targets.get(options.items.len()).copied(),
        collect,
        span: builder.at.to(source.span(jump.line)),
    });
    builder.emit(Op::Ask(menu));
}
