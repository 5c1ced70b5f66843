//! The tagd format.

use super::Definition;
use crate::source::Fault;
use crate::story::Naming;

pub(super) static DEFINITION: Definition = Definition {
    name: "tagd",
    extensions: &["tagd", "heritage"],
    recognises: |_| true,
    naming: Naming { noun: "room", how_to_define: |name| format!("Define `{name}`."), canonical: |name| name },
    compile: |source, builder, _| builder.report(Fault::error(source.range(0, 0), "This format cannot be read yet.")),
};
