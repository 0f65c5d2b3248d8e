//! Values that a person believes, for the places where any value would do.

use super::dimension::Dimension;
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Family, Key, Pattern, Scope, Token, catalog};
pub use crate::verdict::STRANGER_ACCOUNT;

const SOME_ACCOUNT: &str = "111122223333";
const WORDS: [&str; 2] = ["example", "other"];
/// Services whose ARNs have no region.
const GLOBAL_SERVICES: [&str; 6] = ["iam", "sts", "s3", "organizations", "cloudfront", "route53"];

#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub partition: &'a str,
    region: &'a str,
    pub owner: &'a str,
    /// The account that calls.
    pub account: &'a str,
}

impl<'a> Examples<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        let region = scope.arn().map(|arn| arn.region).filter(|region| !region.is_empty());
        let owner = scope.owner().unwrap_or(SOME_ACCOUNT);
        Self {
            partition: scope.partition(),
            region: region.unwrap_or("us-east-1"),
            owner,
            account: owner,
        }
    }

    pub(super) fn of(&self, dimension: &'a Dimension<'a>) -> Filler<'a> {
        let account =
            if matches!(dimension, Dimension::Resource) { self.owner } else { self.account };
        Filler { examples: Self { account, ..*self }, dimension }
    }

    /// Two values that suit `key`, going by its documented type or its name.
    fn for_key(&self, key: &Key) -> Option<[String; 2]> {
        let Self { partition, region, account, .. } = *self;
        let ends = |suffix| key.id().ends_with(suffix);
        let pair = match catalog::key_type(key.id()) {
            Some("Bool") => ["true", "false"],
            Some("IPAddress") => ["203.0.113.10", "198.51.100.10"],
            Some("Date") => ["2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z"],
            Some("Numeric") => ["1", "2"],
            _ if ends("arn") => {
                return Some(
                    WORDS.map(|name| format!("arn:{partition}:iam::{account}:role/{name}")),
                );
            }
            _ if ends("account") || ends("accountid") || ends("sourceowner") => {
                [account, "444455556666"]
            }
            _ if ends("orgid") => ["o-example0001", "o-example0002"],
            _ if ends("orgpaths") => ["o-example0001/r-ab12/", "o-example0002/r-ab12/"],
            _ if ends("vpce") => ["vpce-0123abcd", "vpce-4567abcd"],
            _ if ends("vpc") => ["vpc-0123abcd", "vpc-4567abcd"],
            _ if ends("region") => [region, "sa-east-1"],
            _ if ends("username") => ["alice", "bob"],
            _ => return None,
        };
        Some(pair.map(str::to_owned))
    }

    /// A value for the variable `key` that is not among `taken`.
    pub(super) fn for_variable(&self, key: &Key, taken: &[String]) -> String {
        let name = key.id().rsplit([':', '/']).next().unwrap_or_default();
        let numbered = (2..).map(|number| format!("my-{name}-{number}"));
        let mut candidates =
            self.for_key(key).into_iter().flatten().chain([format!("my-{name}")]).chain(numbered);
        candidates.find(|value| !taken.contains(value)).unwrap_or_default()
    }
}

/// Fills the wildcards of patterns for one dimension.
pub struct Filler<'a> {
    examples: Examples<'a>,
    dimension: &'a Dimension<'a>,
}

