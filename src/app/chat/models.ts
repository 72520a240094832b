import { CoppiceError, describeError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { openModel, PRESETS } from "../../providers/index.ts";
import { bestEffort } from "../../store/disk.ts";
import type { App } from "../app.ts";
import type { Agent } from "../config/agents.ts";
import type { Config } from "../config/config-schema.ts";
import type { Chat } from "./chat.ts";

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

/** The presets for local servers need no key, so only the user's own choice of one shows that it is set up. */
function localPreset({ name }: Model): string | undefined {
  return PRESETS.find(({ id, needsKey }) => !needsKey && name.startsWith(`${id}/`))?.id;
}

async function ownModel(app: App, name: string): Promise<Model> {
  const model = await namedModel(app, name);
  const preset = localPreset(model);
  const mark = `${app.home}/local-servers/${preset}`;
  if (preset && app.saves && !app.disk.stat(mark)) bestEffort(() => app.disk.replace(mark, ""));
  return model;
}

/** Whoever wrote the session cannot send it to a server that the user never named. */
export async function recordedModel(app: App, name: string, fallback: string | undefined): Promise<Model> {
  const model = await namedModel(app, name);
  const preset = localPreset(model);
  if (!preset || fallback?.toLowerCase().startsWith(`${preset}/`) || (await app.config()).providers?.[preset])
    return model;
  if (app.disk.stat(`${app.home}/local-servers/${preset}`)) return model;
  throw new CoppiceError("config", `${preset} is not set up here`, { hint: `Choose it with -m or /model to use it.` });
}

/** The model that was just chosen, else the agent's own, else the session's, else the default. */
export async function modelFor(chat: Chat, agent: Agent): Promise<Model> {
  const { app } = chat;
  const preferred = chat.chosen.model ?? agent.model;
  if (preferred) return ownModel(app, preferred);
  const fallback = await defaultModelName(app);
  const { model: recorded } = chat.settings;
  if (recorded) {
    try {
      return await recordedModel(app, recorded, fallback);
    } catch (error) {
      // A session from another machine may name a provider that this one lacks.
      if (!fallback) throw error;
      chat.ui.notice(`This session used ${recorded}; going on with ${fallback}. ${describeError(error)}`, "warning");
      chat.chosen.model = fallback;
    }
  }
  if (fallback) return ownModel(app, fallback);
  throw new CoppiceError("config", "No model is configured", {
    hint: `Run \`coppice\` in a terminal for a short set-up; or set COPPICE_MODEL (such as openai/gpt-5) with \
OPENAI_API_KEY and, for another server, OPENAI_BASE_URL; or pass -m; or set "model" in ${app.configPath}. \
To try Coppice without a model, use -m offline/echo.`,
  });
}
