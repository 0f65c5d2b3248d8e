//! The identity providers that give tokens to anyone who signs up.
//!
//! All customers of such a *shared issuer* are the same principal to AWS. Only a claim in the token
//! tells which customer, or *tenant*, is calling. The list follows the IAM User Guide's
//! "Identity-provider controls for shared OIDC providers", with the built-in web identity providers.

use crate::policy::aws::Pattern;

pub struct SharedIssuer {
    /// The issuer's URL without its scheme.
    pub host: &'static str,
    /// The claims that name the tenant.
    claims: &'static [&'static str],
    /// The texts that come before and after the tenant's name in those claims.
    forms: &'static [(&'static str, char)],
}

const fn issuer(
    host: &'static str,
    claims: &'static [&'static str],
    forms: &'static [(&'static str, char)],
) -> SharedIssuer {
    SharedIssuer { host, claims, forms }
}

/// Microsoft Sentinel's tokens are all alike, and the name of the session tells the workspace.
pub const SENTINEL: &str = "sts.windows.net/33e01921-4d64-4f8c-a055-5bdaffd5e33d";

const GITHUB_FORMS: &[(&str, char)] = &[
    ("repo:", '/'),
    ("job_workflow_ref:", '/'),
    ("repository_id:", ':'),
    ("repository_owner:", ':'),
    ("repository_owner_id:", ':'),
];

static SHARED_ISSUERS: [SharedIssuer; 25] = [
    issuer(
        "token.actions.githubusercontent.com",
        &[
            "sub",
            "repository",
            "repository_id",
            "repository_owner",
            "repository_owner_id",
            "enterprise_id",
            "actor_id",
            "job_workflow_ref",
        ],
        GITHUB_FORMS,
    ),
    issuer("vstoken.actions.githubusercontent.com", &["sub"], GITHUB_FORMS),
    issuer(
        "oidc-configuration.audit-log.githubusercontent.com",
        &["sub"],
        &[("https://github.com/", '/')],
    ),
    issuer(
        "gitlab.com",
        &["sub", "namespace_id", "project_id", "user_id"],
        &[("project_path:", '/'), ("project_id:", ':')],
    ),
    issuer("app.terraform.io", &["sub"], &[("organization:", ':')]),
    issuer(
        "agent.buildkite.com",
        &["sub", "organization_id", "organization_slug", "pipeline_id"],
        &[("organization:", ':')],
    ),
    issuer(
        "api.pulumi.com/oidc",
        &["sub", "aud"],
        &[("pulumi:deploy:org:", ':'), ("pulumi:environments:org:", ':'), ("aws:", ':')],
    ),
    issuer("proidc.upbound.io", &["sub"], &[("mcp:", '/')]),
    issuer("oidc.codefresh.io", &["sub"], &[("account:", ':')]),
    issuer("studio.datachain.ai/api", &["sub"], &[("credentials:", '/')]),
    issuer("scalr.io", &["sub"], &[("account:", ':')]),
    issuer("tokens.cloud.shisho.dev", &["sub"], &[("job:", ':')]),
    issuer("sandboxes.cloud", &["aud"], &[]),
    issuer("oidc.vercel.com", &["aud", "sub"], &[("https://vercel.com/", '/'), ("owner:", ':')]),
    // IBM Turbonomic.
    issuer("rh-oidc.s3.us-east-1.amazonaws.com/22ejnvnnturfmt6km08idd0nt4hekbn7", &["sub"], &[]),
    issuer("rh-oidc.s3.us-east-1.amazonaws.com/23e3sd27sju1hoou6ohfs68vbno607tr", &["sub"], &[]),
    issuer("rh-oidc.s3.us-east-1.amazonaws.com/23ne21h005qjl3n33d8dui5dlrmv2tmg", &["sub"], &[]),
    issuer("rh-oidc.s3.us-east-1.amazonaws.com/24jrf12m5dj7ljlfb4ta2frhrcoadm26", &["sub"], &[]),
    issuer("oidc.op1.openshiftapps.com/2f785sojlpb85i7402pk3qogugim5nfb", &["sub"], &[]),
    issuer("oidc.op1.openshiftapps.com/2c51blsaqa9gkjt0o9rt11mle8mmropu", &["sub"], &[]),
    issuer(SENTINEL, &[], &[]),
    issuer("accounts.google.com", &["sub", "aud", "oaud"], &[]),
    issuer("cognito-identity.amazonaws.com", &["sub", "aud"], &[]),
    issuer("graph.facebook.com", &["sub", "app_id", "id"], &[]),
    issuer("www.amazon.com", &["sub", "app_id", "user_id"], &[]),
];

/// The host and path of a federated principal, or a SAML provider's whole ARN.
pub fn issuer_of(provider: &str) -> &str {
    provider.split_once(":oidc-provider/").map_or(provider, |(_, host)| host)
}

impl SharedIssuer {
    /// `provider` is a federated principal, or an issuer's host.
    pub fn of_provider(provider: &str) -> Option<&'static Self> {
        let host = issuer_of(provider).trim_end_matches('/');
        SHARED_ISSUERS.iter().find(|shared| shared.host.eq_ignore_ascii_case(host))
    }

    /// The issuer whose tenant the context key `key`, in lower case, names.
    pub fn of_tenant_key(key: &str) -> Option<&'static Self> {
        let (host, claim) = key.rsplit_once(':')?;
        Self::of_provider(host).filter(|shared| shared.claims.contains(&claim))
    }

    /// The one tenant whose tokens can match `pattern`. `None` if a wildcard falls in the name,
    /// which anyone may then register: `repo:acme*` lets in `acme-2`.
    pub fn tenant<'p>(&self, pattern: &'p Pattern) -> Option<&'p str> {
        let fixed = str::from_utf8(pattern.prefix()).ok()?;
        let mut forms = self.forms.iter();
        let (rest, end) = forms
            .find_map(|&(head, end)| Some((fixed.strip_prefix(head)?, end)))
            .unwrap_or((fixed, '/'));
        let stops_in_head = self.forms.iter().any(|(head, _)| head.starts_with(fixed));
        if stops_in_head && !pattern.is_literal() {
            return None;
        }
        // GitHub may write an owner as name@id.
        match rest.split_once([end, '@']) {
            Some((name, _)) => Some(name),
            None if pattern.is_literal() => Some(rest),
            None => None,
        }
    }
}
