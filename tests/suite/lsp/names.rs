use std::collections::BTreeMap;

use super::client::Editor;
use super::{TOWN, town};

/// The files of the town that hold `old`, with `new` in its place.
fn replaced(old: &str, new: &str) -> Result<BTreeMap<String, String>, String> {
    let holding = TOWN.iter().filter(|(_, text)| text.contains(old));
    Ok(holding.map(|&(name, text)| (name.to_owned(), text.replace(old, new))).collect())
}

#[test]
fn definitions_are_found_across_formats() {
    let mut editor = town();
    for (file, passage, place) in [
        ("main.intfic", "#squ^are", "town.tagd:5 square"),
        ("main.intfic", "na^p.scenario", "nap.scenario:1 doze"),
        ("main.intfic", "night/moon^", "dream.xml:2 moon"),
        ("town.tagd", "|^Inn", "parts/inn.tagd:1 inn"),
        ("parts/inn.tagd", "gua^rd.yack", "guard.yack:1 greet"),
        ("guard.yack", "-> p^ay", "guard.yack:4 pay"),
        ("dream.xml", "userdata.co^ins", "town.tagd:3 coins"),
    ] {
        assert_eq!(editor.places("definition", file, passage), [place]);
    }
    assert!(editor.places("definition", "main.intfic", "Ri^ch").is_empty());
}

#[test]
fn references_include_every_name_of_a_room() {
    let inn = ["parts/inn.tagd:4 square", "parts/inn.tagd:4 plaza"];
    let own = ["main.intfic:4 square", "town.tagd:5 0.0.0", "town.tagd:5 square", "town.tagd:5 plaza"];
    assert_eq!(town().places("references", "town.tagd", "pla^za"), [&own[..], &inn].concat());
}

#[test]
fn a_rename_reaches_every_file_and_format() {
    let mut editor = Editor::on(&TOWN);
    for (file, passage, old) in [
        ("main.intfic", "co^ins", "coins"),
        ("main.intfic", ":- ga^te", "gate"),
        ("main.intfic", "#squ^are", "square"),
        ("main.intfic", "/mo^on", "moon"),
        ("town.tagd", "pl^aza", "plaza"),
        ("guard.yack", ":gr^eet", "greet"),
        ("nap.scenario", ",do^ze", "doze"),
    ] {
        let prepared = editor.result("prepareRename", file, passage);
        assert_eq!(editor.text(file, &prepared["range"]), old);
        assert_eq!(editor.rename(file, passage, "fresh_1"), replaced(old, "fresh_1"));
    }
    assert_eq!(editor.rename("main.intfic", ":- ga^te", "the old café"), replaced("gate", "the old café"));
    assert!(editor.rename("parts/inn.tagd", "(i^nn", "pub").unwrap()["town.tagd"].contains("north|pub"));
}

#[test]
fn a_rename_that_would_harm_the_story_is_refused() {
    let mut editor = town();
    editor.change("guard.yack", &format!("{}!paid = 1\nguard: \"Thanks.\" [paid]\n", TOWN[3].1));
    for (file, passage, new, reason) in [
        ("guard.yack", ":p^ay", "greet", "already a label"),
        ("guard.yack", "!pa^id", "coins", "already a variable"),
        ("town.tagd", "pl^aza", "INN", "already a room"),
        ("dream.xml", "\"s^un", "moon", "already a narrative"),
        ("guard.yack", ":p^ay", "", "cannot be empty"),
        ("guard.yack", ":p^ay", "a\nb", "line break"),
        ("guard.yack", ":p^ay", "pay up", "cannot stand"),
        ("guard.yack", ":p^ay", "pay //", "cannot stand"),
        ("guard.yack", ":p^ay", "exit", "cannot stand"),
        ("guard.yack", ":p^ay", "init", "cannot stand"),
        ("guard.yack", "!pa^id", "once", "cannot stand"),
        ("main.intfic", "co^ins", "gold coins", "cannot stand"),
        ("main.intfic", "co^ins", "end", "cannot stand"),
        ("main.intfic", "co^ins", "écus", "cannot stand"),
        ("main.intfic", "co^ins", "_turn", "already a variable"),
        ("main.intfic", ":- ga^te", "a,b", "cannot stand"),
        ("dream.xml", "\"s^un", "a<b", "cannot stand"),
        ("town.tagd", "0.^0.0", "centre", "cannot stand"),
        ("main.intfic", "na^p.scenario", "x", "a file or a scene"),
        ("main.intfic", "Ri^ch", "x", "no label or variable"),
    ] {
        let outcome = editor.rename(file, passage, new);
        assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{new}: {outcome:?}");
    }
    editor.change("guard.yack", &format!("{}a: \"Open -> pay\n", TOWN[3].1));
    assert!(editor.rename("guard.yack", ":p^ay", "fee").unwrap_err().contains("errors first"));
}

#[test]
fn renaming_a_narrative_spares_links_to_the_scene_of_its_name() {
    let scenes = |narrative: &str| {
        format!(
            "<Scenes><Scene name=\"a\"><Narrative name=\"x\"><Goto next=\"cave\"/></Narrative></Scene>\n\
             <Scene name=\"cave\"><Narrative name=\"{narrative}\"><Goto next=\"cave/{narrative}\"/></Narrative></Scene></Scenes>"
        )
    };
    let mut editor = Editor::on(&[("a.xml", &scenes("cave"))]);
    assert_eq!(editor.rename("a.xml", "cave/ca^ve", "mouth").unwrap()["a.xml"], scenes("mouth"));
}

#[test]
fn a_rename_allows_for_invisible_marks_in_open_and_closed_files() {
    let main =
        "\u{feff}:- hall\r\n\u{2060}\u{200b}*- Down -> cellar\r\n*- On -> b.intfic\r\n\u{200b}:- cellar\r\nDark.\r\n";
    let other = ":- b\n\u{feff}-> main.intfic#cellar\u{200b}\n";
    let files = [("main.intfic", main), ("b.intfic", other)];
    let expected = files.map(|(name, text)| (name.to_owned(), text.replace("cellar", "tower")));
    assert_eq!(Editor::on(&files).rename("main.intfic", ":- ^cellar", "tower"), Ok(expected.into()));
}
