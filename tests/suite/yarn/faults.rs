use super::node;
use crate::support::diagnostics;

#[test]
fn every_fault_of_syntax_is_reported_in_one_run() {
    let source = "\
title: Two words
---
<<if $gold = 1>>
<<else if $gold > 2>>
<<endif>>
<<set gold to 1>>
<<set $name to “Ada”>>
<<set $name to Ada>>
<<jump $place>>
<<fade
Ada: I am #1 here.
Ada: {$gold
<color=#fff>Hi</color>
Hello. <<set $a to 1>>
[[Go north|North]]
<<endonce>>
<<once>>
===
stray words
title: Last
---
<<if true>>
<<endfi>>
Never ended.
";
    insta::assert_snapshot!(diagnostics(&[("story.yarn", source)]));
}

#[test]
fn every_clash_of_types_is_reported_in_one_run() {
    let source = node(
        "\
<<enum Food>>
<<case Apple>>
<<endenum>>
<<declare $gold = 0>>
<<declare $gold = 1>>
<<declare $rich = $gold > 9>>
<<set $rich to true>>
<<set $gold to \"none\">>
{\"Gold: \" + $gold} {dice(1, 6)} {visited($gold)}
-> Pay <<if $gold>>
{Food.Aple}",
    );
    insta::assert_snapshot!(diagnostics(&[("story.yarn", &source), ("b.yarn", &node("{$glod}"))]));
}

#[test]
fn slips_that_yarn_spinner_accepts_are_warnings() {
    let source = node(
        "\
<<jmup Start>>
<<Set $a to 1>>
<<endfi>>
[laughs] Hello. {visited(\"Strat\")}
[He laughs]
-> Ask
    First.

    Second.
title: Next
---
<<jump Strat>>",
    );
    insta::assert_snapshot!(diagnostics(&[("story.yarn", &source)]));
}

#[test]
fn a_games_commands_are_no_slips() {
    let commands =
        ["sit", "step", "shop", "end", "get $x", "Jump high", "set_mood {1}", "set-up", "wait for it", "iffy"];
    let body = commands.map(|command| format!("<<{command}>>")).join("\n");
    assert_eq!(diagnostics(&[("story.yarn", &node(&body))]), "");
}

#[test]
fn a_variable_needs_a_type_unless_the_game_gives_it() {
    assert!(diagnostics(&[("a.yarn", &node("{$name}"))]).contains("Nothing says whether `$name`"));
    assert_eq!(diagnostics(&[("a.yarn", &node("<<set $name to ask()>>\n{$name}"))]), "");
}

#[test]
fn an_unknown_strategy_is_refused() {
    let compiler = raconte::Compiler::new(std::collections::BTreeMap::from([("a.yarn", node("=> A"))])).file("a.yarn");
    assert!(
        compiler.set("yarn.saliency", "frist").compile().unwrap_err().to_string().contains("Did you mean `first`?")
    );
}
