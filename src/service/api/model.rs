//! The types of the generated table.

#[derive(Debug)]
pub struct Api {
    /// As boto3 names the service, such as `sso-admin`.
    pub name: &'static str,
    /// AWS's service id, such as `SSO Admin`, which names `AWS_ENDPOINT_URL_SSO_ADMIN`.
    pub id: &'static str,
    pub signing_name: &'static str,
    pub version: &'static str,
    pub protocol: Protocol,
    /// Headers that every request carries.
    pub headers: &'static [(&'static str, &'static str)],
    /// The first row that fits a region and a variant holds.
    pub endpoints: &'static [Endpoint],
    /// The regions that did not have the service when the table was made. `None` if botocore does
    /// not tell.
    pub absent_from: Option<&'static [&'static str]>,
    pub operations: &'static [Operation],
}

/// Whether a region has a service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Present,
    /// It may have come since the table was made, so it is still asked.
    Absent,
    Unknown,
}

impl Api {
    /// The IAM actions of all its operations.
    pub fn actions(&self) -> impl Iterator<Item = String> {
        self.operations.iter().map(|operation| operation.action.to_owned())
    }

    pub fn presence_in(&self, region: &str) -> Presence {
        match self.absent_from {
            None => Presence::Unknown,
            Some(regions) if regions.contains(&region) => Presence::Absent,
            Some(_) => Presence::Present,
        }
    }

    pub fn operation(&self, name: &str) -> Option<&'static Operation> {
        self.operations.iter().find(|operation| operation.name == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// JSON both ways, with the operation in the header `X-Amz-Target`.
    JsonRpc { version: &'static str, target: &'static str },
    /// The operation is a method and a path, and bodies are JSON.
    RestJson,
    /// The operation is a method and a path, and replies are XML.
    RestXml,
    /// A form is posted, and replies are XML.
    Query,
    /// EC2's dialect of `Query`, whose replies have no result element.
    Ec2Query,
}

#[derive(Debug)]
pub struct Operation {
    pub name: &'static str,
    /// The IAM action that a caller needs.
    pub action: &'static str,
    pub method: &'static str,
    /// With a `{label}` for each member whose place is [`Place::Path`].
    pub path: &'static str,
    /// Whether the service refuses a request that has no checksum of its body.
    pub needs_checksum: bool,
    pub paging: Option<Paging>,
    pub input: &'static [Member],
    /// Every field of an XML reply. Of a JSON reply, only the fields that must be renamed.
    pub output: &'static [Member],
}

#[derive(Debug)]
pub struct Paging {
    /// The parameter that asks for a later page.
    pub request_token: &'static str,
    /// A JSON pointer to the token of the next page.
    pub reply_token: &'static str,
    /// A JSON pointer to a flag that says whether more pages follow.
    pub more: Option<&'static str>,
    /// The parameter that sets the page size, and the size to ask for.
    pub size: Option<(&'static str, u32)>,
}

#[derive(Debug)]
pub struct Member {
    pub name: &'static str,
    pub wire: &'static str,
    pub place: Place,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Body,
    Path,
    Query,
    Header,
    /// The member is the whole body.
    Payload,
}

#[derive(Debug)]
pub enum Shape {
    /// Any JSON value, which passes through as it is.
    Json,
    Text,
    Boolean,
    Integer,
    Structure(&'static [Member]),
    /// A list whose items each stand under the member's own name.
    Repeated(&'static Shape),
    /// A list whose items stand inside the member, each under this name.
    Wrapped(&'static str, &'static Shape),
}

#[derive(Debug)]
pub struct Endpoint {
    pub area: Area,
    pub variant: Variant,
    /// With `{region}` and `{suffix}` left open. `None` if the service lacks the variant there.
    pub host: Option<&'static str>,
    /// The region that a global service wants in the signature.
    pub signing_region: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Region(&'static str),
    InPartition(&'static str),
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    Fips,
    DualStack,
    FipsDualStack,
}

/// A group of regions with host names of its own, such as `aws-cn`.
#[derive(Debug)]
pub struct Partition {
    pub name: &'static str,
    /// A region's name is one of these, a word and a number, as in `us-gov-` `west` `-1`.
    pub region_prefixes: &'static [&'static str],
    pub suffix: &'static str,
    pub dual_stack_suffix: &'static str,
}
