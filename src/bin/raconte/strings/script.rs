//! The recording script: a table that a spreadsheet opens as text.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use foldhash::HashMap;
use raconte::{Translatable, printable};

/// Without it, Excel reads the file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// `changed` has what each line that has changed was, by its id. The column for that is there only if any has.
pub fn table(lines: &[Translatable], changed: &HashMap<&str, String>) -> Vec<u8> {
    let rows = lines.iter().map(|Translatable { id, speaker, text, place, .. }| {
        let was = changed.get(&**id).map(|was| format!("was: {was}")).unwrap_or_default();
        [id, speaker.as_deref().unwrap_or(""), text, &format!("{}:{}", place.file, place.line), &was].map(cell)
    });
    let columns = if changed.is_empty() { 4 } else { 5 };
    let mut bytes = Vec::from(BYTE_ORDER_MARK);
    let mut table =
        WriterBuilder::new().quote_style(QuoteStyle::Always).terminator(Terminator::CRLF).from_writer(&mut bytes);
    for row in [["id", "speaker", "text", "place", "changed"].map(cell)].into_iter().chain(rows) {
        table.write_record(&row[..columns]).expect("the rows are of one length, and memory takes any write");
    }
    drop(table);
    bytes
}

fn cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(FORMULA_SIGNS) { "'" } else { "" };
    [guard, &printable(text)].concat()
}
