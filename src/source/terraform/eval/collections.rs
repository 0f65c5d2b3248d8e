//! The functions on lists, sets, maps and numbers.

use super::value::{Outcome, Value, invalid, stuck};

fn flatten(items: &[Value], flat: &mut Vec<Value>) -> Outcome<()> {
    items.iter().try_for_each(|item| match item.known()? {
        Value::List(inner) | Value::Set(inner) => flatten(inner, flat),
        _ => {
            flat.push(item.clone());
            Ok(())
        }
    })
}

/// Terraform makes strings of all elements of a collection if one is a string.
pub fn unified(items: &[Value]) -> Outcome<Vec<Value>> {
    let has_text = items.iter().any(|item| matches!(item, Value::Text(_)));
    items
        .iter()
        .map(|item| {
            if has_text && matches!(item, Value::Number(_) | Value::Bool(_)) {
                item.text().map(Value::from)
            } else {
                Ok(item.clone())
            }
        })
        .collect()
}

fn finite(number: f64) -> Outcome {
    if number.is_finite() { Ok(Value::Number(number)) } else { stuck("the result is not finite") }
}

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    let lists = || arguments.iter().map(Value::items).collect::<Outcome<Vec<_>>>();
    let kept = |items: &[Value], test: &dyn Fn(&Value) -> Outcome<bool>| -> Outcome<Vec<Value>> {
        items
            .iter()
            .filter_map(|item| test(item).map(|keeps| keeps.then(|| item.clone())).transpose())
            .collect()
    };
    let find = |items: &[Value], wanted: &Value| {
        items
            .iter()
            .enumerate()
            .find_map(|(at, item)| item.equals(wanted).map(|is_it| is_it.then_some(at)).transpose())
            .transpose()
    };
    let is_given =
        |value: &Value| Ok(!matches!(value.known()?, Value::Null) && *value != "".into());
    let first = |test: &dyn Fn(&Value) -> Outcome<bool>| {
        arguments
            .iter()
            .find_map(|one| test(one).map(|is_it| is_it.then(|| one.clone())).transpose())
            .unwrap_or_else(|| invalid("all arguments are empty"))
    };
    Ok(Some(match (name, arguments) {
        ("tolist" | "toset" | "tomap" | "tostring" | "tonumber" | "tobool", [Value::Null]) => {
            Value::Null
        }
        ("tolist", [list]) => Value::list(unified(list.items()?)?),
        ("toset", [list]) => Value::set(unified(list.items()?)?)?,
        ("tomap", [map]) => Value::map(
            map.members()?
                .keys()
                .cloned()
                .zip(unified(&Vec::from_iter(map.members()?.values().cloned()))?),
        ),
        ("tostring", [value]) => value.text()?.into(),
        ("tonumber", [value]) => Value::Number(value.number()?),
        ("tobool", [value]) => Value::Bool(value.truth()?),
        ("length", [text @ Value::Text(_)]) => Value::Number(text.plain()?.chars().count() as f64),
        ("length", [collection]) => Value::Number(collection.entries()?.len() as f64),
        ("concat", _) => Value::list(lists()?.concat()),
        ("merge", _) => {
            let maps = arguments
                .iter()
                .filter(|map| **map != Value::Null)
                .map(|map| map.members().cloned());
            Value::map(maps.collect::<Outcome<Vec<_>>>()?.into_iter().flatten())
        }
        ("lookup", [map, key, default @ ..]) => map
            .members()?
            .get(&key.plain()?)
            .or(default.first())
            .cloned()
            .map_or_else(|| invalid("there is no such key"), Ok)?,
        ("keys", [map]) => Value::list(map.members()?.keys().map(|key| key.as_str().into())),
        ("values", [map]) => Value::list(map.members()?.values().cloned()),
        ("zipmap", [keys, values]) if keys.items()?.len() == values.items()?.len() => Value::map(
            keys.items()?
                .iter()
                .map(Value::plain)
                .collect::<Outcome<Vec<_>>>()?
                .into_iter()
                .zip(values.items()?.iter().cloned()),
        ),
        ("coalesce", _) => first(&is_given)?,
        ("coalescelist", _) => {
            first(&|list| Ok(*list != Value::Null && !list.items()?.is_empty()))?
        }
        ("compact", [list]) => Value::List(
            kept(list.items()?, &is_given)?
                .iter()
                .map(|item| item.text().map(Value::from))
                .collect::<Outcome<_>>()?,
        ),
        ("flatten", [list]) => {
            let mut flat = Vec::new();
            flatten(list.items()?, &mut flat).map(|()| Value::list(flat))?
        }
        ("distinct", [list]) => {
            let mut seen = foldhash::HashSet::default();
            let items = unified(list.items()?)?
                .into_iter()
                .map(|item| item.known().cloned())
                .collect::<Outcome<Vec<_>>>()?;
            Value::list(items.into_iter().filter(|item| seen.insert(format!("{item:?}"))))
        }
        ("one", [list]) if list.items()?.len() <= 1 => {
            list.items()?.first().cloned().unwrap_or(Value::Null)
        }
        ("element", [list, position]) if !list.items()?.is_empty() => list.items()?
            [(position.number()? as i64).rem_euclid(list.items()?.len() as i64) as usize]
            .clone(),
        ("one" | "element" | "zipmap", _) => return invalid("the list has the wrong length"),
        ("slice", [list, start, end]) => Value::List(
            list.items()?
                .get(start.position()?..end.position()?)
                .map_or_else(|| invalid("the slice is out of range"), Ok)?
                .into(),
        ),
        ("reverse", [list]) => Value::list(list.items()?.iter().rev().cloned()),
        ("sort", [list]) => {
            let mut texts = list.items()?.iter().map(Value::plain).collect::<Outcome<Vec<_>>>()?;
            texts.sort();
            Value::list(texts.into_iter().map(Value::from))
        }
        ("contains", [list, wanted]) => Value::Bool(find(list.items()?, wanted)?.is_some()),
        ("index", [list, wanted]) => find(list.items()?, wanted)?
            .map_or_else(|| invalid("the item is not there"), |at| Ok(Value::Number(at as f64)))?,
        ("setunion", _) => Value::set(unified(&lists()?.concat())?)?,
        ("setsubtract", [own, other]) => {
            Value::set(kept(own.items()?, &|item| Ok(find(other.items()?, item)?.is_none()))?)?
        }
        ("setintersection", [own, others @ ..]) => {
            let mut common = own.items()?.to_vec();
            for other in others {
                common = kept(&common, &|item| Ok(find(other.items()?, item)?.is_some()))?;
            }
            Value::set(common)?
        }
        ("matchkeys", [values, keys, wanted]) if values.items()?.len() == keys.items()?.len() => {
            let mut matched = Vec::new();
            for (value, key) in values.items()?.iter().zip(keys.items()?) {
                if find(wanted.items()?, key)?.is_some() {
                    matched.push(value.clone());
                }
            }
            Value::list(matched)
        }
        ("transpose", [map]) => {
            let mut holders = std::collections::BTreeMap::<_, Vec<Value>>::new();
            for (key, list) in map.members()? {
                for item in list.items()? {
                    holders.entry(item.plain()?).or_default().push(key.as_str().into());
                }
            }
            Value::map(holders.into_iter().map(|(item, keys)| (item, Value::list(keys))))
        }
        ("sum", [list]) if !list.items()?.is_empty() => {
            Value::Number(list.items()?.iter().map(Value::number).sum::<Outcome<_>>()?)
        }
        ("pow", [base, power]) => finite(base.number()?.powf(power.number()?))?,
        ("log", [number, base]) => finite(number.number()?.ln() / base.number()?.ln())?,
        ("signum", [number]) if number.number()? == 0.0 => Value::Number(0.0),
        ("signum", [number]) => Value::Number(number.number()?.signum()),
        ("parseint", [text, base]) if (2..=36).contains(&base.position()?) => {
            match i64::from_str_radix(&text.plain()?, base.position()? as u32) {
                Ok(number) if number.unsigned_abs() < 1 << 53 => Value::Number(number as f64),
                Err(error) if *error.kind() == std::num::IntErrorKind::InvalidDigit => {
                    return invalid("it is not a number in that base");
                }
                _ => return stuck("the number has too many digits"),
            }
        }
        ("alltrue", [list]) => Value::Bool(
            kept(list.items()?, &|item| Ok(*item == Value::Null || !item.truth()?))?.is_empty(),
        ),
        ("anytrue", [list]) => Value::Bool(
            !kept(list.items()?, &|item| Ok(*item != Value::Null && item.truth()?))?.is_empty(),
        ),
        ("max" | "min", [_, ..]) => {
            let numbers = arguments.iter().map(Value::number).collect::<Outcome<Vec<_>>>()?;
            Value::Number(
                numbers
                    .into_iter()
                    .reduce(if name == "max" { f64::max } else { f64::min })
                    .unwrap_or_default(),
            )
        }
        ("abs", [number]) => Value::Number(number.number()?.abs()),
        ("ceil", [number]) => Value::Number(number.number()?.ceil()),
        ("floor", [number]) => Value::Number(number.number()?.floor()),
        ("chunklist", [list, size]) if size.position()? > 0 => Value::list(
            unified(list.items()?)?
                .chunks(size.position()?)
                .map(|chunk| Value::list(chunk.iter().cloned())),
        ),
        ("jsondecode", [text]) => {
            match serde_json::from_str::<serde_json::Value>(&text.known()?.text()?) {
                Ok(json) => (&json).into(),
                Err(_) => text.plain().and_then(|_| invalid("it is not JSON"))?,
            }
        }
        _ => return Ok(None),
    }))
}
