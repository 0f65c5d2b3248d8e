//! The target that a request or a command is about.

#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    /// Empty for a listing of a whole account and region.
    pub name: &'a str,
    pub arn: &'a str,
    pub partition: &'a str,
    /// Empty for a target that is in no region.
    pub region: &'a str,
    pub account: &'a str,
}

impl<'a> Subject<'a> {
    /// The two parts of a name such as `domain/repository`. The first may hold the separator too.
    pub fn split(&self, separator: char) -> (&'a str, &'a str) {
        self.name.rsplit_once(separator).unwrap_or((self.name, ""))
    }
}
