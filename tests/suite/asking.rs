//! What a game asks of an ink story: functions, arguments, lists, tags and visits; and when it hears of what.

use std::sync::{Arc, Mutex};

use raconte::{Begin, Error, Event, Playthrough, Value};

use crate::support::{story, turn};

fn playing(source: &str) -> Playthrough {
    Playthrough::with_seed(&story("a.ink", source), 1)
}

fn next(play: &mut Playthrough) -> String {
    play.next_event().unwrap().to_string()
}

#[test]
fn a_call_gives_its_value_and_text_and_leaves_play_where_it_is() {
    let mut play = playing(
        "VAR total = 0
        ~ count(2)
        * Go -> END
        === function count(n)
        First {n}.
        ~ total += n
        Second {n}.
        ~ return total",
    );
    assert_eq!(next(&mut play), "First 2.");
    let returned = play.call("count", &[5.into()]).unwrap();
    assert_eq!((returned.value, &*returned.text), (7.into(), "First 5.\nSecond 5."));
    assert_eq!(turn(&mut play), ["Second 2.", "1) Go"]);
    assert_eq!(play.variable("total"), 7.into());
}

#[test]
fn a_failed_call_changes_nothing() {
    let mut play = playing(
        "VAR total = 1
        * Go -> END
        === hall(name)
        -> END
        === function share(n)
        ~ total = 9
        ~ return total / n",
    );
    turn(&mut play);
    let save = play.save();
    assert!(matches!(play.call("share", &[0.into()]), Err(Error::Story(_))));
    assert_eq!(play.call("share", &[]), Err(Error::Arguments(1)));
    assert_eq!(play.call("hall", &[1.into()]), Err(Error::WrongKind));
    assert!(matches!(play.call("shar", &[]), Err(Error::NoSuchTarget(_))));
    assert_eq!(play.begin("share"), Err(Error::WrongKind));
    assert_eq!(play.begin("hall"), Err(Error::Arguments(1)));
    assert_eq!(play.save(), save);
}

#[test]
fn a_game_begins_with_arguments_and_reads_visits_and_tags() {
    let mut play = playing(
        "# title: Inn
        VAR way_out = -> yard
        -> END
        === hall
        # warm
        -> END
        = table(name, -> next)
        # loud
        Sit, {name}.
        -> next
        === yard
        Out. -> END",
    );
    for visits in 1..=2 {
        let how = Begin::default().arguments(["Orla".into(), Value::Target("yard".into())]);
        play.begin_with("hall.table", how).unwrap();
        assert_eq!(turn(&mut play), ["Sit, Orla.", "Out.", "[end]"]);
        assert_eq!((play.visits("hall.table"), play.visits("yard")), (Some(visits), Some(visits)));
    }
    assert_eq!(play.visits("cellar"), None);
    let story = play.story();
    assert_eq!([story.tags(""), story.tags("hall"), story.tags("hall.table")], [["title: Inn"], ["warm"], ["loud"]]);
}

#[test]
fn lists_pass_both_ways() {
    let mut play = playing("LIST Bag = rope, (lamp)\nLIST Light = lamp, torch\n{Bag}; not {LIST_INVERT(Bag)}");
    let Value::List(bag) = play.variable("Bag") else { panic!("no list") };
    let items: Vec<_> = bag.items().into_iter().map(|item| (item.list(), item.name(), item.number())).collect();
    assert_eq!(items, [("Bag", "lamp", 2)]);
    assert!(bag.has("lamp") && bag.has("Bag.lamp") && !bag.has("Light.lamp"));
    assert_eq!(play.story().list(["rope", "lamp"]), Err("lamp"));
    play.set_variable("Bag", play.story().list(["rope"]).unwrap()).unwrap();
    assert_eq!(next(&mut play), "rope; not lamp");
}

#[test]
fn an_emptied_list_keeps_its_origin() {
    let mut play = playing("LIST Bag = rope, (lamp)\n{LIST_ALL(Bag)}");
    play.set_variable("Bag", play.story().list([]).unwrap()).unwrap();
    assert_eq!(next(&mut play), "rope, lamp");
}

#[test]
fn a_line_comes_before_what_follows_it_has_run() {
    let mut play = playing(
        "EXTERNAL ring()
        VAR mood = 0
        One.
        ~ mood = 1
        Two.
        ~ ring()
        <> Three.",
    );
    let rung = Arc::new(Mutex::new(0));
    let bell = rung.clone();
    play.bind("ring", move |_| {
        *bell.lock().unwrap() += 1;
        Ok(Value::Null)
    });
    assert_eq!((next(&mut play), play.variable("mood")), ("One.".to_owned(), 0.into()));
    assert_eq!((next(&mut play), *rung.lock().unwrap()), ("Two.".to_owned(), 0));
    assert_eq!((next(&mut play), *rung.lock().unwrap()), ("Three.".to_owned(), 1));
}

#[test]
fn inline_tags_stay_in_the_text_and_give_emphasis() {
    let mut play = playing("A <I>b <b>c</b></i><br>d <color=red>e</color>");
    let Event::Line(line) = play.next_event().unwrap() else { panic!("no line") };
    assert_eq!(line.text(), "A <I>b <b>c</b></i><br>d <color=red>e</color>");
    let parts: Vec<_> = line.emphasised().into_iter().map(|(text, _, how)| (text, how.italic, how.bold)).collect();
    let rest = "d <color=red>e</color>";
    assert_eq!(
        parts,
        [("A ", false, false), ("b ", true, false), ("c", true, true), ("\n", false, false), (rest, false, false)]
    );
}
