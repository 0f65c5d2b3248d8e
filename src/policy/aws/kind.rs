//! The table of policy kinds.

/// What a policy document is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Kind {
    Identity,
    Trust,
    Scp,
    Rcp,
    S3,
    Efs,
    Sns,
    Sqs,
    Kms,
    Ecr,
    Secret,
    Lambda,
}

struct Row {
    name: &'static str,
    /// The prefix of the only actions that the policy sees.
    service: Option<&'static str>,
    /// What follows a resource's ARN in the ARNs of its parts.
    children: Option<&'static str>,
}

impl Kind {
    const fn row(self) -> Row {
        let (name, service, children) = match self {
            Self::Identity => ("identity", None, None),
            Self::Trust => ("trust", Some("sts"), None),
            Self::Scp => ("scp", None, None),
            Self::Rcp => ("rcp", None, None),
            Self::S3 => ("s3", Some("s3"), Some("/")),
            Self::Efs => ("efs", Some("elasticfilesystem"), None),
            Self::Sns => ("sns", Some("sns"), None),
            Self::Sqs => ("sqs", Some("sqs"), None),
            Self::Kms => ("kms", Some("kms"), None),
            Self::Ecr => ("ecr", Some("ecr"), None),
            Self::Secret => ("secret", Some("secretsmanager"), None),
            Self::Lambda => ("lambda", Some("lambda"), Some(":")),
        };
        Row { name, service, children }
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    pub const fn service(self) -> Option<&'static str> {
        self.row().service
    }

    pub const fn child_separator(self) -> Option<&'static str> {
        self.row().children
    }

    /// The kind of the resource policies of the service named in an ARN.
    pub fn of_service(service: &str) -> Option<Self> {
        let kinds = <Self as clap::ValueEnum>::value_variants().iter().copied();
        kinds.filter(|&kind| kind != Self::Trust).find(|kind| kind.service() == Some(service))
    }
}
