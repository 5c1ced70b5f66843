//! Copies the story's variables into `userdata`, and back if all of them can be kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use lua_types::{GcRef, LuaTable, LuaValue};
use lua_vm::state::LuaState;

use super::engine::Failure;
use super::{Outcome, access, meter, shorten};
use crate::script::Variables;
use crate::story::{DEEPEST_TABLE, Script, Table, TableKey, Value};

pub(super) const CUT_BY_BYTES: &str =
    "`string.sub` cuts by bytes, and may split a letter. `utf8.offset` finds where one starts.";

/// About what Lua needs for an entry and for an empty table, in bytes.
const ENTRY: usize = 16;
const TABLE: usize = 96;
/// After a block that stores more than this, all the variables are weighed.
const WORTH_WEIGHING: usize = 1024;

/// A table of the variables that the script can reach.
pub(super) fn userdata(state: &mut LuaState, script: &Script, variables: &Variables<'_>) -> Outcome<GcRef<LuaTable>> {
    let (table, story, start) = (state.new_table(), variables.story, state.global().total_bytes());
    let mut add = |name: &str, value: &Value| {
        let (name, value) = (access::string(state, name.as_bytes())?, to_lua(state, value, start)?);
        access::raw_set(state, table, name, value)
    };
    match &script.variables {
        Some(named) => named.iter().try_for_each(|&id| add(&story[id].name, &variables.store.values[id]))?,
        None => {
            variables.iter().try_for_each(|(name, value)| add(name, value))?;
            meter::charge(state, story.variables.len() / access::SLOTS_PER_INSTRUCTION)?;
        }
    }
    Ok(table)
}

fn to_lua(state: &mut LuaState, value: &Value, start: usize) -> Outcome<LuaValue> {
    Ok(match value {
        Value::Null => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Bool(*flag),
        Value::Integer(n) => LuaValue::Int(*n),
        Value::Float(x) => LuaValue::Float(*x),
        Value::String(text) => {
            meter::reserve(state, text.len())?;
            access::string(state, text.as_bytes())?
        }
        Value::List(_) | Value::Target(_) => access::string(state, value.to_string().as_bytes())?,
        Value::Table(entries) => {
            let listed = (1..)
                .zip(entries.range(TableKey::Integer(1)..))
                .take_while(|(n, (key, _))| **key == TableKey::Integer(*n))
                .count();
            let table = state.new_table_with_sizes(listed as u32, (entries.len() - listed) as u32)?;
            let grown = state.global().total_bytes().saturating_sub(start);
            meter::reserve(state, grown)?;
            for (key, value) in entries.iter() {
                let key = match key {
                    TableKey::Integer(n) => LuaValue::Int(*n),
                    TableKey::String(name) => access::string(state, name.as_bytes())?,
                };
                let value = to_lua(state, value, start)?;
                access::raw_set(state, table, key, value)?;
            }
            LuaValue::Table(table)
        }
    })
}

/// Makes the variables what the table now holds, or else changes nothing.
pub(super) fn store(
    state: &mut LuaState,
    userdata: GcRef<LuaTable>,
    script: &Script,
    variables: &mut Variables<'_>,
) -> Result<(), Failure> {
    let mut copier = Copier { state, name: "".into(), within: vec![userdata.identity()], weight: 0 };
    let mut copied = BTreeMap::new();
    for (key, value) in copier.sorted(userdata)? {
        let Some(TableKey::String(name)) = key else {
            let key = if let Some(TableKey::Integer(n)) = key {
                format!("the key `{n}`")
            } else {
                "a key that is no text".into()
            };
            let hint = "Use names for its keys. A list goes within: `userdata.bag = { \"rope\" }`.";
            return Err(Failure::Refused(format!("I can't keep `userdata` with {key}."), hint));
        };
        copier.name = name.clone();
        copied.insert(name, copier.value(value)?);
    }
    let reached: Vec<Arc<str>> = match &script.variables {
        Some(named) => named.iter().map(|&id| variables.story[id].name.clone()).collect(),
        None => variables.iter().map(|(name, _)| name.into()).collect(),
    };
    // What has not changed stays shared with the undo points.
    let gone: Vec<_> = reached.into_iter().filter(|name| !copied.contains_key(name)).collect();
    copied.retain(|name, value| as_lua_sees(variables.get(name)) != *value);
    if copied.values().map(weight).sum::<usize>() > WORTH_WEIGHING && script.variables.is_some() {
        let kept =
            variables.iter().filter(|(name, _)| !copied.contains_key(*name) && !gone.iter().any(|own| **own == **name));
        let (count, total) =
            kept.map(|(_, value)| value).chain(copied.values()).fold((0, 0), |(count, total), value| {
                (count + usize::from(matches!(value, Value::Table(_))) * weight(value), total + weight(value))
            });
        meter::reserve(copier.state, total)?;
        meter::charge(copier.state, (count / ENTRY + variables.story.variables.len()) / access::SLOTS_PER_INSTRUCTION)?;
    }
    for (name, value) in gone.into_iter().map(|name| (name, Value::Null)).chain(copied) {
        variables.store.set(variables.story, &name, value);
    }
    Ok(())
}

