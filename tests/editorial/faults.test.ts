// Faults between the tenant in workerd and its providers, over HTTP.
//
// Each step of a campaign has a tenant and a Mailjet account of its own, so that one time-out or one
// eviction meets all the steps at once.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Agent, browserOf, eventually, folderWith, Workbench, write } from "../support/index.ts";
import { Mailjet } from "./support/mailjet.ts";
import { Model } from "./support/model.ts";
import { confirmed, fromTemplate, nextWeek, PLAN } from "./support/publication.ts";
import type { Fault } from "./support/stand-in.ts";

const STEPS = ["create_draft", "set_content", "schedule", "read_status", "cancel_schedule"];
const FAULTS: [name: string, fault: Fault][] = [
  ["a 429", 429],
  ["a 500", 500],
  ["a 500 after the work is done", "500 afterwards"],
  ["a time-out", "no answer"],
  ["an eviction", "no answer"],
];
/** Each fault has a list of its own. */
const LISTS = FAULTS.map((_, index) => index + 10);

const dir = await fromTemplate();
write(dir, { "issues/issue-001.md": "---\ntitle: Garlic\nnumber: 1\n---\nPlant it in autumn.\n" });
const lists = LISTS.map((id) => `[newsletter.lists.list${id}]\nid = ${id}\n`).join("");
appendFileSync(join(dir, "pressgate.toml"), `${lists}[limits]\ncalls_per_minute = 10000\n`);

const model = await new Model().listen();
const accounts = await Promise.all(STEPS.map((step) => new Mailjet(step, [1, 2, ...LISTS]).listen()));
const secret = (mailjet: Mailjet) => JSON.stringify({ mailjet: mailjet.settings, model: model.settings });
const tenant = Object.fromEntries(accounts.map((it, index) => [`PROVIDERS_${STEPS[index].toUpperCase()}`, secret(it)]));
const options = { vars: { tenant }, storage: folderWith() };
let bench = await Workbench.start(options);
after(() => Promise.all([bench, model, ...accounts].map((running) => running[Symbol.asyncDispose]())));

async function publisherOf(site: string): Promise<Agent> {
  await bench.addSite(site, dir);
  return Agent.connect(`${bench.origin}/sites/${site}/mcp`, { account: "publisher" });
}

const agents: Agent[] = [];
for (const step of STEPS) agents.push(await publisherOf(step.replace("_", "-")));

/** workerd evicts an Object only once it is idle, so the whole runtime is ended in mid-call instead. */
async function evictOnceFaultsAreMet(standIns: { faults: unknown[] }[]): Promise<void> {
  await eventually(() => assert.deepEqual(standIns.flatMap(({ faults }) => faults), []));
  await bench.stop();
  bench = await Workbench.start({ ...options, port: bench.port, keys: bench.keys });
}

function reaches(agent: Agent, campaign_id: string, state: string): Promise<any> {
  return eventually(async () => {
    const campaign = await agent.call("get_campaign", { campaign_id });
    assert.equal(campaign.state, state, JSON.stringify(campaign));
    return campaign;
  });
}

for (const [index, [name, fault]] of FAULTS.entries()) {
  test(`${name} at each step never schedules a campaign twice`, async () => {
    const list = LISTS[index];
    const order = { issue: "ISSUE-001", list: `list${list}`, ...nextWeek() };
    const schedule = async (n: number) => (await confirmed(agents[n], "schedule_campaign", order)).campaign_id;
    const abort = (n: number, id: string) => confirmed(agents[n], "abort_campaign", { campaign_id: id, reason: name });
    const isOfAnAbort = (n: number) => n > STEPS.indexOf("schedule");

    const earlier = await Promise.all(STEPS.map((_, n) => (isOfAnAbort(n) ? schedule(n) : "")));
    await Promise.all(earlier.map((id, n) => id && reaches(agents[n], id, "scheduled")));
    STEPS.forEach((step, n) => accounts[n].faults.push([step, fault]));
    const ids = await Promise.all(earlier.map((id, n) => (id ? abort(n, id).then(() => id) : schedule(n))));
    if (name === "an eviction") await evictOnceFaultsAreMet(accounts);

    const settle = async (step: string, n: number) => {
      const [agent, mailjet] = [agents[n], accounts[n]];
      const isAmbiguous = fault !== 429 && ["create_draft", "schedule"].includes(step);
      const expected = isOfAnAbort(n) ? "aborted" : isAmbiguous ? "stopped" : "scheduled";
      const { job } = await reaches(agent, ids[n], expected);
      const failed = job.attempts.filter((it: any) => it.outcome !== "succeeded");
      const outcome = fault === 429 ? "deferred" : "unknown";
      assert.deepEqual(failed.map((it: any) => [it.step, it.outcome]), [[step, outcome]]);
      const isProgrammed = expected === "scheduled" || (step === "schedule" && fault !== 500);
      assert.deepEqual(mailjet.scheduledFor(list).map((draft) => draft.timesScheduled), isProgrammed ? [1] : []);
      if (expected !== "stopped") return;

      const inbox = await browserOf("publisher").open(`${bench.origin}/sites/${step.replace("_", "-")}`);
      assert.match(inbox.document.text, new RegExp(`${ids[n]} .* has stopped`));
      assert.match(await agent.refusal("schedule_campaign", order), /^CONFLICT.*stopped/);
      await abort(n, ids[n]);
      // This abort waits two minutes for a call that may yet arrive. The native tests see that through.
      if (step === "schedule" && !isProgrammed) return void (await reaches(agent, ids[n], "aborting"));
      await reaches(agent, ids[n], "aborted");
      await reaches(agent, await schedule(n), "scheduled");
      assert.deepEqual(mailjet.scheduledFor(list).map((draft) => draft.timesScheduled), [1]);
    };
    await Promise.all(STEPS.map(settle));
  });
}

