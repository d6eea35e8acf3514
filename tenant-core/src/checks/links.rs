//! Whether a link within the site leads anywhere.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use page_source::{Address, Dialect, Outline, Page};
use shared::{
    command::Check,
    ids::FieldName,
    policy::{self, Allow, ContentType, Generator, Policy},
};

use super::Checker;
use crate::{
    content::{
        Item, Text,
        addresses::{self, Kind, Resolved},
        text_fields,
    },
    error::Result,
    guard::Permit,
    markup::{self, Link, LinkKind},
};

type Problem = (Check, &'static str);

const NO_PAGE: Problem = (
    Check::BrokenLink,
    "leads to no page. If the site serves it some other way, an owner can list it in site.other_routes",
);
const NOT_LIVE: Problem = (Check::BrokenLink, "leads to a page that is not live. Publish the two together");
const NO_ANCHOR: Problem = (Check::BrokenAnchor, "names a heading that the page does not have");

/// `None` where the anchors can't be known, or may not be told.
type Anchors = Option<HashSet<String>>;

/// What has been learnt of other pages during one call.
#[derive(Default)]
pub struct Targets {
    items: HashMap<i64, Rc<Item>>,
    anchors: HashMap<i64, Anchors>,
}

/// The page whose links are followed.
pub struct Here<'a> {
    pub item: &'a Item,
    pub text: &'a Text,
    url: String,
    anchors: OnceCell<Anchors>,
    /// A text whose faults are no news, and its links.
    earlier: Option<(&'a Text, OnceCell<Known>)>,
}

#[derive(Default)]
struct Known {
    links: HashSet<String>,
    has_same_anchors: OnceCell<bool>,
}

impl<'a> Here<'a> {
    pub fn new(permit: &Permit, item: &'a Item, text: &'a Text) -> Result<Self> {
        Ok(Self { item, text, url: text.address(permit.policy)?.url, anchors: OnceCell::new(), earlier: None })
    }

    pub fn after(self, earlier: Option<&'a Text>) -> Self {
        Self { earlier: earlier.map(|text| (text, OnceCell::new())), ..self }
    }

    fn anchors(&self, permit: &Permit) -> &Anchors {
        self.anchors.get_or_init(|| anchors_of(permit, self.item, self.text))
    }

    /// Whether the earlier text has this link, and it fares there as it does here.
    fn is_no_news(&self, permit: &Permit, link: &str) -> bool {
        let Some((earlier, known)) = &self.earlier else { return false };
        let read = || {
            let url = earlier.address(permit.policy).ok()?.url;
            let content_type = self.item.content_type(permit.policy).ok()?;
            let links = links_in(permit.policy, content_type, earlier).found.into_iter();
            let links = links.filter(|link| link.kind == LinkKind::Page).map(|link| link.target).collect();
            (url == self.url && earlier.path == self.text.path).then_some(Known { links, ..Known::default() })
        };
        let Known { links, has_same_anchors } = known.get_or_init(|| read().unwrap_or_default());
        // It may lead to one of the page's own headings.
        let keeps_anchors = || anchors_of(permit, self.item, earlier) == *self.anchors(permit);
        links.contains(link) && (!link.contains('#') || *has_same_anchors.get_or_init(keeps_anchors))
    }
}

/// The Markdown fields that agents may read.
pub fn markdown_fields<'a>(
    page: &'a Page,
    content_type: &'a ContentType,
) -> impl Iterator<Item = (&'a FieldName, &'a str)> {
    let fields = text_fields(page, content_type, Allow::Read);
    fields.filter(|(_, kind, _)| *kind == policy::Kind::Markdown).map(|(name, _, markdown)| (name, markdown))
}

pub struct Links {
    pub found: Vec<Link>,
    /// False if the page could not be read through.
    pub are_all: bool,
}

/// The links and pictures in those fields.
pub fn links_in(policy: &Policy, content_type: &ContentType, text: &Text) -> Links {
    let Ok(page) = text.page() else { return Links { found: Vec::new(), are_all: false } };
    let dialect = Dialect::of(policy.site.generator, &text.path);
    let scans: Vec<_> = markdown_fields(&page, content_type).map(|(_, text)| markup::scan(dialect, text)).collect();
    let are_all = scans.iter().all(|scan| scan.unread.is_none());
    Links { found: scans.into_iter().flat_map(|scan| scan.links).collect(), are_all }
}

