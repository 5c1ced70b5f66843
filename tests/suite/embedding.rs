//! The library as a game uses it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use raconte::{Begin, Code, Compiler, Cue, Error, Event, Playthrough, ScriptError, Scripting, Story, Value, Variables};

use crate::support::{folder, played, story, turn};

#[test]
fn one_story_serves_many_threads() {
    let story = story("a.yack", ":start\nada: $me");
    std::thread::scope(|scope| {
        for me in 0..4 {
            let (story, mut play) = (&story, Playthrough::new(&story));
            scope.spawn(move || {
                play.set_variable("me", me).unwrap();
                assert_eq!(turn(&mut play)[0], format!("ada: {me}"));
                assert_eq!(Playthrough::new(story).variable("me"), Value::Null);
            });
        }
    });
}

#[test]
fn a_wrong_call_is_an_error_and_changes_nothing() {
    let mut play = Playthrough::new(&story("a.yack", ":start\nada: \"Hi.\"\n1 \"Bye.\" -> exit"));
    assert_eq!((play.choose(0), play.answer("1")), (Err(Error::NoPrompt), Err(Error::NoPrompt)));
    assert!(!play.undo() && !play.skip() && play.still_waiting() == Ok(false));
    turn(&mut play);
    let before = play.save();
    assert_eq!((play.choose(1), play.answer("hm")), (Err(Error::NoSuchOption), Err(Error::NotUnderstood)));
    assert_eq!(play.set_variable("x", f64::NAN), Err(Error::Unstorable));
    assert!(
        matches!(play.begin("a.yack#strat"), Err(Error::NoSuchTarget(fault)) if fault.hint.as_deref() == Some("Did you mean `start`?"))
    );
    assert_eq!(play.save(), before);
    play.choose(0).unwrap();
    assert_eq!(play.choose(0), Err(Error::NoPrompt));
    assert_eq!(turn(&mut play), ["player: Bye.", "[end]"]);
    assert_eq!(turn(&mut play), ["[end]"]);
}

#[test]
fn the_host_decides_about_init_and_the_marks() {
    let source = ":init\n!inits++\n:start\na: \"once\" [once]\na: \"ever\" [onceever]\na: \"ray\" [ray]";
    let mut play = Playthrough::new(&Story::from_sources([("main.yack", ":start"), ("a.yack", source)]).unwrap());
    let mut converse = |how: Begin| {
        play.begin_with("a.yack#start", how).unwrap();
        (turn(&mut play).join(" "), play.variable("inits"))
    };
    assert_eq!(converse(Begin::default()), ("a: once a: ever [end]".into(), 1.into()));
    assert_eq!(converse(Begin::default()), ("a: once [end]".into(), 1.into()));
    assert_eq!(converse(Begin::default().keep_marks().init(true)), ("[end]".into(), 2.into()));
    assert_eq!(converse(Begin::default().actor("ray")), ("a: once a: ray [end]".into(), 2.into()));
}

#[test]
fn waitwhile_is_polled_for_as_long_as_the_game_likes() {
    let mut play = Playthrough::new(&story("a.yack", ":start\nwaitwhile distance(\"ray\") > 0\nray: \"Here.\""));
    let distance = Arc::new(AtomicI64::new(600_000));
    let walked = Arc::clone(&distance);
    play.bind("distance", move |_| Ok((walked.fetch_sub(1, Ordering::Relaxed) - 1).into()));
    assert!(matches!(play.next_event(), Ok(Event::Cue(Cue::WaitWhile("distance(\"ray\") > 0")))));
    while play.still_waiting().unwrap() {}
    assert_eq!(distance.load(Ordering::Relaxed), 0);
    assert_eq!(turn(&mut play), ["ray: Here.", "[end]"]);
}

#[test]
fn skipping_goes_to_the_override_label_even_after_a_load() {
    let story = story("a.yack", ":start\noverride done\na: \"One.\"\na: \"Two.\"\n:done\na: \"Done.\"");
    let (mut play, mut loaded) = (Playthrough::new(&story), Playthrough::new(&story));
    play.next_event().unwrap();
    loaded.restore(&play.save()).unwrap();
    assert!(loaded.skip());
    assert_eq!(turn(&mut loaded), ["a: Done.", "[end]"]);
    assert!(!loaded.skip());
}

