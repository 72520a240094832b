import { CoppiceError, describeError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { openModel } from "../providers/index.ts";
import type { Agent } from "./agents.ts";
import type { App } from "./app.ts";
import type { Chat } from "./chat.ts";

export async function defaultModelName(app: App): Promise<string | undefined> {
  return app.env.COPPICE_MODEL || (await app.config()).model;
}

export async function namedModel(app: App, name: string): Promise<Model> {
  return openModel(name, await app.config(), app.env);
}

/** The model that was just chosen, else the agent's own, else the session's, else the default. */
export async function modelFor(chat: Chat, agent: Agent): Promise<Model> {
  const { app } = chat;
  const preferred = agent.model && !chat.chosen.model ? agent.model : chat.chosen.model;
  if (preferred) return namedModel(app, preferred);
  const fallback = await defaultModelName(app);
  const { model: recorded } = chat.settings;
  if (recorded) {
    try {
      return await namedModel(app, recorded);
    } catch (error) {
      // A session from another machine may name a provider that this one lacks.
      if (!fallback) throw error;
      chat.ui.notice(`This session used ${recorded}; going on with ${fallback}. ${describeError(error)}`, "warning");
      chat.chosen.model = fallback;
    }
  }
  if (fallback) return namedModel(app, fallback);
  throw new CoppiceError("config", "No model is configured", {
    hint: `Run \`coppice\` in a terminal for a short set-up; or set COPPICE_MODEL (such as openai/gpt-5) with \
OPENAI_API_KEY and, for another server, OPENAI_BASE_URL; or pass -m; or set "model" in ${app.configPath}. \
To try Coppice without a model, use -m offline/echo.`,
  });
}
