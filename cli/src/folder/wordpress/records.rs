//! Streams a WXR file, one child of its `<channel>` at a time.

use std::{io::BufReader, path::Path};

use anyhow::{Context as _, Result};
use quick_xml::{
    NsReader,
    events::{BytesStart, Event},
    name::ResolveResult,
};

use crate::folder::{
    Fault,
    stored::{TextFile, open_text},
};

/// What any other element holds is its text, tags and all.
const CONTAINERS: [&str; 5] = ["rss", "channel", "item", "wp:author", "wp:postmeta"];
/// An export needs five levels. Dropping an element recurses on them.
const DEEPEST_ELEMENT: usize = 16;
/// The first that a namespace's URL has gives its prefix. The URLs vary with WXR's version.
const PREFIXES: [(&str, &str); 4] =
    [("/excerpt", "excerpt"), ("wordpress.org/export/", "wp"), ("/modules/content", "content"), ("/dc/", "dc")];

#[derive(Default)]
pub struct Element {
    /// With the prefix that WordPress uses, whichever the file has.
    pub name: String,
    pub line: usize,
    pub text: String,
    /// A term's taxonomy.
    pub domain: Option<String>,
    children: Vec<Element>,
}

impl Element {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// A child's text, which is empty if there is no such child.
    pub fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().map_or("", |child| child.text.trim())
    }

    /// A post's custom fields.
    pub fn meta(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all("wp:postmeta").map(|meta| (meta.get("wp:meta_key"), meta.get("wp:meta_value")))
    }
}

pub struct Records {
    name: String,
    reader: NsReader<BufReader<TextFile>>,
    line: usize,
    open: Vec<Element>,
    /// How many tags are open within the text of the last of `open`.
    inner_tags: usize,
}

impl Records {
    pub fn open(path: &Path) -> Result<Self> {
        let text = open_text(path).with_context(|| format!("cannot open {}", path.display()))?;
        let mut reader = NsReader::from_reader(BufReader::new(text));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, reader, line: 1, open: Vec::new(), inner_tags: 0 })
    }

    pub fn fault(&self, line: usize, cause: String) -> Fault {
        Fault { path: self.name.clone(), line: Some(line), cause }
    }

    /// Only a whole record is given, so a file that is cut short cannot lose a post's password.
    pub fn read(&mut self) -> Result<Option<Element>, Fault> {
        let mut buffer = Vec::new();
        loop {
            self.line += buffer.drain(..).filter(|byte| *byte == b'\n').count();
            match self.reader.read_event_into(&mut buffer).map_err(|error| self.unreadable(&error))? {
                Event::Start(tag) => self.start(&tag),
                Event::End(tag) if self.inner_tags > 0 => {
                    self.inner_tags -= 1;
                    self.add_text(&format!("</{}>", &*tag));
                }
                Event::End(_) => match (self.open.pop(), self.open.as_mut_slice()) {
                    (record, [_, channel]) if channel.name == "channel" => return Ok(record),
                    (Some(element), [_, _, .., parent] | [_, parent]) => parent.children.push(element),
                    _ => {}
                },
                Event::Text(text) => self.add_text(&text.xml10_content()),
                Event::CData(text) => self.add_text(&text.xml10_content()),
                Event::GeneralRef(reference) => self.add_text(&resolve(&reference)),
                Event::Eof if self.open.is_empty() => return Ok(None),
                Event::Eof => return Err(self.fault(self.line, "the file is cut short. Export it again".to_owned())),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart) {
        let is_in_text = self.open.last().is_some_and(|parent| !CONTAINERS.contains(&parent.name.as_str()));
        if is_in_text || self.open.len() == DEEPEST_ELEMENT {
            self.inner_tags += 1;
            return self.add_text(&format!("<{}>", &**tag));
        }
        let (namespace, local_name) = self.reader.resolver().resolve_element(tag.name());
        let prefix = match namespace {
            ResolveResult::Bound(url) => PREFIXES.iter().find(|(part, _)| url.into_inner().contains(part)),
            _ => None,
        };
        let name = match prefix {
            Some((_, prefix)) => format!("{prefix}:{}", local_name.into_inner()),
            None => tag.name().into_inner().to_owned(),
        };
        let domain = tag.try_get_attribute("domain").ok().flatten().map(|domain| domain.value.into_owned());
        self.open.push(Element { name, line: self.line, domain, ..Element::default() });
    }

    fn add_text(&mut self, text: &str) {
        let is_kept = |name: &str| name != "wp:comment" && !CONTAINERS.contains(&name);
        if let Some(element) = self.open.last_mut().filter(|element| is_kept(&element.name)) {
            element.text += text;
        }
    }

    fn unreadable(&self, error: &quick_xml::Error) -> Fault {
        let cause = match error {
            quick_xml::Error::Encoding(_) => "this is not UTF-8. Save the file as UTF-8".to_owned(),
            error => format!("invalid XML: {}", anyhow::Error::new(error.clone()).root_cause()),
        };
        self.fault(self.line, format!("{cause}. Nothing after this was read"))
    }
}

/// Old exports have HTML's entities in their titles, which are read as HTML later.
fn resolve(reference: &str) -> String {
    let written = format!("&{reference};");
    quick_xml::escape::unescape(&written).map_or_else(|_| written.clone(), Into::into)
}
