//! The resources that no row describes as one policy: IAM's, an organization's, a global table, and
//! a bucket's ACL and public access block.

use crate::service::{PERMISSION_SET_INLINE, PermissionSet};
use serde_json::{Value, json};

use super::blanks;
use super::builder::{Builder, Clash, document};
use super::resources::Resource;
use super::symbol::{derived, has_unknown};
use super::template::{one_or_many, scalar};
use crate::inventory::aws::{
    Attached, BucketAccess, Claim, Content, Grant, Identity, PublicAccessBlock, Target, TargetType,
};

/// For each sort of identity, the properties that name several and that name one.
const HOLDERS: [(TargetType, &str, &str); 3] = [
    (TargetType::Role, "Roles", "RoleName"),
    (TargetType::User, "Users", "UserName"),
    (TargetType::Group, "Groups", "GroupName"),
];

impl Builder {
    pub fn add_irregular(&mut self, resource: &Resource, target_type: TargetType) {
        match (resource.type_name.as_str(), resource.own_target(target_type)) {
            ("AWS::S3::Bucket", Some(bucket)) => self.add_bucket_access(resource, &bucket),
            ("AWS::IAM::OIDCProvider", Some(provider)) => self.add_clients(resource, &provider),
            ("AWS::IAM::Role" | "AWS::IAM::User" | "AWS::IAM::Group", Some(own)) => {
                self.add_own_policies(resource, &own)
            }
            ("AWS::IAM::ManagedPolicy", Some(policy)) => {
                let arn = resource.names.as_ref().map(|names| names.arn.clone());
                for holder in self.holders(resource) {
                    self.change_identity(resource, &holder, |own| {
                        drop(own.attached.items.insert(policy.clone(), arn.clone()))
                    });
                }
            }
            ("AWS::IAM::UserToGroupAddition", _) => {
                let groups = self.targets(resource, TargetType::Group, "GroupName");
                for user in self.targets(resource, TargetType::User, "Users") {
                    self.change_identity(resource, &user, |own| {
                        own.groups.items.extend(groups.iter().map(|group| (group.clone(), ())))
                    });
                }
            }
            ("AWS::DynamoDB::GlobalTable", _) => self.add_replicas(resource),
            ("AWS::Organizations::Policy", _) => self.add_organization_policy(resource),
            // The types that are left each write one inline policy.
            _ => {
                for holder in self.holders(resource) {
                    self.add_inline(resource, &holder, &resource.properties);
                }
            }
        }
    }

    /// The identities that a policy names as its holders.
    fn holders(&self, resource: &Resource) -> Vec<Target> {
        let properties =
            HOLDERS.iter().flat_map(|&(sort, several, one)| [(sort, several), (sort, one)]);
        properties.flat_map(|(sort, property)| self.targets(resource, sort, property)).collect()
    }

    fn change_identity(
        &mut self,
        resource: &Resource,
        target: &Target,
        change: impl FnOnce(&mut Identity),
    ) {
        let entry =
            self.entry(resource, target, || Content::Identity(Box::new(blanks::identity(false))));
        if let Content::Identity(identity) = &mut entry.content {
            change(identity);
        }
    }

    fn add_own_policies(&mut self, resource: &Resource, own: &Target) {
        for policy in one_or_many(&resource.properties["Policies"]) {
            self.add_inline(resource, own, policy);
        }
        let [attached, boundary] = ["ManagedPolicyArns", "PermissionsBoundary"]
            .map(|property| self.policies(resource, &resource.properties[property]));
        let groups = self.targets(resource, TargetType::Group, "Groups");
        self.change_identity(resource, own, |identity| {
            identity.attached.items.extend(attached.items);
            identity.boundary.items.extend(boundary.items);
            identity.groups.items.extend(groups.into_iter().map(|group| (group, ())));
        });
    }

    fn policies(&self, resource: &Resource, arns: &Value) -> Attached {
        let arns = one_or_many(arns).iter().filter_map(scalar).filter(|arn| !arn.is_empty());
        Attached::exactly(
            arns.map(|arn| (self.named(resource, TargetType::ManagedPolicy, &arn), Some(arn))),
        )
    }

    /// `policy` has a `PolicyName` and a `PolicyDocument`, or is an unknown.
    fn add_inline(&mut self, resource: &Resource, holder: &Target, policy: &Value) {
        let (name, mut content) = match policy {
            Value::String(unknown) => (unknown.clone(), document(resource, "Policies", policy)),
            _ => (
                scalar(&policy["PolicyName"]).unwrap_or_else(|| resource.id.clone()),
                document(resource, "PolicyDocument", &policy["PolicyDocument"]),
            ),
        };
        // The items of one list are written in one deployment, but still overwrite each other.
        let held = self
            .draft
            .aws
            .entries
            .get(holder)
            .and_then(|entry| entry.content.as_identity()?.inline.items.get(&name));
        let is_repeated = resource.names.is_some()
            && held.is_some_and(|held| *held != content)
            && !resource.is_left_over
            && resource.conditions.is_empty();
        match self.clash(resource, holder, Some(&name), &content) {
            Some(Clash::Yields) if is_repeated => {
                content = Content::ReadFailed(format!(
                    "{} has two policies named {name}\nhint: rename one of them",
                    resource.origin
                ));
            }
            Some(Clash::Yields) => return self.change_identity(resource, holder, |_| {}),
            Some(Clash::Error(error)) => content = error,
            None => {}
        }
        self.change_identity(resource, holder, |identity| {
            drop(identity.inline.items.insert(name, content))
        });
    }

