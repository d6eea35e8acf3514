//! An editor's way in: from the challenge, through the sign-in, to the tenant.

use shared::{
    admin_api::ADMIN_PATH,
    command::{Command, Nothing, SiteSummary},
};
use url::Url;

use super::{
    Fault,
    Status::{Failed, Skipped, Warning},
    Verdict,
    probe::{Answer, Probe, text},
};
use crate::gateway::{Credential, Gateway, Logins, RemoteSite, Resource, User};

pub fn examine(probe: &Probe, challenge: &Answer) -> [(&'static str, Verdict); 3] {
    [("OAuth", oauth(probe, challenge)), ("sign-in", sign_in(probe)), ("tenants", tenants(probe))]
}

fn oauth(probe: &Probe, challenge: &Answer) -> Verdict {
    let Resource { origin, path } = &probe.endpoint;
    let server = probe.get("/.well-known/oauth-authorization-server")?.json;
    let issuer = text(&server["issuer"]);
    if issuer != origin.to_string() {
        let fix = format!("Give clients that URL, or run `pressgate deploy private --var ORIGIN={origin}`");
        return Err(Failed.because(format!("the gateway calls itself {issuer}"), fix));
    }
    let metadata = format!("/.well-known/oauth-protected-resource{path}");
    let is_named = challenge.header("www-authenticate").contains(&format!("resource_metadata=\"{origin}{metadata}\""));
    if !is_named || probe.get(&metadata)?.json["resource"] != probe.endpoint.to_string() {
        let fix = "Exempt this host from rules that change headers or answer for /.well-known/";
        return Err(Failed.because("the 401 does not lead to this endpoint's metadata", fix));
    }
    // Each is refused as malformed, which shows that the gateway itself was reached.
    for path in ["/register", "/token", "/revoke"] {
        probe.ask("POST", path, "{}", None)?;
    }
    probe.get(&format!("{ADMIN_PATH}/sites"))?;
    Ok("clients can find the authority, register and ask for tokens".to_owned())
}

fn sign_in(probe: &Probe) -> Verdict {
    let origin = &probe.endpoint.origin;
    let answer =
        probe.send("POST", "/sign-in", &[("content-type", "application/x-www-form-urlencoded")], "return_to=/")?;
    match Url::parse(answer.header("location")) {
        _ if answer.is_from_access() => Ok("Cloudflare Access asks people who they are".to_owned()),
        Ok(url) if origin.holds(&url) => Err(Failed.because(
            "IDENTITY_KIND is access, and Cloudflare Access is not in front of the pages",
            "In Cloudflare Zero Trust, add an Access application for this host",
        )),
        Ok(url) => {
            Ok(format!("people go to {}, which must allow {origin}/callback", url.origin().ascii_serialization()))
        }
        Err(_) => Err(Failed.because(
            format!("the gateway cannot send people to the identity provider, and answered {}", answer.status),
            "Set IDENTITY_ISSUER to exactly the issuer in the provider's /.well-known/openid-configuration",
        )),
    }
}

/// Only a signed-in call passes the gateway's signature to a tenant.
fn tenants(probe: &Probe) -> Verdict {
    let admin = Resource::admin(probe.endpoint.origin.clone());
    if !Logins::read().is_ok_and(|logins| logins.get(&admin).is_some()) {
        return Err(Skipped.because("this needs a login", admin.advice()));
    }
    let gateway = || Gateway::new(admin.origin.clone(), Credential::Stored);
    let mut sites = gateway().sites().map_err(|error| Failed.because(format!("{error:#}"), admin.advice()))?.sites;
    sites.retain(|site| probe.site.as_ref().is_none_or(|name| site.name == *name));
    if sites.is_empty() {
        let name = probe.site.as_ref().map_or("default", |name| name.as_str());
        let fix = format!("Run `pressgate site create {name}`, or ask an owner to invite you");
        return Err(Warning.because("you belong to no such site", fix));
    }
    for site in &sites {
        let summary: SiteSummary = RemoteSite::new(gateway(), site.name.clone(), &User)
            .ask(&Command::DescribeSite(Nothing {}))
            .map_err(|error| silent_tenant(&format!("{}: {error:#}", site.name), site.tenant.as_str()))?;
        if summary.public_copy_pending {
            let fix =
                "Wait a minute. If it lasts, the tenant's log gives the cause, such as KV's daily limit on writes";
            return Err(Warning.because(format!("the public copy of {} is behind", site.name), fix));
        }
    }
    let names: Vec<_> = sites.iter().map(|site| site.name.as_str()).collect();
    Ok(format!("signed calls reach {}", names.join(", ")))
}

fn silent_tenant(problem: &str, tenant: &str) -> Fault {
    let fix = format!(
        "Run `pressgate deploy tenant`, and in the isolated profile `pressgate site ready {tenant}`. \
         After rotating keys, check that its GRANT_PUBLIC_KEYS has the gateway's"
    );
    Failed.because(problem, fix)
}
