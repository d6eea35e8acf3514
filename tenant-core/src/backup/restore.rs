//! Makes what was staged the site's own. Nothing that was under way when the backup was taken goes on.

use shared::{
    command::{AccessChange, ApplyPolicy, BACKUP_FORMAT, BackupHeader, RestoreBackup},
    ids::{ItemId, PagePath},
    policy::Consent,
    refuse,
};

use super::{
    drop_staged,
    stage::{require_empty_site, staged_records},
    staging_name,
    tables::{AUDIT, TABLES},
};
use crate::{
    admin::PolicyChange,
    db::params,
    error::Result,
    generation,
    guard::{Action, Description, Performed, Permit},
    newsletter,
    public_copy::{self, Earlier},
    reading,
    retention::OPEN_FOR,
};

/// How many of the pages that go live are named to the person who confirms.
const NAMED_PAGES: usize = 50;

pub struct Restoring {
    header: BackupHeader,
    policy: PolicyChange,
    staging: String,
}

impl Restoring {
    pub fn prepare(permit: &Permit, RestoreBackup { header, staged }: &RestoreBackup) -> Result<Self> {
        if header.format != BACKUP_FORMAT {
            refuse!(InvalidArgument, "this installation reads backups of format {BACKUP_FORMAT}. Upgrade it first");
        }
        require_empty_site(permit)?;
        staged_records(permit, staged)?;
        let staging = staging_name(permit.site);
        let incomplete: Vec<ItemId> = permit.db.values(
            "SELECT items.id FROM items, json_each(json_array(draft, live, imported)) AS wanted
             WHERE site = ? AND wanted.value IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM versions WHERE item = items.key AND number = wanted.value) LIMIT 1",
            params![staging],
        )?;
        if let Some(id) = incomplete.first() {
            refuse!(InvalidArgument, "the backup lacks a version of the item {id}");
        }
        let policy = PolicyChange::prepare(permit, &ApplyPolicy { policy: Box::new(header.policy.clone()) })?;
        Ok(Self { header: header.clone(), policy, staging })
    }

    fn count(&self, permit: &Permit, table: &str, what: &str) -> Result<usize> {
        permit.db.value(&format!("SELECT count({what}) FROM {table} WHERE site = ?"), params![self.staging])
    }

    /// The site's own rows, such as those of this restore, join the backup's in order of time.
    fn merge_audit_logs(&self, permit: &Permit) -> Result<()> {
        let Permit { db, site, .. } = *permit;
        let (columns, rest) = (AUDIT.column_names(), AUDIT.column_names().replacen("number,", "", 1));
        let (older, last): (u32, u32) = db
            .row(
                "SELECT coalesce(max(number) FILTER (WHERE at <= (SELECT min(at) FROM audit WHERE site = ?2)), 0),
                     coalesce(max(number), 0) FROM audit WHERE site = ?1",
                params![self.staging, site],
            )?
            .unwrap_or_default();
        let copy = |number: &str, condition: &str| {
            format!(
                "INSERT INTO audit (site, {columns}) SELECT ?1, {number}, {rest} FROM audit WHERE site = ?2 AND {condition}"
            )
        };
        db.run(&copy("number + ?3", "true"), params![self.staging, site, last])?;
        db.run("DELETE FROM audit WHERE site = ?", params![site])?;
        // Only the end, where the two overlap, needs sorting.
        db.run(&copy("number", "number <= ?3"), params![site, self.staging, older])?;
        db.run(&copy("?3 + row_number() OVER (ORDER BY at, number)", "number > ?3"), params![site, self.staging, older])
    }
}

impl Action for Restoring {
    fn consent(&self, _: &Permit) -> Consent {
        Consent::Person
    }

    fn title(&self) -> String {
        format!("Restore the backup of {} from {:.0}", self.header.site, self.header.taken_at)
    }

    fn describe(&self, permit: &Permit) -> Result<Description> {
        let count = |table, what| self.count(permit, table, what);
        let mut details = vec![format!(
            "Pages: {}. Versions: {}. Entries of the audit log: {}.",
            count("items", "*")?,
            count("versions", "*")?,
            count("audit", "*")?
        )];
        let live: Vec<PagePath> = permit.db.values(
            "SELECT path FROM items WHERE site = ? AND live IS NOT NULL ORDER BY updated_at DESC, key LIMIT ?",
            params![self.staging, NAMED_PAGES],
        )?;
        if !live.is_empty() {
            details.push(format!(
                "Pages that go live as they were then, even if they have been unpublished or purged since: {}. \
                 The latest to change: {}.",
                count("items", "live")?,
                live.iter().map(PagePath::as_str).collect::<Vec<_>>().join(", ")
            ));
        }
        details.extend(permit.db.values::<String>(
            "SELECT format('The plugin %s is installed and %s. Its records that go live: %d.', name,
                 iif(is_enabled, 'enabled', 'disabled'),
                 (SELECT count(*) FROM plugin_records WHERE site = ?1 AND plugin = name AND is_live AND is_enabled))
             FROM plugins WHERE site = ?1",
            params![self.staging],
        )?);
        details.push(format!(
            "Schedules, which will each wait for a new confirmation: {}. No other request, job or token is restored, \
             and the webhook is not called.",
            count("requests", "*")?
        ));
        details.extend(
            self.header.members.iter().map(|member| format!("{} gets the role {}.", member.email, member.role)),
        );
        details.extend(self.policy.describe(permit)?.details);
        Ok(Description { details, ..Description::default() })
    }

    fn perform(&self, permit: &Permit) -> Result<Performed> {
        let Permit { db, site, now, .. } = *permit;
        let (pages, live) = (self.count(permit, "items", "*")?, self.count(permit, "items", "live")?);
        let held = self.count(permit, "requests", "*")?;
        // A new id, so that no link from before the backup leads to it.
        db.run(
            "UPDATE requests SET status = 'pending', id = lower(hex(randomblob(16))), due_at = max(due_at, ?),
                 message = 'Held: it was restored from a backup.' WHERE site = ?",
            params![(now + OPEN_FOR).as_millisecond(), self.staging],
        )?;
        for table in TABLES.iter().filter(|table| table.name != AUDIT.name) {
            db.run(&format!("UPDATE {} SET site = ? WHERE site = ?", table.name), params![site, self.staging])?;
        }
        generation::after_restore(permit)?;
        newsletter::after_restore(permit)?;
        self.merge_audit_logs(permit)?;
        drop_staged(db, site)?;
        self.policy.perform(permit)?;
        reading::reindex_drafts(permit)?;
        public_copy::rebuild(db, site, Earlier::MustNotBeServed, now)?;
        Ok(Performed {
            message: format!("Restored. Pages: {pages}. Live: {live}. Schedules waiting in the inbox: {held}."),
            access: Some(AccessChange::GrantRoles(self.header.members.clone())),
        })
    }
}
