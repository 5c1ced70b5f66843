//! The words of the format and of its messages: English, and whatever a vocabulary file adds.

use foldhash::HashMap;
use toml::de::DeTable;

use super::language::{Language, VERBS, Verb};
use super::name::Name;
use crate::source::names::{fold_case, nfc};
use crate::source::{Fault, Faults, Item, Source, TomlFile, one_or_many};

/// Each typed word is compared with each article, and each property with each word for `on`.
const MOST_WORDS_FOR_A_KEY: usize = 100;
/// In bytes. Each command is searched for verbs up to the length of the longest.
const LONGEST_WORD: usize = 200;

macro_rules! keyed {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $key:literal $($text:literal)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum $kind {
            $($variant),*
        }

        impl $kind {
            /// Each with its key in a vocabulary, and its English text if that is not the key.
            pub const ALL: &[($kind, &str, &str)] = &[$(($kind::$variant, $key, concat!($($text)?))),*];

            pub fn key(self) -> &'static str {
                Self::ALL[self as usize].1
            }
        }
    };
}

keyed! {
    /// A statement, a property, a condition, or the `on` of a handler.
    Keyword {
        Info "info", Import "import", Var "var", Room "room", Item "item", Action "action", Exit "exit",
        Title "title", Author "author", StartRoom "start_room", Vocabulary "vocabulary",
        Description "description", FirstEnter "first_enter", Items "items", Exits "exits",
        AllowTake "allow_take", On "on", Succeed "succeed", Fail "fail", NewLocation "new_location",
        RequireInventory "require_inventory", RequireHere "require_here", RequireLocation "require_location",
        Equals "equals", LessThan "less_than", MoreThan "more_than",
        Gain "gain", Lose "lose", Drop "drop", Disappear "disappear", Visit "visit",
    }
}

keyed! {
    /// A stock message.
    Message {
        Byline "byline" "by {author}",
        Carrying "carrying" "You carry: {items}.",
        Empty "empty" "You carry nothing.",
        Waited "waited" "Time passes.",
        Done "done" "Done.",
        Taken "taken" "Taken: {item}.",
        Blocked "blocked" "The way is blocked.",
        NoAgain "no_again" "There is nothing to repeat.",
        GoWhere "go_where" "Go where?",
        TakeWhat "take_what" "Take what?",
        NoExit "no_exit" "There is no exit that way.",
        Fixed "fixed" "You can't pick up the {item}.",
        Held "held" "You already have the {item}.",
        Plain "plain" "You notice nothing special about the {item}.",
        NoHandler "no_handler" "You can't do that with the {item}.",
        Absent "absent" "There is no such thing here.",
        Unknown "unknown" "I didn't understand that.",
    }
}

const BOOLEANS: [(bool, &str); 4] = [(true, "true"), (true, "yes"), (false, "false"), (false, "no")];

impl Keyword {
    pub fn is_statement(self) -> bool {
        self as usize <= Keyword::Exit as usize
    }

    pub fn is_condition(self) -> bool {
        (Keyword::RequireInventory as usize..=Keyword::MoreThan as usize).contains(&(self as usize))
    }

    /// Whether it is a property of the blocks that this statement opens. Handlers are not counted.
    pub fn belongs_to(self, statement: Keyword) -> bool {
        use Keyword::*;
        match self {
            Info | Import | Var | Room | Item | Action | Exit | On => false,
            Title | Author | StartRoom | Vocabulary => statement == Info,
            Description | FirstEnter | Items | Exits => statement == Room,
            AllowTake => statement == Item,
            NewLocation => statement == Exit,
            Succeed | Fail | RequireInventory | RequireHere | RequireLocation | Equals | LessThan | MoreThan | Gain
            | Lose | Drop | Disappear | Visit => matches!(statement, Action | Exit),
        }
    }
}

impl Message {
    pub fn english(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// Its placeholder with the braces, if it has one.
    pub fn placeholder(self) -> Option<&'static str> {
        placeholders(self.english()).next()
    }
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('}').filter(|part| part.ends_with('}')).filter_map(|part| Some(&part[part.rfind('{')?..]))
}

#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Keyword(Keyword),
    Boolean(bool),
}

pub(super) struct Vocabulary {
    keywords: HashMap<String, Keyword>,
    /// Without letter case.
    booleans: HashMap<String, bool>,
    /// `on_`, and its translations.
    handler_prefixes: Vec<String>,
    pub language: Language,
    pub messages: HashMap<Message, Name>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self {
            keywords: Keyword::ALL.iter().map(|&(keyword, key, _)| (key.to_owned(), keyword)).collect(),
            booleans: BOOLEANS.iter().map(|&(value, key)| (key.to_owned(), value)).collect(),
            handler_prefixes: vec!["on_".to_owned()],
            language: Language::default(),
            messages: HashMap::default(),
        }
    }
}

impl Vocabulary {
    pub fn keyword(&self, word: &str) -> Option<Keyword> {
        self.keywords.get(&*nfc(word)).copied()
    }

    pub fn words_for(&self, wanted: impl Fn(Keyword) -> bool) -> impl Iterator<Item = &str> {
        self.keywords.iter().filter(move |(_, keyword)| wanted(**keyword)).map(|(word, _)| word.as_str())
    }

    pub fn boolean(&self, word: &str) -> Option<bool> {
        self.booleans.get(&fold_case(word)).copied()
    }

