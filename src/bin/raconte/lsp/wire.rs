//! Messages as bytes. After a malformed one, reading finds the start of the next, which `lsp_server`'s cannot.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// In bytes: room for the largest story file, escaped.
const LONGEST_MESSAGE: u64 = 512 << 20;

/// The next message, or the response that says what is wrong with it. `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, Value>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_MESSAGE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a malformed message may stand before the header, on the same line.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok().filter(|&length| length <= LONGEST_MESSAGE);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(parse(&body)));
        }
    }
}

fn parse(body: &[u8]) -> Result<Message, Value> {
    serde_json::from_slice(body).map_err(|error| {
        let value: Option<Value> = serde_json::from_slice(body).ok();
        let code = if value.is_some() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
        let id = value.as_ref().and_then(|value| value.get("id"));
        json!({ "id": id, "error": { "code": code as i32, "message": format!("This is no message: {error}.") } })
    })
}

/// `message` is an object.
pub fn write(mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let (body, mut output) = (message.to_string(), io::stdout().lock());
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
