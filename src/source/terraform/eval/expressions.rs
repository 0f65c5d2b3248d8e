//! Expressions and templates.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl::edit::Span;
use hcl::edit::expr::{
    BinaryOp, BinaryOperator as Op, Expression, ForExpr, FuncCall, ObjectKey, Traversal,
    TraversalOperator as Step, UnaryOperator,
};
use hcl::edit::template::{Directive, Element, Strip};
use hcl::edit::{Decorated, Ident};

use super::evaluator::Evaluator;
use super::scope::Scope;
use super::sources::Text;
use super::value::{Fault, Outcome, Reason, Value, invalid, stuck};

impl Evaluator<'_, '_> {
    /// What we cannot tell comes back as an unknown value, so that the rest is still worked out.
    pub(super) fn value(&self, expression: &Expression, scope: &Scope<'_>) -> Outcome {
        let located = |why: &str| {
            let (place, excerpt) =
                (scope.text.place(expression.span()), scope.text.excerpt(expression.span()));
            // A literal in the source may be a secret.
            let bare = Vec::from_iter(excerpt.split('"').step_by(2)).join("\"…\"");
            let words: Vec<_> = bare.split_whitespace().collect();
            let shown = if excerpt.contains("<<") {
                "the template".to_owned()
            } else {
                crate::util::text::shortened(&words.join(" "), 80)
            };
            format!("`{shown}` at {}:{}: {why}", place.file, place.line)
        };
        match self.nested(|| self.unlocated(expression, scope)) {
            Err(Fault::Stuck(why)) => Ok(Value::Unknown(located(&why).into())),
            Err(Fault::Unknown(why)) => Ok(Value::Unknown(why)),
            Err(Fault::Invalid(Reason::Bare(why))) => {
                Err(Fault::Invalid(Reason::Located(located(&why))))
            }
            Err(Fault::Limit(Reason::Bare(why))) => {
                Err(Fault::Limit(Reason::Located(located(&why))))
            }
            other => other,
        }
    }

    fn unlocated(&self, expression: &Expression, scope: &Scope<'_>) -> Outcome {
        let built = match expression {
            Expression::Null(_) => Value::Null,
            Expression::Bool(truth) => Value::Bool(**truth),
            Expression::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
            Expression::String(text) => text.as_str().into(),
            Expression::Array(items) => Value::List(
                items.iter().map(|item| self.value(item, scope)).collect::<Outcome<_>>()?,
            ),
            Expression::Object(members) => {
                let key = |key: &ObjectKey| match key {
                    ObjectKey::Ident(name) => Ok(name.as_str().to_owned()),
                    ObjectKey::Expression(name) => self.value(name, scope)?.plain(),
                };
                Value::Map(Rc::new(
                    members
                        .iter()
                        .map(|(name, member)| Ok((key(name)?, self.value(member.expr(), scope)?)))
                        .collect::<Outcome<_>>()?,
                ))
            }
            Expression::StringTemplate(template) => match template.as_single_element() {
                Some(Element::Interpolation(only)) => return self.value(&only.expr, scope),
                _ => self.rendered(template.iter(), [false; 2], scope)?.into(),
            },
            // The parser unindents directives in its own way, so that is done again from the source.
            Expression::HeredocTemplate(_)
                if let Some(content) = flushed(scope.text.excerpt(expression.span())) =>
            {
                let place = scope.text.place(expression.span());
                self.template(
                    &Text::new(
                        format!("the template at {}:{}, line", place.file, place.line),
                        content,
                    ),
                    scope,
                )?
            }
            Expression::HeredocTemplate(heredoc) => {
                self.rendered(heredoc.template.iter(), [false; 2], scope)?.into()
            }
            Expression::Parenthesis(inner) => return self.value(inner.inner(), scope),
            Expression::Variable(name) => {
                return scope
                    .bound(name)
                    .cloned()
                    .map_or_else(|| stuck("it is not a value by itself"), Ok);
            }
            Expression::Traversal(traversal) => return self.traversal(traversal, scope),
            Expression::Conditional(choice) => {
                return self.value(
                    if self.value(&choice.cond_expr, scope)?.truth()? {
                        &choice.true_expr
                    } else {
                        &choice.false_expr
                    },
                    scope,
                );
            }
            Expression::UnaryOp(operation) => {
                match (*operation.operator, self.value(&operation.expr, scope)?) {
                    (UnaryOperator::Not, operand) => Value::Bool(!operand.truth()?),
                    (UnaryOperator::Neg, operand) => Value::Number(0.0 - operand.number()?),
                }
            }
            Expression::BinaryOp(operation) => self.operation(operation, scope)?,
            Expression::ForExpr(comprehension) => self.comprehension(comprehension, scope)?,
            Expression::FuncCall(call) => self.call(call, scope)?,
        };
        self.weigh(&built, 0).map(|()| built)
    }

