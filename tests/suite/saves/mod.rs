//! Saves and undo, in every format.

mod edits;
mod fixtures;
mod model;
mod refusals;
mod round_trips;
