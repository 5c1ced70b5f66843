//! All that the player says by itself, as one table for each language. `{name}` marks a gap for [`fill`].

use std::fmt::Display;

use super::command::Command;

pub struct CommandWords {
    pub command: Command,
    /// In lower case, and without the slash.
    pub word: &'static str,
    pub help: &'static str,
}

pub struct Words {
    pub commands: [CommandWords; 6],
    pub name_in_help: &'static str,
    pub help_options: &'static str,
    pub help_parser: &'static str,
    pub help_text: &'static str,
    pub help_slash: &'static str,
    pub help_keys: &'static str,
    pub not_understood: &'static str,
    pub how_to_answer: &'static str,
    pub unknown_command: &'static str,

    pub saved: &'static str,
    pub saved_as: &'static str,
    pub not_saved: &'static str,
    pub bad_name: &'static str,
    pub no_data_folder: &'static str,
    pub loaded: &'static str,
    pub not_loaded: &'static str,
    pub no_saves: &'static str,
    pub no_such_save: &'static str,
    pub which_save: &'static str,
    pub did_you_mean: &'static str,
    pub saves_are: &'static str,
    pub from_the_start: &'static str,
    pub nothing_to_continue: &'static str,
    pub could_continue: &'static str,
    pub saved_on_leaving: &'static str,
    pub earlier_save_kept: &'static str,
    pub saved_elsewhere: &'static str,

    pub undone: &'static str,
    pub nothing_to_undo: &'static str,
    pub restarted: &'static str,
    pub back_at_prompt: &'static str,
    pub press_a_key: &'static str,
    pub picture: &'static str,
    pub the_end: &'static str,
    pub after_the_end: &'static str,
    pub recording_ends: &'static str,
    pub recorded: &'static str,
    pub one_warning: &'static str,
    pub warnings: &'static str,
}

pub static ENGLISH: Words = Words {
    commands: [
        CommandWords { command: Command::Save, word: "save", help: "keep your place" },
        CommandWords { command: Command::Load, word: "load", help: "go back to a save" },
        CommandWords { command: Command::Undo, word: "undo", help: "take back a move" },
        CommandWords { command: Command::Restart, word: "restart", help: "begin again" },
        CommandWords { command: Command::Help, word: "help", help: "show this" },
        CommandWords { command: Command::Quit, word: "quit", help: "stop playing" },
    ],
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
    saved_elsewhere: "`{refused}` could not be loaded, so I left it as it is and saved to `{path}`.",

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
};

/// The template with its gaps filled. Braces within a value stay as they are.
pub fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let filled = template.split(['{', '}']).enumerate().map(|(index, part)| {
        let value = values.iter().find(|(gap, _)| index % 2 == 1 && *gap == part);
        value.map_or_else(|| part.to_owned(), |(_, value)| value.to_string())
    });
    filled.collect()
}