    fn operation(
        &self,
        BinaryOp { lhs_expr, operator, rhs_expr, .. }: &BinaryOp,
        scope: &Scope<'_>,
    ) -> Outcome {
        let [left, right] = [lhs_expr, rhs_expr].map(|operand| self.value(operand, scope));
        if let Op::And | Op::Or = **operator {
            // One side decides by itself, whatever the other is.
            let (decides, sides) = (**operator == Op::Or, [left, right].map(|side| side?.truth()));
            if sides.iter().any(|side| side.as_ref().is_ok_and(|&side| side == decides)) {
                let is_failing = sides.iter().any(|side| matches!(side, Err(Fault::Invalid(_))))
                    && self.trying.get() > 0;
                return if is_failing {
                    stuck("whether this fails depends on Terraform's version")
                } else {
                    Ok(Value::Bool(decides))
                };
            }
            return sides
                .into_iter()
                .try_for_each(|side| side.map(drop))
                .map(|()| Value::Bool(!decides));
        }
        let (left, right) = (left?, right?);
        if let Op::Eq | Op::NotEq = **operator {
            return Ok(Value::Bool(left.equals(&right)? == (**operator == Op::Eq)));
        }
        let (a, b) = (left.number()?, right.number()?);
        Ok(match **operator {
            Op::Less => Value::Bool(a < b),
            Op::LessEq => Value::Bool(a <= b),
            Op::Greater => Value::Bool(a > b),
            Op::GreaterEq => Value::Bool(a >= b),
            Op::Plus => Value::Number(a + b),
            Op::Minus => Value::Number(a - b),
            Op::Mul => Value::Number(a * b),
            _ if b == 0.0 => return stuck("it divides by zero"),
            Op::Div => Value::Number(a / b),
            _ => Value::Number(a % b),
        })
    }

