//! `pressgate member`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shared::{access::Role, admin_api::SetMember};
use strum::VariantArray as _;

use crate::{gateway::Target, terminal::Format};

#[derive(clap::Args)]
pub struct Member {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the site's members
    List,
    /// Invite someone, or change their role
    #[command(visible_alias = "add")]
    Set {
        /// The address that they sign in with
        email: String,
        /// Each role holds all that those before it hold
        #[arg(value_parser = roles())]
        role: Role,
    },
    /// Remove someone. Their agents are refused from their next call
    Remove {
        /// Their address, as `list` shows it
        email: String,
    },
}

pub fn roles() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::VARIANTS.iter().map(<&str>::from)).try_map(|name| name.parse::<Role>())
}

impl Member {
    pub fn run(self) -> Result<()> {
        let (site, format) = (self.target.site()?, self.format);
        match self.action {
            Action::List => format.list(site.access()?.members, ["email", "role", "status"], |member| {
                let status = if member.joined { "joined" } else { "invited" };
                [member.email, member.role.to_string(), status.to_owned()]
            }),
            Action::Set { email, role } => format.message(site.set_member(&SetMember { email, role: Some(role) })?),
            Action::Remove { email } => format.message(site.set_member(&SetMember { email, role: None })?),
        }
    }
}