    pub fn add_permission_set(
        &mut self,
        resource: &Resource,
        target_type: TargetType,
        read: fn(&Value) -> PermissionSet,
    ) {
        let Some(own) = resource.own_target(target_type) else { return };
        let set = read(&resource.properties);
        if let Some(text) = set.inline {
            self.add_inline(
                resource,
                &own,
                &json!({ "PolicyName": PERMISSION_SET_INLINE, "PolicyDocument": text }),
            );
        }
        let [attached, boundary] = [set.attached, Vec::from_iter(set.boundary)]
            .map(|arns| self.policies(resource, &arns.into()));
        self.change_identity(resource, &own, |identity| {
            (identity.attached, identity.boundary) = (attached, boundary)
        });
        let mut links = resource.properties.clone();
        links["InlinePolicy"].take();
        if has_unknown(&links.to_string()) {
            self.doubt(&own, links.to_string());
        }
    }

    /// A global table is one table in each of its regions, each with a policy of its own.
    fn add_replicas(&mut self, table: &Resource) {
        for replica in one_or_many(&table.properties["Replicas"]) {
            let mut own = Resource { properties: json!({}), ..table.clone() };
            match scalar(&replica["Region"]).filter(|region| !has_unknown(region)) {
                Some(region) => own.region = region,
                None => own.conditions.extend(scalar(&derived("a replica's region", replica))),
            }
            if let Some(names) = &mut own.names {
                names.arn = names.arn.replacen(&table.region, &own.region, 1);
            }
            // An unknown stands for all that is inside it.
            let policy = &replica["ResourcePolicy"];
            if !policy.is_null() {
                own.properties["ResourcePolicy"] =
                    policy.get("PolicyDocument").unwrap_or(policy).clone();
            }
            self.create(&own, TargetType::Table, Some("ResourcePolicy"));
        }
    }

    fn add_clients(&mut self, resource: &Resource, provider: &Target) {
        let clients = one_or_many(&resource.properties["ClientIdList"]).iter().filter_map(scalar);
        let (unknown, known): (Vec<_>, Vec<_>) = clients.partition(|client| has_unknown(client));
        let entry = self.entry(resource, provider, || Content::NoPolicy);
        (entry.content, entry.claim) =
            (Content::OidcClients(known.into_iter().collect()), Claim::Explicit);
        for client in unknown {
            self.doubt(provider, client);
        }
    }

    fn add_bucket_access(&mut self, resource: &Resource, bucket: &Target) {
        let acl = scalar(&resource.properties["AccessControl"]);
        let settings = resource.properties.get("PublicAccessBlockConfiguration");
        let written = resource.properties.to_string();
        if has_unknown(&written) {
            self.doubt(bucket, written);
        }
        let block = settings.map(|settings| {
            // An unknown setting is guessed to be on, so that it raises no alarm of its own.
            let is_on = |name: &str| {
                scalar(settings.get(name).unwrap_or(settings))
                    .is_some_and(|flag| flag.eq_ignore_ascii_case("true") || has_unknown(&flag))
            };
            PublicAccessBlock {
                block_public_acls: is_on("BlockPublicAcls"),
                ignore_public_acls: is_on("IgnorePublicAcls"),
                block_public_policy: is_on("BlockPublicPolicy"),
                restrict_public_buckets: is_on("RestrictPublicBuckets"),
            }
        });
        // A new bucket blocks everything. One in the cloud may be older than that default.
        let is_cloud = self.counterpart.is_cloud();
        let access = BucketAccess {
            grants: Some(Grant::canned(&kebab_case(acl.as_deref().unwrap_or_default()))),
            public_access_block: if is_cloud {
                block
            } else {
                block.or(Some(PublicAccessBlock::ALL_ON))
            },
        };
        self.draft.created.insert(bucket.clone());
        self.entry(resource, bucket, || Content::BucketAccess(access));
    }

    fn add_organization_policy(&mut self, resource: &Resource) {
        let properties = &resource.properties;
        let (sort, name) = (
            scalar(&properties["Type"]).unwrap_or_default(),
            scalar(&properties["Name"]).unwrap_or_default(),
        );
        let (policy_type, level_type) = match sort.as_str() {
            "SERVICE_CONTROL_POLICY" => (TargetType::Scp, Some(TargetType::ScpTarget)),
            "RESOURCE_CONTROL_POLICY" => (TargetType::Rcp, Some(TargetType::RcpTarget)),
            _ => (TargetType::OrgPolicy, None),
        };
        let policy = resource.target(policy_type, &name);
        self.draft.created.insert(policy.clone());
        self.write_policy(resource, &policy, "Content");
        if has_unknown(&sort) {
            self.doubt(&policy, sort);
        }
        for level in level_type
            .map(|level_type| self.targets(resource, level_type, "TargetIds"))
            .unwrap_or_default()
        {
            if let Content::Guardrails(guardrails) =
                &mut self.entry(resource, &level, blanks::guardrails).content
            {
                guardrails.attached.items.insert(policy.clone(), ());
            }
        }
    }
}

/// `PublicRead` as S3 spells it: `public-read`.
fn kebab_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('-');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
