//! A name, as a world or its vocabulary writes it.

use crate::source::Span;

/// A name, an ID, a variable, a room's coordinates or a link, in NFC.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// As it is printed and typed.
    pub fn spoken(&self) -> String {
        self.text.replace('_', " ")
    }
}
