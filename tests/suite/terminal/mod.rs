//! `raconte play` and `raconte test`, run as a user runs them.

mod json;
mod plain;
#[cfg(target_os = "linux")]
mod pty;
mod saves;
mod transcripts;

use std::path::Path;

use tempfile::TempDir;

use crate::support::{Ran, folder, raconte};

const WELL: &str = "\
:- well
A well.
*- Draw water. -> draw -> drawn
*- Go home. -> home -> home
*- Climb in. -> climb -> shaft
:- drawn
The bucket is full.
+- buckets + 1
*- Go back. -> back -> well
:- home
#- buckets > 0 => You drink. => You go thirsty.
:- shaft
-> shaft
";

fn well() -> TempDir {
    folder(&[("well.intfic", WELL)])
}

fn play(folder: &TempDir, flags: &[&str], input: &str) -> Ran {
    raconte(folder.path(), &[&["play", "well.intfic"], flags].concat(), input)
}

fn read(folder: &TempDir, name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

fn write(folder: &TempDir, name: impl AsRef<Path>, text: &str) {
    std::fs::write(folder.path().join(name), text).unwrap();
}

/// The folder of saves, where only one story has any.
fn saves_folder(folder: &TempDir) -> std::path::PathBuf {
    folder.path().join(".data/raconte/saves").read_dir().unwrap().next().unwrap().unwrap().path()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
