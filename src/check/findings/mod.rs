//! From what a search knows to what the writer is told. A claim whose walkthrough does not replay is not made.

mod slips;
mod unseen;

use std::collections::BTreeMap;

use foldhash::HashSet;

use self::slips::misspelt;
use self::unseen::never_shown;
pub(super) use self::unseen::{Lines, shown_by};
use crate::analysis::{Slot, mentioned};
use crate::check::limits::Stopped;
use crate::check::report::{Ending, Finding, Report};
use crate::check::search::{MOST_WALKTHROUGHS, Search};
use crate::check::survey::{Fatal, Route};
use crate::check::walkthrough::{Rest, Walkthrough, replay};
use crate::machine::name_lines;
use crate::source::{Diagnostic, Fault, Place, Severity, Span};
use crate::story::{Addr, BlockKind, Compiled, List, Op, Story};

pub(super) const NO_ENDING: &str = "no-ending";
const INCOMPLETE: &str = "incomplete";
/// How many variables, and how many things, an `incomplete` names.
const NAMED_CULPRITS: usize = 6;

struct Telling<'a, 'q, 'l> {
    story: &'a Story,
    search: &'a mut Search<'q, 'l>,
    findings: Vec<Finding>,
    /// What a search claimed, but play did not bear out.
    unconfirmed: Vec<Span>,
}

pub(super) fn report(story: &Story, search: &mut Search<'_, '_>) -> Report {
    let compiled = &*story.compiled;
    let slips = misspelt(compiled, search.analysis).into_iter().map(|fault| compiled.diagnostic(fault));
    let findings = compiled.warnings.iter().cloned().chain(slips).map(Finding::new).collect();
    let mut telling = Telling { story, search, findings, unconfirmed: Vec::new() };
    let mut might_run = telling.search.might_run();
    let no_way_out = no_way_out(telling.search, &might_run);
    telling.faults();
    if no_way_out.is_none() {
        telling.traps();
    }
    let mut endings = telling.endings();
    let Telling { search, mut findings, unconfirmed, .. } = telling;
    let incomplete = incomplete(search, &unconfirmed);

    let has_run = search.allow_for_skips(&mut might_run);
    let lines = Lines::new(compiled);
    if unconfirmed.is_empty() {
        let unseen = never_shown(search.question, search.analysis, &lines, &might_run);
        findings.extend(unseen.into_iter().map(|fault| Finding::new(compiled.diagnostic(fault))));
    }

    let blocks = Blocks::new(compiled);
    findings
        .iter_mut()
        .for_each(|finding| finding.block = finding.diagnostic.place.as_ref().and_then(|place| blocks.at(place)));
    endings.iter_mut().for_each(|ending| ending.block = blocks.at(&ending.place));
    // Errors come first, since warnings often only follow from them.
    findings.sort_by_cached_key(|Finding { diagnostic, .. }| {
        let order = diagnostic.place.as_ref().map_or((usize::MAX, 0, 0), |place| blocks.order(place));
        (diagnostic.severity != Severity::Error, order)
    });
    endings.sort_by_cached_key(|ending| blocks.order(&ending.place));
    let complete = incomplete.is_none();
    findings.extend(no_way_out.into_iter().chain(incomplete).map(Finding::new));
    let is_unreached = |start: Addr| might_run.0.get(start.0 as usize) == Some(&false);
    let unreached =
        compiled.blocks.iter().filter(|(_, block)| block.kind != BlockKind::Hidden && is_unreached(block.start));
    let games_variables = compiled.variables.iter().filter(|&(id, _)| search.analysis.is_the_games[id]);
    Report {
        complete,
        states: search.states(),
        lines: lines.count(|_| true),
        lines_shown: lines.count(|at| has_run[at]),
        endings,
        findings,
        unreached_blocks: unreached.map(|(id, _)| compiled.block_path(id)).collect(),
        games_variables: games_variables.map(|(_, variable)| variable.name.to_string()).collect(),
    }
}

