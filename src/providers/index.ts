// Light to import: `openai` and the price data are loaded only when they are needed.
import { CoppiceError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { ECHO } from "./echo.ts";
import { resolveEndpoint, splitModelName } from "./endpoint.ts";
import { contextWindowOf } from "./facts.ts";
import type { Environment, ModelConfig } from "./settings.ts";
import type { Target } from "./target.ts";

export { configuredKeys, headerSecrets } from "./endpoint.ts";
export { PRESETS, type Preset } from "./presets.ts";
export type { ModelConfig, ModelSettings, ProviderSettings } from "./settings.ts";

/** Contacts nothing. Throws a `config` error for an unknown provider or a missing key. */
export function openModel(name: string, config: ModelConfig, env: Environment): Model {
  const { provider, id } = splitModelName(name, config, env);
  if (provider === "offline") {
    if (id === "echo") return ECHO;
    throw new CoppiceError("config", `There is no model "${name}"`, { hint: `The only offline one is ${ECHO.name}.` });
  }
  const fullName = `${provider}/${id}`;
  const target: Target = {
    name: fullName,
    id,
    endpoint: resolveEndpoint(provider, config, env),
    settings: config.models?.[fullName] ?? (provider === "openai" ? config.models?.[id] : undefined) ?? {},
    refused: new Set(),
    refusedImages: new Set(),
    replayFrom: 0,
  };
  return {
    name: fullName,
    contextWindow: () => contextWindowOf(target),
    async respond(request, signal, onEvent = () => {}) {
      const { respond } = await import("./respond.ts");
      return respond(target, config, request, signal, onEvent);
    },
  };
}

/** The models that a provider offers, sorted, without the `provider/` prefix. */
export async function listModels(
  provider: string,
  config: ModelConfig,
  env: Environment,
  signal?: AbortSignal,
): Promise<string[]> {
  if (provider === "offline") return ["echo"];
  const endpoint = resolveEndpoint(provider, config, env);
  const { fetchModelIds } = await import("./list.ts");
  return fetchModelIds(endpoint, signal);
}
