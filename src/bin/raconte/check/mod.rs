//! `raconte check`.

mod ci;
mod searching;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use raconte::check::{Checker, Report};
use raconte::{Compiler, Severity};

pub use searching::{SearchArgs, joined, wrong_usage};

use crate::files::read_text;
use crate::report::{Failure, Outcome};
use crate::story_args::StoryArgs;

/// The exit status of a run that found no error, but did not cover everything.
pub const INCOMPLETE: u8 = 3;

/// Find faults, traps and lines that nobody can see
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte check story.intfic --goal wedding\n\n\
    Exit status: 0 no errors, 1 errors, 2 wrong usage, 3 no errors but incomplete.")]
pub struct Args {
    /// A story's file or its folder; several files are one story
    #[arg(required = true, value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// Count only reaching this as a way out: NAME, FILE#NAME or FILE:LINE
    #[arg(long, value_name = "TARGET")]
    goal: Vec<String>,
    /// Prove that this is never true at a line, a prompt or an ending: 'gold < 0'
    #[arg(long, value_name = "RULE", allow_hyphen_values = true)]
    never: Vec<String>,
    /// Also load every save that a player could have made in this earlier release: its file or its folder
    #[arg(long, value_name = "OLD")]
    saves_from: Option<PathBuf>,
    /// Set out from this save, a file or a name that /save gave: is its player stuck?
    #[arg(long, value_name = "SAVE", conflicts_with = "saves_from")]
    load: Option<PathBuf>,
    /// Who the report is for
    #[arg(long, value_name = "FORM", default_value = "text")]
    report: Form,
    /// The same as --report json
    #[arg(long, conflicts_with = "report")]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    search_args: SearchArgs,
    #[command(flatten)]
    story_args: StoryArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Text,
    Json,
    Sarif,
    Github,
}

pub fn run(mut args: Args) -> Outcome {
    args.load = args.load.take().map(|path| crate::play::save_file(&args.stories, &path));
    let compiled = match args.story_args.compiler(&args.stories) {
        Ok(compiler) => compiler.rules(&args.never).compile(),
        Err(Failure::Diagnostics(_)) if let Err(error) = Compiler::for_paths(&args.stories) => Err(error),
        Err(failure) => return Err(failure),
    };
    let old = args
        .saves_from
        .as_ref()
        .map(|path| Ok::<_, Failure>(args.story_args.compiler(&[path])?.compile()?))
        .transpose()?;
    let save = args.load.as_deref().map(read_text).transpose()?;
    let mut report = match &compiled {
        Ok(story) => match args.search_args.run(story, &args.goal, |checker| {
            let checker = old.iter().fold(checker, Checker::saves_from);
            save.as_deref().into_iter().fold(checker, Checker::load).check()
        }) {
            Ok(report) => report,
            Err(refusal) if refusal.code == "save-refused" => Report::from(*refusal),
            Err(unknown) => return Ok(wrong_usage(&unknown)),
        },
        Err(error) if let Some(bad) = error.diagnostics().iter().find(|found| found.code == "bad-rule") => {
            return Ok(wrong_usage(bad));
        }
        Err(error) => Report::from(error),
    };
    let others = args.stories[1..].iter().map(|path| path.to_string_lossy().into_owned());
    let load = args.load.iter().flat_map(|path| ["--load".to_owned(), path.to_string_lossy().into_owned()]);
    let shared_flags = args.story_args.flags(".".as_ref())?;
    let flags: Vec<String> = others.chain(shared_flags.clone()).chain(load).collect();
    let endings = report.endings.iter_mut().map(|ending| &mut ending.walkthrough);
    for walkthrough in endings.chain(report.findings.iter_mut().map(|finding| &mut finding.walkthrough)).flatten() {
        walkthrough.args = joined(if walkthrough.in_old_release { &shared_flags } else { &flags }, &walkthrough.args);
    }

    let releases = text::Releases { new: &args.stories[0], old: args.saves_from.as_deref() };
    let mut out = anstream::stdout().lock();
    let printed = match if args.json { Form::Json } else { args.report } {
        Form::Sarif => {
            let main_file = Compiler::for_paths(&args.stories).ok().and_then(|compiler| compiler.main_file());
            ci::sarif(&mut out, &report, releases, main_file.as_ref().unwrap_or(&args.stories[0]))
        }
        Form::Github => {
            ci::github(&mut out, &report, releases).and_then(|()| text::summary(&mut out, &report, compiled.is_ok()))
        }
        Form::Json => writeln!(out, "{}", serde_json::to_string_pretty(&report).map_err(std::io::Error::from)?),
        Form::Text => text::write(&mut out, &report, releases, compiled.is_ok()),
    };
    // The verdict stands even if nobody reads to the end.
    printed.or_else(|error| if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    let warnings = report.count(Severity::Warning);
    Ok(match report.count(Severity::Error) {
        0 if warnings == 0 || !args.deny_warnings => {
            if report.complete {
                ExitCode::SUCCESS
            } else {
                INCOMPLETE.into()
            }
        }
        _ => ExitCode::FAILURE,
    })
}
