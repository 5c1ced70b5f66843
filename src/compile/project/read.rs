//! From the text of `raconte.toml` to a [`Project`], with an error for each key or value that it cannot have.

use toml::de::{DeTable, DeValue};

use crate::source::names::{did_you_mean, nearest, nfc};
use crate::source::prose::{plainly_typed, without_stops};
use crate::source::{Faults, Item, Source, TomlFile, one_or_many, resolve};
use crate::story::{Allowance, Entry, Project, Value};

/// Each table's heading, and its keys.
const TOP: (&str, &[&str]) = ("", &["title", "language", "files", "game", "check", "allow", "renamed"]);
const GAME: (&str, &[&str]) = ("[game]", &["starts", "writes"]);
const CHECK: (&str, &[&str]) = ("[check]", &["goals", "never"]);
const ALLOW: (&str, &[&str]) = ("[[allow]]", &["code", "at"]);

/// The codes of the findings that can be allowed: all but those that keep a story from being played or checked.
const CODES: &[&str] = &[
    "broken-link",
    "broken-rule",
    "endless-loop",
    "load-warning",
    "misspelt",
    "never-shown",
    "no-ending",
    "no-start",
    "runtime-error",
    "save-changed",
    "save-refused",
    "save-trapped",
    "trap",
];

/// Each name in the file is sought in the story, and each allowance is tried on each finding.
const MOST_BYTES: usize = 1 << 20;

pub(super) fn read(source: &Source, faults: &mut Faults) -> Project {
    let mut reader = Reader { file: TomlFile { source, faults, noun: "project file" }, project: Project::default() };
    if source.text.len() > MOST_BYTES {
        let message = format!("This project file is over {} MiB.", MOST_BYTES >> 20);
        reader.file.refuse(&toml::Spanned::new(0..0, ()), message, "Keep only what the story still needs.");
    } else if let Some(top) = reader.file.parse("Write each entry as `key = \"words\"` or `key = [\"one\", \"two\"]`.")
    {
        reader.top(&top);
    }
    reader.project
}

struct Reader<'a> {
    file: TomlFile<'a>,
    project: Project,
}

