//! Explores every way to play a story, and says only what it has proved.

mod analysis;
mod survey;
mod symbolic;
