//! The kinds of policy, and which requests each ever sees.

/// What a policy document is attached to. A kind has a variant of its own only if the language
/// treats it specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Identity,
    Trust,
    Scp,
    Rcp,
    S3,
    Efs,
    Sns,
    Kms,
    /// The policy of a VPC endpoint, which caps what passes through it and grants nothing.
    Endpoint,
    /// Any other resource policy. Its service's file in `service/kinds/` describes it.
    Resource(&'static ResourceKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceKind {
    pub name: &'static str,
    /// The prefix of the only actions that the policy sees, unless it sees several services'.
    pub actions: Option<&'static str>,
    pub sees: Sees,
}

/// The resources that a policy is ever asked about. A change to anything else counts for nothing,
/// so where in doubt, a kind sees more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sees {
    /// The resource that it is attached to.
    Own,
    /// That resource, and its parts, whose ARNs go on with this separator.
    OwnAndParts(&'static str),
    /// Every resource of the service that its actions are of.
    Service,
    Everything,
}

impl ResourceKind {
    pub const fn new(name: &'static str, actions: &'static str, sees: Sees) -> Self {
        Self { name, actions: Some(actions), sees }
    }

    pub const fn unbounded(name: &'static str) -> Self {
        Self { name, actions: None, sees: Sees::Everything }
    }
}

impl Kind {
    const fn row(self) -> ResourceKind {
        match self {
            Self::Identity => ResourceKind::unbounded("identity"),
            Self::Trust => ResourceKind::new("trust", "sts", Sees::Own),
            Self::Scp => ResourceKind::unbounded("scp"),
            Self::Rcp => ResourceKind::unbounded("rcp"),
            Self::S3 => ResourceKind::new("s3", "s3", Sees::OwnAndParts("/")),
            Self::Efs => ResourceKind::new("efs", "elasticfilesystem", Sees::Own),
            Self::Sns => ResourceKind::new("sns", "sns", Sees::Own),
            Self::Kms => ResourceKind::new("kms", "kms", Sees::Own),
            Self::Endpoint => ResourceKind::unbounded("vpc-endpoint"),
            Self::Resource(row) => *row,
        }
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The prefix of the only actions that the policy sees.
    pub const fn service(self) -> Option<&'static str> {
        self.row().actions
    }

    pub const fn sees(self) -> Sees {
        self.row().sees
    }

    /// What follows a resource's ARN in the ARNs of its parts.
    pub const fn child_separator(self) -> Option<&'static str> {
        match self.sees() {
            Sees::OwnAndParts(separator) => Some(separator),
            Sees::Own | Sees::Service | Sees::Everything => None,
        }
    }

    /// Whether the policy grants to the principals that it names.
    pub const fn grants_to_principals(self) -> bool {
        !matches!(self, Self::Identity | Self::Scp | Self::Rcp | Self::Endpoint)
    }
}
