//! How a target's name and its ARN follow from each other.

use crate::policy::aws::arn::{Arn, partition_of_region};

#[derive(Clone, Copy, Debug)]
pub struct ArnShape {
    /// The ARN after its partition, such as `ecr:{region}:{account}:repository/{name}`.
    pub template: &'static str,
    pub naming: Naming,
}

/// What stands in an ARN where the template has `{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The name, which may hold `/` and `:`.
    Whole,
    /// The name, perhaps after a path.
    AfterPath,
    /// The name of a bucket. With a `/` or an account, the ARN is of something else.
    Bucket,
    /// The name, a hyphen and six random characters.
    BeforeSuffix,
    /// Nothing that the name tells, or the target has no ARN of its own.
    Unrelated,
}

impl ArnShape {
    pub const fn new(template: &'static str) -> Self {
        Self { template, naming: Naming::Whole }
    }

    pub const fn with(self, naming: Naming) -> Self {
        Self { naming, ..self }
    }

    pub fn service(&self) -> &'static str {
        self.template.split_once(':').map_or(self.template, |(service, _)| service)
    }

    /// The name of the target, if `arn` has this shape.
    pub fn name_in<'a>(&self, arn: &Arn<'a>) -> Option<&'a str> {
        let prefix = self.template.splitn(4, [':']).last()?.strip_suffix("{name}")?;
        let rest = arn.resource.strip_prefix(prefix)?;
        if arn.service != self.service() || rest.is_empty() {
            return None;
        }
        match self.naming {
            Naming::Whole => Some(rest),
            Naming::AfterPath => Some(arn.name()),
            Naming::Unrelated => None,
            Naming::Bucket if rest.contains('/') || !arn.account.is_empty() => None,
            Naming::Bucket => Some(rest),
            Naming::BeforeSuffix => match rest.rsplit_once('-') {
                Some((name, suffix)) if suffix.len() == 6 => Some(name),
                _ => Some(rest),
            },
        }
    }

    /// An ARN of this shape, for a target whose own is not known.
    pub fn example(&self, account: &str, region: &str) -> String {
        let shape = self.with(Naming::Whole);
        shape.filled("example", "aws", Some(account), Some(region)).unwrap_or_default()
    }

    /// A target's ARN, with no path. `None` where the name and the place are too little to tell it.
    pub fn filled(
        &self,
        name: &str,
        partition: &str,
        account: Option<&str>,
        region: Option<&str>,
    ) -> Option<String> {
        if matches!(self.naming, Naming::BeforeSuffix | Naming::Unrelated) {
            return None;
        }
        // A target whose ARN has another shape, as an emulator's may, is named by all of it.
        if self.naming == Naming::Whole && Arn::parse(name).is_some() {
            return Some(name.to_owned());
        }
        let mut arn = String::with_capacity(self.template.len() + name.len() + 32);
        arn.extend(["arn:", region.map_or(partition, |own| partition_of_region(own))]);
        for part in self.template.splitn(4, [':']) {
            arn.push(':');
            match (part, part.strip_suffix("{name}")) {
                ("{region}", _) => arn.push_str(region?),
                ("{account}", _) => arn.push_str(account?),
                (_, Some(prefix)) => arn.extend([prefix, name]),
                (_, None) => arn.push_str(part),
            }
        }
        Some(arn)
    }
}