pub(super) fn solution(story: &Story, search: &mut Search<'_, '_>) -> Result<Walkthrough, Box<Diagnostic>> {
    let (targets, must_end) = (search.ways_out(), search.question.goals.is_empty());
    let route = search.route_to(&targets);
    let played = route.and_then(|route| replay(story, &route, |at| !must_end && targets.contains(&at)));
    if let Some(played) =
        played.filter(|played| if must_end { matches!(played.rest, Rest::End(_)) } else { played.has_arrived })
    {
        return Ok(played.walkthrough);
    }
    let unconfirmed: Vec<Span> =
        targets.iter().filter(|&&at| search.has_run(at)).map(|&at| story.compiled.spans[at]).collect();
    let why = no_way_out(search, &search.might_run()).or_else(|| incomplete(search, &unconfirmed));
    let why = why.unwrap_or_else(|| Diagnostic::new(Severity::Error, "I found no way there."));
    Err(Box::new(Diagnostic { severity: Severity::Error, ..why }))
}

fn no_way_out(search: &Search<'_, '_>, might_run: &List<Addr, bool>) -> Option<Diagnostic> {
    let (story, goals) = (search.question.story, search.question.goals);
    let fault = if let Some(&goal) = goals.first() {
        goals.iter().all(|&goal| !might_run[goal]).then_some(())?;
        let block = &story[story.block_at(goal)];
        let span = if block.start == goal && block.kind != BlockKind::Hidden { block.span } else { story.spans[goal] };
        Fault::error(span, "No playthrough reaches the goal.")
            .hint("`raconte check` tells why a line is never shown. Start with the one nearest to the goal.")
    } else {
        let might_end = !search.is_complete() && story.ops.iter().any(|(at, op)| *op == Op::End && might_run[at]);
        (!might_end && !search.has_way_out()).then_some(())?;
        Fault::warning(story[story.start].span, "No playthrough ever ends.").hint(
            "If the story is meant to go on for ever, check it with `--goal` and a place that the player should reach.",
        )
    };
    Some(story.diagnostic(fault.code(NO_ENDING)))
}

fn incomplete(search: &mut Search<'_, '_>, unconfirmed: &[Span]) -> Option<Diagnostic> {
    let story = search.question.story;
    let fault = if search.was_cut_short() {
        let (why, remedy) = match search.stopped {
            Some(Stopped::Asked) => ("I was stopped", "Let it run for longer"),
            Some(Stopped::Time) => ("The time ran out", "Allow more with `--time`"),
            Some(Stopped::Work) => ("The work that I may do ran out", "Allow more work"),
            Some(Stopped::Memory) | None => ("The memory ran out", "Allow more with `--memory`"),
        };
        let culprits = search.culprits();
        let things = search.explorer.varying_things();
        let lists = [
            listed("the variables", culprits.iter().map(|&id| &*story[id].name).collect()),
            listed("the things and once-marks", things.iter().map(|&id| &story[story[id].name]).collect()),
        ];
        let lists = lists.into_iter().flatten().collect::<Vec<_>>().join("; and by ");
        let multiply = if lists.is_empty() { lists } else { format!(" The states are multiplied by {lists}.") };
        let states = search.states();
        let states = if states < 1e15 { format!("{states:.0}") } else { format!("{states:.1e}") };
        let message = format!("{why} after {states} states, so not every way to play is covered.{multiply}");
        let first = culprits.first().and_then(|&id| story.mentions.iter().find(|mention| mention.variable == id));
        Fault::warning(first.map_or(story[story.start].span, |mention| mention.span), message).hint(format!(
            "{remedy}, or check a part with `--start` and `--set`. A counter needs a limit if it both rises and falls, or is used in arithmetic."
        ))
    } else if let Some(&first) = search.explorer.doubts.first().filter(|_| !search.is_complete()) {
        let here = story.spans[first];
        let lines = name_lines(story, here, search.explorer.doubts.iter().map(|&at| story.spans[at]));
        Fault::warning(
            here,
            format!("I could try only some of the values that chance, the game or the player may give on {lines}."),
        )
        .hint("A value that is only compared with constants is tried in full. Pin the game's with `--set`.")
    } else {
        Fault::warning(
            *unconfirmed.first()?,
            "The search found a way here that does not replay, so I make no claim about it.",
        )
        .hint("This is a fault of raconte, not of the story. Please report it, with the story.")
    };
    Some(story.diagnostic(fault.code(INCOMPLETE)))
}

/// `None` if there are no names.
fn listed(kind: &str, mut names: Vec<&str>) -> Option<String> {
    let mut seen = HashSet::default();
    names.retain(|name| seen.insert(*name));
    let mut quoted: Vec<String> = names.iter().take(NAMED_CULPRITS).map(|name| format!("`{name}`")).collect();
    quoted.extend((names.len() > NAMED_CULPRITS).then(|| format!("and {} more", names.len() - NAMED_CULPRITS)));
    (!names.is_empty()).then(|| format!("{kind} {}", quoted.join(", ")))
}

