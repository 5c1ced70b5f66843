//! All of a story's words that can be translated.

use foldhash::HashMap;

use crate::source::Place;
use crate::source::names::nfc;
use crate::story::{ChoiceId, Compiled, Line, LineId, Piece, Story, Str, Text};

/// Follows an option's id, in the id of its keywords.
pub(super) const KEYWORDS: &str = ":keywords";

/// Some words of a story, for a translator or a voice actor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Translatable {
    /// As [`Line::id`](crate::Line::id) gives it. For keywords, it is their option's with `:keywords` added.
    pub id: String,
    /// The words, with `{name}` for each computed part, and without any line break at either end.
    pub text: String,
    /// Who speaks, with `{name}` for each computed part. `None` for narration, and for an option that is not
    /// said aloud. Where several actors may say one, they are joined by ` / `.
    pub speaker: Option<String>,
    /// Where they are written.
    pub place: Place,
    /// What they are for.
    pub role: Role,
}

/// What some words of a story are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Narration, speech or a heading.
    Line,
    /// An option of a menu.
    Option,
    /// A part of another line, or words that the story's code keeps or hands to the game.
    Fragment,
    /// What a player may type to pick an option, separated by commas.
    Keywords,
    /// A message of the engine's own, such as "Taken."
    Stock,
    /// A line or option that the writer wants as it is in every language.
    Untranslated,
}

impl Story {
    /// Every text that has words in it, file by file and block by block, as this story shows it.
    /// An id that the writer has given to several lines comes once for each.
    pub fn strings(&self) -> impl Iterator<Item = Translatable> {
        let story = &*self.compiled;
        slots(story).map(move |string| {
            let (speaker, place) = (string.speaker(story), story.place(string.line(story).span));
            Translatable { id: string.id, text: string.text, speaker, place, role: string.role }
        })
    }
}

pub(super) struct Listed {
    pub id: String,
    pub text: String,
    pub role: Role,
    pub slot: Slot,
    /// Who may say an option once it is picked.
    pub said_by: Vec<String>,
}

impl Listed {
    pub fn line_id(&self, story: &Compiled) -> LineId {
        match self.slot {
            Slot::Line(line) => line,
            Slot::Keywords(choice) => story[choice].line,
        }
    }

    pub fn line<'a>(&self, story: &'a Compiled) -> &'a Line {
        &story[self.line_id(story)]
    }

    pub fn speaker(&self, story: &Compiled) -> Option<String> {
        let own = story.outline(self.line(story).speaker);
        Some(if own.is_empty() { self.said_by.join(" / ") } else { own.into_owned() }).filter(|name| !name.is_empty())
    }
}

/// Where a translation goes.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Line(LineId),
    Keywords(ChoiceId),
}

pub(super) fn slots(story: &Compiled) -> impl Iterator<Item = Listed> {
    let uses = story.all_effects().filter_map(|(_, effects)| {
        let is_stored_or_offered = effects.variable().is_some() || effects.offered().is_some();
        Some((effects.shows.filter(|_| is_stored_or_offered)?, effects.offered()))
    });
    let uses: HashMap<LineId, Option<ChoiceId>> = uses.collect();
    let speakers = super::speakers::of_options(story);
    story.lines.iter().flat_map(move |(id, line)| {
        let (role, choice) = match uses.get(&id) {
            _ if line.is_stock() => (Role::Stock, None),
            _ if line.details.as_ref().is_some_and(|details| details.untranslated) => (Role::Untranslated, None),
            Some(&Some(choice)) => (Role::Option, Some(choice)),
            Some(None) => (Role::Fragment, None),
            None => (Role::Line, None),
        };
        let words = has_words(story, line.text).then(|| Listed {
            id: story.line_id(id),
            text: story.outline(line.text).trim_matches('\n').to_owned(),
            role,
            slot: Slot::Line(id),
            said_by: choice
                .and_then(|choice| speakers.get(&choice))
                .into_iter()
                .flatten()
                .map(|&name| name.into())
                .collect(),
        });
        let keywords = choice.filter(|&choice| !story[choice].keywords.is_empty()).map(|choice| Listed {
            id: story.line_id(id) + KEYWORDS,
            text: story[story[choice].keywords].to_owned(),
            role: Role::Keywords,
            slot: Slot::Keywords(choice),
            said_by: Vec::new(),
        });
        words.into_iter().chain(keywords)
    })
}

/// What a PO file has an entry for, the engine's own words last. Lines with one id and one text share an entry.
pub(super) fn to_translate(story: &Compiled) -> Vec<Vec<Listed>> {
    let (stock, own): (Vec<_>, Vec<_>) = slots(story).partition(|string| string.role == Role::Stock);
    let (mut texts, mut known) = (Vec::<Vec<Listed>>::new(), HashMap::default());
    for string in own.into_iter().chain(stock).filter(|string| string.role != Role::Untranslated) {
        let index = *known.entry((string.id.clone(), nfc(&string.text).into_owned())).or_insert(texts.len());
        match texts.get_mut(index) {
            Some(uses) => uses.push(string),
            None => texts.push(vec![string]),
        }
    }
    texts
}

/// The id of an equal line in the same block.
pub(super) fn with_rank(id: &str, rank: usize) -> String {
    let hash_at = id.rfind(':').unwrap_or(id.len());
    format!("{}.{rank}", &id[..id[hash_at..].find('.').map_or(id.len(), |dot| hash_at + dot)])
}

fn has_words(story: &Compiled, text: Text) -> bool {
    let shows = |words: Str| story[words].contains(|c: char| !c.is_whitespace() && !c.is_control());
    match text {
        Text::Constant(words) => shows(words),
        Text::Computed(template) => {
            story[template].pieces.iter().any(|&piece| matches!(piece, Piece::Words(words) if shows(words)))
        }
    }
}
