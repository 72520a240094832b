import { CoppiceError } from "../core/errors.ts";
import { PRESETS } from "./presets.ts";
import type { Environment, ModelConfig } from "./settings.ts";

/** Where a provider is and how to speak to it. */
export interface Endpoint {
  provider: string;
  url: URL;
  api: "responses" | "chat";
  /** The preset whose server this is: the one with the same host, or else with the same name. */
  dialect: string | undefined;
  key: string | undefined;
  /** Where the user sets the key, for hints. */
  keySource: string;
  headers: Record<string, string>;
}

const OLLAMA_PORT = "11434";
const SECRET_HEADER = /auth|key|token|secret|password|cookie|credential|signature/i;

function providerNames(config: ModelConfig): string[] {
  return [...new Set([...PRESETS.map(({ id }) => id), ...Object.keys(config.providers ?? {}), "offline"])];
}

export function splitModelName(name: string, config: ModelConfig, env: Environment): { provider: string; id: string } {
  const [first = "", ...rest] = name.trim().split("/");
  if (!(rest.at(-1) ?? first)) {
    throw new CoppiceError("config", `"${name}" names no model`, { hint: "Write it as provider/model." });
  }
  const provider = rest.length ? providerNames(config).find((id) => id.toLowerCase() === first.toLowerCase()) : "";
  if (provider) return { provider, id: rest.join("/") };
  if (!rest.length || openaiBaseUrl(config, env)) return { provider: "openai", id: name.trim() };
  throw unknownProvider(first, config);
}

function openaiBaseUrl(config: ModelConfig, env: Environment): string | undefined {
  return env.OPENAI_BASE_URL?.trim() || config.providers?.openai?.baseUrl;
}

function unknownProvider(provider: string, config: ModelConfig): CoppiceError {
  return new CoppiceError("config", `There is no provider "${provider}"`, {
    hint: `Use one of ${providerNames(config).join(", ")}, or set providers.${provider}.baseUrl in the config.`,
  });
}

function parseBaseUrl(text: string, provider: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new CoppiceError("config", `The base URL of ${provider} is not an http or https URL`, {
    hint: `Set ${provider === "openai" ? "OPENAI_BASE_URL or " : ""}providers.${provider}.baseUrl to one such as http://localhost:8000/v1.`,
  });
}

export function resolveEndpoint(provider: string, config: ModelConfig, env: Environment): Endpoint {
  const preset = PRESETS.find(({ id }) => id === provider);
  const settings = config.providers?.[provider] ?? {};
  const configuredUrl = settings.baseUrl ?? preset?.baseUrl;
  if (!configuredUrl) throw unknownProvider(provider, config);
  const url = parseBaseUrl((provider === "openai" && openaiBaseUrl(config, env)) || configuredUrl, provider);
  const host = PRESETS.find(({ baseUrl }) => new URL(baseUrl).origin === url.origin && baseUrl.startsWith("https:"));
  // The name `openai` also stands for any compatible server, so it alone says nothing about the dialect.
  const dialect = host?.id ?? (url.port === OLLAMA_PORT ? "ollama" : provider === "openai" ? undefined : preset?.id);

  // What the config holds was meant for the server that the config names, not for one that the environment names.
  const redirected = url.origin !== parseBaseUrl(configuredUrl, provider).origin;
  const own = redirected ? {} : settings;
  const variable = own.apiKeyEnv ?? preset?.keyVariable;
  const key = own.apiKey?.trim() || (variable && env[variable]?.trim()) || undefined;
  const keySource = (!own.apiKey && variable) || `providers.${provider}.apiKey in the config`;
  if (!key && (own.apiKeyEnv || (host && !own.headers))) {
    throw new CoppiceError("config", `There is no API key for ${provider}`, { hint: `Set ${keySource}.` });
  }
  if (key && /[^ -~]/.test(key)) {
    throw new CoppiceError("config", `The API key for ${provider} has a character that no key has`, {
      hint: `Copy it again into ${keySource}.`,
    });
  }
  const api = settings.api ?? (dialect === "openai" ? "responses" : "chat");
  return { provider, url, api, dialect, key, keySource, headers: own.headers ?? {} };
}

/** Every variable that may hold an API key, and every key or secret header value that is set. */
export function configuredKeys(config: ModelConfig, env: Environment): { variables: string[]; values: string[] } {
  const providers = Object.values(config.providers ?? {});
  const variables = [
    ...PRESETS.map(({ keyVariable }) => keyVariable),
    "OPENAI_ADMIN_KEY",
    ...providers.flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
  ];
  const values = [
    ...variables.map((variable) => env[variable]),
    ...providers.flatMap(({ apiKey, headers }) => [apiKey, ...headerSecrets(headers)]),
  ];
  return { variables: [...new Set(variables)], values: [...new Set(values.flatMap((value) => value?.trim() || []))] };
}

export function headerSecrets(headers: Record<string, string> = {}): string[] {
  return Object.entries(headers)
    .filter(([name]) => SECRET_HEADER.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic|Token) +/i, ""));
}
