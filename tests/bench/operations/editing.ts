// Edits, plans, reviews and releases, by an agent and in the console.

import { pathOf, RARE_WORD, type Site } from "./site.ts";
import type { Scenario, Stopwatch } from "./stopwatch.ts";

const ALLOW = "[value=allow]";

function plan(time: Stopwatch, mode: string, steps: object, expected: string): Promise<{ plan_id: string; digest: string }> {
  return time.tool("private", `create_plan: ${mode}`, { intent: "Tidy up", ...steps }, expected);
}

/** One page in 50 changes. These run first, and leave the site a history that grows with it. */
const oneFolder: Scenario["run"] = async ({ linear: time }, site, round) => {
  const pages = site.pages / 50;
  const replace_all = { old: "On", new: "About", folder: `en/${10 + round}/` };
  const { plan_id, digest } = await plan(time, "a replacement in a folder", { replace_all }, `"pages":${pages}`);
  await time.tool("private", "apply_plan: a folder", { plan_id, digest }, `"pages":${pages}`);
  await time.tool("private", "get_diff: a folder's plan", { plan_id }, "{+title: ");
  await time.tool("private", "submit_for_review: a folder", { plan_id }, `${pages} pages`);
  await time.tool("private", "review_content: a folder", { plan_id, decision: "approve" }, `${pages} pages`);
  const shown = await time.page("plan: a folder", `/plans/${plan_id}`, `A plan for ${pages} pages`);
  const request = await time.press("plan: ask to publish a folder", shown, "[formaction$=publish]", `Publish ${pages} pages`);
  await time.press("request: confirm a folder", request, ALLOW, `Published ${pages} pages`);
  await site.settle();
  await plan(time, "undo a folder's plan", { undo_plan: plan_id }, `"pages":${pages}`);
  await plan(time, "a replacement anywhere", { replace_all: { old: RARE_WORD, new: "weevil" } }, '"pages":1,');
};

const onePage: Scenario["run"] = async (time, site, round) => {
  const fields = { title: `New ${round}`, body: "Some words." };
  await time.tool("private", "create_draft", { type: "page", path: `en/new-${round}.md`, fields, idempotency_key: `${round}` }, '"version":1');
  const { id } = await time.tool("private", "edit_content", await site.addition(70 + round), '"version":2');
  await time.tool("private", "edit_content: set a field", { id, expected_version: 2, set: { title: "Retitled" } }, '"version":3');
  await time.tool("private", "restore_version", { id, version: 2, expected_version: 3 }, '"version":4');
  const fix = { id, expected_version: 1, quick_fix: true, set: { title: "Fixed" } };
  await time.tool("private", "edit_content: a quick fix", fix, '"version":5');
  const items = [{ id, version: 4 }];
  await time.tool("private", "submit_for_review", { items }, "submitted");
  await time.tool("private", "review_content", { items, decision: "approve" }, "Approved");
  const { request_id } = await time.tool("private", "publish_content: later", { items, at: `${new Date().getFullYear() + 2}-03-03T09:00Z` }, "scheduled");
  await time.tool("private", "cancel_request", { request_id }, "cancelled");
  await time.tool("private", "publish_content", { items }, "Published");
  await time.tool("private", "unpublish_content", { ids: [id], reason: "For a moment" }, "done");
  await site.private.call("publish_content", { items });
};

const smallPlans: Scenario["run"] = async (time, site, round) => {
  const { id, version: expected_version } = await site.draft(pathOf(80 + round));
  await plan(time, "a new page", { create: [{ type: "page", path: "en/planned.md", fields: { title: "Planned" } }] }, "(new)");
  await plan(time, "a move", { move: [{ id, expected_version, path: "en/moved.md" }] }, '"pages":3');
  await plan(time, "reword a heading", { edit: [{ id, expected_version, replace: [{ old: "## Related", new: "## See also" }] }] }, '"pages":2');
  const { plan_id, digest } = await plan(time, "an edit", { edit: [await site.addition(80 + round)] }, "One more sentence");
  await time.tool("private", "apply_plan", { plan_id, digest }, "applied");
  await plan(time, "an undo", { undo: [{ id, version: expected_version + 1 }] }, "[-");
  await time.tool("private", "publish_content: a plan", { plan_id }, "Published");
};

async function scheduled(site: Site, page: number): Promise<string> {
  const { id, version } = await site.private.call("edit_content", await site.addition(page));
  const at = `${new Date().getFullYear() + 2}-03-03T09:00Z`;
  return (await site.private.call("publish_content", { items: [{ id, version }], at })).request_id;
}

/** Each form's time includes the page that it leads to. */
const forms: Scenario["run"] = async (time, site, round) => {
  const { plan_id, digest } = await site.private.call("create_plan", { intent: "Add", edit: [await site.addition(120 + round)] });
  const { id } = (await site.private.call("apply_plan", { plan_id, digest })).items[0];
  const comparison = await time.page("compare", `/pages/${id}/compare`, "<ins>");
  await time.press("compare: approve", comparison, "[value=approve]", "Approved");
  const request = await time.press("compare: ask to publish", comparison, "[action$=publish] button", "Waiting for a decision");
  await time.page("request", request.url, "<ins>");
  await time.press("request: confirm", request, ALLOW, "Published");
  const shown = await time.page("plan", `/plans/${plan_id}`, "A plan for 1 page");
  const reversal = await time.press("plan: reverse", shown, "[formaction$=reverse]", "Not saved yet");
  await time.press("plan: save", reversal, "[action$=apply] button", "Saved as drafts");
  const versions = await time.page("versions", `/pages/${id}/history`, "Version 3");
  await time.press("versions: restore", versions, "[action$=restore] button", "to version 4");
  const schedule = await site.browser.open(`${site.console}/requests/${await scheduled(site, 130 + round)}`);
  await time.press("request: cancel", schedule, "[action$=cancel] button", "cancelled");
};

export const HISTORY: Scenario = { rounds: 3, run: oneFolder };
export const EDITING: Scenario[] = [onePage, smallPlans, forms].map((run) => ({ rounds: 7, run }));
