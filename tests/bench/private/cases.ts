// The private gateway and its tenant against their peer: on bare workerd, and end to end with the simulators.

import assert from "node:assert/strict";
import { Client } from "../client.ts";
import type { Case, Context } from "../context.ts";
import { both, cost, inTurns, ROUNDS, timeOf } from "../measure.ts";
import { Random } from "../random.ts";
import type { Draft } from "./peer/contract.ts";
import { bare, endToEnd, type Started } from "./runtimes.ts";
import { buildSides, CONNECTIONS, FORM, PEER_HOST, type Side, type Tokens } from "./sides.ts";

/** `calls` are timed, after as many to warm up. */
const SETTINGS = [
  { suffix: "", start: bare, calls: 4_000, connections: CONNECTIONS },
  { suffix: "-e2e", start: endToEnd, calls: 1_600, connections: CONNECTIONS },
  // Our tenant commits calls that arrive together as one, which does nothing for a lone agent.
  { suffix: "-alone", start: bare, calls: 2_000, connections: 1 },
];
/** An agent makes a run of edits to one page, which is then indexed once. */
const EDITS_TO_A_PAGE = 10;
const TAIL_LENGTH = 60;

/** One side, as its editor's agents reach it. */
interface Session extends AsyncDisposable {
  pid: number;
  /** One for each connection. */
  agents: { client: Client; tokens: Tokens }[];
  /** What the side should hold by now. */
  drafts: Draft[];
}

/** Makes this many calls, and checks each answer. A side's rounds are numbered from 0. */
type Work = (session: Session, calls: number, round: number) => Promise<void>;

async function open(starting: Promise<Started>, side: Side, drafts: Draft[], connections: number): Promise<Session> {
  const started = await starting;
  const clientWith = (headers: object): Client => new Client(started.origin, { host: PEER_HOST, ...headers });
  const anonymous = clientWith({});
  const agents = (await side.prepare(anonymous)).slice(0, connections).map((tokens) => ({ tokens, client: clientWith({ authorization: `Bearer ${tokens.access_token}` }) }));
  const stop = async (): Promise<void> => {
    for (const client of [anonymous, ...agents.map(({ client }) => client)]) client.close();
    await started[Symbol.asyncDispose]();
  };
  return { pid: started.pid, agents, drafts: structuredClone(drafts), [Symbol.asyncDispose]: stop };
}

/** Shares the tasks out among the agents. */
async function share<Task>({ agents }: Session, tasks: Task[], work: (agent: Session["agents"][0], task: Task) => Promise<void>): Promise<void> {
  const queue = tasks.values();
  await Promise.all(agents.map(async (agent) => {
    for (const task of queue) await work(agent, task);
  }));
}

async function fetchAndCheck(client: Client, draft: Draft): Promise<void> {
  const { title, text, metadata, next_cursor } = await client.call("fetch", { id: draft.id });
  // Edits can make a page too long for one answer.
  const isSame = next_cursor ? draft.text.startsWith(text) : draft.text === text;
  assert.ok(title === draft.title && isSame && metadata.version === draft.metadata.version, `${draft.url} differs`);
}

const read: Work = (session, calls, round) => {
  const random = new Random(`read ${round}`);
  return share(session, Array.from({ length: calls }, () => random.pick(session.drafts)), ({ client }, draft) => fetchAndCheck(client, draft));
};

/** It ends with a search, which makes both sides index what changed, and proves that they did. */
const edit: Work = async (session, calls, round) => {
  const editable = session.drafts.filter(({ text }) => text.split(text.slice(-TAIL_LENGTH)).length === 2);
  const count = calls / EDITS_TO_A_PAGE;
  const pages = Array.from({ length: count }, (_, index) => editable[(round * count + index) % editable.length]);
  const mark = (draft: Draft): string => `note${draft.id}v${draft.metadata.version}`;
  const editRepeatedly = async ({ client }: { client: Client }, draft: Draft): Promise<void> => {
    for (let edits = 0; edits < EDITS_TO_A_PAGE; edits++) {
      const [old, expected_version] = [draft.text.slice(-TAIL_LENGTH), draft.metadata.version++];
      const addition = `\nSee ${mark(draft)} as well.\n`;
      const { version } = await client.call("edit_content", { id: draft.id, expected_version, replace: [{ old, new: old + addition }] });
      assert.equal(version, draft.metadata.version);
      draft.text += addition;
    }
  };
  // On a small site a page comes up again, but never for two agents at once.
  for (let done = 0; done < count; done += editable.length) await share(session, pages.slice(done, done + editable.length), editRepeatedly);
  const [{ client }] = session.agents;
  assert.equal((await client.call("search", { query: mark(pages[0]) })).results[0].id, pages[0].id);
  await fetchAndCheck(client, pages[0]);
};

/** Each agent spends the refresh token that it last got. The round's last access token is tried. */
const refresh: Work = async (session, calls) => {
  await share(session, Array.from({ length: calls }), async ({ client, tokens }) => {
    const form = new URLSearchParams({ grant_type: "refresh_token", client_id: tokens.client_id, refresh_token: tokens.refresh_token });
    const fresh: Tokens = await client.send("/token", String(form), { ...FORM, authorization: "" });
    assert.ok(fresh.refresh_token && fresh.refresh_token !== tokens.refresh_token && fresh.access_token !== tokens.access_token, JSON.stringify(fresh));
    Object.assign(tokens, fresh);
  });
  const [{ client, tokens }] = session.agents;
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  assert.ok((await client.send("/mcp", ping, { authorization: `Bearer ${tokens.access_token}` })).result);
};

const built = new WeakMap<Context, ReturnType<typeof buildSides>>();

function caseOf(name: string, work: Work, { start, calls, connections }: (typeof SETTINGS)[0]): Case {
  const measure: Case["measure"] = async (context) => {
    if (!built.has(context)) built.set(context, buildSides(context.corpus));
    const sides = await built.get(context)!;
    await using ours = await open(start(sides.ours), sides.ours, sides.drafts, connections);
    await using peer = await open(start(sides.peer), sides.peer, sides.drafts, connections);
    const each = calls / ROUNDS;
    await both({ ours, peer }, async (session) => {
      for (let round = 0; round < ROUNDS; round++) await work(session, each, round);
    });
    const timeOfACall = async (session: Session, round: number): Promise<number> => (await timeOf(session.pid, () => work(session, each, ROUNDS + round))) / each;
    return [cost(name, await inTurns({ ours, peer }, ROUNDS, timeOfACall))];
  };
  return { name, measure, isSlow: connections === 1 };
}

export const PRIVATE: Case[] = SETTINGS.flatMap((setting) =>
  Object.entries({ "private-read": read, "private-edit": edit, "token-refresh": refresh }).map(([name, work]) => caseOf(name + setting.suffix, work, setting)),
);
