//! One entry of a list of actions, resources or condition values: the set of values it accepts.

use std::cmp::Ordering;
use std::net::IpAddr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ipnet::IpNet;

use super::family::Family;
use super::key::Key;
use super::ordered::Range;
use super::pattern::{Pattern, fold};
use super::request::Request;
use super::template::{Binding, Syntax};
use super::truth::Truth;
use super::{ordered, template};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Matcher {
    Like(Pattern),
    /// A lower-case pattern that ignores case.
    Folded(Pattern),
    Range(Box<Range>),
    Open(Box<Open>),
}

/// An entry whose set of values the text alone does not fix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Open {
    pub cause: Cause,
    /// What the entry accepts under every reading.
    pub surely: Option<Matcher>,
    /// What the entry accepts under some reading; `None` is anything.
    pub possibly: Option<Matcher>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// If variables have defaults: what the entry is when none of those has a value, and when all do.
    Variables {
        template: Pattern,
        folded: bool,
        when_unset: Option<Matcher>,
        when_set: Option<Matcher>,
    },
    /// `identity` tells equal copies from different entries; `what` is for people.
    Undocumented { identity: String, what: &'static str },
}

/// How the request's value must stand to the policy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    pub order: Ordering,
    pub or_equal: bool,
}

impl Relation {
    /// The points that stand so to `point`.
    fn around(self, point: Range) -> Range {
        let gap = if self.or_equal { 0 } else { 1 };
        match self.order {
            Ordering::Less => Range { low: 0, high: point.high - gap, ..point },
            Ordering::Greater => Range { low: point.low + gap, high: u128::MAX, ..point },
            Ordering::Equal => point,
        }
    }
}

impl Matcher {
    pub fn exactly(text: &str) -> Self {
        Self::Like(Pattern::literal(text))
    }

    pub(super) fn text(text: &str, syntax: Syntax, variables: Option<&mut Vec<Key>>) -> Self {
        Self::of_template(template::parse(text, syntax, variables), syntax == Syntax::IgnoreCase)
    }

    /// A value of an ARN operator on `key`. Those compare six parts, so AWS documents no outcome
    /// for a value that can be no ARN.
    pub(super) fn arn(text: &str, key: &Key, variables: Option<&mut Vec<Key>>) -> Self {
        let pattern = template::parse(text, Syntax::Arn, variables);
        let start = pattern.prefix();
        let may_be_arn =
            start.starts_with(b"arn:") || (!pattern.is_literal() && b"arn:".starts_with(start));
        // An organization's id starts with `o-`, so other text matches it under no reading.
        let never_matches = key.id().ends_with("orgid") && !start.starts_with(b"o-");
        if may_be_arn || never_matches {
            return Self::of_template(pattern, false);
        }
        undocumented(
            text,
            "an ARN operator on a value that is no ARN",
            None,
            Some(Self::Like(pattern.widened())),
        )
    }

    fn of_template(template: Pattern, folded: bool) -> Self {
        if !template.has_variables() {
            return Self::of_pattern(template, folded);
        }
        let possibly = Some(Self::of_pattern(template.widened(), folded));
        let forms = if template.variables().any(|variable| variable.default.is_some()) {
            [template.by_default(), Some(template.without_defaults())]
        } else {
            [None, None]
        };
        let [when_unset, when_set] = forms.map(|form| Some(Self::of_template(form?, folded)));
        let cause = Cause::Variables { template, folded, when_unset, when_set };
        Self::Open(Box::new(Open { cause, surely: None, possibly }))
    }

    /// The service of an action entry, unless a wildcard lets it reach several.
    pub fn service(&self) -> Option<&[u8]> {
        self.pattern()?.service()
    }

    pub fn of_pattern(pattern: Pattern, folded: bool) -> Self {
        if folded { Self::Folded(pattern) } else { Self::Like(pattern) }
    }

    pub(super) fn boolean(text: &str) -> Self {
        match text {
            "true" | "false" => Self::exactly(text),
            _ => {
                let lower = text.to_ascii_lowercase();
                let meant = matches!(&*lower, "true" | "false").then(|| Self::exactly(&lower));
                undocumented(text, "a Bool value other than \"true\" or \"false\"", None, meant)
            }
        }
    }

    pub(super) fn binary(text: &str) -> Self {
        match BASE64_STANDARD.decode(text) {
            Ok(_) => Self::exactly(text),
            Err(_) => undocumented(text, "a Binary value that is not base64", None, None),
        }
    }

    pub(super) fn ordered(text: &str, family: Family, relation: Relation) -> Self {
        let value =
            if family == Family::Date { ordered::date(text) } else { ordered::number(text) };
        let identity = format!("{text} {} {}", relation.order as i8, relation.or_equal);
        match value {
            Some(point) if point.low == point.high && point.low % 10 == 0 => {
                relation.around(point).into()
            }
            Some(span) if span.low < span.high => {
                let inverted = Range { low: span.high, high: span.low, ..span };
                let surely = Some(relation.around(inverted)).filter(|sure| sure.low <= sure.high);
                let possibly = Some(relation.around(span).into());
                undocumented(
                    &identity,
                    "a date with no time or zone",
                    surely.map(Self::from),
                    possibly,
                )
            }
            _ => undocumented(&identity, "a value that is not a plain number or date", None, None),
        }
    }

