//! `raconte fmt`: tidies yack files in place, and leaves alone any that it cannot read.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use raconte::{Format, printable};

use crate::files::read_text;
use crate::output::{self, Kind};
use crate::report::{Failure, Outcome};

/// Tidy yack files
///
/// Evens out spacing, indents `if` blocks and puts a blank line before each label. Comments, the dialect, line ends
/// and the encoding are kept. A file with a syntax error is reported and left as it is.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte fmt --check dialogs/*.yack")]
pub struct Args {
    /// Change nothing, but list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    /// The files to tidy
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let mut status = ExitCode::SUCCESS;
    for path in &args.files {
        match tidy(path, args.check) {
            Ok(false) => {}
            Ok(true) => {
                if args.check {
                    status = ExitCode::FAILURE;
                }
                let verdict = if args.check { "Not tidy" } else { "Tidied" };
                // The other files are still to be done if nobody reads this.
                let _ = writeln!(std::io::stdout(), "{verdict}: {}", printable(&path.display().to_string()));
            }
            Err(failure) => status = failure.report(),
        }
    }
    Ok(status)
}

/// Whether the file was untidy.
fn tidy(path: &Path, only_check: bool) -> Result<bool, Failure> {
    let name = path.display().to_string();
    if path.is_dir() {
        let hint = format!("Name the files in it: `raconte fmt {}`.", path.join("*.yack").display());
        return Err(Failure::new(format!("`{name}` is a folder."), hint));
    }
    // This refuses what is no text. Only the bytes tell the encoding and the line ends.
    let text = read_text(path)?;
    if let Some(other) = Format::of(&name, &text).filter(|format| format.name() != "yack") {
        let message = format!("`{name}` is in the {} format, and I can only tidy yack.", other.name());
        return Err(Failure::new(message, "Name files that end in `.yack`."));
    }
    let before = std::fs::read(path).map_err(|error| Failure::file("read", path, &error))?;
    let encoding = Encoding::for_bom(&before).map_or(UTF_8, |(encoding, _)| encoding);
    let tidied = raconte::yack::tidy(&name, &encoding.decode_without_bom_handling(&before).0)?;
    let after: Vec<u8> = match encoding {
        _ if encoding == UTF_16LE => tidied.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => tidied.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => tidied.into_bytes(),
    };
    if after != before && !only_check {
        output::write(path, Kind::Revision, &after)?;
    }
    Ok(after != before)
}