    /// Calls `visit` in the scope of each entry of a collection.
    fn each(
        &self,
        names: (Option<&Decorated<Ident>>, &Ident),
        collection: &Expression,
        scope: &Scope<'_>,
        mut visit: impl FnMut(&Scope<'_>) -> Outcome<()>,
    ) -> Outcome<()> {
        self.value(collection, scope)?.entries()?.into_iter().try_for_each(|(key, value)| {
            self.spend(1)?;
            visit(&scope.with(&[
                (names.1.as_str(), value),
                (names.0.map_or("", |name| name.as_str()), key),
            ]))
        })
    }

    fn comprehension(&self, written: &ForExpr, scope: &Scope<'_>) -> Outcome {
        let (mut items, mut groups) = (Vec::new(), BTreeMap::<String, Vec<Value>>::new());
        self.each(
            (written.intro.key_var.as_ref(), &written.intro.value_var),
            &written.intro.collection_expr,
            scope,
            |scope| {
                if written
                    .cond
                    .as_ref()
                    .map_or(Ok(true), |condition| self.value(&condition.expr, scope)?.truth())?
                {
                    let list = match &written.key_expr {
                        Some(key) => groups.entry(self.value(key, scope)?.plain()?).or_default(),
                        None => &mut items,
                    };
                    list.push(self.value(&written.value_expr, scope)?);
                }
                Ok(())
            },
        )?;
        match written.key_expr {
            None => Ok(Value::list(items)),
            Some(_) if written.grouping => {
                Ok(Value::map(groups.into_iter().map(|(key, group)| (key, Value::list(group)))))
            }
            Some(_) if groups.values().any(|group| group.len() > 1) => {
                invalid("two items have the same key")
            }
            Some(_) => Ok(Value::map(
                groups.into_iter().filter_map(|(key, mut group)| Some((key, group.pop()?))),
            )),
        }
    }

    fn traversal(&self, traversal: &Traversal, scope: &Scope<'_>) -> Outcome {
        let steps = &traversal.operators[..];
        let Some(root) = traversal.expr.as_variable().filter(|root| scope.bound(root).is_none())
        else {
            return self.follow(self.value(&traversal.expr, scope)?, steps, scope);
        };
        let length = if root.as_str() == "data" { 2 } else { 1 };
        let names = steps
            .iter()
            .take(length)
            .map(|step| if let Step::GetAttr(name) = &**step { Some(name.as_str()) } else { None });
        match names.collect::<Option<Vec<_>>>().filter(|names| names.len() == length) {
            Some(names) => self.follow(
                self.reference(scope.frame, root, &names.join("."))?,
                &steps[length..],
                scope,
            ),
            None => stuck("it is not a reference"),
        }
    }

    fn follow(
        &self,
        mut value: Value,
        mut steps: &[Decorated<Step>],
        scope: &Scope<'_>,
    ) -> Outcome {
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            value = match &**step {
                Step::GetAttr(name) => self.member(&value, &name.as_str().into())?,
                Step::Index(key) => self.member(&value, &self.value(key, scope)?)?,
                Step::LegacyIndex(position) => {
                    self.member(&value, &Value::Number(**position as f64))?
                }
                Step::AttrSplat(_) | Step::FullSplat(_) => {
                    // The older splat reaches only over the attributes that follow it.
                    let is_reached = |next: &&Decorated<Step>| {
                        matches!(**step, Step::FullSplat(_))
                            || matches!(***next, Step::GetAttr(_) | Step::LegacyIndex(_))
                    };
                    let inner;
                    (inner, steps) = steps.split_at(steps.iter().take_while(is_reached).count());
                    let items = match value.known()? {
                        Value::Null => &[],
                        Value::List(items) | Value::Set(items) => &items[..],
                        single => std::slice::from_ref(single),
                    };
                    Value::List(
                        items
                            .iter()
                            .map(|item| self.nested(|| self.follow(item.clone(), inner, scope)))
                            .collect::<Outcome<_>>()?,
                    )
                }
            };
        }
        Ok(value)
    }

    pub(super) fn member(&self, holder: &Value, key: &Value) -> Outcome {
        let found = match holder.known()? {
            Value::List(items) => items.get(key.position()?),
            Value::Map(members) => members.get(&key.plain()?),
            Value::Resource(id) => return self.attribute(*id, &key.plain()?),
            Value::Module(address) => return self.output(address, &key.plain()?),
            Value::Null
            | Value::Bool(_)
            | Value::Number(_)
            | Value::Text(_)
            | Value::Set(_)
            | Value::Unknown(_) => None,
        };
        found.cloned().map_or_else(|| invalid("there is no such attribute or element"), Ok)
    }

    pub(super) fn template(&self, text: &Text, scope: &Scope<'_>) -> Outcome {
        let template = hcl::edit::parser::parse_template(&text.content)
            .map_err(|error| Fault::Stuck(error.message().to_owned()))?;
        Ok(self.rendered(template.iter(), [false; 2], &Scope { text, ..*scope })?.into())
    }

