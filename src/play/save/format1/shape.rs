//! The JSON of format 1. It never changes.

use std::borrow::Cow;

use serde::Deserialize;

use crate::play::save::schema::{Variables, no_holder};
use crate::play::state::Stage;

pub(super) type Text = Cow<'static, str>;

#[derive(Deserialize)]
pub(in crate::play::save) struct Save {
    pub(super) story: Text,
    pub(super) sample: Vec<u32>,
    pub(super) language: Option<Text>,
    pub(super) at: At,
    #[serde(default)]
    pub(super) calls: Vec<Point>,
    pub(super) skips_to: Option<String>,
    pub(super) variables: Variables<'static>,
    #[serde(default)]
    pub(super) internal: Variables<'static>,
    #[serde(default)]
    pub(super) things: Vec<Thing>,
    #[serde(default)]
    pub(super) stage: Stage,
    pub(super) random: Text,
    pub(super) last_command: Option<Text>,
    #[serde(default)]
    pub(super) recap: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum At {
    Entering(String),
    Starting(String),
    After(Point),
    Prompt {
        point: Point,
        #[serde(default)]
        options: Vec<Offer>,
        answer: Option<String>,
    },
    End,
}

#[derive(Deserialize)]
pub(super) struct Point {
    pub block: String,
    pub kind: String,
    pub hash: u32,
    /// Among the block's instructions of this kind and hash.
    #[serde(default)]
    pub among_equals: Rank,
    #[serde(default)]
    pub among_kind: Rank,
}

/// A position from 0, and how many there are.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Rank(pub usize, pub usize);

impl Default for Rank {
    fn default() -> Self {
        Rank(0, 1)
    }
}

#[derive(Deserialize)]
pub(super) struct Offer {
    pub text: Text,
    #[serde(default)]
    pub tags: Vec<String>,
    pub leads_to: String,
    pub hash: u32,
    #[serde(default)]
    pub among_equals: Rank,
}

#[derive(Deserialize)]
pub(super) struct Line {
    pub speaker: Option<Text>,
    pub text: Text,
    /// Left out where it is the block of the line before.
    pub block: Option<String>,
    /// 0 for a line that an earlier load did not find.
    pub hash: u32,
}

#[derive(Deserialize)]
pub(super) struct Thing {
    pub kind: Text,
    /// `FILE#BLOCK` for a mark, and `FILE` for any other thing.
    pub within: String,
    pub name: Text,
    #[serde(default = "no_holder")]
    pub holders: Vec<Text>,
    #[serde(default)]
    pub just_spent: Vec<Text>,
    pub mark: Option<Mark>,
}

#[derive(Deserialize)]
pub(super) struct Mark {
    pub leads_to: String,
    /// Among its block's marks with these words and this target.
    #[serde(default)]
    pub among_equals: Rank,
    /// Whether no other mark of the file has these words.
    #[serde(default)]
    pub unique: bool,
    /// The hashes of its block's other marks with this target, unless they were too many.
    pub rivals: Option<Vec<u32>>,
}
