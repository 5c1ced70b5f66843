//! Compiles the story after each change, and publishes what the page should know. A good version outlasts bad ones.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use raconte::{Compiler, Diagnostic, Folder, Story};
use serde::Serialize;
use tokio::sync::watch::{Receiver, Sender};

use super::review::{self, Review};
use crate::export::pack::{Pack, PageArgs};
use crate::report::{Failure, tell};
use crate::story_args::{broken_links, main_file};

/// Nobody reads more, and the first ones often cause the rest.
const MOST_PROBLEMS: usize = 50;

/// The `Draft` of `web/player/preview.js`.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    /// It grows with each change.
    pub number: u64,
    /// What keeps the files, as they are now, from being played.
    problems: Vec<String>,
    /// Of `good`. They are shown at once, since a mistyped name is the commonest slip.
    broken_links: Vec<Diagnostic>,
    /// The stamp of `good`, which the page fetches only when it is new.
    stamp: Option<String>,
    /// Of `good`, once they are done.
    review: Option<Arc<Review>>,
    map: Option<String>,
    #[serde(skip)]
    pub good: Option<Arc<Version>>,
}

/// A version of the story that compiles.
#[derive(Serialize)]
pub struct Version {
    pub pack: Pack,
    /// The address of each picture and sound that is there. It has the rank of its name in the pack.
    media: BTreeMap<String, String>,
    /// What tells this story from others that are served at the same port.
    home: String,
    #[serde(skip)]
    pub folder: Folder,
}

pub struct Desk {
    args: PageArgs,
    compiler: Compiler<Folder>,
    files: Vec<PathBuf>,
    /// That of the first good version, so that the place outlasts a renaming of the main file.
    home: Option<String>,
    drafts: Sender<Draft>,
}

impl Desk {
    pub fn new(args: PageArgs) -> Result<Self, Failure> {
        let compiler = args.compiler()?;
        // A story with faults is worth serving, but a mistyped name is not.
        if !args.stories.iter().all(|path| path.exists()) {
            compiler.compile()?;
        }
        // A page that outlives one server must not take the next one's first draft for one that it has seen.
        let number = UNIX_EPOCH.elapsed().map_or(1, |time| time.as_millis() as u64);
        let first = Draft { number, ..Draft::default() };
        Ok(Self {
            files: args.other_files().cloned().collect(),
            args,
            compiler,
            home: None,
            drafts: Sender::new(first),
        })
    }

    pub fn folder(&self) -> &Path {
        self.compiler.folder()
    }

    /// All that went into the last good version.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn subscribe(&self) -> Receiver<Draft> {
        self.drafts.subscribe()
    }

    /// Reads the files again. If that changes nothing, nobody hears of it.
    pub fn revise(&mut self) {
        match self.compile() {
            Ok((story, version)) => self.accept(story, version),
            Err(failure) => self.reject(failure),
        }
    }

    fn compile(&mut self) -> Result<(Story, Version), Failure> {
        // A folder may stand for other files than it did.
        self.compiler = self.args.compiler()?;
        let (story, folder) = (self.compiler.compile()?, self.compiler.folder());
        let pack = Pack::new(&self.args, &self.compiler, &story)?;
        let names = story.sources().map(|(name, _)| name).chain(pack.media.values().map(|medium| &*medium.file));
        self.files = names.map(|name| folder.join(name)).chain(self.args.other_files().cloned()).collect();
        let media = pack.media.iter().enumerate().filter_map(|(index, (name, medium))| {
            let file = folder.join(&medium.file).metadata().ok()?;
            let stamp = stamp((name, file.len(), file.modified().ok()));
            Some((name.clone(), format!("/{}s/{index}?{stamp}", medium.noun())))
        });
        let home = self.home.get_or_insert_with(|| stamp(folder.join(main_file(&story)).canonicalize().ok()));
        let version = Version { media: media.collect(), pack, home: home.clone(), folder: Folder::new(folder) };
        Ok((story, version))
    }

    fn accept(&self, story: Story, version: Version) {
        let stamp = Some(stamp(serde_json::to_vec(&version).ok()));
        if self.drafts.borrow().stamp == stamp {
            if !self.drafts.borrow().problems.is_empty() {
                publish(&self.drafts, |draft| draft.problems.clear());
            }
            return;
        }
        let broken_links = broken_links(&story).take(MOST_PROBLEMS).cloned().collect();
        publish(&self.drafts, |draft| {
            let (number, stamp, good) = (draft.number, stamp.clone(), Some(version.into()));
            *draft = Draft { number, broken_links, stamp, good, ..Draft::default() };
        });
        let drafts = self.drafts.clone();
        std::thread::spawn(move || {
            let is_wanted = || drafts.borrow().stamp == stamp;
            let review = review::review(&story, is_wanted);
            publish(&drafts, |draft| {
                if draft.stamp == stamp {
                    draft.review = Some(review.into());
                }
            });
            let map = review::map(&story, is_wanted);
            publish(&drafts, |draft| {
                if draft.stamp == stamp {
                    draft.map = map;
                }
            });
        });
    }

    fn reject(&self, failure: Failure) {
        let drawn: Vec<_> = match failure {
            Failure::Diagnostics(found) => found.iter().take(MOST_PROBLEMS).map(Diagnostic::coloured).collect(),
            other => vec![other.drawn()],
        };
        let problems: Vec<_> = drawn.iter().map(|text| anstream::adapter::strip_str(text).to_string()).collect();
        let is_news = self.drafts.borrow().problems != problems;
        if is_news {
            publish(&self.drafts, |draft| draft.problems = problems);
            tell(&(drawn.join("\n\n") + "\n"));
        }
    }
}

fn publish(drafts: &Sender<Draft>, change: impl FnOnce(&mut Draft)) {
    drafts.send_modify(|draft| {
        change(draft);
        draft.number += 1;
    });
}

/// A short name that changes when the content does.
fn stamp(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
