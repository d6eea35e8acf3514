//! Calls to a provider on behalf of a caller who is waiting.
//!
//! A transaction cannot wait. So a handler that lacks an answer fails with [`Error::Waits`]; the guard
//! rolls it back, runs the errand, and decides the command afresh with the answer at hand.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use shared::refusal::Code;

use super::{Call, Effect, Failure, Providers, TIMEOUT};
use crate::{
    Tenant,
    error::{Error, Result},
};

const MOST_CALLS: u32 = 4;
const MOST_TIME: SignedDuration = SignedDuration::from_secs(12);
/// With less left, a call would only be cut off.
const LEAST_TIME: SignedDuration = SignedDuration::from_secs(1);
const PAUSE: SignedDuration = SignedDuration::from_millis(200);

pub struct Errands<'a> {
    tenant: &'a Tenant,
    answers: Vec<(Call, Result<Value, Failure>)>,
    calls: u32,
    deadline: Timestamp,
}

impl<'a> Errands<'a> {
    pub fn new(tenant: &'a Tenant, now: Timestamp) -> Self {
        Self { tenant, answers: Vec::new(), calls: 0, deadline: now + MOST_TIME }
    }

    pub fn providers(&self) -> &'a Providers {
        &self.tenant.config.providers
    }

    pub fn answer(&self, call: Call) -> Result<Result<Value, Failure>> {
        match self.answers.iter().find(|(known, _)| *known == call) {
            Some((_, answer)) => Ok(answer.clone()),
            None if self.is_spent() => {
                Ok(Err(Failure::new(Effect::Deferred, Code::Unavailable, "Mailjet is too slow just now")))
            }
            None => Err(Error::Waits(Box::new(call))),
        }
    }

    /// Writes take turns, so that a call which is repeated while it is under way finds its first result.
    pub fn must_queue(&self, call: &Call) -> bool {
        call.writes() && self.tenant.writes_until.get() > self.tenant.now()
    }

    /// Gets the call's answer, or waits a moment for its turn.
    pub async fn run(&mut self, call: Call) {
        let Tenant { config, writes_until, .. } = self.tenant;
        if self.must_queue(&call) {
            return config.courier.pause(PAUSE).await;
        }
        if call.writes() {
            // A time, not a flag: the runtime may drop this future.
            writes_until.set(self.tenant.now() + TIMEOUT);
        }
        let mut answer = self.send(&call).await;
        if call.writes() {
            writes_until.set(Timestamp::MIN);
        } else if answer.as_ref().is_err_and(|failure| failure.refusal.code == Code::Unavailable) {
            config.courier.pause(PAUSE).await;
            if !self.is_spent() {
                answer = self.send(&call).await;
            }
        }
        self.answers.push((call, answer));
    }

    async fn send(&mut self, call: &Call) -> Result<Value, Failure> {
        self.calls += 1;
        call.send(&self.tenant.config, TIMEOUT.min(self.time_left())).await
    }

    fn time_left(&self) -> SignedDuration {
        self.tenant.now().duration_until(self.deadline)
    }

    fn is_spent(&self) -> bool {
        self.calls >= MOST_CALLS || self.time_left() < LEAST_TIME
    }
}
