//! The target that a request or a command is about.

#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    pub name: &'a str,
    pub arn: &'a str,
    pub account: &'a str,
}
