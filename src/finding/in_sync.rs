//! The findings that say nothing but `equivalent`. Nearly all of a large estate's are such, so they
//! are kept in a fraction of a [`Finding`]'s memory.

use std::mem::swap;

use super::{Finding, Status};
use crate::inventory::Origin;

#[derive(Clone, Debug)]
pub struct InSync {
    /// The target, the kind, the file, the account and the region, one after the other.
    texts: Box<str>,
    ends: [u16; 5],
    fingerprint: [u8; 16],
    pub spelling_only: bool,
}

impl InSync {
    /// `None` if the finding has more to say. The finding is left as it was.
    pub fn new(finding: &mut Finding) -> Option<Self> {
        let blank = || Finding::new("", "", Status::Equivalent);
        let mut kept = blank();
        swap_kept_fields(finding, &mut kept);
        let short = if *finding == blank() { Self::of_kept_fields(&kept) } else { None };
        swap_kept_fields(finding, &mut kept);
        short
    }

    /// `None` if they would not come back as they are.
    fn of_kept_fields(finding: &Finding) -> Option<Self> {
        let places =
            [&finding.origin.file, &finding.account, &finding.region].map(Option::as_deref);
        if places.contains(&Some(""))
            || finding.fingerprint.bytes().any(|byte| byte.is_ascii_uppercase())
        {
            return None;
        }
        let [file, account, region] = places.map(Option::unwrap_or_default);
        let parts = [&*finding.target, &finding.kind, file, account, region];
        let (mut ends, mut end) = ([0; 5], 0);
        for (place, part) in ends.iter_mut().zip(parts) {
            end += part.len();
            *place = u16::try_from(end).ok()?;
        }
        let mut fingerprint = [0; 16];
        hex::decode_to_slice(&finding.fingerprint, &mut fingerprint).ok()?;
        let spelling_only = finding.spelling_only;
        Some(Self { texts: parts.concat().into(), ends, fingerprint, spelling_only })
    }

    pub fn to_finding(&self) -> Finding {
        let mut digits = [0; 32];
        let _ = hex::encode_to_slice(self.fingerprint, &mut digits);
        Finding {
            fingerprint: String::from_utf8_lossy(&digits).into_owned(),
            origin: Origin { file: self.file().map(str::to_owned), ..Origin::default() },
            account: self.account().map(str::to_owned),
            region: self.region().map(str::to_owned),
            spelling_only: self.spelling_only,
            ..Finding::new(self.target(), self.kind(), Status::Equivalent)
        }
    }

    fn part(&self, position: usize) -> &str {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.texts[start.into()..self.ends[position].into()]
    }

    fn given(&self, position: usize) -> Option<&str> {
        Some(self.part(position)).filter(|text| !text.is_empty())
    }

    pub fn target(&self) -> &str {
        self.part(0)
    }

    pub fn kind(&self) -> &str {
        self.part(1)
    }

    fn file(&self) -> Option<&str> {
        self.given(2)
    }

    pub fn account(&self) -> Option<&str> {
        self.given(3)
    }

    pub fn region(&self) -> Option<&str> {
        self.given(4)
    }

    /// Its place in a report, as [`Finding::order`] gives it.
    pub fn order(&self) -> super::record::Order<'_> {
        (self.target(), self.kind(), self.file(), None)
    }

    /// Equal for the same finding in two reports.
    pub fn identity(&self) -> impl Ord + '_ {
        (self.order(), self.fingerprint)
    }
}

/// Swaps what an [`InSync`] keeps of a finding, and the subject, which it can do without.
fn swap_kept_fields(a: &mut Finding, b: &mut Finding) {
    swap(&mut a.target, &mut b.target);
    swap(&mut a.kind, &mut b.kind);
    swap(&mut a.fingerprint, &mut b.fingerprint);
    swap(&mut a.origin.file, &mut b.origin.file);
    swap(&mut a.account, &mut b.account);
    swap(&mut a.region, &mut b.region);
    swap(&mut a.spelling_only, &mut b.spelling_only);
    swap(&mut a.subject, &mut b.subject);
}
