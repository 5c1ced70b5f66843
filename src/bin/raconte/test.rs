//! `raconte test`: replays transcripts, and shows or mends those that differ.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use raconte::transcript::Transcript;
use raconte::{Format, printable};
use similar::{ChangeTag, TextDiff};

use crate::files::{folder_of, has_extension, read_text};
use crate::output::{self, Kind};
use crate::play::{Words, replay};
use crate::report::{Failure, Outcome};
use crate::story_args::language_flags;

/// After a story has taken another branch, the rest of a diff tells nothing new.
const MOST_DIFF_LINES: usize = 60;
/// Past this, a longer diff is shown in place of the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

/// Replay transcripts, and show where the story now plays differently
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte play diner.yack --record pie.transcript\n  raconte test pie.transcript")]
pub struct Args {
    /// Transcripts, or folders to search for *.transcript
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Rewrite those that differ, keeping their comments and inputs
    #[arg(long)]
    update: bool,
    /// Replay with this translation, unless a transcript names its own
    #[arg(long, value_name = "FILE.po")]
    lang: Option<PathBuf>,
}

enum Verdict {
    Passed,
    /// With the diff.
    Updated(String),
    /// With the diff, or whatever else explains it.
    Failed(String),
}

pub fn run(args: Args) -> Outcome {
    let mut transcripts = Vec::new();
    for path in &args.paths {
        let before = transcripts.len();
        collect(path, &mut transcripts)?;
        if transcripts.len() == before {
            let message = format!("There are no transcripts in `{}`.", path.display());
            return Err(Failure::new(message, "Make one with `raconte play STORY --record NAME.transcript`."));
        }
    }
    transcripts.sort();
    transcripts.dedup();

    let (mut passed, mut updated, mut failed) = (0, 0, 0);
    let mut out = anstream::stdout();
    // The exit status holds even if nobody reads the report to its end.
    let mut print = |text: String| match writeln!(out, "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    };
    for path in &transcripts {
        let verdict = judge(path, &args).unwrap_or_else(|failure| Verdict::Failed(failure.drawn() + "\n"));
        let (count, label, style, details) = match verdict {
            Verdict::Passed => {
                passed += 1;
                continue;
            }
            Verdict::Updated(diff) => (&mut updated, "UPDATED", GREEN.bold(), diff),
            Verdict::Failed(details) => (&mut failed, "FAIL", RED.bold(), details),
        };
        *count += 1;
        print(format!("{style}{label}{style:#} {}\n{details}", printable(&path.to_string_lossy())))?;
    }
    let updated = if args.update { format!("{updated} updated, ") } else { String::new() };
    let style = if failed == 0 { GREEN } else { RED };
    print(format!("{style}{passed} passed, {updated}{failed} failed{style:#}"))?;
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Adds the file, or the transcripts below the folder. Links to folders are not followed, since they may form a ring.
fn collect(path: &Path, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    let unreadable = |error: io::Error| Failure::file("read", path, &error);
    if !path.metadata().map_err(unreadable)?.is_dir() {
        found.push(path.to_owned());
        return Ok(());
    }
    for entry in path.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_type().map_err(unreadable)?.is_dir() {
            collect(&path, found)?;
        } else if has_extension(&path, "transcript") {
            found.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(())
}

fn judge(path: &Path, args: &Args) -> Result<Verdict, Failure> {
    let text = read_text(path)?;
    if Format::of(&path.to_string_lossy(), &text).is_some() {
        let message = format!("`{}` is a story, not a transcript.", path.display());
        return Err(Failure::new(message, format!("Name its folder: `raconte test {}`.", folder_of(path).display())));
    }
    let mut transcript = Transcript::parse(&text)?;
    transcript.default_to(&language_flags(args.lang.as_deref(), folder_of(path))?)?;
    let replay = replay(&transcript, folder_of(path))?;
    if transcript.matches(&replay) {
        return Ok(Verdict::Passed);
    }
    let mended = transcript.mended(&replay);
    // A slip in the story must not wipe out its tests.
    let is_cut_short = transcript.is_cut_short(&replay);
    if args.update && !is_cut_short {
        if let Some((number, input)) = transcript.misfit(&replay, Words::new(|_, english| english).not_understood) {
            let misfit = Failure::new(
                format!(
                    "The input `{input}` on line {number} no longer fits the story, so I left this transcript as it is."
                ),
                "Change it to what a player would type there now. If it is meant not to fit, write the story's answer below it.",
            );
            return Ok(Verdict::Failed(format!("{}{}\n", diff(&text, &mended), misfit.drawn())));
        }
        output::write(path, Kind::Revision, &mended)?;
        return Ok(Verdict::Updated(diff(&text, &mended)));
    }
    let error = if replay.error.is_some() { replay.stderr.as_str() } else { "" };
    let never_began = is_cut_short && replay.is_silent();
    Ok(Verdict::Failed(if never_began { error.to_owned() } else { diff(&text, &mended) + error }))
}

/// `-` marks what the transcript has, with its line's number, and `+` what play printed.
fn diff(written: &str, printed: &str) -> String {
    let [written, printed] = [written, printed].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&written, &printed);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(2).iter().enumerate() {
        lines.extend((index > 0).then(|| "    ⋮".to_owned()));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)).filter(|change| !change.value().is_empty()) {
            let (sign, style) = match change.tag() {
                ChangeTag::Delete => ('-', RED),
                ChangeTag::Insert => ('+', GREEN),
                ChangeTag::Equal => (' ', Style::new().dimmed()),
            };
            let number = change.old_index().map_or(String::new(), |index| (index + 1).to_string());
            lines.push(format!("{style}{number:>5} {sign}{}{style:#}", printable(change.value())));
        }
    }
    if lines.len() > MOST_DIFF_LINES {
        let more = lines.drain(MOST_DIFF_LINES..).count();
        lines.push(format!("    ⋮ and {more} more"));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
