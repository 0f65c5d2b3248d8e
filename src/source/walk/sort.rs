//! What a folder's listing says of an entry.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    File,
    Folder,
    /// A link, a device, or something of which the listing says nothing.
    Other,
}
