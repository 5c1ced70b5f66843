//! Saves and undoes at every event of seeded walks through whole stories.

use std::path::{Path, PathBuf};

use raconte::{Event, Playthrough, Story};

use crate::support::turn;

/// All that a host can see of the event, and whether it ends the turn.
fn next(play: &mut Playthrough) -> (String, bool) {
    match play.next_event() {
        Ok(event) => {
            (serde_json::to_string(&event).unwrap(), matches!(event, Event::Options(_) | Event::Input(_) | Event::End))
        }
        Err(error) => (error.to_string(), true),
    }
}

fn recap(play: &Playthrough) -> Vec<String> {
    play.recap().map(|event| serde_json::to_string(&event).unwrap()).collect()
}

/// A second playthrough is replaced by a load of its own save before every event, and takes a detour before every move.
pub fn walk(story: &Story, seed: u64, turns: usize) {
    let (mut steady, mut resumed) = (Playthrough::with_seed(story, seed), Playthrough::with_seed(story, seed));
    let mut numbers = std::iter::successors(Some(seed), |n| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1)))
        .skip(2)
        .map(|n| (n >> 33) as usize);
    let reloaded = |play: &Playthrough| {
        let (save, mut fresh) = (play.save(), Playthrough::new(story));
        assert_eq!(fresh.restore(&save), Ok(vec![]), "{story:?}: {save}");
        assert_eq!(fresh.save(), save);
        // The load tells of the stage again.
        let is_empty =
            |part: &Event<'_>| matches!(part, Event::Background(None) | Event::Thumbnail(_, None) | Event::Music(None));
        for _ in play.stage().filter(|part| !is_empty(part)) {
            fresh.next_event().unwrap();
        }
        fresh
    };
    for _ in 0..turns {
        loop {
            resumed = reloaded(&resumed);
            assert_eq!(recap(&resumed), recap(&steady), "{story:?}");
            let (before, (event, is_last)) = (resumed.save(), next(&mut steady));
            assert_eq!(next(&mut resumed).0, event, "{story:?}: {before}");
            if is_last {
                break;
            }
        }
        let moves = steady.suggestions();
        if moves.is_empty() {
            return;
        }
        let [detour, pick] = [(); 2].map(|()| &moves[numbers.next().unwrap() % moves.len()].text);
        let before = resumed.save();
        resumed.answer(detour).unwrap();
        turn(&mut resumed);
        assert!(resumed.undo());
        assert_eq!(resumed.save(), before);
        steady.answer(pick).unwrap();
        resumed = reloaded(&resumed);
        resumed.answer(pick).unwrap();
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    paths
}

#[test]
fn the_example_stories_save_at_every_event() {
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stories")) {
        walk(&Story::open(folder).unwrap(), 1, 8);
    }
}

/// `RACONTE_STORIES` lists folders whose every folder is a story.
#[test]
#[ignore = "it needs stories that are no part of the project"]
fn other_stories_save_at_every_event() {
    let folders = std::env::var_os("RACONTE_STORIES").expect("RACONTE_STORIES names the folders");
    let stories: Vec<_> =
        std::env::split_paths(&folders).flat_map(|folder| entries(&folder)).flat_map(Story::open).collect();
    assert!(!stories.is_empty());
    for story in &stories {
        (1..=2).for_each(|seed| walk(story, seed, 25));
    }
    println!("{} stories", stories.len());
}
