//! What references lead to: variables, locals, module calls and their outputs.

use std::rc::Rc;

use hcl::edit::expr::{Expression, ObjectKey};
use hcl::edit::structure::Block;

use super::collections::unified;
use super::evaluator::Evaluator;
use super::matching;
use super::scope::{Frame, Scope};
use super::sources::Trouble;
use super::value::{Fault, Outcome, Value, invalid, stuck};
use crate::source::terraform::plan::{steps, without_index};

/// `module.a["k"]` for the call `module.a` and the key `k`.
fn indexed(address: &str, key: &Value) -> Outcome<String> {
    Ok(format!("{address}[{}]", key.to_json(&str::to_owned)?))
}

pub fn key_of(index: &str) -> Value {
    (&serde_json::from_str::<serde_json::Value>(index).unwrap_or_default()).into()
}

impl Evaluator<'_, '_> {
    /// The module instance at an address, once its files are seen to match the plan.
    pub(super) fn frame(&self, address: &str) -> Result<Frame, Trouble> {
        let path = steps(address);
        let calls: Vec<_> =
            path.iter().skip(1).step_by(2).map(|call| without_index(call)).collect();
        let module = self.sources.module(&calls)?;
        let mut matched = self.matched.borrow_mut();
        let difference = matched
            .entry(calls.join("."))
            .or_insert_with(|| matching::difference(&module, &self.configuration.blocks(address)));
        difference.clone().map_or(Ok(Frame { address: address.into(), module }), |difference| {
            Err(Trouble::Mismatch(difference))
        })
    }

    pub(super) fn usable_frame(&self, address: &str) -> Outcome<Frame> {
        self.frame(address).map_err(|trouble| Fault::Stuck(trouble.to_string()))
    }

    pub(super) fn reference(&self, frame: &Frame, root: &str, name: &str) -> Outcome {
        let local = format!("{root}.{name}");
        let address = if frame.address.is_empty() {
            local.clone()
        } else {
            format!("{}.{local}", frame.address)
        };
        let written =
            || frame.module.blocks.get(&local).map_or_else(|| stuck("it is not declared"), Ok);
        self.remembered(&address, || match (root, name) {
            ("local", _) => frame.module.locals.get(name).map_or_else(
                || stuck("it is not declared"),
                |(expression, text)| self.value(expression, &Scope::new(frame, text)),
            ),
            ("var", _) => self.variable(frame, name),
            ("path", "module") if !frame.module.folder.as_os_str().is_empty() => {
                Ok(frame.module.folder.display().to_string().into())
            }
            ("path", "module" | "root") => Ok(".".into()),
            ("path", "cwd") => Ok(self.sources.absolute(".")?.into()),
            ("terraform" | "tofu", "workspace") => Ok(self.workspace()),
            ("path" | "terraform" | "tofu" | "self" | "ephemeral" | "each" | "count", _) => {
                stuck("the plan does not hold it")
            }
            ("module", _) => {
                let (block, text) = written()?;
                let instance = |key: &Value| Ok(Value::Module(indexed(&address, key)?.into()));
                let [count, for_each] = ["count", "for_each"].map(|name| {
                    block
                        .body
                        .get_attribute(name)
                        .map(|given| self.value(&given.value, &Scope::new(frame, text)))
                });
                match (count, for_each) {
                    (Some(count), _) => (0..count?.position()?)
                        .map(|at| self.spend(8).and_then(|()| instance(&Value::Number(at as f64))))
                        .collect::<Outcome<_>>()
                        .map(Value::List),
                    (_, Some(each)) => each?
                        .entries()?
                        .iter()
                        .map(|(key, _)| Ok((key.plain()?, instance(key)?)))
                        .collect::<Outcome<Vec<_>>>()
                        .map(Value::map),
                    _ => Ok(Value::Module(address.as_str().into())),
                }
            }
            _ => self.instances(frame, &local, &written()?.0),
        })
    }

    pub(super) fn output(&self, module: &str, name: &str) -> Outcome {
        self.remembered(&format!("{module}.output.{name}"), || {
            let frame = self.usable_frame(module)?;
            let Some((block, text)) = frame.module.blocks.get(&format!("output.{name}")) else {
                return invalid("the module has no such output");
            };
            self.note_sensitivity(block);
            block.body.get_attribute("value").map_or(Ok(Value::Null), |value| {
                self.value(&value.value, &Scope::new(&frame, text))
            })
        })
    }

    fn note_sensitivity(&self, block: &Block) {
        self.is_sensitive.set(
            self.is_sensitive.get()
                || block
                    .body
                    .get_attribute("sensitive")
                    .is_some_and(|mark| mark.value.as_bool() != Some(false)),
        );
    }

    /// What `count` and `each` are inside the instance of a block that has this key.
    pub(super) fn repetition(
        &self,
        block: &Block,
        address: &str,
        key: Option<Value>,
        scope: &Scope<'_>,
    ) -> Outcome<Vec<(&'static str, Value)>> {
        let Some(key) = key else { return Ok(Vec::new()) };
        let Some(for_each) = block.body.get_attribute("for_each") else {
            return Ok(vec![("count", Value::map([("index".to_owned(), key)]))]);
        };
        let value = match self
            .remembered(&format!("{}/{address}/for_each", scope.frame.address), || {
                self.value(&for_each.value, scope)
            })? {
            Value::Set(_) | Value::List(_) => key.clone(),
            unknown @ Value::Unknown(_) => unknown,
            map => self.member(&map, &key)?,
        };
        Ok(vec![("each", Value::map([("key".to_owned(), key), ("value".to_owned(), value)]))])
    }

