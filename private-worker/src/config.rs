//! The Worker's variables and secrets, checked once.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::Ed25519KeyPair;
use shared::email::Email;
use url::Url;

use crate::{
    identity::{Access, OAuth2, Oidc, Provider, Registration},
    seal::Keyring,
    web::{Origin, is_secure},
};

pub struct Config {
    pub environment: String,
    pub origin: Origin,
    /// The public gateway's. It is only shown to people.
    pub public_origin: Option<Origin>,
    pub first_owner: Email,
    pub provider: Provider,
    pub token_keys: Keyring,
    pub grant_key: Ed25519KeyPair,
    pub access_token_seconds: i64,
    pub refresh_token_seconds: i64,
}

impl Config {
    /// Fails with a sentence for each setting that is missing or wrong. None of them quotes a value.
    pub fn read(variable: &dyn Fn(&str) -> Option<String>) -> Result<Self, Vec<String>> {
        let mut settings = Settings { variable, problems: Vec::new() };
        let config = settings.config();
        config.filter(|_| settings.problems.is_empty()).ok_or(settings.problems)
    }

    pub fn is_production(&self) -> bool {
        self.environment == "production"
    }
}

/// Each reader notes a problem and goes on, so that the operator learns of them all at once.
struct Settings<'a> {
    variable: &'a dyn Fn(&str) -> Option<String>,
    problems: Vec<String>,
}

impl Settings<'_> {
    fn config(&mut self) -> Option<Config> {
        let environment = self.text("ENVIRONMENT");
        let origin = self.origin("ORIGIN");
        let public_origin = self.get("PUBLIC_ORIGIN").and_then(|_| self.origin("PUBLIC_ORIGIN"));
        let first_owner = self.parsed("FIRST_OWNER_EMAIL", "an email address", |text| text.parse().ok());
        let provider = self.provider();
        let token_secrets = self.parsed("TOKEN_KEYS", "32-byte keys in base64url, separated by commas", |text| {
            text.split(',').map(key_bytes).collect::<Option<Vec<_>>>()
        });
        let grant_key = self.parsed("GRANT_SIGNING_KEY", "a 32-byte Ed25519 seed in base64url", |text| {
            Ed25519KeyPair::from_seed_unchecked(&key_bytes(text)?).ok()
        });
        let access_token_seconds = self.seconds("ACCESS_TOKEN_SECONDS", 3600);
        let refresh_token_seconds = self.seconds("REFRESH_TOKEN_SECONDS", 30 * 86_400);

        let (environment, origin) = (environment?, origin?);
        Some(Config {
            token_keys: Keyring::new(&token_secrets?, &format!("{environment} {origin}")).ok()?,
            environment,
            origin,
            public_origin,
            first_owner: first_owner?,
            provider: provider?,
            grant_key: grant_key?,
            access_token_seconds: access_token_seconds?,
            refresh_token_seconds: refresh_token_seconds?,
        })
    }

    fn provider(&mut self) -> Option<Provider> {
        // An issuer is compared byte for byte, so it is kept as it was written.
        let issuer = self.url("IDENTITY_ISSUER").and_then(|_| self.get("IDENTITY_ISSUER"));
        match self.get("IDENTITY_KIND").as_deref() {
            Some("oidc") => {
                let registration = self.registration("openid email");
                Some(Provider::Oidc(Oidc { issuer: issuer?, registration: registration? }))
            }
            Some("oauth2") => {
                let registration = self.registration("user:email");
                let [authorize_url, token_url, user_url] =
                    ["IDENTITY_AUTHORIZE_URL", "IDENTITY_TOKEN_URL", "IDENTITY_USER_URL"].map(|name| self.url(name));
                let emails_url = self.get("IDENTITY_EMAILS_URL").and_then(|_| self.url("IDENTITY_EMAILS_URL"));
                Some(Provider::OAuth2(Box::new(OAuth2 {
                    issuer: issuer?,
                    registration: registration?,
                    authorize_url: authorize_url?,
                    token_url: token_url?,
                    user_url: user_url?,
                    emails_url,
                })))
            }
            Some("access") => {
                let audience = self.text("IDENTITY_AUDIENCE")?;
                Some(Provider::Access(Access { issuer: issuer?.trim_end_matches('/').to_owned(), audience }))
            }
            _ => self.parsed("IDENTITY_KIND", "oidc, oauth2 or access", |_| None),
        }
    }

    fn registration(&mut self, default_scopes: &str) -> Option<Registration> {
        let (client_id, client_secret) = (self.text("IDENTITY_CLIENT_ID"), self.text("IDENTITY_CLIENT_SECRET"));
        let scopes = self.get("IDENTITY_SCOPES").unwrap_or_else(|| default_scopes.to_owned());
        Some(Registration { client_id: client_id?, client_secret: client_secret?, scopes })
    }

    fn seconds(&mut self, name: &str, default: i64) -> Option<i64> {
        if self.get(name).is_none() {
            return Some(default);
        }
        self.parsed(name, "from 1 to 31622400 seconds", |text| {
            text.parse().ok().filter(|seconds| (1..=366 * 86_400).contains(seconds))
        })
    }

    fn origin(&mut self, name: &str) -> Option<Origin> {
        self.parsed(name, "an HTTPS or loopback origin, with no path", Origin::parse)
    }

    fn url(&mut self, name: &str) -> Option<Url> {
        self.parsed(name, "an HTTPS or loopback URL", |text| Url::parse(text).ok().filter(is_secure))
    }

    fn text(&mut self, name: &str) -> Option<String> {
        self.parsed(name, "set", |text| Some(text.to_owned()))
    }

    fn parsed<T>(&mut self, name: &str, rule: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = self.get(name).and_then(|text| parse(&text));
        if value.is_none() {
            self.problems.push(format!("{name} must be {rule}"));
        }
        value
    }

    fn get(&self, name: &str) -> Option<String> {
        (self.variable)(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

fn key_bytes(text: &str) -> Option<[u8; 32]> {
    URL_SAFE_NO_PAD.decode(text.trim().trim_end_matches('=')).ok()?.try_into().ok()
}
