//! Gathers a block's lines into properties, and adds the block to the world.

use foldhash::HashMap;

use super::lines::Excerpt;
use super::value::Scanner;
use super::{Parser, refuse};
use crate::formats::tagd::atlas::duplicate;
use crate::formats::tagd::syntax::{
    Attempt, Effect, Name, Names, Room, Text, coordinates, is_space, is_space_or_break,
};
use crate::formats::tagd::vocabulary::Keyword;
use crate::source::names::{did_you_mean, fold_case, is_name_char, nearest};
use crate::source::prose::INDENT;
use crate::story::Note;

pub(super) struct Block {
    statement: Keyword,
    /// `None` if its statement is malformed.
    names: Option<Names>,
    properties: Vec<Property>,
    /// The texts and lists, which a repeated property goes on with.
    joined: HashMap<(Keyword, String), usize>,
    /// The property that the next line continues.
    open: Option<usize>,
    /// Whether that property has had only its name so far, so that the next line starts its value.
    awaits_value: bool,
    /// Whether that property's own line is laid out with ideographic spaces, which are then no part of its text.
    is_laid_out_wide: bool,
}

struct Property {
    /// `None` for what an `info` block merely notes.
    keyword: Option<Keyword>,
    /// As written; for a handler, its verb.
    name: Name,
    value: Excerpt,
}

impl Property {
    fn text(&self) -> &str {
        self.value.text.trim_matches(is_space_or_break)
    }
}

impl Block {
    pub fn new(statement: Keyword, names: Option<Names>) -> Self {
        Self {
            statement,
            names,
            properties: Vec::new(),
            joined: HashMap::default(),
            open: None,
            awaits_value: false,
            is_laid_out_wide: false,
        }
    }

    fn start(&mut self, keyword: Option<Keyword>, name: Name) {
        use Keyword::*;
        let mut index = self.properties.len();
        if let Some(keyword @ (Description | FirstEnter | Items | Exits | Succeed | Fail | On)) = keyword {
            let verb = if keyword == On { fold_case(&name.text) } else { String::new() };
            index = *self.joined.entry((keyword, verb)).or_insert(index);
        }
        match self.properties.get_mut(index) {
            Some(earlier) => earlier.value.text.push('\n'),
            None => self.properties.push(Property { keyword, name, value: Excerpt::default() }),
        }
        self.open = Some(index);
    }
}

impl Parser<'_, '_> {
    pub fn block_line(&mut self, block: &mut Block, line: &Excerpt, text: &str) {
        let starts = self.property_of(block.statement, line, text);
        let (is_new, mut value) = (starts.is_some(), text);
        if let Some((keyword, name, rest)) = starts {
            value = rest.trim_start_matches(is_space);
            self.builder.note(name.span, Note::Keyword);
            block.start(keyword, name);
            block.is_laid_out_wide = line.text.starts_with(INDENT);
            if keyword == Some(Keyword::Vocabulary) {
                self.use_vocabulary(line, value);
            }
        }
        let Some(property) = block.open.map(|index| &mut block.properties[index]) else {
            if !text.is_empty() && !std::mem::replace(&mut self.is_skipping, true) {
                let hint = self.meant_statement(text).unwrap_or_else(|| self.property_hint(block.statement, text));
                self.error(line.span(text), "This text comes before the block's first property.", hint);
            }
            return;
        };
        if !is_new {
            self.lint_continuation(block.statement, property, line, text);
            if !block.awaits_value {
                property.value.text.push('\n');
            }
        }
        block.awaits_value = is_new && value.is_empty();
        if !value.is_empty() && !block.is_laid_out_wide {
            value = line.with_indent(value);
        }
        property.value.extend(line, value);
    }

