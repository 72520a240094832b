// Asking a server about its models.
import type { Endpoint } from "./endpoint.ts";
import { explain, notAnApi } from "./failure.ts";
import { apiUrl, getJson } from "./http.ts";
import type { Target } from "./target.ts";

const LIST_TIMEOUT_MS = 15_000;
const WINDOW_TIMEOUT_MS = 2_000;

export async function fetchModelIds(endpoint: Endpoint, signal?: AbortSignal): Promise<string[]> {
  try {
    const url = apiUrl(endpoint, "models");
    const body = await getJson<{ data?: { id?: unknown }[] | null }>(endpoint, url, LIST_TIMEOUT_MS, signal);
    // Ollama with no models sends `data: null`.
    const models = body?.data === null ? [] : (body?.data ?? body);
    if (!Array.isArray(models)) throw notAnApi(endpoint);
    const ids = models.flatMap((model): string[] => (typeof model?.id === "string" ? [model.id] : []));
    return [...new Set(endpoint.dialect === "gemini" ? ids.map((id) => id.replace(/^models\//, "")) : ids)].sort();
  } catch (error) {
    throw explain(error, endpoint, undefined, signal).error;
  }
}

/** The window that a local server loaded the model with, which is often far below what the model can take. */
export async function fetchLoadedWindow({ endpoint, id }: Target): Promise<number | undefined> {
  const get = <T>(path: string): Promise<T | undefined> =>
    getJson<T>(endpoint, apiUrl(endpoint, `../${path}`), WINDOW_TIMEOUT_MS);
  const ask = async (): Promise<unknown> => {
    if (endpoint.dialect === "ollama") {
      const body = await get<{ models: { name: string; context_length?: number }[] }>("api/ps");
      return body?.models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length;
    }
    if (endpoint.dialect === "lmstudio") {
      const body = await get<{ data: { id: string; loaded_context_length?: number }[] }>("api/v0/models");
      return body?.data.find((model) => model.id === id)?.loaded_context_length;
    }
    return (await get<{ default_generation_settings: { n_ctx?: number } }>("props"))?.default_generation_settings.n_ctx;
  };
  const window = await ask().catch(() => undefined);
  return typeof window === "number" && window > 0 ? window : undefined;
}
