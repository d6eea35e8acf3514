// What `pressgate mcp` signs in with: `node accept.ts ACCOUNT LINK` accepts each form as a demo account.

import { Browser } from "./browser.ts";

const [account, link] = process.argv.slice(2);
await new Browser(account).allow(link).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
