//! Tells which IAM action an AWS request needs.

use std::sync::LazyLock;

use regex::Regex;

use super::http::Request;

/// The REST operations of the SDK crates: the service, a part of the path, and the action's name.
const OF_SDK_CRATES: [(&str, &str, &str); 6] = [
    ("s3", "?policy", "GetBucketPolicy"),
    ("s3", "?acl", "GetBucketAcl"),
    ("s3", "?publicAccessBlock", "GetBucketPublicAccessBlock"),
    ("s3", "ListBuckets", "ListAllMyBuckets"),
    ("elasticfilesystem", "/policy", "DescribeFileSystemPolicy"),
    ("elasticfilesystem", "/file-systems", "DescribeFileSystems"),
];

struct Operation {
    signing_name: String,
    name: String,
    action: String,
    /// Matches the method and the path.
    route: Regex,
}

/// The generated table is private to the crate, so it is read as text.
static TABLE: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let pattern = |text| Regex::new(text).unwrap();
    let (service, label) = (pattern(r#"signing_name: "(.*)""#), pattern(r"\\\{[\w\\+]+\\\}"));
    let row = pattern(r#"name: "(.*)",\s*action: "(.*)",\s*method: "(.*)",\s*path: "([^"?]*)"#);
    let mut operations = Vec::new();
    for file in super::repository().join("src/service/api/table").read_dir().unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for (_, [name, action, method, path]) in row.captures_iter(&text).map(|row| row.extract()) {
            let path = label.replace_all(&regex::escape(path), "[^/?]+").into_owned();
            operations.push(Operation {
                signing_name: service.captures(&text).unwrap()[1].to_owned(),
                name: name.to_owned(),
                action: action.to_owned(),
                route: Regex::new(&format!(r"^{method} {path}(\?|$)")).unwrap(),
            });
        }
    }
    operations
});

impl Request {
    pub fn action(&self) -> String {
        let service = self.signed_for().1;
        let target = self.headers.get("x-amz-target").and_then(|target| target.rsplit('.').next());
        let named = target.or_else(|| self.body.strip_prefix("Action=")?.split('&').next());
        let line = format!("{} {}", self.method, self.path);
        let in_table = TABLE
            .iter()
            .filter(|one| one.signing_name == service)
            .find(|one| named.map_or_else(|| one.route.is_match(&line), |name| one.name == name));
        let by_path = || {
            let is_it = |(own, sign, _): &&(&str, &str, _)| *own == service && line.contains(sign);
            OF_SDK_CRATES.iter().find(is_it).map(|(.., name)| *name)
        };
        match (in_table, named.or_else(by_path)) {
            (Some(operation), _) => operation.action.clone(),
            (None, Some(name)) => format!("{service}:{name}"),
            (None, None) if self.method == "HEAD" => "s3:ListBucket".to_owned(),
            (None, None) => panic!("unexpected {self:?}"),
        }
    }
}
