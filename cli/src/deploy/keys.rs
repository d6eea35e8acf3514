//! Makes the keys that are absent. They go straight to Cloudflare, and no copy is kept here.
//!
//! Cloudflare tells the names of a Worker's secrets, and never their values. So the call that stores
//! the signing key also stores a secret whose name spells the public key. A later run, after a
//! failure or on another machine, reads there what a new tenant must be given.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context as _, Result};
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::{Ed25519KeyPair, KeyPair as _};

use crate::gateway::new_secret;

pub const TOKEN_KEYS: &str = "TOKEN_KEYS";
pub const GRANT_SIGNING_KEY: &str = "GRANT_SIGNING_KEY";
pub const GRANT_PUBLIC_KEYS: &str = "GRANT_PUBLIC_KEYS";
/// Then the key, in hexadecimal.
const LABEL: &str = "GRANT_PUBLIC_KEY_";

/// Secrets to store, and with `None` to delete.
pub type Secrets = BTreeMap<String, Option<String>>;

pub fn is_key(name: &str) -> bool {
    [TOKEN_KEYS, GRANT_SIGNING_KEY, GRANT_PUBLIC_KEYS].contains(&name) || name.starts_with(LABEL)
}

pub struct Keys {
    /// What the gateway lacks.
    pub new: Secrets,
    /// Unknown if the signing key was set by hand.
    pub public: Option<String>,
}

impl Keys {
    /// `held` names the gateway's secrets.
    pub fn beside(held: &BTreeSet<String>) -> Result<Self> {
        let mut new = Secrets::new();
        if !held.contains(TOKEN_KEYS) {
            new.insert(TOKEN_KEYS.to_owned(), Some(new_secret()?));
        }
        if held.contains(GRANT_SIGNING_KEY) {
            return Ok(Self { new, public: held.iter().find_map(|name| spelt_by(name)) });
        }
        let seed = new_secret()?;
        let pair =
            Ed25519KeyPair::from_seed_unchecked(&URL_SAFE_NO_PAD.decode(&seed)?).ok().context("cannot make a key")?;
        let hexadecimal: String = pair.public_key().as_ref().iter().map(|byte| format!("{byte:02X}")).collect();
        let public = Some(URL_SAFE_NO_PAD.encode(pair.public_key()));
        // A label that has outlived its key must not be taken for this one's.
        new.extend(held.iter().filter(|name| name.starts_with(LABEL)).map(|name| (name.clone(), None)));
        new.extend([(GRANT_SIGNING_KEY.to_owned(), Some(seed)), (format!("{LABEL}{hexadecimal}"), public.clone())]);
        Ok(Self { new, public })
    }

    pub fn has_new_pair(&self) -> bool {
        self.new.contains_key(GRANT_SIGNING_KEY)
    }
}

fn spelt_by(name: &str) -> Option<String> {
    let pairs = name.strip_prefix(LABEL).filter(|digits| digits.len() == 64)?.as_bytes().chunks(2);
    let bytes = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    Some(URL_SAFE_NO_PAD.encode(bytes.collect::<Option<Vec<_>>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_run_makes_nothing_and_finds_the_public_key() {
        let first = Keys::beside(&BTreeSet::new()).unwrap();
        let second = Keys::beside(&first.new.keys().cloned().collect()).unwrap();
        assert_eq!((second.new.len(), second.public), (0, first.public));
    }

    #[test]
    fn a_deleted_signing_key_takes_its_label_with_it() {
        let label = format!("{LABEL}{}", "AB".repeat(32));
        let keys = Keys::beside(&[TOKEN_KEYS.to_owned(), label.clone()].into()).unwrap();
        assert_eq!((keys.new.get(&label), keys.new.get(TOKEN_KEYS)), (Some(&None), None));
        assert_ne!(keys.public, spelt_by(&label));
    }
}
