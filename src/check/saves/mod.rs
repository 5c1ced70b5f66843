//! Asks whether a new release is safe for the saves of an old one, and whether one save can still get out.
//!
//! 1. [`listing`] lists the prompts of the old release. It keeps apart the states that the new one tells apart.
//! 2. Each is saved and loaded by the real loader, and a second listing sets out from all those loads in the new release.
//! 3. A save is trapped if it leads out in the first graph and not in the second.
//!
//! A finding is made only once a real playthrough has come to such a prompt, and its save has been loaded.

mod listing;
mod losses;
mod needs;
mod one;
mod suggestions;

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use self::listing::Listing;
pub(super) use self::one::OneSave;
use super::explicit::{Explorer, NodeId, Until};
use super::findings;
use super::limits::{Budget, Stopped};
use super::report::{Finding, Report};
use super::search::Search;
use super::survey::{MOST_WALKTHROUGHS, Question, Saves};
use super::walkthrough::Walkthrough;
use super::words::{brief, in_words};
use crate::machine::Core;
use crate::play::save::Transfer;
use crate::play::state::State;
use crate::source::{Diagnostic, Fault, Severity};
use crate::story::{Addr, Compiled, Slot, Story, VarId};

/// By when, as shares of the limits, the old release must have been listed; or else tours of it found, and followed.
const LISTING_SHARE: f64 = 0.55;
const TOURS_SHARES: [f64; 2] = [0.7, 0.8];
/// With no proof to be had, the time is better spent on what follows the nearest saves.
const MOST_LOADS_IF_UNLISTED: usize = 20_000;
const MOST_NAMED_VARIABLES: usize = 5;

/// The loads of all the prompts that were listed.
struct Loads<'l, 'q> {
    listing: &'l RefCell<Listing<'q>>,
    explorer: &'l RefCell<Explorer<'q>>,
    prompts: Vec<NodeId>,
}

impl Saves for Loads<'_, '_> {
    fn count(&self) -> usize {
        self.prompts.len()
    }

    fn sketch(&self, index: usize) -> Option<(Core, Vec<VarId>)> {
        self.listing.borrow_mut().sketch(&mut self.explorer.borrow_mut(), self.prompts[index])
    }

    fn state(&self, index: usize) -> Option<State> {
        self.listing.borrow_mut().witness(&mut self.explorer.borrow_mut(), self.prompts[index])?.state
    }
}

