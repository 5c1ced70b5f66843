use serde_json::json;

use super::client::Editor;
use super::{TOWN, town};

const NONE: [&str; 0] = [];
const PIT: &str = ":- hall\n*- Leave. -> out\n*- Go down. -> pit\n:- pit\n*- Shout. -> pit\n:- out\nFree.\n";

#[test]
fn a_fault_comes_and_goes_with_the_typing() {
    let mut editor = town();
    assert_eq!(editor.problems(), NONE);
    editor.change("guard.yack", &TOWN[3].1.replace(":greet", ":greeet"));
    let message = editor.receive();
    assert_eq!(message["params"]["uri"], editor.uri("guard.yack"));
    assert_eq!(editor.problems(), ["broken-link parts/inn.tagd:8 ../guard.yack#greet"]);
    editor.change("guard.yack", TOWN[3].1);
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn closing_drops_the_unsaved_text_and_at_last_the_story() {
    let mut editor = Editor::on(&[("main.yack", ":start\n-> \"b.yack\"\n"), ("b.yack", ":start\n-> lost\n")]);
    assert_eq!(editor.problems(), ["broken-link b.yack:2 lost"]);
    editor.open("b.yack");
    editor.change("b.yack", ":start\n-> exit\n");
    assert_eq!(editor.problems(), NONE);
    editor.change("b.yack", ":start\n-> lost\n-> exit\n");
    editor.did("didClose", "b.yack");
    assert_eq!(editor.problems(), ["broken-link b.yack:2 lost"]);
    editor.did("didClose", "main.yack");
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_part_is_read_within_its_story() {
    let mut editor = Editor::new(&TOWN);
    editor.open("parts/inn.tagd");
    assert_eq!(editor.problems(), NONE);

    let (part, whole) = ("room(attic):\n  exits: down|hall\n", "import(attic)\nroom(hall):\n  exits: up|attic\n");
    let mut editor = Editor::on(&[("attic.tagd", part), ("house.tagd", whole)]);
    assert_eq!(editor.problems(), NONE);
    editor.open("house.tagd");
    editor.change("house.tagd", "room(hall):\n");
    assert_eq!(editor.problems(), ["broken-link attic.tagd:2 hall"]);
    editor.change("house.tagd", whole);
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn places_are_right_however_a_file_is_named_and_saved() {
    let text = "\u{feff}:strat\r\nb: \"😀é😀\" -> gone [once]\r\n-> \"mon café/b.yack\"\r\n";
    let linked = ":start\r\nc: \"😀\" -> away\r\n";
    let mut editor = Editor::on(&[("un été.yack", text), ("mon café/b.yack", linked)]);
    let expected =
        ["broken-link mon café/b.yack:2 away", "load-warning un été.yack:1 strat", "broken-link un été.yack:2 gone"];
    assert_eq!(editor.problems(), expected);
}

#[test]
fn a_change_on_disk_is_seen_once_it_is_reported() {
    let mut editor = Editor::on(&[("main.yack", ":start\n-> \"b.yack\"\n")]);
    assert_eq!(editor.problems(), ["broken-link main.yack:2 b.yack"]);
    std::fs::write(editor.folder.path().join("b.yack"), ":start\na: \"Hi.\"\n").unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn other_files_are_left_alone() {
    let mut editor = Editor::on(&[("pom.xml", "<project/>"), ("notes.md", "# Notes")]);
    editor.open("notes.md");
    assert_eq!(editor.problems(), NONE);
    assert!(editor.result("hover", "pom.xml", "pro^ject").is_null());
}

#[test]
fn a_save_brings_the_checkers_findings_and_an_edit_takes_them_away() {
    let mut editor = Editor::on(&[("pit.intfic", PIT), ("other.intfic", ":- a\nHi.\n")]);
    assert_eq!(editor.problems(), NONE);
    editor.did("didSave", "pit.intfic");
    let trap = editor.receive()["params"]["diagnostics"][0].take();
    assert_eq!(trap["code"], "trap");
    assert!(trap["message"].as_str().unwrap().ends_with("To get there: Go down."), "{trap}");
    editor.open("other.intfic");
    editor.did("didClose", "other.intfic");
    assert!(editor.problems()[0].starts_with("trap pit.intfic:3"));
    editor.change("pit.intfic", &format!("{PIT}At last.\n"));
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_check_that_an_edit_overtakes_shows_nothing() {
    let mut editor = Editor::on(&[("pit.intfic", PIT)]);
    editor.did("didSave", "pit.intfic");
    editor.change("pit.intfic", ":- hall\n?- rich => Gold.\nBye.\n");
    assert!(!editor.problems().iter().any(|problem| problem.starts_with("trap")));
    editor.did("didSave", "pit.intfic");
    while !editor.receive().to_string().contains("never-shown") {}
    assert!(!editor.problems().iter().any(|problem| problem.starts_with("trap")));
}

#[test]
fn the_project_file_is_followed_as_it_is_typed() {
    let files = [
        ("parts/b.yack", ":start\n-> \"../shared.yack\"\n"),
        ("shared.yack", ":start\n-> exit\n"),
        ("inn.yack", ":start\n-> exit\n"),
        ("raconte.toml", "files = [\"inn.yack\", \"parts/b.yack\"]\n[game]\nstarts = \"strat\"\n"),
    ];
    let mut editor = Editor::on(&files);
    assert_eq!(editor.problems(), ["load-error raconte.toml:3 \"strat\""]);
    editor.open("raconte.toml");
    editor.change("raconte.toml", &files[3].1.replace("strat", "start"));
    assert_eq!(editor.problems(), NONE);
}
