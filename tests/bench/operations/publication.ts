// The tools of a publication, against stand-ins for the model and Mailjet, and those of the sermons plugin.

import assert from "node:assert/strict";
import { nextWeek, PLAN } from "../../editorial/support/publication.ts";
import { eventually } from "../../support/index.ts";
import type { Scenario } from "./stopwatch.ts";

const newsletter: Scenario["run"] = async (time, site, round) => {
  const [topic, issue] = ["TOPIC", "ISSUE"].map((prefix) => `${prefix}-00${round + 1}`);
  const { plan_id, digest } = await time.tool("private", "create_plan: records", PLAN, '"pages":4');
  await time.tool("private", "apply_plan: records", { plan_id, digest }, topic);
  await time.tool("private", "accept_records", { plan_id }, "Accepted 4");
  await time.tool("private", "check_topic", { topic }, '"eligible":true');
  await time.tool("private", "generate_issue", { topic }, "new_job");
  const draft = await eventually(() => site.draft(issue));
  await time.tool("private", "check_issue", { issue }, '"passed":true');
  await site.private.call("publish_content", { items: [draft] });
  await time.tool("private", "preview_campaign", { issue }, "Planting garlic");
  const { campaign_id } = await time.tool("private", "schedule_campaign", { issue, list: "weekly", ...nextWeek() }, "campaign_id");
  await eventually(async () => assert.equal((await site.private.call("get_campaign", { campaign_id })).state, "scheduled"));
  await time.tool("private", "get_campaign", { campaign_id }, "scheduled");
  await time.tool("private", "list_campaigns", {}, campaign_id);
  await time.tool("private", "abort_campaign", { campaign_id, reason: "Only a trial" }, "done");
  const reader = { list: "weekly", email: `reader${round}@example.org` };
  await time.tool("private", "get_mailing_lists", {}, "weekly");
  await time.tool("private", "subscribe_contact", { ...reader, idempotency_key: `in ${round}` }, "done");
  await time.tool("private", "get_subscription", reader, "subscribed");
  await time.tool("private", "unsubscribe_contact", { ...reader, idempotency_key: `out ${round}` }, "done");
};

/** `plugin-scale` shows how these grow with the plugin's own records. */
const pluginChanges: Scenario["run"] = async (time, _, round) => {
  const fields = { title: `Lilies ${round}`, passage: ["Matthew 6:28"], speaker: "The vicar", body: "They toil not." };
  const { id } = await time.tool("private", "sermons__create", { fields, idempotency_key: `draft ${round}` }, "done");
  await time.tool("private", "sermons__update", { id, expected_version: 1, set: { series: "Flowers" } }, '"version":2');
  await time.tool("private", "sermons__publish", { id, expected_version: 2, published: true }, "Publish");
  await time.tool("private", "sermons__add", { fields, published: true, idempotency_key: `live ${round}` }, "Save and publish");
  await time.tool("private", "sermons__get", { id }, "toil");
  await time.tool("private", "sermons__find", { query: "lilies" }, id);
  await time.tool("private", "sermons__record_response", { fields: { sermon: id, message: "Fine" }, idempotency_key: `said ${round}` }, "done");
  await time.tool("private", "sermons__list_responses", { sermon: id }, "Fine");
};

const publicPlugin: Scenario["run"] = async (time, site) => {
  await eventually(async () => assert.ok((await site.public.call("sermons__research")).total > 0));
  const { records } = await time.tool("public", "sermons__research", { query: "lilies", passage: "Matthew 6" }, "Lilies");
  await time.tool("public", "sermons__read", { id: records[0].id }, "toil");
  await time.rpc("public", "resources/read: a plugin's", { uri: "pressgate://plugins/sermons/latest" }, "Lilies");
  await time.rpc("public", "prompts/get", { name: "sermons__study", arguments: { passage: "Matthew 6" } }, "Matthew 6");
};

export const PUBLICATION: Scenario[] = [
  { rounds: 7, waits: true, run: newsletter },
  ...[pluginChanges, publicPlugin].map((run) => ({ rounds: 7, run })),
];
