//! Holds the bounds to the machine: each operator on random values, and whole stories to the listing.

use std::rc::Rc;

use super::bound::Bound;
use super::operators::{self, Outcome};
use crate::analysis::Proven;
use crate::check::explicit::{Explorer, Until};
use crate::check::limits::Budget;
use crate::check::lines::Lines;
use crate::check::survey::Question;
use crate::check::targets;
use crate::check::tests::stories;
use crate::machine::Random;
use crate::script::Chance;
use crate::story::{
    Arithmetic, Binary, ListBinary, ListDefinition, ListUnary, ListValue, Story, Trouble, Unary, Value,
};

fn cases(usual: u64) -> u64 {
    std::env::var("RACONTE_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

fn has(bound: &Bound, value: &Value) -> bool {
    match (bound, value) {
        (Bound::Few(values), _) => values.contains(value),
        (Bound::Numbers(numbers), _) => {
            value.number().is_ok_and(|it| numbers.contains(it)) && (!numbers.are_whole || value.as_integer().is_some())
        }
        (Bound::Lists(lists), Value::List(list)) => {
            let includes = |all: &ListValue, part: &ListValue| part.members().iter().all(|item| all.holds(item));
            (lists.fewest..=lists.most).contains(&list.len())
                && includes(list, &lists.sure)
                && includes(&lists.possible, list)
                && includes(&lists.universe, &list.all())
        }
        (Bound::Lists(_), _) => false,
        (Bound::Text, _) => value.as_str().is_some(),
        (Bound::Any, _) => true,
    }
}

/// Some values of about one kind, and their bound. Half the time they are too many to be kept one by one.
fn operand(random: &mut Random) -> (Vec<Value>, Bound) {
    let mut pick = |low, high| random.draw(Chance::Integer(low, high)).as_integer().unwrap();
    let definition =
        |name, first| ListDefinition::new(name, (first..first + 4).map(|n| (format!("{name}{n}").into(), n)).collect());
    let (tools, moods) = (definition("tool", 1), definition("mood", 3));
    let (kind, count, middle, spread) = (pick(0, 7), [1, 3, 40, 40][pick(0, 3) as usize], pick(-30, 30), pick(1, 30));
    let (always, never) = (pick(0, 255) & pick(0, 255) & pick(0, 255), pick(0, 255) & pick(0, 255));
    let mut value = || {
        let (number, bits) = (middle + pick(0, spread), pick(0, 255) & !never | always);
        match kind {
            0 | 1 => number.into(),
            2 => (number << 26).into(),
            3 => (number as f64 / 3.0).into(),
            4 => [number.into(), (number as f64 / 4.0).into(), (bits > 99).into(), Value::Null][bits as usize % 4]
                .clone(),
            5 => Value::from(&*"a".repeat(bits as usize % 20)),
            _ => {
                let items = tools.all().chain(moods.all()).enumerate().filter(|(index, _)| bits >> index & 1 == 1);
                ListValue::new(items.map(|(_, item)| item)).or_origins_of(&ListValue::new(tools.all())).into()
            }
        }
    };
    let values: Vec<Value> = (0..count).map(|_| value()).collect();
    let bound = values.iter().fold(Bound::of([]), |all, value| all.join(&Bound::of([value.clone()])));
    assert!(values.iter().all(|value| has(&bound, value) && has(&bound.having(value.is_true()), value)), "{values:?}");
    (values.into_iter().take(8).collect(), bound)
}

fn allows(outcome: &Outcome, result: Result<Value, Trouble>) -> bool {
    result.map_or(outcome.may_fail, |value| has(&outcome.bound, &value))
}

#[test]
fn each_operator_gives_all_that_the_machines_does() {
    use {Arithmetic as A, Binary as B, ListBinary as LB, ListUnary as LU, Unary as U};
    let arithmetic = [A::Add, A::Subtract, A::Multiply, A::Divide, A::Remainder];
    let mut binaries = vec![B::Add, B::Subtract, B::Multiply, B::Divide, B::Remainder, B::Equal, B::NotEqual, B::Same];
    binaries.extend([B::Less, B::LessOrEqual, B::Greater, B::GreaterOrEqual, B::SpeltAlike, B::Equivalent]);
    binaries.extend(arithmetic.map(B::Narrow).into_iter().chain(arithmetic.map(B::Single)));
    binaries.extend(
        [LB::Contains, LB::Intersect, LB::AtLeast, LB::AtMost, LB::WithNumber, LB::Nth, LB::Replacing].map(B::List),
    );
    let mut unaries = vec![U::Not, U::Negate, U::Flag, U::Count, U::LenientCount, U::Present, U::Number, U::Filled];
    unaries.extend([LU::Count, LU::Least, LU::Greatest, LU::All, LU::Invert, LU::Number].map(U::List));

    for seed in 0..cases(400) {
        let random = &mut Random(seed);
        let ((lefts, left), (rights, right)) = (operand(random), operand(random));
        for &operator in &unaries {
            let outcome = operators::unary(operator, &left);
            lefts.iter().for_each(|a| assert!(allows(&outcome, operator.apply(a)), "{operator:?} {a:?} of {left:?}"));
        }
        for &operator in &binaries {
            let outcome = operators::binary(operator, &left, &right, || true);
            for (a, b) in lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b))) {
                assert!(allows(&outcome, operator.apply(a, b)), "{a:?} {operator:?} {b:?} of {left:?} and {right:?}");
                let Some((own, other)) = left.numbers().zip(right.numbers()) else { continue };
                let kept =
                    operator.apply(a, b).ok().and_then(|it| operators::compared(own, operator, other, it.is_true()));
                assert!(
                    kept.is_none_or(|kept| has(&Bound::Numbers(kept), a)),
                    "{a:?} {operator:?} {b:?} of {own:?} and {other:?}"
                );
            }
        }
    }
}

