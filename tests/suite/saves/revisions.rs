//! After any edit a load is right, by what the test knows of its own edits, or it says what it could not keep.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;
use raconte::{Playthrough, SaveError};

use super::evidence::{resumed, saved};
use super::script::{Choice, Format, Kind, Player, Script, Step, script, words};
use crate::support::{seeded, turn};

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Delete,
    Swap,
    Replace,
    Reword,
    /// Adds a step with the texts of another.
    Copy,
    DeleteOption,
    SwapOptions,
    ReplaceOption,
    CopyOption,
    Retarget,
    /// Each of these may be listed in `raconte.toml`, or not.
    RenameBlock,
    RenameVariable,
    RenameFile,
}

/// One for each block at most: to delete a line and add its equal beside it is no edit that anything could see.
pub type Edits = Vec<Option<(Edit, [Index; 3])>>;

pub fn edits() -> impl Strategy<Value = Edits> {
    use Edit::*;
    const ALL: [Edit; 13] = [
        Delete,
        Swap,
        Replace,
        Reword,
        Copy,
        DeleteOption,
        SwapOptions,
        ReplaceOption,
        CopyOption,
        Retarget,
        RenameBlock,
        RenameVariable,
        RenameFile,
    ];
    prop::collection::vec(prop::option::weighted(0.8, (prop::sample::select(&ALL[..]), any::<[Index; 3]>())), 4)
}

pub fn edited(old: &Script, edits: &Edits) -> Script {
    let (mut script, mut ids) = (old.clone(), 1000..);
    for (block, (edit, picks)) in
        edits.iter().take(old.blocks.len()).enumerate().filter_map(|(n, edit)| Some((n, (*edit)?)))
    {
        let mut rename = |name: &mut String, new: String| {
            let old = std::mem::replace(name, new.clone());
            script.renamed.extend((picks[0].index(2) == 0).then_some((old, new)));
        };
        match edit {
            Edit::RenameBlock => rename(&mut script.blocks[block].name, format!("new{block}")),
            Edit::RenameVariable if script.format == Format::Scenario => {}
            Edit::RenameVariable if script.variable == old.variable => rename(&mut script.variable, "crowns".into()),
            Edit::RenameFile if script.file == old.file => rename(&mut script.file, format!("new-{}", old.file)),
            Edit::RenameVariable | Edit::RenameFile => {}
            Edit::Delete | Edit::Swap | Edit::Replace | Edit::Reword | Edit::Copy => {
                edit_steps(&mut script, block, edit, picks, &mut ids)
            }
            _ => edit_options(&mut script, block, edit, picks, ids.next().unwrap()),
        }
    }
    // What is the only way to a block is that way, whatever it now says.
    let own_ways = script.led_to_once();
    for (block, step) in
        script.blocks.iter_mut().enumerate().flat_map(|(n, block)| block.steps.iter_mut().map(move |step| (n, step)))
    {
        let (Kind::Menu(_, choices), Some(Kind::Menu(_, before))) =
            (&mut step.kind, old.step(step.id).map(|step| &step.kind))
        else {
            continue;
        };
        let is_replaced = matches!(edits[block], Some((Edit::ReplaceOption, _)));
        for (choice, before) in choices.iter_mut().zip(before).filter(|_| is_replaced) {
            if choice.target.is_some_and(|target| target != 0 && target != block && own_ways.contains(&target)) {
                choice.id = before.id;
            }
        }
    }
    script
}

fn edit_steps(script: &mut Script, block: usize, edit: Edit, picks: [Index; 3], ids: &mut impl Iterator<Item = usize>) {
    let (is_free, steps) = (script.format.has_several_menus(), &mut script.blocks[block].steps);
    // Where a block has one menu, that stays last.
    let count = steps.len() - usize::from(!is_free && !matches!(edit, Edit::Replace | Edit::Reword));
    if count == 0 {
        return;
    }
    let (one, other) = (picks[0].index(count), picks[1].index(count));
    let mut renewed = |mut step: Step, is_copy: bool| {
        step.id = ids.next().unwrap();
        step.text = if is_copy { step.text } else { words(step.id) };
        for choice in if let Kind::Menu(_, choices) = &mut step.kind { &mut choices[..] } else { &mut [] } {
            choice.id = ids.next().unwrap();
            if !is_copy {
                (choice.text, choice.target) = (words(choice.id), choice.target.map(|_| 0));
            }
        }
        step
    };
    match edit {
        Edit::Delete if steps.len() > 1 => drop(steps.remove(one)),
        Edit::Swap => steps.swap(one, other),
        // To replace only what follows a detour is to reword it.
        Edit::Replace if !matches!(steps[one].kind, Kind::Detour) => steps[one] = renewed(steps[one].clone(), false),
        Edit::Replace | Edit::Reword => steps[one].text += " indeed",
        Edit::Copy => steps.insert(other, renewed(steps[one].clone(), true)),
        _ => {}
    }
}

