//! What a game may ask of a playthrough without moving it on.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::event::{RaconteLine, RaconteMarkup};
use crate::play::{RacontePlay, with};
use crate::status::{Failure, RaconteStatus, given, text};
use crate::value::{RaconteValue, read_all};

/// The marked ranges of a line or option of the latest event. They are valid for as long as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_markup(
    play: *mut RacontePlay,
    line: *const RaconteLine,
    markup: Option<&mut MaybeUninit<*const RaconteMarkup>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let ranges = &inner.event.extras(line)?.markup;
        given(markup)?.write(ranges.as_ptr());
        given(count)?.write(ranges.len());
        Ok(())
    })
}

/// The name to show for the speaker of a line of the latest event: translated, unlike its `speaker`. Null for narration.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_speaker_name(
    play: *mut RacontePlay,
    line: *const RaconteLine,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        given(name)?.write(inner.event.extras(line)?.speaker_name);
        Ok(())
    })
}

/// The options of the latest event that cannot be picked, for showing them greyed out, and the position of each among
/// all its options, from 0. They are valid for as long as the event is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_unavailable(
    play: *mut RacontePlay,
    options: Option<&mut MaybeUninit<*const RaconteLine>>,
    positions: Option<&mut MaybeUninit<*const usize>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let (lines, places) = inner.event.unavailable();
        given(options)?.write(lines.as_ptr());
        given(positions)?.write(places.as_ptr());
        given(count)?.write(lines.len());
        Ok(())
    })
}

/// Runs one of an ink story's functions. Play stays where it is. `result` gets its value and `printed` its text, and
/// either may be null. They are valid for as long as what `raconte_get` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_call(
    play: *mut RacontePlay,
    function: *const c_char,
    arguments: *const RaconteValue,
    count: usize,
    result: Option<&mut MaybeUninit<RaconteValue>>,
    printed: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let arguments = unsafe { read_all(arguments, count, inner.play.story()) }?;
        let returned = inner.play.call(unsafe { text(function) }?, &arguments)?;
        let words = inner.hand_out(&returned.text);
        if let Some(printed) = printed {
            printed.write(words);
        }
        if let Some(result) = result {
            result.write(RaconteValue::of(&returned.value, &mut inner.strings));
        }
        Ok(())
    })
}

/// How often play has come to an ink knot, stitch or label, or to a Yarn node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_visits(
    play: *mut RacontePlay,
    target: *const c_char,
    visits: Option<&mut MaybeUninit<i64>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let target = unsafe { text(target) }?;
        let unknown = || Failure::bad_call(&format!("The story counts no visits to `{target}`."));
        given(visits)?.write(inner.play.visits(target).ok_or_else(unknown)?);
        Ok(())
    })
}

/// The tags of an ink knot or stitch or of a Yarn node, or with `""`, of the story: a line each, or an empty string.
/// It is valid for as long as what `raconte_get` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn raconte_tags(
    play: *mut RacontePlay,
    target: *const c_char,
    tags: Option<&mut MaybeUninit<*const c_char>>,
) -> RaconteStatus {
    with(unsafe { play.as_ref() }, |inner| {
        let joined = inner.play.story().tags(unsafe { text(target) }?).join("\n");
        given(tags)?.write(inner.hand_out(&joined));
        Ok(())
    })
}