/// Asserts that the bounds allow all that the listing meets, and gives what they prove.
fn held_to_the_listing(story: &Story, repeats: bool) -> Option<Proven> {
    let story = &*story.compiled;
    let starts = targets::starts(story);
    let question = Question { story, starts: &starts, goals: &[], repeats, has_game: true, saves: None };
    let (analysis, budget) = (Rc::new(question.analyse()), Budget::of_work(400_000));
    let proven = super::prove(&question, &analysis, &Budget::of_work(20_000_000))?;
    let mut listing = Explorer::new(&question, analysis.clone(), &budget);
    listing.explore(&budget, Until::default());
    for (at, _) in listing.reached().iter().filter(|(_, is_reached)| **is_reached) {
        assert!(proven.might_run[at], "{at:?} at {} runs", story.place(story.spans[at]));
    }
    let knowing = question.slice_knowing(&analysis, |_| false, Some(&proven));
    for (fault, _) in listing.faults() {
        let may_fail = |facts: &crate::analysis::Analysis| {
            story.spans.iter().any(|(at, &span)| span == fault.span && facts.may_fail(at))
        };
        assert!(may_fail(&knowing) || !may_fail(&analysis), "{fault:?}");
    }
    Some(proven)
}

#[test]
fn allow_all_that_the_listing_meets_in_every_format() {
    for format in ["sums.ink", "ink", "yarn", "intfic", "yack", "tagd", "scenario"] {
        let mut taken = 0;
        for seed in 0..cases(24) {
            let sources = stories::sources(&[format], seed);
            let result = std::panic::catch_unwind(|| held_to_the_listing(&stories::compile(&sources), seed % 4 == 1));
            taken += u64::from(result.unwrap_or_else(|_| panic!("seed {seed}:\n{}", sources[0].1)).is_some());
        }
        println!("{format}: bounds were found for {taken} stories");
        assert!(4 * taken >= cases(24), "{format}");
    }
}

/// The texts of the lines that the bounds alone rule out, and how many recursions they prove to end.
fn proved(source: &str) -> (Vec<String>, usize) {
    let story = Story::from_sources([("story.ink", source)]).unwrap();
    let (proven, lines) = (held_to_the_listing(&story, false).unwrap(), Lines::new(&story.compiled));
    let dead = lines.0.into_iter().filter(|(_, copies)| copies.iter().all(|&at| !proven.might_run[at]));
    let words = dead.map(|(span, _)| source[span.start as usize..span.end as usize].trim().to_owned());
    (words.collect(), proven.ending_recursions.len())
}

#[test]
fn a_clamped_score_stays_within_its_limits() {
    let source = "VAR mood = 0\n-> hub\n== hub\n{mood > 50: Over.}\n{mood == 50: Top.}\n{mood < -50: Under.}\n\
                  + [Up] {alter(mood, 7)} -> hub\n+ [Down] {alter(mood, -9)} -> hub\n\
                  == function alter(ref x, by)\n~ x = MAX(-50, MIN(50, x + by))\n";
    assert_eq!(proved(source).0, ["Over.", "Under."]);
}

#[test]
fn an_item_that_is_never_given_is_never_held() {
    let source = "LIST things = key, lamp, coin\nVAR bag = ()\n-> hub\n== hub\n{bag ? coin: Rich.}\n{bag ? lamp: Lit.}\n\
                  + [Key] {get(key)} -> hub\n+ [Lamp] {get(lamp)} -> hub\n== function get(it)\n~ bag += it\n";
    assert_eq!(proved(source).0, ["Rich."]);
}

#[test]
fn a_recursion_ends_only_if_its_list_or_number_shrinks() {
    let ending = |function: &str| {
        let story = "LIST things = a, b, c, d, e, f\nVAR bag = ()\n-> hub\n== hub\n{tell(bag, RANDOM(0, 9999))}\n\
                     + [Take]\n~ bag += LIST_RANDOM(LIST_ALL(things))\n-> hub\n== function tell(rest, n)\n";
        proved(&format!("{story}{function}\n")).1
    };
    assert_eq!(ending("{rest: {LIST_MIN(rest)} {tell(rest - LIST_MIN(rest), n)}}"), 1);
    assert_eq!(ending("{n > 9: {tell(rest, n / 10)}} {n mod 10}"), 1);
    assert_eq!(ending("{rest: {LIST_MIN(rest)} {tell(rest - a, n)}}"), 0);
    assert_eq!(ending("{n > 9: {tell(rest, n / 10 + 9)}}"), 0);
}
