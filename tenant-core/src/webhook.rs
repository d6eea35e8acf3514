//! Tells the site's build that what is live has changed, signed as Standard Webhooks specifies.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use jiff::SignedDuration;
use ring::hmac;
use serde_json::json;
use shared::{
    command::{ReadWebhookSecret, WebhookSecret},
    ids::SiteName,
    policy::Webhook,
    refuse,
};

use crate::{
    Tenant,
    db::{Db, params},
    error::{Error, Result},
    export,
    guard::{Answer, Permit, load_policy},
    jobs::Job,
    outbound::{Method, Request, TIMEOUT, Target},
    random,
};

/// Releases that come this close together start one build.
const GATHERING: SignedDuration = SignedDuration::from_secs(2);

pub fn target(webhook: &Webhook) -> Result<Target> {
    match Target::parse(&webhook.url) {
        Some(target) => Ok(target),
        None => {
            refuse!(InvalidArgument, "webhook.url must start with https:// and a public host's name, with no password")
        }
    }
}

pub fn call_soon(permit: &Permit) -> Result<()> {
    if permit.policy.webhook.is_none() {
        return Ok(());
    }
    Job::CallWebhook { site: permit.site.clone() }.queue(permit.db, permit.now + GATHERING)
}

/// No error quotes the URL: a host's build hook is often a secret in itself.
pub async fn call(tenant: &Tenant, site: &SiteName) -> Result<()> {
    let (db, now) = (tenant.db()?, tenant.now());
    let Some(webhook) = &load_policy(db, site)?.webhook else { return Ok(()) };
    let url = match target(webhook)? {
        Target::Loopback(_) if tenant.config.is_production => {
            return Err(Error::fault("a webhook on loopback is called only in development"));
        }
        Target::Public(url) | Target::Loopback(url) => url,
    };
    let revision = export::revision(db, site, false)?;
    let (id, time) = (format!("msg_{:.32}", revision.as_str()), now.as_second().to_string());
    let body =
        json!({"type": "site.changed", "timestamp": now, "data": {"site": site, "revision": revision}}).to_string();
    let key = STANDARD.decode(key(db, site)?).map_err(|_| Error::fault("the webhook's key is damaged"))?;
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), format!("{id}.{time}.{body}").as_bytes());
    let headers = vec![
        ("content-type", "application/json".to_owned()),
        ("webhook-id", id),
        ("webhook-timestamp", time),
        ("webhook-signature", format!("v1,{}", STANDARD.encode(signature))),
    ];
    let request = Request {
        method: Method::Post,
        url: url.into(),
        headers,
        body: Some(body),
        timeout: TIMEOUT,
        reads_body: false,
    };
    match tenant.config.courier.send(request).await.map(|response| response.status) {
        Some(200..300) => Ok(()),
        Some(status) => Err(Error::fault(format!("the webhook answered {status}"))),
        None => Err(Error::fault("the webhook did not answer")),
    }
}

pub fn read_secret(permit: &Permit, call: &ReadWebhookSecret) -> Result<Answer> {
    if call.rotate {
        permit.db.run("DELETE FROM webhook_secrets WHERE site = ?", params![permit.site])?;
    }
    let secret = format!("whsec_{}", key(permit.db, permit.site)?);
    Answer::touching(&WebhookSecret { secret }, if call.rotate { "replaced it" } else { "" })
}

/// The site's signing key in base64, made on first use.
fn key(db: &Db, site: &SiteName) -> Result<String> {
    let new = STANDARD.encode(random::bytes::<32>()?);
    db.value(
        "INSERT INTO webhook_secrets VALUES (?, ?) ON CONFLICT DO UPDATE SET key = key RETURNING key",
        params![site, new],
    )
}
