//! `check --saves-from`, and the commands that set out from a save.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{TestError, TestRunner};
use raconte::check::{Checker, Report};
use raconte::{Playthrough, Story};

use super::evidence::{Files, compiled};
use super::revisions::{edited, edits};
use super::script::{Format, Kind, MOST_COINS, Script, script};
use crate::support::{folder, raconte, seeded, turn};

/// Every prompt that real play comes to, as a save.
#[derive(Default)]
struct Prompts {
    ids: BTreeMap<String, usize>,
    saves: Vec<String>,
    edges: Vec<(usize, usize)>,
    /// Those from which one move ends the story.
    last: BTreeSet<usize>,
    errors: BTreeSet<String>,
}

/// Where play has come to rest: at a prompt with this id, at an ending, or at an error.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Prompt(usize),
    End,
    Error,
}

impl Prompts {
    fn arrive(&mut self, play: &mut Playthrough, script: &Script) -> Rest {
        let last = turn(play).pop().unwrap();
        if let Some(error) = last.strip_prefix("[error: ") {
            self.errors.insert(error.split(": ").next().unwrap().to_owned());
            return Rest::Error;
        }
        if last == "[end]" {
            // A game holds a Yarn story's conversations again and again.
            if script.format == Format::Yarn && self.ids.insert(state(play), usize::MAX).is_none() {
                play.begin(&script.blocks[0].name).unwrap();
                self.arrive(play, script);
            }
            return Rest::End;
        }
        let id = *self.ids.entry(state(play)).or_insert(self.saves.len());
        if id == self.saves.len() {
            self.saves.push(play.save());
        }
        Rest::Prompt(id)
    }

    /// Makes every move from the prompts with this id and above.
    fn explore(&mut self, story: &Story, script: &Script, mut from: usize) {
        while from < self.saves.len() {
            let mut play = Playthrough::new(story);
            for index in 0.. {
                play.restore(&self.saves[from]).unwrap();
                if play.choose(index).is_err() {
                    break;
                }
                match self.arrive(&mut play, script) {
                    Rest::Prompt(to) => self.edges.push((from, to)),
                    Rest::End => _ = self.last.insert(from),
                    Rest::Error => {}
                }
            }
            from += 1;
        }
    }

    fn from_the_start(story: &Story, script: &Script) -> Self {
        let mut prompts = Self::default();
        prompts.arrive(&mut Playthrough::new(story), script);
        prompts.explore(story, script, 0);
        prompts
    }

    fn that_lead_out(&self) -> BTreeSet<usize> {
        let (mut safe, mut count) = (self.last.clone(), 0);
        while count < safe.len() {
            count = safe.len();
            safe.extend(
                self.edges.iter().filter(|(_, to)| safe.contains(to)).map(|&(from, _)| from).collect::<Vec<_>>(),
            );
        }
        safe
    }
}

/// The save, without what has no bound and decides nothing.
fn state(play: &Playthrough) -> String {
    let mut save: serde_json::Value = serde_json::from_str(&play.save()).unwrap();
    for field in ["recap", "random", "blocks", "repeatable", "files"] {
        save[field].take();
    }
    save["block"] = play.block().into();
    if let Some(internal) = save["internal"].as_object_mut() {
        internal.iter_mut().filter(|(name, _)| name.ends_with("#visits")).for_each(|(_, visits)| *visits = 1.into());
    }
    save.to_string()
}

fn of_code<'r>(report: &'r Report, code: &'r str) -> impl Iterator<Item = &'r raconte::check::Finding> {
    let is_old =
        |finding: &&raconte::check::Finding| finding.walkthrough.as_ref().is_some_and(|way| way.in_old_release);
    report.findings.iter().filter(is_old).filter(move |finding| finding.diagnostic.code == code)
}

