//! What every verified call pays before it runs: its grant, and one call of its quota.

use jiff::SignedDuration;
use shared::{
    access::Channel,
    grant::DispatchGrant,
    refusal::{Code, Refusal},
    refuse,
};

use super::Permit;
use crate::{
    db::{Db, params},
    error::Result,
    jobs::Job,
};

pub fn spend(db: &Db, grant: &DispatchGrant) -> Result<()> {
    let insert = "INSERT INTO spent_grants VALUES (? * 1000, ?) ON CONFLICT DO NOTHING";
    if !db.writes(insert, params![grant.expires, grant.id])? {
        refuse!(Unauthenticated, "the grant has been used");
    }
    Ok(())
}

pub enum Quota {
    Within,
    JustExceeded(Refusal),
    StillExceeded(Refusal),
}

pub fn charge(permit: &Permit) -> Result<Quota> {
    // A cancellation must get through even when the person whom it concerns is flooding the tenant.
    if permit.caller.channel == Channel::Gateway {
        return Ok(Quota::Within);
    }
    let second = permit.now.as_second();
    // Counted by channel, so that a runaway agent can't stop its own person from declining or revoking.
    let calls: u32 = permit.db.value(
        "INSERT INTO quotas VALUES (?1, ?3, ?2, 1)
         ON CONFLICT DO UPDATE SET calls = iif(minute = ?2, calls + 1, 1), minute = ?2 RETURNING calls",
        params![permit.caller.actor, second / 60, permit.caller.channel],
    )?;
    if calls == 1 {
        Job::ApplyRetention.queue(permit.db, permit.now + SignedDuration::from_mins(10))?;
    }
    let limit = permit.policy.limits.calls_per_minute;
    let wait = 60 - second % 60;
    let refusal = || Code::QuotaExceeded.because(format!("you have made {limit} calls this minute. Wait {wait} s"));
    Ok(match calls.saturating_sub(limit) {
        0 => Quota::Within,
        1 => Quota::JustExceeded(refusal()),
        _ => Quota::StillExceeded(refusal()),
    })
}
