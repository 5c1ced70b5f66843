//! What a game sees: many conversations, skipping, waiting, ids, and its own language.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use raconte::yack::{Talk, run};
use raconte::{Begin, Code, Compiler, Event, Line, Playthrough, ScriptError, Scripting, Story, Value, Variables};

use crate::support::{played, story, turn};

fn begun(source: &str) -> Playthrough {
    Playthrough::new(&story("a.yack", source))
}

#[test]
fn a_new_conversation_resets_what_lasts_for_one() {
    let mut play = begun(
        ":init\na: \"init\"\n:start\na: \"once\" [once]\na: \"temp\" [temponce]\na: \"ever\" [onceever]\na: \"bo\" [bo]\ndialog bo",
    );
    assert_eq!(turn(&mut play), ["a: init", "a: once", "a: temp", "a: ever", "[end]"]);
    let mut again = |label: &str, how: Begin| {
        play.begin_with(label, how).unwrap();
        turn(&mut play).join(" ")
    };
    assert_eq!(again("start", Begin::default()), "a: once a: temp [end]");
    assert_eq!(again("start", Begin::default().keep_marks().init(true)), "a: init a: temp [end]");
    assert_eq!(again("init", Begin::default().init(true).actor("bo")), "a: init a: once a: temp a: bo [end]");
}

#[test]
fn a_link_begins_a_conversation_and_init_runs_only_the_first_time() {
    let files = BTreeMap::from([
        ("a.yack", ":init\n!n = 1\n-> \"b.yack\"\n:start\na: $n\n:last\na: \"Last.\""),
        (
            "b.yack",
            ":init\nb: $n++\n:start\nb: \"Hello.\" [once]\n1 \"Again.\" -> \"b.yack\"\n2 \"Back.\" -> \"a.yack\"",
        ),
    ]);
    let story = Compiler::new(files).file("a.yack").set("n", 5).compile().unwrap();
    let said = played(&story, &["1", "2"]);
    let lines: Vec<_> = said.lines().filter(|line| line.starts_with(['a', 'b', '['])).collect();
    assert_eq!(lines, ["b: 5", "b: Hello.", "b: Hello.", "a: 5", "a: Last.", "[end]"]);
}

#[test]
fn the_host_skips_to_a_label_to_exit_or_to_a_file() {
    for (target, expected) in [("after", "a: After. [end]"), ("exit", "[end]"), ("\"b.yack\"", "b: Init. b: B. [end]")]
    {
        let source = format!(":start\noverride {target}\na: \"One.\"\na: \"Two.\"\n:after\na: \"After.\"");
        let story = Story::from_sources([("a.yack", &*source), ("b.yack", ":init\nb: \"Init.\"\n:start\nb: \"B.\"")]);
        let mut play = Playthrough::new(&story.unwrap());
        assert_eq!(play.next_event().unwrap().to_string(), "a: One.");
        assert!(play.skip());
        assert_eq!(turn(&mut play).join(" "), expected);
    }
}

#[test]
fn waitwhile_is_evaluated_only_when_polled() {
    let mut play = begun(":start\nwaitwhile ++polls < 3\na: $polls");
    assert_eq!(play.next_event().unwrap().to_string(), "[waitwhile ++polls < 3]");
    assert_eq!([(); 3].map(|()| play.still_waiting().unwrap()), [true, true, false]);
    assert_eq!(turn(&mut play), ["a: 3", "[end]"]);
}

#[derive(Default)]
struct Notes(Vec<String>);

impl Talk for Notes {
    fn say(&mut self, line: Line<'_>) {
        self.0.push(format!("{} {:?} {}", line.text(), line.tags(), line.id().split(':').next().unwrap()));
    }

    fn shut_up(&mut self) {
        self.0.push("shut up".into());
    }

    fn other(&mut self, event: Event<'_>) {
        self.0.push(event.to_string());
    }
}

#[test]
fn a_talk_hears_words_tags_ids_and_cues() {
    let mut play =
        begun(":start\na: SAY(07,\"{nod}Yes.\")\na: \"^{wave}\"\na: \"\"\na: \"@8\"\na: $\"{x}\" + 1\nshutup\npause 1");
    let mut notes = Notes::default();
    assert!(matches!(run(&mut play, &mut notes), Ok(Event::End)));
    let expected =
        ["Yes. [\"nod\"] 7", " [\"wave\"] a.yack#start", "@8 [] 8", "1 [\"x\"] a.yack#start", "shut up", "[pause 1]"];
    assert_eq!(notes.0, expected);
}

struct Recorder(Arc<Mutex<Vec<String>>>);

impl Scripting for Recorder {
    fn run(&mut self, code: Code<'_>, _: &mut Variables<'_>) -> Result<Value, ScriptError> {
        self.0.lock().unwrap().push(code.source().to_owned());
        Ok(true.into())
    }
}

#[test]
fn the_games_language_gets_the_opaque_code_or_all_code() {
    let source = ":start\n{ a = 1; b[0] = 2 }\na: $c + 1 [d[0]] [a > 0]";
    let compiler = Compiler::new(BTreeMap::from([("a.yack", source)])).file("a.yack");
    let all: &[&str] = &["a = 1; b[0] = 2", "d[0]", "a > 0", "c + 1"];
    for (compiler, expected) in [(compiler.clone(), &["b[0] = 2", "d[0]"][..]), (compiler.host_runs_all_code(), all)] {
        let (mut play, seen) = (Playthrough::new(&compiler.compile().unwrap()), Arc::default());
        play.set_scripting(Recorder(Arc::clone(&seen)));
        turn(&mut play);
        assert_eq!(*seen.lock().unwrap(), expected);
    }
}

#[test]
fn an_edited_menu_is_collected_anew_from_where_play_came_into_it() {
    let source = ":start\nif [once]\n1 \"A\" -> exit [showonce]\nendif\n2 \"B\" -> exit\n\
                  :other\nif [!met]\n!met = YES\n1 \"A\" -> exit\nendif\n2 \"B\" -> exit";
    let edited = source.replace("2 \"B\"", "3 \"C\" -> exit\n2 \"B\"");
    for (label, met, expected) in [("start", false, "ABC"), ("other", false, "ABC"), ("other", true, "BC")] {
        let (mut before, mut after) = (begun(&[source, "\na: \"The same story.\""].concat()), begun(&edited));
        before.set_variable("met", met).unwrap();
        before.begin(label).unwrap();
        turn(&mut before);
        assert_eq!(after.restore(&before.save()).unwrap(), [""; 0]);
        assert_eq!(turn(&mut after).iter().map(|option| &option[3..]).collect::<String>(), expected);
    }
}
