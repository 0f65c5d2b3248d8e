//! Reads and writes JSON as Azure does: the case of a member's name does not count.

use serde_json::{Map, Value};

/// The member called `name`, or null.
pub fn get<'a>(value: &'a Value, name: &str) -> &'a Value {
    let in_other_case = || {
        let mut members = value.as_object()?.iter();
        members.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, member)| member)
    };
    value.get(name).or_else(in_other_case).unwrap_or(&Value::Null)
}

/// An object's properties. ARM nests them under `properties`, and the command-line tools do not.
pub fn properties(object: &Value) -> &Value {
    match get(object, "properties") {
        nested @ Value::Object(_) => nested,
        _ => object,
    }
}

/// The member at the end of a path of names, or null.
pub fn get_at<'a>(value: &'a Value, path: &[impl AsRef<str>]) -> &'a Value {
    path.iter().fold(value, |holder, name| get(holder, name.as_ref()))
}

/// A member's string. It is empty if the member is absent or no string.
pub fn text<'a>(value: &'a Value, name: &str) -> &'a str {
    get(value, name).as_str().unwrap_or_default()
}

/// A member's list. It is empty if the member is absent or no list.
pub fn items<'a>(value: &'a Value, name: &str) -> &'a [Value] {
    get(value, name).as_array().map_or(&[], Vec::as_slice)
}

/// The strings in a member's list.
pub fn texts<'a>(value: &'a Value, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    items(value, name).iter().filter_map(Value::as_str)
}

/// The members of an object. Any other value has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Replaces the member at `path`, however its names are spelled. Null removes the member.
pub fn set(value: &mut Value, path: &[impl AsRef<str>], new: Value) {
    let (Some((first, rest)), Some(members)) = (path.split_first(), value.as_object_mut()) else {
        return;
    };
    let name = first.as_ref();
    if rest.is_empty() {
        members.retain(|key, _| !key.eq_ignore_ascii_case(name));
        if !new.is_null() {
            members.insert(name.to_owned(), new);
        }
        return;
    }
    let written = members.keys().find(|key| key.eq_ignore_ascii_case(name)).cloned();
    let holder = members.entry(written.unwrap_or_else(|| name.to_owned())).or_insert(Value::Null);
    if !holder.is_object() {
        *holder = Map::new().into();
    }
    set(holder, rest, new);
}

/// Whether a value is null or empty. Outside parameter values, Azure takes those for "absent".
pub fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

/// `value` with its members' names in lower case and in order.
pub fn canonical(value: &Value) -> Value {
    respelled(value, &|_| true)
}

/// The canonical form of `value`, without its blank members.
pub fn pruned(value: &Value) -> Value {
    respelled(value, &|member| !is_blank(member))
}

fn respelled(value: &Value, keeps: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        Value::Object(members) => {
            let mut members: Map<_, _> = members
                .iter()
                .map(|(name, member)| (name.to_lowercase(), respelled(member, keeps)))
                .filter(|(_, member)| keeps(member))
                .collect();
            members.sort_keys();
            members.into()
        }
        Value::Array(items) => items.iter().map(|item| respelled(item, keeps)).collect(),
        other => other.clone(),
    }
}
