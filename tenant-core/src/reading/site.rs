//! What the policy says, as far as agents may know it.

use serde_json::{Map, Value, json};
use shared::{
    command::{Operation, ReadSetting, Setting, SiteSummary},
    digest::Digest,
    policy::{Allow, Consent, ContentType, Policy},
};

use crate::{
    db::FORMAT_VERSION,
    error::Result,
    guard::{Answer, Permit},
    plugins::Plugin,
    public_copy,
};

pub fn describe_site(permit: &Permit) -> Result<Answer> {
    let site = &permit.policy.site;
    let served = Plugin::all(permit.db, permit.site)?.into_iter().filter(|plugin| plugin.is_served(permit.policy));
    Answer::new(&SiteSummary {
        title: site.title.clone(),
        description: site.description.clone(),
        disabled: disabled_by(permit.policy),
        plugins: served.map(|plugin| plugin.manifest).collect(),
        public_copy_pending: public_copy::is_pending(permit.db, permit.site)?,
    })
}

pub fn disabled_by(Policy { actions, types, generation, newsletter, .. }: &Policy) -> Vec<Operation> {
    let any_type = |access| types.values().any(|known| known.fields_that_allow(access).next().is_some());
    let (creates, writes) = (any_type(Allow::Create), any_type(Allow::Write));
    let reviews = actions.has_reviews();
    let (publishes, unpublishes) = (actions.publish != Consent::Off, actions.unpublish != Consent::Off);
    let (generates, mails) = (generation.is_some(), newsletter.is_some());
    let accepts = !actions.accept.is_off() && types.values().any(ContentType::is_proposed);
    let [sends, aborts, subscribes] =
        [actions.send, actions.abort, actions.contacts].map(|action| mails && !action.is_off());
    let uses = [
        (Operation::CreateDraft, creates),
        (Operation::EditContent, writes),
        (Operation::RestoreVersion, writes),
        (Operation::CreatePlan, creates || writes),
        (Operation::ApplyPlan, creates || writes),
        (Operation::SubmitForReview, reviews),
        (Operation::ReviewContent, reviews),
        (Operation::PublishContent, publishes),
        (Operation::UnpublishContent, unpublishes),
        (
            Operation::CancelRequest,
            reviews || publishes || unpublishes || aborts || subscribes || !actions.plugin.is_off(),
        ),
        (Operation::AcceptRecords, accepts),
        (Operation::CheckTopic, generates),
        (Operation::GenerateIssue, generates),
        (Operation::CheckIssue, generates),
        (Operation::GetMailingLists, mails),
        (Operation::GetSubscription, mails),
        (Operation::SubscribeContact, subscribes),
        (Operation::UnsubscribeContact, subscribes),
        (Operation::PreviewCampaign, mails),
        (Operation::ScheduleCampaign, sends),
        (Operation::ListCampaigns, mails),
        (Operation::GetCampaign, mails),
        (Operation::AbortCampaign, aborts),
    ];
    uses.into_iter().filter(|(_, has_use)| !has_use).map(|(operation, _)| operation).collect()
}

pub fn schema(permit: &Permit) -> Result<Answer> {
    let Policy { site, actions, review, types, .. } = permit.policy;
    let types = types.iter().filter(|(_, content_type)| content_type.allows(Allow::Read));
    let types: Map<_, _> = types.map(|(name, content_type)| (name.to_string(), readable_part(content_type))).collect();
    Answer::new(&json!({
        "site": super::without_nulls(serde_json::to_value(site)?),
        "types": types,
        "actions": actions,
        "review": review,
    }))
}

fn readable_part(content_type: &ContentType) -> Value {
    let mut shown = content_type.clone();
    shown.fields.retain(|name, _| content_type.allows_field(name.as_str(), Allow::Read));
    for field in shown.fields.values_mut() {
        field.allow.retain(|access| content_type.allows(*access));
    }
    super::without_nulls(json!(shown))
}

pub fn setting(permit: &Permit, call: ReadSetting) -> Result<Answer> {
    let policy = permit.policy;
    Answer::new(&match call.name {
        Setting::Navigation => json!({"navigation": policy.navigation}),
        Setting::Settings => json!({"settings": policy.settings}),
        Setting::Forms => json!({"forms": policy.forms}),
        Setting::Version => json!({
            "pressgate": env!("CARGO_PKG_VERSION"),
            "storage_format": FORMAT_VERSION,
            "policy_digest": policy_digest(policy)?,
        }),
    })
}

pub fn policy_digest(policy: &Policy) -> Result<Digest> {
    Ok(Digest::of(serde_json::to_vec(policy)?))
}
