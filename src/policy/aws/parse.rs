//! The policy grammar: JSON text to a [`Policy`], or an error with its place and the way out.

use std::borrow::Cow;

use super::condition::{Condition, Operator};
use super::document::{Effect, Element, Ignored, Policy, Statement};
use super::key::Key;
use super::kind::Kind;
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::principal::Principal;
use super::reordered::is_reordered;
use super::sorted::sorted;
use super::template::Syntax;
use crate::util::json::{Branch, JsonText, Node, Outline, TextError};

type Result<T> = std::result::Result<T, TextError>;

pub(super) const DOCUMENT_ELEMENTS: [&str; 3] = ["Version", "Id", "Statement"];
pub(super) const STATEMENT_ELEMENTS: [&str; 9] = [
    "Sid",
    "Effect",
    "Principal",
    "NotPrincipal",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Condition",
];
const PRINCIPAL_TYPES: [&str; 4] = ["AWS", "Service", "Federated", "CanonicalUser"];

impl Policy {
    /// `kind`, where it is known, decides which elements a statement must have.
    pub fn parse(text: &str, kind: Option<Kind>) -> Result<Self> {
        Self::of_root(Outline::default().read(Node::parse(text)?), text, kind, None)
    }

    /// Like [`Self::parse`], and quicker for a text that has been checked as JSON.
    pub fn parse_json(text: &JsonText, kind: Option<Kind>) -> Result<Self> {
        Self::of_root(Outline::default().read(text.root()?), text, kind, None)
    }

    /// Like [`Self::parse_json`]. Also gives `true` if a `later` version is proved to have the same
    /// statements, perhaps in another order.
    pub fn parse_before(
        text: &JsonText,
        later: &JsonText,
        kind: Option<Kind>,
    ) -> Result<(Self, bool)> {
        let mut outline = Outline::default();
        let root = outline.read(text.root()?);
        Ok((Self::of_root(root, text, kind, None)?, is_reordered(root, later)))
    }

    /// Like [`Self::parse_json`], and quicker where statements are written as in an earlier version.
    pub fn parse_after(earlier: Version<'_>, text: &JsonText, kind: Option<Kind>) -> Result<Self> {
        Self::of_root(Outline::default().read(text.root()?), text, kind, Some(earlier))
    }

    fn of_root(
        root: Branch<'_>,
        text: &str,
        kind: Option<Kind>,
        earlier: Option<Version<'_>>,
    ) -> Result<Self> {
        let mut reader = Reader { text, kind, has_variables: false };
        let [version, id, statements] = reader.elements(root, "a policy", DOCUMENT_ELEMENTS)?;
        reader.label(id)?;
        if let Some(version) = version {
            reader.has_variables = match version.string().as_deref() {
                Some("2012-10-17") => true,
                Some("2008-10-17") => false,
                _ => return reader.fail(version, "unknown Version\nhint: write \"2012-10-17\""),
            };
        }
        // aws_iam_policy_document gives only a Version for a document with no statements.
        if statements.is_none() && version.is_none() {
            return reader.fail(root, "the policy has no \"Statement\"\nhint: add a list of them");
        }
        let nodes = statements.into_iter().flat_map(Branch::one_or_many);
        let mut policy = Self {
            statements: Vec::with_capacity(nodes.clone().count()),
            ignored: Vec::new(),
            has_variables: reader.has_variables,
        };
        let earlier = earlier.filter(|own| own.policy.has_variables == policy.has_variables);
        for node in nodes {
            if let Some(known) = earlier.and_then(|own| own.statement_written_as(node.text())) {
                let start = node.offset_in(text);
                policy
                    .statements
                    .push(Statement { span: start..start + node.text().len(), ..known.clone() });
                continue;
            }
            match reader.statement(node)? {
                Read::Statement(statement) => policy.statements.push(statement),
                Read::Ignored(ignored) => policy.ignored.push(ignored),
            }
        }
        Ok(policy)
    }
}

/// A policy, and the text that it was parsed from as the same kind.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub policy: &'a Policy,
    pub text: &'a str,
}

impl<'a> Version<'a> {
    /// A search through more statements than this takes longer than to parse one.
    const MAX_SEARCHED: usize = 200;

    fn statement_written_as(self, text: &str) -> Option<&'a Statement> {
        let mut statements = self.policy.statements.iter().take(Self::MAX_SEARCHED);
        statements.find(|own| {
            own.span.len() == text.len() && self.text.get(own.span.clone()) == Some(text)
        })
    }
}

enum Read {
    Statement(Statement),
    Ignored(Ignored),
}

struct Reader<'a> {
    text: &'a str,
    kind: Option<Kind>,
    has_variables: bool,
}

