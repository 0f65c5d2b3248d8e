//! One sentence for each finding: who gains or loses what.
//!
//! The sentence comes from the finding's first witness, which is its worst. Each part that holds a
//! user's text is `Strong`, so that a format can keep it from being read as markup.

use super::line::{Line, Tone};
use super::names::Names;
use crate::finding::{Command, Direction, Finding, Report, SharedType, Status, Tag, Witness};
use crate::inventory::aws::TargetType;
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{ContextValue, Outcome};
use crate::util::text::count;
use crate::verdict::STRANGER_ACCOUNT;

/// Whether the finding is about what its target may do, and not about who may reach it.
fn is_of_identity(finding: &Finding) -> bool {
    TargetType::ALL.iter().any(|own| own.is_identity() && own.row().kind == finding.kind)
}

/// What an action on a resource does, for those that matter most.
const DEEDS: [(&str, &str); 19] = [
    ("s3:GetObjectVersion", "read objects in"),
    ("s3:GetObject", "read objects in"),
    ("s3:PutObject", "write objects to"),
    ("s3:DeleteObject", "delete objects in"),
    ("s3:ListBucket", "list the objects in"),
    ("s3:PutBucketPolicy", "change the policy of"),
    ("s3:PutBucketAcl", "change the ACL of"),
    ("sqs:SendMessage", "send messages to"),
    ("sqs:ReceiveMessage", "receive messages from"),
    ("sns:Publish", "publish to"),
    ("sns:Subscribe", "subscribe to"),
    ("kms:Decrypt", "decrypt with"),
    ("secretsmanager:GetSecretValue", "read the secret"),
    ("lambda:InvokeFunction", "invoke"),
    ("ecr:BatchGetImage", "pull images from"),
    ("elasticfilesystem:ClientMount", "mount"),
    ("sts:AssumeRole", "assume the role"),
    ("sts:AssumeRoleWithWebIdentity", "assume the role"),
    ("sts:AssumeRoleWithSAML", "assume the role"),
];

pub fn headline(finding: &Finding, report: &Report) -> Line {
    let mut sentence = Sentence {
        finding,
        names: Names(&report.coverage.tree),
        command: report.command,
        line: Line::new(2, Tone::Plain, ""),
    };
    sentence.write();
    let mut line = sentence.line;
    if let Some((Tone::Plain, start)) = line.spans.first_mut()
        && let Some(letter) = start.get_mut(..1)
    {
        letter.make_ascii_uppercase();
    }
    line
}

/// The first witness. For an identity, one that reads data says more than one that reads a setting.
fn telling_witness(finding: &Finding) -> Option<&Witness> {
    let mut own = finding
        .witnesses
        .iter()
        .filter(|witness| witness.source.as_deref() != Some(Witness::CEILING));
    let first = own.next()?;
    let is_deed = |witness: &Witness| DEEDS.iter().any(|(action, _)| *action == witness.action);
    if !is_of_identity(finding) || finding.tags.contains(&Tag::Admin) || is_deed(first) {
        return Some(first);
    }
    own.find(|other| other.direction == first.direction && is_deed(other)).or(Some(first))
}

struct Sentence<'a> {
    finding: &'a Finding,
    names: Names<'a>,
    command: Command,
    line: Line,
}

