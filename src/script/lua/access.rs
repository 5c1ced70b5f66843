//! Reads and writes tables at their true price. One access may walk a long chain of keys that hash alike, pass through
//! many metatables, or rebuild the table.

use lua_types::table::{NO_LASTFREE, TableInner};
use lua_types::{GcRef, LuaClosure, LuaTable, LuaValue};
use lua_vm::state::LuaState;

use super::Outcome;
use super::meter::{self, BYTES_PER_INSTRUCTION, Stop};
use super::roots::Root;

/// Passing so many slots takes about as long as an instruction.
pub(super) const SLOTS_PER_INSTRUCTION: usize = 8;
/// Nothing takes long in a table with no more slots.
const SMALL: usize = 32;
/// The interpreter gives up on a longer chain of `__index` or `__newindex`.
const LONGEST_CHAIN: usize = 2000;

pub(super) fn string(state: &mut LuaState, bytes: &[u8]) -> Outcome<LuaValue> {
    state.intern_str(bytes).map(LuaValue::Str)
}

pub(super) fn bytes_in(value: &LuaValue) -> usize {
    if let LuaValue::Str(string) = value { string.len() } else { 0 }
}

pub(super) fn entries(table: &GcRef<LuaTable>) -> Vec<(LuaValue, LuaValue)> {
    let mut entries = Vec::new();
    table.for_each_entry(|key, value| entries.push((*key, *value)));
    entries
}

pub(super) fn slots(table: &LuaTable) -> usize {
    table.with_inner(|inner| inner.array.len() + inner.node.len())
}

/// A field of the value's metatable, or nil.
pub(super) fn metafield(state: &mut LuaState, value: LuaValue, name: &str) -> Outcome<LuaValue> {
    let Some(metatable) = state.table_metatable(&value) else { return Ok(LuaValue::Nil) };
    let name = string(state, name.as_bytes())?;
    raw_get(state, metatable, name)
}

/// The number that stands for a table's or a function's address, which would differ from one run to the next.
pub(super) fn serial(state: &mut LuaState, object: LuaValue) -> Outcome<i64> {
    let serials = Root::Serials.table(state);
    if let LuaValue::Int(serial) = serials.get(&object) {
        return Ok(serial);
    }
    let (count, serials) = (LuaValue::Bool(true), LuaValue::Table(serials));
    let serial = state.table_get_with_tm(&serials, &count)?.as_int().unwrap_or(0) + 1;
    [count, object].into_iter().try_for_each(|key| state.table_raw_set(&serials, key, LuaValue::Int(serial)))?;
    Ok(serial)
}

/// A float with a whole value is the integer, as a key.
fn normal(key: LuaValue) -> LuaValue {
    match key {
        LuaValue::Float(x) if x as i64 as f64 == x => LuaValue::Int(x as i64),
        _ => key,
    }
}

/// Where the interpreter starts to look for the key, among so many nodes.
fn home(key: &LuaValue, nodes: usize) -> usize {
    let spread = |hash: u64| (hash % ((nodes as u64 - 1) | 1)) as usize;
    let address = |address: usize| spread((address as u32).into());
    match key {
        LuaValue::Int(n) => spread(n.cast_unsigned()),
        LuaValue::Str(string) => string.hash() as usize & (nodes - 1),
        LuaValue::Bool(flag) => usize::from(*flag) & (nodes - 1),
        LuaValue::Float(x) => spread(hash_float(*x).into()),
        LuaValue::Table(table) => address(table.identity()),
        LuaValue::Function(LuaClosure::Lua(function)) => address(function.identity()),
        LuaValue::Function(LuaClosure::C(function)) => address(function.identity()),
        LuaValue::Function(LuaClosure::LightC(index)) => address(*index),
        _ => 0,
    }
}

fn hash_float(x: f64) -> u32 {
    let (x, shift) = if x.is_subnormal() { (x * (1u64 << 54) as f64, 54) } else { (x, 0) };
    let exponent = (x.to_bits() >> 52 & 0x7ff) as i32 - 1022 - shift;
    let scaled = f64::from_bits(x.to_bits() & !(0x7ff << 52) | (1022 + 31) << 52);
    let hash = exponent.cast_unsigned().wrapping_add(scaled as i64 as u32);
    match x.is_finite() && scaled.fract() == 0.0 {
        true if hash > i32::MAX as u32 => !hash,
        true => hash,
        false => 0,
    }
}

