use std::collections::BTreeSet;

use raconte::{Event, Playthrough, Value};

use super::node;
use crate::support::{story, turn};

#[test]
fn a_line_has_its_speaker_markup_tags_and_id() {
    let source = node("[b]Zoë[/b]: é [wave size=2 by=\"a b\"]ho [x=0.5/]ho[/wave] #sad #line:a1\n-> Ok");
    let mut play = Playthrough::new(&story("a.yarn", &source));
    let Ok(Event::Line(line)) = play.next_event() else { panic!() };
    assert_eq!((line.speaker(), line.text(), &*line.id()), (Some("Zoë"), "é ho ho", "line:a1"));
    assert_eq!(line.tags(), ["sad", "lastline"]);
    let markup: Vec<_> = line.markup().iter().map(|it| (&*it.name, it.range.clone(), it.properties.clone())).collect();
    let wave = vec![("size".into(), 2.into()), ("by".into(), "a b".into())];
    assert_eq!(markup, [("wave", 3..8, wave), ("x", 6..6, vec![("x".into(), 0.5.into())])]);
}

#[test]
fn a_game_shares_variables_and_functions() {
    let story = story("a.yarn", "title: Start\ntags: a b\n---\n<<set $y to twice($x)>>\n{$x == 0.1} {$y + 0.1}\n===");
    let mut play = Playthrough::new(&story);
    play.set_variable("$x", 0.1).unwrap();
    play.bind("twice", |arguments| Ok(if arguments == [0.1.into()] { 0.2 } else { 0.0 }.into()));
    assert_eq!(turn(&mut play), ["True 0.3", "[end]"]);
    assert_eq!(play.variable("y"), Value::Float(0.2));
    assert_eq!(story.tags("Start"), ["a", "b"]);
}

#[test]
fn by_default_a_group_plays_each_line_before_any_again_in_any_order() {
    let story = story("a.yarn", &node("=> A\n=> B\n=> Never <<if false>>\n=> C"));
    let mut orders = BTreeSet::new();
    for seed in 0..40 {
        let mut play = Playthrough::with_seed(&story, seed);
        for _ in 0..2 {
            let order = [(); 3].map(|()| {
                // What has been played survives a save.
                play.restore(&play.save()).unwrap();
                play.begin("Start").unwrap();
                turn(&mut play).remove(0)
            });
            assert_eq!(BTreeSet::from(order.clone()), ["A", "B", "C"].map(String::from).into());
            orders.insert(order);
        }
    }
    assert_eq!(orders.len(), 6);
}

#[test]
fn a_detour_that_the_game_cuts_short_counts_no_visit() {
    let source = node("<<detour Aside>>")
        + "title: Aside\n---\n-> Wait\n<<jump Count>>\n===\ntitle: Count\n---\n{visited_count(\"Start\")}\n===";
    let mut play = Playthrough::new(&story("a.yarn", &source));
    turn(&mut play);
    for (start, count) in [("Aside", "0"), ("Start", "1")] {
        play.begin(start).unwrap();
        turn(&mut play);
        play.choose(0).unwrap();
        assert_eq!(turn(&mut play), [count, "[end]"]);
    }
}

#[test]
fn a_saved_case_is_known_by_its_name() {
    let release = |cases: &[&str]| {
        let cases: String = cases.iter().map(|case| format!("<<case {case}>>\n")).collect();
        let rest = "<<set $food to .Pear>>\nA line that both releases have.\n-> Eat\n{$food == .Pear}";
        Playthrough::new(&story("a.yarn", &node(&format!("<<enum Food>>\n{cases}<<endenum>>\n{rest}"))))
    };
    let (mut old, mut new) = (release(&["Apple", "Pear"]), release(&["Fig", "Apple", "Pear"]));
    turn(&mut old);
    assert!(new.restore(&old.save()).unwrap().is_empty());
    turn(&mut new);
    new.choose(0).unwrap();
    assert_eq!(turn(&mut new), ["True", "[end]"]);
}