/// Gives the codes that were found.
fn agrees_with_the_brute_force(old_script: &Script, new_script: &Script) -> Result<Vec<&'static str>, TestCaseError> {
    let (old, new) = (old_script.compile(), new_script.compile());
    let (before, mut after) = (Prompts::from_the_start(&old, old_script), Prompts::from_the_start(&new, new_script));
    let (own_errors, known) = (after.errors.clone(), after.saves.len());
    let loads: Vec<_> = (before.saves.iter())
        .map(|save| {
            let mut play = Playthrough::new(&new);
            play.restore(save).map(|notes| (notes, after.arrive(&mut play, new_script)))
        })
        .collect();
    after.explore(&new, new_script, known);
    let (led_out, leads_out) = (before.that_lead_out(), after.that_lead_out());
    let is = |code: &str, id: usize| match (&loads[id], code) {
        (Err(_), code) => code == "save-refused",
        (Ok((notes, _)), "save-changed") => !notes.is_empty(),
        (Ok((_, Rest::Prompt(to))), "save-trapped") => led_out.contains(&id) && !leads_out.contains(to),
        (Ok((_, rest)), "save-trapped") => led_out.contains(&id) && *rest == Rest::Error,
        _ => false,
    };

    let report = Checker::new(&new).saves_from(&old).check().unwrap();
    prop_assert!(report.complete, "{:#?}", report.findings.last());
    let refuses = of_code(&report, "save-refused").count() > 0;
    for code in ["save-refused", "save-trapped", "save-changed"] {
        // A block that is gone is one cause, whatever else is lost with it.
        if !(refuses && code == "save-changed") {
            prop_assert_eq!(of_code(&report, code).count() > 0, (0..loads.len()).any(|id| is(code, id)), "{}", code);
        }
        for finding in of_code(&report, code) {
            let mut play = Playthrough::new(&old);
            finding.walkthrough.as_ref().unwrap().play(&mut play).unwrap();
            turn(&mut play);
            prop_assert!(is(code, before.ids[&state(&play)]), "{:#?}", finding);
        }
    }
    let is_told =
        |note: &String| of_code(&report, "save-changed").any(|finding| finding.diagnostic.message.ends_with(note));
    let keeps_its_names = old_script.blocks.iter().zip(&new_script.blocks).all(|(old, new)| old.name == new.name);
    for note in loads.iter().flatten().flat_map(|(notes, _)| notes).filter(|_| keeps_its_names) {
        prop_assert!(is_told(note), "{}", note);
    }
    let places = of_code(&report, "runtime-error").flat_map(|finding| &finding.diagnostic.place);
    let told: BTreeSet<String> = places.map(|place| format!("{}:{}", place.file, place.line)).collect();
    prop_assert_eq!(told, &after.errors - &own_errors);
    let codes = ["save-refused", "save-trapped", "save-changed"];
    Ok(codes.into_iter().filter(|code| of_code(&report, code).count() > 0).collect())
}

/// Changes what some options cost, so that the new release reads what the old did not, and closes some ways.
fn reprice(script: &mut Script, changes: &[(Index, Index)]) {
    let steps = script.blocks.iter_mut().flat_map(|block| &mut block.steps);
    let menus = steps.filter_map(|step| if let Kind::Menu(_, choices) = &mut step.kind { Some(choices) } else { None });
    let mut choices: Vec<_> = menus.flatten().collect();
    for (which, price) in changes {
        which.get_mut(&mut choices).price = 1 + price.index(MOST_COINS as usize + 1) as i64;
    }
}

#[test]
fn it_finds_what_saving_at_every_prompt_finds() {
    let found = RefCell::new(BTreeSet::new());
    let cases = (script(), edits(), prop::collection::vec(any::<(Index, Index)>(), 0..4));
    let outcome = TestRunner::new(seeded(60)).run(&cases, |(mut old, edits, prices)| {
        old.blocks.iter_mut().for_each(|block| drop(block.steps.drain(..block.steps.len().saturating_sub(3))));
        let mut new = edited(&old, &edits);
        reprice(&mut new, &prices);
        let told = |error| {
            TestCaseError::fail(format!("{error}\n{}\nbecame\n{}{:?}", old.source(), new.source(), new.renamed))
        };
        found.borrow_mut().extend(agrees_with_the_brute_force(&old, &new).map_err(told)?);
        Ok(())
    });
    if let Err(TestError::Fail(reason, _)) = &outcome {
        panic!("{reason}");
    }
    outcome.unwrap();
    assert_eq!(found.borrow().len(), 3, "{found:?}");
}

/// Each finding about saves, with the steps to such a save.
fn findings(old: Files<'_>, new: Files<'_>) -> Vec<String> {
    let (old, new) = (compiled(old), compiled(new));
    let report = Checker::new(&new).saves_from(&old).check().unwrap();
    assert!(report.complete);
    let told = report.findings.iter().filter_map(|finding| {
        let way = finding.walkthrough.as_ref().filter(|way| way.in_old_release)?;
        Some(format!("{} after {:?}: {}", finding.diagnostic.code, way.steps, finding.diagnostic.hint.as_ref()?))
    });
    told.collect()
}

