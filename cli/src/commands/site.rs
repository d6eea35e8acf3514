//! `pressgate site`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use shared::{
    admin_api::{NewSite, TenantState},
    command::{ApplyPolicy, Command, Nothing, PolicyDifference, Purge, ReadWebhookSecret, WebhookSecret},
    ids::{PagePath, SiteName, TenantId},
};

use crate::{
    folder::policy_file,
    gateway::{RemoteSite, Target},
    terminal::{Format, print_json},
};

#[derive(clap::Args)]
pub struct Site {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a site, with you as its owner. The one named "default" is the one that /mcp stands for
    Create {
        /// Lower-case letters, digits and hyphens
        name: SiteName,
        /// Whose storage it shares [default: its own name]
        #[arg(long)]
        tenant: Option<TenantId>,
    },
    /// List the sites that you belong to
    List,
    /// Show how a pressgate.toml differs from the site's policy, and apply it
    Apply {
        /// The file, or its folder
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Only show the difference
        #[arg(long)]
        dry_run: bool,
    },
    /// Erase a page or a text from every version, for good
    Purge(Erased),
    /// In the isolated profile, let calls through to a tenant once its Worker is deployed
    Ready {
        /// As it was given to `pressgate deploy --tenant`
        tenant: TenantId,
        /// Stop them again
        #[arg(long)]
        off: bool,
    },
    /// Rebuild the public copy and its search index
    Reindex,
    /// Print the secret that signs the site's webhook
    WebhookSecret {
        /// Replace it first. The old one stops working at once
        #[arg(long)]
        rotate: bool,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Erased {
    /// A page's path, such as posts/hello.md
    #[arg(long, value_name = "PATH")]
    page: Option<PagePath>,
    /// An exact text. With -, it is read from standard input and stays out of the shell's history
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

impl Site {
    pub fn run(self) -> Result<()> {
        let Self { action, format, target } = self;
        match action {
            Action::Create { name, tenant } => {
                let site = target.gateway()?.create_site(&NewSite { name, tenant })?;
                format.print(&site, format!("Made the site {0}. Next: pressgate site apply DIR --site {0}", site.name))
            }
            Action::List => format.list(target.gateway()?.sites()?.sites, ["site", "tenant", "role"], |site| {
                let role = site.role.map_or("deploy token", Into::into);
                [site.name.to_string(), site.tenant.to_string(), role.to_owned()]
            }),
            Action::Apply { path, dry_run } => apply(&target, &path, dry_run, format),
            Action::Purge(erased) => format.message(purge(&target.site()?, erased)?),
            Action::Ready { tenant, off } => {
                let state = target.gateway()?.set_tenant_state(&tenant, &TenantState { ready: !off })?;
                format.print(
                    &state,
                    format!("The tenant {tenant} is {}", if state.ready { "ready" } else { "not ready" }),
                )
            }
            Action::WebhookSecret { rotate } => {
                let answer: WebhookSecret =
                    target.site()?.ask(&Command::ReadWebhookSecret(ReadWebhookSecret { rotate }))?;
                format.print(&answer, &answer.secret)
            }
            Action::Reindex => format.message(target.site()?.perform(&Command::Reindex(Nothing {}))?),
        }
    }
}

fn apply(target: &Target, path: &Path, dry_run: bool, format: Format) -> Result<()> {
    let file = if path.is_dir() { path.join(policy_file::NAME) } else { path.to_owned() };
    let arguments = ApplyPolicy { policy: Box::new(policy_file::read(&file)?) };
    let site = target.site()?;
    let PolicyDifference { changes, loosens } = site.ask(&Command::PreviewPolicy(arguments.clone()))?;
    if !format.json {
        changes.iter().try_for_each(|change| say!("- {change}"))?;
    }
    let applies = !dry_run && !changes.is_empty();
    let message = match applies {
        true => Some(site.perform(&Command::ApplyPolicy(arguments))?),
        false => changes.is_empty().then(|| format!("The site {} has this policy already", site.name)),
    };
    if format.json {
        return print_json(&json!({"changes": changes, "loosens": loosens, "applied": applies}));
    }
    message.map_or(Ok(()), |message| say!("{message}"))
}

fn purge(site: &RemoteSite, erased: Erased) -> Result<String> {
    let what = match (erased.page, erased.text.unwrap_or_default()) {
        (Some(page), _) => Purge::Page(page),
        (None, text) => {
            let text = if text == "-" { std::io::read_to_string(std::io::stdin())? } else { text };
            ensure!(!text.trim().is_empty(), "the text to erase is empty");
            Purge::Text(text.trim_end_matches(['\r', '\n']).to_owned())
        }
    };
    site.perform(&Command::Purge(what))
}
