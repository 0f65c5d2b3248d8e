//! What poldrift knows of each AWS service, as data.

pub mod api;
