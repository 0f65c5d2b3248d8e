//! Policy languages: typed documents and what they mean for one request.

pub mod aws;
pub mod azure;
