import { describeError } from "../../core/errors.ts";
import { listModels, PRESETS } from "../../providers/index.ts";
import type { App } from "../app.ts";
import { cancelled, type Interaction, pickOne } from "../interaction.ts";

const OTHER = "custom";
const OFFLINE = "offline";
const LISTING_TIMEOUT_MS = 10_000;
const HINT = "Name a model as provider/model.";

/** Asks for a provider, its key if that is missing, and a model. Returns the model's name. */
export async function chooseModel(app: App, ui: Interaction): Promise<string> {
  const { providers = {} } = await app.config();
  const hasKey = (id: string, variable: string): boolean =>
    Boolean(app.env[providers[id]?.apiKeyEnv ?? variable] || providers[id]?.apiKey);
  // Each server gets a name of its own, so that none inherits the key or the sessions of the one before.
  let other = OTHER;
  for (let number = 2; providers[other]; number++) other = `${OTHER}${number}`;
  const choices = [
    ...Object.keys(providers)
      .filter((id) => !PRESETS.some((preset) => preset.id === id))
      .map((id) => ({ value: id, label: id, detail: "from your config" })),
    ...PRESETS.map(({ id, label, needsKey, keyVariable }) => ({
      value: id,
      label,
      detail: needsKey ? (hasKey(id, keyVariable) ? "key found" : "needs a key") : "on this machine",
    })),
    { value: other, label: "Another server", detail: "any OpenAI-compatible URL" },
    { value: OFFLINE, label: "offline/echo", detail: "not a model: it repeats you, to try the session commands" },
  ];
  const provider = await pickOne(ui, { title: "Choose a provider", choices }, HINT);
  if (provider === OFFLINE) return "offline/echo";

  const preset = PRESETS.find(({ id }) => id === provider);
  const isNew = provider === other;
  if (isNew)
    await app.configure(
      ["providers", other, "baseUrl"],
      await ask(ui, "Its base URL, such as http://localhost:8000/v1"),
    );
  if (isNew || (preset?.needsKey && !hasKey(provider, preset.keyVariable))) {
    const key = await ask(ui, `API key (${isNew ? "empty for none; " : ""}saved in ${app.configPath})`, true);
    if (key) await app.configure(["providers", provider, "apiKey"], key);
  }
  return `${provider}/${await chooseFrom(app, ui, provider)}`;
}

async function chooseFrom(app: App, ui: Interaction, provider: string): Promise<string> {
  ui.progress("Asking for its models");
  const models = await listModels(provider, await app.config(), app.env, AbortSignal.timeout(LISTING_TIMEOUT_MS))
    .catch((error: unknown): string[] => {
      ui.notice(describeError(error), "warning");
      return [];
    })
    .finally(() => ui.progress(undefined));
  const choices = models.map((id) => ({ value: id, label: id }));
  const model =
    choices.length > 0 ? await pickOne(ui, { title: "Choose a model", choices }, HINT) : await ask(ui, "Model name");
  if (!model) throw cancelled();
  return model;
}

async function ask(ui: Interaction, question: string, secret = false): Promise<string> {
  const answer = await ui.dialogs.input?.(question, { secret });
  if (answer === undefined) throw cancelled();
  return answer.trim();
}
