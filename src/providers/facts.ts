// Context windows and costs. What is not known is undefined, never a guess.
import type { Usage } from "../core/message.ts";
import type { Target } from "./target.ts";

const PRICE_LISTS: Record<string, string> = {
  openai: "openai",
  openrouter: "openrouter",
  anthropic: "anthropic",
  gemini: "google",
  deepseek: "deepseek",
};
const LOCAL_SERVERS = ["ollama", "lmstudio", "llamacpp"];

/** The price data takes tens of milliseconds to load, so it is left alone for servers that it cannot list. */
async function priceData({ endpoint }: Target): Promise<typeof import("@pydantic/genai-prices") | undefined> {
  const listable = endpoint.dialect ? endpoint.dialect in PRICE_LISTS : endpoint.url.protocol === "https:";
  return listable ? import("@pydantic/genai-prices") : undefined;
}

async function lookUp(target: Target, usage: Usage): Promise<{ cost?: number; window?: number }> {
  const data = await priceData(target);
  if (!data) return {};
  const { dialect, url } = target.endpoint;
  const provider = data.findProvider(dialect ? { providerId: PRICE_LISTS[dialect] } : { providerApiUrl: url.href });
  const tokens = { input_tokens: usage.input, output_tokens: usage.output, cache_read_tokens: usage.cached };
  const found = data.calcPrice(tokens, target.id, provider && { providerId: provider.id });
  // Behind an unlisted gateway a model keeps its window, but its price is the gateway's business.
  const priced = provider && found && Object.keys(found.model_price).length > 0;
  return { cost: priced ? found.total_price : undefined, window: found?.model.context_window };
}

/** Called while the server thinks, so that the cost is ready when the reply is. */
export function preloadPrices(target: Target): void {
  if (!target.settings.price) priceData(target).catch(() => {});
}

export async function costOf(target: Target, usage: Usage | undefined): Promise<number | undefined> {
  const { input, output, cached = 0 } = usage ?? {};
  if (input === undefined || output === undefined || cached > input) return undefined;
  const { price } = target.settings;
  if (price)
    return ((input - cached) * price.input + cached * (price.cached ?? price.input) + output * price.output) / 1e6;
  // A reply is never lost over its price.
  return lookUp(target, { input, output, cached }).then(
    ({ cost }) => cost,
    () => undefined,
  );
}

export async function contextWindowOf(target: Target): Promise<number | undefined> {
  if (target.settings.contextWindow) return target.settings.contextWindow;
  if (!target.reportedWindow && LOCAL_SERVERS.includes(target.endpoint.dialect ?? "")) {
    const { fetchLoadedWindow } = await import("./list.ts");
    target.reportedWindow = await fetchLoadedWindow(target);
  }
  return target.reportedWindow ?? (await lookUp(target, {})).window;
}