    fn variable(&self, frame: &Frame, name: &str) -> Outcome {
        let Some((block, text)) = frame.module.blocks.get(&format!("var.{name}")) else {
            return stuck("it is not declared");
        };
        self.note_sensitivity(block);
        let given = match &steps(&frame.address)[..] {
            [outer @ .., _, call] => {
                let caller = self.usable_frame(&outer.join("."))?;
                let address = format!("module.{}", without_index(call));
                let Some((written, text)) = caller.module.blocks.get(&address) else {
                    return stuck("the call is not declared");
                };
                let scope = Scope::new(&caller, text);
                let key =
                    call.split_once('[').and_then(|(_, index)| index.strip_suffix(']')).map(key_of);
                let argument = written.body.get_attribute(name).map(|argument| {
                    self.value(
                        &argument.value,
                        &scope.with(&self.repetition(written, &address, key, &scope)?),
                    )
                });
                argument.transpose()?
            }
            // An ephemeral variable is not in the plan, and its default may not be what was given.
            _ => Some(self.configuration.variable(name).map_or_else(
                || stuck("the plan does not hold it"),
                |value| Ok(key_of(value.text())),
            )?),
        };
        let scope = Scope::new(frame, text);
        let is_nullable = block
            .body
            .get_attribute("nullable")
            .is_none_or(|nullable| nullable.value.as_bool() != Some(false));
        let value = match (
            given.filter(|given| is_nullable || *given != Value::Null),
            block.body.get_attribute("default"),
        ) {
            (Some(given), _) => given,
            (None, Some(default)) => self.value(&default.value, &scope)?,
            (None, None) => return stuck("it has no value"),
        };
        match block
            .body
            .get_attribute("type")
            .map_or(Ok(value.clone()), |declared| self.converted(value, &declared.value, &scope))
        {
            // The plan was made, so Terraform did convert it.
            Err(fault @ Fault::Invalid(_)) => stuck(&fault.into_reason()),
            other => other,
        }
    }

    /// Converts a value to a variable's type, and fills in its optional attributes.
    fn converted(&self, value: Value, declared: &Expression, scope: &Scope<'_>) -> Outcome {
        let (name, arguments) = match declared {
            _ if matches!(value, Value::Null | Value::Unknown(_)) => return Ok(value),
            Expression::Variable(name) => (name.as_str(), Vec::new()),
            Expression::FuncCall(call) => (call.name.name.as_str(), call.args.iter().collect()),
            _ => return stuck("its type is not covered"),
        };
        let inner = |value: &Value, declared: &Expression| {
            self.nested(|| self.converted(value.clone(), declared, scope))
        };
        let each = |items: &[Value], declared: &Expression| {
            unified(&items.iter().map(|item| inner(item, declared)).collect::<Outcome<Vec<_>>>()?)
        };
        match (name, &arguments[..]) {
            ("string", _) => value.text().map(Value::from),
            ("number", _) => value.number().map(Value::Number),
            ("bool", _) => value.truth().map(Value::Bool),
            ("list", [declared]) => each(value.items()?, declared).map(Value::list),
            ("set", [declared]) => Value::set(each(value.items()?, declared)?),
            ("map", [declared]) => Ok(Value::map(
                value
                    .members()?
                    .keys()
                    .cloned()
                    .zip(each(&Vec::from_iter(value.members()?.values().cloned()), declared)?),
            )),
            ("tuple", [Expression::Array(types)]) => value
                .items()?
                .iter()
                .zip(types)
                .map(|(item, declared)| inner(item, declared))
                .collect::<Outcome<_>>()
                .map(Value::List),
            ("optional", [declared, ..]) => inner(&value, declared),
            ("object", [Expression::Object(types)]) => {
                let attributes = types.iter().map(|(key, declared)| {
                    let name = if let ObjectKey::Ident(name) = key {
                        name.as_str().to_owned()
                    } else {
                        key.as_expr().and_then(Expression::as_str).unwrap_or_default().to_owned()
                    };
                    let given = if let Value::Map(members) = &value {
                        members.get(&name).cloned().unwrap_or(Value::Null)
                    } else {
                        self.member(&value, &name.as_str().into())?
                    };
                    let default = declared
                        .expr()
                        .as_func_call()
                        .filter(|call| {
                            call.name.name.as_str() == "optional" && given == Value::Null
                        })
                        .and_then(|call| call.args.get(1));
                    Ok((
                        name,
                        inner(
                            &default.map_or(Ok(given), |default| self.value(default, scope))?,
                            declared.expr(),
                        )?,
                    ))
                });
                Ok(Value::Map(Rc::new(attributes.collect::<Outcome<_>>()?)))
            }
            _ => Ok(value),
        }
    }
}
