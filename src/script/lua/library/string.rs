//! The functions that can make a string far longer than their arguments.

use lua_types::LuaValue;
use lua_vm::api;
use lua_vm::state::{LuaCallable, LuaState};

use super::base::{address, to_text};
use super::{argument, integer_argument, optional_string, replace_argument, returning_bytes, string_argument};
use crate::script::lua::{Outcome, access, meter};

/// The most that `%99.99f` gives, and that any other conversion gives beyond its string.
const LONGEST_FLOAT: usize = 420;
const LONGEST_FIELD: usize = 120;

pub(super) fn rep(state: &mut LuaState) -> Outcome<usize> {
    let (text, times, between) = (string_argument(state, 1)?, integer_argument(state, 2)?, optional_string(state, 3)?);
    let (times, between) =
        (usize::try_from(times.max(0)).unwrap_or(usize::MAX), between.as_ref().map_or(&[][..], |own| own.as_bytes()));
    let length = (text.len() + between.len()).saturating_mul(times).saturating_sub(between.len());
    meter::reserve(state, length)?;
    meter::charge_bytes(state, text.len() + between.len())?;
    let repeated = if length == 0 { Vec::new() } else { [text.as_bytes(), between].concat().repeat(times) };
    returning_bytes(state, &repeated[..length])
}

/// Turns what `%s` and `%p` show into strings first, so that their size is known and no address shows.
pub(super) fn format(state: &mut LuaState, original: &LuaCallable) -> Outcome<usize> {
    let mut form = string_argument(state, 1)?.as_bytes().to_vec();
    meter::charge_bytes(state, 4 * form.len())?;
    let (mut at, mut index, mut length, mut is_changed) = (0, 1, form.len(), false);
    while let Some(found) = form.get(at..).and_then(|rest| memchr::memchr(b'%', rest)) {
        let flags = form[at + found + 1..].iter().take_while(|byte| b"-+#. 0123456789".contains(byte)).count();
        at += found + 1 + flags + 1;
        let conversion = form.get(at - 1).copied();
        if conversion == Some(b'%') {
            continue;
        }
        index += 1;
        if index > api::get_top(state) {
            break;
        }
        let value = argument(state, index);
        let shown = match conversion {
            Some(b's') => LuaValue::Str(to_text(state, value)?),
            Some(b'p') => {
                (form[at - 1], is_changed) = (b's', true);
                let has_one = matches!(value, LuaValue::Str(_) | LuaValue::Table(_) | LuaValue::Function(_));
                let address = if has_one { address(state, value)? } else { "(null)".to_owned() };
                access::string(state, address.as_bytes())?
            }
            _ => value,
        };
        replace_argument(state, index, shown);
        if matches!(conversion, Some(b'e' | b'E' | b'f' | b'g' | b'G')) {
            // Many digits, or those of a very large or small number, take arithmetic on long numbers.
            let is_precise = flags >= 3 && form[at - 4] == b'.';
            let scale = api::to_number_x(state, index)
                .filter(|x| x.is_finite() && *x != 0.0)
                .map_or(0, |x| (x.to_bits() >> 52 & 0x7ff).abs_diff(1023) as usize / 3);
            meter::charge(state, 8 + scale + if is_precise { 100 } else { 0 })?;
        }
        let own = access::bytes_in(&shown) + if conversion == Some(b'f') { LONGEST_FLOAT } else { LONGEST_FIELD };
        length += own;
        meter::reserve(state, length)?;
        meter::charge_bytes(state, if conversion == Some(b'q') { 4 * own } else { own })?;
    }
    if is_changed {
        let form = access::string(state, &form)?;
        replace_argument(state, 1, form);
    }
    original.call(state)
}

pub(super) fn pack(state: &mut LuaState, original: &LuaCallable) -> Outcome<usize> {
    let form = string_argument(state, 1)?;
    meter::charge_bytes(state, 16 * form.len())?;
    // `cN` takes N bytes. With its padding, nothing else takes over 32 beyond its string.
    let sizes = form.as_bytes().split(|&byte| byte == b'c').skip(1).map(|rest| {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold(0, |size: usize, digit| size.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
    });
    let strings = (2..=api::get_top(state)).map(|index| access::bytes_in(&argument(state, index)));
    let length = sizes.chain(strings).fold(form.len().saturating_mul(32), usize::saturating_add);
    meter::reserve(state, length)?;
    meter::charge_bytes(state, length)?;
    original.call(state)
}
