use serde_json::Value;

use super::client::Editor;

const SCRIPTS: [(&str, &str); 2] = [
    (
        "a.yarn",
        "title: Start\n---\n<<declare $gold = 0>>\nAda: Hi. <<if visited(\"Shop\")>> // Again.\n<<jump Shop>>\n===\n",
    ),
    (
        "b.yarn",
        "title: Shop\nwhen: $gold > 1\n---\n<<set $gold -= 1>>\n===\ntitle: Shop\nwhen: always\n---\n{$gold}\n===\n",
    ),
];

#[test]
fn names_are_followed_through_a_folder_or_a_project() {
    for project in [&[][..], &[("game.yarnproject", "{}")]] {
        let mut editor = Editor::on(&[&SCRIPTS[..], project].concat());
        editor.open("b.yarn");
        assert_eq!(editor.problems(), [""; 0]);
        assert_eq!(editor.places("definition", "a.yarn", "jump Sh^op"), ["b.yarn:1 Shop"]);
        assert_eq!(editor.places("definition", "b.yarn", "{$go^ld"), ["a.yarn:3 gold"]);
        for (passage, old) in [("title: Sh^op", "Shop"), ("$go^ld", "gold")] {
            let renamed = SCRIPTS.map(|(name, text)| (name.to_owned(), text.replace(old, "fresh")));
            assert_eq!(editor.rename("b.yarn", passage, "fresh"), Ok(renamed.into()));
        }
    }
}

#[test]
fn two_stories_in_a_folder_stay_apart() {
    let story = "title: Start\n---\n<<jump Nowhere>>\n===\n";
    assert_eq!(Editor::on(&[("a.yarn", story), ("b.yarn", story)]).problems(), ["broken-link a.yarn:3 Nowhere"]);
}

#[test]
fn half_typed_lines_are_completed() {
    let mut editor = Editor::on(&SCRIPTS);
    for (typed, wanted) in [
        ("<<jump ", "Shop"),
        ("<<detour S", "Shop"),
        ("<<if $", "gold"),
        ("<<set $g", "gold"),
        ("Ada: {$", "gold"),
        ("<<if visited(\"", "Shop"),
        ("A", "Ada"),
    ] {
        editor.change("a.yarn", &SCRIPTS[0].1.replace("===", &format!("{typed}\n===")));
        let items = editor.result("completion", "a.yarn", &format!("{typed}^\n==="));
        let labels: Vec<&Value> = items.as_array().unwrap().iter().map(|item| &item["label"]).collect();
        assert!(labels.iter().any(|label| *label == wanted), "{typed}: {labels:?}");
    }
}
