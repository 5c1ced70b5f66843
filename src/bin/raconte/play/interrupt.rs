//! Turns a signal to stop into the end of the input, so that play saves and tidies up as it does for `/quit`.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// How long a wait may go on after a signal.
pub const LATENCY: Duration = Duration::from_millis(100);
/// Play that has not stopped by then is stuck, such as on a pipe that nobody reads.
const GRACE: Duration = Duration::from_secs(5);
/// What shells report for a program that Ctrl-C has ended.
const STATUS: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);

pub fn catch() {
    // With this signal caught, a write past the limit on file size fails like any other, and does not end the game.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    // If this fails, a signal ends the program in the ordinary way.
    let _ = ctrlc::set_handler(|| {
        HAS_COME.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        let _ = crossterm::terminal::disable_raw_mode();
        std::process::exit(STATUS.into());
    });
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}

pub fn exit_code() -> Option<ExitCode> {
    has_come().then(|| STATUS.into())
}

/// The next message, or `None` if a signal comes first or the sender is gone.
pub fn wait_for<T>(messages: &Receiver<T>) -> Option<T> {
    while !has_come() {
        match messages.recv_timeout(LATENCY) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
    }
    None
}
