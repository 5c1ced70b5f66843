//! Maps: their links and marks, read from the DOT; their layout, read from the SVG; and the command.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use proptest::prelude::*;
use raconte::Story;
use raconte::check::{Checker, Map};

use crate::support::{folder, raconte, seeded, story};

fn map_of(files: &[(&str, &str)]) -> Map {
    Checker::new(&Story::from_sources(files.iter().copied()).unwrap()).map().unwrap()
}

/// A line for each node that has marks, and then one for each link.
fn graph(files: &[(&str, &str)]) -> Vec<String> {
    let (dot, mut names, mut lines) = (map_of(files).dot(), HashMap::new(), Vec::new());
    for line in dot.lines().map(str::trim).filter(|line| line.contains("[label=")) {
        let (ids, rest) = line.split_once(" [label=\"").unwrap();
        let label = rest.split_once("\", style").unwrap().0;
        if let Some((from, to)) = ids.split_once(" -> ") {
            lines.push(format!("{} -> {} {}", names[from], names[to], label.replace("\\n", " ")).trim().to_owned());
        } else {
            names.insert(ids, label.split("\\n").next().unwrap());
            lines.extend(label.contains("\\n").then(|| label.replace("\\n", " ")));
        }
    }
    lines
}

/// Each block's left, top, right and bottom on the page.
fn boxes(svg: &str) -> HashMap<String, [f32; 4]> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let placed = document.descendants().filter_map(|group| {
        let name = group.attribute("data-block")?.to_owned();
        let shift = group.parent()?.attribute("transform")?.strip_prefix("translate(")?.strip_suffix(')')?;
        let shift: Vec<f32> = shift.split(' ').map(|number| number.parse().unwrap()).collect();
        let rect = group.children().find(|child| child.has_tag_name("rect"))?;
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|name| rect.attribute(name).unwrap().parse::<f32>().unwrap());
        Some((name, [shift[0] + x, shift[1] + y, shift[0] + x + width, shift[1] + y + height]))
    });
    placed.collect()
}

/// Blocks `b0`, `b1` and so on, with these targets.
fn linked(targets: impl IntoIterator<Item = Vec<usize>>) -> Story {
    let mut source = String::new();
    for (block, targets) in targets.into_iter().enumerate() {
        writeln!(source, ":- b{block}\nText.").unwrap();
        targets.iter().for_each(|to| writeln!(source, "*- From {block} to {to}. -> b{to}").unwrap());
    }
    story("a.intfic", &source)
}

#[test]
fn every_kind_of_finding_is_marked() {
    let source = ":- hall\n*- Leave. -> out\n*- Jump. -> pit\n*- Knock. -> atic\n*- Spin. -> spin\n\
        :- pit\n*- Shout. -> pit\n:- spin\n-> spin\n:- attic\nDust.\n-> out\n:- out\nFree.\n?- rich => Gold.";
    assert_eq!(
        graph(&[("a.intfic", source)]),
        [
            "hall ► start",
            "pit ▲ trap",
            "spin ! error",
            "attic ○ never shown",
            "out ■ ending ◐ partly shown",
            "atic × broken link",
            "hall -> out Leave.",
            "hall -> pit ▲ Jump.",
            "hall -> atic Knock.",
            "hall -> spin Spin.",
            "pit -> pit Shout.",
            "spin -> spin",
            "attic -> out ○",
        ]
    );
}

#[test]
fn labels_fall_through_but_menus_only_if_they_can_be_empty() {
    let source = ":start\na: \"Hi.\"\n:ask\n1 \"Why?\" -> why [once]\n:dry\na: \"Well?\"\n1 \"Bye.\" -> bye\n\
        :why\na: \"Because.\" -> ask\n:bye\n:gone\na: \"Bye.\"";
    assert_eq!(
        graph(&[("a.yack", source)]),
        [
            "start ► start",
            // No jump names these two, so a game may begin at them.
            "dry ► start",
            "gone ■ ending ► start",
            "start -> ask",
            "ask -> why Why?",
            "ask -> dry",
            "dry -> bye Bye.",
            "why -> ask",
            "bye -> gone",
        ]
    );
}

#[test]
fn rooms_have_their_exits_visits_and_commands() {
    let world = "room(hall):\n description: A hall.\n exits: north.door\n\nroom(yard):\n description: A yard.\n exits: hall\n\n\
        exit(door):\n visit: b.intfic#creak\n new_location: yard\n\naction(sleep):\n succeed: Good night. #(_game_over=1)#\n";
    assert_eq!(
        graph(&[("a.tagd", world), ("b.intfic", ":- creak\nCreak.")]),
        [
            "hall ► start",
            "action(sleep) ■ ending » command",
            "hall -> yard north",
            "yard -> hall hall",
            "hall -> creak ◊"
        ]
    );
}

#[test]
fn an_action_that_never_succeeds_is_drawn() {
    let world = "room(hall):\n description: A hall.\n\nitem(key):\n allow_take: yes\n\n\
        action(unlock):\n require_inventory: key\n succeed: Click.\n fail: No key.\n";
    assert_eq!(graph(&[("a.tagd", world)]), ["hall ► start", "action(unlock) ◐ partly shown » command"]);
}

