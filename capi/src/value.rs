//! Values, and the host's functions that take and give them.

use std::ffi::{c_char, c_void};

use raconte::{ScriptError, Story, Value};

use crate::status::{Failure, Strings, slice, text};

pub const RACONTE_NULL: u32 = 0;
pub const RACONTE_BOOL: u32 = 1;
pub const RACONTE_INTEGER: u32 = 2;
pub const RACONTE_FLOAT: u32 = 3;
pub const RACONTE_STRING: u32 = 4;
/// A table from Lua. C cannot look into one, or make one.
pub const RACONTE_TABLE: u32 = 5;
/// A list from ink. `string` has its items as `LIST.NAME`, with commas between them, and `integer` their count.
/// To make one, give only `string`; `NAME` alone will do where one list has it.
pub const RACONTE_LIST: u32 = 6;
/// A place in an ink story. `string` is its name, as in `knot.stitch`.
pub const RACONTE_TARGET: u32 = 7;

/// A variable's value. `kind` is one of `RACONTE_NULL` to `RACONTE_TARGET`, and says which other field counts.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RaconteValue {
    pub kind: u32,
    /// For `RACONTE_INTEGER`, and 0 or 1 for `RACONTE_BOOL`.
    pub integer: i64,
    pub real: f64,
    pub string: *const c_char,
}

impl RaconteValue {
    const NULL: Self = Self { kind: RACONTE_NULL, integer: 0, real: 0.0, string: std::ptr::null() };

    pub(crate) fn of(value: &Value, strings: &mut Strings) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(flag) => Self { kind: RACONTE_BOOL, integer: i64::from(*flag), ..Self::NULL },
            Value::Integer(integer) => Self { kind: RACONTE_INTEGER, integer: *integer, ..Self::NULL },
            Value::Float(real) => Self { kind: RACONTE_FLOAT, real: *real, ..Self::NULL },
            Value::String(string) => Self { kind: RACONTE_STRING, string: strings.keep(string), ..Self::NULL },
            Value::List(list) => {
                let names: Vec<_> = list.items().iter().map(ToString::to_string).collect();
                Self {
                    kind: RACONTE_LIST,
                    integer: names.len() as i64,
                    real: 0.0,
                    string: strings.keep(&names.join(",")),
                }
            }
            Value::Target(name) => Self { kind: RACONTE_TARGET, string: strings.keep(name), ..Self::NULL },
            _ => Self { kind: RACONTE_TABLE, ..Self::NULL },
        }
    }

    pub(crate) unsafe fn read(self, story: &Story) -> Result<Value, Failure> {
        Ok(match self.kind {
            RACONTE_NULL => Value::Null,
            RACONTE_BOOL => (self.integer != 0).into(),
            RACONTE_INTEGER => self.integer.into(),
            RACONTE_FLOAT => self.real.into(),
            RACONTE_STRING => unsafe { text(self.string) }?.into(),
            RACONTE_LIST => {
                let names = unsafe { text(self.string) }?.split(',').map(str::trim).filter(|name| !name.is_empty());
                let unknown = |name| Failure::bad_call(&format!("`{name}` is not the name of just one list item."));
                story.list(names).map_err(unknown)?.into()
            }
            RACONTE_TARGET => Value::Target(unsafe { text(self.string) }?.into()),
            _ => return Err(Failure::bad_call("A value's kind is not one that C can make.")),
        })
    }
}

pub(crate) unsafe fn read_all(values: *const RaconteValue, count: usize, story: &Story) -> Result<Vec<Value>, Failure> {
    unsafe { slice(values, count) }?.iter().map(|value| unsafe { value.read(story) }).collect()
}

/// A function of the game. The arguments are valid during the call. `*result` starts as null; a string put there must
/// outlive the return, and is copied at once. Returning false stops the story, with that string as the reason.
/// It must not throw or jump out.
pub type RaconteFunction = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        arguments: *const RaconteValue,
        count: usize,
        result: *mut RaconteValue,
    ) -> bool,
>;

pub(crate) struct Bound(
    pub unsafe extern "C" fn(*mut c_void, *const RaconteValue, usize, *mut RaconteValue) -> bool,
    pub *mut c_void,
);

// The function runs only within a call on its playthrough, so the game picks the thread.
unsafe impl Send for Bound {}

impl Bound {
    pub fn call(&self, story: &Story, arguments: &[Value]) -> Result<Value, ScriptError> {
        let (mut strings, mut result) = (Strings::default(), RaconteValue::NULL);
        let arguments: Vec<_> = arguments.iter().map(|value| RaconteValue::of(value, &mut strings)).collect();
        let succeeded = unsafe { self.0(self.1, arguments.as_ptr(), arguments.len(), &raw mut result) };
        let value = unsafe { result.read(story) }.map_err(|Failure(_, message)| message)?;
        if succeeded { Ok(value) } else { Err(value.as_str().unwrap_or("It gave no reason.").into()) }
    }
}
