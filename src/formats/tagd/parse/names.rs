//! Names, and the lists of them that statements and entries are made of.

use super::lines::Excerpt;
use super::{Parsed, Parser, refuse};
use crate::formats::tagd::syntax::{Item, ItemId, Name, Names, Uses, coordinates, is_space};
use crate::formats::tagd::vocabulary::Keyword;
use crate::source::names::{fold_case, is_letter_or_digit, is_name_char};

/// In bytes. A name is repeated in every phrase that it is a part of.
const LONGEST_NAME: usize = 250;
/// The machine looks no further back than this for the name that a command ends in.
const MOST_WORDS: usize = 64;

impl Parser<'_, '_> {
    /// Whether the text is a NAME, in this file.
    pub fn is_name(&self, text: &str) -> bool {
        text.starts_with(char::is_alphabetic)
            && !text.ends_with(|c| c == '_' || is_space(c))
            && text.chars().all(|c| is_name_char(c) || (self.is_heritage && is_space(c)))
    }

    /// A name that is only misspelt is reported and kept, so that nothing that refers to it fails as well.
    fn name(&mut self, excerpt: &Excerpt, text: &str) -> Parsed<Name> {
        let text = text.trim_matches(is_space);
        let Name { text: written, span } = excerpt.name(text);
        if text.is_empty() {
            return refuse(span, "A name is missing here.", "Write one, or take out the `|` or `.` beside the gap.");
        }
        let joined = written.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if joined.len() > LONGEST_NAME || joined.split('_').count() > MOST_WORDS {
            let message = format!("This name is over {LONGEST_NAME} bytes or {MOST_WORDS} words long.");
            return refuse(span, message, "Shorten it: a player has to type it.");
        }
        if !self.is_name(text) {
            let hint = match self.is_name(&joined) {
                true => format!("Write `{joined}`: a `_` is typed and printed as a space."),
                false => "A name is a letter, then letters, digits and `_`, and does not end in `_`.".to_owned(),
            };
            self.error(span, format!("`{text}` is not a valid name."), hint);
        }
        Ok(Name { text: joined, span })
    }

    /// `NAME|NAME.ID`. In a branch of a template, `||` parts the names.
    pub fn names(&mut self, excerpt: &Excerpt, text: &str, in_branch: bool) -> Parsed<Names> {
        let (names, id) = text.split_once('.').map_or((text, None), |(names, id)| (names, Some(id)));
        let mut found = Vec::new();
        let mut rest = Some(names);
        while let Some(names) = rest {
            let (name, after) = names.split_once('|').map_or((names, None), |(name, after)| (name, Some(after)));
            found.push(self.name(excerpt, name)?);
            rest = after.map(|after| after.strip_prefix('|').filter(|_| in_branch).unwrap_or(after));
        }
        Ok(Names { names: found, id: id.map(|text| id_of(excerpt, text)).transpose()?, span: excerpt.span(text) })
    }

    /// A room's coordinates, or one of its names.
    pub fn place(&mut self, excerpt: &Excerpt, text: &str) -> Parsed<Name> {
        let text = text.trim_matches(is_space);
        if coordinates(text).is_some() {
            return Ok(excerpt.name(text));
        }
        if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            return self.name(excerpt, text);
        }
        let hint = "Write three whole numbers of up to 18 digits, as in `0.-1.2`; or a name that starts with a letter.";
        refuse(excerpt.span(text), format!("`{text}` is neither a room's coordinates nor a name."), hint)
    }

    /// What stands between the parentheses of a block's statement.
    pub fn header(&mut self, keyword: Keyword, line: &Excerpt, text: &str) -> Parsed<Names> {
        let mut header = Names { names: Vec::new(), id: None, span: line.span(text) };
        match keyword {
            Keyword::Info if text.is_empty() => {}
            Keyword::Info => {
                return refuse(header.span, format!("`info` has no use for `{text}`."), "Write `info():`.");
            }
            Keyword::Room => {
                for (index, part) in text.split('|').enumerate() {
                    header.names.push(if index == 0 { self.place(line, part)? } else { self.name(line, part)? });
                }
            }
            Keyword::Exit if !text.contains(['.', '|']) => header.id = Some(id_of(line, text)?),
            _ => header = self.names(line, text, false)?,
        }
        match (keyword, &header.id) {
            (Keyword::Exit, None) => refuse(
                header.span,
                format!("The exit `{text}` has no ID."),
                format!("Add one, as in `exit({text}.1):`."),
            ),
            (Keyword::Action, Some(id)) if !self.is_heritage => {
                let message = format!("An action has no ID, such as `{}`.", id.text);
                refuse(id.span, message, "Leave it out: actions may share a name, and are all tried in order.")
            }
            _ => Ok(header),
        }
    }

    /// The item that these names refer to. It gets their aliases.
    pub fn item(&mut self, names: &Names) -> ItemId {
        let items = &mut self.world.items;
        let id = *self.item_ids.entry(names.key()).or_insert_with(|| {
            let (names, aliases, handlers) = (names.clone(), Vec::new(), Vec::new());
            items.push(Item { names, aliases, has_block: false, allow_take: false, handlers, uses: Uses::default() });
            items.len() - 1
        });
        let new = names.names[1..].iter().filter(|alias| self.aliases.insert((id, fold_case(&alias.text))));
        items[id].aliases.extend(new.cloned());
        id
    }

    /// The items that a condition or an effect is about.
    pub fn items(&mut self, keyword: Keyword, excerpt: &Excerpt, list: &str) -> Vec<ItemId> {
        let mut ids = Vec::new();
        for entry in entries(list) {
            let names = match entry.contains('(') {
                true => refuse(
                    excerpt.span(entry),
                    format!("`{entry}` is no item's name."),
                    "Only the lists `items` and `exits` can hold a template.",
                ),
                false => self.names(excerpt, entry, false),
            };
            let Some(mut names) = self.recover(names) else { break };
            if let Some(alias) = names.names.split_off(1).first() {
                let hint = format!("Write just `{}` here, and give the alias in the item's block.", names.written());
                self.error(alias.span, format!("I didn't expect the alias `{}` here.", alias.text), hint);
            }
            let id = self.item(&names);
            let uses = &mut self.world.items[id].uses;
            match keyword {
                Keyword::Gain => uses.gained = true,
                Keyword::Drop => uses.dropped = true,
                _ => _ = uses.needed_at.get_or_insert(names.span),
            }
            uses.disappears |= keyword == Keyword::Disappear;
            ids.push(id);
        }
        ids
    }
}

pub(super) fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '\n']).map(|entry| entry.trim_matches(is_space)).filter(|entry| !entry.is_empty())
}

fn id_of(excerpt: &Excerpt, text: &str) -> Parsed<Name> {
    let id = excerpt.name(text.trim_matches(is_space));
    match &*id.text {
        "" => refuse(id.span, "An ID is missing here.", "Write one of letters and digits, such as `1` or `front`."),
        text if text.len() <= LONGEST_NAME && text.chars().all(is_letter_or_digit) => Ok(id),
        text => {
            let hint = format!("An ID is up to {LONGEST_NAME} bytes of letters and digits, and follows all the names.");
            refuse(id.span, format!("`{text}` is not a valid ID."), hint)
        }
    }
}
