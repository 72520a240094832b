import { once } from "node:events";
import { namedModel } from "../../app/chat/models.ts";
import { findAgent } from "../../app/config/agents.ts";
import { adoptMovedSessions } from "../../app/sessions/resume.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { CHAT_OPTIONS } from "../turns.ts";

const LAST_PORT = 65_535;

export default defineCommand({
  summary: "Serve the web view and the HTTP API on this machine",
  details:
    "Prints the address with its token, and runs until Ctrl-C. -m and --agent are for the sessions that it starts.",
  surfaces: ["shell"],
  options: { port: { type: "number", describe: "The port; by default a free one" }, ...CHAT_OPTIONS },
  async run(context, input) {
    const { app, chat, ui, signal } = context;
    const { port = 0, model, agent } = input;
    if (!Number.isInteger(port) || port > LAST_PORT) {
      throw new CoppiceError("usage", `${port} is not a port`, { hint: `Give a whole number up to ${LAST_PORT}.` });
    }
    if (model) await namedModel(app, model);
    if (agent) await findAgent(app, agent);
    if (context.reference === undefined) await adoptMovedSessions(app, ui);
    else await context.session();
    chat.chosen = { model, agent };

    const { url, close } = await context.frontEnds.web(context, { port });
    // A result is printed when its command ends, and this one is needed before.
    process.stdout.write(`${"json" in input && input.json ? JSON.stringify({ url }) : url}\n`);
    ui.notice("Whoever has this address can run commands as you. Ctrl-C stops the server.");
    if (!signal.aborted) await once(signal, "abort");
    await close();
  },
});
