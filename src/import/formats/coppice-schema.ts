// An export may come from anyone, and the store trusts the types of what it is given. So every field is checked here.
import * as z from "zod/mini";
import { CoppiceError } from "../../core/errors.ts";
import type { FileState } from "../../core/files.ts";
import type { Message } from "../../core/message.ts";
import { BRANCHES, isValidRef, TAGS } from "../../store/git/refs.ts";
import { damagedExport } from "../errors.ts";
import type { ExportedSession, Skipped } from "../format.ts";
import type { Json } from "../json.ts";

const VERSION = 1;

const text = z.optional(z.string());
const number = z.optional(z.number());
const commit = z.string().check(z.regex(/^[0-9a-f]{40}$/));
const bytes = z.pipe(
  z.string(),
  z.transform((data) => Buffer.from(data, "base64")),
);
const many = <T extends z.ZodMiniType>(item: T): z.ZodMiniOptional<z.ZodMiniArray<T>> => z.optional(z.array(item));

const message = z.object({
  kind: z.enum(["session", "origin", "user", "assistant", "tool", "checkpoint", "files", "approval", "merge", "event"]),
  text: z.string(),
  time: z.number(),
  source: text,
  attachments: many(z.object({ name: z.string(), mime: z.string(), data: bytes })),
  session: text,
  project: text,
  lineage: z.optional(
    z.object({
      relation: z.enum(["fork", "clone", "replay", "subtask"]),
      session: z.string(),
      commit: z.optional(commit),
    }),
  ),
  author: text,
  workspaceCommit: text,
  workspaceBranch: text,
  model: text,
  agent: text,
  toolCalls: many(z.looseObject({ id: z.string(), name: z.string(), arguments: z.string() })),
  reasoning: z.optional(z.looseObject({ text: z.string() })),
  usage: z.optional(z.object({ input: number, output: number, cached: number })),
  cost: number,
  durationMs: number,
  stop: text,
  error: text,
  callId: text,
  tool: text,
  failure: text,
  seen: many(z.object({ path: z.string(), hash: z.string() })),
  notCaptured: many(z.string()),
  subtask: text,
  reason: text,
  keep: z.optional(commit),
  event: text,
  failed: z.optional(z.boolean()),
});

const REQUIRED: Record<string, (keyof z.infer<typeof message>)[]> = {
  session: ["session"],
  origin: ["session", "lineage"],
  tool: ["callId", "tool"],
  checkpoint: ["reason"],
  event: ["event"],
};

const content = z.nullable(z.object({ mode: z.enum(["file", "executable", "symlink"]), data: bytes }));
const body = z.object({
  message: message.check(z.refine((value) => (REQUIRED[value.kind] ?? []).every((key) => value[key] !== undefined))),
  files: many(z.object({ path: z.string(), content })),
});

const refs = (prefix: string): z.ZodMiniRecord<z.ZodMiniString<string>, typeof commit> =>
  z.record(z.string().check(z.refine((name) => isValidRef(prefix + name))), commit);

const header = z.object({
  id: z.string().check(z.regex(/^\w[\w.-]{0,99}$/)),
  name: z.string(),
  branch: z.string(),
  branches: refs(BRANCHES),
  tags: refs(TAGS),
  entries: z.array(z.looseObject({ commit, parents: z.array(commit) })),
});

/** A message that is damaged leaves a note in its place, so that the rest keeps its shape. */
export function checkedExport(record: Json, skipped: Skipped): ExportedSession {
  if (typeof record.version === "number" && record.version > VERSION) {
    throw new CoppiceError("upgrade", "It was exported by a newer Coppice", { hint: "Upgrade Coppice to import it." });
  }
  const parsed = z.safeParse(header, record);
  if (!parsed.success) throw damagedExport(`${parsed.error.issues[0]?.path.join(".")} is missing or malformed`);
  const entries = parsed.data.entries.map((entry) => {
    const { data } = z.safeParse(body, entry);
    if (!data) skipped.damaged++;
    const lost: Message = { kind: "event", event: "note", text: "This message was damaged in the export.", time: 0 };
    const files: FileState[] | undefined = data?.files;
    return { commit: entry.commit, parents: entry.parents, message: (data?.message ?? lost) as Message, files };
  });
  return { ...parsed.data, entries };
}
