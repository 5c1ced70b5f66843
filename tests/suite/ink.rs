//! ink beyond its transcripts. `tests/inkjs` holds it to inkjs.

use raconte::{Playthrough, Story};

use crate::support::{diagnostics, folder, played, raconte, story, turn};

#[test]
fn every_fault_of_syntax_is_reported_in_one_run() {
    let source = "\
VAR gold 5
LIST moods = calm, , cross
TODO: Write the middle.
Hello {name
A pipe | here.
{gold +}
{gold: a|b|c}
* [Open the door -> hall
* {gold: rich} Buy
~ gold == 5
~ temp x = \"#1\"
->
{gold > 1:
    Rich.
- gold > 0:
    Poor.
}
}
=== two words ===
{once cycle: a|b} {99999999999}
~ return
=== empty ===
=== open ===
{gold:
    Never closed.
=== function f ===
= inner
-> END
";
    insta::assert_snapshot!(diagnostics(&[("story.ink", source)]));
}

#[test]
fn every_fault_of_naming_is_reported_in_one_run() {
    let source = "\
INCLUDE misssing.ink
VAR gold = 1 + 1
CONST PRICE = 2
CONST PRICE = 3
LIST kit = rope, lamp
LIST shop = lamp
{gld} {lamp} {halve(1, 2)} {halv(1)} {hall()} {RANDOM(6)} {TURNS_SINCE(hall)}
~ PRICE = 1
~ spend(5)
{true:
    * Nested
}
-> hal
=== hall(guest, next) ===
-> next
= cellar
{guest}
-> end
=== porch ===
- (gold) -> cellar
* Loose
=== function halve(n) ===
* Choice
-> porch
=== function spend(ref purse) ===
return 1
";
    insta::assert_snapshot!(diagnostics(&[("story.ink", source)]));
}

#[test]
fn no_break_spaces_and_a_byte_order_mark_change_nothing() {
    let clean = "VAR n = 1\n-> k\n== k ==\n  * {n > 0} [Go]\n    ~ n = n + 1\n    {n}\n  - -> END\n";
    let pasted = format!("\u{feff}{}", clean.replace(' ', "\u{a0}"));
    assert_eq!(played(&story("a.ink", &pasted), &["1"]), played(&story("a.ink", clean), &["1"]));
    assert_eq!(played(&story("a.ink", "Oui\u{a0}!"), &[]), "Oui\u{a0}!\n[end]");
}

#[test]
fn numbers_have_32_bits() {
    let story = story("a.ink", "{7 / 3.0} {2147483647 + 1} {-7 / 2} {CEILING(1.2) / 4}");
    assert_eq!(played(&story, &[]), "2.3333333 -2147483648 -3 0.5\n[end]");
}

#[test]
fn an_include_is_found_in_any_letter_case() {
    let files = [("main.ink", "INCLUDE Parts/TWO.ink\n-> two"), ("parts/two.ink", "== two\nFound. -> END")];
    let story = Story::from_sources(files).unwrap();
    assert_eq!(played(&story, &[]), "Found.\n[end]");
    assert!(story.warnings()[0].message.contains("`parts/two.ink`"));
}

#[test]
fn a_folder_stands_for_the_file_that_no_other_includes() {
    let home =
        folder(&[("a.ink", "== a\nInner. -> END"), ("main.ink", "INCLUDE a.ink"), ("z.ink", "INCLUDE main.ink\n-> a")]);
    assert_eq!(raconte(home.path(), &["play", "."], "").stdout, "Inner.\n[end]\n");
}

#[test]
fn nesting_up_to_the_limit_plays_and_past_it_is_refused() {
    let nests: [fn(usize) -> String; 5] = [
        |depth| format!("{}x{}", "{true:".repeat(depth), "}".repeat(depth)),
        |depth| format!("{}x\n{}", "{true:\n".repeat(depth), "}\n".repeat(depth)),
        |depth| format!("{{{}\"x\"{}}}", "(".repeat(depth - 2), ")".repeat(depth - 2)),
        |depth| format!("{}x{}", "{\"".repeat(depth / 2), "\"}".repeat(depth / 2)),
        |depth| (1..=depth.min(200)).map(|level| "- ".repeat(level) + "\n").collect::<String>() + "x",
    ];
    for nest in nests {
        assert_eq!(played(&story("a.ink", &nest(100)), &[]), "x\n[end]");
        assert!(diagnostics(&[("a.ink", &nest(5_000))]).contains("nested more than 100 levels"));
    }
    assert_eq!(played(&story("a.ink", &format!("{{0{}}}", " + 1".repeat(240))), &[]), "240\n[end]");
    assert!(diagnostics(&[("a.ink", &format!("{{0{}}}", " + 1".repeat(5_000)))]).contains("more than 240 operators"));
}

/// Each level reads as a value first and as a sequence then.
#[test]
fn second_looks_do_not_multiply() {
    let source = format!("{}x{}", "{\"".repeat(45), "\"||b}".repeat(45));
    assert!(Story::from_sources([("a.ink", &*source)]).is_ok());
}

#[test]
fn endless_recursion_is_an_error() {
    for source in ["{f()}\n== function f\n~ return f()", "-> t ->\n== t\n-> t ->", "<- t\n== t\n<- t"] {
        let last = turn(&mut Playthrough::new(&story("a.ink", source))).pop().unwrap();
        assert!(last.contains("again and again"), "{last}");
    }
}

#[test]
fn a_source_line_is_one_entry_to_translate() {
    let source =
        "VAR name = \"Ada\"\n<> Hello {name}, you look {true: worn|well}. # tag\n* \"Fine[.\"],\" I lied. -> END";
    let entries: Vec<_> = story("a.ink", source).strings().collect();
    let texts: Vec<_> = entries.iter().map(|entry| &*entry.text).collect();
    assert_eq!(texts, ["Hello {name}, you look {if}.", "worn", "well", "\"Fine.\"", "\"Fine,\" I lied."]);

    let french = ["Tu as l'air {if}, {name}.", "las", "bien", "« Bien. »", "« Bien », mentis-je."];
    let entry = |(entry, text): (&raconte::Translatable, _)| {
        format!("msgctxt {:?}\nmsgid {:?}\nmsgstr {text:?}\n\n", entry.id, entry.text)
    };
    let po: String = entries.iter().zip(french).map(entry).collect();
    let po = format!("msgid \"\"\nmsgstr \"Language: fr\\n\"\n\n{po}");
    let files = std::collections::BTreeMap::from([("a.ink", source)]);
    let story = raconte::Compiler::new(files).file("a.ink").translation("fr.po", &po).compile().unwrap();
    assert_eq!(played(&story, &["1"]), "Tu as l'air las, Ada.\n1) « Bien. »\n> 1\n« Bien », mentis-je.\n[end]");
}

#[test]
fn an_options_tag_comes_before_those_of_its_functions() {
    let mut play = Playthrough::new(&story("a.ink", "* Go # own[] {f()}\n== function f\n# printed"));
    turn(&mut play);
    play.choose(0).unwrap();
    let Ok(raconte::Event::Line(line)) = play.next_event() else { panic!("the choice is echoed") };
    assert_eq!(line.tags(), ["own", "printed"]);
}

#[test]
fn a_beginners_slips_get_the_hint_that_mends_them() {
    for (source, hint) in [
        ("VAR name = Bob\nHi.", "put it in quotes: `\"Bob\"`"),
        ("VAR knows = True\nHi.", "Write `true`"),
        ("VAR name = “Al”\nHi.", "straight quotes"),
        ("VAR gold = 0\n{gold = 5: Rich.}", "write `==`"),
        ("VAR gold = 0\n* {gold = 5} Buy", "write `==`"),
        ("var gold = 5", "`VAR`, in capitals"),
        ("{true:\nYes.\nelse:\nNo.\n}", "`- else:`"),
    ] {
        let told = diagnostics(&[("story.ink", source)]);
        assert!(told.contains(hint), "{source}\n{told}");
    }
    assert!(
        story("story.ink", "Vary it.\nelse: nothing\nvar is short for variety.\nreturn home").warnings().is_empty()
    );
}

#[test]
fn a_mistyped_arrow_is_found_where_it_names_a_knot() {
    let slips = |line: &str| {
        let story = story("story.ink", &format!("{line}\n-> cave\n== cave\nDark.\n-> END"));
        let report = raconte::check::Checker::new(&story).check().unwrap();
        report.findings.iter().filter(|finding| finding.diagnostic.code == "misspelt").count()
    };
    assert_eq!(["* [Go] - > cave", "Go. → cave", "* [Go] => cave", "Go. –> END"].map(slips), [1; 4]);
    assert_eq!(["* [→ cave]", "Go. → the cave", "<b>cave", "Go. →"].map(slips), [0; 4]);
}

#[test]
fn only_blocks_that_play_never_comes_to_are_called_unreached() {
    let source = "\
VAR gold = 0
-> hall
== hall
* [In] -> inner
= inner
~ raise(gold)
You have {double(gold)}.
-> END
== attic
Dust.
-> END
== function raise(ref x)
~ x++
== function double(x)
~ return 2 * x
";
    let story = story("story.ink", source);
    let checker = || raconte::check::Checker::new(&story);
    assert_eq!(checker().check().unwrap().unreached_blocks, ["story.ink#attic"]);
    let dot = checker().map().unwrap().dot();
    let unseen =
        dot.lines().filter(|line| line.contains("\\n") && line.contains("never shown") && !line.contains("legend"));
    assert!(unseen.map(|line| line.contains("attic")).eq([true]), "{dot}");
}

#[test]
fn undo_takes_back_a_load_that_changes_only_what_is_hidden() {
    for hidden in ["{RANDOM(1, 1000) > 0:Rolled.}", "{&Rolled.|Rolled.|Rolled.}"] {
        let source = format!("- (top) {hidden}\n+ [Again] -> top");
        let mut play = Playthrough::with_seed(&story("story.ink", &source), 1);
        let mut saves = Vec::new();
        for _ in 0..3 {
            turn(&mut play);
            saves.push(play.save());
            play.choose(0).unwrap();
        }
        turn(&mut play);
        let before = play.save();
        play.restore(&saves[1]).unwrap();
        assert!(play.undo());
        assert_eq!(play.save(), before);
    }
}
