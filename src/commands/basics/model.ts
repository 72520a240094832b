import { defaultModelName, modelFor, namedModel } from "../../app/chat/models.ts";
import { changeModel } from "../../app/chat/settings.ts";
import { activeAgent } from "../../app/chat/turn.ts";
import { chooseModel } from "../../app/config/setup.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Show or change the session's model",
  details:
    "In the chat, without a name, it offers the providers and their models. The first choice becomes the default.",
  arguments: { name: { describe: "provider/model", optional: true } },
  options: { default: { type: "flag", describe: "Also use it for new sessions" } },
  async run(context, input) {
    const { app, chat, ui, surface } = context;
    await context.sessionIfAny();
    const name = input.name ?? (surface === "chat" ? await chooseModel(app, ui) : undefined);
    if (name === undefined) return { model: (await modelFor(chat, await activeAgent(chat))).name, default: false };

    const model = (await namedModel(app, name)).name;
    changeModel(chat, model);
    // With no session to hold it, a choice made in a shell would be lost.
    const asDefault = input.default || (surface === "shell" && !chat.session) || !(await defaultModelName(app));
    if (asDefault) await app.configure(["model"], model);
    return { model, default: asDefault };
  },
  render: (result) => (result.default ? `${result.model} (now the default)` : result.model),
});
