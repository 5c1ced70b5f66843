use insta::assert_snapshot;

use crate::support::diagnostics;

fn of(source: &str) -> String {
    diagnostics(&[("story.tagd", source)])
}

#[test]
fn statements() {
    assert_snapshot!(of("Room (hall):
var(x)
var(y, 'text')
var(z, “text”)
var(big, 9223372036854775808)
var(Yes, 1)
var(open, \"text)
room(0.0):
room(hall)
A hall.
item(rusty nail):
allow_take: perhaps
item(key|):
action(ring.1):
exit(a|b):
import(../up)
import(a/b/c)
import(gone)
/* open"));
}

#[test]
fn templates() {
    assert_snapshot!(of("var(n, 0)
room(a):
description: !(n + 1)! @(n +)@ #(n += 1)# $(equal:n,1;x)$
!(_turns)! #(_write_to=\"n\")# !(n
@(1.5)@ $(equals:n,1
and on
$(equals:n,1;never closed
items: !(n)!, $(equals:_yesno,1;cup)$
action(b):
equals: n, two words
gain: cup|mug, $(equals:n,1;cup)$
require_location: a
visit:"));
}

#[test]
fn duplicates_and_references() {
    let main = "info():
start_room: halls
var(n, m)
var(n, 1)
room(0.0.0|hall):
items: $(require_location:attic,cup;cup)$
exits: north.gate, south.frnt
room(attic):
items: $(require_location:hall,cup;cup)$ $(require_here:cup;mug)$
item(Cup):
exit(front):
import(more)";
    assert_snapshot!(diagnostics(&[("story.tagd", main), ("more.tagd", "room(HALL):\nitem(cup):\nexit(FRONT):")]));
}

#[test]
fn warnings() {
    let main = "var(coins, 0)\r
room(0.0.0):
description: !(coin)! #(_turn=1)#
exit: north
items : lamp
Item(lamp):
items: lantern
exits: east, cellr
room(cellar):
action(look):
require_inventory: lanter
exit(1):
import(old.heritage)";
    assert_snapshot!(diagnostics(&[("story.tagd", main), ("old.heritage", "A note.\nMore of it.")]));
}

#[test]
fn vocabularies() {
    let main = "info():\nvocabulary: fr.toml\nmore\nvocabulary: de.toml\nimport(more)\nroom(a):";
    let words = "article = 1\n[keywords]\nroom = \"lieu\"\nitem = [\"lieu\", 2]\n[verbs]\nwait = \"o\"\n\
                 [directions]\nwest = \"O\"\n[messages]\ntaken = \"{objet}\"";
    let files = [("story.tagd", main), ("fr.toml", words), ("more.tagd", "info():\nvocabulary: fr.toml")];
    let no_toml = [("story.tagd", "info():\nvocabulary: fr.toml"), ("fr.toml", "[verbs]\ngo = aller")];
    assert_snapshot!([diagnostics(&files), diagnostics(&no_toml)].join("\n\n"));
}

#[test]
fn a_story_needs_a_room() {
    assert!(of("").starts_with("error: This story has no room."));
}
