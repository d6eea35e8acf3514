//! A tenant that checks each grant and agrees to all of them, so that any refusal is the gateway's.

use std::{
    cell::{RefCell, RefMut},
    collections::HashSet,
    rc::Rc,
};

use async_trait::async_trait;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde_json::{Value, json};
use shared::{
    command::{AccessChange, Operation, PageChange, confirm_path},
    digest::Digest,
    grant::DispatchGrant,
    ids::TenantId,
};

use super::{GRANT_SEED, samples::sample_result};
use crate::platform::{Fault, Tenants};

#[derive(Default)]
pub struct State {
    /// Each grant, with its arguments.
    pub calls: Vec<(DispatchGrant, String)>,
    /// Answers this operation with this status and body.
    pub scripted: Option<(Operation, u16, String)>,
    /// These tenants fail at once.
    pub down: Vec<&'static str>,
    /// No call is ever answered.
    pub hangs: bool,
    pub is_isolated: bool,
    pub disabled: Vec<Operation>,
    pub changes: Vec<PageChange>,
    /// A request's id is its place in this list.
    requests: Vec<(DispatchGrant, String)>,
    grant_ids: HashSet<String>,
}

#[derive(Clone, Default)]
pub struct FakeTenant(Rc<RefCell<State>>);

impl FakeTenant {
    pub fn state(&self) -> RefMut<'_, State> {
        self.0.borrow_mut()
    }

    /// The calls since this was last asked.
    pub fn take_calls(&self) -> Vec<(DispatchGrant, String)> {
        std::mem::take(&mut self.state().calls)
    }

    pub fn take_operations(&self) -> Vec<Operation> {
        self.take_calls().into_iter().map(|(grant, _)| grant.operation).collect()
    }
}

#[async_trait(?Send)]
impl Tenants for FakeTenant {
    fn start_ready(&self) -> bool {
        !self.state().is_isolated
    }

    async fn call(&self, tenant: &TenantId, grant: &str, arguments: &str) -> Result<(u16, String), Fault> {
        let signer = Ed25519KeyPair::from_seed_unchecked(&GRANT_SEED).unwrap();
        let key = UnparsedPublicKey::new(&ED25519, signer.public_key());
        let grant = DispatchGrant::decode(grant, |message, signature| key.verify(message, signature).is_ok()).unwrap();
        if self.state().hangs {
            return std::future::pending().await;
        }
        let mut state = self.state();
        if state.down.contains(&tenant.as_str()) {
            return Err(Fault("the tenant is down".to_owned()));
        }
        assert!(state.grant_ids.insert(grant.id.clone()), "a grant's id was used before");
        assert_eq!((&grant.tenant, &grant.arguments), (tenant, &Digest::of(arguments)));
        assert_eq!((grant.permission, grant.scope), (grant.operation.permission(), grant.permission.scope()));
        state.calls.push((grant.clone(), arguments.to_owned()));
        Ok(match &state.scripted {
            Some((operation, status, body)) if *operation == grant.operation => (*status, body.clone()),
            _ => (200, state.answer(grant, arguments).to_string()),
        })
    }
}

impl State {
    fn answer(&mut self, grant: DispatchGrant, arguments: &str) -> Value {
        let parsed: Value = serde_json::from_str(arguments).unwrap_or_default();
        let done = |access: Option<AccessChange>| json!({"status": "done", "message": "It is done.", "access": access});
        if let Some(id) = &grant.decides {
            let stored = id.as_str().parse().ok().and_then(|id: usize| self.requests.get(id));
            return match parsed["allow"] == true {
                true => done(stored.and_then(|(_, arguments)| serde_json::from_str(arguments).ok())),
                false => json!({"status": "declined", "message": "Nothing changed."}),
            };
        }
        match grant.operation {
            Operation::DescribeSite => {
                json!({"title": "", "description": "", "disabled": self.disabled, "plugins": [], "public_copy_pending": false})
            }
            Operation::ShowRequest => self.view(parsed["request_id"].as_str().unwrap()),
            Operation::ChangeAccess => match serde_json::from_value::<AccessChange>(parsed).unwrap() {
                change if change.widens() => self.hold(grant, arguments),
                change => done(Some(change)),
            },
            Operation::ReviewContent | Operation::CancelRequest => done(None),
            Operation::PublishContent => self.hold(grant, arguments),
            other => sample_result(other, &grant.caller),
        }
    }

    fn hold(&mut self, grant: DispatchGrant, arguments: &str) -> Value {
        let id = self.requests.len().to_string().parse().unwrap();
        let url = format!("{}{}", grant.issuer, confirm_path(&grant.site, &id));
        self.requests.push((grant, arguments.to_owned()));
        json!({"status": "pending", "message": "A person must confirm.", "request_id": id, "confirm_url": url})
    }

    fn view(&self, id: &str) -> Value {
        let (grant, _) = &self.requests[id.parse::<usize>().unwrap()];
        json!({
            "id": id,
            "operation": grant.operation,
            "status": "pending",
            "requested_by": grant.caller,
            "requested_at": "2030-03-17T17:46:40Z",
            "expires_at": "2030-03-18T17:46:40Z",
            "title": "A request",
            "details": [],
            "changes": self.changes,
            "shown": format!("{} changes", self.changes.len()),
        })
    }
}
