use super::client::Editor;

const GAME: [(&str, &str); 2] = [
    ("game.ink", "INCLUDE rooms.ink\nLIST kit = rope, (lamp)\nCONST TOLL = 2\n-> hall.stairs(TOLL)\n"),
    (
        "rooms.ink",
        "== hall\n= stairs(steps)\n- (foot) {steps} {kit ? kit.lamp}\n* [Up] -> hall.stairs.foot\n* {foot} [Out] -> END\n",
    ),
];

#[test]
fn every_kind_of_name_leads_to_its_definition() {
    let mut editor = Editor::on(&GAME);
    assert_eq!(editor.problems(), [""; 0]);
    for (file, passage, place) in [
        ("game.ink", "-> ha^ll", "rooms.ink:1 hall"),
        ("game.ink", ".sta^irs", "rooms.ink:2 stairs"),
        ("game.ink", "(TO^LL", "game.ink:3 TOLL"),
        ("rooms.ink", "{st^eps", "rooms.ink:2 steps"),
        ("rooms.ink", ".la^mp", "game.ink:2 lamp"),
        ("rooms.ink", "{k^it", "game.ink:2 kit"),
        ("rooms.ink", ".fo^ot", "rooms.ink:3 foot"),
    ] {
        assert_eq!(editor.places("definition", file, passage), [place]);
    }
}

#[test]
fn a_rename_reaches_each_part_of_a_path() {
    let mut editor = Editor::on(&GAME);
    for (passage, old) in
        [("== ha^ll", "hall"), ("= st^airs", "stairs"), ("(fo^ot", "foot"), ("{k^it", "kit"), (".la^mp", "lamp")]
    {
        let holding = GAME.iter().filter(|(_, text)| text.contains(old));
        let renamed = holding.map(|&(name, text)| (name.to_owned(), text.replace(old, "fresh"))).collect();
        assert_eq!(editor.rename("rooms.ink", passage, "fresh"), Ok(renamed));
    }
    assert!(editor.rename("rooms.ink", "(fo^ot", "steps").is_err());
}

#[test]
fn knots_and_variables_are_completed() {
    let mut editor = Editor::on(&[("a.ink", "VAR gold = 1\n{go\n-> ha\n== hall\n-> END\n")]);
    for (passage, name) in [("-> ha^", "hall"), ("{go^", "gold")] {
        assert!(editor.result("completion", "a.ink", passage).to_string().contains(name), "{passage}");
    }
}
