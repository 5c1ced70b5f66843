//! All integration tests, as one program so that they link once.

mod asking;
mod check;
mod docs;
mod embedding;
mod findings;
mod fuzz;
mod intfic;
mod limits;
mod lsp;
mod map;
mod odd_files;
mod outputs;
mod project;
mod publish;
mod rules;
mod saves;
mod scenario;
mod scenes;
mod stories;
mod support;
mod tagd;
mod terminal;
mod translation;
mod typing;
mod yack;
mod yarn;