impl Telling<'_, '_, '_> {
    fn faults(&mut self) {
        let mut known = HashSet::default();
        let faults =
            self.search.faults().into_iter().filter(|(fault, _)| known.insert((fault.span, fault.code))).collect();
        for (fault, route) in self.first_of(faults, "runtime-error", "faults") {
            let played = replay(self.story, &route, |_| false).map(|played| (played.rest, played.walkthrough));
            let Some((Rest::Error(diagnostic), walkthrough)) = played else {
                self.unconfirmed.push(fault.span);
                continue;
            };
            // A loop may be named by any of its lines.
            if diagnostic.code != fault.code
                || (fault.code != "endless-loop" && diagnostic.place != Some(self.story.compiled.place(fault.span)))
            {
                self.unconfirmed.push(fault.span);
            }
            let is_same = |known: &&mut Finding| {
                (known.diagnostic.code, &known.diagnostic.place) == (diagnostic.code, &diagnostic.place)
            };
            match self.findings.iter_mut().find(is_same) {
                Some(known) => _ = known.walkthrough.get_or_insert(walkthrough),
                None => self.findings.push(Finding { walkthrough: Some(walkthrough), ..Finding::new(*diagnostic) }),
            }
        }
    }

    /// As many as get a walkthrough. The rest are counted.
    fn first_of<T>(&mut self, mut found: Vec<T>, code: &'static str, noun: &str) -> Vec<T> {
        if found.len() > MOST_WALKTHROUGHS {
            let message = format!("{} more {noun} are not shown.", found.len() - MOST_WALKTHROUGHS);
            let more = Diagnostic::new(Severity::Error, message).with_hint("Mend the ones above, and check again.");
            self.findings.push(Finding::new(Diagnostic { code, ..more }));
            found.truncate(MOST_WALKTHROUGHS);
        }
        found
    }

    fn traps(&mut self) {
        let story = &*self.story.compiled;
        let (traps, mut known) = (self.search.traps(), HashSet::default());
        for (fatal, route) in self.first_of(traps, "trap", "traps") {
            // Where the last command that is answered room by room has led.
            let (mut recent, mut case) = ([None; 2], None);
            let watch = |at| {
                if let [Some(Op::Command(_)), Some(op)] = recent {
                    case = matches!(op, Op::Switch(..)).then_some(at);
                }
                recent = [recent[1], Some(story[at])];
                false
            };
            let played = replay(self.story, &route, watch).map(|played| (played.rest, played.walkthrough));
            let span = match (fatal, case) {
                (Fatal::Phrase(..), Some(case)) if story.spans[case].start < story.spans[case].end => story.spans[case],
                _ => fatal_span(story, fatal, &route),
            };
            match played {
                _ if !known.insert(span) => {}
                Some((Rest::Prompt, walkthrough)) => {
                    let diagnostic = story.diagnostic(self.trap(fatal, span, &walkthrough));
                    self.findings.push(Finding { walkthrough: Some(walkthrough), ..Finding::new(diagnostic) });
                }
                _ => self.unconfirmed.push(span),
            }
        }
    }

    fn trap(&self, fatal: Fatal, span: Span, walkthrough: &Walkthrough) -> Fault {
        let lost =
            if self.search.question.goals.is_empty() { "no ending can be reached" } else { "the goal is out of reach" };
        let typed = walkthrough.inputs.last().map_or("", String::as_str);
        let (message, remedy) = match fatal {
            Fatal::Option(_) => (
                format!("This option can trap the player: after it, {lost}."),
                ", or offer the option only while it is safe",
            ),
            Fatal::Phrase(..) => (
                format!("The command `{typed}` can trap the player: after it, {lost}."),
                ", or let it succeed only while it is safe",
            ),
            Fatal::Other(_) => (format!("An answer such as `{typed}` can trap the player here: after it, {lost}."), ""),
            Fatal::Start(_) => {
                let when =
                    if walkthrough.inputs.is_empty() { "the very start" } else { "a later conversation's start" };
                (format!("The player can be trapped from {when}: at this prompt, {lost}."), "")
            }
        };
        let block = walkthrough
            .leads_to
            .as_deref()
            .and_then(|path| Some(path.split_once('#')?.1))
            .filter(|name| !name.is_empty());
        let from = block.map(|name| format!(" from `{name}`")).unwrap_or_default();
        Fault::error(span, message).code("trap").hint(format!("Add a way on{from}{remedy}."))
    }

    fn endings(&mut self) -> Vec<Ending> {
        let story = &*self.story.compiled;
        let mut places: BTreeMap<Span, Vec<Addr>> = BTreeMap::new();
        self.search.endings().into_iter().for_each(|end| places.entry(story.spans[end]).or_default().push(end));
        let mut endings = Vec::new();
        for (span, ends) in places {
            if endings.len() >= MOST_WALKTHROUGHS {
                endings.push(Ending { place: story.place(span), block: None, walkthrough: None });
                continue;
            }
            let mut found: Vec<_> = self
                .causes(ends[0])
                .into_iter()
                .filter_map(|cause| self.ending(story.spans[cause], &[cause], &ends))
                .collect();
            if found.is_empty() {
                found.extend(self.ending(span, &ends, &ends));
                self.unconfirmed.extend(found.is_empty().then_some(span));
            }
            endings.extend(found);
        }
        endings
    }

    fn ending(&mut self, span: Span, through: &[Addr], ends: &[Addr]) -> Option<Ending> {
        let played = replay(self.story, &self.search.route_to(through)?, |_| false)?;
        let ending =
            Ending { place: self.story.compiled.place(span), block: None, walkthrough: Some(played.walkthrough) };
        matches!(played.rest, Rest::End(at) if ends.contains(&at)).then_some(ending)
    }

    /// A game of typed commands ends at its one prompt, once a variable says so. To its writer, it ends where that is set.
    fn causes(&self, end: Addr) -> Vec<Addr> {
        let (story, analysis) = (&*self.story.compiled, self.search.analysis);
        let is_at_the_prompt =
            story.ops.within(story.ops_of(story.block_at(end))).any(|(_, op)| matches!(op, Op::Command(_)));
        match (is_at_the_prompt, analysis.flow.predecessors(end).first()) {
            (true, Some(&test)) if let [Slot::Variable(variable)] = mentioned(story, story[test])[..] => analysis
                .writers(test, variable)
                .iter()
                .copied()
                .filter(|&at| self.search.has_run(at))
                .take(MOST_WALKTHROUGHS)
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn fatal_span(story: &Compiled, fatal: Fatal, route: &Route) -> Span {
    match (fatal, route) {
        (Fatal::Option(choice), _) => story[story[choice].line].span,
        (Fatal::Phrase(at, index), _) if let Op::Command(commands) = story[at] => {
            story[commands].phrases[index as usize].span
        }
        (Fatal::Start(at), route) if matches!(story[at], Op::Command(_)) => story[route.start].span,
        (Fatal::Phrase(at, _) | Fatal::Other(at) | Fatal::Start(at), _) => story.spans[at],
    }
}

/// Finds the block that a place stands in.
struct Blocks<'a> {
    story: &'a Compiled,
    files: foldhash::HashMap<&'a str, usize>,
    /// By the file and the line on which each starts.
    starts: BTreeMap<(usize, u32), crate::story::BlockId>,
}

impl<'a> Blocks<'a> {
    fn new(story: &'a Compiled) -> Self {
        // Code that no line asks for is placed at its file's start, or on a line of another block.
        let is_written = |block: &crate::story::Block| {
            block.kind != BlockKind::Hidden
                || (block.span.start < block.span.end && !story[block.name].starts_with('('))
        };
        let start = |span: Span| (span.file.0 as usize, story.sources[span.file].line_at(span.start).0);
        Self {
            story,
            files: story.sources.0.iter().enumerate().map(|(index, source)| (source.shown.as_str(), index)).collect(),
            starts: story
                .blocks
                .iter()
                .filter(|(_, block)| is_written(block))
                .map(|(id, block)| (start(block.span), id))
                .collect(),
        }
    }

    fn order(&self, place: &Place) -> (usize, u32, u32) {
        (self.files.get(place.file.as_str()).copied().unwrap_or(usize::MAX), place.line, place.column)
    }

    fn at(&self, place: &Place) -> Option<String> {
        let (file, line, _) = self.order(place);
        let (_, &block) = self.starts.range((file, 0)..=(file, line)).next_back()?;
        (self.story[block].kind != BlockKind::Hidden).then(|| self.story.block_path(block))
    }
}
