//! What the compiler and the checker find, placed for an editor.

use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashSet;
use gen_lsp_types::{self as lsp, DiagnosticSeverity};

use super::{Analysis, Range};
use crate::check::{Checker, Walkthrough};
use crate::source::{Diagnostic, FileId, Severity};
use crate::story::Story;

/// The editor and the writer's other programs need the rest.
const CHECKER_MEMORY: usize = 512 << 20;
/// A longer way to a finding is shown by its last steps.
const MOST_STEPS: usize = 12;

/// A file, and what the editor is to show in it. The hint is a line of the message.
pub type Problem = (PathBuf, lsp::Diagnostic);

impl Analysis {
    /// What compiling has found.
    pub fn problems(&self) -> Vec<Problem> {
        self.story.warnings.iter().map(|diagnostic| self.problem(diagnostic, None)).collect()
    }

    /// What the checker finds besides, within the time and for as long as `may_go_on` holds.
    pub fn check(&self, time: Duration, may_go_on: impl Fn() -> bool) -> Vec<Problem> {
        if self.story.has_errors() {
            return Vec::new();
        }
        let story = Story { compiled: self.story.clone() };
        let checker = Checker::new(&story).time_limit(time).memory_limit(CHECKER_MEMORY).on_progress(|_| may_go_on());
        let Ok(report) = checker.check() else { return Vec::new() };
        let known: HashSet<_> = story.warnings().iter().map(|known| (&known.place, &known.message)).collect();
        let is_new = |it: &Diagnostic| !known.contains(&(&it.place, &it.message));
        let findings = report.findings.iter().filter(|finding| is_new(&finding.diagnostic));
        findings.map(|finding| self.problem(&finding.diagnostic, finding.walkthrough.as_ref())).collect()
    }

    fn problem(&self, diagnostic: &Diagnostic, walkthrough: Option<&Walkthrough>) -> Problem {
        let placed = diagnostic.place.as_ref().and_then(|place| {
            let file = *self.files.get(&self.folder.join(&place.file))?;
            let ruler = self.ruler(file);
            let (start, end) = (ruler.place(place.line, place.column), ruler.place(place.end_line, place.end_column));
            Some((file, Range { start, end }))
        });
        let (file, range) = placed.unwrap_or((FileId(0), Range::default()));
        let mut message = diagnostic.hint.iter().fold(diagnostic.message.clone(), |text, hint| text + "\n" + hint);
        message.extend(walkthrough.and_then(way_there));
        let severity = if diagnostic.code == "incomplete" {
            message = "The check was cut short.\nRun `raconte check` to cover the whole story.".into();
            DiagnosticSeverity::Information
        } else if diagnostic.severity == Severity::Error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        };
        let shown = lsp::Diagnostic {
            range,
            severity: Some(severity),
            code: Some(diagnostic.code.into()),
            source: Some("raconte".into()),
            message: message.into(),
            ..Default::default()
        };
        (self.path(file), shown)
    }
}

fn way_there(Walkthrough { steps, .. }: &Walkthrough) -> Option<String> {
    let left_out = steps.len().saturating_sub(MOST_STEPS);
    let lead = if left_out > 0 { "… > " } else { "" };
    (!steps.is_empty()).then(|| format!("\nTo get there: {lead}{}", steps[left_out..].join(" > ")))
}
