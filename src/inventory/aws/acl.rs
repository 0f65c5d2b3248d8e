//! What S3's canned ACLs grant.

use std::collections::BTreeSet;

use super::content::Grant;

/// The canonical user through which EC2 reads machine images.
const EC2_READER: &str = "6aa5a366c34c1cbe25dc49211496e913e0351eb0e8c37aa3477e40942ec6b97c";

impl Grant {
    /// The grants of an ACL such as `public-read`, without the owner's own.
    pub fn canned(name: &str) -> BTreeSet<Self> {
        let grants: &[(&str, &str)] = match name {
            "public-read" => &[("AllUsers", "READ")],
            "public-read-write" => &[("AllUsers", "READ"), ("AllUsers", "WRITE")],
            "authenticated-read" => &[("AuthenticatedUsers", "READ")],
            "log-delivery-write" => &[("LogDelivery", "WRITE"), ("LogDelivery", "READ_ACP")],
            "aws-exec-read" => &[(EC2_READER, "READ")],
            _ => &[],
        };
        grants.iter().map(|(grantee, permission)| Self::new(grantee, permission)).collect()
    }
}
