//! An XML reply as a tree. Unlike the SDK's parser, this one refuses a document that ends early.

use quick_xml::Reader;
use quick_xml::events::Event;

/// Far deeper than any reply of AWS, and shallow enough to walk by recursion.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub struct Element {
    /// Without its namespace prefix.
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// Returns the root element, or `None` unless `body` is one whole document.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let mut reader = Reader::from_str(std::str::from_utf8(body).ok()?);
        reader.config_mut().expand_empty_elements = true;
        // The first of the open elements stands for the document.
        let mut open = vec![Self::default()];
        while open.len() <= MAX_DEPTH {
            match reader.read_event().ok()? {
                Event::Start(tag) => {
                    let name = tag.local_name().as_ref().to_owned();
                    open.push(Self { name, ..Self::default() });
                }
                Event::End(_) => {
                    let closed = open.pop()?;
                    open.last_mut()?.children.push(closed);
                }
                Event::Text(text) => open.last_mut()?.text.push_str(&text),
                Event::CData(text) => open.last_mut()?.text.push_str(&text),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    open.last_mut()?.text.push_str(&quick_xml::escape::unescape(&reference).ok()?);
                }
                Event::Eof => {
                    let [document] = <[Self; 1]>::try_from(open).ok()?;
                    let [root] = <[Self; 1]>::try_from(document.children).ok()?;
                    return Some(root);
                }
                _ => {}
            }
        }
        None
    }

    pub fn children_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element of that name, at any depth, this one included.
    pub fn find(&self, name: &str) -> Option<&Self> {
        if self.name == name {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(name))
    }
}

#[cfg(test)]
mod tests {
    use super::Element;

    #[test]
    fn only_a_whole_document_is_read() {
        let whole = "<?xml version=\"1.0\"?>\n<n:a xmlns:n=\"x\"><b> &quot;é&#x41;<![CDATA[<]]></b><c/></n:a>";
        let root = Element::parse(whole.as_bytes()).unwrap();
        assert_eq!((root.name.as_str(), root.find("b").unwrap().text.as_str()), ("a", " \"éA<"));
        for length in 0..whole.len() {
            assert!(Element::parse(&whole.as_bytes()[..length]).is_none(), "{length}");
        }
        let deep = format!("{}{}", "<a>".repeat(100_000), "</a>".repeat(100_000));
        for broken in ["<a></b>", "<a/><a/>", "</a>", "<a>&unknown;</a>", "{}", &deep] {
            assert!(Element::parse(broken.as_bytes()).is_none());
        }
    }
}
