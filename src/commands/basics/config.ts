import { CoppiceError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";

/** Their entries have names, which may hold dots: `models.openai/gpt-4.1.contextWindow`. */
const NAMED_KEY = /^(providers|models|mcpServers)\.(.+?)\.((?:headers|env|price)\..+|[a-z]+)$/i;
const SECRET_PARAMETER = /([?&][\w-]*(?:key|token|secret|password)=)[^&\s]+/gi;

export default defineCommand({
  summary: "Show or change settings",
  details: `Settings: model, agent, author, providers, models, retries, idleTimeoutSeconds, permissions, \
shellTimeoutSeconds, sandbox, maxSteps, compactAt, verify, mcpServers, remotes. docs/configuration.md describes them. \
Changes go to your own config.json. Keys are shown masked.`,
  arguments: {
    key: { describe: "Such as `model` or `providers.ollama.baseUrl`", optional: true },
    value: { describe: "JSON, or plain text", optional: true, rest: "text" },
  },
  options: { unset: { type: "flag", describe: "Remove the setting" } },
  async run({ app }, input) {
    const [key, value] = withoutVerb(input.key, input.value);
    const keys = key === undefined ? [] : pathOf(key);
    if (input.unset && key === undefined) throw new CoppiceError("usage", "Name the setting to remove");
    if (input.unset) await app.configure(keys, undefined);
    else if (value !== undefined) {
      // What reads as a number may be meant as text, as a key or a port in `env` is.
      await app.configure(keys, parseValue(value)).catch((error: unknown) => {
        if (typeof parseValue(value) === "object") throw error;
        return app.configure(keys, value).catch(() => Promise.reject(error));
      });
    }
    const settings = JSON.parse(JSON.stringify(await app.config(), masked));
    return { path: app.configPath, value: keys.reduce((inner, name) => inner?.[name], settings) ?? null };
  },
  render({ path, value }, { key }) {
    if (value === null) return "(not set)";
    return `${key === undefined ? `${path}\n` : ""}${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`;
  },
});

/** `config set KEY VALUE` and `config get KEY` are habits from other tools. */
function withoutVerb(key: string | undefined, value: string | undefined): [string | undefined, string | undefined] {
  if (key !== "set" && key !== "get") return [key, value];
  const [, realKey, realValue] = /^(\S+)(?:\s+(.*))?$/s.exec(value ?? "") ?? [];
  return [realKey, key === "set" ? realValue : undefined];
}

function pathOf(key: string): string[] {
  const [, group, name, rest] = NAMED_KEY.exec(key) ?? [];
  return group && name && rest ? [group, name, ...rest.split(".")] : key.split(".");
}

function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function masked(key: string, value: unknown): unknown {
  if (key === "apiKey") return "***";
  if (key === "headers" || key === "env")
    return Object.fromEntries(Object.keys(value as object).map((name) => [name, "***"]));
  return typeof value === "string"
    ? value.replace(/(?<=:\/\/)[^/]+@/, "***@").replace(SECRET_PARAMETER, "$1***")
    : value;
}
