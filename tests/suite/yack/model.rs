//! Random conversations play as a plain line-by-line reading of the language says that they should.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use raconte::yack::{Action, Condition, Dialog, Statement, Text};
use raconte::{Event, Playthrough};

use super::seeded;
use crate::support::story;

const LABELS: [&str; 4] = ["start", "init", "a", "b"];
const TESTS: [&str; 9] =
    ["once", "showonce", "temponce", "onceever", "showonceever", "bo", "n % 2", "++n % 3", "yackChoices() < 2"];

/// A conversation without endless loops, in mixed dialects and untidy layout.
pub fn conversation() -> impl Strategy<Value = String> {
    let tests = |least| prop::collection::vec(select(&TESTS[..]), least..3);
    let bracketed = |tests: Vec<&str>| tests.iter().map(|test| format!("  [{test} ]")).collect::<String>();
    let target = || select(&["start", "init", "a", "b", "exit"][..]);
    let text = || select(&["\"T?\"", "\"T?\"", "SAY( 1,\"T?\")", "$n + 0", "\"$++n\""][..]);
    let plain =
        select(&["!++n", "{ ++n\n }", "limit 2", "limit 9", "dialog bo", "parrot off", "parrot  yes", "shutup"][..]);
    let action = prop_oneof![
        8 => (0..9, text(), target()).prop_map(|(slot, text, to)| format!("{slot} {text}  ->{to}")),
        2 => text().prop_map(|text| format!("\tada:{text}")),
        2 => plain.prop_map(String::from),
        1 => target().prop_map(|to| format!("-> {to} [once]")),
    ];
    let line = prop_oneof![
        10 => (action, prop_oneof![Just(vec![]), tests(0)]).prop_map(move |(action, tests)| action + &bracketed(tests)),
        1 => select(&LABELS[..]).prop_map(|name| format!("== {name} // note")),
    ];
    let lines = |line| prop::collection::vec(line, 0..5).prop_map(|lines: Vec<String>| lines.join("\n"));
    let nested = line.prop_recursive(3, 20, 4, move |inner| {
        (tests(1), lines(inner.clone()), prop::option::of(lines(inner))).prop_map(move |(tests, then, otherwise)| {
            let otherwise = otherwise.map_or(String::new(), |lines| format!("\nelse ; note\n{lines}"));
            format!("if{}\n{then}{otherwise}\nendif", bracketed(tests))
        })
    });
    (prop::collection::vec(lines(nested.boxed()), 4), Just(LABELS).prop_shuffle()).prop_map(|(bodies, labels)| {
        let source: String = labels.iter().zip(bodies).map(|(name, body)| format!(":{name}\n{body}\n")).collect();
        // Each `?` becomes a number, so that no two texts are alike.
        source.split_inclusive('?').enumerate().map(|(index, part)| part.replace('?', &index.to_string())).collect()
    })
}

#[derive(Default)]
struct Model<'a> {
    statements: Vec<Statement<'a>>,
    /// The statements that have a label above them.
    labelled: BTreeSet<usize>,
    labels: BTreeMap<&'a str, usize>,
    n: i64,
    actor: &'a str,
    parrot: bool,
    limit: usize,
    slots: BTreeMap<u64, usize>,
    marks: BTreeSet<(usize, String)>,
    out: Vec<String>,
}

