// Each check that decides whether a call may run, as an expression in the source, and how to remove it.

export interface Check {
  name: string;
  file: string;
  /** It stands once in its file. */
  expression: string;
  /** What would stand there without the check. */
  without: string;
}

/** A name, an expression, and what replaces it, or the part of it that goes and what replaces that. */
type Line = [string, string, string] | [string, string, string, string];

const CHARGE = `"INSERT INTO quotas VALUES (?1, ?3, ?2, 1)
         ON CONFLICT DO UPDATE SET calls = iif(minute = ?2, calls + 1, 1), minute = ?2 RETURNING calls"`;

const LINES: Record<string, Line[]> = {
  "shared/src/grant.rs": [["the fixed header", "message.strip_prefix(JWS_HEADER)?.strip_prefix('.')?", "message.split_once('.')?.1"]],
  "tenant-core/src/guard/grant.rs": [
    ["the signature", "config.grant_keys.signed(message, signature)", "true"],
    ["the tenant", "grant.tenant != config.id", "false"],
    ["the expiry", "remaining <= 0", "false"],
    ["the lifetime", "remaining > GRANT_LIFETIME_SECONDS + CLOCK_SKEW_SECONDS", "false"],
    ["the permission", "grant.permission != grant.operation.permission()", "false"],
    ["the scope", "grant.scope != grant.permission.scope()", "false"],
    ["only a browser decides", "if grant.decides.is_some() { &[Channel::Browser] } else { grant.operation.channels() }", "Channel::Browser]", "Channel::Browser, Channel::Mcp][..]"],
    ["the channel", "!channels.contains(&grant.caller.channel)", "false"],
    ["the arguments' digest", "grant.arguments != Digest::of(arguments)", "false"],
  ],
  "tenant-core/src/guard/admission.rs": [
    ["a grant is used once", "!db.writes(insert, params![grant.expires, grant.id])?", "false"],
    ["the quota", "calls.saturating_sub(limit)", "0"],
    ["the gateway has no quota", "permit.caller.channel == Channel::Gateway", "false"],
    ["each channel has its own quota", CHARGE, "?3", "?3 IS NULL"],
    ["each person has their own quota", CHARGE, "?1", "?1 IS NULL"],
    ["a flood is audited once", "Quota::StillExceeded(refusal())", "Still", "Just"],
  ],
  "tenant-core/src/guard/mod.rs": [
    ["a full tenant takes no more", "capacity::admit(permit, grant.operation)?", "()"],
    ["a refusal rolls back", "db.transaction(|| decide(permit, grant, arguments))", "decide(permit, grant, arguments)"],
    ["a write to a provider is audited first", "call.writes() && !errands.must_queue(&call)", "false"],
    ["a refusal quotes no address", "without_addresses(&refusal.message)", "refusal.message.clone()"],
    ["an answer is audited", "grant.operation != Operation::RecordRefusal || result.is_err()", "result.is_err()"],
    ["a refusal is audited", "grant.operation != Operation::RecordRefusal || result.is_err()", "|| result.is_err()", "&& result.is_ok()"],
  ],
  "tenant-core/src/guard/audit.rs": [
    ["the audit log holds no page text", "refusal.message.lines().next().unwrap_or_default()", "refusal.message.as_str()"],
    ["a read of the audit log is bounded", "!(1..=most).contains(&limit)", "false"],
  ],
  "tenant-core/src/guard/idempotency.rs": [
    ["a repeated call runs once", "command.idempotency_key()", "command.idempotency_key().filter(|_| false)"],
    ["a key is for one call", "first == call", "true"],
    ["a key is one person's", `"SELECT call, result FROM idempotency_keys WHERE site = ? AND actor = ? AND key = ?"`, "actor = ?", "? NOT NULL"],
    ["a key is one site's", `"SELECT call, result FROM idempotency_keys WHERE site = ? AND actor = ? AND key = ?"`, "site = ?", "? NOT NULL"],
  ],
  "tenant-core/src/guard/protected.rs": [
    ["an action that is off is refused", "permitted_consent(permit, action)?", "action.consent(permit)"],
    ["an action waits for a person", "(consent, action.due())", "consent", "Consent::Client"],
    ["an action waits for its time", "action.due().filter(|&due| due > permit.now)", "None"],
    ["a request can be shown", "action.describe(permit)?;", "Description::default();"],
    ["a decision is for its operation", "request.operation != operation", "false"],
    ["a request is decided once, in time", "status != Status::Pending", "false"],
    ["a no is a no", "!decision.allow", "false"],
    ["a note holds no address", "operation.permission().scope() == Scope::Audience", "false"],
    ["a decision is for what was shown", "decision.shown != shown(permit, action.as_ref())?", "false"],
    ["what was shown covers the live state", "serde_json::to_vec(&(action.state(), permit.policy))", "action.state()", "0"],
    ["what was shown covers the policy", "serde_json::to_vec(&(action.state(), permit.policy))", "permit.policy", "0"],
    ["a request passes today's policy", "permitted_consent(as_asked, action.as_ref())?", "Consent::Client"],
    ["only a schedule comes due", "request.status == Status::Scheduled", "true"],
    ["a refused schedule rolls back", "permit.db.transaction(|| perform_schedule(permit, &mut request))", "perform_schedule(permit, &mut request)"],
    ["a schedule passes today's consent", "action.consent(permit) == Consent::Person && !was_confirmed", "false"],
    ["a schedule is for the agreed state", "request.shown.as_ref() != Some(&action.state())", "false"],
  ],
  "tenant-core/src/guard/requests.rs": [
    ["a request is one site's", `format!("SELECT {COLUMNS}, arguments FROM requests WHERE site = ? AND id = ?")`, "site = ?", "? NOT NULL"],
    ["a request's size", "arguments.len() > MOST_ARGUMENT_BYTES", "false"],
    ["open requests are bounded", "open.len() >= OPEN_REQUESTS_PER_ACTOR", "false"],
    ["a request expires", "self.status == Status::Pending && self.due_at <= now", "false"],
    ["agents cancel no owner's request", "request.operation.disclosure() == Disclosure::Nothing", "false"],
    ["an ended request stays ended", "request.status_at(permit.now)", "Status::Pending"],
    ["agents cancel no one else's plugin request", "request.caller.actor == permit.caller.actor", "true"],
    ["a lost role cancels campaigns", "has_lost(Permission::CampaignSchedule)", "false"],
    ["a lost role cancels generation", "has_lost(Permission::GenerationRequest)", "false"],
    ["a lost role cancels requests", "has_lost(request.operation.permission())", "false"],
  ],
  "tenant-core/src/content/item.rs": [["a page's type is readable", "readable_types(permit.policy).contains(&name)", "true"]],
  "tenant-core/src/editing/vet.rs": [
    ["a page keeps its type", "item.is_none_or(|item| item.type_name.as_ref() == Some(found.type_name))", "true"],
    ["a page's type is writable", "!content_type.allows(access)", "false"],
    ["a named field is writable", "content_type.allows_field(name, access)", "true"],
    ["a changed body is writable", "old.body() != new.body()", "false"],
    ["a changed field is writable", "old.fields().get(key) != new.fields().get(key)", "false"],
    ["no code is added", "!content_type.allows(Allow::Code)", "false"],
  ],
  "private-worker/src/authority/standing.rs": [
    ["the gateway's channel", "!operation.channels().contains(&self.caller.channel)", "false"],
    ["the gateway lets only a browser decide", "self.caller.channel != Channel::Browser", "false"],
    ["only an importer decides an import", "operation == Operation::PublishImport", "false"],
    ["the role", "!role.holds(permission)", "false"],
    ["the token's scope", "!scopes.contains(scope)", "false"],
    ["a deploy token's leave to publish", "*may_publish", "true"],
    ["a deploy token's leave to export drafts", "*may_export_drafts", "true"],
  ],
};

export const CHECKS: Check[] = Object.entries(LINES).flatMap(([file, lines]) =>
  lines.map(([name, expression, part, replacement]) => ({
    name,
    file,
    expression,
    without: replacement === undefined ? part : expression.replace(part, replacement),
  })),
);