fn edit_options(script: &mut Script, block: usize, edit: Edit, picks: [Index; 3], id: usize) {
    let targets = script.blocks.len() - 1;
    let steps = script.blocks[block].steps.iter_mut();
    let mut menus: Vec<_> = steps
        .filter_map(|step| if let Kind::Menu(_, choices) = &mut step.kind { Some(choices) } else { None })
        .collect();
    let choices = picks[2].get_mut(&mut menus);
    let (one, other) = (picks[0].index(choices.len()), picks[1].index(choices.len()));
    let target = choices[one].target.map(|_| picks[1].index(targets));
    match edit {
        // The first is always there to pick.
        Edit::DeleteOption if one > 0 => drop(choices.remove(one)),
        Edit::SwapOptions => choices.swap(one, other),
        Edit::ReplaceOption => choices[one] = Choice { id, text: words(id), ..choices[one].clone() },
        Edit::CopyOption => choices.insert(other, Choice { id, target, ..choices[one].clone() }),
        Edit::Retarget => choices[one].target = target,
        _ => {}
    }
}

fn shown(play: &mut Playthrough) -> Vec<String> {
    turn(play).iter().map(|line| line.trim_start_matches("ada: ").to_owned()).collect()
}

/// Makes the moves in the story and in its script, which must agree.
fn walk(script: &Script, player: &mut Player, play: &mut Playthrough, picks: &[Index]) -> Result<(), TestCaseError> {
    for pick in picks {
        if player.menu.is_some() {
            let index = pick.index(script.options(player).len());
            play.choose(index).unwrap();
            prop_assert_eq!(shown(play), script.choose(player, index));
            prop_assert_eq!(play.variable(&script.variable).as_integer(), Some(player.coins));
        }
    }
    Ok(())
}

/// Whether the load had nothing to say.
fn is_right_or_says_so(old: &Script, new: &Script, before: &[Index], after: &[Index]) -> Result<bool, TestCaseError> {
    let (mut player, mut play) = (Player::default(), Playthrough::new(&old.compile()));
    prop_assert_eq!(shown(&mut play), old.enter(&mut player, 0));
    walk(old, &mut player, &mut play, before)?;
    let Some(menu) = player.menu else { return Ok(true) };

    let is_lost = |block: usize| {
        let name = &old.blocks[block].name;
        *name != new.blocks[block].name && !new.renamed.iter().any(|(listed, _)| listed == name)
    };
    let places = || [player.detour, Some(menu)].into_iter().flatten().map(|id| old.find(id).unwrap().0);
    let mut resumed = Playthrough::new(&new.compile());
    let notes = match resumed.restore(&play.save()) {
        Err(SaveError::PlaceGone(_)) if places().any(is_lost) => return Ok(false),
        loaded => loaded.unwrap(),
    };
    let says = |words: &str| notes.iter().any(|note| note.contains(words));
    if says("the variable `coins`") {
        prop_assert!(new.variable != old.variable && !new.renamed.iter().any(|(listed, _)| *listed == old.variable));
        return Ok(false);
    }
    let is_named =
        |block: usize| says(&format!("{}`", old.blocks[block].name)) || says(&format!("{}`", new.blocks[block].name));
    let back_to =
        places().find(|&block| notes.iter().any(|note| note.ends_with(&format!("{}`.", new.blocks[block].name))));
    let expected = match back_to {
        Some(block) => {
            player.detour.take_if(|&mut id| old.find(id).unwrap().0 == block);
            new.enter(&mut player, block)
        }
        None => {
            let is_there = |id: usize| new.step(id).is_some();
            prop_assert!(
                is_there(menu) && player.detour.is_none_or(is_there),
                "its place is gone, and it says {notes:?}"
            );
            let question = resumed.recap().last().map(|line| line.to_string().replace("ada: ", ""));
            prop_assert_eq!(question.as_ref(), Some(&new.step(menu).unwrap().text));
            new.prompt(&player)
        }
    };
    // What the load says that it dropped is fresh again, and so the ways part.
    let is_dropped = |id: &usize| {
        let mut steps =
            old.blocks.iter().enumerate().flat_map(|(n, block)| block.steps.iter().map(move |step| (n, step)));
        steps.any(|(block, step)| {
            let choices = if let Kind::Menu(_, choices) = &step.kind { &choices[..] } else { &[] };
            let mut texts = choices.iter().map(|choice| (choice.id, &choice.text)).chain([(step.id, &step.text)]);
            is_named(block) && texts.any(|(own, text)| own == *id && says(text))
        })
    };
    if player.used.keys().any(is_dropped) {
        return Ok(false);
    }
    prop_assert_eq!(shown(&mut resumed), expected, "it says {:?}", notes);
    walk(new, &mut player, &mut resumed, after)?;
    Ok(notes.is_empty())
}