impl Reader<'_> {
    fn top(&mut self, top: &DeTable<'_>) {
        for (key, value) in self.entries(top, TOP.1) {
            match key {
                "title" => self.project.title = self.entry(value).map(|title| title.text),
                "language" => self.project.language = self.language(value),
                "files" => self.project.files = one_or_many(value).iter().filter_map(|file| self.path(file)).collect(),
                "allow" => one_or_many(value).iter().for_each(|allowance| self.allowance(allowance)),
                _ => self.section(key, value),
            }
        }
    }

    fn section(&mut self, name: &str, section: &Item<'_>) {
        let Some(table) = self.file.table(name, section) else { return };
        if name == "renamed" {
            for (old, new) in self.named(table) {
                let new = self.entry(new);
                self.project.renamed.extend(new.map(|new| (without_sigil(old), without_sigil(new))));
            }
            return;
        }
        for (key, value) in self.entries(table, if name == "game" { GAME.1 } else { CHECK.1 }) {
            match key {
                "starts" => self.project.starts = self.list(value),
                "writes" => self.project.writes = self.writes(value),
                "goals" => self.project.goals = self.list(value),
                _ => self.project.rules = self.list(value),
            }
        }
    }

    fn entries<'t, 'i>(&mut self, table: &'t DeTable<'i>, keys: &[&'static str]) -> Vec<(&'static str, &'t Item<'i>)> {
        self.file.entries_or(table, keys.iter().map(|&key| (key, key)), where_it_belongs)
    }

    /// A table whose keys are the writer's. TOML takes `g.health` or `old.yack` for a table within it.
    fn named<'t, 'i>(&self, table: &'t DeTable<'i>) -> Vec<(Entry, &'t Item<'i>)> {
        let (mut named, mut tables) = (Vec::new(), vec![(None::<Entry>, table)]);
        while let Some((outer, table)) = tables.pop() {
            for (key, value) in table {
                let text =
                    outer.iter().map(|outer| &**outer).chain([&*nfc(key.get_ref())]).collect::<Vec<_>>().join(".");
                let name = Entry { text, span: self.file.span(key) };
                match value.get_ref().as_table() {
                    Some(inner) => tables.push((Some(name), inner)),
                    None => named.push((name, value)),
                }
            }
        }
        named.sort_by_key(|(name, _)| name.span);
        named
    }

    fn entry(&mut self, value: &Item<'_>) -> Option<Entry> {
        let (text, span) = self.file.string(value)?;
        if text.trim().is_empty() {
            self.file.refuse(value, "There is nothing between these quotes.", "Fill it in, or leave the entry out.");
            return None;
        }
        Some(Entry { text: text.trim().to_owned(), span })
    }

    fn list(&mut self, value: &Item<'_>) -> Vec<Entry> {
        one_or_many(value).iter().filter_map(|item| self.entry(item)).collect()
    }

    fn language(&mut self, value: &Item<'_>) -> Option<String> {
        let tag = without_stops(&plainly_typed(&self.entry(value)?)).replace('_', "-");
        if !Project::is_language_tag(&tag) {
            self.file.refuse(value, format!("`{tag}` is no language's tag."), "Write one such as fr, ja or zh-Hant.");
        }
        Some(tag)
    }

    fn path(&mut self, value: &Item<'_>) -> Option<Entry> {
        let written = self.entry(value)?;
        let name = resolve("", &written);
        if name.is_none() {
            let message = format!("`{}` lies outside the story's folder.", &*written);
            self.file.refuse(value, message, "Move this project file up, to a folder that holds all of the story.");
        }
        Some(Entry { text: name?, ..written })
    }

    /// A list of names, or a table of names and their values.
    fn writes(&mut self, value: &Item<'_>) -> Vec<(Entry, Vec<Value>)> {
        let Some(table) = value.get_ref().as_table() else {
            return self.list(value).into_iter().map(|name| (without_sigil(name), Vec::new())).collect();
        };
        let mut writes = Vec::new();
        for (name, values) in self.named(table) {
            writes.push((
                without_sigil(name),
                one_or_many(values).iter().filter_map(|value| self.value(value)).collect(),
            ));
        }
        writes
    }

    fn value(&mut self, item: &Item<'_>) -> Option<Value> {
        let value = match item.get_ref() {
            DeValue::String(text) => Some((*nfc(text)).into()),
            DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok().map(Value::Integer),
            DeValue::Float(number) => number.as_str().parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float),
            DeValue::Datetime(_) | DeValue::Array(_) | DeValue::Table(_) => None,
        };
        if value.is_none() {
            let hint = "Write numbers, strings in quotes, true or false; or `[]` for any value.";
            self.file.refuse(item, "A variable cannot hold this value.", hint);
        }
        value
    }

    fn allowance(&mut self, item: &Item<'_>) {
        const SHAPE: &str =
            "Write `[[allow]]` on a line of its own, and below it `code = \"never-shown\"` and `at = \"cellar\"`.";
        let Some(table) = item.get_ref().as_table() else {
            return self.file.refuse(item, "An allowance is a table.", SHAPE);
        };
        let (mut codes, mut places) = (Vec::new(), Vec::new());
        let entries = self.entries(table, ALLOW.1);
        if entries.len() == table.len() && !entries.iter().any(|entry| entry.0 == "code") {
            return self.file.refuse(item, "This allowance names no `code`.", SHAPE);
        }
        for (key, value) in entries {
            match key {
                "code" => codes.extend(self.code(value)),
                _ if one_or_many(value).is_empty() => self.file.refuse(value, "This list names no place.", SHAPE),
                _ => places = self.list(value).into_iter().map(Some).collect(),
            }
        }
        if places.is_empty() {
            places.push(None);
        }
        for code in codes {
            let each = places.iter().map(|at| Allowance { code: code.clone(), at: at.clone(), lines: None });
            self.project.allowances.extend(each);
        }
    }

    fn code(&mut self, value: &Item<'_>) -> Option<Entry> {
        let code = self.entry(value)?;
        if !CODES.contains(&&*code) {
            let hint = did_you_mean(&code, CODES.iter().copied(), &format!("Use one of {}.", CODES.join(", ")));
            self.file.refuse(value, format!("`{}` is not the code of a finding that can be allowed.", &*code), hint);
            return None;
        }
        Some(code)
    }
}

/// A Yarn writer's `$gold` is the variable `gold`.
fn without_sigil(name: Entry) -> Entry {
    Entry { text: name.strip_prefix('$').unwrap_or(&name).to_owned(), span: name.span }
}

/// A hint for a key that is, or is nearly, one of another table.
fn where_it_belongs(key: &str) -> Option<String> {
    let key = if key.starts_with("rule") { "never" } else { key };
    let (heading, near) = [TOP, GAME, CHECK, ALLOW]
        .into_iter()
        .find_map(|(heading, keys)| Some((heading, nearest(key, keys.iter().copied())?)))?;
    Some(match heading {
        "" => format!("`{near}` belongs at the top of the file, above any line in brackets."),
        _ => format!("Write `{near} = …` below a line `{heading}`."),
    })
}
