//! A browser with one person at it.

use std::collections::BTreeMap;

use cookie::Cookie;

use super::{Account, Call, ISSUER, Reply, World};

/// The form that has the accepting button.
const MAIN_FORM: &str = "form:has([name=decision])";

pub struct Browser<'a> {
    pub world: &'a World,
    pub account: Account,
    pub cookies: BTreeMap<String, String>,
    /// Sent with every request, in place of the browser's own.
    pub headers: Vec<(&'static str, String)>,
}

impl<'a> Browser<'a> {
    pub fn new(world: &'a World, account: Account) -> Self {
        Self { world, account, cookies: BTreeMap::new(), headers: Vec::new() }
    }

    pub fn call(&self, method: &'static str, url: &str) -> Call<'a> {
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let call = self.world.call(method, url).header("cookie", &cookies.join("; "));
        let call = if method == "POST" { call.header("origin", &self.world.url("")) } else { call };
        self.headers.iter().fold(call, |call, (name, value)| call.header(name, value))
    }

    pub fn open(&mut self, url: &str) -> Reply {
        self.follow(self.call("GET", url).send())
    }

    /// Signs in at the home page, and returns where that ends.
    pub fn sign_in(&mut self) -> Reply {
        self.allow_all("/")
    }

    /// Goes as far as the provider, and returns the URL that the provider sends the browser back to.
    pub fn go_to_provider(&mut self) -> String {
        let redirect = self.call("POST", "/sign-in").send();
        self.keep_cookies(&redirect);
        self.world.internet.sign_in(redirect.header("location"), &self.account)
    }

    /// Accepts each form until a page has none, or the browser is sent to a client.
    pub fn allow_all(&mut self, url: &str) -> Reply {
        let mut page = self.open(url);
        while page.status() == 200 && page.has(MAIN_FORM) {
            page = self.allow(&page, &[]);
        }
        page
    }

    /// Signs in if need be, and stops at the consent page.
    pub fn reach_consent(&mut self, url: &str) -> Reply {
        let page = self.open(url);
        if page.has("form[action='/sign-in']") { self.allow(&page, &[]) } else { page }
    }

    pub fn allow(&mut self, page: &Reply, changes: &[(&str, &str)]) -> Reply {
        self.submit(page, MAIN_FORM, changes)
    }

    /// Sends a form's default inputs and `decision=allow`, with `changes` in place of those of the same name.
    #[track_caller]
    pub fn submit(&mut self, page: &Reply, form: &str, changes: &[(&str, &str)]) -> Reply {
        let action = page.attributes(form, "action").pop().unwrap_or_else(|| panic!("no form in: {}", page.text()));
        let inputs = format!("{form} input:is([type=hidden], [checked])");
        let (names, values) = (page.attributes(&inputs, "name"), page.attributes(&inputs, "value"));
        let defaults = names.iter().zip(&values).map(|(name, value)| (name.as_str(), value.as_str()));
        let mut fields: Vec<_> = defaults.chain([("decision", "allow")]).collect();
        fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        fields.extend(changes);
        self.follow(self.call("POST", &action).form(&fields))
    }

    fn follow(&mut self, reply: Reply) -> Reply {
        self.keep_cookies(&reply);
        match reply.header("location") {
            ours if ours.starts_with(&self.world.url("/")) => self.open(ours),
            provider if provider.starts_with(ISSUER) => {
                self.open(&self.world.internet.sign_in(provider, &self.account))
            }
            _ => reply,
        }
    }

    pub fn keep_cookies(&mut self, reply: &Reply) {
        for header in reply.headers("set-cookie") {
            assert!(header.len() <= 4096, "a browser would drop this cookie");
            match Cookie::parse(header).unwrap().name_value() {
                (name, "") => self.cookies.remove(name),
                (name, value) => self.cookies.insert(name.to_owned(), value.to_owned()),
            };
        }
    }
}
