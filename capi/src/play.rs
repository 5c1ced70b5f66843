//! Playing.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use raconte::{Begin, Playthrough};

use crate::event::{Held, RaconteEvent};
use crate::status::{Failure, RaconteStatus, Strings, given, guarded, optional_text, text};
use crate::story::RaconteStory;
use crate::value::{Bound, RaconteFunction, RaconteValue, read_all};

/// For `raconte_begin`: run the file's `init` even if it has run before.
pub const RACONTE_RUN_INIT: u32 = 1;
/// For `raconte_begin`: do not run it, even the first time.
pub const RACONTE_SKIP_INIT: u32 = 2;
/// For `raconte_begin`: keep the `once` and `showonce` marks of the file's last conversation.
pub const RACONTE_KEEP_MARKS: u32 = 4;

/// A story in play.
pub struct RacontePlay(RefCell<Inner>);

pub(crate) struct Inner {
    pub play: Playthrough,
    pub event: Held,
    pub strings: Strings,
}

impl Inner {
    /// Lets go of the string before.
    pub fn hand_out(&mut self, text: &str) -> *const c_char {
        self.strings = Strings::default();
        self.strings.keep(text)
    }
}

pub(crate) fn with(play: Option<&RacontePlay>, call: impl FnOnce(&mut Inner) -> Result<(), Failure>) -> RaconteStatus {
    let busy = |_| Failure::bad_call("A host function cannot call the playthrough that is calling it.");
    guarded(|| call(&mut *given(play)?.0.try_borrow_mut().map_err(busy)?))
}

fn done(happened: bool, otherwise: &str) -> Result<(), Failure> {
    happened.then_some(()).ok_or_else(|| Failure(RaconteStatus::NothingToDo, otherwise.to_owned()))
}

/// Makes a playthrough at the story's start. With a null `seed`, its draws are unpredictable.
#[unsafe(no_mangle)]
pub extern "C" fn raconte_play_new(
    story: Option<&RaconteStory>,
    seed: Option<&u64>,
    play: Option<&mut MaybeUninit<*mut RacontePlay>>,
) -> RaconteStatus {
    guarded(|| {
        let out = given(play)?.write(std::ptr::null_mut());
        let story = &given(story)?.story;
        let play = seed.map_or_else(|| Playthrough::new(story), |&seed| Playthrough::with_seed(story, seed));
        *out = Box::into_raw(Box::new(RacontePlay(RefCell::new(Inner {
            play,
            event: Held::default(),
            strings: Strings::default(),
        }))));
        Ok(())
    })
}

/// Frees a playthrough. It does nothing for null, or from within one of that playthrough's host functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_play_free(play: *mut RacontePlay) {
    if unsafe { play.as_ref() }.is_some_and(|play| play.0.try_borrow_mut().is_ok()) {
        drop(unsafe { Box::from_raw(play) });
    }
}

/// Runs the story up to its next event, without blocking. At a prompt and at the end, it gives the same again.
/// What the event points to is valid until the next `raconte_next` or `raconte_recap` on this playthrough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_next(
    play: *mut RacontePlay,
    event: Option<&mut MaybeUninit<RaconteEvent>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        given(event)?.write(inner.event.hold(inner.play.next_event()?));
        Ok(())
    })
}

/// One of the lines that led to the prompt, from 0, to show again after a restore or an undo.
/// Past the last, it gives `RACONTE_STATUS_NOTHING_TO_DO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_recap(
    play: *mut RacontePlay,
    index: usize,
    event: Option<&mut MaybeUninit<RaconteEvent>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let out = given(event)?;
        done(
            inner.play.recap().nth(index).map(|line| out.write(inner.event.hold(line))).is_some(),
            "The recap has no such line.",
        )
    })
}

/// Picks an option by its index, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_choose(play: *mut RacontePlay, index: usize) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| Ok(inner.play.choose(index)?))
}

/// Answers any prompt with what the player typed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_answer(play: *mut RacontePlay, typed: *const c_char) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| Ok(inner.play.answer(unsafe { text(typed) }?)?))
}

