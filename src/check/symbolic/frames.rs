//! Calls, threads and options in a symbolic state: the locals that they keep, and the way back to them.
//!
//! A local is copied only if it is live, and otherwise gets its initial value back.

use super::field::{Field, Offer, Place, Standing};
use super::sets::Set;
use super::state::{Context, State};
use super::term::{Cases, Term};
use crate::story::{Addr, VarId};

impl State<'_> {
    /// Copies the locals that the instruction at `keeper` keeps, as far as they are live at `resumed`.
    fn keep(&mut self, keeper: Addr, resumed: &Place, copy: impl Fn(VarId) -> Field) {
        for &local in self.context.kept_by(keeper) {
            if self.context.is_live(resumed, Field::Variable(local)) {
                self.set(copy(local), self.get(Field::Variable(local)));
            }
        }
    }

    /// Copies what these calls keep from one owner's depths to another's.
    fn copy_calls(&mut self, source: &Self, calls: &[Addr], from: (Option<Offer>, usize), to: (Option<Offer>, usize)) {
        for (depth, &call) in calls.iter().enumerate() {
            for &local in self.context.kept_by(call) {
                let [from, to] = [from, to].map(|(owner, base)| Field::Kept(owner, (base + depth) as u32, local));
                self.set(to, source.get(from));
            }
        }
    }

    /// Forgets what the frames from this depth on keep, but not the options' frames.
    pub fn drop_frames(&mut self, depth: usize) {
        self.reset(Field::Kept(None, depth as u32, VarId(0))..Field::Kept(None, u32::MAX, VarId(0)));
    }

    fn restore(&mut self, source: &Self, locals: &[VarId], owner: Option<Offer>, depth: usize) {
        for &local in locals {
            self.set(Field::Variable(local), source.get(Field::Kept(owner, depth as u32, local)));
        }
    }

    pub fn call(&mut self, place: &Place, to: Addr) -> Place {
        self.keep(place.at(), place, |local| Field::Kept(None, place.frames().len() as u32, local));
        Place::new(&place.0, to)
    }

    /// Ends the calls from this depth on, and goes on at `to`.
    pub fn end_calls(&mut self, place: &Place, depth: usize, to: Addr) -> Place {
        let before = self.clone();
        for (depth, &call) in place.frames().iter().enumerate().skip(depth).rev() {
            self.restore(&before, before.context.kept_by(call), None, depth);
        }
        self.drop_frames(depth);
        Place::new(&place.0[..depth], to)
    }

    pub fn fork(&mut self, place: &Place, to: Addr) -> Place {
        let base = place.base(self.context.story);
        let calls = &place.frames()[base..];
        self.keep(place.at(), &place.next(), |local| Field::Kept(None, place.frames().len() as u32, local));
        self.copy_calls(&self.clone(), calls, (None, base), (None, place.0.len()));
        Place::new(&[&place.0, calls].concat(), to)
    }

    pub fn join(&mut self, place: &Place) -> Place {
        let Some(depth) = place.base(self.context.story).checked_sub(1) else { return place.next() };
        self.drop_frames(depth + 1);
        self.end_calls(&Place::new(&place.0[..=depth], place.at()), depth, place.0[depth].next())
    }

    /// Whether it is on its way to a menu, in a thread or with options.
    pub fn gathers_options(&self, place: &Place) -> bool {
        place.base(self.context.story) > 0 || self.written.range(Field::FIRST_OFFERED..).next().is_some()
    }

    /// The options that may have been offered.
    pub fn options(&self) -> Cases<Offer> {
        let offered = |field| if let Field::Offered(offer) = field { Some((self.holds(field), offer)) } else { None };
        self.fields(Field::FIRST_OFFERED..).into_iter().filter_map(offered).filter(|it| !it.0.is_empty()).collect()
    }

    /// The states that have an option like this one, whatever its calls.
    pub fn has_option(&self, offer: Offer) -> Set {
        let alike = self
            .fields(Field::Offered(Offer { calls: 0, ..offer })..=Field::Offered(Offer { calls: u32::MAX, ..offer }));
        self.context.sets.any(alike.into_iter().map(|field| self.holds(field)))
    }

    /// Adds the option of the instruction at the place. Its `calls` are filled in here.
    pub fn add_option(&mut self, place: &Place, mut offer: Offer) {
        let Context { story, .. } = self.context;
        if story[offer.choice].keeps.is_some() && offer.standing != Standing::Withheld {
            let base = place.base(story);
            let calls = &place.frames()[base..];
            offer.calls = self.context.number_of(calls);
            self.copy_calls(&self.clone(), calls, (None, base), (Some(offer), 0));
            let resumed = Place::new(calls, story[offer.choice].target);
            self.keep(place.at(), &resumed, |local| Field::Kept(Some(offer), calls.len() as u32, local));
        }
        self.set(Field::Offered(offer), Term::constant(true));
    }

    pub fn drop_options(&mut self) {
        self.reset(Field::Kept(None, u32::MAX, VarId(0))..);
    }

    /// Forgets the options and the threads. The running thread's calls are left.
    pub fn drop_threads(&mut self, place: &Place) -> Place {
        let (before, base) = (self.clone(), place.base(self.context.story));
        if base == 0 {
            self.drop_options();
        } else {
            self.reset(Field::FIRST_KEPT..);
            self.copy_calls(&before, &place.frames()[base..], (None, base), (None, 0));
        }
        Place(place.0[base..].to_vec())
    }

    /// Goes where an option of the `menu` state leads. This state has dropped that one's threads, and is at `place`.
    pub fn follow(&mut self, menu: &Self, place: &Place, offer: Offer) -> Place {
        let story = self.context.story;
        let Some(locals) = story[offer.choice].keeps else { return place.moved(story[offer.choice].target) };
        let calls = self.context.calls_numbered(offer.calls);
        self.drop_frames(0);
        self.copy_calls(menu, &calls, (Some(offer), 0), (None, 0));
        self.restore(menu, &story[locals], Some(offer), calls.len());
        Place::new(&calls, story[offer.choice].target)
    }
}
