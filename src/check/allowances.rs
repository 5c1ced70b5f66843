//! Sets aside the findings that `raconte.toml` allows.

use super::report::{Finding, Report};
use crate::source::{Diagnostic, Fault};
use crate::story::{Allowance, Project};

const UNUSED: &str = "unused-allowance";

impl Report {
    /// Moves the findings that are allowed to [`Report::allowed`].
    pub(crate) fn allow(&mut self, project: &Project) {
        let is_allowed =
            |finding: &mut Finding| project.allowances.iter().any(|allowance| allowance.covers(&finding.diagnostic));
        self.allowed.extend(self.findings.extract_if(.., is_allowed));
    }

    /// The same for a check of the whole story, which also knows which allowances are no longer needed.
    pub(super) fn allow_and_review(&mut self, project: &Project) {
        self.allowed.extend(project.allowed_warnings.iter().cloned().map(Finding::new));
        self.allow(project);
        if !self.complete {
            return;
        }
        // Findings about saves come only from a check against an earlier release.
        let is_unused = |allowance: &&Allowance| {
            !allowance.code.starts_with("save-")
                && !self.allowed.iter().any(|found| allowance.covers(&found.diagnostic))
        };
        let unused: Vec<_> = project.allowances.iter().filter(is_unused).map(|each| unused(each, project)).collect();
        self.findings.extend(unused);
    }
}

fn unused(allowance: &Allowance, project: &Project) -> Finding {
    let place = allowance.at.as_deref().map(|at| format!(" at `{at}`")).unwrap_or_default();
    let message = format!("There is no `{}`{place} to allow.", &*allowance.code);
    let fault = Fault::warning(allowance.at.as_ref().unwrap_or(&allowance.code).span, message).code(UNUSED);
    let hint = "If that is mended, take this out. If it has moved, give its new place.";
    Finding::new(Diagnostic::placed(fault.hint(hint), &project.source))
}
