use proptest::prelude::*;
use raconte::{Playthrough, Story};

use super::{plays, world};
use crate::support::{diagnostics, played, seeded, turn};

fn nested(opener: &str, inner: &str, closer: &str, depth: usize) -> String {
    [&opener.repeat(depth), inner, &closer.repeat(depth)].concat()
}

#[test]
fn templates_nest_to_the_limit_and_are_refused_past_it() {
    for (property, around, opener, inner, closer) in [
        ("description", "", "$(equals:n,1;#(n=1)# !(n)!", "1", ")$"),
        ("description", "", "@(", "n", ")@"),
        ("description", "@(", "(", "n", ")"),
        ("description", "@(", "-", "n", ""),
        ("items", "", "$(equals:n,1;a,", "b", ")$"),
    ] {
        let source = |depth| {
            let end = if around.is_empty() { "" } else { ")@" };
            format!("var(n,1)\nroom(a):\n{property}: {around}{}{end}", nested(opener, inner, closer, depth))
        };
        let shown = played(&world(&source(199)), &["x b"]);
        assert!(shown.contains("1\n") || shown.contains("nothing special"), "{shown}");
        let refusal = diagnostics(&[("s.tagd", &source(50_000))]);
        assert_eq!(refusal.matches("error").count(), 1, "{refusal}");
        assert!(refusal.contains("nested over 200 deep"), "{refusal}");
    }
}

#[test]
fn a_long_chain_of_imports_needs_no_stack() {
    let files: Vec<_> = (0..5_000).map(|n| (format!("f{n}.tagd"), format!("import(f{})", (n + 1) % 5_000))).collect();
    let main = ("main.tagd", "import(f0)\nroom(a):\ndescription: Here.");
    let story = Story::from_sources([main].into_iter().chain(files.iter().map(|(name, text)| (&**name, &**text))));
    plays(&story.unwrap(), "Here.");
}

#[test]
fn names_times_handlers_are_refused_before_they_are_multiplied() {
    let names: String = (0..1_100).map(|n| format!("|name{n}")).collect();
    let handlers: String = (0..1_100).map(|n| format!("on_verb{n}: Yes.\n")).collect();
    let refusal = diagnostics(&[("s.tagd", &format!("room(a):\nitem(x{names}):\n{handlers}"))]);
    assert!(refusal.contains("over 1000000 commands"), "{refusal}");
}

const SCRAPS: &str = "\nroom(a):~\nroom(0.0.0|b):~\nitem(a):~\nitem(b|a.1):~\naction(a):~\nexit(1):~\ninfo():~\nvar(n,~\nroom(~\
    \nimport(~\ndescription:~\nfirst_enter:~\nitems:~\nexits:~\non_x:~\nsucceed:~\nfail:~\nequals:~\ndrop:~\ndisappear:~\
    \nrequire_location:~\nnew_location:~\nvisit:~\ntitle:~\nvocabulary:~\nallow_take:~$(equals:n,0;~$(require_here:a;~\
    $(require_location:a,~$(~)$~!(~)!~@(~)@~#(~)#~#(n+1)#~#(_write_to=n)#~!(n)!~/*~*/~\"~\"\"\"~'~|~||~,~;~:~.~(~)~=~-~/~0~1~\
    a~b~n~é~_random~_turn~yes~ ~\u{a0}~\n~\n";

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_jumble_plays_or_is_refused_with_places(
        scraps in prop::collection::vec(prop::sample::select(SCRAPS.split('~').collect::<Vec<_>>()), 0..16),
        name in prop::sample::select(&["s.tagd", "s.heritage"][..]),
    ) {
        match Story::from_sources([(name, &*format!("room(c):\ndescription:{}", scraps.concat()))]) {
            Ok(story) => {
                let mut play = Playthrough::with_seed(&story, 1);
                for command in ["a", "x a", "n", "i"] {
                    turn(&mut play);
                    _ = play.answer(command);
                }
                prop_assert!(Playthrough::new(&story).restore(&play.save()).is_ok());
            }
            Err(error) => {
                prop_assert!(error.diagnostics().iter().all(|fault| fault.place.is_some() && fault.hint.is_some()), "{error}");
            }
        }
    }
}
