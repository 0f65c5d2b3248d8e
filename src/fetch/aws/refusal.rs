//! The error code and message in a reply, whichever protocol the service speaks.

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_types::error::ErrorMetadata;
use serde_json::Value;

use super::xml::Element;

pub fn read(reply: &HttpResponse) -> ErrorMetadata {
    let body = reply.body().bytes().unwrap_or_default();
    let (xml, json) = (Element::parse(body), serde_json::from_slice::<Value>(body).ok());
    let field = |name: &str| match (&xml, &json) {
        (Some(root), _) => root.find(name).map(|element| element.text.as_str()),
        (None, json) => json.as_ref()?.get(name)?.as_str(),
    };
    let in_headers = ["x-amzn-query-error", "x-amzn-errortype"]
        .iter()
        .find_map(|name| reply.headers().get(name));
    let mut error = ErrorMetadata::builder();
    if let Some(code) =
        in_headers.or_else(|| ["__type", "Code", "code"].into_iter().find_map(field))
    {
        error = error.code(bare(code));
    }
    if let Some(message) = ["Message", "message", "errorMessage"].into_iter().find_map(field) {
        error = error.message(message);
    }
    error.build()
}

/// Takes `Code` out of `namespace#Code`, `Code:url` and `Code;Sender`.
fn bare(code: &str) -> &str {
    let code = code.split([':', ';']).next().unwrap_or(code);
    code.rsplit('#').next().unwrap_or(code)
}
