use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use raconte::{Event, Playthrough};

use super::{after, reply, world};
use crate::support::{seeded, turn};

/// The cup is always listed in `a`, in `b` only while `shown`, and never in `c`.
const HOUSE: &str = "var(shown, 0)
    room(a):
    items: cup
    exits: a, b, c
    room(b):
    items: $(equals:shown,1;cup)$
    exits: a, b, c
    room(c):
    exits: a, b, c
    item(cup):
    allow_take: yes
    action(drop):
    drop: cup
    action(lose):
    lose: cup
    action(gain):
    gain: cup
    action(smash):
    disappear: cup
    action(flip):
    succeed: #(shown=@(1-shown)@)#
    action(report):
    succeed: $(require_location:a,cup;a)$$(require_location:b,cup;b)$$(require_location:c,cup;c)$\
             $(require_here:cup;h)$$(require_inventory:cup;i)$.";

/// The rules for copies, written down directly.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct House {
    room: usize,
    shown: bool,
    carried: bool,
    /// Whether the cup was put in each room, or removed from it.
    changed: [Option<bool>; 3],
}

impl House {
    fn holds(&self, room: usize) -> bool {
        self.changed[room].unwrap_or([true, self.shown, false][room])
    }

    fn obey(&mut self, command: &str) {
        let is_here = self.holds(self.room);
        match command {
            "take cup" if is_here && !self.carried => (self.carried, self.changed[self.room]) = (true, Some(false)),
            "drop" => (self.carried, self.changed[self.room]) = (false, Some(true)),
            "smash" if is_here => self.changed[self.room] = Some(false),
            "lose" | "gain" => self.carried = command == "gain",
            "flip" => self.shown = !self.shown,
            _ => self.room = "abc".find(command).unwrap_or(self.room),
        }
        // No command can tell these from a room that is as listed.
        self.changed = [self.changed[0].filter(|&put| !put), self.changed[1], self.changed[2].filter(|&put| put)];
    }

    fn report(&self) -> String {
        let facts = [self.holds(0), self.holds(1), self.holds(2), self.holds(self.room), self.carried, true];
        "abchi.".chars().zip(facts).filter(|fact| fact.1).map(|fact| fact.0).collect()
    }
}

#[test]
fn every_state_of_a_house_follows_the_rules_and_has_one_save() {
    let story = world(HOUSE);
    let mut play = after(&story, &["report"]);
    let mut saves = BTreeMap::from([(House::default(), play.save())]);
    let mut unexplored = vec![House::default()];
    while let Some(house) = unexplored.pop() {
        for command in ["a", "b", "c", "take cup", "drop", "smash", "lose", "gain", "flip"] {
            let mut next = house.clone();
            next.obey(command);
            play.restore(&saves[&house]).unwrap();
            reply(&mut play, command);
            assert_eq!(reply(&mut play, "report"), next.report());
            if !saves.contains_key(&next) {
                unexplored.push(next.clone());
            }
            assert_eq!(*saves.entry(next).or_insert_with(|| play.save()), play.save());
        }
    }
    assert_eq!(saves.values().collect::<BTreeSet<_>>().len(), 3 * 2 * 2 * (2 * 3 * 2));
}

const TOWER: &str = "info():
    title: Tower
    author: Ada
    var(n, 0)
    room(0.0.0):
    first_enter: Your name? #(_write_to=_name)#
    description: !(_name)! at turn !(_turn)!, with luck !(_random)!.
    items: bell
    exits: up.1
    room(0.0.1):
    description: The top. $(more_than:n,4;#(_game_over=1)#)$
    exits: down
    item(bell):
    allow_take: yes
    on_ring: Ding.
    exit(1):
    more_than: n, 0
    succeed: You climb.
    action(ring_bell):
    equals: _yesno, 1
    succeed: First. #(n+1)#
    action(ring_bell):
    more_than: n, 1
    succeed: #(n+1)#";

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_save_between_any_two_events_goes_on_the_same(
        commands in prop::collection::vec(prop::sample::select(&["ring bell", "u", "d", "take bell", "g", "l", "hm"][..]), 16),
    ) {
        let story = world(TOWER);
        let (mut steady, mut reloaded) = (Playthrough::with_seed(&story, 3), Playthrough::with_seed(&story, 3));
        let mut commands = commands.into_iter();
        loop {
            let save = reloaded.save();
            reloaded = Playthrough::new(&story);
            prop_assert!(reloaded.restore(&save).unwrap().is_empty());
            let event = steady.next_event().unwrap();
            prop_assert_eq!(event.to_string(), reloaded.next_event().unwrap().to_string());
            if matches!(event, Event::Input(_) | Event::End) {
                let Some(command) = commands.next().filter(|_| matches!(event, Event::Input(_))) else { break };
                steady.answer(command).unwrap();
                reloaded.answer(command).unwrap();
            }
        }
    }
}

#[test]
fn a_save_survives_new_rooms_new_items_and_a_name_for_its_room() {
    let before = "room(0.0.0):\nfirst_enter: You wake in a bare hall.\ndescription: Hall.\nitems: lamp\n\
                  item(lamp):\nallow_take: yes";
    let edited = format!("room(1.0.0):\nitems: axe\nitem(axe):\nallow_take: yes\n{}", before.replace("0)", "0|hall)"));
    let mut play = Playthrough::new(&world(&edited));
    assert_eq!(play.restore(&after(&world(before), &["take lamp"]).save()).unwrap(), [""; 0]);
    turn(&mut play);
    let replies = ["look", "i", "take lamp"].map(|command| reply(&mut play, command));
    assert_eq!(replies, ["Hall.", "You carry: lamp.", "You already have the lamp."]);
}
