//! How failures and strings cross to C.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use raconte::Error;

/// What a call came to. After any but `OK`, `raconte_last_error` says more. Later releases may add values.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum RaconteStatus {
    Ok,
    /// The story does not compile, or cannot go on from here.
    StoryError,
    /// The typed text picks no option. Ask again.
    NotUnderstood,
    /// The save is damaged, newer, or another story's.
    SaveRefused,
    /// There is nothing to undo, or nowhere to skip to.
    NothingToDo,
    /// A null pointer, bad UTF-8, no prompt to answer, or a call on a playthrough from within its own host function.
    BadCall,
    /// A fault of raconte itself. Free the playthrough.
    Internal,
}

pub(crate) struct Failure(pub RaconteStatus, pub String);

impl Failure {
    pub fn bad_call(message: &str) -> Self {
        Self(RaconteStatus::BadCall, message.to_owned())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Story(_) => RaconteStatus::StoryError,
            Error::NotUnderstood => RaconteStatus::NotUnderstood,
            _ => RaconteStatus::BadCall,
        };
        Self(status, error.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Why the latest failed call on this thread failed. It stays valid until another one does.
#[unsafe(no_mangle)]
pub extern "C" fn raconte_last_error() -> *const c_char {
    LAST_ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn guarded(call: impl FnOnce() -> Result<(), Failure>) -> RaconteStatus {
    let panicked = |_| Err(Failure(RaconteStatus::Internal, "raconte has failed. Please report this.".to_owned()));
    let Err(Failure(status, message)) = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(panicked) else {
        return RaconteStatus::Ok;
    };
    // While a thread ends, there is nobody left to read it.
    let _ = LAST_ERROR.try_with(|error| error.replace(c_string(&message)));
    status
}

/// A NUL within the text, which Lua can make, becomes U+FFFD.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn given<T>(pointer: Option<T>) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure::bad_call("A pointer is null."))
}

pub(crate) unsafe fn optional_text<'a>(text: *const c_char) -> Result<Option<&'a str>, Failure> {
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| Failure::bad_call("A string is not UTF-8."))
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Result<&'a str, Failure> {
    given(unsafe { optional_text(text) }?)
}

pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize) -> Result<&'a [T], Failure> {
    if count == 0 {
        Ok(&[])
    } else {
        given((!items.is_null()).then(|| unsafe { std::slice::from_raw_parts(items, count) }))
    }
}

/// Owns the strings that C has been given pointers to.
#[derive(Default)]
pub(crate) struct Strings(Vec<CString>);

impl Strings {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push(c_string(text));
        self.0[self.0.len() - 1].as_ptr()
    }

    pub fn keep_or_null(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(std::ptr::null(), |text| self.keep(text))
    }
}
