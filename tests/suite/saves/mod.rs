//! Saves and undo, in every format.

mod counts;
mod edits;
mod evidence;
mod fixtures;
mod flows;
mod model;
mod refusals;
mod releases;
mod revisions;
mod round_trips;
mod script;
mod walks;