/// The key's slot, counting the array's first, and the price of finding it.
pub(super) fn find(table: &TableInner, key: LuaValue) -> (Option<usize>, usize) {
    let key = normal(key);
    let index = key.as_int().and_then(|n| usize::try_from(n).ok()?.checked_sub(1));
    if table.node.is_empty() || index.is_some_and(|index| index < table.array.len()) {
        return (index.filter(|&index| index < table.array.len()), 0);
    }
    let (mut at, mut passed) = (home(&key, table.node.len()), 0);
    let (mut compared, hash) = (0, key.as_string().filter(|key| key.is_long()).map(|key| key.hash()));
    loop {
        let node = &table.node[at];
        // The key of a dead node may point to what has been freed.
        let is_live = !node.dead;
        if is_live && hash.is_some() && node.key.as_string().is_some_and(|own| Some(own.hash()) == hash) {
            compared += bytes_in(&key);
        }
        let is_found = is_live && node.key == key;
        if is_found || node.next == 0 {
            let price = passed / SLOTS_PER_INSTRUCTION + compared / BYTES_PER_INSTRUCTION;
            return (is_found.then_some(table.array.len() + at), price);
        }
        (at, passed) = (at.wrapping_add_signed(node.next as isize), passed + 1);
    }
}

fn price_to_find(table: &LuaTable, key: LuaValue) -> usize {
    let is_long = bytes_in(&key) > BYTES_PER_INSTRUCTION;
    table.with_inner(|inner| if inner.node.len() > SMALL || is_long { find(inner, key).1 } else { 0 })
}

/// The price of making room for a key, which is nothing unless it is new and the table is full.
fn price_to_add(table: &TableInner, key: LuaValue) -> usize {
    let slots = table.array.len() + table.node.len();
    if slots <= SMALL || find(table, key).0.is_some() {
        return 0;
    }
    let is_appended = normal(key) == LuaValue::Int(table.array.len() as i64 + 1);
    if !table.node.is_empty() && !is_appended {
        let unused = &table.node[..if table.lastfree == NO_LASTFREE { 0 } else { table.lastfree as usize }];
        if table.node[home(&normal(key), table.node.len())].value.is_nil()
            || unused.iter().rev().any(|node| node.key.is_nil())
        {
            return 0;
        }
    }
    // Each key that is put back passes all the earlier ones of its chain.
    let live = || table.node.iter().filter(|node| !node.value.is_nil());
    let mut chains =
        vec![0; if is_appended { table.node.len().max(1) } else { (live().count() + 1).next_power_of_two() }];
    let nodes = chains.len();
    let passed = live().fold(0, |passed: usize, node| {
        let chain = &mut chains[home(&node.key, nodes)];
        *chain += 1;
        passed.saturating_add(*chain / SLOTS_PER_INSTRUCTION)
    });
    passed.saturating_add(table.node.len() + table.array.len() / SLOTS_PER_INSTRUCTION)
}

/// Pays to look for the key through a chain of this metafield, and gives the table where that ends, if it does.
fn follow(state: &mut LuaState, mut owner: LuaValue, key: LuaValue, field: &str) -> Outcome<Option<GcRef<LuaTable>>> {
    for hops in 0..LONGEST_CHAIN {
        let table = owner.as_table().copied();
        let price = usize::from(hops > 2) + table.map_or(0, |table| price_to_find(&table, key));
        if price > 0 {
            meter::charge(state, price)?;
        }
        if table.is_some_and(|table| !table.has_metatable() || !table.get(&key).is_nil()) {
            return Ok(table);
        }
        owner = metafield(state, owner, field)?;
        match owner {
            LuaValue::Nil => return Ok(table),
            LuaValue::Function(_) => break,
            _ => {}
        }
    }
    Ok(None)
}

pub(super) fn pay_to_get(owner: LuaValue, key: LuaValue, state: &mut LuaState) -> Outcome<()> {
    follow(state, owner, key, "__index").map(drop)
}

