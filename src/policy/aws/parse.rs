//! The policy grammar: JSON text to a [`Policy`], or an error with its place and the way out.

use std::borrow::Cow;

use super::condition::{Condition, Operator};
use super::document::{Effect, Element, Ignored, Policy, Statement};
use super::key::Key;
use super::kind::Kind;
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::principal::Principal;
use super::sorted::sorted;
use super::template::Syntax;
use crate::util::json::{Member, Node, TextError};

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
        let mut reader = Reader { text, kind, has_variables: false };
        let root = Node::parse(text)?;
        let [version, id, statements] = reader.elements(root, "a policy", DOCUMENT_ELEMENTS)?;
        reader.label(id)?;
        if let Some(version) = version {
            reader.has_variables = match version.string().as_deref() {
                Some("2012-10-17") => true,
                Some("2008-10-17") => false,
                _ => return reader.fail(version, "unknown Version\nhint: write \"2012-10-17\""),
            };
        }
        let nodes = match statements {
            Some(statements) => statements.one_or_many(),
            // This is what aws_iam_policy_document gives for a document with no statements.
            None if version.is_some() => Vec::new(),
            None => {
                return reader
                    .fail(root, "the policy has no \"Statement\"\nhint: add a list of them");
            }
        };
        let mut policy = Self { statements: Vec::with_capacity(nodes.len()), ignored: Vec::new() };
        for node in nodes {
            match reader.statement(node)? {
                Read::Statement(statement) => policy.statements.push(statement),
                Read::Ignored(ignored) => policy.ignored.push(ignored),
            }
        }
        Ok(policy)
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
    fn fail<T>(&self, node: Node<'a>, message: impl Into<String>) -> Result<T> {
        Err(TextError::at(self.text, node.offset_in(self.text), message))
    }

    fn members(&self, node: Node<'a>, what: &str) -> Result<Vec<Member<'a>>> {
        let Some(members) = node.members() else {
            return self.fail(node, format!("{what} must be an object\nhint: write it as {{ … }}"));
        };
        let mut seen = foldhash::HashSet::default();
        let repeats = |(index, member): &(usize, &Member<'a>)| match members.len() {
            ..16 => members[..*index].iter().any(|earlier| earlier.key == member.key),
            _ => !seen.insert(member.key.clone()),
        };
        if let Some((_, twice)) = members.iter().enumerate().find(repeats) {
            let advice = "merge the two, since other tools silently drop one";
            return self
                .fail(twice.key_node, format!("{:?} appears twice\nhint: {advice}", twice.key));
        }
        Ok(members)
    }

    /// The values of the members called `names`, in that order. Any other member is an error.
    fn elements<const N: usize>(
        &self,
        node: Node<'a>,
        what: &str,
        names: [&str; N],
    ) -> Result<[Option<Node<'a>>; N]> {
        let mut values = [None; N];
        for Member { key, key_node, value } in self.members(node, what)? {
            let Some(index) = names.iter().position(|name| *name == key) else {
                let advice = crate::util::text::suggest(&key, &names);
                return self
                    .fail(key_node, format!("{key:?} does not belong in {what}\nhint: {advice}"));
            };
            values[index] = Some(value);
        }
        Ok(values)
    }

    fn statement(&self, node: Node<'a>) -> Result<Read> {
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

    fn require_elements(&self, node: Node<'a>, statement: &Statement) -> Result<()> {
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
        plain: Option<Node<'a>>,
        negated: Option<Node<'a>>,
        read: impl FnOnce(Node<'a>) -> Result<Vec<T>>,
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
        node: Node<'a>,
        name: &str,
        mut read: impl FnMut(&str) -> T,
    ) -> Result<Vec<T>> {
        let items = node.one_or_many();
        let mut entries = Vec::with_capacity(items.len());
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

    fn principals(&self, node: Node<'a>) -> Result<Vec<Principal>> {
        if node.string().as_deref() == Some("*") || node.get("*").is_some_and(is_only_star(node)) {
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
            for item in list.into_iter().flat_map(Node::one_or_many) {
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

    fn scalar(&self, node: Node<'a>) -> Result<Cow<'a, str>> {
        node.scalar().map_or_else(
            || self.fail(node, "expected a string here\nhint: put the value in quotes"),
            Ok,
        )
    }

    /// An `Id` or `Sid` means nothing, but `fmt` must be able to keep it.
    fn label(&self, node: Option<Node<'a>>) -> Result<()> {
        node.filter(|node| !node.is_null()).map_or(Ok(()), |node| self.scalar(node).map(drop))
    }

    fn conditions(&self, node: Node<'a>, variables: &mut Vec<Key>) -> Result<Vec<Condition>> {
        let mut conditions = Vec::new();
        for block in self.members(node, "\"Condition\"")? {
            let operator = Operator::parse(&block.key);
            if let Some(meant) = operator.meant() {
                let message =
                    format!("unknown operator {:?}\nhint: did you mean {meant:?}?", block.key);
                return self.fail(block.key_node, message);
            }
            for Member { key, value, .. } in
                self.members(block.value, "what follows an operator")?
            {
                let texts = value.one_or_many().into_iter().map(|item| self.scalar(item));
                let texts = texts.collect::<Result<Vec<_>>>()?;
                let key = Key::new(&key);
                let test = operator.test(&key, &texts, self.has_variables.then_some(variables));
                conditions.push(Condition { key, test });
            }
        }
        Ok(conditions)
    }
}

/// Recognises `{"*": "*"}`, which S3 stores as `"*"`.
fn is_only_star(principal: Node<'_>) -> impl FnOnce(Node<'_>) -> bool {
    let alone = principal.members().is_some_and(|members| members.len() == 1);
    move |value| alone && value.one_or_many().iter().map(|item| item.text()).eq(["\"*\""])
}