/// Lua has no lists or targets. It reads their text, and they stay as they are unless it changes that.
fn as_lua_sees(value: Value) -> Value {
    if matches!(value, Value::List(_) | Value::Target(_)) { value.to_string().into() } else { value }
}

fn weight(value: &Value) -> usize {
    let key = |key: &TableKey| if let TableKey::String(name) = key { name.len() } else { 0 };
    match value {
        Value::String(text) => ENTRY + text.len(),
        Value::Table(table) => TABLE + table.iter().map(|(own, value)| key(own) + weight(value)).sum::<usize>(),
        _ => ENTRY,
    }
}

struct Copier<'s> {
    state: &'s mut LuaState,
    /// The variable that is being copied.
    name: Arc<str>,
    /// The tables that hold the value that is being copied.
    within: Vec<usize>,
    /// Of the copy, in which what was shared is counted each time.
    weight: usize,
}

impl Copier<'_> {
    fn refuse<T>(&self, what: &str, hint: &'static str) -> Result<T, Failure> {
        Err(Failure::Refused(format!("I can't keep `userdata.{}`: it holds {what}.", shorten(&self.name)), hint))
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Failure> {
        self.weight += bytes;
        if self.weight > meter::MOST_BYTES {
            let what = format!("more than fits in {} MiB", meter::MOST_BYTES >> 20);
            return self.refuse(&what, "What stands in several places is copied for each. Keep it once, under a name.");
        }
        Ok(meter::charge_bytes(self.state, bytes)?)
    }

    /// The entries in the order of `pairs`, so that the same fault is found first each time. An unfit key is `None`.
    fn sorted(&mut self, table: GcRef<LuaTable>) -> Result<Vec<(Option<TableKey>, LuaValue)>, Failure> {
        meter::charge(self.state, access::slots(&table) / access::SLOTS_PER_INSTRUCTION)?;
        let mut entries = Vec::new();
        for (key, value) in access::entries(&table) {
            self.weight += access::bytes_in(&key);
            meter::charge_bytes(self.state, access::bytes_in(&key))?;
            let name = || Some(TableKey::String(str::from_utf8(key.as_string()?.as_bytes()).ok()?.into()));
            entries.push((key.as_int().map(TableKey::Integer).or_else(name), value));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    fn value(&mut self, value: LuaValue) -> Result<Value, Failure> {
        self.grow(if value.as_table().is_some() { TABLE } else { ENTRY + access::bytes_in(&value) })?;
        match value {
            LuaValue::Bool(flag) => Ok(flag.into()),
            LuaValue::Int(n) => Ok(n.into()),
            LuaValue::Float(x) if x.is_finite() => Ok(x.into()),
            LuaValue::Float(_) => {
                self.refuse("a number that is infinite, or no number at all", "Look for a division by zero.")
            }
            LuaValue::Str(text) => match str::from_utf8(text.as_bytes()) {
                Ok(text) => Ok(text.into()),
                Err(_) => self.refuse("a string that is not UTF-8 text", CUT_BY_BYTES),
            },
            LuaValue::Table(table) => self.table(table).map(Value::from),
            _ => self.refuse("a function", "A function ends with its block. Keep what it returns: call it with `()`."),
        }
    }

    fn table(&mut self, table: GcRef<LuaTable>) -> Result<Table, Failure> {
        if table.has_metatable() {
            return self
                .refuse("a table with a metatable", "Keep a plain table, and set its metatable where you use it.");
        } else if self.within.contains(&table.identity()) {
            return self.refuse("a table that contains itself", "Refer to that table by a name or a number instead.");
        } else if self.within.len() > DEEPEST_TABLE {
            return self
                .refuse(&format!("tables nested over {DEEPEST_TABLE} deep"), "Keep them side by side in a list.");
        }
        self.within.push(table.identity());
        let entries = self.sorted(table)?.into_iter().map(|(key, value)| match key {
            Some(key) => Ok((key, self.value(value)?)),
            None => self.refuse("a key that is neither text nor an integer", "Make text of the key with `tostring`."),
        });
        let copy = entries.collect();
        self.within.pop();
        copy
    }
}
