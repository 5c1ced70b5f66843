//! Saves are found again, and never lost.

use super::*;

#[test]
fn a_named_save_outlives_the_program_and_shows_its_text_again() {
    let story = well();
    assert_has(&play(&story, &[], "1\n/save Full Café\n").stdout, "Saved as `Full Café`.");
    let ran = play(&story, &[], "/load full cafe\u{301}\n1\n2\n");
    assert_has(&ran.stdout, "The bucket is full.\n1) Go back.\n> 1");
    assert_has(&ran.stdout, "You drink.");
}

#[test]
fn stories_of_one_name_do_not_share_saves() {
    let stories = folder(&[("a/story.txt", WELL), ("b/story.txt", WELL)]);
    raconte(stories.path(), &["play", "a"], "1\n/save\n");
    assert_has(&raconte(stories.path(), &["play", "b"], "/load\n").stdout, "This story has no saves yet.");
    assert_has(&raconte(&stories.path().join("."), &["play", "b/../a/story.txt"], "/load\n").stdout, "bucket");
}

#[test]
fn a_wrong_name_gets_the_nearest_or_all() {
    let ran = play(&well(), &[], "/save cellar\n/save roof\n/load celar\n/load garden\n");
    assert_has(&ran.stdout, "There is no save called `celar`. Did you mean `cellar`?");
    assert_has(&ran.stdout, "Saves of this story: cellar, roof.");
}

#[test]
fn a_name_cannot_leave_the_folder() {
    let story = well();
    let ran = play(&story, &[], &format!("/save ../out\n/save {}/out\n/save ..\n", story.path().display()));
    assert_eq!(ran.stdout.matches("A save's name has").count(), 3);
    assert_eq!(story.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_refused_save_is_explained_and_never_overwritten() {
    let story = well();
    write(&story, "s.json", "{\"torn");
    let ran = play(&story, &["--load", "s.json", "--save", "s.json"], "1\n");
    assert_eq!((ran.status, &*ran.stdout), (1, ""));
    assert_has(&ran.stderr, "damaged");
    assert_eq!(read(&story, "s.json"), "{\"torn");
    assert_eq!(play(&story, &["--load", "missing.json"], "").status, 1);

    write(&story, "a.transcript", "$ well.intfic --load s.json\n...\n");
    let ran = crate::support::raconte(story.path(), &["test", "a.transcript"], "");
    assert_eq!(ran.status, 1);
    assert_has(&(ran.stdout + &ran.stderr), "damaged");
}

#[test]
fn one_file_may_be_loaded_and_saved_from_the_first_run_to_the_end() {
    let story = well();
    let sitting = |input| play(&story, &["--load", "s.json", "--save", "s.json"], input).stdout;
    sitting("1\n");
    sitting("1\n2\n");
    assert_eq!(sitting(""), "You drink.\n[end]\n");
}

#[test]
fn the_story_is_never_written_over() {
    let story = well();
    for flag in ["--save", "--record"] {
        assert_eq!(play(&story, &[flag, "./well.intfic"], "1\n").status, 1);
        assert_eq!(read(&story, "well.intfic"), WELL);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_and_play_goes_on() {
    let story = well();
    write(&story, ".data", "a file, where a folder is needed");
    let ran = play(&story, &["--save", "missing/s.json"], "/save\n2\n");
    assert_has(&ran.stdout, "Not saved");
    assert_has(&ran.stdout, "[end]");
    assert_has(&ran.stderr, "I can't write `missing/s.json`");
    assert_eq!(ran.status, 1);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_keeps_the_old_save() {
    let story = well();
    play(&story, &["--save", "s.json"], "/save\n");
    let slot = saves_folder(&story).join("quick.json");
    let before = (read(&story, "s.json"), read(&story, &slot));
    // The limit is one block, which the long variable makes each save outgrow.
    let script = "ulimit -f 1; printf '1\\n/save\\n' | \"$0\" play . --save s.json --set long=$1";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_raconte"), &"x".repeat(4000)]);
    let output = shell.current_dir(&story).env("XDG_DATA_HOME", story.path().join(".data")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stdout), "Not saved; any earlier save is as it was.");
    assert_eq!((read(&story, "s.json"), read(&story, &slot)), before);
    assert_eq!(saves_folder(&story).read_dir().unwrap().count(), 1);
}