/// Begins a conversation at `NAME`, `FILE` or `FILE#NAME`. `actor` picks its options, and may be null.
/// `flags` is 0, or a sum of `RACONTE_RUN_INIT`, `RACONTE_SKIP_INIT` and `RACONTE_KEEP_MARKS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_begin(
    play: *mut RacontePlay,
    target: *const c_char,
    actor: *const c_char,
    flags: u32,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let mut how = unsafe { optional_text(actor) }?.into_iter().fold(Begin::default(), Begin::actor);
        if flags & (RACONTE_RUN_INIT | RACONTE_SKIP_INIT) != 0 {
            how = how.init(flags & RACONTE_RUN_INIT != 0);
        }
        if flags & RACONTE_KEEP_MARKS != 0 {
            how = how.keep_marks();
        }
        Ok(inner.play.begin_with(unsafe { text(target) }?, how)?)
    })
}

/// Begins at an ink knot or stitch that takes `count` arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_begin_with(
    play: *mut RacontePlay,
    target: *const c_char,
    arguments: *const RaconteValue,
    count: usize,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let how = Begin::default().arguments(unsafe { read_all(arguments, count, inner.play.story()) }?);
        Ok(inner.play.begin_with(unsafe { text(target) }?, how)?)
    })
}

/// Skips ahead to the label that `override` has named.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_skip(play: *mut RacontePlay) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| done(inner.play.skip(), "There is nowhere to skip to."))
}

/// After a `WAIT_WHILE` event, evaluates its code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_still_waiting(
    play: *mut RacontePlay,
    waiting: Option<&mut MaybeUninit<bool>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        given(waiting)?.write(inner.play.still_waiting()?);
        Ok(())
    })
}

/// Reads a variable. A string is valid until the next `raconte_get`, `raconte_call`, `raconte_tags`, `raconte_save`,
/// `raconte_restore` or `raconte_take_notices` on this playthrough; so is what those give.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_get(
    play: *mut RacontePlay,
    name: *const c_char,
    value: Option<&mut MaybeUninit<RaconteValue>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let (out, value) = (given(value)?, inner.play.variable(unsafe { text(name) }?));
        inner.strings = Strings::default();
        out.write(RaconteValue::of(&value, &mut inner.strings));
        Ok(())
    })
}

/// Sets or creates a variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_set(
    play: *mut RacontePlay,
    name: *const c_char,
    value: RaconteValue,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let (name, value) = unsafe { (text(name)?, value.read(inner.play.story())?) };
        Ok(inner.play.set_variable(name, value)?)
    })
}

/// Lets the story call a function by name. `context` is passed to it, and stays yours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_bind(
    play: *mut RacontePlay,
    name: *const c_char,
    function: RaconteFunction,
    context: *mut c_void,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let (bound, story) = (Bound(given(function)?, context), inner.play.story().clone());
        inner.play.bind(unsafe { text(name) }?, move |arguments| bound.call(&story, arguments));
        Ok(())
    })
}

/// Gives the playthrough as JSON, between any two events. Every later release opens it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_save(
    play: *mut RacontePlay,
    save: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        given(save)?.write(inner.hand_out(&inner.play.save()));
        Ok(())
    })
}

/// Goes on from a save. `notes`, which may be null, gets what could not be carried over: a line each, or an empty string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_restore(
    play: *mut RacontePlay,
    save: *const c_char,
    notes: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let lost = inner
            .play
            .restore(unsafe { text(save) }?)
            .map_err(|error| Failure(RaconteStatus::SaveRefused, error.to_string()))?;
        if let Some(notes) = notes {
            notes.write(inner.hand_out(&lost.join("\n")));
        }
        Ok(())
    })
}

/// Goes back to the prompt before the last answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_undo(play: *mut RacontePlay) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| done(inner.play.undo(), "There is nothing to undo."))
}

/// Gives what the writer should hear of since the last call, such as a function that is not bound; or an empty string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_take_notices(
    play: *mut RacontePlay,
    notices: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let out = given(notices)?;
        let drawn: Vec<_> = inner.play.take_notices().iter().map(ToString::to_string).collect();
        out.write(inner.hand_out(&drawn.join("\n\n")));
        Ok(())
    })
}
