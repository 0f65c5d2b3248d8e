//! A hash of a policy's canonical form. Users store fingerprints, so it is spelled out here and
//! does not lean on `Hash`, whose output may change with the compiler.

use sha2::{Digest, Sha256};

use super::condition::Test;
use super::document::{Element, Policy, Statement};
use super::matcher::{Cause, Matcher};
use super::principal::Principal;
use super::sorted::sorted;

/// The bytes that stand for one statement. To hash them at once is quicker than field by field.
struct Writer(Vec<u8>);

/// Hashes that are the same for what differs only in order, case, Sids and other spelling.
pub struct Digests {
    pub whole: [u8; 32],
    /// Of each statement, in the policy's order.
    pub statements: Vec<[u8; 32]>,
}

impl Policy {
    pub fn digest(&self) -> [u8; 32] {
        self.digests().whole
    }

    pub fn digests(&self) -> Digests {
        self.digests_knowing(|_| None)
    }

    /// `known` gives the digest of a statement that has been hashed before.
    pub fn digests_knowing(&self, known: impl Fn(&Statement) -> Option<[u8; 32]>) -> Digests {
        let mut writer = Writer(Vec::with_capacity(1024));
        let each = self.statements.iter().map(|statement| {
            if let Some(digest) = known(statement) {
                return digest;
            }
            writer.0.clear();
            writer.statement(statement);
            <[u8; 32]>::from(Sha256::digest(&writer.0))
        });
        let statements: Vec<_> = each.collect();
        let whole = Sha256::digest(sorted(statements.clone()).as_flattened()).into();
        Digests { whole, statements }
    }
}

impl Writer {
    #[inline]
    fn field(&mut self, tag: &[u8], bytes: &[u8]) {
        self.0.extend_from_slice(tag);
        self.0.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }

    fn statement(&mut self, statement: &Statement) {
        self.field(b"E", &[statement.effect as u8]);
        self.element(b"P", statement.principal.as_ref(), Self::principal);
        self.element(b"A", Some(&statement.action), Self::matcher);
        self.element(b"R", statement.resource.as_ref(), Self::matcher);
        for condition in &statement.conditions {
            self.field(b"K", condition.key.id().as_bytes());
            match &condition.test {
                Test::Values { family, quantifier, negated, if_exists, values } => {
                    self.field(
                        b"V",
                        &[
                            *family as u8,
                            *quantifier as u8,
                            u8::from(*negated),
                            u8::from(*if_exists),
                        ],
                    );
                    for value in values {
                        self.matcher(value);
                    }
                }
                Test::Null { when_absent, when_present } => {
                    self.field(b"N", &[*when_absent, *when_present].map(u8::from))
                }
                Test::Unknown { operator, values, .. } => {
                    for text in std::iter::once(operator).chain(values) {
                        self.field(b"U", text.as_bytes());
                    }
                }
            }
        }
    }

    fn element<T>(&mut self, tag: &[u8], element: Option<&Element<T>>, write: fn(&mut Self, &T)) {
        if let Some(Element { negated, entries }) = element {
            self.field(tag, &[u8::from(*negated)]);
            for entry in entries {
                write(self, entry);
            }
        }
    }

    fn principal(&mut self, principal: &Principal) {
        match principal {
            Principal::Anyone => self.field(b"*", b""),
            Principal::Account(id) | Principal::Aws(id) => self.field(b"a", id.as_bytes()),
            Principal::Service(name) => self.field(b"s", name.as_bytes()),
            Principal::Federated(name) => self.field(b"f", name.as_bytes()),
            Principal::CanonicalUser(id) => self.field(b"c", id.as_bytes()),
        }
    }

    fn matcher(&mut self, matcher: &Matcher) {
        match matcher {
            Matcher::Like(pattern) => self.field(b"l", pattern.bytes()),
            Matcher::Folded(pattern) => self.field(b"i", pattern.bytes()),
            Matcher::Range(range) => {
                self.field(
                    &[b'r', range.line as u8],
                    [range.low, range.high].map(u128::to_le_bytes).as_flattened(),
                );
            }
            Matcher::Open(open) => match &open.cause {
                Cause::Variables { template, folded, .. } => {
                    self.field(if *folded { b"i" } else { b"l" }, template.bytes())
                }
                Cause::Undocumented { identity, .. } => self.field(b"u", identity.as_bytes()),
            },
        }
    }
}
