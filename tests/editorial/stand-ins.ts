// Runs the two stand-ins until it is stopped, for trying the `editorial` template without any account.

import { Mailjet } from "./support/mailjet.ts";
import { Model } from "./support/model.ts";

const [mailjet, model] = await Promise.all([new Mailjet().listen(), new Model().listen()]);
console.log(`export PRESSGATE_PROVIDERS='${JSON.stringify({ mailjet: mailjet.settings, model: model.settings })}'`);