impl Filler<'_> {
    /// Edits that may make a shortest text readable. Each is kept only if the text still fits.
    pub const IMPROVEMENTS: [fn(&Filler<'_>, &str) -> Option<String>; 6] = [
        |_, text| {
            Some(text.chars().map(|letter| if letter.is_ascii() { letter } else { 'x' }).collect())
        },
        |filler, text| filler.complete_part(text, 1),
        |filler, text| filler.complete_part(text, 3),
        |filler, text| filler.complete_part(text, 4),
        |_, text| Some(text.replace("//", "/example/").replace(":/", ":example/")),
        |_, text| (text.is_empty() || text.ends_with(['/', ':'])).then(|| format!("{text}example")),
    ];

    /// Some texts that `pattern` probably matches, the most natural first.
    pub fn instances(&self, pattern: &Pattern) -> impl Iterator<Item = String> {
        (0..WORDS.len()).map(|variant| self.instance(pattern, variant))
    }

    fn instance(&self, pattern: &Pattern, variant: usize) -> String {
        let word = WORDS[variant];
        if !pattern.is_everything() {
            return self.fill(&pattern.tokens(), word);
        }
        match self.dimension {
            Dimension::Action => format!("{word}:{word}"),
            Dimension::Key { family: Some(Family::Binary), .. } => {
                ["ZXhhbXBsZQ==", "b3RoZXI="][variant].to_owned()
            }
            Dimension::Key { key, .. } => self
                .examples
                .for_key(key)
                .map_or_else(|| word.to_owned(), |pair| pair[variant].clone()),
            Dimension::Resource | Dimension::Caller | Dimension::Flag => {
                format!("arn:{}:s3:::{word}", self.examples.partition)
            }
        }
    }

    /// A text that probably matches all of `patterns`: the longest start, then what each has between
    /// its first and last star, then the longest end. `None` if one has no star that crosses colons.
    pub fn joint_instance(&self, patterns: &[&Pattern]) -> Option<String> {
        const STAR: Token = Token::Star { colon: true };
        let (mut start, mut middle, mut end) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in patterns {
            let tokens = pattern.tokens();
            let first = tokens.iter().position(|&token| token == STAR)?;
            let last = tokens.iter().rposition(|&token| token == STAR)?;
            if first > start.len() {
                start = tokens[..first].to_vec();
            }
            middle.extend(&tokens[first..last]);
            if tokens.len() - last > end.len() {
                end = tokens[last..].to_vec();
            }
        }
        Some(self.fill(&[start, middle, end].concat(), WORDS[0]))
    }

    fn fill(&self, tokens: &[Token], word: &str) -> String {
        let mut text = String::with_capacity(tokens.len() + 32);
        let mut part = 0;
        for (index, token) in tokens.iter().enumerate() {
            let next = tokens.get(index + 1);
            match token {
                Token::Char(letter) => {
                    if *letter == ':' {
                        part += 1;
                    }
                    text.push(*letter);
                }
                Token::One { .. } if matches!(next, Some(Token::Star { .. })) => {}
                Token::One { .. } => text.push('x'),
                Token::Star { .. } => {
                    let in_head = text.starts_with("arn:") && part < 5;
                    let whole_part = text.ends_with(':') && next == Some(&Token::Char(':'));
                    if in_head
                        && whole_part
                        && let Some(usual) = self.arn_part(&text, part)
                    {
                        text.push_str(usual);
                    } else if !(in_head && part == 1) {
                        let joins_word = text.ends_with(char::is_alphanumeric)
                            && !matches!(self.dimension, Dimension::Action);
                        text.extend([if joins_word { "-" } else { "" }, word]);
                    }
                }
            }
        }
        text
    }

    /// The usual value of one of the first parts of an ARN that starts like `text`.
    fn arn_part(&self, text: &str, part: usize) -> Option<&str> {
        let service = text.split([':']).nth(2).unwrap_or_default();
        match part {
            1 => Some(self.examples.partition),
            2 => Some("ec2"),
            3 if GLOBAL_SERVICES.contains(&service) => Some(""),
            3 => Some(self.examples.region),
            4 if service == "s3" => Some(""),
            4 => Some(self.examples.account),
            _ => None,
        }
    }

    fn complete_part(&self, text: &str, part: usize) -> Option<String> {
        Arn::parse(text)?;
        let mut parts: Vec<_> = text.splitn(6, ':').collect();
        if !parts[part].is_empty() {
            return None;
        }
        parts[part] = self.arn_part(text, part)?;
        Some(parts.join(":"))
    }
}