impl Checker<'_> {
    pub(super) fn problem_with_link(&self, here: &Here, link: &str) -> Result<Option<Problem>> {
        if here.is_no_news(self.permit, link) {
            return Ok(None);
        }
        let Some(target) = self.follow(here, link)? else { return Ok(None) };
        let is_here = target.path == here.url || target.holders.first().is_some_and(|&(item, _)| item == here.item.key);
        if is_here {
            return Ok(target.anchor.filter(|anchor| lacks(here.anchors(self.permit), anchor)).map(|_| NO_ANCHOR));
        }
        if target.holders.is_empty() {
            return Ok((!self.is_not_content(&target.path)).then_some(NO_PAGE));
        }
        for &(key, kind) in &target.holders {
            let item = self.item(key)?;
            let version = match &self.release {
                None => Some(item.draft),
                Some(release) => release.get(&key).copied().or(item.live.filter(|_| kind != Kind::Draft)),
            };
            let Some(version) = version else { continue };
            let Some(anchor) = &target.anchor else { return Ok(None) };
            let mut targets = self.targets.borrow_mut();
            if let std::collections::hash_map::Entry::Vacant(unknown) = targets.anchors.entry(key) {
                unknown.insert(anchors_of(self.permit, &item, &item.version(self.permit, version)?.text));
            }
            return Ok(targets.anchors.get(&key).is_some_and(|anchors| lacks(anchors, anchor)).then_some(NO_ANCHOR));
        }
        Ok(Some(NOT_LIVE))
    }

    fn follow(&self, here: &Here, link: &str) -> Result<Option<Resolved>> {
        // A template fills in such a target when the site is built.
        if link.contains(['{', '$']) {
            return Ok(None);
        }
        if let Some(mut file) = addresses::resolve_file(self.permit, here.text.path.as_str(), link)? {
            // A URL redirects after a move, but a file is simply gone.
            if let (None, Some(&(key, _))) = (&self.release, file.holders.first())
                && Address::comparable(&file.path).to_lowercase() != self.item(key)?.path.as_str().to_lowercase()
            {
                file.holders.clear();
            }
            return Ok(Some(file));
        }
        let Some(mut target) = addresses::resolve(self.permit, &here.url, link)? else { return Ok(None) };
        if target.holders.is_empty()
            && let Some(path) = self.untranslated(&target.path)
        {
            target.holders = addresses::holders(self.permit, &path)?;
        }
        Ok(Some(target))
    }

    /// Astro serves the main language's page where a translation is missing.
    fn untranslated(&self, path: &str) -> Option<String> {
        let site = &self.permit.policy.site;
        let (locale, rest) = path.strip_prefix('/')?.split_once('/')?;
        let is_locale = site.locales.iter().any(|known| known.as_str().eq_ignore_ascii_case(locale));
        (site.generator == Generator::Astro && is_locale).then_some(format!("/{}/{rest}", site.locales.first()?))
    }

    /// The home page, files such as pictures and feeds, and the routes that the owner lists.
    fn is_not_content(&self, path: &str) -> bool {
        let extension = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension);
        let is_file = extension.is_some_and(|extension| {
            extension.starts_with(|c: char| c.is_ascii_alphabetic()) && !["html", "md", "mdx"].contains(&extension)
        });
        let routes = &self.permit.policy.site.other_routes;
        is_file || path.len() <= 1 || routes.iter().any(|route| format!("{path}/").starts_with(route))
    }

    fn item(&self, key: i64) -> Result<Rc<Item>> {
        if let Some(item) = self.targets.borrow().items.get(&key) {
            return Ok(item.clone());
        }
        let item = Rc::new(Item::by_key(self.permit, key)?);
        self.targets.borrow_mut().items.insert(key, item.clone());
        Ok(item)
    }
}

fn lacks(anchors: &Anchors, anchor: &str) -> bool {
    // Browsers know the first; Starlight gives the second to every title.
    let is_built_in = ["top", "_top"].contains(&anchor) || anchor.starts_with(":~:");
    !is_built_in && anchors.as_ref().is_some_and(|anchors| !anchors.contains(anchor))
}

fn anchors_of(permit: &Permit, item: &Item, text: &Text) -> Anchors {
    item.content_type(permit.policy).ok().filter(|known| known.allows_field(FieldName::BODY, Allow::Read))?;
    let body = text.page().ok()?.body();
    let outline = Outline::of(body, Dialect::of(permit.policy.site.generator, &text.path));
    let written_as_html = [" id=", " name="].into_iter().flat_map(|attribute| body.split(attribute).skip(1));
    let written_as_html =
        written_as_html.filter_map(|rest| rest.trim_start_matches(['"', '\'']).split(['"', '\'', '>', ' ']).next());
    Some(outline.headings.into_iter().map(|heading| heading.anchor).chain(written_as_html.map(str::to_owned)).collect())
}
