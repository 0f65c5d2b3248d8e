//! A copy of AWS's managed policies, for runs that cannot read them from AWS.
//!
//! `scripts/update_managed_policies.py` writes the files. Each document is compressed by itself,
//! and inflated only when it is asked for. The texts are those of the partition `aws`.

use super::sorted_lines::line;

/// Each line is a name, a date, and the offset and length of the document.
const INDEX: &str = include_str!("index.txt");
const DOCUMENTS: &[u8] = include_bytes!("documents.bin");

pub struct ManagedPolicy {
    /// The day on which AWS published this version.
    pub date: &'static str,
    pub text: String,
}

/// The policy called `name`, without its path.
pub fn policy(name: &str) -> Option<ManagedPolicy> {
    let mut fields = line(INDEX, &name.to_ascii_lowercase())?.split(' ').skip(1);
    let date = fields.next()?;
    let start: usize = fields.next()?.parse().ok()?;
    let length: usize = fields.next()?.parse().ok()?;
    let packed = DOCUMENTS.get(start..start + length)?;
    let bytes = miniz_oxide::inflate::decompress_to_vec_zlib(packed).ok()?;
    Some(ManagedPolicy { date, text: String::from_utf8(bytes).ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::aws::{Kind, Policy};

    #[test]
    fn every_policy_is_found_and_valid() {
        for (name, _) in INDEX.lines().filter_map(|line| line.split_once(' ')) {
            let parsed = Policy::parse(&policy(name).unwrap().text, Some(Kind::Identity));
            assert!(parsed.is_ok(), "{name}: {parsed:?}");
        }
        assert_eq!(policy("AWSLambdaBasicExecutionRole").unwrap().date, "2015-04-09");
        assert!(policy("AWSLambdaBasic").is_none());
    }
}
