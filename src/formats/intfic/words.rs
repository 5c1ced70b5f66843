//! The everyday ways to say yes, no, or where to go.

use crate::source::names::simplify;
use crate::story::WordList;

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

/// In the order of [`Meaning`].
pub(super) const LISTS: &[WordList] = &[
    WordList {
        keyword: "@AFFIRMATIVES",
        words: "yes,y,yeah,yea,yep,yup,sure,ok,okay,aye,alright,all right,of course,certainly,absolutely,definitely,\
         yes please,affirmative,indeed,why not",
    },
    WordList {
        keyword: "@NEGATIVES",
        words: "no,n,nope,nah,nay,never,no way,no thanks,no thank you,not really,negative,not at all",
    },
    WordList {
        keyword: "@UNSURATIVES",
        words: "maybe,dunno,not sure,unsure,perhaps,possibly,idk,i dunno,i dont know,dont know,im not sure,no idea,who knows",
    },
    WordList { keyword: "@NORTHS", words: "north,n,go north,forward,forwards,go forward,ahead" },
    WordList { keyword: "@EASTS", words: "east,e,go east,right,go right" },
    WordList { keyword: "@SOUTHS", words: "south,s,go south,backward,backwards,go backward" },
    WordList { keyword: "@WESTS", words: "west,w,go west,left,go left" },
    WordList { keyword: "@UPS", words: "up,u,go up,climb,climb up,ascend,upstairs" },
    WordList { keyword: "@DOWNS", words: "down,d,go down,descend,climb down,downstairs" },
    WordList { keyword: "@RETURNS", words: "back,go back,return,retreat,turn back" },
    WordList { keyword: "@SAVES", words: "save,save game" },
    WordList { keyword: "@LOADS", words: "load,load game,restore" },
    WordList { keyword: "@EXITS", words: "quit,exit,quit game,exit game" },
];

impl Meaning {
    /// Whether the typed text says this, letter case and punctuation aside. `n` says both no and north.
    pub fn is_said_by(self, typed: &str) -> bool {
        LISTS[self as usize].has(&simplify(typed))
    }
}
