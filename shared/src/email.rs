//! Email addresses, in the one form in which they are compared.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::refusal::{Code, Refusal};

/// ASCII only: Unicode has look-alikes, and case folding that would turn one address into another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Email(String);

impl Email {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Email {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let is_part = |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_graphic() && !br#"@<>,;:"\"#.contains(&byte))
        };
        match text.trim().split_once('@') {
            Some((local, domain)) if text.len() <= 254 && is_part(local) && is_part(domain) => {
                Ok(Self(text.trim().to_ascii_lowercase()))
            }
            _ => Err(Code::InvalidArgument.because("an email address is ASCII, with a name, an at sign and a domain")),
        }
    }
}

/// The text, less each word that may be an address.
pub fn without_addresses(text: &str) -> String {
    let words =
        text.split_inclusive(char::is_whitespace).map(|word| match word.contains('@') || word.contains("%40") {
            true => ["[address]", &word[word.trim_end().len()..]].concat(),
            false => word.to_owned(),
        });
    words.collect()
}
