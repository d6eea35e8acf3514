//! The one way into a tenant. Every command, from every channel, passes through [`Tenant::call`].

mod admission;
pub mod audit;
pub mod audit_index;
mod grant;
mod idempotency;
mod protected;
pub mod requests;
mod route;

use std::rc::Rc;

use jiff::Timestamp;
use serde::Serialize;
use shared::{
    access::Scope,
    command::{Command, Operation},
    email::without_addresses,
    grant::{Caller, DispatchGrant},
    ids::SiteName,
    out_of_line,
    policy::Policy,
    recent::Recent,
    refusal::{Refusal, parse_arguments},
};

use self::admission::Quota;
pub use self::{
    grant::GrantKeys,
    protected::{Action, Description, Performed, run_schedule},
    route::Routed,
};
use crate::{
    Tenant, capacity,
    db::{Db, params},
    error::{Error, Result},
    outbound::{Call, Errands},
};

/// Proof that the guard admitted a call, and all that its handler may know about it.
/// Storage demands one, so no query can forget which site it is for.
pub struct Permit<'a> {
    pub db: &'a Db,
    pub site: &'a SiteName,
    pub policy: &'a Policy,
    pub caller: &'a Caller,
    /// The private gateway's origin, for links that people open.
    pub console: &'a str,
    pub now: Timestamp,
    pub(crate) errands: &'a Errands<'a>,
    _made_by_the_guard: (),
}

impl<'a> Permit<'a> {
    /// For showing something by rules of its own. Nothing may be saved with it.
    pub fn under(&self, policy: &'a Policy) -> Self {
        Self { policy, ..*self }
    }
}

/// A handler's result, and what the audit log says that the call touched.
pub struct Answer {
    json: String,
    touched: String,
}

impl Answer {
    pub fn new(result: &impl Serialize) -> Result<Self> {
        Ok(Self { json: serde_json::to_string(result)?, touched: String::new() })
    }

    pub fn touching(result: &impl Serialize, touched: impl ToString) -> Result<Self> {
        Ok(Self { touched: touched.to_string(), ..Self::new(result)? })
    }
}

impl Tenant {
    /// Decides one call from the private gateway, and returns its result as JSON. It waits only if
    /// the command needs a provider's answer.
    pub async fn call(&self, signed_grant: &str, arguments: &str) -> Result<String, Refusal> {
        let mut now = self.now();
        let grant = grant::verify(&self.config, signed_grant, arguments, now)?;
        let (mut errands, mut is_admitted) = (Errands::new(self, now), false);
        loop {
            let round = |db| guard(db, &grant, arguments, now, &errands, is_admitted);
            match self.db().and_then(|db| db.transaction(|| round(db))).map_err(Error::into_refusal)? {
                Round::Last(result) => return result,
                Round::Waits(call) => out_of_line(errands.run(*call)).await,
            }
            (now, is_admitted) = (self.now(), true);
        }
    }
}

enum Round {
    Last(Result<String, Refusal>),
    Waits(Box<Call>),
}

/// An error undoes everything. A refusal keeps the spent grant, the quota and the audit row.
fn guard(
    db: &Db,
    grant: &DispatchGrant,
    arguments: &str,
    now: Timestamp,
    errands: &Errands,
    is_admitted: bool,
) -> Result<Round> {
    if !is_admitted {
        admission::spend(db, grant)?;
    }
    let policy = &load_policy(db, &grant.site)?;
    let permit = &Permit {
        db,
        site: &grant.site,
        policy,
        caller: &grant.caller,
        console: &grant.issuer,
        now,
        errands,
        _made_by_the_guard: (),
    };
    let mut result = match if is_admitted { Quota::Within } else { admission::charge(permit)? } {
        Quota::Within => match db.transaction(|| decide(permit, grant, arguments)) {
            Err(Error::Waits(call)) => {
                // The write may take effect even if this instance never learns of it.
                if call.writes() && !errands.must_queue(&call) {
                    audit::record(permit, Some(grant.operation), Ok("asking Mailjet for the change"))?;
                }
                return Ok(Round::Waits(call));
            }
            decided => decided.map_err(Error::into_refusal),
        },
        Quota::JustExceeded(refusal) => Err(refusal),
        // A flood must not push the rest of the audit log out.
        Quota::StillExceeded(refusal) => return Ok(Round::Last(Err(refusal))),
    };
    // A refusal can quote an argument that was put in the wrong place.
    if let (Err(refusal), Scope::Audience) = (&mut result, grant.scope) {
        refusal.message = without_addresses(&refusal.message);
    }
    // `RecordRefusal` has written the row of the call that it reports.
    if grant.operation != Operation::RecordRefusal || result.is_err() {
        audit::record(permit, Some(grant.operation), result.as_ref().map(|answer| answer.touched.as_str()))?;
    }
    Ok(Round::Last(result.map(|answer| answer.json)))
}

/// Does a piece of a job in one transaction, for a caller whom the guard admitted earlier.
pub fn on_behalf_of<T>(
    tenant: &Tenant,
    site: &SiteName,
    caller: &Caller,
    work: impl FnOnce(&Permit) -> Result<T>,
) -> Result<T> {
    let (db, now) = (tenant.db()?, tenant.now());
    db.transaction(|| {
        let (policy, errands) = (&load_policy(db, site)?, &Errands::new(tenant, now));
        work(&Permit { db, site, policy, caller, console: "", now, errands, _made_by_the_guard: () })
    })
}

fn decide(permit: &Permit, grant: &DispatchGrant, arguments: &str) -> Result<Answer> {
    if let Some(request) = &grant.decides {
        return protected::decide(permit, request, grant.operation, &parse_arguments(arguments)?);
    }
    let command = Command::parse(grant.operation, arguments)?;
    idempotency::once(permit, &command, || {
        capacity::admit(permit, grant.operation)?;
        match route::route(permit, &command)? {
            Routed::Answered(answer) => Ok(answer),
            Routed::Protected(action) => protected::ask(permit, &command, action.as_ref()),
        }
    })
}

/// A site that has had no policy applied has the empty one, which allows nothing.
pub fn load_policy(db: &Db, site: &SiteName) -> Result<Rc<Policy>> {
    thread_local! {
        static RECENT: Recent<(), Option<Rc<Policy>>> = Recent::default();
    }
    let Some((json,)) = db.row::<(String,)>("SELECT policy FROM sites WHERE name = ?", params![site])? else {
        db.run("INSERT INTO sites VALUES (?, '{}')", params![site])?;
        return Ok(Rc::default());
    };
    let policy = RECENT.with(|recent| recent.get((), &json, |(), json| serde_json::from_str(json).ok().map(Rc::new)));
    policy.ok_or_else(|| Error::fault("the stored policy cannot be read"))
}
