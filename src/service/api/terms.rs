//! The short names in which the generated files are written.

pub use super::model::Area::{Anywhere, InPartition, Region};
pub use super::model::Place::{Body, Header, Path, Payload, Query};
pub use super::model::Shape::{Boolean, Integer, Json, Repeated, Structure, Text, Wrapped};
pub use super::model::Variant::{DualStack, Fips, FipsDualStack, Plain};
pub use super::model::{Api, Operation, Paging, Protocol};
use super::model::{Area, Endpoint, Member, Place, Shape, Variant};

pub const fn member(name: &'static str, wire: &'static str, place: Place, shape: Shape) -> Member {
    Member { name, wire, place, shape }
}

pub const fn endpoint(
    area: Area,
    variant: Variant,
    host: Option<&'static str>,
    signing_region: Option<&'static str>,
) -> Endpoint {
    Endpoint { area, variant, host, signing_region }
}
