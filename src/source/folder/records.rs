//! What a manifest says of its files, in the form for reading them. A large organization's
//! snapshot has a quarter of a million files, so this form is small.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use sha2::{Digest, Sha256};

use super::manifest::{FileRecord, checksum};
use crate::policy::aws::arn::is_account_id;

pub struct Record {
    /// The hexadecimal digits. Zeros, which no text matches, if the manifest has no such thing.
    sha256: [u8; 64],
    /// The manifest's record, if that says more than the checksum.
    pub details: Option<Box<FileRecord>>,
}

impl From<FileRecord> for Record {
    fn from(mut record: FileRecord) -> Self {
        let sha256 = std::mem::take(&mut record.sha256).as_bytes().try_into().unwrap_or([0; 64]);
        Self { sha256, details: (record != FileRecord::default()).then(|| Box::new(record)) }
    }
}

impl Record {
    /// Whether `text` is what `pull` wrote.
    pub fn matches(&self, text: &str) -> bool {
        let mut digits = [0; 64];
        let is_exact = hex::encode_to_slice(Sha256::digest(text), &mut digits).is_ok()
            && self.sha256 == digits;
        is_exact || self.sha256 == checksum(text).as_bytes()
    }
}

/// The records of files, sorted by path. A list is read faster than a map, and is easier to share out.
#[derive(Default)]
pub struct Records(Vec<(Box<str>, Record)>);

impl Records {
    pub fn iter(&self) -> impl Iterator<Item = &(Box<str>, Record)> {
        self.0.iter()
    }

    pub fn roll(&self) -> Roll<'_> {
        Roll { records: &self.0, is_present: vec![false; self.0.len()], next: 0 }
    }

    /// By the account in whose subfolder each file is.
    pub fn by_account(mut self) -> BTreeMap<Option<String>, Self> {
        let mut shares = BTreeMap::new();
        let mut outside = Vec::new();
        while let Some((last, _)) = self.0.last() {
            match last.split_once('/').map(|(first, _)| first).filter(|id| is_account_id(id)) {
                Some(account) => {
                    let (account, start) = (account.to_owned(), format!("{account}/"));
                    let first = self.0.partition_point(|(relative, _)| **relative < *start);
                    shares.insert(Some(account), Self(self.0.split_off(first)));
                }
                None => outside.extend(self.0.pop()),
            }
        }
        outside.reverse();
        shares.insert(None, Self(outside));
        shares
    }
}

/// Looks up the files that a walk finds, and tells at the end which ones it did not find.
pub struct Roll<'a> {
    records: &'a [(Box<str>, Record)],
    is_present: Vec<bool>,
    /// A walk finds the files in nearly the order of their records.
    next: usize,
}

impl<'a> Roll<'a> {
    pub fn call(&mut self, relative: &str) -> Option<&'a Record> {
        let position = match self.records.get(self.next) {
            Some((own, _)) if **own == *relative => self.next,
            _ => self.records.binary_search_by(|(own, _)| (**own).cmp(relative)).ok()?,
        };
        (self.is_present[position], self.next) = (true, position + 1);
        Some(&self.records[position].1)
    }

    pub fn absent(self) -> Vec<String> {
        let absent = self.records.iter().zip(self.is_present).filter(|(_, is_present)| !is_present);
        absent.map(|((relative, _), _)| relative.to_string()).collect()
    }
}

impl<'de> Deserialize<'de> for Records {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Records {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut files: A) -> Result<Self, A::Error> {
        while let Some((relative, record)) = files.next_entry::<_, FileRecord>()? {
            self.0.push((relative, record.into()));
        }
        self.0.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.0.dedup_by(|a, b| a.0 == b.0);
        Ok(self)
    }
}
