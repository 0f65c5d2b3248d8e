//! The proofs that an application gives Entra ID in place of a secret.
//!
//! The SDK's own certificate credential needs OpenSSL, which poldrift does not link.

use std::fmt;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PSS_SHA256, RsaKeyPair};
use azure_core::credentials::Secret;
use azure_core::error::{Error, ErrorKind};
use azure_core::http::ClientMethodOptions;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const LIFETIME_SECONDS: i64 = 300;

pub enum Assertion {
    /// A token from another identity provider.
    Federated(Secret),
    /// A file with such a token. Its provider renews it, so it is read each time.
    FederatedFile(String),
    /// GitHub Actions gives out such a token at this URL.
    GitHub { http: reqwest::Client, url: String, bearer: Secret },
    /// A PEM file with a certificate and its private key. `audience` is the tenant's token URL.
    Certificate { path: String, client: String, audience: String },
}

impl fmt::Debug for Assertion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Assertion")
    }
}

fn refusal(message: String) -> Error {
    Error::with_message(ErrorKind::Credential, message)
}

fn read(path: &str) -> azure_core::Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| refusal(format!("cannot read {path}: {error}")))
}

#[async_trait::async_trait]
impl azure_identity::ClientAssertion for Assertion {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        match self {
            Self::Federated(token) => Ok(token.secret().to_owned()),
            Self::FederatedFile(path) => {
                Ok(String::from_utf8_lossy(&read(path)?).trim().to_owned())
            }
            Self::GitHub { http, url, bearer } => {
                let token = from_github(http, url, bearer).await;
                token.ok_or_else(|| {
                    refusal(
                        "GitHub gave no OIDC token, for which the job needs `id-token: write`"
                            .to_owned(),
                    )
                })
            }
            Self::Certificate { path, client, audience } => {
                let now = jiff::Timestamp::now().as_second();
                signed_token(&read(path)?, client, audience, now).ok_or_else(|| {
                    refusal(format!("{path} is not a PEM file with a certificate and its unencrypted RSA key\nhint: `openssl pkcs12 -in FILE.pfx -noenc -out FILE.pem` makes one"))
                })
            }
        }
    }
}

async fn from_github(http: &reqwest::Client, url: &str, bearer: &Secret) -> Option<String> {
    let mut url = reqwest::Url::parse(url).ok()?;
    url.query_pairs_mut().append_pair("audience", "api://AzureADTokenExchange");
    let reply = http.get(url).bearer_auth(bearer.secret()).send().await.ok()?;
    let body: Value = serde_json::from_slice(&reply.bytes().await.ok()?).ok()?;
    body["value"].as_str().map(str::to_owned)
}

/// The JSON Web Token that Entra ID documents for certificate credentials.
fn signed_token(pem: &[u8], client: &str, audience: &str, now: i64) -> Option<String> {
    let certificate = CertificateDer::from_pem_slice(pem).ok()?;
    let key = match PrivateKeyDer::from_pem_slice(pem).ok()? {
        PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok()?,
        key => RsaKeyPair::from_pkcs8(key.secret_der()).ok()?,
    };
    let header = json!({ "alg": "PS256", "typ": "JWT", "x5t#S256": URL_SAFE_NO_PAD.encode(Sha256::digest(&certificate)) });
    let claims = json!({
        "aud": audience, "iss": client, "sub": client, "jti": azure_core::Uuid::new_v4().to_string(),
        "nbf": now, "iat": now, "exp": now + LIFETIME_SECONDS,
    });
    let content = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&RSA_PSS_SHA256, &SystemRandom::new(), content.as_bytes(), &mut signature).ok()?;
    Some(format!("{content}.{}", URL_SAFE_NO_PAD.encode(signature)))
}

#[cfg(test)]
mod tests {
    use aws_lc_rs::encoding::AsDer;
    use aws_lc_rs::rsa::KeySize;
    use aws_lc_rs::signature::{KeyPair, RSA_PSS_2048_8192_SHA256, UnparsedPublicKey};
    use base64::engine::general_purpose::STANDARD;

    use super::*;

    #[test]
    fn a_certificate_signs_a_token_that_its_public_key_verifies() {
        let key = RsaKeyPair::generate(KeySize::Rsa2048).unwrap();
        let block = |name: &str, der: &[u8]| {
            format!("-----BEGIN {name}-----\n{}\n-----END {name}-----\n", STANDARD.encode(der))
        };
        let certificate = block("CERTIFICATE", b"any bytes");
        let pem = block("PRIVATE KEY", key.as_der().unwrap().as_ref()) + &certificate;
        let token = signed_token(pem.as_bytes(), "app", "https://login.example/t", 1000).unwrap();
        let (content, signature) = token.rsplit_once('.').unwrap();
        let public = UnparsedPublicKey::new(&RSA_PSS_2048_8192_SHA256, key.public_key().as_ref());
        public.verify(content.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap();
        let parts: Vec<Value> = content
            .split('.')
            .map(|part| serde_json::from_slice(&URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap())
            .collect();
        assert_eq!(parts[0]["x5t#S256"], URL_SAFE_NO_PAD.encode(Sha256::digest(b"any bytes")));
        assert_eq!([&parts[1]["sub"], &parts[1]["exp"]], [&json!("app"), &json!(1300)]);
        assert_eq!(signed_token(certificate.as_bytes(), "app", "", 0), None);
    }
}
