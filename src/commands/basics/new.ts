import { typedPrompt } from "../../app/chat/mentions.ts";
import { namedModel } from "../../app/chat/models.ts";
import { startWith } from "../../app/chat/settings.ts";
import { DEFAULT_AGENT, findAgent } from "../../app/config/agents.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { CHAT_OPTIONS, reportOutcome } from "../turns.ts";

export default defineCommand({
  summary: "Start a new session",
  details: "The current one stays as it is. Nothing is stored until the first message.",
  arguments: { prompt: { describe: "Its first prompt", optional: true, rest: "text" } },
  options: { files: { type: "list", describe: "Files to attach, separated by commas" }, ...CHAT_OPTIONS },
  async run(context, input) {
    const { app, chat, surface, ui } = context;
    const files = input.files.flatMap((list) => list.split(",").map((path) => path.trim())).filter(Boolean);
    const prompt = await typedPrompt(chat, input.prompt ?? "", files);
    const agent = await findAgent(app, input.agent || ((await app.config()).agent ?? DEFAULT_AGENT));
    const model = input.model && (await namedModel(app, input.model)).name;
    const mentions = files.map((path) => (/\s/.test(path) ? `@"${path}" ` : `@${path} `)).join("");
    const draft = input.prompt === undefined && mentions ? { text: mentions } : undefined;
    if (input.prompt === undefined && surface === "shell" && !ui.dialogs.pick) {
      throw new CoppiceError("usage", "There is no prompt, and no terminal to chat in", { hint: "Usage: new PROMPT" });
    }
    await chat.open(undefined, draft);
    startWith(chat, agent);
    if (model) chat.chosen.model = model;
    if (input.prompt !== undefined) reportOutcome(context, await chat.send(prompt));
    else if (surface === "shell") await context.frontEnds.chat(context, { draft });
  },
});