    pub(super) fn ip(text: &str) -> Self {
        let doubt = |what, address, network: Option<IpNet>| {
            let possibly = network.map(|network| ordered::network(network).into());
            undocumented(text, what, Some(ordered::address(address).into()), possibly)
        };
        match (text.parse::<IpNet>(), text.parse::<IpAddr>()) {
            (Ok(network), _) if network.trunc() == network => ordered::network(network).into(),
            (Ok(network), _) => doubt("a CIDR with host bits set", network.addr(), Some(network)),
            (_, Ok(address)) if address.is_ipv4() => ordered::address(address).into(),
            (_, Ok(address)) => doubt(
                "an IPv6 address with no prefix length",
                address,
                IpNet::new(address, 32).ok(),
            ),
            _ => undocumented(text, "a value that is not an IP address", None, None),
        }
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Like(pattern) | Self::Folded(pattern) => Some(pattern),
            Self::Range(_) | Self::Open(_) => None,
        }
    }

    /// Whether a pattern accepts `text`. `work` grows by the bytes looked at.
    pub fn accepts_text(&self, text: &str, work: &mut u64) -> bool {
        match self {
            Self::Like(pattern) => pattern.covers(text.as_bytes(), work),
            Self::Folded(pattern) => {
                *work += text.len() as u64;
                pattern.covers(fold(text).as_bytes(), work)
            }
            Self::Range(_) | Self::Open(_) => false,
        }
    }

    /// Whether the entry accepts one value of a request.
    pub(super) fn accepts(&self, value: &str, family: Family, request: &Request) -> Truth {
        match self {
            Self::Like(_) | Self::Folded(_) => self.accepts_text(value, &mut 0).into(),
            Self::Range(range) => match family.point(value) {
                Some(point) => range.contains(&point).into(),
                None => Truth::Maybe,
            },
            Self::Open(open) => open.accepts(value, family, request),
        }
    }

    /// Whether the entry is proved to accept all that `other` does.
    pub fn includes(&self, other: &Self, work: &mut u64) -> bool {
        match (self.template(), other.template()) {
            (Some((outer, outer_folded)), Some((inner, inner_folded))) => {
                (outer_folded || !inner_folded) && outer.covers(inner.bytes(), work)
            }
            _ => self == other,
        }
    }

    /// The pattern, variables and all, and whether it ignores case.
    pub fn template(&self) -> Option<(&Pattern, bool)> {
        match self {
            Self::Like(pattern) => Some((pattern, false)),
            Self::Folded(pattern) => Some((pattern, true)),
            Self::Range(_) => None,
            Self::Open(open) => match &open.cause {
                Cause::Variables { template, folded, .. } => Some((template, *folded)),
                Cause::Undocumented { .. } => None,
            },
        }
    }

    /// The entry with its variables filled in; `None` if one has no value.
    pub fn bind<'v>(&self, value_of: impl Fn(&str) -> Option<&'v str>) -> Option<Self> {
        let (template, folded) = self.template()?;
        match template.bind(folded, value_of) {
            Binding::Pattern(pattern) | Binding::Doubtful(pattern) => {
                Some(Self::of_pattern(pattern, folded))
            }
            Binding::Unset => None,
        }
    }
}

impl From<Range> for Matcher {
    fn from(range: Range) -> Self {
        Self::Range(Box::new(range))
    }
}

impl Open {
    fn accepts(&self, value: &str, family: Family, request: &Request) -> Truth {
        let accepts = |matcher: &Matcher| matcher.accepts(value, family, request);
        let surely = self.surely.as_ref().map_or(Truth::No, accepts);
        let possibly = self.possibly.as_ref().map_or(Truth::Yes, accepts).min(Truth::Maybe);
        let Cause::Variables { template, folded, .. } = &self.cause else {
            return surely.max(possibly);
        };
        if template.variables().any(|variable| request.values(variable.key).len() > 1) {
            return possibly;
        }
        match template.bind(*folded, |key| request.values(key).first().map(String::as_str)) {
            Binding::Unset => Truth::No,
            Binding::Pattern(pattern) => accepts(&Matcher::of_pattern(pattern, *folded)),
            Binding::Doubtful(pattern) => {
                accepts(&Matcher::of_pattern(pattern, *folded)).max(possibly)
            }
        }
    }
}

fn undocumented(
    identity: &str,
    what: &'static str,
    surely: Option<Matcher>,
    possibly: Option<Matcher>,
) -> Matcher {
    let cause = Cause::Undocumented { identity: identity.to_owned(), what };
    Matcher::Open(Box::new(Open { cause, surely, possibly }))
}