impl Model<'_> {
    fn mark(&self, at: usize, test: Condition<'_>) -> (usize, String) {
        (at, if test == Condition::TempOnce { self.actor.to_owned() } else { test.to_string() })
    }

    fn holds(&mut self, at: usize) -> bool {
        self.statements[at].conditions.clone().into_iter().all(|test| match test {
            Condition::Actor(name) => self.actor == name,
            Condition::Code("n % 2") => self.n % 2 != 0,
            Condition::Code("++n % 3") => self.count() % 3 != 0,
            Condition::Code(_) => self.slots.len() < 2,
            _ => !self.marks.contains(&self.mark(at, test)),
        })
    }

    fn spend(&mut self, at: usize, is_only_offered: bool) {
        for test in self.statements[at].conditions.clone() {
            if !(is_only_offered && matches!(test, Condition::Once | Condition::OnceEver)) {
                self.marks.insert(self.mark(at, test));
            }
        }
    }

    fn count(&mut self) -> i64 {
        self.n += 1;
        self.n
    }

    fn text(&mut self, text: Text<'_>) -> String {
        match &*text.words() {
            "$n + 0" => self.n.to_string(),
            "$++n" => self.count().to_string(),
            words => words.to_owned(),
        }
    }

    /// The statement after the `else` or `endif` that closes the branch opened here.
    fn past_branch(&self, at: usize) -> usize {
        let mut depth = 0;
        let closes = |statement: &Statement<'_>| {
            depth += i32::from(statement.action == Action::If) - i32::from(statement.action == Action::EndIf);
            depth < 0 || (depth == 0 && statement.action == Action::Else)
        };
        at + 2 + self.statements[at + 1..].iter().position(closes).unwrap()
    }

    /// With no picks, this is the run of `init`.
    fn run(&mut self, label: &str, mut picks: Option<&[usize]>) {
        let (mut at, mut jumped) = (self.labels[label], true);
        loop {
            let action = self.statements.get(at).map(|statement| statement.action);
            let is_choice = matches!(action, Some(Action::Choice { .. }));
            let at_label = !std::mem::take(&mut jumped) && self.labelled.contains(&at);
            let in_menu = is_choice || matches!(action, Some(Action::If | Action::Else | Action::EndIf));
            let target = match action {
                _ if picks.is_none() && (at_label || is_choice) => return,
                _ if !self.slots.is_empty() && (at_label || !in_menu) => {
                    let Some(target) = self.present(picks.as_mut().unwrap()) else { return };
                    Some(target)
                }
                None => Some("exit".to_owned()),
                Some(_) => self.step(&mut at),
            };
            match target.as_deref() {
                Some("exit") => return self.out.extend(picks.map(|_| "[end]".to_owned())),
                Some(label) => (at, jumped) = (self.labels[label], true),
                None => {}
            }
        }
    }

    fn step(&mut self, at: &mut usize) -> Option<String> {
        let here = std::mem::replace(at, *at + 1);
        let (action, holds) = (self.statements[here].action, self.holds(here));
        match action {
            Action::If | Action::Else if !holds || action == Action::Else => *at = self.past_branch(here),
            _ if !holds => {}
            Action::Choice { slot, .. } => {
                if !self.slots.contains_key(&slot) && self.slots.len() < self.limit {
                    self.slots.insert(slot, here);
                    self.spend(here, true);
                }
            }
            _ => {
                self.spend(here, false);
                match action {
                    Action::Say { actor, text, .. } => {
                        let text = self.text(text);
                        self.out.push(format!("{actor}: {text}"));
                    }
                    Action::Jump(target) => return Some(target.name().into()),
                    Action::Code(_) | Action::Block(_) => _ = self.count(),
                    Action::Limit(most) => self.limit = most as usize,
                    Action::Dialog(actor) => self.actor = actor,
                    Action::Parrot(on) => self.parrot = on,
                    Action::ShutUp => self.out.push("[shutup]".into()),
                    _ => {}
                }
            }
        }
        None
    }

    fn present(&mut self, picks: &mut &[usize]) -> Option<String> {
        let options = Vec::from_iter(std::mem::take(&mut self.slots).into_values().map(|at| {
            let Action::Choice { text, target, .. } = self.statements[at].action else { unreachable!() };
            (at, self.text(text), target)
        }));
        let shown = options.iter().enumerate().map(|(index, option)| format!("{}) {}", index + 1, option.1));
        self.out.push(shown.collect::<Vec<_>>().join("\n"));
        let (at, text, target) = &options[picks.split_off_first()? % options.len()];
        self.spend(*at, false);
        self.out.extend(self.parrot.then(|| format!("{}: {text}", self.actor)));
        Some(target.name().into())
    }
}

fn modelled(source: &str, picks: &[usize]) -> Vec<String> {
    let dialog = Dialog::parse("a.yack", source).unwrap();
    let (statements, labels) = (dialog.statements().collect(), dialog.labels());
    let mut model = Model { statements, labels, actor: "player", parrot: true, limit: 6, ..Model::default() };
    // `labels` has only the last of each name, and the others still end a menu.
    let (mut index, mut beside_init) = (0, BTreeSet::new());
    for line in dialog.to_string().lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with('}')) {
        match line.strip_prefix(':') {
            Some(name) => {
                model.labelled.insert(index);
                beside_init.extend((index == model.labels["init"]).then(|| name.to_owned()));
            }
            None => index += 1,
        }
    }
    if beside_init.len() == 1 {
        model.run("init", None);
    }
    model.run("start", Some(picks));
    model.out
}

/// Each event as it prints. With `reload`, each is pulled from a fresh playthrough of the save before it.
pub fn events(source: &str, mut picks: &[usize], reload: bool) -> Vec<String> {
    let story = story("a.yack", source);
    let (mut play, mut out) = (Playthrough::with_seed(&story, 1), Vec::new());
    loop {
        let event = play.next_event().unwrap();
        out.push(event.to_string());
        let count = if let Event::Options(options) = event { options.count() } else { 0 };
        if matches!(event, Event::End) || (count > 0 && picks.is_empty()) {
            return out;
        }
        if reload {
            let save = std::mem::replace(&mut play, Playthrough::new(&story)).save();
            assert_eq!(play.restore(&save).unwrap(), [""; 0]);
        }
        if count > 0 {
            play.choose(picks.split_off_first().unwrap() % count).unwrap();
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_machine_agrees_with_the_model(source in conversation(), picks: [usize; 8], reload in prop::bool::weighted(0.2)) {
        prop_assert_eq!(events(&source, &picks, reload), modelled(&source, &picks), "{}", source);
    }
}
