//! The one place where the gateway decides what a caller may ask of a site.

use shared::{
    access::{Channel, Permission, Role, Scope},
    command::{Nothing, Operation, RecordRefusal, SiteSummary},
    grant::Caller,
    ids::{ActorId, RequestId, SiteName},
    refusal::{Code, Refusal},
};

use super::permit::{Permit, failure_of, in_time};
use crate::{
    control::{
        deploy_tokens::LiveToken,
        people::Person,
        sites::{self, Seat, Site},
    },
    gateway::Gateway,
    oauth::Scopes,
};

pub struct Standing {
    caller: Caller,
    site: Site,
    powers: Powers,
}

enum Powers {
    Member { role: Role, scopes: Scopes },
    DeployToken { may_publish: bool, may_export_drafts: bool },
}

pub struct Denial {
    pub refusal: Refusal,
    /// Set if the role would allow the call, so that signing in again would help.
    pub missing_scope: Option<Scope>,
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        denial.refusal
    }
}

impl Standing {
    /// A stranger is told the same whether or not the site exists, and leaves no mark in its audit log.
    pub(super) fn of_member(caller: Caller, seat: Option<Seat>, scopes: Scopes) -> Result<Self, Refusal> {
        let Some(Seat { site, role }) = seat else {
            let message = format!("{} has no role on that site. Check its name, or ask an owner", caller.name);
            return Err(Code::Forbidden.because(message));
        };
        Ok(Self { caller, site, powers: Powers::Member { role, scopes } })
    }

    pub async fn in_browser(gateway: &Gateway, person: &Person, site: &SiteName) -> Result<Self, Refusal> {
        let (actor, name) = (person.id.clone(), person.email.as_str().to_owned());
        let caller = Caller { actor, name, client: "Pressgate console".to_owned(), channel: Channel::Browser };
        Self::of_member(caller, sites::seat(gateway, &person.id, site).await?, Scopes::all())
    }

    pub fn of_deploy_token(token: LiveToken) -> Self {
        let LiveToken { id, label, site, may_publish, may_export_drafts } = token;
        let caller =
            Caller { actor: id, name: label.to_string(), client: "Deploy token".to_owned(), channel: Channel::Deploy };
        Self { caller, site, powers: Powers::DeployToken { may_publish, may_export_drafts } }
    }

    pub(super) fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn actor(&self) -> &ActorId {
        &self.caller.actor
    }

    pub fn site(&self) -> &SiteName {
        &self.site.name
    }

    pub fn may(&self, operation: Operation) -> bool {
        self.check(operation).is_ok()
    }

    pub fn may_decide(&self, operation: Operation) -> bool {
        self.check_decision(operation).is_ok()
    }

    /// A denial is audited before it is returned.
    pub async fn permit(&self, gateway: &Gateway, operation: Operation) -> Result<Permit<'_>, Denial> {
        self.audited(gateway, operation, self.check(operation)).await
    }

    /// A permit to answer a request for `operation`, wherever that was asked from.
    pub async fn permit_decision(
        &self,
        gateway: &Gateway,
        operation: Operation,
        request: &RequestId,
    ) -> Result<Permit<'_>, Denial> {
        let permit = self.audited(gateway, operation, self.check_decision(operation)).await?;
        Ok(permit.deciding(request.clone()))
    }

    /// Discovery needs this under any scope, so it is for the gateway's own use and never passed on whole.
    pub async fn summary(&self, gateway: &Gateway) -> Result<SiteSummary, Refusal> {
        self.unchecked(Operation::DescribeSite).ask(gateway, &Nothing {}).await
    }

    /// Audits a refusal and hands it back. The call is refused either way, so a failure to audit is only logged.
    pub async fn refuse(&self, gateway: &Gateway, operation: Option<Operation>, refusal: Refusal) -> Refusal {
        let record = RecordRefusal { operation, refusal };
        let reply = in_time(gateway, self.unchecked(Operation::RecordRefusal).ask::<Nothing>(gateway, &record)).await;
        if let Some(code) = failure_of(&reply) {
            tracing::warn!(code, "a refusal was not audited");
        }
        record.refusal
    }

    async fn audited(
        &self,
        gateway: &Gateway,
        operation: Operation,
        verdict: Result<(), Denial>,
    ) -> Result<Permit<'_>, Denial> {
        match verdict {
            Ok(()) => Ok(self.unchecked(operation)),
            Err(denial) => {
                Err(Denial { refusal: self.refuse(gateway, Some(operation), denial.refusal).await, ..denial })
            }
        }
    }

    fn unchecked(&self, operation: Operation) -> Permit<'_> {
        Permit::new(&self.caller, &self.site, operation)
    }

    fn check(&self, operation: Operation) -> Result<(), Denial> {
        if !operation.channels().contains(&self.caller.channel) {
            return Err(forbidden(format!("{operation} is not offered on the {} channel", self.caller.channel)));
        }
        self.check_permission(operation)
    }

    fn check_decision(&self, operation: Operation) -> Result<(), Denial> {
        if self.caller.channel != Channel::Browser {
            return Err(forbidden("only a person in a browser can decide a request".to_owned()));
        }
        // Its request shows whole files, and nobody may decide what they cannot be shown.
        if operation == Operation::PublishImport {
            self.check_permission(Operation::ImportPages)?;
        }
        self.check_permission(operation)
    }

    fn check_permission(&self, operation: Operation) -> Result<(), Denial> {
        let permission = operation.permission();
        let scope = permission.scope();
        match &self.powers {
            Powers::Member { role, .. } if !role.holds(permission) => Err(forbidden(match permission.least_role() {
                Some(least) => format!("{operation} needs the role {least}, and yours is {role}. Ask an owner"),
                None => format!("{operation} is for the gateway alone"),
            })),
            Powers::Member { scopes, .. } if !scopes.contains(scope) => Err(Denial {
                missing_scope: Some(scope),
                ..forbidden(format!("{operation} needs the scope {scope}. Sign in again and allow it"))
            }),
            Powers::Member { .. } => Ok(()),
            Powers::DeployToken { may_publish, may_export_drafts } => match permission {
                Permission::ContentRead | Permission::ContentSync => Ok(()),
                Permission::ContentPublish if *may_publish => Ok(()),
                Permission::DraftExport if *may_export_drafts => Ok(()),
                _ => Err(forbidden(format!("this deploy token lacks {permission}. An owner can make another"))),
            },
        }
    }
}

fn forbidden(message: String) -> Denial {
    Denial { refusal: Code::Forbidden.because(message), missing_scope: None }
}

#[test]
fn even_an_owner_with_every_scope_decides_only_in_a_browser() {
    let may_decide = |channel| {
        let site = Site { name: "blog".parse().unwrap(), tenant: "teas".parse().unwrap(), ready: true };
        let caller = Caller { actor: "ann".parse().unwrap(), name: String::new(), client: String::new(), channel };
        let standing = Standing::of_member(caller, Some(Seat { site, role: Role::Owner }), Scopes::all()).unwrap();
        standing.may_decide(Operation::PublishContent)
    };
    assert_eq!([Channel::Browser, Channel::Mcp, Channel::Cli].map(may_decide), [true, false, false]);
}
