import { realpathSync } from "node:fs";
import { CoppiceError } from "../../core/errors.ts";
import type { Disk } from "../../store/disk.ts";
import { reviseLocked } from "../../store/git/lock.ts";
import type { Config } from "./config-schema.ts";

type Json = Record<string, unknown>;

export async function parseConfig(data: Uint8Array | undefined, path: string): Promise<Config> {
  if (!data) return {};
  const { checkConfig } = await import("./config-schema.ts");
  return checkConfig(parseJson(data, path), path);
}

/** Sets one value, or removes it with `undefined`. A result that is not valid is not written. */
export async function editConfigFile(disk: Disk, path: string, keys: string[], value: unknown): Promise<void> {
  const { checkConfig } = await import("./config-schema.ts");
  // A link into someone's dotfiles stays a link.
  const target = disk.stat(path) ? realpathSync(path) : path;
  reviseLocked(disk, target, () => {
    const edited = JSON.stringify(withValue(parseJson(disk.read(path), path), keys, value), null, 2);
    checkConfig(JSON.parse(edited), "That setting");
    return `${edited}\n`;
  });
}

/** Objects merge by key and lists of rules add up; anything else in `over` wins. */
export function mergeConfigs(base: Config, over: Config): Config {
  const merged: Json = { ...base };
  for (const [key, value] of Object.entries(over)) {
    merged[key] = typeof value === "object" ? { ...(merged[key] as Json), ...value } : value;
  }
  const rules = (list: "allow" | "deny"): string[] =>
    [base, over].flatMap((config) => config.permissions?.[list] ?? []);
  return { ...merged, ...(over.permissions && { permissions: { allow: rules("allow"), deny: rules("deny") } }) };
}

function withValue(json: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const object = typeof json === "object" ? (json as Json | null) : undefined;
  if (value === undefined && object?.[key] === undefined) return json;
  return { ...object, [key]: withValue(object?.[key], rest, value) };
}

function parseJson(data: Uint8Array | undefined, path: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(data).trim() || "{}");
  } catch (error) {
    // The parser quotes the text around the fault, which may be a key.
    const reason = (error as Error).message.replace(/, (\.\.\.)?".*/s, "");
    throw new CoppiceError("config", `${path} is not valid JSON (${reason})`, {
      hint: "Mend it in an editor: UTF-8, double quotes, no comments and no comma before a closing bracket.",
    });
  }
}
