//! One tenant's accounts at Mailjet and at a model provider. No error here quotes the secret.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use shared::{ids::TenantId, refusal::Refusal, refuse};

use super::Target;

const MAILJET_URLS: [&str; 2] = ["https://api.mailjet.com/", "https://api.us.mailjet.com/"];

pub struct Providers {
    mailjet: Result<Account, Refusal>,
    model: Result<(Account, String), Refusal>,
}

pub(super) struct Account {
    /// Without a slash at its end.
    pub url: String,
    pub authorization: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MailjetSettings {
    api_key: String,
    secret_key: String,
    url: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelSettings {
    url: String,
    name: String,
    api_key: Option<String>,
}

impl Providers {
    /// Reads the one secret that is named after the tenant, so that tenants which share a Worker
    /// share no account. No id has an underscore, so no two have the same name.
    pub fn of(tenant: &TenantId, is_production: bool, read_secret: impl FnOnce(&str) -> Option<String>) -> Self {
        let name = format!("PROVIDERS_{}", tenant.as_str().to_uppercase().replace('-', "_"));
        let secret = Secret { json: read_secret(&name), name, is_production };
        Self { mailjet: secret.mailjet(), model: secret.model() }
    }

    pub(crate) fn require_mailjet(&self) -> Result<(), Refusal> {
        self.mailjet().map(drop)
    }

    pub(crate) fn model_name(&self) -> Result<&str, Refusal> {
        self.model.as_ref().map(|(_, name)| name.as_str()).map_err(Clone::clone)
    }

    pub(super) fn mailjet(&self) -> Result<&Account, Refusal> {
        self.mailjet.as_ref().map_err(Clone::clone)
    }

    pub(super) fn model(&self) -> Result<&Account, Refusal> {
        self.model.as_ref().map(|(account, _)| account).map_err(Clone::clone)
    }
}

struct Secret {
    name: String,
    json: Option<String>,
    is_production: bool,
}

impl Secret {
    fn mailjet(&self) -> Result<Account, Refusal> {
        let name = &self.name;
        let MailjetSettings { api_key, secret_key, url } = match self.part("mailjet") {
            Ok(Some(settings)) => settings,
            Ok(None) => {
                refuse!(EmailProviderNotConfigured, "the operator must put Mailjet's keys in the secret {name}")
            }
            Err(_) => {
                refuse!(EmailProviderInvalid, "{name} must be JSON, whose `mailjet` has `api_key` and `secret_key`")
            }
        };
        let is_mailjets = |url: &str| MAILJET_URLS.contains(&url);
        let Some(url) = self.base_url(url.as_deref().unwrap_or(MAILJET_URLS[0]), is_mailjets) else {
            refuse!(EmailProviderInvalid, "mailjet.url in {name} must be Mailjet's own, or in development on loopback");
        };
        let keys = STANDARD.encode(format!("{}:{}", api_key.trim(), secret_key.trim()));
        Ok(Account { url, authorization: Some(format!("Basic {keys}")) })
    }

    fn model(&self) -> Result<(Account, String), Refusal> {
        let name = &self.name;
        let Ok(Some(ModelSettings { url, name: model, api_key })) = self.part("model") else {
            refuse!(Unavailable, "the operator must put a `model`, with `url` and `name`, in the secret {name}");
        };
        let Some(url) = self.base_url(&url, |_| true) else {
            refuse!(Unavailable, "model.url in {name} must be https:// and public, or in development on loopback");
        };
        Ok((Account { url, authorization: api_key.map(|key| format!("Bearer {}", key.trim())) }, model))
    }

    fn part<T: DeserializeOwned>(&self, provider: &str) -> serde_json::Result<Option<T>> {
        let whole: Value = serde_json::from_str(self.json.as_deref().unwrap_or("{}"))?;
        whole.get(provider).map(T::deserialize).transpose()
    }

    fn base_url(&self, url: &str, is_allowed: impl Fn(&str) -> bool) -> Option<String> {
        let url = match Target::parse(url)? {
            Target::Public(url) if is_allowed(url.as_str()) => url,
            Target::Loopback(url) if !self.is_production => url,
            _ => return None,
        };
        (url.query().is_none() && url.fragment().is_none()).then(|| url.as_str().trim_end_matches('/').to_owned())
    }
}