const CAVE: &str = "VAR rude = false\nVAR gold = 1\n-> inn\n== inn\nThe landlord looks up from his book.\n\
                    + [Greet him]\n+ [Spit]\n~ rude = true\n- -> road\n\
                    == road\nThe road runs north to the gate.\n+ [Walk] -> gate\n\
                    == gate\nThe gate is shut for the night.\n+ [Knock] -> END\n+ [Wait] -> gate\n";

fn after(edits: &[(&str, &str)], project: &str) -> Vec<String> {
    let new = edits.iter().fold(CAVE.to_owned(), |source, (old, new)| source.replace(old, new));
    findings(&[("s.ink", CAVE)], &[("s.ink", &new), ("raconte.toml", project)])
}

#[test]
fn harmless_edits_bring_no_finding() {
    assert_eq!(after(&[], ""), [""; 0]);
    assert_eq!(after(&[("north", "south"), ("+ [Wait]", "+ [Sing] -> gate\n+ [Wait]")], ""), [""; 0]);
}

#[test]
fn a_variable_that_was_dead_may_trap_an_old_save() {
    let found = after(&[("+ [Knock]", "+ {not rude} [Knock]"), ("+ [Spit]\n~ rude = true", "+ [Nod]")], "");
    assert!(matches!(&found[..], [trap] if trap.starts_with("save-trapped after [\"Spit\"]")), "{found:?}");
}

#[test]
fn something_new_that_lies_behind_the_player_is_named() {
    let found = after(
        &[
            ("VAR gold", "VAR key = false\nVAR gold"),
            ("- -> road", "-\n~ key = true\n-> road"),
            ("+ [Knock]", "+ {key} [Knock]"),
        ],
        "",
    );
    assert!(
        matches!(&found[..], [trap] if trap.starts_with("save-trapped after [\"Greet him\"]") && trap.contains("`key`")),
        "{found:?}"
    );
}

#[test]
fn an_error_or_a_broken_rule_that_only_old_saves_lead_to_is_found() {
    let richer = ("gold = 1", "gold = 5");
    let found = after(&[richer, ("Wait] ->", "Wait] {10 / (gold - 1)} ->")], "");
    assert!(
        found[0].starts_with("runtime-error after [\"Greet him\", \"Walk\"]") && found[0].contains("after \"Wait\""),
        "{found:?}"
    );
    let found = after(&[richer, ("[Walk] ->", "[Walk]\n~ gold -= 3\n->")], "[check]\nnever = ['gold < 0']");
    assert!(matches!(&found[..], [rule] if rule.starts_with("broken-rule after") && rule.contains("-2")), "{found:?}");
}

#[test]
fn a_changed_name_comes_once_with_the_line_that_mends_it() {
    let renamed = [("road", "lane"), ("gold", "crowns")];
    let found = after(&renamed, "");
    assert!(found[0].starts_with("save-refused") && found[0].contains("`road = \"lane\"`"), "{found:?}");
    assert!(found[1].starts_with("save-changed") && found[1].contains("`gold = \"crowns\"`"), "{found:?}");
    assert_eq!((found.len(), after(&renamed, "[renamed]\nroad = 'lane'\ngold = 'crowns'").len()), (2, 0));
}

#[test]
fn a_release_too_large_to_list_is_toured_and_said_to_be_incomplete() {
    let room = |n: usize| {
        let next = n + 1;
        format!(
            ":r{n}\nada: \"This is room number {n}.\"\n1 \"Left\" -> l{n}\n2 \"Right\" -> r{next}\n:l{n}\n!sum = sum * 3 % 1000003 + {next}\n-> r{next}\n"
        )
    };
    let old = (0..40).map(room).collect::<String>() + ":r40\n1 \"Out\" -> exit [sum * sum % 7 != 3]\n2 \"Again\" -> r0";
    let (new, old) = (compiled(&[("s.yack", &old.replace("r38", "hall"))]), compiled(&[("s.yack", &old)]));
    let report = Checker::new(&new).saves_from(&old).work_limit(10_000_000).check().unwrap();
    assert_eq!(of_code(&report, "save-refused").next().unwrap().walkthrough.as_ref().unwrap().inputs.len(), 38);
    assert!(!report.complete && report.findings.last().unwrap().diagnostic.message.contains("not every save"));
}

