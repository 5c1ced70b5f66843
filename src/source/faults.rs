//! Gathers faults, and turns them into diagnostics.

use super::{Diagnostic, Fault, Severity, Sources};

/// Past this many of one kind, faults are only counted: nobody reads more, and each costs a search for a near name.
const MOST_OF_A_KIND: usize = 100;

/// The faults of one run, with a flood cut short.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    kept: Vec<Fault>,
    kinds: Vec<Kind>,
}

#[derive(Debug)]
struct Kind {
    code: &'static str,
    severity: Severity,
    count: usize,
}

impl Faults {
    pub fn push(&mut self, fault: Fault) {
        let known = self.kinds.iter().position(|kind| kind.code == fault.code);
        let index = known.unwrap_or_else(|| {
            self.kinds.push(Kind { code: fault.code, severity: fault.severity, count: 0 });
            self.kinds.len() - 1
        });
        self.kinds[index].count += 1;
        if self.kinds[index].count <= MOST_OF_A_KIND {
            self.kept.push(fault);
        }
    }

    pub fn append(&mut self, other: Faults) {
        other.kept.into_iter().for_each(|fault| self.push(fault));
        for cut in other.kinds.iter().filter(|kind| kind.count > MOST_OF_A_KIND) {
            self.kinds
                .iter_mut()
                .filter(|kind| kind.code == cut.code)
                .for_each(|kind| kind.count += cut.count - MOST_OF_A_KIND);
        }
    }

    /// Whether more faults with this code would only be counted, so that a costly hint may be skipped.
    pub fn is_full_of(&self, code: &str) -> bool {
        self.kinds.iter().any(|kind| kind.code == code && kind.count >= MOST_OF_A_KIND)
    }

    pub fn has_errors(&self) -> bool {
        self.kinds.iter().any(|kind| kind.severity == Severity::Error)
    }

    /// In the order of the source, and then a line for each kind that was cut short.
    pub fn into_diagnostics(mut self, sources: &Sources) -> Vec<Diagnostic> {
        self.kept.sort_by_key(|fault| (fault.span.file, fault.span.start));
        self.kept.dedup();
        let cut = self.kinds.iter().filter(|kind| kind.count > MOST_OF_A_KIND).map(|kind| {
            let what = match kind.severity {
                Severity::Error => "errors",
                Severity::Warning if kind.code == Fault::BROKEN_LINK => "broken links",
                Severity::Warning => "warnings",
            };
            let message = format!("{} more {what} are not shown.", kind.count - MOST_OF_A_KIND);
            Diagnostic { code: kind.code, ..Diagnostic::new(kind.severity, message) }
                .with_hint("Mend the ones above, and try again.")
        });
        self.kept.into_iter().map(|fault| Diagnostic::placed(fault, sources)).chain(cut).collect()
    }
}