#[test]
fn coordinates_place_rooms_with_gaps_closed_and_floors_apart() {
    let room = |place: &str| format!("room({place}):\n description: Here.\n\n");
    let world = ["0.0.0|mid", "0.1.0|top", "9000000000000.0.0|far", "0.0.1|loft"].map(room).concat();
    let svg = map_of(&[("a.tagd", &world)]).svg();
    let [mid, top, far, loft] = ["mid", "top", "far", "loft"].map(|name| boxes(&svg)[&format!("a.tagd#{name}")]);
    assert!(top[0] == mid[0] && top[3] < mid[1]);
    assert!(far[1] == mid[1] && (mid[2]..mid[2] + 100.0).contains(&far[0]));
    assert!(loft[0] > far[2] || loft[1] > far[3]);
    assert!(svg.contains("a.tagd, floor 1"));
}

#[test]
fn a_storys_words_stay_words() {
    let name = "<b>\"&\\\u{1b}\u{ffff}";
    let map = map_of(&[("a.intfic", &format!(":- a\n*- `x` direction LR %%|] -> {name}\n:- {name}\nEnd."))]);
    let svg = map.svg();
    assert!(boxes(&svg).contains_key("a.intfic#<b>\"&\\␛\u{fffd}"), "{svg}");
    assert!(!svg.contains("style"));
    assert!(map.dot().contains("[label=\"<b>\\\"&amp;\\\\␛\u{fffd}\\n■ ending\""), "{}", map.dot());
    let mermaid = map.mermaid();
    assert!(mermaid.contains("[[\"#60;b#62;#34;#38;#92;␛\u{fffd}<br>■ ending\"]]"), "{mermaid}");
    assert!(mermaid.contains("|\"#96;x#96; direction#32;LR"), "{mermaid}");
}

#[test]
fn wide_characters_get_wide_boxes() {
    let [left, _, right, _] =
        boxes(&map_of(&[("a.intfic", ":- 屋根裏部屋の古い箱\nEnd.")]).svg())["a.intfic#屋根裏部屋の古い箱"];
    assert!(right - left > 9.0 * 14.0);
}

#[test]
fn ten_thousand_blocks_fit_a_small_stack() {
    let story = linked((0..10_000).map(|block| if block < 9_999 { vec![block + 1, block / 2] } else { Vec::new() }));
    let svg = Checker::new(&story).on_progress(|_| false).map().unwrap().svg();
    assert_eq!(svg.matches("data-block").count(), 10_000);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_boxes_overlap_and_no_link_is_lost(
        targets in (1..70_usize).prop_flat_map(|count| {
            prop::collection::vec(prop::collection::btree_set(0..count, 0..4), count)
        })
    ) {
        let story = linked(targets.iter().map(|targets| targets.iter().copied().collect()));
        let svg = Checker::new(&story).map().unwrap().svg();
        let boxes = boxes(&svg);
        prop_assert_eq!(boxes.keys().cloned().collect::<BTreeSet<_>>(), story.blocks().collect::<BTreeSet<_>>());
        for (name, one) in &boxes {
            let overlaps = |other: &&[f32; 4]| (0..2).all(|axis| one[axis] < other[axis + 2] && other[axis] < one[axis + 2]);
            prop_assert_eq!(boxes.values().filter(overlaps).count(), 1, "{}", name);
        }
        for (from, targets) in targets.iter().enumerate() {
            for words in targets.iter().map(|to| format!("From {from} to {to}.")) {
                prop_assert!(svg.contains(&words), "{}", words);
            }
        }
    }
}

#[test]
fn the_command_writes_what_the_name_asks_for() {
    let source = ":- a\n*- Go. -> b\n:- b\nEnd.";
    let (home, map) = (folder(&[("a.intfic", source)]), map_of(&[("a.intfic", source)]));
    for (name, content) in [("m.SVG", map.svg()), ("m.dot", map.dot()), ("m.mmd", map.mermaid())] {
        assert_eq!(raconte(home.path(), &["map", "a.intfic", "-o", name], "").status, 0);
        assert_eq!(std::fs::read_to_string(home.path().join(name)).unwrap(), content);
    }
    let refused = raconte(home.path(), &["map", "a.intfic", "-o", "m.png"], "");
    assert!(refused.status == 2 && refused.stderr.contains(".svg, .dot or .mmd"), "{}", refused.stderr);
}

#[test]
fn an_incomplete_check_is_told_in_every_output() {
    let counting = ":- a\n+- n + 1\n*- Up. -> a\n*- Down. -> b\n:- b\n+- n - 2\n#- n == 7 => -> c\n-> a\n:- c\nEnd.";
    let home = folder(&[("a.intfic", counting)]);
    for name in ["m.svg", "m.dot", "m.mmd"] {
        let ran = raconte(home.path(), &["map", "a.intfic", "-o", name, "--time", "0"], "");
        assert!(ran.status == 0 && ran.stderr.contains("incomplete"), "{}", ran.stderr);
        assert!(std::fs::read_to_string(home.path().join(name)).unwrap().contains("The check was incomplete"));
    }
}

#[test]
fn a_storys_picture_is_not_replaced() {
    let scene = r#"<Scene name="s"><Narrative name="n"><Image path="map.svg"/></Narrative></Scene>"#;
    let home = folder(&[("a.xml", scene), ("map.svg", "<svg/>")]);
    let ran = raconte(home.path(), &["map", "a.xml", "-o", "./map.svg"], "");
    assert!(ran.status == 1 && ran.stderr.contains("own files"), "{}", ran.stderr);
    assert_eq!(std::fs::read_to_string(home.path().join("map.svg")).unwrap(), "<svg/>");
}