    /// The VERB of `on_VERB`.
    pub fn handler_verb(&self, property: &str) -> Option<String> {
        let property = nfc(property);
        let verbs = self.handler_prefixes.iter().filter_map(|prefix| property.strip_prefix(prefix));
        verbs.filter(|verb| !verb.is_empty()).min_by_key(|verb| verb.len()).map(str::to_owned)
    }

    /// English, with all that can be used of the file. `None` if it is no TOML.
    pub fn read(source: &Source, faults: &mut Faults) -> Option<Self> {
        let (mut vocabulary, mut file) = (Self::default(), TomlFile { source, faults, noun: "vocabulary" });
        let table =
            file.parse("Write each entry as `key = \"word\"` or `key = [\"one\", \"two\"]`, with straight quotes.")?;
        let parts = ["articles", "keywords", "verbs", "directions", "messages"];
        let parts = file.entries(&table, parts.iter().map(|&part| (part, part)));
        // Verbs are read without their articles, so those come first.
        if let Some((_, value)) = parts.iter().find(|part| part.0 == "articles") {
            vocabulary.language = Language::with_articles(file.words(value).iter().map(|word| &*word.text));
        }
        let mut verbs = HashMap::default();
        for (part, value) in parts.into_iter().filter(|part| part.0 != "articles") {
            match (part, file.table(part, value)) {
                ("keywords", Some(table)) => vocabulary.add_keywords(table, &mut file),
                ("messages", Some(table)) => vocabulary.add_messages(table, &mut file),
                (_, Some(table)) => vocabulary.add_verbs(table, part == "directions", &mut verbs, &mut file),
                (_, None) => {}
            }
        }
        Some(vocabulary)
    }

    fn add_keywords(&mut self, table: &DeTable<'_>, file: &mut TomlFile<'_>) {
        let keywords = Keyword::ALL.iter().map(|&(keyword, key, _)| (Sense::Keyword(keyword), key));
        let senses = keywords.chain(BOOLEANS.iter().map(|&(value, key)| (Sense::Boolean(value), key)));
        let mut given = HashMap::default();
        for (sense, value) in file.entries(table, senses) {
            for word in file.words(value) {
                let folded = fold_case(&word.text);
                match sense {
                    Sense::Keyword(keyword) => {
                        let is_boolean = matches!(given.get(&folded), Some(Sense::Boolean(_)));
                        file.claim(&mut given, if is_boolean { folded } else { word.text.clone() }, sense, &word);
                        self.booleans.remove(&word.text);
                        self.keywords.insert(word.text, keyword);
                    }
                    Sense::Boolean(value) => {
                        file.claim(&mut given, folded.clone(), sense, &word);
                        self.keywords.remove(&folded);
                        self.booleans.insert(folded, value);
                    }
                }
            }
        }
        self.handler_prefixes =
            self.words_for(|keyword| keyword == Keyword::On).map(|word| format!("{word}_")).collect();
    }

    fn add_verbs(
        &mut self,
        table: &DeTable<'_>,
        directions: bool,
        given: &mut HashMap<String, Verb>,
        file: &mut TomlFile<'_>,
    ) {
        let verbs = VERBS.iter().filter(|entry| matches!(entry.0, Verb::Towards(_)) == directions);
        for (verb, value) in file.entries(table, verbs.map(|&(verb, key, _)| (verb, key))) {
            for word in file.words(value) {
                file.claim(given, self.language.words(&word.text), verb, &word);
                self.language.add(&word.text, verb);
            }
        }
    }

    fn add_messages(&mut self, table: &DeTable<'_>, file: &mut TomlFile<'_>) {
        for (message, value) in file.entries(table, Message::ALL.iter().map(|&(message, key, _)| (message, key))) {
            let Some(text) = file.name(value) else { continue };
            if let Some(stray) = placeholders(&text.text).find(|&found| Some(found) != message.placeholder()) {
                let warning = format!("`{}` has no placeholder `{stray}`, so that is printed as it is.", message.key());
                let hint = format!("In English it reads \"{}\"", message.english());
                file.faults.push(Fault::warning(text.span, warning).hint(hint));
            }
            self.messages.insert(message, text);
        }
    }
}

/// What only a vocabulary asks of its file.
impl TomlFile<'_> {
    fn name(&mut self, value: &Item<'_>) -> Option<Name> {
        self.string(value).map(|(text, span)| Name { text, span })
    }

    /// A string, or an array of them.
    fn words(&mut self, value: &Item<'_>) -> Vec<Name> {
        let values = one_or_many(value);
        if values.len() > MOST_WORDS_FOR_A_KEY {
            let fault = Fault::error(self.span(value), format!("This list has over {MOST_WORDS_FOR_A_KEY} words."));
            self.faults.push(fault.hint("Keep those that players are likely to type."));
            return Vec::new();
        }
        let mut words: Vec<Name> = values.iter().filter_map(|value| self.name(value)).collect();
        for word in words.extract_if(.., |word| word.text.trim().is_empty() || word.text.len() > LONGEST_WORD) {
            let fault = Fault::error(word.span, format!("This word is empty, or over {LONGEST_WORD} bytes long."));
            self.faults.push(fault.hint("Write a word or a few between the quotes, or leave the entry out."));
        }
        words
    }

    fn claim<T: Copy + PartialEq>(&mut self, given: &mut HashMap<String, T>, key: String, meaning: T, word: &Name) {
        if *given.entry(key).or_insert(meaning) != meaning {
            let fault = Fault::error(word.span, format!("This vocabulary gives `{}` two meanings.", word.text));
            self.faults.push(fault.hint("Keep the word for one of them, and find another for the other."));
        }
    }
}