impl Sentence<'_> {
    fn say(&mut self, words: &str) -> &mut Self {
        self.line.push(Tone::Plain, words);
        self
    }

    fn name(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.line.push(Tone::Strong, text);
        self
    }

    fn target(&mut self) -> &mut Self {
        self.name(self.names.of_target(self.finding))
    }

    /// `done` tells what has happened, and `planned` what an apply would do.
    fn tense(&mut self, done: &str, planned: &str) -> &mut Self {
        self.say(if self.command == Command::Plan { planned } else { done })
    }

    fn write(&mut self) {
        let finding = self.finding;
        let witness = telling_witness(finding);
        if let Some(moved) = &finding.moved {
            let [account, from, to] =
                [&moved.account, &moved.from, &moved.to].map(|id| self.names.with_id(id));
            self.say("account ")
                .name(account)
                .tense(" moved from ", " will move from ")
                .name(from)
                .say(" to ")
                .name(to);
            if let Some(witness) = witness.filter(|witness| !witness.action.is_empty()) {
                self.say(", so ").name(&witness.action).say(" ").denial(witness);
            }
            return;
        }
        match (finding.status, witness) {
            (Status::Error | Status::Missing | Status::Equivalent, _) | (_, None) => {
                self.without_witness()
            }
            (status, Some(witness)) => {
                if let Some(cause) = &finding.shared_cause
                    && cause.shared_type == SharedType::AwsPolicy
                {
                    self.say("AWS updated its own policy ").name(&cause.name).say(", so ");
                }
                self.with_witness(witness);
                self.say(match status {
                    Status::Unmanaged => ", and no source declares it",
                    Status::Unknown => ", as far as the plan shows",
                    Status::Incomparable => "; other access is lost",
                    _ => "",
                });
            }
        }
    }

    fn without_witness(&mut self) {
        let finding = self.finding;
        let lacks_role = finding.tags.contains(&Tag::MissingRole);
        // A listing that failed has a wildcard for its name.
        if finding.status == Status::Error && finding.target.ends_with("/*") {
            self.say("the listing of ").name(&finding.target);
        } else {
            self.target();
        }
        self.say(match finding.status {
            _ if lacks_role => " lacks a role that its remediation needs",
            Status::Error => " could not be read, so it was not checked",
            Status::Missing => " is declared, but is not there",
            Status::Unmanaged => " is there, and no source declares it",
            Status::Unknown => " cannot be judged until more is known",
            Status::Unchecked => " changes in a way that may grant access, and needs a review",
            Status::Undecided => " differs, and it is undecided who gains or loses",
            Status::Wider => " lets more through",
            Status::Narrower => " lets less through",
            Status::Incomparable => " lets more through in one place, and less in another",
            Status::Changed if finding.not_wider => " differs, and grants nothing new",
            Status::Changed => " differs",
            Status::Equivalent => " means the same on both sides",
        });
    }

    fn with_witness(&mut self, witness: &Witness) {
        let is_denial = [witness.from.as_str(), witness.to.as_str()]
            .iter()
            .all(|outcome| [Outcome::Deny.name(), Outcome::None.name()].contains(outcome));
        if witness.action.is_empty() {
            // Azure has effects in place of actions.
            let is_weaker = witness.direction == Direction::Wider;
            self.target().tense(" is now ", " will be ").say(if is_weaker {
                "weaker: "
            } else {
                "stricter: "
            });
            self.name(&witness.from)
                .say(" becomes ")
                .name(&witness.to)
                .say(" for ")
                .name(&witness.resource);
        } else if matches!(self.finding.kind.as_str(), "scp" | "rcp") {
            let is_policy = self.finding.shared_cause.as_ref().is_some_and(|cause| cause.itself);
            self.say(if is_policy { "under the policy " } else { "in " })
                .target()
                .say(", ")
                .name(&witness.action)
                .say(" ")
                .denial(witness);
        } else if self.finding.kind == "vpc-endpoint" {
            // An endpoint's policy grants nothing: it only lets requests pass.
            self.say("through the endpoint ").target().say(", ").name(&witness.action);
            self.say(" ").denial(witness);
        } else if self.finding.kind == "saml" {
            self.acceptance(witness);
            self.say(" the assertions of an issuer or a signing key");
        } else if self.finding.kind == "sso-assignment" {
            self.assignment(witness);
        } else if self.finding.kind == "oidc" {
            self.acceptance(witness);
            let clients: Vec<_> = witness
                .context
                .values()
                .flat_map(ContextValue::as_slice)
                .map(String::as_str)
                .collect();
            self.say(" tokens for the client id ").name(clients.join(", "));
        } else if is_denial {
            self.say("for ").caller(witness).say(", ").name(&witness.action);
            if !is_of_identity(self.finding) {
                self.say(" on ").target();
            }
            self.say(" ").denial(witness);
        } else {
            self.caller(witness);
            self.ability(witness).deed(witness);
        }
    }

    fn ability(&mut self, witness: &Witness) -> &mut Self {
        match witness.direction {
            Direction::Wider
                if self.finding.status == Status::Unmanaged || self.command == Command::Audit =>
            {
                self.say(" can ")
            }
            Direction::Wider => self.tense(" can now ", " will be able to "),
            Direction::Narrower => self.tense(" can no longer ", " will no longer be able to "),
        }
    }

    /// The start of a sentence about an identity provider.
    fn acceptance(&mut self, witness: &Witness) {
        self.say("the provider ").target();
        match witness.direction {
            Direction::Wider => self.tense(" now accepts", " will accept"),
            Direction::Narrower => self.tense(" no longer accepts", " will no longer accept"),
        };
    }

    /// The witness of an Identity Center assignment has the user or group in its context.
    fn assignment(&mut self, witness: &Witness) {
        match witness.context.iter().find(|(_, ids)| !ids.as_slice().is_empty()) {
            Some((key, ids)) => {
                let noun = if key.contains("Group") { "members of group " } else { "user " };
                self.say(noun).name(ids.as_slice().join(", "))
            }
            None => self.say("someone"),
        };
        let account = self.names.with_id(witness.resource.rsplit('/').next().unwrap_or_default());
        self.ability(witness).say("use the permission set ").target();
        self.say(" in account ").name(account);
    }

    fn denial(&mut self, witness: &Witness) -> &mut Self {
        match witness.direction {
            Direction::Wider => self.tense("is no longer denied", "will no longer be denied"),
            Direction::Narrower => self.tense("is now denied", "will be denied"),
        }
    }

    fn deed(&mut self, witness: &Witness) {
        let is_identity = is_of_identity(self.finding);
        match DEEDS.iter().find(|(action, _)| *action == witness.action) {
            Some((_, deed)) if !is_identity => self.say(deed).say(" ").target(),
            _ if is_identity => self.say("call ").name(&witness.action),
            _ => self.say("call ").name(&witness.action).say(" on ").target(),
        };
        let tally = if witness.direction == Direction::Wider {
            &self.finding.gained
        } else {
            &self.finding.lost
        };
        if tally.actions > 1 {
            self.say(&format!(", and call {}", count(tally.actions - 1, "other action")));
        }
    }

    fn caller(&mut self, witness: &Witness) -> &mut Self {
        if is_of_identity(self.finding) {
            return self.holder();
        }
        let is_public =
            self.finding.tags.contains(&Tag::Public) && witness.direction == Direction::Wider;
        let is_federated = witness.action.starts_with("sts:AssumeRoleWith");
        let arn = Arn::parse(&witness.principal);
        match arn {
            _ if is_federated && is_public => {
                self.say("any user of ").name(provider(&witness.principal))
            }
            _ if is_federated => self.say("some users of ").name(provider(&witness.principal)),
            None if witness.principal == "*" && (is_public || witness.context.is_empty()) => self
                .say(if witness.direction == Direction::Wider { "anyone" } else { "the public" }),
            None if witness.principal == "*" => self.say("some callers"),
            None => self.name(&witness.principal),
            Some(_) if is_public => self.say("any AWS account"),
            Some(arn) if arn.account == STRANGER_ACCOUNT => self.say("callers from other accounts"),
            Some(arn) => {
                // The solver makes up a role called `example` to stand for all of an account.
                if let Some((noun, path)) = arn.resource.split_once('/')
                    && !path.ends_with("example")
                    && ["role", "user"].contains(&noun)
                {
                    self.say(noun).say(" ").name(arn.name()).say(" of ");
                }
                let account = self.names.with_id(arn.account);
                self.say("account ").name(account)
            }
        }
    }

    /// Whoever an identity policy is about.
    fn holder(&mut self) -> &mut Self {
        let target = &self.finding.target;
        let is_a = |signs: [&str; 2]| signs.iter().any(|sign| target.contains(sign));
        let lead = if is_a([":role/", "iam/role/"]) {
            "role "
        } else if is_a([":user/", "iam/user/"]) {
            "user "
        } else if is_a([":group/", "iam/group/"]) {
            "members of "
        } else {
            "holders of "
        };
        self.say(lead).target()
    }
}

/// The host or name of an identity provider, from its ARN.
fn provider(principal: &str) -> &str {
    principal.split_once("-provider/").map_or(principal, |(_, name)| name)
}
