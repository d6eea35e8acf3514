//! People, each known by an issuer and a subject.

use serde::Deserialize;
use shared::{access::Role, digest::Digest, email::Email, ids::ActorId, refusal::Refusal};
use strum::VariantArray;

use super::row;
use crate::{
    gateway::{Gateway, to_json},
    identity::Identity,
};

#[derive(Clone, Debug, Deserialize)]
pub struct Person {
    pub id: ActorId,
    pub email: Email,
    first_owner_of: Option<Email>,
}

impl Person {
    /// Naming another address in the configuration takes this away.
    pub fn is_first_owner(&self, gateway: &Gateway) -> bool {
        self.first_owner_of.as_ref() == Some(&gateway.config.first_owner)
    }
}

/// Finds the person, and gives them whatever waits for their verified addresses.
/// Someone new for whom nothing waits is not stored.
pub async fn admit(gateway: &Gateway, identity: &Identity) -> Result<Option<Person>, Refusal> {
    let Identity { issuer, subject, verified_emails } = identity;
    let emails = to_json(verified_emails)?;
    let first_owner = Some(&gateway.config.first_owner).filter(|email| verified_emails.contains(email));
    let statements = [
        sql!(
            "INSERT OR IGNORE INTO people (id, issuer, subject, email)
             SELECT ?1, ?2, ?3, value FROM json_each(?4)
             WHERE EXISTS (SELECT 1 FROM members WHERE email = value AND person IS NULL)
                OR (value = ?5 AND NOT EXISTS (SELECT 1 FROM people WHERE first_owner_of = ?5))",
            format!("person_{:.32}", Digest::of(to_json(&(issuer, subject))?).as_str()),
            issuer,
            subject,
            emails,
            first_owner,
        ),
        sql!(
            "UPDATE people SET email = coalesce(?3 ->> 0, email)
             WHERE issuer = ?1 AND subject = ?2 AND email NOT IN (SELECT value FROM json_each(?3))",
            issuer,
            subject,
            emails,
        ),
        sql!(
            "UPDATE OR IGNORE people SET first_owner_of = ?3
             WHERE issuer = ?1 AND subject = ?2 AND ?3 IS NOT NULL AND first_owner_of IS NOT ?3",
            issuer,
            subject,
            first_owner,
        ),
        sql!(
            "UPDATE OR IGNORE members SET person = (SELECT id FROM people WHERE issuer = ?1 AND subject = ?2)
             WHERE person IS NULL AND email IN (SELECT value FROM json_each(?3))",
            issuer,
            subject,
            emails,
        ),
        // What is left invites them under a second address to a site that they have. Left waiting,
        // it would let them back in after their removal.
        sql!(
            "UPDATE members SET role = invitation.role FROM members AS invitation, people
             WHERE issuer = ?1 AND subject = ?2 AND members.person = people.id AND invitation.site = members.site
               AND invitation.person IS NULL AND invitation.email IN (SELECT value FROM json_each(?3))
               AND instr(?4, invitation.role) > instr(?4, members.role)",
            issuer,
            subject,
            emails,
            to_json(&Role::VARIANTS)?,
        ),
        sql!("DELETE FROM members WHERE person IS NULL AND email IN (SELECT value FROM json_each(?1))", emails),
        sql!("SELECT * FROM people WHERE issuer = ?1 AND subject = ?2", issuer, subject),
    ];
    row(gateway, &statements).await
}
