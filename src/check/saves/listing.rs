//! Lists the prompts of the old release, and tries the loader on them.

use foldhash::HashSet;

use super::losses::Losses;
use super::needs::Needs;
use crate::check::explicit::{Explorer, NodeId, Until};
use crate::check::limits::Budget;
use crate::check::survey::Question;
use crate::check::walkthrough::{Rest, Walkthrough, replay};
use crate::machine::Core;
use crate::play::save::{self, Loaded, Loss, Transfer};
use crate::play::state::{Moment, State};
use crate::play::{Playthrough, SaveError};
use crate::story::{Addr, ChoiceId, Compiled, Slot, Story, Value, VarId};

/// After so many states, and then each time that they have doubled, the listing asks whether it keeps the right things.
const FIRST_LOOK: usize = 2000;
/// What a load costs, in instructions.
const WORK_OF_A_LOAD: u64 = 1000;

/// All of a prompt that decides where its load goes on: its place, its options, and all pending calls.
type Shape = (Addr, Vec<ChoiceId>, Vec<Addr>);

pub(super) struct Listing<'q> {
    pub needs: Needs<'q>,
    pub losses: Losses<'q>,
    /// Whether real play has borne out all that the loads have said.
    pub is_confirmed: bool,
    stories: [&'q Story; 2],
    transfer: Transfer<'q>,
    /// Each of the game's variables in the new release, and what it was in the old.
    games: Vec<(VarId, VarId)>,
    shapes: HashSet<Shape>,
    /// What has been sought in real play.
    sought: HashSet<Result<Loss, String>>,
    overtime: Budget<'q>,
}

/// A prompt of the old release, come to in real play, and what its save is loaded as.
pub(super) struct Witness {
    pub walkthrough: Walkthrough,
    pub state: Option<State>,
}

