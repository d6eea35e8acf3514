// From a plan to a scheduled newsletter, on `pressgate dev` and through the official client.
// With PRESSGATE_TEST_MODEL set to a `model` of the providers' secret, a real server writes the issue.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browserOf, confirm, Dev, eventually } from "../support/index.ts";
import { Mailjet } from "./support/mailjet.ts";
import { Model } from "./support/model.ts";
import { confirmed, fromTemplate, nextWeek, PLAN } from "./support/publication.ts";

const [mailjet, model] = await Promise.all([new Mailjet().listen(), new Model().listen()]);
const realModel = JSON.parse(process.env.PRESSGATE_TEST_MODEL ?? "null");
const providers = { mailjet: mailjet.settings, model: realModel ?? model.settings };
const dev = await Dev.start({ dir: await fromTemplate(), env: { PRESSGATE_PROVIDERS: JSON.stringify(providers) } });
after(() => Promise.all([dev, mailjet, model].map((running) => running[Symbol.asyncDispose]())));
const [editor, publisher, reader] = [await dev.signIn("editor"), await dev.signIn("publisher"), await dev.anonymous()];

test("a plan becomes a scheduled newsletter, and no step sets off the next", async (t) => {
  const [topic, issue] = [{ topic: "TOPIC-001" }, { issue: "ISSUE-001" }];
  const draft = async () => (await editor.call("fetch", { id: "ISSUE-001" })).metadata;
  const isUnsent = async () => {
    assert.deepEqual([mailjet.calls, (await publisher.call("list_campaigns")).campaigns], [[], []]);
    assert.deepEqual((await publisher.call("get_overview")).to_confirm, []);
  };

  const { plan_id, digest } = await editor.call("create_plan", PLAN);
  const applied = await editor.call("apply_plan", { plan_id, digest });
  assert.deepEqual(
    applied.records.map(({ id, lifecycle }: Record<string, string>) => `${id} ${lifecycle}`).toSorted(),
    ["KA-001 proposed", "KA-002 proposed", "TERM-001 proposed", "TOPIC-001 proposed"],
  );
  assert.match(applied.next, /accept_records/);
  assert.match(await editor.refusal("generate_issue", topic), /^CONFLICT.*only proposed/);
  assert.match(await editor.refusal("accept_records", { plan_id }), /^FORBIDDEN/);

  await confirmed(publisher, "accept_records", { plan_id });
  const ready = await editor.call("check_topic", topic);
  assert.deepEqual([ready.eligible, ready.coverage, ready.job, model.calls], [true, "none", undefined, []]);

  assert.equal((await editor.call("generate_issue", topic)).status, "new_job");
  const isDone = async () => assert.equal((await editor.call("check_topic", topic)).job.status, "done");
  await eventually(isDone, realModel ? 600 : 60);
  assert.equal((await editor.call("generate_issue", topic)).status, "existing_issue");

  const quality = await editor.call("check_issue", issue);
  if (realModel) t.diagnostic(JSON.stringify([quality, await editor.call("fetch", { id: "ISSUE-001" })]));
  else assert.deepEqual([quality.passed, quality.provenance.model, model.calls], [true, "scripted", ["complete"]]);
  assert.equal(quality.provenance.written_from.length, 4);
  const generated = await draft();
  assert.deepEqual([generated.state, generated.review, generated.fields.number], ["draft", undefined, 1]);
  const items = [{ id: "ISSUE-001", version: generated.version }];
  assert.match(await publisher.refusal("publish_content", { items }), /^FORBIDDEN.*approval/);

  await confirmed(publisher, "review_content", { items, decision: "approve" });
  assert.equal((await draft()).state, "draft");
  assert.match(await reader.refusal("fetch", { id: "ISSUE-001" }), /^NOT_FOUND/);
  const order = { ...issue, list: "weekly", ...nextWeek() };
  assert.match(await publisher.refusal("schedule_campaign", order), /^CONFLICT.*not published/);
  await isUnsent();

  await confirmed(publisher, "publish_content", { items });
  const live = await eventually(() => reader.call("fetch", { id: "ISSUE-001" }));
  assert.doesNotMatch(JSON.stringify(live), /TOPIC-001|written_from/);
  assert.match(await reader.refusal("fetch", { id: "TERM-001" }), /^NOT_FOUND/);
  const mail = await publisher.call("preview_campaign", issue);
  await isUnsent();

  assert.match(await editor.refusal("schedule_campaign", order), /^FORBIDDEN/);
  const { campaign_id, job_id, confirm_url } = await publisher.call("schedule_campaign", order);
  assert.match((await browserOf("publisher").open(confirm_url)).document.text, /at 09:00 Asia\/Tokyo/);
  assert.deepEqual(mailjet.calls, []);
  await confirm(confirm_url, "publisher");
  await eventually(async () => {
    const { state, job } = await publisher.call("get_campaign", { campaign_id });
    assert.deepEqual([state, job.job_id], ["scheduled", job_id]);
  });
  const [{ fields, content, date }] = mailjet.scheduledFor(1);
  assert.deepEqual(mailjet.calls, ["create_draft", "set_content", "schedule"]);
  assert.deepEqual([fields.Subject, content], [mail.subject, { "Html-part": mail.html, "Text-part": mail.text }]);
  assert.deepEqual(date, new Date(`${order.at}+09:00`));
});

test("only a publisher's agent is offered the tools that reach readers", async () => {
  const reachReaders = (names: string[]) => names.filter((name) => /campaign|contact|subscription|mailing/.test(name));
  assert.deepEqual(reachReaders(await editor.toolNames()), []);
  assert.equal(reachReaders(await publisher.toolNames()).length, 9);
});

test("records that are made at the same moment get ids in a row", async () => {
  const create = (n: number) =>
    editor.call("create_draft", { type: "term", fields: { title: `Term ${n}` }, idempotency_key: `term-${n}` });
  const made = await Promise.all(Array.from({ length: 20 }, (_, n) => create(n)));
  const numbers = made.map(({ id }) => Number(id.replace("TERM-", ""))).toSorted((a, b) => a - b);
  assert.deepEqual(numbers, Array.from({ length: 20 }, (_, n) => numbers[0] + n));
});
