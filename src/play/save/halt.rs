//! Why a load cannot go on where the save was made.

use super::schema::{SavedCall, Site, Variables};
use crate::play::SaveError;
use crate::story::Kind;

pub(super) enum Halt<'a> {
    Refused(SaveError),
    /// There is no telling what has become of the site, which lay within these calls and had these locals.
    Lost {
        site: Site,
        calls: &'a [SavedCall<'a>],
        locals: Option<&'a Variables<'a>>,
    },
}

impl From<SaveError> for Halt<'_> {
    fn from(error: SaveError) -> Self {
        Halt::Refused(error)
    }
}

pub(super) fn expect(kind: Kind, allowed: &[Kind]) -> Result<(), SaveError> {
    if allowed.contains(&kind) { Ok(()) } else { Err(SaveError::Damaged("its place is of the wrong kind".into())) }
}
