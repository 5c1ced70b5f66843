//! The search on sets of states.

use super::survey::{Budget, Question, Survey};

/// `None` if the story needs what only the explicit search can do.
pub(super) fn search(_: &Question<'_>, _: &mut dyn Budget) -> Option<Survey> {
    None
}
