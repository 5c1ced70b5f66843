//! The everyday ways to say yes, no, or where to go.

use crate::source::names::{fold_case, is_letter_or_digit};

/// Something that players say in many ways. An intfic keyword names one as `@AFFIRMATIVES`, `@NORTHS` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Meaning {
    /// Yes, yeah, sure.
    Yes,
    /// No, nope, nah.
    No,
    /// Maybe, dunno, not sure.
    Unsure,
    /// North, or forward.
    North,
    /// East, or right.
    East,
    /// South, or backward.
    South,
    /// West, or left.
    West,
    /// Up, or climb.
    Up,
    /// Down, or descend.
    Down,
    /// Back, return, retreat.
    Return,
    /// Save the game.
    Save,
    /// Load a game.
    Load,
    /// Quit, exit.
    Exit,
}

const LISTS: [(Meaning, &str, &str); 13] = [
    (
        Meaning::Yes,
        "@AFFIRMATIVES",
        "yes,y,yeah,yea,yep,yup,sure,ok,okay,aye,alright,all right,of course,certainly,absolutely,definitely,\
         yes please,affirmative,indeed,why not",
    ),
    (Meaning::No, "@NEGATIVES", "no,n,nope,nah,nay,never,no way,no thanks,no thank you,not really,negative,not at all"),
    (
        Meaning::Unsure,
        "@UNSURATIVES",
        "maybe,dunno,not sure,unsure,perhaps,possibly,idk,i dunno,i dont know,dont know,im not sure,no idea,who knows",
    ),
    (Meaning::North, "@NORTHS", "north,n,go north,forward,forwards,go forward,ahead"),
    (Meaning::East, "@EASTS", "east,e,go east,right,go right"),
    (Meaning::South, "@SOUTHS", "south,s,go south,backward,backwards,go backward"),
    (Meaning::West, "@WESTS", "west,w,go west,left,go left"),
    (Meaning::Up, "@UPS", "up,u,go up,climb,climb up,ascend,upstairs"),
    (Meaning::Down, "@DOWNS", "down,d,go down,descend,climb down,downstairs"),
    (Meaning::Return, "@RETURNS", "back,go back,return,retreat,turn back"),
    (Meaning::Save, "@SAVES", "save,save game"),
    (Meaning::Load, "@LOADS", "load,load game,restore"),
    (Meaning::Exit, "@EXITS", "quit,exit,quit game,exit game"),
];

impl Meaning {
    /// Whether the typed text says this, letter case and punctuation aside. `n` says both no and north.
    pub fn is_said_by(self, typed: &str) -> bool {
        let typed = simplify(typed);
        self.words().any(|words| words == typed)
    }

    /// The plainest way comes first.
    pub(crate) fn words(self) -> impl Iterator<Item = &'static str> {
        LISTS.iter().filter(move |list| list.0 == self).flat_map(|list| list.2.split(','))
    }

    pub(crate) fn named(keyword: &str) -> Option<Meaning> {
        LISTS.iter().find(|list| list.1.eq_ignore_ascii_case(keyword)).map(|list| list.0)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        LISTS.iter().map(|list| list.1)
    }
}

/// Without letter case, and with only letters, digits and single spaces between words.
pub(crate) fn simplify(text: &str) -> String {
    let mut simple = fold_case(text);
    simple.retain(|c| is_letter_or_digit(c) || c.is_whitespace());
    if simple.contains(char::is_whitespace) { simple.split_whitespace().collect::<Vec<_>>().join(" ") } else { simple }
}
