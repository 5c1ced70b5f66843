//! `raconte serve`: the story's page on this computer alone, kept up to date as its files are saved.

mod draft;
mod http;
mod review;
mod watch;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::time::Duration;

use crate::export::pack::PageArgs;
use crate::report::{Failure, Outcome};
use draft::Desk;
use watch::Watch;

/// The browser keeps saves port by port, so the first free one from here on is taken, not any.
const USUAL_PORT: u16 = 8717;
const PORTS_TRIED: u16 = 20;

/// Preview a story in the browser while you write it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte serve story.intfic")]
pub struct Args {
    /// The port on 127.0.0.1, or 0 for any [default: 8717, or the next that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(Args { port, page }: Args) -> Outcome {
    let mut desk = Desk::new(page)?;
    let listener = listen(port)?;
    let mut watch = Watch::new()?;
    // Watching comes first, so that no save falls between reading a file and watching it.
    watch.follow(desk.folder(), desk.files())?;
    desk.revise();
    let drafts = desk.subscribe();
    std::thread::spawn(move || keep_up(desk, watch));
    writeln!(
        io::stdout(),
        "Open http://{}/ to play. The page follows each save; Ctrl-C stops.",
        listener.local_addr()?
    )?;
    http::serve(listener, drafts)?;
    Ok(ExitCode::SUCCESS)
}

fn keep_up(mut desk: Desk, mut watch: Watch) {
    loop {
        // The last version may have named new files, and the change may have made new folders.
        let _ = watch.follow(desk.folder(), desk.files());
        watch.wait_for_change();
        // Version control may take the whole folder away for a while.
        while watch.follow(desk.folder(), desk.files()).is_err() {
            desk.revise();
            std::thread::sleep(Duration::from_secs(1));
        }
        desk.revise();
    }
}

fn listen(port: Option<u16>) -> Result<TcpListener, Failure> {
    let ports = port.map_or(USUAL_PORT..=USUAL_PORT + PORTS_TRIED, |port| port..=port);
    let addresses: Vec<_> = ports.map(|port| (Ipv4Addr::LOCALHOST, port).into()).collect();
    TcpListener::bind(addresses.as_slice()).map_err(|error| {
        let port = port.unwrap_or(USUAL_PORT);
        Failure::new(format!("I can't listen on port {port}: {error}."), "Choose another with `--port`, or 0 for any.")
    })
}
