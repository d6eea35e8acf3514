//! The names and values of a query or a form.

use std::{collections::HashMap, str::FromStr};

use serde_json::{Map, Value};
use shared::refusal::{Code, Refusal};
use url::form_urlencoded;

/// An empty value counts as absent, as RFC 6749 asks.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn from_form(text: &[u8]) -> Self {
        Self::new(form_urlencoded::parse(text).into_owned())
    }

    /// The text members of a JSON object.
    pub fn from_json(text: &[u8]) -> Option<Self> {
        let members: Map<String, Value> = serde_json::from_slice(text).ok()?;
        Some(Self::new(members.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())))))
    }

    fn new(pairs: impl Iterator<Item = (String, String)>) -> Self {
        Self(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn require(&self, name: &str) -> Result<&str, Refusal> {
        self.get(name).ok_or_else(|| Code::InvalidArgument.because(format!("the parameter {name} is missing")))
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name) == Some(value)
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Refusal> {
        self.get(name).map(|_| self.require_parsed(name)).transpose()
    }

    pub fn require_parsed<T: FromStr>(&self, name: &str) -> Result<T, Refusal> {
        let invalid = |_| Code::InvalidArgument.because(format!("the parameter {name} cannot have that value"));
        self.require(name)?.parse().map_err(invalid)
    }

    /// Refuses a name that has two values, which two readers could take differently. Scopes add up.
    pub fn unambiguous(self) -> Result<Self, Refusal> {
        self.single_valued(|name| name != "scope")
    }

    /// The same for these names only, since OAuth has us ignore those that we don't know.
    pub fn unambiguous_in(self, names: &[&str]) -> Result<Self, Refusal> {
        self.single_valued(|name| names.contains(&name))
    }

    fn single_valued(self, is_checked: impl Fn(&str) -> bool) -> Result<Self, Refusal> {
        let mut seen = HashMap::new();
        if self.0.iter().any(|(name, value)| is_checked(name) && *seen.entry(name).or_insert(value) != value) {
            return Err(Code::InvalidArgument.because("a parameter is given twice, with different values"));
        }
        Ok(self)
    }
}
