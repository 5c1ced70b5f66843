//! The error of compiling: all that was found, with at least one error among it.

use std::fmt;

use super::{Diagnostic, Severity};

/// Why a story cannot be played. `Display` draws its errors.
#[derive(Clone, PartialEq, Eq)]
pub struct CompileError(pub(crate) Vec<Diagnostic>);

impl CompileError {
    pub(crate) fn of((message, hint): (String, String)) -> Self {
        Self(vec![Diagnostic::new(Severity::Error, message).with_hint(hint)])
    }

    /// All that was found, warnings included, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.0.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        f.write_str(&errors.map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, because this is what `unwrap` and a `main` that returns it print.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for CompileError {}
