//! What compiles, but looks like a slip: a misspelt variable where none needs declaring, or a mistyped arrow.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::analysis::Analysis;
use crate::machine::name_lines;
use crate::source::names::fold_case;
use crate::source::{Fault, Span};
use crate::story::{Access, Compiled, Line, Text, VarId};

/// Each is compared with every other name.
const MOST_SUSPECTS: usize = 200;
/// Shorter names are all near each other.
const SHORTEST_NAME: usize = 5;
/// From this many differing letters on, two slips of the finger still leave a name that cannot be another.
const LONG_NAME: usize = 12;

/// Where a variable first stands in each role.
#[derive(Clone, Copy, Default)]
struct Uses {
    read: Option<Span>,
    set: Option<Span>,
    is_declared: bool,
}

/// One that passes for the game's, beside one of nearly its name that the story sets; or one that is set and never
/// read, beside one that is read.
pub(super) fn misspelt(story: &Compiled, analysis: &Analysis) -> Vec<Fault> {
    let mut all: BTreeMap<VarId, Uses> = BTreeMap::new();
    for mention in &story.mentions {
        let uses = all.entry(mention.variable).or_default();
        match mention.access {
            Access::Read => uses.read = uses.read.or(Some(mention.span)),
            Access::Write => uses.set = uses.set.or(Some(mention.span)),
            Access::Declare => uses.is_declared = true,
        }
    }
    for (name, _) in &story.project.writes {
        if let Some(&id) = story.variable_ids.get(&**name) {
            all.entry(id).or_default().is_declared = true;
        }
    }
    let set: Vec<(String, VarId, Uses)> = all
        .iter()
        .filter(|(_, uses)| uses.set.is_some() || (uses.is_declared && uses.read.is_some()))
        .map(|(&id, &uses)| (fold_case(&story[id].name), id, uses))
        .collect();
    let is_suspect = |id: VarId, uses: &Uses| {
        !uses.is_declared && (uses.read.is_none() || (uses.set.is_none() && analysis.game.owns[id]))
    };
    let mut faults = Vec::new();
    for (&id, uses) in all.iter().filter(|(id, uses)| is_suspect(**id, uses)).take(MOST_SUSPECTS) {
        let (name, folded) = (&story[id].name, fold_case(&story[id].name));
        let may_be_meant = |other: VarId, its: &Uses| {
            other != id && if uses.read.is_some() { its.set.is_some() } else { its.read.is_some() }
        };
        let near =
            set.iter().filter(|(other, other_id, its)| may_be_meant(*other_id, its) && is_a_slip(&folded, other));
        let Some((_, near, its)) = near.min_by_key(|(_, _, its)| its.read.is_some()) else { continue };
        let (Some(here), Some(there)) = (uses.read.or(uses.set), its.set.or(its.read)) else { continue };
        let verb = if uses.read.is_some() { "sets" } else { "reads" };
        let (line, unread) =
            (name_lines(story, here, [there].into_iter()), its.read.map_or(", and never read", |_| ""));
        let used = if its.set.is_some() { "set" } else { "read" };
        let hint = format!("Did you mean `{}`? That is {used} on {line}{unread}.", story[*near].name);
        faults.push(Fault::warning(here, format!("The story never {verb} `{name}`.")).code("misspelt").hint(hint));
    }
    faults.extend(mistyped_arrows(story));
    faults
}

/// Narration that ends in something like `->` and the name of a block. Word processors make `→` of an arrow.
fn mistyped_arrows(story: &Compiled) -> Vec<Fault> {
    let offered: HashSet<Span> = story.choices.0.iter().map(|choice| story[choice.line].span).collect();
    let mistyped = |line: &Line| {
        let Text::Constant(text) = line.text else { return None };
        let (before, name) = story[text].trim_end().rsplit_once(['>', '→'])?;
        let (is_drawn, name) = (story[text][before.len()..].starts_with('→'), name.trim());
        let arrow = if is_drawn {
            "→"
        } else {
            ["- >", "=>", "–>", "—>"].into_iter().find(|it| before.ends_with(&it[..it.len() - 1]))?
        };
        // An option may well point the way that it leads.
        let is_meant = name.is_empty() || (is_drawn && offered.contains(&line.span));
        let unit = story.unit(line.span.file).filter(|unit| unit.naming.has_arrows)?;
        let is_a_place = || name == "END" || unit.block(name).is_some();
        (!is_meant && is_a_place()).then(|| {
            let fault = Fault::warning(line.span, format!("This shows `{arrow} {name}` as text, and leads nowhere."));
            fault.code("misspelt").hint(format!("To go there, write `-> {name}`."))
        })
    };
    let mut faults: Vec<Fault> = story.lines.0.iter().filter_map(mistyped).take(MOST_SUSPECTS).collect();
    faults.dedup_by_key(|fault| fault.span.end);
    faults
}

/// Whether two names, without letter case, differ as typing makes them differ, and not as meaning does.
fn is_a_slip(name: &str, other: &str) -> bool {
    if name == other {
        return true;
    }
    if name.len().abs_diff(other.len()) > 2 * char::MAX.len_utf8() {
        return false;
    }
    // What all of a table's fields share says nothing.
    let (name, other) = match (name.rsplit_once('.'), other.rsplit_once('.')) {
        (Some((table, name)), Some((other_table, other))) if table == other_table => (name, other),
        _ => (name, other),
    };
    let (words, other_words): (Vec<_>, Vec<_>) = (name.split(['_', '.']).collect(), other.split(['_', '.']).collect());
    let mut differing = words.iter().zip(&other_words).filter(|(a, b)| a != b && words.len() == other_words.len());
    // `door1` and `door2` are two things, and so are `met_ron` and `met_don`, or `key_a` and `key_b`.
    let letters = |name: &str| name.replace(char::is_numeric, "");
    let are_two_words = |(a, b): (&&str, &&str)| {
        a.len().max(b.len()) < 3 || (a.chars().count() == b.chars().count() && a.chars().skip(1).eq(b.chars().skip(1)))
    };
    if letters(name) == letters(other) || differing.any(are_two_words) {
        return false;
    }
    let length = name.chars().count().max(other.chars().count());
    let is_swapped = || strsim::levenshtein(name, other) == 2;
    match strsim::osa_distance(name, other) {
        1 => length >= SHORTEST_NAME || (length == SHORTEST_NAME - 1 && is_swapped()),
        2 => length >= LONG_NAME && words.len() != other_words.len(),
        _ => false,
    }
}
