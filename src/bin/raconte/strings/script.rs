//! The recording script: a table that a spreadsheet opens as text.

use std::path::Path;

use csv::{QuoteStyle, Terminator, WriterBuilder};
use raconte::{Role, Translatable, printable};

use crate::output::{self, Kind};
use crate::report::Failure;

/// Without it, Excel reads the file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Writes the file, and gives its number of lines.
pub fn write(strings: &[Translatable], path: &Path) -> Result<usize, Failure> {
    let spoken = strings.iter().filter(|string| !matches!(string.role, Role::Keywords | Role::Stock));
    let rows = spoken.clone().map(|Translatable { id, speaker, text, place, .. }| {
        [id, speaker.as_deref().unwrap_or(""), text, &format!("{}:{}", place.file, place.line)].map(cell)
    });
    let mut bytes = Vec::from(BYTE_ORDER_MARK);
    let mut table =
        WriterBuilder::new().quote_style(QuoteStyle::Always).terminator(Terminator::CRLF).from_writer(&mut bytes);
    for row in [["id", "speaker", "text", "place"].map(cell)].into_iter().chain(rows) {
        table.write_record(row).expect("the rows are of one length, and memory takes any write");
    }
    drop(table);
    output::write(path, Kind::RecordingScript, bytes)?;
    Ok(spoken.count())
}

fn cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(FORMULA_SIGNS) { "'" } else { "" };
    [guard, &printable(text)].concat()
}
