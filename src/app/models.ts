import { CoppiceError, describeError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { openModel } from "../providers/index.ts";
import type { Agent } from "./agents.ts";
import type { App } from "./app.ts";
import type { Chat } from "./chat.ts";
import type { Config } from "./config-schema.ts";

export async function defaultModelName(app: App): Promise<string | undefined> {
  return app.env.COPPICE_MODEL || (await app.config()).model;
}

/** A model learns what its server refuses and how large its window is, so it is kept until the config changes. */
const opened = new WeakMap<Config, Map<string, Model>>();

export async function namedModel(app: App, name: string): Promise<Model> {
  const config = await app.config();
  const models = opened.get(config) ?? new Map<string, Model>();
  const model = models.get(name) ?? openModel(name, config, app.env);
  opened.set(config, models.set(name, model).set(model.name, model));
  return model;
}

/** The model that was just chosen, else the agent's own, else the session's, else the default. */
export async function modelFor(chat: Chat, agent: Agent): Promise<Model> {
  const { app } = chat;
  const preferred = chat.chosen.model ?? agent.model;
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