/// Adds to the report on the new release. `asked` is what that was asked, and `before` the same of the old one.
/// `tours` gives ways that show as much of the old one as they can.
pub(super) fn compare<'q>(
    [old, new]: [&'q Story; 2],
    [before, asked]: [&'q Question<'q>; 2],
    budget: &Budget<'q>,
    tours: impl FnOnce(&Budget<'q>) -> Vec<Walkthrough>,
    report: &mut Report,
) {
    let mut listing = Listing::new([old, new], [before, asked], budget.overtime());
    let share = budget.part(LISTING_SHARE);
    let (explorer, is_listed) = listing.list(&share);
    if !is_listed {
        let [finding, following] = TOURS_SHARES.map(|share| budget.part(share));
        tours(&finding).iter().for_each(|tour| listing.follow(tour, &following));
    }
    let (analysis, slice) = listing.needs.analyses();
    let mut prompts = explorer.prompts(0);
    if !is_listed {
        prompts.truncate(MOST_LOADS_IF_UNLISTED);
    }
    let (listing, explorer) = (RefCell::new(listing), RefCell::new(explorer));
    let loads = Loads { listing: &listing, explorer: &explorer, prompts };

    let question = Question { saves: Some(&loads), ..*asked };
    let mut search = Search::on_slice(&question, &analysis, slice, budget);
    search.list(budget.part(1.0), Until::default());
    let (faults, mut is_confirmed) = findings::faults_alone(new, &mut search);
    let mut found = Vec::new();
    let is_known = |fault: &Finding| {
        let key = |finding: &Finding| (finding.diagnostic.code, finding.diagnostic.place.clone());
        report.findings.iter().any(|known| known.walkthrough.is_some() && key(known) == key(fault))
    };
    for fault in faults.into_iter().filter(|fault| !is_known(fault)) {
        let told = loads.after_a_load(fault);
        is_confirmed &= told.is_some();
        found.extend(told);
    }
    is_confirmed &= loads.traps(&mut search.explorer, &mut found);

    let is_loaded = search.explorer.roots().len() == loads.count();
    let late = budget.overtime().poll().err().filter(|_| !(is_confirmed && listing.borrow().is_confirmed));
    let is_whole =
        is_listed && explorer.borrow().doubts.is_empty() && is_loaded && search.is_complete() && late.is_none();
    let stopped = search.stopped.or(share.check().err()).or(late);
    // What the story's own start proves does not hold for all who play it.
    let unbroken = findings::proved_rules(&search);
    let is_safe = |rule: &String| is_whole && unbroken.contains(rule);
    let (proved, doubtful): (Vec<_>, Vec<_>) = std::mem::take(&mut report.rules_proved).into_iter().partition(is_safe);
    report.rules_proved = proved;
    report.rules_unknown.extend(doubtful.into_iter().filter(|rule| unbroken.contains(rule)));
    report.old_saves = Some(search.explorer.roots().len());

    let mut listing = listing.borrow_mut();
    found.extend(listing.losses.findings());
    findings::insert(&new.compiled, report, found);
    if !(is_whole && is_confirmed && listing.is_confirmed) {
        report.complete = false;
        report.findings.push(incomplete(stopped, is_whole, report.old_saves.unwrap_or(0)));
    }
}

/// The instructions of the old release that have become these goals. With none, its ways out are its endings.
pub(super) fn former_goals(old: &Compiled, new: &Compiled, goals: &[Addr]) -> Vec<Addr> {
    let heirs = if goals.is_empty() { HashMap::default() } else { Transfer::new(old, new).heirs().blocks };
    let has_become = |at: Addr, goal: Addr| {
        let (was, is) = (old.block_at(at), new.block_at(goal));
        let says_the_same = || {
            old.effects(at).shows.is_some() == new.effects(goal).shows.is_some()
                && old.sources.text(old.spans[at]) == new.sources.text(new.spans[goal])
        };
        heirs.get(&was) == Some(&is) && if goal == new[is].start { at == old[was].start } else { says_the_same() }
    };
    old.ops.iter().map(|(at, _)| at).filter(|&at| goals.iter().any(|&goal| has_become(at, goal))).collect()
}

impl Loads<'_, '_> {
    /// The finding with the way to the save as its walkthrough, and the way on from there in its hint.
    fn after_a_load(&self, mut finding: Finding) -> Option<Finding> {
        let Some(onwards) = finding.walkthrough.take() else { return Some(finding) };
        let witness =
            self.listing.borrow_mut().witness(&mut self.explorer.borrow_mut(), self.prompts[onwards.save?])?;
        let steps: Vec<String> = onwards.steps.iter().map(|step| format!("\"{}\"", brief(step))).collect();
        let then = if steps.is_empty() { "at once".to_owned() } else { format!("after {}", steps.join(", ")) };
        let flags =
            if onwards.args.is_empty() { String::new() } else { format!(", with `{}`", onwards.args.join(" ")) };
        let own = finding.diagnostic.hint.map(|hint| format!(" {hint}")).unwrap_or_default();
        finding.diagnostic.hint = Some(format!("A save from the old release leads here: {then}{flags}.{own}"));
        Some(Finding { walkthrough: Some(witness.walkthrough), ..finding })
    }

    /// One finding for each dead end of the new release that saves lead into. It tells whether each could be shown.
    fn traps(&self, loaded: &mut Explorer<'_>, found: &mut Vec<Finding>) -> bool {
        let (led_out, leads_out) = (self.explorer.borrow().leads_out(false), loaded.leads_out(true));
        let regions = loaded.regions(|id| !leads_out[id as usize]);
        let mut first_saves = HashMap::default();
        for (index, (&prompt, &root)) in self.prompts.iter().zip(loaded.roots()).enumerate() {
            if let Some(root) = root.filter(|&root| led_out[prompt as usize] && !leads_out[root as usize])
                && !self.explorer.borrow_mut().has_won_at(prompt)
            {
                first_saves.entry(regions[root as usize]).or_insert(index);
            }
        }
        let mut first_saves: Vec<usize> = first_saves.into_values().collect();
        first_saves.sort_unstable();
        let (count, before) = (first_saves.len(), found.len());
        found.extend(first_saves.into_iter().take(MOST_WALKTHROUGHS).filter_map(|index| self.trap(index)));
        found.len() - before == count
    }

    fn trap(&self, index: usize) -> Option<Finding> {
        let mut listing = self.listing.borrow_mut();
        let witness = listing.witness(&mut self.explorer.borrow_mut(), self.prompts[index])?;
        let (state, question) = (witness.state?, listing.needs.new);
        let story = question.story;
        let out = if question.goals.is_empty() { "an ending" } else { "the goal" };
        let message = format!("A player who saved here could reach {out} in the old release, and cannot in this one.");

        let inherited: HashSet<Slot> = listing.needs.heirs.slots.values().copied().collect();
        let is_new = |slot: &Slot| !inherited.contains(slot);
        let new = listing.needs.read_after(&state).into_iter().filter(is_new).filter_map(|slot| match slot {
            Slot::Variable(variable) => Some(&*story[variable].name).filter(|name| !name.starts_with('#')),
            Slot::Thing(thing) => story[thing].mark.is_none().then(|| &story[story[thing].name]),
        });
        let new: Vec<String> = new.take(MOST_NAMED_VARIABLES).map(|name| format!("`{name}`")).collect();
        let hint = match new.is_empty() {
            true => "Leave a way on from here for a player who has done only what the old release asked.".to_owned(),
            false => format!(
                "The way on asks about {}, which is new since that save. Let such a player still come by it, or if it has only changed its name, list it under `[renamed]` in `raconte.toml`.",
                new.join(", ")
            ),
        };
        let fault = Fault::error(one::place_of(story, &state), message).code("save-trapped").hint(hint);
        Some(Finding { walkthrough: Some(witness.walkthrough), ..Finding::new(story.diagnostic(fault)) })
    }
}

fn incomplete(stopped: Option<Stopped>, is_whole: bool, saves: usize) -> Finding {
    let (why, hint) = match stopped {
        _ if is_whole => (
            "Something that the search found did not replay",
            "This is a fault of raconte, not of the story. Please report it, with both releases.",
        ),
        Some(Stopped::Asked) => ("I was stopped", "Let it run for longer."),
        Some(Stopped::Time) => ("The time ran out", "Allow more with `--time`."),
        Some(Stopped::Work) => ("The work that I may do ran out", "Allow more with `--work`."),
        Some(Stopped::Memory) => ("The memory ran out", "Allow more with `--memory`."),
        None => (
            "I could try only some of the values that chance, the game or the player may give",
            "Pin the game's with `--set`.",
        ),
    };
    let message =
        format!("{why}, so not every save of the old release is covered. I loaded {}.", in_words(saves as f64));
    Finding::new(Diagnostic { code: "incomplete", ..Diagnostic::new(Severity::Warning, message).with_hint(hint) })
}
