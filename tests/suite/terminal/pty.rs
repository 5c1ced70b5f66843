//! Play at a terminal. Each test waits for output, never for a time; the story's own waits outlast the timeout.

use std::process::Command;

use anstream::adapter::strip_str;
use rexpect::session::{PtySession, spawn_command};

use super::*;

const TIMEOUT_MS: u64 = 30_000;
/// The end of the sequence that draws an empty prompt.
const PROMPT: &str = "\x1b[K\x1b[3G";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

struct Terminal {
    pty: PtySession,
    /// The terminal's device, the program's process, and the terminal's settings before it began.
    before: Vec<String>,
}

impl Terminal {
    fn open(folder: &TempDir, args: &[&str]) -> Self {
        Self::with_colour(folder, args, false)
    }

    fn with_colour(folder: &TempDir, args: &[&str], has_colour: bool) -> Self {
        let script =
            r#"stty cols 60 rows 24; sh -c 'echo $(tty) $$ $(stty -g); exec "$@"' - "$@"; echo "status $? $(stty -g)""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "-", env!("CARGO_BIN_EXE_raconte"), "play"]).args(args).current_dir(folder);
        shell.env("XDG_DATA_HOME", folder.path().join(".data")).env("TERM", "xterm");
        shell.env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE").env("NO_COLOR", if has_colour { "" } else { "1" });
        let mut pty = spawn_command(shell, Some(TIMEOUT_MS)).unwrap();
        let before = pty.read_line().unwrap().split(' ').map(str::to_owned).collect();
        Self { pty, before }
    }

    /// The output up to the text.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        // The reader makes a character of each byte.
        let bytes = self.pty.exp_string(text).unwrap().chars().map(|byte| byte as u8).collect();
        String::from_utf8(bytes).unwrap()
    }

    fn press(&mut self, keys: &str) {
        self.pty.send(keys).unwrap();
        self.pty.flush().unwrap();
    }

    /// Presses the keys at the next prompt, and gives the output before it.
    #[track_caller]
    fn answer(&mut self, keys: &str) -> String {
        let output = self.until(PROMPT);
        self.press(keys);
        output
    }

    /// Waits for the program to end, and gives its last output and its exit status.
    #[track_caller]
    fn close(mut self) -> (String, i32) {
        let output = self.until("status ");
        let line = self.pty.read_line().unwrap();
        let (status, settings) = line.split_once(' ').unwrap();
        assert_eq!(settings, self.before[2], "the terminal is not as it was");
        (output, status.parse().unwrap())
    }
}

fn leave_after(story: &TempDir, flags: &[&str], keys: &str) -> String {
    let mut terminal = Terminal::open(story, &[&["well.intfic", "--instant"], flags].concat());
    let opening = terminal.answer(&format!("{keys}{CTRL_D}"));
    opening + &terminal.close().0
}

#[test]
fn lines_typed_ahead_are_kept_in_order_and_an_ending_offers_more() {
    let story = well();
    let mut terminal = Terminal::open(&story, &["."]);
    terminal.press("draw\nback\n");
    terminal.until("The bucket is full.");
    terminal.press("home\r");
    terminal.until("You drink.");
    terminal.until("You can /undo, /load, /restart or /quit.");
    terminal.answer("undo\r");
    terminal.until("2) Go home.");
    terminal.answer("quit\r");
    assert_eq!(terminal.close().1, 0);
}

#[test]
fn a_long_paste_arrives_whole() {
    let output = leave_after(&well(), &[], &"draw\nback\n".repeat(120));
    assert_eq!(output.matches("The bucket is full.").count(), 120);
}

#[test]
fn tab_completes_and_the_arrows_edit_and_recall() {
    let output = leave_after(&well(), &[], "DRAW W\t\r/un\t\r\x1b[A\x1b[A\rack\x01b\rgo \t\r/\t\x15");
    let answers: Vec<_> = output.lines().filter_map(|row| row.rsplit_once("\x1b[1G> ")).map(|(_, text)| text).collect();
    assert_eq!(answers, ["Draw water.", "/undo", "Draw water.", "back", "Go home."]);
    assert_has(&output, "/restart  /help");
}

#[test]
fn an_error_leaves_the_player_at_the_last_prompt() {
    let output = leave_after(&well(), &[], "climb\rhome\r");
    assert_has(&output, "well.intfic:13");
    assert_has(&output, "You go thirsty.");
}

#[test]
fn leaving_saves_and_no_other_game_is_lost() {
    let story = well();
    assert_has(&leave_after(&story, &[], "draw\r"), "Your place is saved.");
    assert_has(&leave_after(&story, &[], ""), "/load auto");
    assert_has(&leave_after(&story, &["--continue"], ""), "The bucket is full.");
    assert_has(&leave_after(&story, &[], "draw\rback\r"), "`previous`");
    assert_has(&play(&story, &[], "/load previous\n").stdout, "The bucket is full.");

    write(&story, saves_folder(&story).join("auto.json"), "torn");
    assert_has(&leave_after(&story, &["--continue"], "draw\r"), "`auto-2`");
    assert_eq!(read(&story, saves_folder(&story).join("auto-2.json")), "torn");
}

