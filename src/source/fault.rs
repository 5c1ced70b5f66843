//! Diagnostics while they still point into the sources by span.

use serde::Serialize;

use super::Span;

/// Whether a fault stops the story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The story plays, but probably not as was meant.
    Warning,
    /// The story cannot be played, or cannot go on.
    Error,
}

/// Something wrong with a story. The message is a full sentence in the writer's words; the hint says what to type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub severity: Severity,
    pub code: &'static str,
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    /// The text that it keeps from being shown, and why, so that a check need not tell of that a second time.
    pub hides: Option<Box<(Span, String)>>,
}

impl Fault {
    pub const LOAD_ERROR: &str = "load-error";
    pub const LOAD_WARNING: &str = "load-warning";
    pub const BROKEN_LINK: &str = "broken-link";

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: Self::LOAD_ERROR,
            span,
            message: message.into(),
            hint: None,
            hides: None,
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, code: Self::LOAD_WARNING, ..Self::error(span, message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The reason ends the sentence "This is never shown: …".
    pub fn hides(self, span: Span, reason: impl Into<String>) -> Self {
        Self { hides: Some(Box::new((span, reason.into()))), ..self }
    }

    pub fn code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }
}
