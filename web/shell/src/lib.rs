//! The engine behind four exports and one import. One instance of the module plays one story.
//!
//! The host writes a JSON request at [`request`], runs [`call`], and reads [`reply_length`] bytes of JSON at [`reply`].
//! In the midst of that, the story may [`ask`] the host, with the two buffers in each other's parts.
//! Only `web/raconte.js` speaks this protocol, and it may change with any release.

mod game;
mod host;
mod json;
mod open;

use std::cell::RefCell;

use raconte::Playthrough;
use serde_json::json;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static REPLY: RefCell<String> = const { RefCell::new(String::new()) };
    static GAME: RefCell<Option<Playthrough>> = const { RefCell::new(None) };
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Has the host read the reply, and write its answer as a request.
    safe fn ask();
}

fn ask_host(question: String) -> Vec<u8> {
    REPLY.set(question);
    ask();
    REPLY.take();
    REQUEST.take()
}

/// Makes room for a request of this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn request(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Carries out the request. After a trap, the reply is the panic's message, or empty.
#[unsafe(no_mangle)]
pub extern "C" fn call() {
    REPLY.take();
    std::panic::set_hook(Box::new(|panic| REPLY.set(panic.to_string())));
    let outcome = match serde_json::from_slice(&REQUEST.take()) {
        Ok(request) => GAME.with_borrow_mut(|game| game::serve(game, request)),
        Err(error) => Err(json::misuse(format!("An argument is missing, or of the wrong type ({error})."))),
    };
    REPLY.set(outcome.map_or_else(|error| json!({ "error": error }), |value| json!({ "value": value })).to_string());
}

/// Where the reply is.
#[unsafe(no_mangle)]
pub extern "C" fn reply() -> *const u8 {
    REPLY.with_borrow(|reply| reply.as_ptr())
}

/// The reply's length in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reply_length() -> usize {
    REPLY.with_borrow(String::len)
}
