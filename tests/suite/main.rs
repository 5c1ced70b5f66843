//! All integration tests, as one program so that they link once.

mod check;
mod embedding;
mod publish;
mod scenes;
mod stories;
mod support;
mod tagd;
mod terminal;
mod yack;
