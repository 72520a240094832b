import type { Chat } from "../../app/chat/chat.ts";
import { browserProgram, launchBrowser } from "../../app/view/browser.ts";
import { describeError } from "../../core/errors.ts";
import { type CommandContext, defineCommand } from "../command.ts";

/** A chat has one server, however often it is asked for. */
const addresses = new WeakMap<Chat, string>();

export default defineCommand({
  summary: "Open this session in the browser",
  details: "The server stops with the chat. BROWSER names the program to open it with; `none` only prints the address.",
  surfaces: ["chat"],
  async run(context) {
    const { app, chat, ui } = context;
    await context.sessionIfAny();
    const url = addresses.get(chat) ?? (await start(context));
    const program = browserProgram(app.env);
    if (program && !(await launchBrowser(program, await ticketed(url), app.env))) {
      ui.notice(`${program} could not be started; open the address yourself.`, "warning");
    }
    return { url };
  },
  render: ({ url }) => url,
});

async function start(context: CommandContext): Promise<string> {
  const { chat, ui } = context;
  const { url, close } = await context.frontEnds.web(context, {});
  addresses.set(chat, url);
  const stopListening = chat.on((event) => {
    if (event.type !== "exit") return;
    stopListening();
    addresses.delete(chat);
    close().catch((error: unknown) => ui.notice(describeError(error), "warning"));
  });
  return url;
}

/** An address that works once, since other users of this machine can read a command line. */
async function ticketed(url: string): Promise<string> {
  const { origin, searchParams } = new URL(url);
  const headers = { Authorization: `Bearer ${searchParams.get("token")}` };
  const response = await fetch(`${origin}/view/ticket`, { method: "POST", headers });
  return `${origin}/?ticket=${await response.json()}`;
}