#[test]
fn breaking_off_in_the_typewriter_saves_and_restores_the_terminal() {
    let source = format!(":- a\n*- On. -> on -> b\n:- b\n{}\n*- Last. -> last -> a", "word ".repeat(1500));
    for (way, status) in [(CTRL_C, 0), (CTRL_D, 0), ("-TERM", 130), ("-HUP", 130), ("-INT", 130)] {
        let story = folder(&[("well.intfic", &source)]);
        let mut terminal = Terminal::open(&story, &["."]);
        terminal.answer("1\r");
        terminal.until("word");
        if way.starts_with('-') {
            Command::new("sh").args(["-c", r#"kill "$0" "$1""#, way, &terminal.before[1]]).status().unwrap();
        } else {
            terminal.press(way);
        }
        assert_eq!(terminal.close().1, status, "{way:?}");
        assert_has(&play(&story, &["--continue"], "").stdout, "1) Last.");
    }
}

#[test]
fn text_wraps_by_display_width_and_follows_the_window() {
    let story = folder(&[("well.intfic", &format!(":- a\n{}\n*- Again. -> again -> a", "猫".repeat(40)))]);
    let mut terminal = Terminal::open(&story, &[".", "--instant"]);
    let rows =
        |output: String| output.lines().map(|row| row.matches('猫').count()).filter(|&n| n > 0).collect::<Vec<_>>();
    assert_eq!(rows(terminal.until("1) Again.")), [29, 11]);
    Command::new("stty").args(["-F", &terminal.before[0], "cols", "31"]).status().unwrap();
    terminal.answer("1\r");
    assert_eq!(rows(terminal.until("1) Again.")), [15, 15, 10]);
}

#[test]
fn thai_wraps_between_words() {
    let story = folder(&[("well.intfic", &format!(":- a\n{}\n*- Again. -> a", "โรงเรียน".repeat(20)))]);
    let output = Terminal::with_colour(&story, &[".", "--instant"], true).until("Again.");
    let output = strip_str(&output).to_string();
    let rows: Vec<_> = output.lines().filter(|row| row.contains("เรียน")).map(str::trim).collect();
    assert!(rows.len() > 2 && rows.iter().all(|row| row.replace("โรง", "").replace("เรียน", "").is_empty()), "{rows:?}");
}

#[test]
fn actors_keep_their_colours_cues_are_dim_and_a_key_skips_a_pause() {
    let source = ":main\nann: \"One.\"\nnan: \"Two.\"\nshutup\npause 600\nann: \"Three.\x1b[5m\"\n";
    let story = folder(&[("a.yack", source)]);
    let mut terminal = Terminal::with_colour(&story, &["a.yack", "--instant"], true);
    let before = terminal.until("\x1b[2m[shutup]");
    // Ctrl-C drops whatever is not shown yet, which proves that the pause was still on.
    let mut broken_off = Terminal::open(&story, &["a.yack", "--instant"]);
    broken_off.until("[shutup]");
    broken_off.press(CTRL_C);
    assert!(!broken_off.close().0.contains("Three."));

    terminal.press(" ");
    let after = terminal.until("The End");
    assert_has(&after, "Three.␛[5m");
    let style =
        |output: &str, name: &str| output.lines().find_map(|row| Some(row.split_once(name)?.0.to_owned())).unwrap();
    assert_eq!(style(&before, "ann:"), style(&after, "ann:"));
    assert_ne!(style(&before, "ann:"), style(&before, "nan:"));
}

#[test]
fn a_heading_and_a_cut_wait_for_a_key() {
    let source = r#"<Scene name="s"><Narrative name="n">
        <Heading text="Dawn" timeout_ms="600000"/><Image path="sky.svg"/>
        <Snippet text="First." cut="true"/><Snippet text="Second."/>
    </Narrative></Scene>"#;
    let story = folder(&[("a.xml", source), ("sky.svg", "")]);
    let mut terminal = Terminal::with_colour(&story, &["a.xml", "--instant"], true);
    assert_has(&strip_str(&terminal.until("Dawn")).to_string(), "────\r\n                     ");
    terminal.press(" ");
    terminal.until("\x1b[2m[background: sky.svg]");
    terminal.until("any key");
    terminal.press("x");
    terminal.until("Second.");
    terminal.answer(CTRL_D);
    assert_eq!(terminal.close().1, 0);
}

#[test]
fn a_recording_that_outlasts_its_story_still_replays() {
    let story = well();
    leave_after(&story, &["--record", "a.transcript"], "help\rhome\rundo\rdraw\r");
    assert!(read(&story, "a.transcript").ends_with("> home\nYou go thirsty.\n[end]\n"));
    assert_eq!(raconte(story.path(), &["test"], "").status, 0);
}