#[test]
fn a_functions_error_stops_the_story_at_the_call() {
    let mut play = Playthrough::new(&story("a.yack", ":start\n\n!Door.open(1)"));
    play.bind("Door.open", |_| Err("It is stuck.".into()));
    assert_eq!(turn(&mut play), ["[error: a.yack:3: The game's function `Door.open` failed: It is stuck.]"]);
}

#[test]
fn an_unbound_function_is_warned_of_once() {
    let mut play = Playthrough::new(&story("a.yack", ":start\na: \"x\" [has(1)]\na: \"y\" [has(2)]"));
    turn(&mut play);
    assert!(matches!(&play.take_notices()[..], [notice] if notice.message.contains("`has`")));
    assert!(play.take_notices().is_empty());
}

struct Echoing;

impl Scripting for Echoing {
    fn run(&mut self, code: Code<'_>, variables: &mut Variables<'_>) -> Result<Value, ScriptError> {
        variables.set("log", format!("{}<{}>", variables.get("log").as_str().unwrap_or(""), code.source()))?;
        Ok(true.into())
    }
}

#[test]
fn a_scripting_gets_the_opaque_code_or_all_of_it() {
    let compiler =
        Compiler::new(BTreeMap::from([("a.yack", ":start\n!n = 1\n!xs[0] = 2\na: \"Hi.\" [n > 0]")])).file("a.yack");
    let log = |story: Story| {
        let mut play = Playthrough::new(&story);
        play.set_scripting(Echoing);
        assert_eq!(turn(&mut play), ["a: Hi.", "[end]"]);
        play.variable("log")
    };
    assert_eq!(log(compiler.compile().unwrap()), "<xs[0] = 2>".into());
    assert_eq!(log(compiler.host_runs_all_code().compile().unwrap()), "<n = 1><xs[0] = 2><n > 0>".into());
}

#[test]
fn line_ids_are_the_writers_own_or_survive_edits_elsewhere() {
    let ids = |source: &str| {
        let mut play = Playthrough::new(&story("a.yack", source));
        std::iter::from_fn(|| if let Ok(Event::Line(line)) = play.next_event() { Some(line.id()) } else { None })
            .collect::<Vec<_>>()
    };
    let lines = "a: SAY(12,\"Mine.\")\na: \"Hi.\"\na: \"Hi.\"";
    let (first, edited) = (ids(&format!(":start\n{lines}")), ids(&format!("\n\n:start\nb: \"Hi.\"\n{lines}")));
    assert_eq!(first, ["12", "a.yack#start:9a037e01", "a.yack#start:9a037e01.1"]);
    assert_eq!(first, edited[1..]);
    assert!(!first.contains(&edited[0]));
}

/// These numbers are SplitMix64's first three from the seed 0, scaled. Saves depend on their never changing.
#[test]
fn a_seed_gives_the_same_draws_for_good() {
    let mut play = Playthrough::with_seed(
        &story("a.yack", ":start\na: $random(0, 255) + \" \" + random(0, 255) + \" \" + random(0, 255)"),
        0,
    );
    assert_eq!(turn(&mut play)[0], format!("a: {} {} {}", 0xe2, 0x6e, 0x06));
}

#[test]
fn a_folder_stands_for_its_main_or_only_story() {
    let opened = |files: &[(&str, &str)]| {
        Story::open(folder(files).path()).map(|story| played(&story, &[])).map_err(|error| error.to_string())
    };
    assert_eq!(opened(&[("a.scenario", " A."), ("notes.md", "")]).unwrap(), "A.\n[end]");
    assert_eq!(opened(&[("a.scenario", " A."), ("Main.TXT", " Main.")]).unwrap(), "Main.\n[end]");
    assert!(opened(&[("a.scenario", " A."), ("b.scenario", " B.")]).unwrap_err().contains("a.scenario, b.scenario"));
    assert!(opened(&[]).unwrap_err().contains("There is no story in"));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_storys_folder_is_read() {
    let files = [
        ("secret.scenario", " Secret."),
        ("in/up.intfic", ":- a\n-> ../secret.scenario"),
        ("in/via.intfic", ":- a\n-> link.scenario"),
    ];
    let folder = folder(&files);
    std::os::unix::fs::symlink("../secret.scenario", folder.path().join("in/link.scenario")).unwrap();
    for main in ["in/up.intfic", "in/via.intfic"] {
        assert!(
            Story::open(folder.path().join(main)).unwrap_err().to_string().contains("outside the story's folder"),
            "{main}"
        );
    }
}
