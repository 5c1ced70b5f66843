//! The report for a build service: SARIF 2.1.0, or the commands by which GitHub Actions marks lines.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use anstream::adapter::strip_str;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use raconte::check::{Finding, Report};
use raconte::{Place, printable};
use serde_json::{Value as Json, json};

use super::text::{self, Releases};

const SARIF_SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Services show no result without a file, so one about the whole story stands at the top of `main_file`.
pub fn sarif(out: &mut impl Write, report: &Report, story: Releases<'_>, main_file: &Path) -> io::Result<()> {
    let top =
        || json!({ "physicalLocation": { "artifactLocation": artifact(main_file), "region": { "startLine": 1 } } });
    let mut results = Vec::new();
    for finding in &report.findings {
        let diagnostic = &finding.diagnostic;
        let also =
            finding.also.iter().enumerate().map(|(id, place)| json!({ "id": id, "physicalLocation": physical(place) }));
        results.push(json!({
            "ruleId": diagnostic.code,
            "level": diagnostic.severity,
            "message": { "text": message(finding, story)? },
            "locations": [diagnostic.place.as_ref().map_or_else(top, |place| json!({ "physicalLocation": physical(place) }))],
            "relatedLocations": also.collect::<Json>(),
        }));
    }
    let codes: BTreeSet<_> = report.findings.iter().map(|finding| finding.diagnostic.code).collect();
    let rules: Json =
        codes.into_iter().map(|code| json!({ "id": code, "shortDescription": { "text": code } })).collect();
    let run = json!({
        "tool": { "driver": { "name": "raconte", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": { "complete": report.complete },
    });
    writeln!(out, "{:#}", json!({ "$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn physical(place: &Place) -> Json {
    json!({
        "artifactLocation": artifact(place.file.as_ref()),
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        },
    })
}

fn artifact(file: &Path) -> Json {
    let name = from_here(file);
    let encoded = utf8_percent_encode(name.trim_start_matches('/'), NOT_IN_A_PATH);
    json!({ "uri": format!("{}{encoded}", if Path::new(&name).is_absolute() { "file:///" } else { "" }) })
}

/// Services find a file by its way from the top of the repository, which is where they run a command.
fn from_here(file: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn github(out: &mut impl Write, report: &Report, story: Releases<'_>) -> io::Result<()> {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    for finding in &report.findings {
        let diagnostic = &finding.diagnostic;
        write!(out, "::{} title={}", json!(diagnostic.severity).as_str().unwrap_or("error"), diagnostic.code)?;
        if let Some(Place { file, line, column, end_line, end_column, .. }) = &diagnostic.place {
            let file = data(&from_here(file.as_ref())).replace(':', "%3A").replace(',', "%2C");
            write!(out, ",file={file},line={line},endLine={end_line}")?;
            // GitHub takes columns only within one line.
            if line == end_line {
                write!(out, ",col={column},endColumn={end_column}")?;
            }
        }
        writeln!(out, "::{}", data(&message(finding, story)?))?;
    }
    Ok(())
}

/// With the hint and the way there, each on lines of its own.
fn message(finding: &Finding, story: Releases<'_>) -> io::Result<String> {
    let mut way = Vec::new();
    finding.walkthrough.iter().try_for_each(|walkthrough| text::way_there(&mut way, walkthrough, story))?;
    let way = strip_str(&String::from_utf8_lossy(&way)).to_string();
    let (message, hint) = (printable(&finding.diagnostic.message), finding.diagnostic.hint.as_deref().map(printable));
    let lines: Vec<_> = [&*message].into_iter().chain(hint.as_deref()).chain(way.lines().map(str::trim)).collect();
    Ok(lines.join("\n"))
}
