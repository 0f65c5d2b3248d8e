//! The HTTPS client, with the proxy and the certificates that the AWS CLI would use.

use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_http_client::{Builder, ConnectorBuilder};
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::http::SharedHttpClient;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::fetch::aws::failure::{Class, Failure, Reply};

/// With a `ca_bundle`, only the certificates in that file are trusted.
pub fn client(ca_bundle: Option<&str>) -> Reply<SharedHttpClient> {
    let context = match ca_bundle {
        None => TlsContext::default(),
        Some(path) => trusting(path).map_err(|cause| {
            let message = format!(
                "cannot use the CA bundle {path}: {cause}\n\
                 hint: point AWS_CA_BUNDLE or ca_bundle at a \
                 PEM file of certificates"
            );
            Failure::new(Class::Final, message)
        })?,
    };
    Ok(Builder::new().build_with_connector_fn(move |settings, components| {
        let mut connector = ConnectorBuilder::default()
            .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
            .tls_context(context.clone());
        connector
            .set_connector_settings(settings.cloned())
            .set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.proxy_config(ProxyConfig::from_env()).build()
    }))
}

fn trusting(path: &str) -> Result<TlsContext, BoxError> {
    let pem = std::fs::read(path)?;
    // The SDK would panic on a certificate that it cannot read.
    let mut roots = rustls::RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(&pem) {
        roots.add(certificate?)?;
    }
    if roots.is_empty() {
        return Err("it holds no certificate".into());
    }
    let store = TrustStore::empty().with_pem_certificate(pem);
    Ok(TlsContext::builder().with_trust_store(store).build()?)
}
