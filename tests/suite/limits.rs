//! Past each limit of `docs/limits.md` comes a short refusal, and below them large stories work.

use std::fs::{self, File};

use raconte::{Format, Playthrough, Story};

use crate::support::{diagnostics, folder, played, raconte, story, turn};

const MANY: usize = 100_000;
/// Enough for anything quadratic to stall the suite.
const LARGE: usize = 20_000;

fn nested(opener: &str, inner: &str, closer: &str) -> String {
    [&opener.repeat(MANY), inner, &closer.repeat(MANY)].concat()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn scene(narrative: &str) -> String {
    format!("<Scene name='s'><Narrative name='a'>{narrative}</Narrative></Scene>")
}

fn room(description: &str) -> String {
    format!("var(n, 1)\nroom(a):\ndescription: {description}")
}

#[track_caller]
fn refused(name: &str, content: impl AsRef<[u8]>, message: &str) {
    let home = folder(&[]);
    fs::write(home.path().join(name), content).unwrap();
    for command in ["play", "check"] {
        let ran = raconte(home.path(), &[command, name], "");
        let said = ran.stdout + &ran.stderr;
        assert!(said.len() < 4000, "{command} {name} printed {} bytes", said.len());
        assert!(ran.status == 1 && said.contains(message), "{command} {name} gave {}: {said}", ran.status);
    }
}

#[test]
fn deep_nesting_is_refused() {
    let parentheses = nested("(", "1", ")");
    refused("s.yack", format!("ada: ${parentheses}"), "nested over 100 deep");
    refused("s.yack", format!("ada: ${}", nested("1 ? 1 : ", "1", "")), "nested over 100 deep");
    refused("s.yack", nested("if [x]\n", "ada: \"Deep.\"\n", "endif\n"), "nested over 1000 deep");
    refused("s.intfic", format!(":- a\n{}", nested("?- x => ", "Hi.", "")), "more than 200 conditionals");
    refused("s.tagd", room(&format!("@({parentheses})@")), "nested over 200 deep");
    refused("s.tagd", room(&nested("$(equals:n,1;", "Hi.", ")$")), "nested over 200 deep");
    refused("s.xml", scene(&nested("<Choice>", "", "</Choice>")), "nested over 100 deep");
    refused("s.xml", scene(&format!("<Snippet>${{{parentheses}}}</Snippet>")), "over 128 KiB");
}

#[test]
fn a_long_sum_is_refused() {
    let sum = format!("0{}", "+1".repeat(MANY));
    refused("s.tagd", room(&format!("@(n{})@", "+n".repeat(MANY))), "This expression is too long");
    refused("s.yack", format!("ada: ${sum}"), "over 10000 terms");
    refused("s.xml", scene(&format!("<Snippet>${{{sum}}}</Snippet>")), "over 128 KiB");
}

#[test]
fn yack_plays_up_to_its_limits() {
    let source = format!("{}ada: $1{}\n{}", "if [1]\n".repeat(1000), "+1".repeat(9999), "endif\n".repeat(1000));
    assert_eq!(played(&story("s.yack", &source), &[]), "ada: 10000\n[end]");
}

#[test]
fn code_that_runs_away_is_stopped() {
    refused("s.yack", ":start\n!s <- \"a\"\n:again\n!s = s + s\n-> again", "1 MiB");
    refused("s.xml", scene("<Func>local s = 'a' while true do s = s .. s end</Func>"), "16 MiB");
    refused("s.xml", scene("<Func>('a'):rep(100):find(('a*'):rep(50) .. 'b')</Func>"), "10000000 instructions");
}

#[test]
fn many_long_texts_are_refused() {
    let long = format!(":start\n!s <- \"a\"\n{}limit 9999\n", "!s = s + s\n".repeat(19));
    for each in [|n| format!("!v{n} <- s + {n}"), |n| format!("{n} $s + {n} -> exit")] {
        refused("s.yack", long.clone() + &numbered(300, each), "128 MiB of text");
    }
}

#[test]
fn too_many_variables_are_refused() {
    refused("s.intfic", format!(":- a\n{}", numbered(MANY + 1, |n| format!("=- v{n} = true"))), "100000 variables");
}

#[test]
fn what_is_no_story_is_refused_in_every_format() {
    for format in Format::all() {
        let name = format!("s.{}", format.extensions()[0]);
        // ink's own engine plays an empty file.
        if format.name() == "ink" {
            assert!(diagnostics(&[(&name, "")]).starts_with("warning: This "));
        } else {
            refused(&name, "", "error: This ");
        }
        refused(&name, (0..=255).cycle().take(MANY).collect::<Vec<u8>>(), "not a text file");
        refused(&name, "a".repeat((4 << 20) + 1), "over 4 MiB long");
    }
}

#[test]
fn a_file_that_is_too_large_is_refused() {
    refused("s.yack", "\n".repeat(2_000_001), "over 2000000 lines");
    assert!(diagnostics(&[("s.scenario", &",".repeat(16_000_001))]).contains("16000000 punctuation marks"));
    let home = folder(&[]);
    File::create(home.path().join("s.yack")).unwrap().set_len((128 << 20) + 1).unwrap();
    assert!(Story::open(home.path()).unwrap_err().to_string().contains("over 128 MiB"));
}

#[test]
fn a_flood_of_faults_is_cut_short() {
    for (name, source, what) in [
        ("s.yack", "what is this\n".repeat(1000), "errors"),
        ("s.scenario", "what is this\n".repeat(1000), "errors"),
        ("s.intfic", ":- a\n".repeat(1001), "errors"),
        ("s.xml", scene(&"<Nonsense/>\n".repeat(1000)), "errors"),
        ("s.tagd", room(&"!()!\n".repeat(1000)), "errors"),
        ("s.intfic", numbered(1000, |n| format!(":- a{n}\n*- Go. -> gone{n}")), "broken links"),
    ] {
        let said = diagnostics(&[(name, &source)]);
        assert!(said.contains(&format!("900 more {what} are not shown.")), "{name}: {}", &said[said.len() - 300..]);
    }
}

/// The turn that follows the answer, in a playthrough that is restored from a save before it.
fn after_a_save(story: &Story, answer: &str) -> Vec<String> {
    let (mut play, mut restored) = (Playthrough::new(story), Playthrough::new(story));
    turn(&mut play);
    assert_eq!(restored.restore(&play.save()), Ok(Vec::new()));
    turn(&mut restored);
    restored.answer(answer).unwrap();
    turn(&mut restored)
}

#[test]
fn large_stories_play_and_save() {
    const WAY_OUT: &str = "*- Go. -> end\n:- end\nOut.";
    let lines = |line: fn(usize) -> String| numbered(LARGE, line);
    for (name, source) in [
        ("options.intfic", format!(":- a\n{}{WAY_OUT}", lines(|n| format!("*- Way {n}. -> a")))),
        ("labels.intfic", format!("{}:- a{LARGE}\n{WAY_OUT}", lines(|n| format!(":- a{n}\n-> a{}", n + 1)))),
        ("variables.intfic", format!(":- a\n{}{WAY_OUT}", lines(|n| format!("=- v{n} = true")))),
        ("twins.yack", format!(":a\n{}1 \"Go.\" -> a [once]\nada: \"Out.\"", lines(|_| "b: \"Hm.\" [once]".into()))),
        ("marks.yack", format!(":a\n{}1 \"Go.\" -> a [once]\nada: \"Out.\"", lines(|n| format!("b: \"{n}\" [once]")))),
    ] {
        let shown = after_a_save(&story(name, &source), "Go.");
        assert!(shown.len() <= 3 && shown.concat().ends_with("Out.[end]"), "{name}");
    }
}

#[test]
fn check_cuts_a_flood_of_broken_links_short() {
    let home = folder(&[("s.yack", &numbered(LARGE / 4, |n| format!(":a{n}\n1 \"Go.\" -> b{n}")))]);
    let ran = raconte(home.path(), &["check", "s.yack"], "");
    let said = ran.stdout + &ran.stderr;
    assert!(ran.status == 1 && said.contains("`b0`") && said.lines().count() < 5000, "{}", said.lines().count());
}

#[test]
fn a_long_chain_of_files_plays_and_saves() {
    let link = |n: usize| (format!("{n}.intfic"), format!(":- a\n-> {}.intfic", n + 1));
    let last = (format!("{LARGE}.intfic"), ":- a\n*- Go. -> b\n:- b\nOut.".to_owned());
    let files: Vec<_> = (0..LARGE).map(link).chain([last]).collect();
    let story = Story::from_sources(files.iter().map(|(name, text)| (&**name, &**text))).unwrap();
    assert_eq!(after_a_save(&story, "1"), ["Out.", "[end]"]);
}