test("a generation outlives an eviction, and holds up no other job", async () => {
  const [agent, topic] = [agents[0], { topic: "TOPIC-001" }];
  const { plan_id, digest } = await agent.call("create_plan", PLAN);
  await agent.call("apply_plan", { plan_id, digest });
  await confirmed(agent, "accept_records", { plan_id });
  model.faults.push(["complete", "no answer"]);
  const { job_id } = await agent.call("generate_issue", topic);
  await eventually(() => assert.deepEqual(model.calls, ["complete"]));
  const campaign = await confirmed(agent, "schedule_campaign", { issue: "ISSUE-001", list: "staff", ...nextWeek() });
  await reaches(agent, campaign.campaign_id, "scheduled");
  await evictOnceFaultsAreMet([model]);
  await eventually(async () => {
    const { issue, job } = await agent.call("check_topic", topic);
    assert.deepEqual([issue?.id, job.job_id, job.attempts], ["ISSUE-002", job_id, 2]);
  });
});

test("a reader's address reaches Mailjet and no result, log or audit row", async () => {
  const [agent, mailjet] = [agents[0], accounts[0]];
  const reader = { list: "weekly", email: "o'ann/#?+news@reader.example" };
  // So many other lists come first that Mailjet's usual page would end before this one.
  const others = Array.from({ length: 10 }, (_, n) => [100 + n, new Map([[reader.email, false]])] as const);
  const lists = [...others, ...mailjet.lists];
  mailjet.lists.clear();
  for (const [id, contacts] of lists) mailjet.lists.set(id, contacts);
  const results = [await confirmed(agent, "subscribe_contact", { ...reader, idempotency_key: "in" })];
  results.push(await agent.call("get_subscription", reader), await agent.call("get_mailing_lists"));
  assert.deepEqual([results[1].subscription, results[2].lists.at(-1).subscribers], ["subscribed", 3]);
  mailjet.faults.push(["lists_of", "as large as can be"]);
  assert.equal((await agent.call("get_subscription", reader)).subscription, "subscribed");
  for (const fault of ["redirect", "malformed", "too large"] as const) {
    mailjet.faults.push(["lists_of", fault]);
    results.push(await agent.refusal("get_subscription", reader));
    assert.match(results.at(-1), /^UPSTREAM_CONTRACT_ERROR/);
  }
  results.push(await confirmed(agent, "unsubscribe_contact", { ...reader, idempotency_key: "out" }));
  assert.equal(mailjet.lists.get(1)!.get(reader.email), true);

  const audit = await bench.cli(["audit", "--site", "create-draft"]);
  assert.match(audit.stdout, /unsubscribe_contact/);
  assert.doesNotMatch(JSON.stringify([results, bench.logs, audit]), /reader\.example|create_draft-private/);
});

test("a tenant without a secret gets nothing of its neighbours', and its lists are still shown", async () => {
  const agent = await publisherOf("neighbour");
  const order = { issue: "ISSUE-001", list: "weekly", ...nextWeek() };
  assert.match(await agent.refusal("schedule_campaign", order), /^EMAIL_PROVIDER_NOT_CONFIGURED.*PROVIDERS_NEIGHBOUR/);
  const { lists: shown } = await agent.call("get_mailing_lists");
  const { list, subscribers, actions } = shown.at(-1);
  assert.deepEqual([list, subscribers, actions], ["weekly", "unknown", []]);
});
