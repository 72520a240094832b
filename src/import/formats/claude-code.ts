import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Conversation } from "../conversation.ts";
import { filesUnder } from "../folders.ts";
import type { Format } from "../format.ts";
import { type Json, object, parseObject, some, string } from "../json.ts";
import { Thread } from "./claude-thread.ts";

const TREE = new Set<unknown>(["user", "assistant", "system", "attachment", "progress"]);
const STATE = new Set<unknown>([
  "summary",
  "ai-title",
  "custom-title",
  "last-prompt",
  "file-history-snapshot",
  "queue-operation",
  "permission-mode",
  "mode",
  "pr-link",
  "agent-name",
  "agent-color",
  "agent-setting",
  "attribution-snapshot",
  "file-history-delta",
  "content-replacement",
  "worktree-state",
  "bridge-session",
  "cost-state",
  "tag",
]);

export const claudeCode: Format = {
  recognises: (head) =>
    head.some(
      (record) =>
        (TREE.has(record.type) && "uuid" in record && ("parentUuid" in record || "sessionId" in record)) ||
        (STATE.has(record.type) && ("leafUuid" in record || "sessionId" in record || "snapshot" in record)),
    ),

  async *read(records, input, skipped) {
    const file = new SessionFile();
    for await (const record of records) {
      if (!TREE.has(record.type) && !STATE.has(record.type)) skipped.unknown++;
      file.add(record);
    }
    yield* await file.conversations(input.path);
  },
};

/** The main thread of a file and the subagents in it. */
class SessionFile {
  readonly #main = new Thread();
  readonly #sessionIds = new Set<string>();
  readonly #titles: Json[] = [];
  /** By `<session id>/<agent id>`. */
  readonly #agents = new Map<string, Thread>();
  /** Partial copies of subagents, for when their own files are gone. */
  readonly #echoes = new Map<string, Thread>();
  readonly #agentOfRecord = new Map<unknown, string>();

  add(record: Json): void {
    const session = string(record.sessionId);
    if (record.customTitle || record.aiTitle || record.type === "summary") this.#titles.push(record);
    if (!("uuid" in record)) return;
    if (session) this.#sessionIds.add(session);
    if (record.isSidechain === true) {
      const named = some(record.agentId) && `${session}/${string(record.agentId)}`;
      const id = named ?? this.#agentOfRecord.get(record.parentUuid) ?? `${session}/${string(record.uuid)}`;
      this.#agentOfRecord.set(string(record.uuid), id);
      threadOf(this.#agents, id).add(record);
      return;
    }
    const progress = object(record.data);
    if (progress.type === "agent_progress" && some(progress.agentId)) {
      threadOf(this.#echoes, `${session}/${string(progress.agentId)}`).add({
        ...object(progress.message),
        cwd: record.cwd,
      });
    }
    this.#main.add(record);
  }

  async conversations(path: string | undefined): Promise<Conversation[]> {
    const main = this.#main.conversation;
    // A resumed session's file can begin with records of the session before it.
    const named = basename(path ?? "", ".jsonl");
    main.id = this.#sessionIds.has(named) ? named : [...this.#sessionIds][0];
    main.title = this.#title();
    if (path && main.nodes.length > 0) main.related.push(...(await this.#agentFiles(path)));
    const onFile = new Set(main.related.map((file) => basename(file, ".jsonl")));
    const echoes = [...this.#echoes].filter(([id]) => !this.#agents.has(id) && !onFile.has(agentFileName(id)));

    const agents = [...this.#agents, ...echoes].map(([id, { conversation }]) => {
      const session = id.slice(0, id.indexOf("/"));
      return Object.assign(conversation, { id, subtaskOf: main.nodes.length > 0 ? main.id : session });
    });
    linkByTask(main, agents);
    // Claude Code starts subagents with this prompt only to fill the provider's cache.
    const working = agents.filter((agent) => agent.nodes[0]?.message.text !== "Warmup");
    return main.nodes.length > 0 || working.length === 0 ? [main, ...working] : working;
  }

  #title(): string | undefined {
    const latest = (key: string, titles = this.#titles): string | undefined =>
      some(titles.findLast((record) => some(record[key]))?.[key]);
    // A file also holds summaries of other sessions.
    const own = this.#titles.filter((record) => this.#main.links.has(string(record.leafUuid)));
    return latest("customTitle") ?? latest("aiTitle") ?? latest("summary", own);
  }

  async #agentFiles(path: string): Promise<string[]> {
    const folder = join(dirname(path), basename(path, ".jsonl"), "subagents");
    const inFolder = existsSync(folder) ? await filesUnder(folder) : [];
    const beside = this.#main.conversation.nodes
      .flatMap(({ subtask }) => (subtask ? [join(dirname(path), `${agentFileName(subtask)}.jsonl`)] : []))
      .filter(existsSync);
    return [...inFolder, ...beside].filter((file) => /^agent-.*\.jsonl$/.test(basename(file)));
  }
}

function agentFileName(id: string): string {
  return `agent-${basename(id)}`;
}

function threadOf(threads: Map<string, Thread>, id: string): Thread {
  const thread = threads.get(id) ?? new Thread();
  threads.set(id, thread);
  return thread;
}

/** Early versions give a subagent no id: its first prompt is the `prompt` of the call. */
function linkByTask(main: Conversation, agents: Conversation[]): void {
  const unclaimed = new Set(agents);
  const byCall = new Map<string, Conversation>();
  for (const node of agents.length > 0 ? main.nodes : []) {
    const { message } = node;
    if (message.kind === "tool") node.subtask ??= byCall.get(message.callId)?.id;
    if (message.kind !== "assistant") continue;
    for (const call of message.toolCalls?.filter(({ name }) => name === "Task" || name === "Agent") ?? []) {
      const task = parseObject(call.arguments);
      const agent = [...unclaimed].find((each) => each.nodes[0]?.message.text === task.prompt);
      if (!agent) continue;
      unclaimed.delete(agent);
      byCall.set(call.id, agent);
      agent.title = some(task.description);
    }
  }
}