    /// The property that the line starts, with its name and the rest of the line.
    fn property_of<'t>(
        &self,
        statement: Keyword,
        line: &Excerpt,
        text: &'t str,
    ) -> Option<(Option<Keyword>, Name, &'t str)> {
        let (word, rest) = text.split_once(':')?;
        let vocabulary = &self.world.vocabulary;
        if let Some(keyword) = vocabulary.keyword(word).filter(|keyword| keyword.belongs_to(statement)) {
            return Some((Some(keyword), line.name(word), rest));
        }
        match statement {
            Keyword::Item if self.is_name(word) => {
                Some((Some(Keyword::On), Name { text: vocabulary.handler_verb(word)?, span: line.span(word) }, rest))
            }
            Keyword::Info if self.is_name(word) && rest.chars().next().is_none_or(is_space) => {
                Some((None, line.name(word), rest))
            }
            _ => None,
        }
    }

    fn lint_continuation(&mut self, statement: Keyword, property: &Property, line: &Excerpt, text: &str) {
        if property.keyword == Some(Keyword::Vocabulary) && !text.is_empty() {
            let hint = "Give just the file's name, on the same line as `vocabulary:`.";
            return self.error(line.span(text), "`vocabulary` cannot go on over several lines.", hint);
        }
        if let Some((word, _)) = text.strip_suffix("):").and_then(|text| text.split_once('('))
            && let word = word.trim_end_matches(is_space).to_lowercase()
            && self.world.vocabulary.keyword(&word).is_some_and(Keyword::is_statement)
        {
            let hint = format!("Write `{word}(`: letter case matters, and no space may come before the `(`.");
            return self.warn(line.span(text), "This line is no statement, so it goes on with the one above.", hint);
        }
        let Some((before, _)) = text.split_once(':') else { return };
        let word = before.trim_end_matches(is_space);
        let is_lower_case_word =
            word.starts_with(char::is_lowercase) && word.chars().all(|c| is_name_char(c) && !c.is_uppercase());
        let is_property = || {
            let vocabulary = &self.world.vocabulary;
            vocabulary.keyword(word).is_some_and(|keyword| keyword.belongs_to(statement))
                || (statement == Keyword::Item && vocabulary.handler_verb(word).is_some())
        };
        if is_lower_case_word && (word.len() == before.len() || is_property()) {
            let written = self.builder.story.sources.text(property.name.span);
            let message = format!("`{before}:` starts no property here, so this line goes on with `{written}`.");
            self.warn(line.span(word), message, self.property_hint(statement, text));
        }
    }

    /// What to say of a line that was perhaps meant to start a property.
    fn property_hint(&self, statement: Keyword, text: &str) -> String {
        let before = text.split(':').next().unwrap_or(text);
        let word = before.trim_end_matches(is_space);
        let mut known: Vec<_> = self.world.vocabulary.words_for(|keyword| keyword.belongs_to(statement)).collect();
        known.sort_unstable();
        if word.len() < before.len() && (known.contains(&word) || self.world.vocabulary.handler_verb(word).is_some()) {
            return format!("Write `{word}:` with no space before the colon.");
        }
        if statement == Keyword::Item && nearest(word, known.iter().copied()).is_none() {
            return "An item has `allow_take:`, and handlers such as `on_examine:`.".to_owned();
        }
        let all = format!("The properties of `{}` are {}.", statement.key(), known.join(", "));
        did_you_mean(word, known, &all)
    }

    pub fn close(&mut self, block: Option<Block>) {
        self.is_skipping = false;
        let Some(Block { statement, names, properties, .. }) = block else { return };
        self.world.is_incomplete |= names.is_none();
        if let (Keyword::Item | Keyword::Action | Keyword::Exit, Some(names)) = (statement, &names) {
            self.builder.note(names.span, Note::Part(statement.key()));
        }
        match statement {
            Keyword::Info => properties.iter().for_each(|property| self.info(property)),
            Keyword::Room => self.room(names, &properties),
            Keyword::Item => self.item_block(names, properties),
            _ => self.attempt(statement, names, &properties),
        }
    }

    fn text(&mut self, property: &Property) -> Text {
        Scanner::new(self, &property.value, property.value.with_indent(property.text())).text()
    }

    fn room_named_by(&mut self, property: &Property) -> Option<Name> {
        let place = self.place(&property.value, property.text().lines().next().unwrap_or(property.text()));
        self.only_line(property).and(self.recover(place))
    }

    /// The value, if it has no more than one line.
    fn only_line<'p>(&mut self, property: &'p Property) -> Option<&'p str> {
        let Some((_, more)) = property.text().split_once('\n') else { return Some(property.text()) };
        let message = format!("`{}` takes one value, but this line goes on with it.", property.name.text);
        let span = property.value.span(more.trim_matches(is_space_or_break));
        self.error(span, message, "Start the line with the name of a property, or take it out.");
        None
    }

    fn info(&mut self, property: &Property) {
        let plain = || Name { text: property.text().to_owned(), span: property.value.span(property.text()) };
        match property.keyword {
            Some(Keyword::Title) => self.world.title.push(plain()),
            Some(Keyword::Author) => self.world.author.push(plain()),
            Some(Keyword::StartRoom) => self.world.start_room = self.room_named_by(property),
            _ => {}
        }
    }

    fn room(&mut self, names: Option<Names>, properties: &[Property]) {
        let names = names.map(|names| names.names).unwrap_or_default();
        let position = names.first().and_then(|place| coordinates(&place.text));
        let (description, items, exits) = Default::default();
        let mut room = Room { names, position, description, first_enter: None, items, exits };
        for property in properties {
            match property.keyword {
                Some(Keyword::Description) => room.description = self.text(property),
                Some(Keyword::FirstEnter) => room.first_enter = Some(self.text(property)),
                Some(Keyword::Items) => {
                    room.items = Scanner::new(self, &property.value, property.text()).list(&|parser, names| {
                        let id = parser.item(&names);
                        parser.world.items[id].uses.listed = true;
                        id
                    });
                }
                _ => room.exits = Scanner::new(self, &property.value, property.text()).list(&|_, names| names),
            }
        }
        if !room.names.is_empty() {
            self.world.rooms.push(room);
        }
    }

    fn item_block(&mut self, names: Option<Names>, properties: Vec<Property>) {
        let (mut allow_take, mut handlers) = (false, Vec::new());
        let id = names.as_ref().map(|names| self.item(names));
        for property in properties {
            if property.keyword == Some(Keyword::On) {
                let text = self.text(&property);
                handlers.push((property.name, text));
            } else if let Some(word) = self.only_line(&property) {
                let allowed = self.world.vocabulary.boolean(word).or(word.parse::<i64>().ok().map(|n| n != 0));
                let message = format!("`{}` must be yes or no, not `{word}`.", property.name.text);
                let refusal = || refuse(property.value.span(word), message, "Write `yes`, `no` or a whole number.");
                allow_take = self.recover(allowed.map_or_else(refusal, Ok)).unwrap_or(true);
            }
        }
        let (Some(names), Some(id)) = (names, id) else { return };
        let item = &mut self.world.items[id];
        if std::mem::replace(&mut item.has_block, true) {
            let first = item.names.span;
            let fault = duplicate(self.builder, "an item", &names.written(), names.span, first);
            return self.builder.report(fault.hint("Join the two blocks, or tell them apart by IDs, as in `key.2`."));
        }
        (item.names, item.allow_take, item.handlers) = (names, allow_take, handlers);
    }

    fn attempt(&mut self, statement: Keyword, names: Option<Names>, properties: &[Property]) {
        let (mut conditions, mut effects, mut new_location) = (Vec::new(), Vec::new(), None);
        let (mut succeed, mut fail) = (Text::default(), Text::default());
        for property in properties {
            let (Some(keyword), value) = (property.keyword, &property.value) else { continue };
            let span = value.span(property.text());
            let effect = match keyword {
                Keyword::Gain => Effect::Gain,
                Keyword::Lose => Effect::Lose,
                Keyword::Drop => Effect::Drop,
                Keyword::Disappear => Effect::Disappear,
                other => {
                    match other {
                        Keyword::Succeed => succeed = self.text(property),
                        Keyword::Fail => fail = self.text(property),
                        Keyword::NewLocation => new_location = self.room_named_by(property),
                        Keyword::Visit => effects.extend(self.link(property).map(|link| (Effect::Visit(link), span))),
                        _ => {
                            let condition = Scanner::new(self, value, property.text()).property_condition(keyword);
                            conditions.extend(self.recover(condition));
                        }
                    }
                    continue;
                }
            };
            effects.extend(self.items(keyword, value, property.text()).into_iter().map(|item| (effect(item), span)));
        }
        let Some(names) = names else { return };
        let blocks = if statement == Keyword::Exit { &mut self.world.exits } else { &mut self.world.actions };
        blocks.push(Attempt { names, conditions, effects, succeed, fail, new_location });
    }

    fn link(&mut self, property: &Property) -> Option<String> {
        let link = self.only_line(property)?;
        if link.is_empty() || link.starts_with('#') {
            let hint = "Name a file, as in `visit: guard.yack` or `visit: guard.yack#greet`.";
            self.error(property.name.span, "This visit does not say which file to play.", hint);
            return None;
        }
        Some(link.to_owned())
    }
}
