//! `pressgate token`.

use anyhow::Result;
use serde_json::json;
use shared::{command::NewToken, digest::Digest, ids::TokenLabel};

use crate::{
    gateway::{Target, new_deploy_token},
    terminal::Format,
};

#[derive(clap::Args)]
pub struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the site's deploy tokens
    List,
    /// Make a token that can import and export, and print it once
    Create {
        /// Its name. It replaces a token with the same name
        label: TokenLabel,
        /// Let it publish the files that it imports
        #[arg(long)]
        publish: bool,
        /// Let it export drafts, as a preview build does
        #[arg(long)]
        drafts: bool,
        /// How long it lasts
        #[arg(long, default_value_t = 90, value_parser = clap::value_parser!(u16).range(1..=NewToken::MAX_DAYS.into()))]
        days: u16,
    },
    /// End a token at once
    Revoke {
        /// Its name
        label: TokenLabel,
    },
}

impl Token {
    pub fn run(self) -> Result<()> {
        let site = self.target.site()?;
        match self.action {
            Action::List => self.format.list(
                site.access()?.tokens,
                ["label", "publishes", "reads drafts", "made by", "expires"],
                |token| {
                    let answer = |may: bool| if may { "yes" } else { "no" }.to_owned();
                    [
                        token.label.to_string(),
                        answer(token.may_publish),
                        answer(token.may_export_drafts),
                        token.created_by,
                        format!("{:.0}", token.expires_at),
                    ]
                },
            ),
            Action::Create { label, publish, drafts, days } => {
                let secret = new_deploy_token()?;
                site.create_token(&NewToken {
                    label,
                    digest: Digest::of(&secret),
                    days,
                    may_publish: publish,
                    may_export_drafts: drafts,
                })?;
                note!("Keep this as PRESSGATE_TOKEN. It is stored nowhere, and cannot be shown again.");
                self.format.print(&json!({"token": secret}), &secret)
            }
            Action::Revoke { label } => self.format.message(site.revoke_token(&label)?),
        }
    }
}
