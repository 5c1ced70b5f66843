//! All that the player says by itself, in the story's language. `{name}` marks a gap for [`fill`].

use std::fmt::Display;

use raconte::Story;
use unicode_normalization::UnicodeNormalization;

/// A Chinese or Japanese keyboard types the second.
pub const SLASHES: [char; 2] = ['/', '／'];

/// What a player can type at any prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Save,
    Load,
    Undo,
    Restart,
    Help,
    Quit,
}

impl Command {
    /// The command that the line spells, with or without its slash, and the name that follows it.
    pub fn parse<'a>(line: &'a str, words: &Words) -> Option<(Command, &'a str)> {
        let slashed = line.strip_prefix(SLASHES);
        let line = slashed.unwrap_or(line);
        let (word, name) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (word, name) = (typeable(word), name.trim());
        let in_english = || words.commands.iter().find(|known| known.english == word);
        let command = words.commands.iter().find(|known| known.word == word).or_else(in_english)?.command;
        // "Save the princess" and "help me" are meant for the story.
        let fits = name.is_empty() || (command.takes_name() && !name.contains(char::is_whitespace));
        (fits || slashed.is_some()).then_some((command, name))
    }

    pub fn takes_name(self) -> bool {
        matches!(self, Command::Save | Command::Load)
    }
}

const COMMANDS: [(Command, &str, &str); 6] = [
    (Command::Save, "save", "keep your place"),
    (Command::Load, "load", "go back to a save"),
    (Command::Undo, "undo", "take back a move"),
    (Command::Restart, "restart", "begin again"),
    (Command::Help, "help", "show this"),
    (Command::Quit, "quit", "stop playing"),
];

pub struct CommandWords<'a> {
    pub command: Command,
    /// In lower case, without the slash, and with `-` for a space.
    pub word: String,
    /// It is understood in every language.
    pub english: &'static str,
    pub help: &'a str,
}

/// Names each text once. The name is also its id in a translation, so it must stay.
macro_rules! words {
    ($($name:ident: $english:literal,)*) => {
        pub struct Words<'a> {
            pub commands: [CommandWords<'a>; 6],
            $(pub $name: &'a str,)*
        }

        impl<'a> Words<'a> {
            /// `word` is given each text's id and its English.
            pub fn new(mut word: impl FnMut(String, &'static str) -> &'a str) -> Self {
                Self {
                    commands: COMMANDS.map(|(command, english, help)| CommandWords {
                        command,
                        word: typeable(word(format!("player:command_{english}"), english)),
                        english,
                        help: word(format!("player:help_{english}"), help),
                    }),
                    $($name: word(concat!("player:", stringify!($name)).into(), $english),)*
                }
            }
        }
    };
}

words! {
    name_in_help: "[NAME]",
    help_options: "Type an option's number, or its words.",
    help_parser: "Type what you want to do, in a word or two:\n  \
        look (l)           see where you are\n  \
        go north (n)       leave by an exit\n  \
        examine THING (x)  look closely\n  \
        take THING         pick it up\n  \
        inventory (i)      see what you carry\n  \
        wait (z)           let time pass\n  \
        again (g)          repeat a command\n\
        The story may know other verbs, so try what makes sense.",
    help_text: "Type your answer, in any words. Commands need their slash here.",
    help_slash: "At any prompt (the slash may be left out if the story has no use for the word):",
    help_keys: "Tab completes, the up arrow brings back what you typed, and any key hurries the text.",
    not_understood: "I didn't understand that.",
    how_to_answer: "Type an option's number, or /help.",
    unknown_command: "The commands are {commands}.",

    saved: "Saved.",
    saved_as: "Saved as `{name}`.",
    not_saved: "Not saved; any earlier save is as it was. {reason}",
    bad_name: "A save's name has up to {most} letters, digits, spaces, `-` and `_`.",
    no_data_folder: "I can't find your home folder, where saves are kept.",
    loaded: "Loaded.",
    not_loaded: "`{name}` was not loaded. {reason}",
    no_saves: "This story has no saves yet.",
    no_such_save: "There is no save called `{name}`.",
    which_save: "Name the save to load.",
    did_you_mean: "Did you mean `{name}`?",
    saves_are: "Saves of this story: {names}.",
    from_the_start: "Play begins at the start.",
    nothing_to_continue: "There is no game to continue.",
    could_continue: "To go on with your last game, type /load {name}",
    saved_on_leaving: "Your place is saved. To go on, play with --continue.",
    earlier_save_kept: "The game that you left before is kept as `{name}`.",
    saved_elsewhere: "`{refused}` is no save that I can replace, so I left it as it is and saved to `{path}`.",

    undone: "Undone.",
    nothing_to_undo: "There is nothing to undo.",
    restarted: "Back to the start.",
    back_at_prompt: "The story cannot go on that way, so here is the last prompt again.",
    press_a_key: "▼ any key",
    picture: "picture",
    the_end: "The End",
    after_the_end: "You can /undo, /load, /restart or /quit.",
    recording_ends: "The recording ends here.",
    recorded: "Recorded in `{path}`.",
    one_warning: "This story has 1 warning. `raconte check {story}` shows it.",
    warnings: "This story has {count} warnings. `raconte check {story}` shows them.",
}

impl<'a> Words<'a> {
    /// As the story's translation has them, or else in English.
    pub fn of(story: &'a Story) -> Self {
        Self::new(|id, english| story.host_words(&id).unwrap_or(english))
    }

    /// Each text's id in a translation, and its English.
    pub fn english() -> Vec<(String, &'static str)> {
        let mut all = Vec::new();
        Words::new(|id, english| {
            all.push((id, english));
            english
        });
        all
    }
}

/// A command's name as one word, in the form in which typed ones are compared with it.
fn typeable(name: &str) -> String {
    let name: String = name.to_lowercase().nfkc().collect();
    let words: Vec<_> =
        name.trim().trim_start_matches('/').trim_end_matches(['.', '!', '。']).split_whitespace().collect();
    words.join("-")
}

/// The template with its gaps filled. Braces within a value stay as they are.
pub fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let filled = template.split(['{', '}']).enumerate().map(|(index, part)| {
        let value = values.iter().find(|(gap, _)| index % 2 == 1 && *gap == part);
        value.map_or_else(|| part.to_owned(), |(_, value)| value.to_string())
    });
    filled.collect()
}
