//! A site's members and invitations.

use serde::Deserialize;
use shared::{access::Role, admin_api::Member, command::Invitation, email::Email, ids::SiteName, refusal::Refusal};
use strum::VariantArray;

use super::{flag, notices::Record, returns_a_row, rows, run};
use crate::{
    gateway::{Gateway, to_json},
    platform::Statement,
};

pub const MEMBERS_PER_SITE: usize = 1_000;

pub async fn list(gateway: &Gateway, site: &SiteName) -> Result<Vec<Member>, Refusal> {
    #[derive(Deserialize)]
    struct Row {
        email: String,
        role: Role,
        #[serde(deserialize_with = "flag")]
        joined: bool,
    }
    let statement =
        sql!("SELECT email, role, person IS NOT NULL AS joined FROM members WHERE site = ?1 ORDER BY email", site);
    let found = rows(gateway, &[statement]).await?;
    Ok(found.into_iter().map(|Row { email, role, joined }| Member { email, role, joined }).collect())
}

/// Invites someone or raises their role. False if their role is higher already, or the site is full.
pub async fn raise(gateway: &Gateway, site: &SiteName, email: &str, role: Role) -> Result<bool, Refusal> {
    returns_a_row(gateway, &[raising(site, email, role)?]).await
}

/// The same for several people, in one transaction. What is not an address could never sign in, and is left out.
pub async fn raise_each(gateway: &Gateway, site: &SiteName, invited: &[Invitation]) -> Result<(), Refusal> {
    let statements = invited.iter().take(MEMBERS_PER_SITE).filter_map(|Invitation { email, role }| {
        email.parse::<Email>().ok().map(|email| raising(site, email.as_str(), *role))
    });
    match statements.collect::<Result<Vec<_>, _>>()?.as_slice() {
        [] => Ok(()),
        statements => run(gateway, statements).await,
    }
}

fn raising(site: &SiteName, email: &str, role: Role) -> Result<Statement, Refusal> {
    Ok(sql!(
        "INSERT INTO members (site, email, role)
         SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM members WHERE site = ?1 AND email != ?2) < ?5
         ON CONFLICT (site, email) DO UPDATE SET role = ?3 WHERE role IN (SELECT value FROM json_each(?4))
         RETURNING 1",
        site,
        email,
        role,
        roles(|held| held <= role)?,
        MEMBERS_PER_SITE,
    ))
}

/// Lowers someone's role or removes them, with all that rested on it. False if that would not lower
/// it, or would leave the site without an owner who has signed in.
pub async fn reduce(
    gateway: &Gateway,
    site: &SiteName,
    email: &str,
    role: Option<Role>,
    record: &Record,
) -> Result<bool, Refusal> {
    let higher_roles = roles(|held| Some(held) > role)?;
    // Each statement is given the member's row only if the rules allow the change.
    macro_rules! if_allowed {
        ($sql:literal $(, $parameter:expr)*) => {
            sql!(
                concat!(
                    "WITH reduced AS (
                       SELECT email, person FROM members
                       WHERE site = ?1 AND email = ?2 AND role IN (SELECT value FROM json_each(?4)) AND EXISTS (
                         SELECT 1 FROM members WHERE site = ?1 AND email != ?2 AND role = 'owner' AND person IS NOT NULL
                       )
                     ) ",
                    $sql
                ),
                site,
                email,
                role,
                higher_roles,
                $($parameter),*
            )
        };
    }
    let mut statements = vec![
        if_allowed!(
            "INSERT INTO notices (site, caller, operation, arguments) SELECT ?1, ?5, 'change_access', ?6 FROM reduced",
            record.caller,
            record.change
        ),
        if_allowed!(
            "INSERT INTO notices (site, operation, arguments)
             SELECT ?1, 'revoke_requests', json_object('actor', person, 'role', ?3) FROM reduced WHERE person NOTNULL"
        ),
        if_allowed!("DELETE FROM deploy_tokens WHERE site = ?1 AND created_by IN (SELECT person FROM reduced)"),
    ];
    statements.extend(match role {
        Some(_) => vec![if_allowed!(
            "UPDATE members SET role = ?3 WHERE site = ?1 AND email IN (SELECT email FROM reduced) RETURNING 1"
        )],
        None => vec![
            if_allowed!("DELETE FROM oauth_grants WHERE site = ?1 AND person IN (SELECT person FROM reduced)"),
            if_allowed!(
                "DELETE FROM people WHERE id IN (SELECT person FROM reduced) AND first_owner_of ISNULL
                   AND NOT EXISTS (SELECT 1 FROM members WHERE person = people.id AND site != ?1)"
            ),
            if_allowed!("DELETE FROM members WHERE site = ?1 AND email IN (SELECT email FROM reduced) RETURNING 1"),
        ],
    });
    returns_a_row(gateway, &statements).await
}

/// A JSON array, because SQL doesn't know the order of roles.
fn roles(is_wanted: impl Fn(Role) -> bool) -> Result<String, Refusal> {
    to_json(&Role::VARIANTS.iter().filter(|&&role| is_wanted(role)).collect::<Vec<_>>())
}
