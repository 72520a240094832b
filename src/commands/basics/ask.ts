import { typedPrompt } from "../../app/chat/mentions.ts";
import { readPipedText } from "../../app/chat/piped-input.ts";
import { continueSession } from "../../app/sessions/resume.ts";
import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { CHAT_OPTIONS, reportOutcome } from "../turns.ts";

export default defineCommand({
  summary: "Answer one prompt, or with none open the chat",
  details: "The word `ask` can be left out. Piped input is added to the prompt. With --json, prints one event a line.",
  surfaces: ["shell"],
  arguments: { prompt: { describe: "What to ask; `@path` attaches a file", optional: true, rest: "text" } },
  options: {
    continue: { type: "flag", short: "c", describe: "Go on with this workspace's latest session" },
    ...CHAT_OPTIONS,
    noSave: { type: "flag", describe: "Keep the session in memory only" },
    sandbox: { type: "flag", describe: "Let commands write only inside the workspace" },
  },
  async run(context, input) {
    const { app, chat, ui } = context;
    chat.chosen = { model: input.model, agent: input.agent };
    if (input.sandbox) chat.options.sandbox = {};
    const piped = process.stdin.isTTY ? "" : await readPipedText(ui, context.signal);
    if (input.continue || context.reference !== undefined) await continueSession(chat, context.reference);
    const origin = chat.session?.workspace;
    if (origin && origin !== app.workspace) {
      ui.notice(`This session is from ${origin}, but its tools will work here, in ${app.workspace}.`, "warning");
    }

    if (input.prompt === undefined && !piped.trim()) {
      if (process.stdin.isTTY && process.stdout.isTTY) return context.frontEnds.chat(context);
      const { modelFor } = await import("../../app/chat/models.ts");
      await modelFor(chat, await (await import("../../app/chat/turn.ts")).activeAgent(chat));
      throw new CoppiceError("usage", "There is no prompt, and no terminal to chat in", {
        hint: 'Give one, as in `coppice "explain this project"`, or pipe it in.',
      });
    }
    const prompt = await typedPrompt(chat, input.prompt ?? "");
    const text = [prompt.text, piped].filter((part) => part.trim()).join("\n\n");
    reportOutcome(context, await chat.send({ ...prompt, text }));
  },
});
