//! How a transcript's lines, with their `...` and `[..]`, are compared with what play printed.

use foldhash::HashSet;

const ANY_LINES: &str = "...";
const ANY_TEXT: &str = "[..]";

/// No `...` passes over one of the `echoes`.
pub fn matches(written: &[String], printed: &[String], echoes: &HashSet<&str>) -> bool {
    let (written, printed) = (content(written), content(printed));
    // In rising order, each number of printed lines that the written ones so far can stand for.
    let mut reached = vec![0];
    for line in written {
        if line == ANY_LINES {
            let mut further: Vec<usize> = Vec::new();
            for from in reached {
                if further.last().is_none_or(|&last| last < from) {
                    let skippable = printed[from..].iter().take_while(|line| !echoes.contains(*line)).count();
                    further.extend(from..=from + skippable);
                }
            }
            reached = further;
        } else {
            let pattern = line.strip_prefix('\\').unwrap_or(line);
            reached.retain(|&at| printed.get(at).is_some_and(|line| fits(pattern, line)));
            reached.iter_mut().for_each(|at| *at += 1);
        }
    }
    reached.last() == Some(&printed.len())
}

/// Whether the first printed line is written, and not just left to a `...` or a bare `[..]`; or there is none.
pub fn spells_out(written: &[String], printed: &[String]) -> bool {
    let mut patterns = content(written).into_iter().filter(|&line| line != ANY_LINES && line != ANY_TEXT);
    content(printed).first().is_none_or(|first| patterns.any(|it| fits(it.strip_prefix('\\').unwrap_or(it), first)))
}

/// Whether the text stands in or after a line that starts with `error`, letter case aside.
pub fn finds_error(expected: &str, stderr: &str) -> bool {
    let (expected, stderr) = (expected.to_lowercase(), format!("\n{}", stderr.to_lowercase()));
    let (leading, last) = expected.rsplit_once(ANY_TEXT).unwrap_or(("", &expected));
    let Some(rest) = stderr.split_once("\nerror").and_then(|(_, rest)| after(leading, rest)) else { return false };
    // Line 3 is not line 31.
    let cuts_number = |tail: &str| last.ends_with(char::is_numeric) && tail.starts_with(char::is_numeric);
    let mut tails = (0..=rest.len()).filter_map(|at| rest.get(at..)?.strip_prefix(last));
    tails.any(|tail| !cuts_number(tail))
}

fn content(lines: &[String]) -> Vec<&str> {
    lines.iter().flat_map(|text| text.lines()).map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn fits(pattern: &str, line: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(ANY_TEXT) else { return pattern == line };
    let (middle, last) = rest.rsplit_once(ANY_TEXT).unwrap_or(("", rest));
    line.strip_prefix(first).and_then(|rest| after(middle, rest)).is_some_and(|rest| rest.ends_with(last))
}

/// What is left of the text after each part of the pattern has been found in it, in order.
fn after<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    pattern.split(ANY_TEXT).try_fold(text, |rest, part| Some(rest.split_once(part)?.1))
}