pub(super) fn pay_to_set(owner: LuaValue, key: LuaValue, value: LuaValue, state: &mut LuaState) -> Outcome<()> {
    follow(state, owner, key, "__newindex")?.map_or(Ok(()), |table| admit(state, table, key, value))
}

fn admit(state: &mut LuaState, table: GcRef<LuaTable>, key: LuaValue, value: LuaValue) -> Outcome<()> {
    match (key, value) {
        (_, LuaValue::Nil) => return Ok(()),
        (LuaValue::Str(name), LuaValue::Table(_) | LuaValue::Str(_)) if name.as_bytes() == b"__call" => {
            return Err(meter::stop(state, Stop::CallChain));
        }
        // `pairs` visits such keys in the order in which they were first seen.
        (LuaValue::Table(_) | LuaValue::Function(_), _) => _ = serial(state, key)?,
        _ => {}
    }
    match table.with_inner(|inner| price_to_add(inner, key)) {
        0 => Ok(()),
        price => meter::charge(state, price).map(drop),
    }
}

/// `owner[index]`. It may run Lua code.
pub(super) fn get(state: &mut LuaState, owner: LuaValue, index: i64) -> Outcome<LuaValue> {
    pay_to_get(owner, LuaValue::Int(index), state)?;
    state.table_get_with_tm(&owner, &LuaValue::Int(index))
}

/// `owner[index] = value`. It may run Lua code.
pub(super) fn set(state: &mut LuaState, owner: LuaValue, index: i64, value: LuaValue) -> Outcome<()> {
    pay_to_set(owner, LuaValue::Int(index), value, state)?;
    state.table_set_with_tm(&owner, LuaValue::Int(index), value)
}

pub(super) fn raw_get(state: &mut LuaState, table: GcRef<LuaTable>, key: LuaValue) -> Outcome<LuaValue> {
    match price_to_find(&table, key) {
        0 => Ok(table.get(&key)),
        price => meter::charge(state, price).map(|_| table.get(&key)),
    }
}

pub(super) fn raw_set(state: &mut LuaState, table: GcRef<LuaTable>, key: LuaValue, value: LuaValue) -> Outcome<()> {
    meter::charge(state, 1 + price_to_find(&table, key))?;
    admit(state, table, key, value)?;
    state.table_raw_set(&LuaValue::Table(table), key, value)
}

/// The table's length, if its list goes on past its array. The interpreter's own search there may never end.
fn length_past_array(state: &mut LuaState, table: GcRef<LuaTable>) -> Outcome<Option<i64>> {
    let is_full = |inner: &TableInner| !inner.node.is_empty() && inner.array.last().is_none_or(|last| !last.is_nil());
    let Some(array) = table.with_inner(|inner| is_full(inner).then_some(inner.array.len() as i64)) else {
        return Ok(None);
    };
    let mut has = |index: i64| raw_get(state, table, LuaValue::Int(index)).map(|value| !value.is_nil());
    if !has(array + 1)? {
        return Ok(None);
    }
    let (mut present, mut absent) = (array, array.max(1) * 2);
    while has(absent)? {
        if absent == i64::MAX {
            return Ok(Some(absent));
        }
        (present, absent) = (absent, absent.saturating_mul(2));
    }
    while absent - present > 1 {
        let middle = present.midpoint(absent);
        *(if has(middle)? { &mut present } else { &mut absent }) = middle;
    }
    meter::charge(state, absent.ilog2() as usize / 4)?;
    Ok(Some(present))
}

/// What `#value` is, if the interpreter must not be left to work it out.
pub(super) fn awkward_length(state: &mut LuaState, value: LuaValue) -> Outcome<Option<i64>> {
    match value {
        LuaValue::Table(table) if metafield(state, value, "__len")?.is_nil() => length_past_array(state, table),
        _ => Ok(None),
    }
}

pub(super) fn raw_length(state: &mut LuaState, table: GcRef<LuaTable>) -> Outcome<i64> {
    Ok(length_past_array(state, table)?.unwrap_or_else(|| table.getn() as i64))
}
