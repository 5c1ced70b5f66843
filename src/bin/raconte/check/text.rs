//! The report, in words for a writer.

use std::io::{self, Write};
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use raconte::check::{Report, Walkthrough, brief, in_words};
use raconte::{Place, Severity, printable};

/// A longer way is shown by its two ends; the line of inputs below it is always whole.
const MOST_STEPS: usize = 30;
/// Nobody reads more of one kind at a time. `--json` has them all.
const MOST_OF_A_KIND: usize = 100;
const MOST_RULES: usize = 30;
const MOST_NAMES: usize = 8;
/// How many unknown lines are named by their numbers.
const MOST_UNKNOWN: usize = 60;

/// The story as the command line names it, and the release whose saves are checked.
#[derive(Clone, Copy)]
pub struct Releases<'a> {
    pub new: &'a Path,
    pub old: Option<&'a Path>,
}

pub fn write(out: &mut impl Write, report: &Report, story: Releases<'_>, was_played: bool) -> io::Result<()> {
    let mut kinds = std::collections::BTreeMap::new();
    for finding in &report.findings {
        let shown = kinds.entry(finding.diagnostic.code).or_insert(0);
        *shown += 1;
        if *shown <= MOST_OF_A_KIND || finding.diagnostic.place.is_none() {
            writeln!(out, "{}", finding.diagnostic.coloured())?;
            finding.walkthrough.iter().try_for_each(|walkthrough| way_there(out, walkthrough, story))?;
            writeln!(out)?;
        }
    }
    let hidden = |code: &str| {
        report
            .findings
            .iter()
            .filter(|found| found.diagnostic.code == code && found.diagnostic.place.is_some())
            .skip(MOST_OF_A_KIND)
            .count()
    };
    for (code, more) in kinds.into_keys().map(|code| (code, hidden(code))).filter(|(_, more)| *more > 0) {
        writeln!(out, "{more} more of the kind `{code}` are left out here; `--json` lists them.\n")?;
    }
    summary(out, report, was_played)
}

pub fn way_there(out: &mut impl Write, walkthrough: &Walkthrough, story: Releases<'_>) -> io::Result<()> {
    let bold = Style::new().bold();
    let mut lines = Vec::new();
    let mut number = 1;
    for same in walkthrough.steps.chunk_by(|a, b| a == b) {
        let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
        lines.push(format!("{number:>6}. {}{times}", printable(&brief(&same[0]))));
        number += same.len();
    }
    if lines.len() > MOST_STEPS {
        lines.splice(MOST_STEPS / 3..lines.len() - MOST_STEPS / 2, ["        …".to_owned()]);
    }
    match lines.is_empty() {
        true => writeln!(out, "  {bold}It takes no input to get there.{bold:#}")?,
        false if walkthrough.in_old_release => {
            writeln!(out, "  {bold}The way to such a save, in the old release:{bold:#}\n{}", lines.join("\n"))?
        }
        false => writeln!(out, "  {bold}The way there:{bold:#}\n{}", lines.join("\n"))?,
    }
    let story = story.old.filter(|_| walkthrough.in_old_release).unwrap_or(story.new).to_string_lossy();
    let args = ["raconte", "play", &story].into_iter().chain(walkthrough.args.iter().map(String::as_str));
    // Quoting is needless for the characters that flags usually hold, and would only clutter them.
    let quoted = args.map(|arg| match arg.chars().all(|c| c.is_alphanumeric() || "-_=,./+".contains(c)) {
        true => arg.into(),
        false => shlex::try_quote(arg).unwrap_or(arg.into()),
    });
    write!(out, "  {bold}To see it:{bold:#} {}", printable(&quoted.collect::<Vec<_>>().join(" ")))?;
    if !walkthrough.inputs.is_empty() {
        let runs = walkthrough.inputs.chunk_by(|a, b| a == b).map(|same| match same.len() {
            ..=3 => same.join(", "),
            times => format!("{} ({times} times)", same[0]),
        });
        write!(out, "\n  {bold}and answer in turn:{bold:#} {}", printable(&runs.collect::<Vec<_>>().join(", ")))?;
    }
    writeln!(out)
}

