//! Names that are checked once, as they are parsed.

use std::{borrow::Borrow, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidName(&'static str);

impl From<InvalidName> for crate::refusal::Refusal {
    fn from(error: InvalidName) -> Self {
        crate::refusal::Code::InvalidArgument.because(error.0)
    }
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident: $is_valid:path, $rule:literal;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidName;

            fn try_from(text: String) -> Result<Self, InvalidName> {
                if $is_valid(&text) { Ok(Self(text)) } else { Err(InvalidName($rule)) }
            }
        }

        impl FromStr for $name {
            type Err = InvalidName;

            fn from_str(text: &str) -> Result<Self, InvalidName> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )+};
}

names! {
    /// Also the name of the tenant's Durable Object.
    TenantId: is_slug, "a tenant's name is 1 to 40 lower-case letters, digits and inner hyphens";
    /// Unique in an installation, and part of URLs and KV keys.
    SiteName: is_slug, "a site's name is 1 to 40 lower-case letters, digits and inner hyphens";
    /// A person or a deploy token.
    ActorId: is_token, "an actor's id is 1 to 64 letters, digits, hyphens and underscores";
    /// Names a deploy token within its site.
    TokenLabel: is_token, "a token's label is 1 to 64 letters, digits, hyphens and underscores";
    ItemId: is_token, "an id is the short `id` that search and lists return, not a URL or a path";
    /// A command that waits for a person or for its time.
    RequestId: is_token, "a request id is the `request_id` that the tool returned";
    PlanId: is_token, "a plan id is the `plan_id` that create_plan returned";
    /// A job that drafts an issue or schedules a campaign.
    JobId: is_token, "a job's id is the `job_id` that the tool returned";
    CampaignId: is_token, "a campaign's id is the `campaign_id` that schedule_campaign or list_campaigns returned";
    /// The policy's name for a mailing list. It cannot be mistaken for the provider's id.
    ListAlias: is_alias, "a list's alias starts with a letter, and is 1 to 64 letters, digits, hyphens and underscores";
    TypeName: is_token, "a type's name is 1 to 64 letters, digits, hyphens and underscores";
    /// A top-level key of the front matter, or `body`.
    FieldName: is_token, "a field's name is 1 to 64 letters, digits, hyphens and underscores";
    Locale: is_token, "a locale is a language tag such as en or pt-br";
    PluginName: is_slug, "a plugin's name is 1 to 40 lower-case letters, digits and inner hyphens";
    CollectionName: is_token, "a collection's name is 1 to 64 letters, digits, hyphens and underscores";
    /// With its plugin's name it makes a tool's, which some clients cut at 64 characters.
    EntryName: is_short_token, "the name of an entry or an argument is 1 to 22 letters, digits, hyphens and underscores";
    PublisherName: is_token, "a publisher's name is 1 to 64 letters, digits, hyphens and underscores";
    /// Ed25519, in base64url.
    PublisherKey: is_public_key, "a publisher's key is the 43 characters that `pressgate plugin keygen` printed";
    IdempotencyKey: is_printable, "an idempotency key is 1 to 200 characters, none of them a control character";
    /// A file's place in the site's content folder. It can never lead out of that folder.
    PagePath: is_relative_path,
        "a path is relative, like blog/hello.md: at most 400 bytes, with no empty, `.` or `..` part, and no colon, backslash or control character";
}

impl SiteName {
    /// The site that `/mcp` serves.
    pub fn default_site() -> Self {
        Self("default".to_owned())
    }
}

impl FieldName {
    /// The text after the front matter.
    pub const BODY: &str = "body";
    pub const TITLE: &str = "title";
}

impl PagePath {
    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn extension(&self) -> &str {
        let file = self.0.rsplit('/').next().unwrap_or_default();
        file.rsplit_once('.').map_or("", |(_, extension)| extension)
    }
}

fn is_slug(text: &str) -> bool {
    (1..=40).contains(&text.len())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && !text.starts_with('-')
        && !text.ends_with('-')
}

fn is_token(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

fn is_alias(text: &str) -> bool {
    is_token(text) && text.starts_with(|c: char| c.is_ascii_alphabetic())
}

fn is_short_token(text: &str) -> bool {
    text.len() <= 22 && is_token(text)
}

fn is_public_key(text: &str) -> bool {
    text.len() == 43 && is_token(text)
}

fn is_printable(text: &str) -> bool {
    (1..=200).contains(&text.len()) && !text.contains(char::is_control)
}

fn is_relative_path(text: &str) -> bool {
    // Windows drops trailing dots and spaces, so ".. " would climb too.
    let is_name = |part: &str| !part.trim_end_matches(['.', ' ']).is_empty();
    text.len() <= 400
        && text.split('/').all(is_name)
        && !text.contains(|c: char| c.is_control() || matches!(c, ':' | '\\'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_its_folder_or_be_a_url() {
        for path in [
            "",
            "/etc/passwd",
            "../a.md",
            "a/../../b.md",
            "a/.. /b.md",
            "a//b.md",
            "./a.md",
            "a\\b.md",
            "C:a.md",
            "https://example.com/a.md",
            "a\n.md",
            "a\0.md",
            "a/",
        ] {
            assert!(path.parse::<PagePath>().is_err(), "{path:?}");
        }
        for path in ["a.md", "blog/Rust-1.85.0.md", "ja/はじめに.mdx", "my notes/a b.md"] {
            assert!(path.parse::<PagePath>().is_ok(), "{path:?}");
        }
    }

    #[test]
    fn an_id_is_never_a_url_or_a_path() {
        for id in ["", "https://example.com", "../x", "a/b", "a b", "a\n"] {
            assert!(id.parse::<ItemId>().is_err(), "{id:?}");
        }
    }
}
