//! A published issue as a mail. Its words stay text, both to a mail client and to Mailjet's template language.

use askama::Template;
use page_source::{Address, Dialect, visible_markdown};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use shared::{
    ids::{FieldName, ItemId, PagePath},
    refuse,
};
use url::Url;

use super::channel;
use crate::{
    content::{Item, Version, addresses, value_as_text},
    error::{Error, Result},
    guard::Permit,
    reading::plainly_parsed,
};

/// Gmail cuts a mail off at 102 kB, and the link to unsubscribe would go with the rest.
const MOST_HTML_BYTES: usize = 100_000;
const LONGEST_SUBJECT: usize = 250;
/// Those in which Mailjet has a page to unsubscribe on, besides English.
const UNSUBSCRIBE_LANGUAGES: [&str; 5] = ["de", "es", "fr", "it", "nl"];
const WORD_JOINER: char = '\u{2060}';

pub struct Mail {
    pub issue: Item,
    pub version: Version,
    pub subject: String,
    pub html: String,
    pub text: String,
}

#[derive(Template)]
#[template(path = "newsletter.html")]
struct Html<'a> {
    language: &'a str,
    subject: &'a str,
    body: &'a str,
    url: &'a str,
    footer: &'a str,
    unsubscribe_link: &'a str,
    unsubscribe_label: &'a str,
}

impl Mail {
    /// Of the issue's live version, and only of its title and body, which the policy has made public.
    pub fn of(permit: &Permit, id: &ItemId) -> Result<Self> {
        let (policy, channel) = (permit.policy, channel(permit)?);
        let issue = Item::load_as(permit, id, &channel.issue_type)?;
        let Some(version) = issue.live_version(permit)? else {
            refuse!(
                Conflict,
                "{id} is not published, and only what is published can be mailed. Use publish_content first"
            );
        };
        let page = version.text.page()?;
        let title = page.field(FieldName::TITLE).map(value_as_text).unwrap_or_default();
        let words = title.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let subject = inert(&words.collect::<Vec<_>>().join(" "));
        if !(1..=LONGEST_SUBJECT).contains(&subject.chars().count()) {
            refuse!(Conflict, "the title of {id} is the mail's subject, so it needs 1 to {LONGEST_SUBJECT} characters");
        }
        let Ok(base) = Url::parse(&Address::on_site(&policy.site, &version.text.address(policy)?.url)) else {
            refuse!(EmailChannelInvalid, "site.url is not a URL that a mail can link to");
        };
        let markdown = visible_markdown(page.body(), Dialect::of(policy.site.generator, &version.text.path));
        let events = mailable(permit, &version.text.path, &markdown, &base)?;
        let mut body = String::new();
        pulldown_cmark::html::push_html(&mut body, events.iter().cloned());

        let language = channel.locale.get(..2).unwrap_or("en");
        let of_the_link = if UNSUBSCRIBE_LANGUAGES.contains(&language) { language } else { "en" };
        let unsubscribe_link = &format!("[[UNSUB_LINK_{}]]", of_the_link.to_uppercase());
        let (url, footer, unsubscribe_label) =
            (&link(&base, "").unwrap_or_default(), channel.footer.trim(), &channel.unsubscribe_label);
        let html =
            Html { language, subject: &subject, body: &inert(&body), url, footer, unsubscribe_link, unsubscribe_label };
        let html = html.render().map_err(|_| Error::fault("the mail's template failed"))?;
        if html.len() > MOST_HTML_BYTES {
            refuse!(
                Conflict,
                "{id} is {} bytes as a mail, and mail clients cut one off past {MOST_HTML_BYTES}",
                html.len()
            );
        }
        let ending = [url, footer, &format!("{unsubscribe_label}: {unsubscribe_link}")].map(str::to_owned);
        let ending: Vec<_> = ending.into_iter().filter(|line| !line.is_empty()).collect();
        let text = format!("{subject}\n\n{}\n\n-- \n{}\n", inert(plain(&events).trim()), ending.join("\n"));
        Ok(Self { issue, version, subject, html, text })
    }
}

/// The Markdown with its raw HTML as text, and with links that work away from the site.
fn mailable<'a>(permit: &Permit, from: &PagePath, markdown: &'a str, base: &Url) -> Result<Vec<Event<'a>>> {
    let mut events: Vec<_> = plainly_parsed(markdown).collect();
    for event in &mut events {
        match event {
            Event::Start(tag @ Tag::HtmlBlock) => *tag = Tag::CodeBlock(CodeBlockKind::Indented),
            Event::End(tag @ TagEnd::HtmlBlock) => *tag = TagEnd::CodeBlock,
            Event::Html(markup) | Event::InlineHtml(markup) => *event = Event::Text(markup.clone()),
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let page = url_of_file(permit, from, dest_url)?;
                *dest_url = link(base, page.as_deref().unwrap_or(dest_url)).unwrap_or_default().into();
            }
            _ => {}
        }
    }
    Ok(events)
}

/// A site's generator turns a link to a page's file into one to its URL.
fn url_of_file(permit: &Permit, from: &PagePath, target: &str) -> Result<Option<String>> {
    let Some(file) = addresses::resolve_file(permit, from.as_str(), target)? else { return Ok(None) };
    let anchor = file.anchor.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
    let live = file.item().map(|key| Item::by_key(permit, key)?.live_version(permit)).transpose()?.flatten();
    let address = live.and_then(|live| live.text.address(permit.policy).ok());
    Ok(address.map(|address| Address::on_site(&permit.policy.site, &address.url) + &anchor))
}

fn link(base: &Url, target: &str) -> Option<String> {
    let url = base.join(target).ok().filter(|url| matches!(url.scheme(), "https" | "http" | "mailto"))?;
    Some(url.as_str().replace("[[", "%5B%5B").replace('{', "%7B"))
}

fn plain(events: &[Event]) -> String {
    let (mut text, mut targets, mut numbers) = (String::new(), Vec::new(), Vec::<Option<u64>>::new());
    let end_with = |text: &mut String, lines: &str| {
        text.truncate(text.trim_end().len());
        text.push_str(lines);
    };
    for event in events {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(words),
            Event::SoftBreak => text.push(' '),
            Event::HardBreak | Event::End(TagEnd::TableHead | TagEnd::TableRow) => end_with(&mut text, "\n"),
            Event::End(TagEnd::TableCell) => text.push('\t'),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => targets.push(dest_url),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let target = targets.pop().filter(|target| !text.ends_with(target.trim_end_matches('/')));
                text.extend(target.map(|target| format!(" <{target}>")));
            }
            Event::Start(Tag::List(first)) => numbers.push(*first),
            Event::Start(Tag::Item) => {
                if !text.ends_with('\n') {
                    text.push('\n');
                }
                text.push_str(&"  ".repeat(numbers.len().clamp(1, 8) - 1));
                let number = numbers.last_mut().and_then(|next| next.replace((*next)? + 1));
                text.push_str(&number.map_or("- ".to_owned(), |number| format!("{number}. ")));
            }
            Event::End(TagEnd::List(_)) => {
                numbers.pop();
                end_with(&mut text, if numbers.is_empty() { "\n\n" } else { "\n" });
            }
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                end_with(&mut text, "\n\n");
            }
            _ => {}
        }
    }
    text
}

/// Splits each `[[`, `{{` and `{%` with an invisible character. Mailjet would fill in a reader's data there.
fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for next in text.chars() {
        if matches!((inert.chars().next_back(), next), (Some('['), '[') | (Some('{'), '{' | '%')) {
            inert.push(WORD_JOINER);
        }
        inert.push(next);
    }
    inert
}
