//! A rule's condition as a formula over tests, and the plain evaluator of one resource.

use std::collections::{BTreeMap, BTreeSet};

use super::scope;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A test of a subject, and the result that the test must have.
    Test(Subject, Test, bool),
}

/// Subjects are independent of each other, but for the relations that the search adds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A field, or the value of an expression.
    One(String),
    /// A field with `[*]`: a test holds if it does for every element.
    Each(String),
    /// Where a field stands among the texts of one shape, such as `tls#_#`, by their digits.
    Ordered(String, String),
    /// How many elements of an array meet a condition.
    Count(String, Box<Formula>),
    /// A fact about the resource, such as whether its type has tags.
    Fact(String),
    /// A test that we cannot look into.
    Opaque(String),
    Scope,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    Holds,
    Exists,
    /// The value is one of these, which are in lower case and sorted.
    In(Vec<String>),
    Pattern(Vec<Token>),
    /// The value is below a number, which is in millionths.
    Less(i128, Bound),
    Greater(i128, Bound),
    /// The resource lies in the scope with this key.
    Within(String),
    /// The opposite of a test. It occurs only as the test of each element of an array.
    Not(Box<Self>),
}

/// Whether a value that equals the number of an ordering test passes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    Excluded,
    Included,
}

/// One step of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Token {
    /// This letter in either case. It is held in lower case.
    AnyCase(char),
    Exact(char),
    Digit,
    Letter,
    AnyOne,
    Star,
}

/// Numbers are held in millionths, so this is 1.
pub const UNIT: i128 = 1_000_000;

/// What a resource has for one subject.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Absent,
    /// Absent, where Azure takes that for an empty string. It does not say whether it does.
    Blank,
    Text(String),
    List(Vec<Self>),
    /// A scope, and all that it lies in.
    Place(Vec<String>),
}

pub type Resource = BTreeMap<Subject, Datum>;

pub fn number(text: &str) -> Option<i128> {
    text.parse::<f64>()
        .ok()
        .filter(|number| number.abs() < 1e15)
        .map(|number| (number * UNIT as f64).round() as i128)
}

/// Texts that differ only in digits have one order, as text in any culture and as days. Times, and
/// dates with slashes, do not.
pub fn shape_and_digits(text: &str) -> Option<(String, u32)> {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    if digits.len() > 8 || text.contains(['#', '/', ':']) {
        return None;
    }
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "#");
    Some((shape, digits.parse().ok()?))
}

impl Token {
    /// The tokens of a lower-case pattern in which only `*` is special.
    pub fn glob(pattern: &str) -> Vec<Self> {
        pattern
            .chars()
            .map(|letter| if letter == '*' { Self::Star } else { Self::AnyCase(letter) })
            .collect()
    }

    pub fn takes(self, letter: char) -> bool {
        match self {
            Self::Exact(own) => own == letter,
            Self::AnyCase(own) => letter.to_lowercase().eq([own]),
            Self::Digit => letter.is_ascii_digit(),
            Self::Letter => letter.is_alphabetic(),
            Self::AnyOne | Self::Star => true,
        }
    }
}

fn matches(tokens: &[Token], text: &str) -> bool {
    // `reached[n]`: whether the first n tokens match what has been read.
    let mut reached = vec![false; tokens.len() + 1];
    reached[0] = true;
    for letter in std::iter::once(None).chain(text.chars().map(Some)) {
        let before = reached.clone();
        reached[0] = letter.is_none();
        for (at, token) in tokens.iter().enumerate() {
            reached[at + 1] = if *token == Token::Star {
                reached[at] || before[at + 1]
            } else {
                before[at] && letter.is_some_and(|letter| token.takes(letter))
            };
        }
    }
    reached[tokens.len()]
}

impl Test {
    pub fn holds(&self, datum: &Datum) -> bool {
        let text = match (self, datum) {
            (_, Datum::List(elements)) => {
                return elements.iter().all(|element| self.holds(element));
            }
            (Self::Not(inner), _) => return !inner.holds(datum),
            (Self::Within(outer), Datum::Place(scopes)) => {
                return scopes.iter().any(|own| scope::is_within(own, outer));
            }
            (_, Datum::Text(text)) => text,
            (Self::In(_) | Self::Pattern(_), Datum::Blank) => "",
            _ => return false,
        };
        match *self {
            Self::Holds => text == "true",
            Self::In(ref values) => values.binary_search(&text.to_lowercase()).is_ok(),
            Self::Pattern(ref tokens) => matches(tokens, text),
            Self::Less(limit, Bound::Excluded) => number(text).is_some_and(|own| own < limit),
            Self::Less(limit, Bound::Included) => number(text).is_some_and(|own| own <= limit),
            Self::Greater(limit, Bound::Excluded) => number(text).is_some_and(|own| own > limit),
            Self::Greater(limit, Bound::Included) => number(text).is_some_and(|own| own >= limit),
            Self::Exists => true,
            Self::Within(_) | Self::Not(_) => false,
        }
    }
}

impl Formula {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn constant(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    /// `all` and `any` flatten and sort their parts, so that formulas which differ only in order or
    /// nesting are equal.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => flat.extend(inner),
                Self::Any(inner) if inner.is_empty() => return Self::FALSE,
                Self::Any(_) | Self::Test(..) => flat.push(part),
            }
        }
        Self::joined(flat, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Any(inner) => flat.extend(inner),
                Self::All(inner) if inner.is_empty() => return Self::TRUE,
                Self::All(_) | Self::Test(..) => flat.push(part),
            }
        }
        Self::joined(flat, Self::Any)
    }

    fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        parts.sort();
        parts.dedup();
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
            Self::Test(subject, test, wanted) => Self::Test(subject.clone(), test.clone(), !wanted),
        }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            Self::Any(_) | Self::Test(..) => std::slice::from_ref(self),
        }
    }

    /// The resources in the scope with this id.
    pub fn within(scope: &str) -> Self {
        Self::Test(Subject::Scope, Test::Within(scope::key(scope)), true)
    }

    pub fn fact(name: impl Into<String>) -> Self {
        Self::Test(Subject::Fact(name.into()), Test::Holds, true)
    }

    pub fn opaque(name: impl Into<String>) -> Self {
        Self::Test(Subject::Opaque(name.into()), Test::Holds, true)
    }

    /// The plain evaluator. It shares no code with the search, which replays each witness here.
    pub fn holds(&self, resource: &Resource) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(resource)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(resource)),
            Self::Test(subject, test, wanted) => {
                test.holds(resource.get(subject).unwrap_or(&Datum::Absent)) == *wanted
            }
        }
    }

    /// The tests that the formula makes of each subject.
    pub fn tests_by_subject(&self) -> BTreeMap<&Subject, BTreeSet<&Test>> {
        let mut tests = BTreeMap::<_, BTreeSet<_>>::new();
        self.each_test(&mut |subject, test| _ = tests.entry(subject).or_default().insert(test));
        tests
    }

    fn each_test<'a>(&'a self, visit: &mut dyn FnMut(&'a Subject, &'a Test)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                for part in parts {
                    part.each_test(visit);
                }
            }
            Self::Test(subject, test, _) => visit(subject, test),
        }
    }
}
