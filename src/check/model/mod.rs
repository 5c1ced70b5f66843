//! A story as a transition system: what every search takes a state and a move to be.

mod commands;
mod fold;
mod outcomes;

pub(super) use self::commands::Repertoire;
pub(super) use self::fold::Fold;
pub(super) use self::outcomes::Outcomes;
