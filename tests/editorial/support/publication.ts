// What the tests of a publication share.

import assert from "node:assert/strict";
import { confirm, folderWith, pressgate, succeeds, type Agent } from "../../support/index.ts";

export const PLAN = {
  intent: "An issue on planting garlic",
  create: [
    {
      type: "topic",
      key: "garlic",
      fields: { title: "Planting garlic", assets: ["@when", "@how"], terms: ["@clove"], body: "When and how to plant it." },
    },
    {
      type: "asset",
      key: "when",
      fields: {
        title: "When to plant",
        topic: "@garlic",
        body: "Garlic goes in during autumn, a few weeks before the ground freezes. It needs a spell of cold to split into a bulb, so cloves that are planted in spring often stay small and round. The shoots may show before winter, and frost does them no harm. The bulbs are ready in summer, when the lower leaves turn yellow.",
      },
    },
    {
      type: "asset",
      key: "how",
      fields: {
        title: "How to plant",
        topic: "@garlic",
        body: "Break the bulb up just before planting and keep the largest cloves. Push each one into loose soil with its point upwards, and leave 15 cm to the next. A pot works as well as a bed if it is deep and drains freely. Water in dry weather, and pull weeds early, because garlic casts too little shade to hold them back.",
      },
    },
    { type: "term", key: "clove", fields: { title: "Clove", defined_in: "@how", body: "One segment of a bulb." } },
  ],
};

export async function fromTemplate(): Promise<string> {
  const dir = folderWith();
  await succeeds(pressgate(["init", dir, "--template", "editorial"]));
  return dir;
}

/** Asks for a protected action, and has the publisher confirm it in the browser. */
export async function confirmed(agent: Agent, tool: string, args: Record<string, unknown>): Promise<any> {
  const request = await agent.call(tool, args);
  assert.equal(request.status, "pending");
  await confirm(request.confirm_url, "publisher");
  return request;
}

/** 09:00 in Tokyo, a week from now. */
export function nextWeek(): { at: string; time_zone: string } {
  return { at: `${new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10)}T09:00`, time_zone: "Asia/Tokyo" };
}
