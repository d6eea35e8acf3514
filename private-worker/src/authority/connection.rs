//! An access token's holder, as D1 knows them now.

use shared::{
    access::Channel,
    grant::Caller,
    ids::SiteName,
    refusal::{Code, Refusal},
};

use super::Standing;
use crate::{
    control::{
        grants::{self, Holder},
        people::Person,
        sites::Seat,
    },
    gateway::Gateway,
    oauth::{AccessToken, Scopes},
    throttle,
    web::Request,
};

pub struct Connection {
    pub person: Person,
    pub scopes: Scopes,
    client: String,
    channel: Channel,
    seat: Option<Seat>,
}

impl Connection {
    /// Nothing of this is cached, so a revocation holds from the very next call.
    pub async fn load(
        gateway: &Gateway,
        request: &Request<'_>,
        token: &AccessToken,
        site: Option<&SiteName>,
        channel: Channel,
    ) -> Result<Self, Refusal> {
        throttle::call(gateway, request, token).await?;
        let holder = grants::holder(gateway, token, site).await?;
        throttle::note(gateway, &token.grant, holder.is_some());
        let Some(Holder { person, client_name, seat, .. }) = holder else {
            return Err(Code::Unauthenticated.because("this connection was revoked or has expired. Sign in again"));
        };
        Ok(Self { person, scopes: token.scopes.clone(), client: client_name, channel, seat })
    }

    pub fn caller(&self) -> Caller {
        let name = self.person.email.as_str().to_owned();
        Caller { actor: self.person.id.clone(), name, client: self.client.clone(), channel: self.channel }
    }

    /// Their standing on the site that was loaded.
    pub fn standing(self) -> Result<Standing, Refusal> {
        Standing::of_member(self.caller(), self.seat, self.scopes)
    }
}