pub fn summary(out: &mut impl Write, report: &Report, was_played: bool) -> io::Result<()> {
    let (errors, warnings) = (report.count(Severity::Error), report.count(Severity::Warning));
    let tally = format!("{}, {}", counted(errors, "error").replacen("no", "No", 1), counted(warnings, "warning"));
    let colour = if errors > 0 {
        AnsiColor::Red
    } else if warnings > 0 {
        AnsiColor::Yellow
    } else {
        AnsiColor::Green
    };
    let style = colour.on_default().bold();
    if report.from_a_save && report.states == 0.0 {
        return writeln!(out, "{style}{tally}.{style:#} There is nothing to play from that save.");
    }
    if !was_played {
        return writeln!(
            out,
            "{style}{tally}.{style:#} The story cannot be played until its errors are mended, so I did not explore it."
        );
    }
    let states = format!("{} state{}", in_words(report.states), if report.states == 1.0 { "" } else { "s" });
    let has = |code: &str| report.findings.iter().any(|finding| finding.diagnostic.code == code);
    let verdict = match report.allowed.len() {
        0 if errors + warnings == 0 => "No faults".to_owned(),
        0 => tally,
        allowed => format!("{tally}, {allowed} allowed"),
    };
    let allows_a_fault = report
        .allowed
        .iter()
        .any(|found| found.diagnostic.severity == Severity::Error || found.diagnostic.code == "no-ending");
    match report.complete {
        true if report.has_uncounted_states => {
            writeln!(out, "{style}{verdict}.{style:#} I covered every way to play.")?
        }
        true => writeln!(out, "{style}{verdict}.{style:#} I tried every way to play ({states}).")?,
        false => writeln!(
            out,
            "{style}{verdict}.{style:#} I could not try every way to play ({states}), so there may be more."
        )?,
    }
    if report.complete && errors == 0 && !has("no-ending") && !allows_a_fault {
        let proved = if !report.goals.is_empty() {
            "At every prompt, the goal can still be reached"
        } else {
            "The player can always reach an ending"
        };
        writeln!(out, "{proved}.")?;
    }
    if let Some(saves) = report.old_saves.filter(|_| report.complete) {
        let is_safe = report
            .findings
            .iter()
            .chain(&report.allowed)
            .all(|found| !found.walkthrough.as_ref().is_some_and(|it| it.in_old_release));
        let verdict = if is_safe { ": none is refused, changed or trapped" } else { "" };
        writeln!(out, "I loaded every save of the old release ({} distinct ones){verdict}.", in_words(saves as f64))?;
    }
    for (heading, rules) in [("Proved never broken", &report.rules_proved), ("Not settled", &report.rules_unknown)] {
        if !rules.is_empty() {
            writeln!(out, "{heading}: {}.", listed(rules, MOST_RULES))?;
        }
    }
    games_variables(out, &report.games_variables)?;
    report.not_explored.iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    let (endings, lines) = (counted(report.endings.len(), "ending"), counted(report.lines, "line"));
    match report.lines_shown {
        shown if report.from_a_save => {
            writeln!(out, "Found ahead of that save: {endings}, and {shown} of the {lines}.")
        }
        shown if !report.lines_unknown.is_empty() => {
            let (never, unknown) = (report.lines_never_shown, report.lines_unknown.len());
            writeln!(
                out,
                "Found so far: {endings}. Of {lines}: {shown} seen, {never} proved never shown, {unknown} unknown."
            )?;
            unknown_lines(out, &report.lines_unknown)
        }
        shown if !report.complete => {
            writeln!(out, "Found so far: {endings}. No line is in doubt: {shown} of {lines} can be seen.")
        }
        shown if shown < report.lines => writeln!(out, "It has {endings}, and {shown} of its {lines} can be seen."),
        0 => writeln!(out, "It has {endings} and no lines."),
        _ => writeln!(out, "It has {endings} and {lines}, all of which can be seen."),
    }
}

fn unknown_lines(out: &mut impl Write, places: &[Place]) -> io::Result<()> {
    let named = &places[..places.len().min(MOST_UNKNOWN)];
    for in_file in named.chunk_by(|a, b| a.file == b.file) {
        let runs = in_file.chunk_by(|a, b| b.line <= a.line + 1).map(|run| (run[0].line, run[run.len() - 1].line));
        let runs: Vec<_> = runs
            .map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") })
            .collect();
        writeln!(out, "  Unknown in {}: {}", printable(&in_file[0].file), runs.join(", "))?;
    }
    if places.len() > named.len() {
        writeln!(out, "  `--json` lists the other {}.", places.len() - named.len())?;
    }
    Ok(())
}

/// A misspelt name passes for one of these, so the writer must see them.
fn games_variables(out: &mut impl Write, names: &[String]) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    writeln!(out, "The story never sets {}, so I tried what a game might give.", listed(names, MOST_NAMES))
}

fn listed(names: &[String], most: usize) -> String {
    let named: Vec<_> = names.iter().take(most).map(|name| format!("`{}`", printable(&brief(name)))).collect();
    let more = if names.len() > most { format!(" and {} more", names.len() - most) } else { String::new() };
    named.join(", ") + &more
}

fn counted(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        if number == 0 { "no".to_owned() } else { number.to_string() },
        if number == 1 { "" } else { "s" }
    )
}