impl<'a> Reader<'a> {
    fn fail<T>(&self, node: Branch<'a>, message: impl Into<String>) -> Result<T> {
        Err(TextError::at(self.text, node.offset_in(self.text), message))
    }

    fn ensure_object(&self, node: Branch<'a>, what: &str) -> Result<()> {
        if node.is_object() {
            return Ok(());
        }
        self.fail(node, format!("{what} must be an object\nhint: write it as {{ … }}"))
    }

    fn ensure_distinct_keys(&self, object: Branch<'a>) -> Result<()> {
        let mut keys = object.members().map(|(key, _)| key);
        if keys.clone().nth(1).is_none() {
            return Ok(());
        }
        let mut seen = foldhash::HashSet::default();
        let Some(twice) = keys.find(|key| !seen.insert(key.name())) else { return Ok(()) };
        let advice = "merge the two, since other tools silently drop one";
        self.fail(twice, format!("{:?} appears twice\nhint: {advice}", twice.name()))
    }

    /// Each key of an object that may have any keys, with its value.
    fn members(
        &self,
        node: Branch<'a>,
        what: &str,
    ) -> Result<impl Iterator<Item = (Branch<'a>, Branch<'a>)> + use<'a>> {
        self.ensure_object(node, what)?;
        self.ensure_distinct_keys(node)?;
        Ok(node.members())
    }

    /// The values of the members called `names`, in that order. Any other member is an error.
    fn elements<const N: usize>(
        &self,
        node: Branch<'a>,
        what: &str,
        names: [&str; N],
    ) -> Result<[Option<Branch<'a>>; N]> {
        self.ensure_object(node, what)?;
        let mut values = [None; N];
        for (key, value) in node.members() {
            let name = key.name();
            match names.iter().position(|known| *known == name) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                _ => {
                    self.ensure_distinct_keys(node)?;
                    let advice = crate::util::text::suggest(&name, &names);
                    return self
                        .fail(key, format!("{name:?} does not belong in {what}\nhint: {advice}"));
                }
            }
        }
        Ok(values)
    }

    fn statement(&self, node: Branch<'a>) -> Result<Read> {
        let [
            sid,
            effect,
            principal,
            not_principal,
            action,
            not_action,
            resource,
            not_resource,
            condition,
        ] = self.elements(node, "a statement", STATEMENT_ELEMENTS)?;
        self.label(sid)?;
        let effect = match effect.map(|effect| (effect, effect.string())) {
            Some((_, Some(word))) if word == "Allow" => Effect::Allow,
            Some((_, Some(word))) if word == "Deny" => Effect::Deny,
            Some((effect, _)) => {
                return self.fail(effect, "unknown Effect\nhint: write \"Allow\" or \"Deny\"");
            }
            None => {
                return self.fail(
                    node,
                    "the statement has no \"Effect\"\nhint: add \"Allow\" or \"Deny\"",
                );
            }
        };
        let mut statement = Statement::new(effect, Vec::new());
        let start = node.offset_in(self.text);
        statement.span = start..start + node.text().len();
        statement.principal =
            self.element("Principal", principal, not_principal, |node| self.principals(node))?;
        let action = self.element("Action", action, not_action, |node| {
            self.strings(node, "Action", |text| Matcher::Like(Pattern::action(text)))
        })?;
        statement.resource = self.element("Resource", resource, not_resource, |node| {
            let variables = &mut statement.variables;
            let read = |text: &str| {
                Matcher::text(text, Syntax::Arn, self.has_variables.then_some(variables))
            };
            self.strings(node, "Resource", read).map(sorted)
        })?;
        if let Some(condition) = condition {
            statement.conditions = self.conditions(condition, &mut statement.variables)?;
        }
        let ignored = |lacks| Ok(Read::Ignored(Ignored { lacks, span: statement.span.clone() }));
        match self.kind.and_then(Kind::service) {
            Some("kms") if action.is_none() => return ignored("Action"),
            Some("kms") if statement.resource.is_none() => return ignored("Resource"),
            Some("sqs") if statement.principal.is_none() => return ignored("Principal"),
            _ => {}
        }
        let Some(action) = action else {
            return self
                .fail(node, "the statement has no \"Action\"\nhint: add one, or \"NotAction\"");
        };
        statement.action = action;
        self.require_elements(node, &statement)?;
        Ok(Read::Statement(statement.sealed()))
    }

    fn require_elements(&self, node: Branch<'a>, statement: &Statement) -> Result<()> {
        let missing = match self.kind {
            Some(kind) if kind.grants_to_principals() && statement.principal.is_none() => {
                "Principal"
            }
            Some(Kind::Identity) if statement.resource.is_none() => "Resource",
            _ => return Ok(()),
        };
        let kind = self.kind.map_or("", Kind::name);
        self.fail(
            node,
            format!(
                "the statement has no \"{missing}\", which {kind} policies need\nhint: add one"
            ),
        )
    }

    fn element<T>(
        &self,
        name: &str,
        plain: Option<Branch<'a>>,
        negated: Option<Branch<'a>>,
        read: impl FnOnce(Branch<'a>) -> Result<Vec<T>>,
    ) -> Result<Option<Element<T>>> {
        if let (Some(_), Some(second)) = (plain, negated) {
            let message =
                format!("\"{name}\" and \"Not{name}\" exclude each other\nhint: keep one of them");
            return self.fail(second, message);
        }
        let Some(node) = plain.or(negated) else { return Ok(None) };
        let entries = read(node)?;
        if entries.is_empty() {
            return self.fail(
                node,
                format!("the {name} list is empty\nhint: add an entry or remove the statement"),
            );
        }
        Ok(Some(Element { negated: negated.is_some(), entries }))
    }

    fn strings<T>(
        &self,
        node: Branch<'a>,
        name: &str,
        mut read: impl FnMut(&str) -> T,
    ) -> Result<Vec<T>> {
        let items = node.one_or_many();
        let mut entries = Vec::with_capacity(items.clone().count());
        for item in items {
            let Some(text) = item.string() else {
                return self.fail(
                    item,
                    format!("{name} takes a string or a list of strings\nhint: put this in quotes"),
                );
            };
            entries.push(read(&text));
        }
        Ok(entries)
    }

    fn principals(&self, node: Branch<'a>) -> Result<Vec<Principal>> {
        if node.string().as_deref() == Some("*") || is_only_star(node) {
            return Ok(vec![Principal::Anyone]);
        }
        if !node.is_object() {
            return self.fail(
                node,
                "a principal needs its type\nhint: write \"*\" or {\"AWS\": …} or {\"Service\": …}",
            );
        }
        let readers: [fn(&str) -> Principal; 4] = [
            Principal::aws,
            |name| Principal::Service(name.to_owned()),
            |name| Principal::Federated(name.to_owned()),
            |id| Principal::CanonicalUser(id.to_owned()),
        ];
        let mut principals = Vec::new();
        for (list, read) in
            self.elements(node, "a principal", PRINCIPAL_TYPES)?.into_iter().zip(readers)
        {
            for item in list.into_iter().flat_map(Branch::one_or_many) {
                let text = self.scalar(item)?;
                let principal = read(&text);
                if text.contains('*')
                    && principal != Principal::Anyone
                    && !principal.is_any_provider()
                {
                    let advice =
                        "name it in full, or use \"*\" with a condition on aws:PrincipalArn";
                    return self
                        .fail(item, format!("a principal takes no wildcard\nhint: {advice}"));
                }
                principals.push(principal);
            }
        }
        Ok(sorted(principals))
    }

    fn scalar(&self, node: Branch<'a>) -> Result<Cow<'a, str>> {
        node.scalar().map_or_else(
            || self.fail(node, "expected a string here\nhint: put the value in quotes"),
            Ok,
        )
    }

    /// An `Id` or `Sid` means nothing, but `fmt` must be able to keep it.
    fn label(&self, node: Option<Branch<'a>>) -> Result<()> {
        node.filter(|node| !node.is_null()).map_or(Ok(()), |node| self.scalar(node).map(drop))
    }

    fn conditions(&self, node: Branch<'a>, variables: &mut Vec<Key>) -> Result<Vec<Condition>> {
        let mut conditions = Vec::new();
        for (written, block) in self.members(node, "\"Condition\"")? {
            let name = written.name();
            let operator = Operator::parse(&name);
            if let Some(meant) = operator.meant() {
                let message = format!("unknown operator {name:?}\nhint: did you mean {meant:?}?");
                return self.fail(written, message);
            }
            for (key, value) in self.members(block, "what follows an operator")? {
                let texts = value.one_or_many().map(|item| self.scalar(item));
                let texts = texts.collect::<Result<Vec<_>>>()?;
                let key = Key::new(&key.name());
                let test = operator.test(&key, &texts, self.has_variables.then_some(variables));
                conditions.push(Condition { key, test });
            }
        }
        Ok(conditions)
    }
}

/// Recognises `{"*": "*"}`, which S3 stores as `"*"`.
fn is_only_star(principal: Branch<'_>) -> bool {
    let mut members = principal.members();
    let (Some((key, value)), None) = (members.next(), members.next()) else { return false };
    key.name() == "*" && value.one_or_many().map(|item| item.text()).eq(["\"*\""])
}
