import type { Lineage } from "../../core/message.ts";
import { OID } from "../git/object.ts";
import { escapeValue, printableJson, unescapeText } from "./escape.ts";

/** A message's fields, apart from its text. */
export type Fields = Record<string, unknown>;

interface Codec {
  /** The values of the trailer's lines. */
  write(fields: Fields): string[];
  /** Throws if the value has the wrong shape. */
  read(value: string, fields: Fields): void;
}

interface Value<T> {
  write(value: T): string;
  read(text: string): T;
}

function check<T>(value: T, valid: boolean): T {
  if (!valid) throw new SyntaxError("malformed trailer");
  return value;
}

const text: Value<string> = { write: escapeValue, read: unescapeText };
const number: Value<number> = { write: String, read: (value) => check(Number(value), Number.isFinite(Number(value))) };
const flag: Value<boolean> = { write: String, read: (value) => value === "true" };
const oid: Value<string> = { write: escapeValue, read: (value) => check(value, OID.test(value)) };
const time: Value<number> = {
  write: (value) => new Date(value).toISOString(),
  read: (value) => {
    const parsed = Date.parse(value);
    return check(parsed, !Number.isNaN(parsed));
  },
};

/** An object in which these keys are strings. */
function record(...keys: string[]): Value<Fields> {
  return {
    write: (value) => printableJson({ ...Object.fromEntries(keys.map((key) => [key, value[key]])), ...value }),
    read: (json) => {
      const value = JSON.parse(json) as Fields;
      return check(
        value,
        keys.every((key) => typeof value[key] === "string"),
      );
    },
  };
}

function one<T>(field: string, value: Value<T>): Codec {
  return {
    write: (fields) => (fields[field] === undefined ? [] : [value.write(fields[field] as T)]),
    read: (line, fields) => {
      fields[field] = value.read(line);
    },
  };
}

function many<T>(field: string, value: Value<T>): Codec {
  return {
    write: (fields) => ((fields[field] ?? []) as T[]).map(value.write),
    read: (line, fields) => {
      fields[field] ??= [];
      (fields[field] as T[]).push(value.read(line));
    },
  };
}

function tokens(field: string): Codec {
  const count = one(field, number);
  return {
    write: (fields) => count.write((fields.usage ?? {}) as Fields),
    read: (line, fields) => {
      fields.usage ??= {};
      count.read(line, fields.usage as Fields);
    },
  };
}

function related(relation: Lineage["relation"]): Codec {
  return {
    write: (fields) => {
      const lineage = fields.lineage as Lineage | undefined;
      if (lineage?.relation !== relation) return [];
      return [escapeValue(lineage.commit ? `${lineage.session} ${lineage.commit}` : lineage.session)];
    },
    read: (line, fields) => {
      const [, session = "", commit] = /^(.*?)(?: ([0-9a-f]{40}))?$/s.exec(unescapeText(line)) ?? [];
      fields.lineage = { relation, session, ...(commit && { commit }) };
    },
  };
}

/** In the order written. `Kind` is first, which is how the block is found. */
const TRAILERS = new Map<string, Codec>([
  ["Kind", one("kind", text)],
  ["Format", one("format", number)],
  ["Session", one("session", text)],
  ["Forked-From", related("fork")],
  ["Cloned-From", related("clone")],
  ["Replay-Of", related("replay")],
  ["Subtask-Of", related("subtask")],
  ["Project", one("project", text)],
  ["Event", one("event", text)],
  ["Reason", one("reason", text)],
  ["Keep", one("keep", oid)],
  ["Model", one("model", text)],
  ["Agent", one("agent", text)],
  ["Workspace-Commit", one("workspaceCommit", text)],
  ["Workspace-Branch", one("workspaceBranch", text)],
  ["Tool-Call", many("toolCalls", record("id", "name", "arguments"))],
  ["Tool", one("tool", text)],
  ["Call-Id", one("callId", text)],
  ["Failure", one("failure", text)],
  ["Failed", one("failed", flag)],
  ["Seen", many("seen", record("path", "hash"))],
  ["Not-Captured", many("notCaptured", text)],
  ["Subtask", one("subtask", text)],
  ["Reasoning", one("reasoning", record("text"))],
  ["Tokens-In", tokens("input")],
  ["Tokens-Out", tokens("output")],
  ["Tokens-Cached", tokens("cached")],
  ["Cost", one("cost", number)],
  ["Duration-Ms", one("durationMs", number)],
  ["Stop", one("stop", text)],
  ["Error", one("error", text)],
  ["Full-Text", one("fullText", text)],
  ["Attachment", many("attachments", record("name", "mime", "path"))],
  ["Source", one("source", text)],
  ["Time", one("time", time)],
]);

export function writeTrailers(fields: Fields): string {
  let block = "";
  for (const [key, codec] of TRAILERS) for (const value of codec.write(fields)) block += `${key}: ${value}\n`;
  return block;
}

/** A line that is unknown or malformed costs only itself. */
export function readTrailers(message: string, start: number): Fields {
  const fields: Fields = {};
  for (const line of message.slice(start).split("\n")) {
    const colon = line.indexOf(": ");
    try {
      TRAILERS.get(line.slice(0, colon))?.read(line.slice(colon + 2), fields);
    } catch {}
  }
  return fields;
}
