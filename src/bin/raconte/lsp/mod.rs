//! `raconte lsp`: a language server over standard input and output. No message, however wrong, ends it but `exit`.

mod client;
mod requests;
mod server;
mod uri;
mod wire;

use std::process::ExitCode;
use std::sync::mpsc;
use std::{io, thread};

use self::server::{Event, Server};
use crate::report::Outcome;

/// Serve an editor
///
/// Speaks the Language Server Protocol over standard input and output, for every format. The editor starts it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte lsp")]
pub struct Args {
    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Outcome {
    let (sender, events) = mpsc::channel();
    let mut server = Server::new(sender.clone());
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(message)) = wire::read(&mut input) {
            _ = sender.send(Event::Message(message));
        }
        _ = sender.send(Event::Closed);
    });
    while let Ok(first) = events.recv() {
        // Keystrokes that came while the story was being compiled are compiled together.
        for event in std::iter::once(first).chain(events.try_iter()) {
            if let Some(status) = server.handle(event)? {
                return Ok(status);
            }
        }
        server.publish()?;
    }
    Ok(ExitCode::FAILURE)
}
