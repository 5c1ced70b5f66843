use raconte::{Story, Suggests};

use super::{after, plays, reply, world};

#[test]
fn a_silent_failure_goes_on_to_the_later_steps_and_they_see_its_changes() {
    let story = world(
        "var(n, 0)
         room(a):
         items: $(more_than:n,1;bell)$
         exits: $(more_than:n,3;out||b)$
         room(b):
         description: Outside.
         item(bell):
         on_ring: Ding.
         action(ring_bell|kick_bell|take_it|out):
         less_than: n, 0
         fail: #(n+1)#",
    );
    plays(
        &story,
        "> ring bell
         I didn't understand that.
         > ring bell
         Ding.
         > kick bell
         You can't do that with the bell.
         > out
         Outside.
         > take it
         There is no such thing here.",
    );
}

#[test]
fn a_blank_value_counts_as_nothing_printed() {
    let story = world(
        "var(word, \" \")
         room(a):
         exits: east.1
         exit(1):
         equals: word, 1
         fail: !(word)!
         action(say):
         succeed: !(word)! #(word=\"Hm.\")#",
    );
    plays(&story, "> e\nThe way is blocked.\n> say\nDone.\n> say\nHm.\n> e\nHm.");
}

#[test]
fn the_longest_name_wins_then_the_room_then_item_order() {
    let story = world(
        "room(a):
         items: key.1, red_key, key.2
         item(key.1):
         allow_take: yes
         on_paint_red: One.
         item(key.2):
         on_paint_red: Two.
         item(red_key):
         allow_take: yes
         on_paint: Red.
         action(forget):
         lose: red_key",
    );
    plays(
        &story,
        "> take red key
         Taken: red key.
         > paint red key
         Red.
         > kick red key
         You can't do that with the red key.
         > forget
         Done.
         > paint red key
         One.
         > take key
         Taken: key.
         > paint red key
         Two.",
    );
}

#[test]
fn the_host_gets_a_word_only_where_the_story_has_no_use_for_it() {
    let story = world("room(a):\nitems: pen\nexits: quit|b\nroom(b):\naction(save):\nrequire_here: pen");
    let mut play = after(&story, &[]);
    assert_eq!(["save", "quit", "undo"].map(|word| play.understands(word)), [true, true, false]);
    reply(&mut play, "quit");
    assert_eq!(["save", "quit", "undo"].map(|word| play.understands(word)), [false; 3]);
}

#[test]
fn suggestions_name_what_is_in_reach_and_nothing_secret() {
    let story = world(
        "var(open, no)
         room(a):
         items: brass_lamp|light, rug, $(equals:open,yes;coin)$
         exits: out|b, $(equals:open,yes;down||b)$
         room(b):
         items: ghost
         item(brass_lamp):
         allow_take: yes
         on_rub: #(open=yes)#
         action(xyzzy):",
    );
    let mut play = after(&story, &[]);
    let offered = |play: &raconte::Playthrough, kind| {
        let of_kind = play.suggestions().into_iter().filter(|suggestion| suggestion.kind == kind);
        of_kind.map(|suggestion| suggestion.text).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(offered(&play, Suggests::Verb), "inventory, look, wait");
    assert_eq!(offered(&play, Suggests::Exit), "go out");
    assert_eq!(offered(&play, Suggests::Thing), "examine brass lamp, examine rug, take brass lamp");
    reply(&mut play, "take light");
    reply(&mut play, "rub light");
    assert_eq!(offered(&play, Suggests::Exit), "go down, go out");
    assert_eq!(offered(&play, Suggests::Thing), "examine brass lamp, examine coin, examine rug");
}

#[test]
fn a_vocabulary_may_take_a_word_from_english_and_is_what_is_suggested() {
    let words = "articles = [\"l'\", \"de la\"]\n[verbs]\ngo = \"aller\"\nlook = \"take\"\ntake = \"prendre\"\n\
                 [directions]\nsouth = [\"zuid\", \"z\"]\n[messages]\ntaken = \"{item}! {item}!\"\nwaited = \"\"";
    let source = "info():\nvocabulary: v.toml\nroom(0.0.0):\ndescription: Ici.\nitems: eau\nexits: zuid\n\
                  room(0.-1.0):\ndescription: Là.\nitem(eau):\nallow_take: 1";
    let story = Story::from_sources([("s.tagd", source), ("v.toml", words)]).unwrap();
    let texts: Vec<_> = after(&story, &[]).suggestions().into_iter().map(|suggestion| suggestion.text).collect();
    assert_eq!(texts, ["inventory", "take", "wait", "aller zuid", "examine eau", "prendre eau"]);
    plays(
        &story,
        "Ici.
         > take
         Ici.
         > take eau
         You can't do that with the eau.
         > prendre de la l’eau
         eau! eau!
         > wait
         > z
         Là.",
    );
}

#[test]
fn a_sum_in_a_list_fails_at_its_own_line_when_the_list_is_consulted() {
    let story = world(
        "var(n, 1)
         room(a):
         items: $(equals:n,@(1/n)@;cup)$
         exits: $(equals:n,@(2/n)@;up||a)$
         action(zero):
         succeed: #(n=0)#",
    );
    let start = "> x cup\nYou notice nothing special about the cup.\n> up\nThere is no exit that way.\n> zero\nDone.";
    plays(&story, &format!("{start}\n> x cup\n[error: story.tagd:3: This divides by zero.]"));
    plays(&story, &format!("{start}\n> up\n[error: story.tagd:4: This divides by zero.]"));
}

#[test]
fn a_title_opens_its_own_file_but_not_a_link_to_one_of_its_rooms() {
    let wood = "info():\ntitle: Wood\nroom(edge):\ndescription: Edge.\nroom(glade):\ndescription: Glade.";
    for (link, expected) in [("wood.tagd", "[heading: Wood]\nEdge."), ("wood.tagd#GLADE", "Glade.")] {
        let story = Story::from_sources([("s.intfic", &*format!(":- a\n-> {link}")), ("wood.tagd", wood)]).unwrap();
        plays(&story, expected);
    }
    let compiler = raconte::Compiler::new(std::collections::BTreeMap::from([("wood.tagd", wood)])).file("wood.tagd");
    plays(&compiler.start("glade").compile().unwrap(), "[heading: Wood]\nGlade.");
}

#[test]
fn a_link_into_a_room_forgets_the_visit_and_still_counts_the_turn() {
    let source = "room(a):\nroom(b):\nfirst_enter: Turn !(_turn)!.\ndescription: Turn !(_turn)!. #(_game_over=1)#\n\
                  action(sleep):\nvisit: dream.intfic\nsucceed: Never.";
    let story = Story::from_sources([("s.tagd", source), ("dream.intfic", ":- a\nZzz.\n-> s.tagd#b")]).unwrap();
    plays(&story, "> sleep\nZzz.\nTurn 0.\n> look\nTurn 1.\n[end]");
}

#[test]
fn a_variable_that_another_file_sets_needs_no_declaration() {
    let source = "room(a):\ndescription: !(met)! !(stray)!\naction(talk):\nvisit: b.intfic";
    let story = Story::from_sources([("s.tagd", source), ("b.intfic", ":- a\nHello.\n+- met + 2")]).unwrap();
    let warnings: Vec<_> = story.warnings().iter().map(|warning| &warning.message).collect();
    assert_eq!(warnings, ["The variable `stray` is never declared, so it starts at 0."]);
    plays(&story, "0 0\n> talk\nHello.\n> l\n2 0");
}