#[test]
fn a_load_is_right_or_says_what_it_could_not_keep() {
    let (config, silent) = (seeded(400), Cell::new(0));
    let cases = (script(), edits(), prop::collection::vec(any::<Index>(), 0..12), any::<[Index; 12]>());
    let outcome = TestRunner::new(config.clone()).run(&cases, |(old, edits, before, after)| {
        let new = edited(&old, &edits);
        let told = |error| TestCaseError::fail(format!("{error}\n{}\nbecame\n{}", old.source(), new.source()));
        silent.set(silent.get() + u32::from(is_right_or_says_so(&old, &new, &before, &after).map_err(told)?));
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, _)) = &outcome {
        panic!("{reason}");
    }
    outcome.unwrap();
    // To give up on every save would keep the rule too.
    assert!(silent.get() * 3 > config.cases * 2, "only {} loads kept everything", silent.get());
}

/// A world in which `talk` runs each of these actions in turn: an id, the number in its condition, and what it then says.
fn world(actions: &[(usize, u8, String)]) -> String {
    let action = |(_, bound, text): &(usize, u8, String)| {
        let condition = if *bound > 0 { format!("less_than: gold, {bound}\n") } else { String::new() };
        format!("action(talk):\n{condition}visit: g.yack\nsucceed: {text}\n")
    };
    format!(
        "var(gold,0)\nroom(gate):\ndescription: The gate is shut.\n{}",
        actions.iter().map(action).collect::<String>()
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_visit_returns_into_its_own_action_or_says_so(
        actions in prop::collection::vec((0..3u8, any::<bool>()), 1..5),
        edit in prop::sample::select(&[Edit::Delete, Edit::Swap, Edit::Replace, Edit::Copy][..]),
        [within, one, other] in any::<[Index; 3]>(),
    ) {
        let text = |id: usize, is_common: bool| if is_common { "Fine.".to_owned() } else { words(id) };
        let old: Vec<_> = actions.iter().zip(0..).map(|(&(bound, is_common), id)| (id, bound, text(id, is_common))).collect();
        let (within, one, other, mut new) = (within.get(&old), one.index(old.len()), other.index(old.len()), old.clone());
        match edit {
            Edit::Delete => drop(new.remove(one)),
            Edit::Swap => new.swap(one, other),
            Edit::Replace => new[one] = (9, 9, words(9)),
            _ => new.insert(other, (9, old[one].1, old[one].2.clone())),
        }
        let guard = ("g.yack", ":start\nparrot NO\n1 \"Bye\" -> exit");
        let save = saved(&[("s.tagd", &world(&old)), guard], &[vec!["talk"], vec!["1"; within.0]].concat());
        let new_world = world(&new) + "action(wave):\nvisit: g.yack";
        let shown = resumed(&save, &[("s.tagd", &new_world), guard], &["1"]);
        if !shown.starts_with('!') {
            prop_assert!(new.iter().any(|action| (action.1, &action.2) == (within.1, &within.2)), "{}", shown);
            prop_assert!(shown.split_once("1) Bye / ").unwrap().1.starts_with(&within.2), "{}", shown);
        }
    }
}