impl<'q> Listing<'q> {
    pub fn new(stories: [&'q Story; 2], [old, new]: [&'q Question<'q>; 2], overtime: Budget<'q>) -> Self {
        let mut transfer = Transfer::new(old.story, new.story);
        let needs = Needs::new(old, new, transfer.heirs());
        let game = &needs.analyses().0.game;
        let heirs = needs.heirs.slots.iter().filter_map(|(old, new)| new.variable().zip(old.variable()));
        let games = heirs.filter(|&(new, _)| game.sets[new]).collect();
        let losses = Losses::new(old.story, new.story, needs.heirs.clone());
        let (shapes, sought) = Default::default();
        Self { needs, losses, is_confirmed: true, stories, transfer, games, shapes, sought, overtime }
    }

    /// With whether no state is left to try.
    pub fn list(&mut self, budget: &Budget<'q>) -> (Explorer<'q>, bool) {
        let mut next_look = FIRST_LOOK;
        loop {
            let (slice, watched) = (self.needs.slice_of_old(), self.needs.watched.len());
            let (mut explorer, mut seen) = (Explorer::new(self.needs.old, slice.clone(), budget), 0);
            loop {
                let is_listed = explorer.explore(budget, Until { states: Some(next_look), ..Until::default() });
                let has_stopped = !is_listed && explorer.states() <= next_look;
                for id in explorer.prompts(std::mem::replace(&mut seen, explorer.states())) {
                    if budget.spend(1).is_err() && self.overtime.poll().is_err() {
                        break;
                    }
                    self.inspect(&mut explorer, id, budget);
                }
                let has_grown = self.needs.have_grown(&slice, budget);
                if has_stopped || budget.poll().is_err() {
                    self.needs.are_met = !has_grown;
                    return (explorer, false);
                }
                if is_listed && !has_grown {
                    return (explorer, true);
                }
                next_look = next_look.max(2 * explorer.states());
                if has_grown || self.needs.watched.len() < watched {
                    break;
                }
            }
        }
    }

    /// Loads the state if it is the first of its shape, or has something that is being watched for.
    fn inspect(&mut self, explorer: &mut Explorer<'_>, id: NodeId, budget: &Budget<'_>) {
        let (story, core) = (self.needs.old.story, explorer.look_at(id).0);
        let watched: Vec<Slot> = self.needs.watched.iter().copied().filter(|&slot| is_set(story, core, slot)).collect();
        let frames = core.pending.iter().flat_map(|option| &option.frames).flat_map(|frames| &frames.calls);
        let shape = (
            core.next,
            core.pending.iter().map(|it| it.choice).collect(),
            core.calls.iter().chain(frames).copied().collect(),
        );
        if watched.is_empty() && self.shapes.contains(&shape) {
            return;
        }
        _ = budget.spend(WORK_OF_A_LOAD);
        let core = core.clone();
        let Some(loaded) = self.load(explorer, id, core.clone()) else { return };
        if self.shapes.insert(shape) {
            self.needs.cross(&core, &loaded.state, &loaded.rehearsed);
        }
        // A list may yet come to hold an item that is gone, and a mark that showing a menu spent is dropped in silence.
        let is_told = |slot: &Slot| match *slot {
            Slot::Variable(variable)
                if matches!(story[variable].initial, Value::List(_)) && self.needs.heirs.slots.contains_key(slot) =>
            {
                let is_its_own = |loss: &Loss| matches!(loss, Loss::Origins(name) if **name == *story[variable].name);
                loaded.losses.iter().any(|loss| matches!(loss, Loss::Member(_)) || is_its_own(loss))
            }
            Slot::Variable(_) | Slot::Thing(_) => !loaded.losses.is_empty(),
        };
        for slot in watched.into_iter().filter(is_told).collect::<Vec<_>>() {
            self.needs.watched.remove(&slot);
        }
    }

    /// Whatever the load says for the first time is sought in real play.
    fn load(&mut self, explorer: &mut Explorer<'_>, id: NodeId, core: Core) -> Option<Loaded> {
        let outcome = self.transfer.carry(&State { core, moment: Moment::Asking, ..State::default() });
        if self.is_news(outcome.as_ref().map(|loaded| &loaded.losses)) {
            self.is_confirmed &= self.witness(explorer, id).is_some();
        }
        outcome.ok()
    }

    /// See [`Saves::sketch`](crate::check::survey::Saves::sketch).
    pub fn sketch(&mut self, explorer: &mut Explorer<'_>, id: NodeId) -> Option<(Core, Vec<VarId>)> {
        _ = self.overtime.spend(WORK_OF_A_LOAD);
        let (core, decided) = {
            let (core, is_undecided) = explorer.look_at(id);
            (core.clone(), self.games.iter().filter(|&&(_, old)| !is_undecided(old)).map(|&(new, _)| new).collect())
        };
        let loaded = self.load(explorer, id, core)?;
        self.needs.are_met.then_some((loaded.state.core, decided))
    }

    /// Plays to the prompt, saves and loads. What the load says becomes findings.
    pub fn witness(&mut self, explorer: &mut Explorer<'_>, id: NodeId) -> Option<Witness> {
        let old = self.stories[0];
        let played = explorer.route_to_state(id).and_then(|route| replay(old, &route, &self.overtime, |_| false));
        self.is_confirmed &= played.is_some();
        let played = played.filter(|it| matches!(it.rest, Rest::Prompt))?;
        let (mut walkthrough, mut play) = (played.walkthrough, Playthrough::with_seed(old, 1));
        walkthrough.in_old_release = true;
        walkthrough.play(&mut play).ok()?;
        play.next_event().ok()?;
        let outcome = save::read(&self.stories[1].compiled, &play.save());
        self.losses.note(&outcome, &walkthrough);
        Some(Witness { walkthrough, state: outcome.ok().map(|(state, _)| state) })
    }

    /// Saves and loads at each prompt of a way through the old release, however deep that lies.
    pub fn follow(&mut self, tour: &Walkthrough, budget: &Budget<'_>) {
        tour.at_each_prompt(self.stories[0], |play, way_here| {
            if budget.spend(10 * WORK_OF_A_LOAD).is_err() {
                return;
            }
            let outcome = save::read(&self.stories[1].compiled, &play.save());
            if self.is_news(outcome.as_ref().map(|(_, losses)| losses)) {
                let mut walkthrough = way_here();
                walkthrough.in_old_release = true;
                self.losses.note(&outcome, &walkthrough);
            }
        });
    }

    /// Whether a load says something for the first time.
    fn is_news(&mut self, outcome: Result<&Vec<Loss>, &SaveError>) -> bool {
        let before = self.sought.len();
        match outcome {
            Ok(losses) => self.sought.extend(losses.iter().cloned().map(Ok)),
            Err(refusal) => _ = self.sought.insert(Err(refusal.to_string())),
        }
        self.sought.len() > before
    }
}

/// Whether a save would mention it.
fn is_set(story: &Compiled, core: &Core, slot: Slot) -> bool {
    match slot {
        Slot::Thing(thing) => core.pairs.iter().any(|pair| pair.0 == thing),
        Slot::Variable(id) if story[id].name.starts_with('#') => core.store.values[id] != story[id].initial,
        Slot::Variable(id) => core.store.values[id] != Value::Null,
    }
}