    /// `strips` says whether the markers before and after the elements strip white space.
    fn rendered<'e>(
        &self,
        elements: impl Iterator<Item = &'e Element>,
        strips: [bool; 2],
        scope: &Scope<'_>,
    ) -> Outcome<String> {
        let edges = |element: &Element| match element {
            Element::Literal(_) => (Strip::None, Strip::None),
            Element::Interpolation(inner) => (inner.strip, inner.strip),
            Element::Directive(directive) => match &**directive {
                Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
                Directive::For(repeat) => (repeat.for_expr.strip, repeat.endfor_expr.strip),
            },
        };
        let (elements, mut text) = (elements.collect::<Vec<_>>(), String::new());
        for (at, element) in elements.iter().enumerate() {
            let piece = match element {
                Element::Literal(literal) => {
                    let strips_start = at
                        .checked_sub(1)
                        .map_or(strips[0], |before| edges(elements[before]).1.strip_end());
                    let strips_end = elements
                        .get(at + 1)
                        .map_or(strips[1], |after| edges(after).0.strip_start());
                    stripped(literal, strips_start, strips_end)
                }
                Element::Interpolation(inner) => {
                    self.interpolated(&self.value(&inner.expr, scope)?)?
                }
                Element::Directive(directive) => {
                    self.nested(|| self.directive(directive, scope))?
                }
            };
            self.spend(piece.len() / 8)?;
            text.push_str(&piece);
        }
        Ok(text)
    }

    fn directive(&self, directive: &Directive, scope: &Scope<'_>) -> Outcome<String> {
        match directive {
            Directive::If(choice) => {
                let (start, middle, end) =
                    (&choice.if_expr, choice.else_expr.as_ref(), choice.endif_expr.strip);
                match (self.value(&start.cond_expr, scope)?.truth()?, middle) {
                    (true, _) => self.rendered(
                        start.template.iter(),
                        [
                            start.strip.strip_end(),
                            middle.map_or(end, |middle| middle.strip).strip_start(),
                        ],
                        scope,
                    ),
                    (false, Some(middle)) => self.rendered(
                        middle.template.iter(),
                        [middle.strip.strip_end(), end.strip_start()],
                        scope,
                    ),
                    (false, None) => Ok(String::new()),
                }
            }
            Directive::For(repeat) => {
                let (start, mut text) = (&repeat.for_expr, String::new());
                self.each(
                    (start.key_var.as_ref(), &start.value_var),
                    &start.collection_expr,
                    scope,
                    |scope| {
                        self.rendered(
                            start.template.iter(),
                            [start.strip.strip_end(), repeat.endfor_expr.strip.strip_start()],
                            scope,
                        )
                        .map(|piece| text.push_str(&piece))
                    },
                )?;
                Ok(text)
            }
        }
    }

    fn call(&self, call: &FuncCall, scope: &Scope<'_>) -> Outcome {
        let name = call.name.name.as_str();
        let namespace: Vec<_> = call.name.namespace.iter().map(|step| step.as_str()).collect();
        if !matches!(
            (&namespace[..], name),
            ([] | ["core"], _) | (["provider", "aws"], "arn_build" | "arn_parse")
        ) {
            return stuck("a provider's function is not run");
        }
        if let "try" | "can" = name {
            self.trying.set(self.trying.get() + 1);
            let first = call
                .args
                .iter()
                .map(|attempt| self.value(attempt, scope))
                .find(|outcome| !matches!(outcome, Err(Fault::Invalid(_))));
            self.trying.set(self.trying.get() - 1);
            return match (name, first) {
                ("can", first) => first
                    .transpose()?
                    .map_or(Ok(false), |value| value.known().map(|_| true))
                    .map(Value::Bool),
                (_, first) => first.unwrap_or_else(|| invalid("no expression succeeded")),
            };
        }
        let mut arguments = call
            .args
            .iter()
            .map(|argument| self.value(argument, scope))
            .collect::<Outcome<Vec<_>>>()?;
        if call.args.expand_final()
            && let Some(last) = arguments.pop()
        {
            arguments.extend_from_slice(last.items()?);
        }
        self.function(name, &arguments, scope)
    }
}

/// Terraform reads a template line by line, so a strip marker reaches only to the end of a line.
fn stripped(mut literal: &str, start: bool, end: bool) -> String {
    if start {
        let first = literal.split_inclusive('\n').next().unwrap_or_default();
        literal = &literal[first.len() - first.trim_start().len()..];
    }
    if end {
        let last = literal.split_inclusive('\n').next_back().unwrap_or_default();
        literal = &literal[..literal.len() - (last.len() - last.trim_end().len())];
    }
    literal.to_owned()
}

/// The text of a `<<-` heredoc with directives or strip markers, unindented as Terraform does it: a
/// line whose break was stripped is part of the one before.
fn flushed(heredoc: &str) -> Option<String> {
    let lines: Vec<_> = heredoc
        .strip_prefix("<<-")
        .filter(|rest| rest.contains("%{") || rest.contains("~}"))?
        .split_inclusive('\n')
        .collect();
    let inner = 1..lines.len().checked_sub(1)?;
    let indent = |at: usize| {
        let starts_line = !lines[at - 1].trim_end().ends_with("~}") && !lines[at].trim().is_empty();
        starts_line.then(|| lines[at].len() - lines[at].trim_start_matches([' ', '\t']).len())
    };
    let least = inner.clone().filter_map(indent).min().unwrap_or(0);
    Some(inner.map(|at| &lines[at][indent(at).map_or(0, |_| least)..]).collect())
}
