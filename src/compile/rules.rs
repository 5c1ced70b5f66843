//! Gives each rule a source of its own, and has it lowered in the main file's language.

use std::sync::Arc;

use crate::formats::{Format, Loader};
use crate::source::{Diagnostic, FileId, Severity, Source};
use crate::story::{Builder, Entry, Project, Rule};

/// How messages name the source of the rule with this index.
fn name(index: usize) -> String {
    format!("<rule {}>", index + 1)
}

/// Call it once the main file is loaded, and before that is compiled.
pub(super) fn load(rules: &[Entry], builder: &mut Builder) {
    let mut sources = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let id = FileId(builder.story.sources.0.len() as u32);
        let (source, fault) = Source::new(id, name(index), name(index), rule.text.replace('\n', " ").into_bytes());
        sources.push(Arc::new(source));
        builder.story.sources.0.extend(sources.last().cloned());
        fault.into_iter().for_each(|fault| builder.report(fault));
    }
    if !sources.is_empty() {
        builder.watch(sources);
    }
}

/// Lowers those that the main file's format has not lowered together with the story.
pub(super) fn lower(Format(format): Format, builder: &mut Builder, loader: &Loader<'_>) {
    // A name may be missing only because its line could not be read.
    if builder.faults.has_errors() {
        return;
    }
    for source in builder.waiting_rules() {
        builder.begin_rule();
        let is_broken = (format.rule)(&source, builder, loader);
        builder.end_rule(is_broken);
    }
}

/// Makes each fault within a rule an error, since a rule with a slip in it would be proved for no good reason.
/// Those of the project file's rules are moved there.
pub(super) fn blame(rules: &[Entry], project: &Project, diagnostics: &mut [Diagnostic]) {
    for (index, rule) in rules.iter().enumerate() {
        let is_within = |found: &&mut Diagnostic| found.place.as_ref().is_some_and(|place| place.file == name(index));
        for found in diagnostics.iter_mut().filter(is_within) {
            if rule.span != Default::default() {
                *found = project.error(rule, &*found.message, found.hint.clone().unwrap_or_default());
            }
            (found.code, found.severity) = (Rule::BAD, Severity::Error);
        }
    }
}
