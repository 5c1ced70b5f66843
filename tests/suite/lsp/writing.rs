use serde_json::{Value, json};

use super::client::Editor;
use super::{TOWN, town};

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn half_typed_lines_are_completed() {
    let (mut editor, mut wrong) = (town(), Vec::new());
    for (file, typed, replaced, offered) in [
        (0, "*- Go -> ^", "", "gate"),
        (0, "-> tow^", "tow", "town.tagd"),
        (0, "-> guard.yack#p^", "p", "pay"),
        (0, "?- co^", "co", "coins"),
        (0, "*- #- ^", "", "coins"),
        (0, "=- c^", "c", "coins"),
        (1, "  exits: south|i^", "i", "inn"),
        (1, "  exits: south|^", "", "inn"),
        (1, "  description: !(c^", "c", "coins"),
        (1, "  description: $(equals:^", "", "coins"),
        (1, "action(x):\n  require_location: pl^", "pl", "plaza"),
        (1, "action(x):\n  visit: guard.yack#^", "", "greet"),
        (1, "  desc^", "desc", "description"),
        (3, "1 \"😀\" -> g^", "g", "greet"),
        (3, "-> \"town.tagd#^", "", "square"),
        (3, "a: \"Hi\" [co^", "co", "coins"),
        (3, "!co^", "co", "coins"),
        (3, "gu^", "gu", "guard"),
        (4, "<Goto next=\"s^", "s", "sun"),
        (4, "<Goto next=\"^\"", "", "moon"),
        (4, "<Func>userdata.^", "", "coins"),
        (4, "<Snippet>${userdata.c^</Snippet>", "c", "coins"),
        (5, "->d^", "d", "doze"),
    ] {
        let ((name, text), line) = (TOWN[file], format!("\n{typed}\n"));
        let at = text.rfind("</Narrative>").unwrap_or(text.len());
        editor.change(name, &[&text[..at], &line.replace('^', ""), &text[at..]].concat());
        let items = editor.result("completion", name, &line);
        let item = each(&items).find(|item| item["label"] == offered);
        if item.map(|item| editor.text(name, &item["textEdit"]["range"])) != Some(replaced) {
            wrong.push(format!("{typed}: {items}"));
        }
        editor.change(name, text);
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(editor.result("completion", "guard.yack", "Ha^lt"), json!([]));
}

#[test]
fn an_outline_lists_a_files_own_parts() {
    let mut editor = town();
    let outlines = TOWN.map(|(name, _)| {
        let symbols = editor.result("documentSymbol", name, "^");
        let parts = each(&symbols).map(|it| format!("{} {}", it["detail"], it["name"]).replace('"', ""));
        parts.collect::<Vec<_>>().join(", ")
    });
    let expected = [
        "block gate",
        "variable coins, room square",
        "room inn, item mug, action talk",
        "label greet, label pay, label start",
        "narrative night/moon, narrative night/sun",
        "label doze",
    ];
    assert_eq!(outlines, expected);
    let symbols = editor.result("documentSymbol", "guard.yack", "^");
    assert_eq!(editor.text("guard.yack", &symbols[1]["range"]), ":pay\n!coins -= 1\nshutup");
}

#[test]
fn a_hover_tells_of_a_name() {
    let mut editor = town();
    let mut hover = |passage| editor.result("hover", "main.intfic", passage)["contents"]["value"].take();
    assert_eq!(hover("na^p.scenario"), "label doze (nap.scenario:1), named in 3 places.\n\nZzz.\n\nwake\n\nsleep");
    assert_eq!(hover("co^ins"), "variable coins, set in 2 places and read in 5 places. It starts as 0.");
    assert_eq!(hover("Ri^ch"), Value::Null);
}

#[test]
fn tokens_colour_each_format() {
    let (mut editor, mut drawn) = (town(), String::new());
    for (name, _) in TOWN {
        let data = editor.result("semanticTokens/full", name, "^")["data"].take();
        let (numbers, mut line, mut start) = (serde_json::from_value::<Vec<usize>>(data).unwrap(), 0, 0);
        for token in numbers.chunks(5) {
            (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
            let at = |character| json!({ "line": line, "character": character });
            let text = editor.text(name, &json!({ "start": at(start), "end": at(start + token[2]) }));
            let kind = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]].as_str();
            drawn += &format!("{name}:{} {} {text}\n", line + 1, kind.unwrap());
        }
    }
    insta::assert_snapshot!(drawn);
}

#[test]
fn only_sound_yack_is_formatted() {
    let mut editor = Editor::on(&[("a.yack", "\u{feff}:a\r\n  ada:   \"😀\""), ("b.intfic", ":-   a\n")]);
    let edits = editor.result("formatting", "a.yack", "^");
    assert_eq!(editor.edited("a.yack", &edits), "\u{feff}:a\r\nada: \"😀\"\r\n");
    editor.change("a.yack", "  ada:  \"Open\n");
    assert_eq!(editor.result("formatting", "a.yack", "^"), json!([]));
    editor.open("b.intfic");
    assert_eq!(editor.result("formatting", "b.intfic", "^"), json!([]));
}
