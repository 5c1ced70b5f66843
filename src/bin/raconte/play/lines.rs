//! Standard input by the line: any bytes are read, in bounded memory, and a signal ends it.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver};

use super::interrupt;

/// In bytes. Nobody types more, so the rest of a longer line is dropped.
const LONGEST_LINE: u64 = 64 << 10;
/// A line that goes on for this many more bytes is taken to be endless.
const MOST_DROPPED: u64 = 256 << 20;

pub struct Lines(BufReader<Incoming>);

impl Lines {
    pub fn new() -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        // A blocked read cannot be called off, so it happens on a thread that can be left behind.
        let reader = move || {
            loop {
                let mut chunk = vec![0; 8 << 10];
                let read = io::stdin().read(&mut chunk).map(|length| chunk[..length].to_vec());
                let is_last =
                    read.as_ref().map_or_else(|error| error.kind() != io::ErrorKind::Interrupted, Vec::is_empty);
                if sender.send(read).is_err() || is_last {
                    return;
                }
            }
        };
        std::thread::spawn(reader);
        Self(BufReader::new(Incoming { chunks, chunk: Cursor::default() }))
    }

    /// Whether [`Lines::next`] is sure not to wait.
    pub fn has_one_ready(&self) -> bool {
        self.0.buffer().contains(&b'\n')
    }

    /// The next line, trimmed.
    pub fn next(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        (&mut self.0).take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        let is_cut = line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n");
        if is_cut && (&mut self.0).take(MOST_DROPPED).skip_until(b'\n')? as u64 == MOST_DROPPED {
            return Err(io::Error::other("a line of the input does not end"));
        }
        let text = String::from_utf8_lossy(&line);
        Ok((!line.is_empty() && !interrupt::has_come()).then(|| text.trim_start_matches('\u{feff}').trim().to_owned()))
    }
}

struct Incoming {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() {
            self.chunk = Cursor::new(interrupt::wait_for(&self.chunks).transpose()?.unwrap_or_default());
        }
        self.chunk.read(buffer)
    }
}
