//! The normal form, in which what the player types is compared with the story's phrases.

use foldhash::HashMap;

use crate::source::names::fold_case;
use crate::source::prose::{plainly_typed, without_stops};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Verb {
    Go,
    Take,
    Examine,
    LookAt,
    Look,
    Inventory,
    Wait,
    Again,
    /// A direction, with its step in X, Y and Z.
    Towards([i64; 3]),
}

/// Each verb with its key in a vocabulary, and its English words.
pub(super) const VERBS: [(Verb, &str, &[&str]); 18] = [
    (Verb::Go, "go", &["go", "go to"]),
    (Verb::Take, "take", &["take", "grab", "pick up"]),
    (Verb::Examine, "examine", &["examine", "x"]),
    (Verb::LookAt, "look_at", &["look at"]),
    (Verb::Look, "look", &["look", "l"]),
    (Verb::Inventory, "inventory", &["inventory", "i"]),
    (Verb::Wait, "wait", &["wait", "z"]),
    (Verb::Again, "again", &["again", "g"]),
    (Verb::Towards([0, 1, 0]), "north", &["north", "n"]),
    (Verb::Towards([1, 1, 0]), "northeast", &["northeast", "ne"]),
    (Verb::Towards([1, 0, 0]), "east", &["east", "e"]),
    (Verb::Towards([1, -1, 0]), "southeast", &["southeast", "se"]),
    (Verb::Towards([0, -1, 0]), "south", &["south", "s"]),
    (Verb::Towards([-1, -1, 0]), "southwest", &["southwest", "sw"]),
    (Verb::Towards([-1, 0, 0]), "west", &["west", "w"]),
    (Verb::Towards([-1, 1, 0]), "northwest", &["northwest", "nw"]),
    (Verb::Towards([0, 0, 1]), "up", &["up", "u"]),
    (Verb::Towards([0, 0, -1]), "down", &["down", "d"]),
];

impl Verb {
    fn entry(self) -> (Verb, &'static str, &'static [&'static str]) {
        VERBS.into_iter().find(|entry| entry.0 == self).unwrap_or(VERBS[0])
    }

    /// How the normal form writes it. No typed word holds a `_`, so none is taken for a verb.
    pub fn token(self) -> String {
        ["_", self.entry().1].concat()
    }

    fn takes_an_object(self) -> bool {
        matches!(self, Verb::Go | Verb::Take | Verb::Examine | Verb::LookAt)
    }
}

/// The words that a player may use.
#[derive(Clone)]
pub(super) struct Language {
    /// Each as its words.
    articles: Vec<Vec<String>>,
    meanings: HashMap<String, Verb>,
    /// In bytes.
    longest_meaning: usize,
    /// The first word that the vocabulary gives for a verb.
    spellings: HashMap<Verb, String>,
}

impl Default for Language {
    fn default() -> Self {
        Self::with_articles(["a", "an", "the"])
    }
}

impl Language {
    /// English, with these articles.
    pub fn with_articles<'a>(articles: impl IntoIterator<Item = &'a str>) -> Self {
        let split = |article| plain(article).split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let mut articles: Vec<_> = articles.into_iter().map(split).filter(|words| !words.is_empty()).collect();
        articles.sort_by_key(|words| std::cmp::Reverse(words.len()));
        let mut language =
            Self { articles, meanings: HashMap::default(), longest_meaning: 0, spellings: HashMap::default() };
        for (verb, _, english) in VERBS {
            english.iter().for_each(|words| language.define(words, verb));
        }
        language
    }

    fn define(&mut self, words: &str, verb: Verb) {
        let words = self.words(words);
        self.longest_meaning = self.longest_meaning.max(words.len());
        self.meanings.insert(words, verb);
    }

    /// Gives the words this meaning, in place of any that they have in English.
    pub fn add(&mut self, words: &str, verb: Verb) {
        self.define(words, verb);
        self.spellings.entry(verb).or_insert_with(|| words.trim().replace('_', " "));
    }

    /// What to offer the player for the verb.
    pub fn spelling(&self, verb: Verb) -> &str {
        let english = verb.entry().2;
        let kept = || english.iter().find(|&&words| self.meanings.get(words) == Some(&verb)).unwrap_or(&english[0]);
        self.spellings.get(&verb).map_or_else(|| *kept(), String::as_str)
    }

    /// Without letter case, stops and articles, and with one space between words.
    pub fn words(&self, text: &str) -> String {
        let text = plain(text);
        let mut words: Vec<&str> = without_stops(&text).split_whitespace().map(without_stops).collect();
        let mut kept = Vec::with_capacity(words.len());
        let mut next = 0;
        while next < words.len() {
            match self.articles.iter().find_map(|article| after_article(article, &words[next..])) {
                Some((count, "")) => next += count,
                Some((count, rest)) => {
                    next += count - 1;
                    words[next] = rest;
                }
                None => {
                    kept.push(words[next]);
                    next += 1;
                }
            }
        }
        kept.join(" ")
    }

    pub fn normalise(&self, text: &str) -> String {
        let words = self.words(text);
        match self.meanings.get(&words) {
            Some(&direction @ Verb::Towards(_)) => return [Verb::Go.token(), direction.token()].join(" "),
            Some(verb) => return verb.token(),
            None => {}
        }
        let ends = words.match_indices(' ').map(|(end, _)| end).take_while(|&end| end <= self.longest_meaning);
        let verb_before = |end: usize| Some((*self.meanings.get(&words[..end])?, &words[end + 1..]));
        let Some((verb, object)) = ends.filter_map(verb_before).filter(|(verb, _)| verb.takes_an_object()).last()
        else {
            return words;
        };
        match self.meanings.get(object) {
            Some(&direction @ Verb::Towards(_)) if verb == Verb::Go => [verb.token(), direction.token()].join(" "),
            _ => [&verb.token(), " ", object].concat(),
        }
    }

    /// The normal form of the verb with a name, and something to type that has this form.
    pub fn phrase(&self, verb: Verb, name: &str) -> (String, String) {
        let with = |words: &str| {
            let typed = [words, " ", name].concat();
            (self.normalise(&typed), typed)
        };
        let (english, spelling) = (verb.entry().2[0], self.spelling(verb));
        let own = with(spelling);
        if spelling == english || self.meanings.get(english) != Some(&verb) {
            return own;
        }
        // In English, a name such as `to_town` runs into the verb.
        Some(with(english)).filter(|in_english| in_english.0 != own.0).unwrap_or(own)
    }

    /// The step that a name stands for, if it is a direction.
    pub fn direction(&self, name: &str) -> Option<[i64; 3]> {
        if let Some(&Verb::Towards(step)) = self.meanings.get(&self.words(name)) { Some(step) } else { None }
    }
}

fn plain(text: &str) -> String {
    // Phones and word processors curl the apostrophe of `l'eau`.
    fold_case(&plainly_typed(text)).replace('_', " ").replace('’', "'")
}

/// If the words start with the article, and something follows it: how many it touches, and what is left of the last.
fn after_article<'a>(article: &[String], words: &[&'a str]) -> Option<(usize, &'a str)> {
    let (last, before) = article.split_last()?;
    let rest = words.get(before.len())?.strip_prefix(last.as_str())?;
    let is_followed = if rest.is_empty() { words.len() > article.len() } else { last.ends_with('\'') };
    (is_followed && before == &words[..before.len()]).then_some((article.len(), rest))
}