#[test]
fn the_program_checks_a_release_and_a_save() {
    let locked = CAVE.replace("+ [Knock]", "+ {not rude} [Knock]");
    let home = folder(&[("old/s.ink", CAVE), ("new/s.ink", &locked)]);
    let run = |args: &str, input| raconte(home.path(), &args.split(' ').collect::<Vec<_>>(), input);
    let same = run("check old --saves-from old", "");
    assert!(same.status == 0 && same.stdout.contains("none is refused, changed or trapped"), "{}", same.stdout);
    let changed = run("check new --saves-from old", "");
    assert!(changed.status == 1 && changed.stdout.contains("To see it: raconte play old\n"), "{}", changed.stdout);

    run("play old --save polite.json", "1\n");
    run("play old --save rude.json", "2\n");
    run("play new", "2\n/save mine\n");
    assert!(run("check new --load mine", "").stdout.contains("This player is stuck"));
    run("play new", "1\n/save Kind\n");
    assert_eq!(run("solve new --load kind", "").stdout.matches("\n> ").count(), 2);
    assert!(run("play new --load mine", "").stdout.starts_with("The road runs north"));
    let stuck = run("check new --load rude.json", "");
    assert!(stuck.status == 1 && stuck.stdout.contains("This player is stuck"), "{}", stuck.stdout);
    assert_eq!(run("solve new --load rude.json", "").status, 1);
    assert_eq!(run("check new --load polite.json --deny-warnings", "").status, 0);
    assert_eq!(run("check new --load old/s.ink", "").status, 1);

    let way = run("solve new --load polite.json", "").stdout;
    assert!(way.starts_with("$ new --load polite.json\n") && way.matches("\n> ").count() == 2, "{way}");
    let handed_over = run("play new --load polite.json --to gate", "").stdout;
    assert_eq!(handed_over, "The gate is shut for the night.\n1) Knock\n2) Wait\n");
}

#[test]
fn a_new_count_and_a_changed_shuffle_are_found_where_only_some_saves_lose_by_them() {
    let old = "-> road\n== road\nThe road runs north from here.\n+ [Inn] -> inn\n+ [On] Dust. -> END\n\
               == inn\n{shuffle once:\n- Ale\n- Bread\n- Cheese\n}\n+ [Knock] -> road";
    let found = |edit: &[(&str, &str)]| {
        let new = edit.iter().fold(old.to_owned(), |source, (was, is)| source.replace(was, is));
        findings(&[("s.ink", old)], &[("s.ink", &new)])
    };
    assert_eq!(found(&[("- Cheese", "- Cheese\n- Figs")]), [""; 0]);
    for edit in [&[("[Knock]", "(k) [Knock]"), ("Dust.", "{inn.k}")][..], &[("Cheese", "Figs")]] {
        let found = found(edit);
        assert!(found.len() == 1 && found[0].starts_with("save-changed after [\"Inn\""), "{found:?}");
    }
}

/// The line of each `save-changed`, in the new release.
fn lines_changed(old: &str, edits: &[(&str, &str)]) -> Vec<u32> {
    let new = edits.iter().fold(old.to_owned(), |source, (was, is)| source.replace(was, is));
    let (old, new) = (compiled(&[("s.ink", old)]), compiled(&[("s.ink", &new)]));
    let report = Checker::new(&new).saves_from(&old).check().unwrap();
    assert!(report.complete);
    of_code(&report, "save-changed").map(|finding| finding.diagnostic.place.as_ref().map_or(0, |it| it.line)).collect()
}

#[test]
fn a_changed_choice_is_told_at_that_choice() {
    let old = "-> inn\n== inn\nThe landlord looks up from his book.\n* [Take the red key] -> inn\n* [Pet the cat] -> inn\n\
               + [Wait] -> inn\n+ [Nod] -> inn\n+ [Leave] -> END";
    assert_eq!(lines_changed(old, &[("red", "blue")]), [4]);
    assert_eq!(lines_changed(old, &[("red", "blue"), ("Pet the cat", "Stroke it")]), [4, 5]);
    assert_eq!(lines_changed(old, &[("* [Take the red", "* [Sing] -> inn\n* [Take the blue")]), [5]);
    assert_eq!(lines_changed(old, &[("+ [Wait]", "* [Wait]")]), [6]);
    // One that is gone has only its knot.
    assert_eq!(lines_changed(old, &[("* [Pet the cat] -> inn\n", "")]), [2]);
}

#[test]
fn what_only_a_load_would_miss_is_found() {
    let old = "LIST bag = (rope), lamp\n-> road\n== road\nThe road runs north from here.\n+ [Inn] -> inn\n\
               + [Drop]\n~ bag = ()\n-> road\n+ [On] Dust. -> END\n== inn\n+ {false} [Knock] -> road\n+ -> road";
    assert_eq!(lines_changed(old, &[("+ {false}", "* {false}")]), [11]);
    assert_eq!(lines_changed(old, &[("Dust.", "{LIST_ALL(bag)}")]).len(), 1);
}
