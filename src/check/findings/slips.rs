//! Variables that pass for the game's, but look like a misspelling of the story's own.

use foldhash::{HashMap, HashSet};

use crate::analysis::Analysis;
use crate::machine::name_lines;
use crate::source::Fault;
use crate::source::names::nearest;
use crate::story::{Access, Compiled};

/// Each is compared with every other name.
const MOST_SUSPECTS: usize = 100;
/// Shorter names are all near each other.
const SHORTEST_NAME: usize = 5;

/// One that is read and never set, beside one of nearly its name that is set and never read.
pub(super) fn misspelt(story: &Compiled, analysis: &Analysis) -> Vec<Fault> {
    let reads = || story.mentions.iter().filter(|mention| mention.access == Access::Read);
    let mut is_read: HashSet<_> = reads().map(|mention| mention.variable).collect();
    let unread: HashMap<&str, _> = (story.mentions.iter())
        .filter(|mention| !is_read.contains(&mention.variable))
        .map(|mention| (&*story[mention.variable].name, mention.span))
        .collect();
    let suspects = reads().filter(|read| analysis.is_the_games[read.variable] && is_read.remove(&read.variable));
    let fault = |(name, span): (&str, _)| {
        // `door1` and `door2` are two things.
        let letters = |name: &str| name.replace(char::is_numeric, "");
        let near = nearest(name, unread.keys().copied().filter(|_| name.len() >= SHORTEST_NAME))
            .filter(|near| letters(near) != letters(name))?;
        let line = name_lines(story, span, [unread[near]].into_iter());
        let hint = format!("Did you mean `{near}`? That is set on {line}, and never read.");
        Some(Fault::warning(span, format!("The story never sets `{name}`.")).code("misspelt").hint(hint))
    };
    suspects.take(MOST_SUSPECTS).map(|read| (&*story[read.variable].name, read.span)).filter_map(fault).collect()
}
