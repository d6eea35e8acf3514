//! How Pressgate says no: a code, then what to do about it.

use serde::{Deserialize, Serialize};

use crate::command::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    QuotaExceeded,
    Unavailable,
    /// A provider answered with a redirect, an unexpected status or a malformed body.
    UpstreamContractError,
    // The rest are for an owner or an operator to mend: no argument would help.
    EmailChannelNotConfigured,
    EmailChannelInvalid,
    EmailTargetNotConfigured,
    EmailTargetInvalid,
    EmailProviderNotConfigured,
    EmailProviderInvalid,
}

impl Code {
    pub fn http_status(self) -> u16 {
        match self {
            Self::InvalidArgument => 400,
            Self::Unauthenticated => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::Conflict => 409,
            Self::EmailChannelNotConfigured
            | Self::EmailChannelInvalid
            | Self::EmailTargetNotConfigured
            | Self::EmailTargetInvalid
            | Self::EmailProviderNotConfigured
            | Self::EmailProviderInvalid => 424,
            Self::QuotaExceeded => 429,
            Self::UpstreamContractError => 502,
            Self::Unavailable => 503,
        }
    }

    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
}

impl Refusal {
    /// The message in sentences, for someone who has no tools to call.
    pub fn for_people(&self) -> String {
        // Later lines quote a page, or list its faults.
        let (message, details) = self.message.split_at(self.message.find('\n').unwrap_or(self.message.len()));
        let message = without_advice_for_agents(message);
        let (first, rest) = message.split_at(message.find(' ').unwrap_or(message.len()));
        let first = match first {
            _ if first.contains('_') && first.parse::<Operation>().is_ok() => "This".to_owned(),
            // A path or an address keeps its case.
            _ if !first.trim_end_matches([',', '\'', 's']).bytes().all(|byte| byte.is_ascii_lowercase()) => {
                first.to_owned()
            }
            _ => first.get(..1).unwrap_or_default().to_ascii_uppercase() + first.get(1..).unwrap_or_default(),
        };
        format!("{first}{rest}{details}")
    }
}

/// Keeps the first sentence, which is the cause, and those after it that name no tool or argument.
pub fn without_advice_for_agents(message: &str) -> String {
    let is_tool = |word: &str| word.contains('_') && word.parse::<Operation>().is_ok();
    let is_for_agents = |sentence: &str| sentence.contains('`') || sentence.split([' ', ',', '.', ':']).any(is_tool);
    let mut sentences = message.trim_end_matches('.').split(". ");
    let cause = sentences.next().map(|cause| cause.replace('`', ""));
    let advice = sentences.filter(|sentence| !is_for_agents(sentence)).map(str::to_owned);
    cause.into_iter().chain(advice).collect::<Vec<_>>().join(". ") + "."
}

/// Returns early with a [`Refusal`]: `refuse!(NotFound, "no page has the id {id}")`.
#[macro_export]
macro_rules! refuse {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::refusal::Code::$code.because(format!($($message)+)).into())
    };
}

/// Parses a call's arguments, naming what is wrong with them.
pub fn parse_arguments<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Refusal> {
    // serde would also fill a struct from an array, by position.
    if !json.trim_start().starts_with('{') {
        refuse!(InvalidArgument, "the arguments must be a JSON object");
    }
    serde_json::from_str(json).map_err(|error| {
        // The error quotes the caller's text, which may be long.
        let cause: String = error.to_string().chars().take(400).collect();
        // Only the first line is audited, so a quoted value goes on the second.
        let quotes_value = !cause.starts_with("unknown field") && !cause.starts_with("missing field");
        Code::InvalidArgument.because(if quotes_value {
            format!("an argument does not fit the schema.\n{cause}")
        } else {
            cause
        })
    })
}

#[test]
fn a_person_is_told_the_cause_and_only_advice_that_they_can_follow() {
    for (message, told) in [
        ("no page has the id a1. Find it with search or list_content", "No page has the id a1."),
        ("too much is shown. Name fewer in `items`. Or wait", "Too much is shown. Or wait."),
        ("publish_content needs the role publisher. Ask an owner", "This needs the role publisher. Ask an owner."),
        ("give a `note` that says why", "Give a note that says why."),
        ("a_b.md has errors. Fix them.\nline 2: `x`. get_diff", "a_b.md has errors. Fix them.\nline 2: `x`. get_diff"),
    ] {
        assert_eq!(Code::NotFound.because(message).for_people(), told);
    }
}
