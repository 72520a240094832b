// Builds one conversation from Claude Code's records, whose parent links fan out far more often than people branch.
import type { AssistantMessage, Message } from "../../core/message.ts";
import { contentOf, extend, injected, modelOf, response, usageOf } from "../content.ts";
import { Conversation, Links, type Node } from "../conversation.ts";
import { type Json, list, object, some, string, sum, timeOf } from "../json.ts";
import { attachmentMessages, isCommandWithArguments, userMessages } from "./claude-text.ts";
import { piecesOf, resultsOf } from "./messages.ts";

/** `opens` a turn, so may start a branch; `trails` the message before it; or is a `reply` within a turn. */
type Place = "opens" | "trails" | "reply";

const SHOWN_NOTICES = new Set<unknown>(["local_command", "away_summary", "informational"]);

export class Thread {
  readonly conversation: Conversation = new Conversation("claude-code");
  readonly links: Links = new Links(this.conversation);
  readonly #latestChild = new Map<Node, { node: Node; place: Place }>();
  readonly #responses = new Map<string, Node>();
  readonly #callers = new Map<string, Node>();
  #boundary: Json = {};
  /** A command such as `/goal X` looks like `/model X`. It was a request if the model is the next to speak. */
  #command: Node | undefined;

  add(record: Json): void {
    const { conversation, links } = this;
    const uuid = some(record.uuid);
    if (uuid && links.has(uuid)) return;
    conversation.workspace ??= some(record.cwd);
    conversation.forkOf ??= some(object(record.forkedFrom).sessionId);
    const { tip } = conversation;
    if (record.subtype === "compact_boundary") {
      this.#boundary = object(record.compactMetadata);
      links.goTo(some(record.logicalParentUuid));
    } else links.goTo(record.parentUuid);

    const before = conversation.tip;
    const count = conversation.nodes.length;
    if (record.type === "assistant") this.#addResponse(record);
    else if (record.type === "user") this.#addUser(record);
    else if (record.type === "attachment") this.#place(record, attachmentMessages(object(record.attachment)), "trails");
    else if (SHOWN_NOTICES.has(record.subtype)) this.#place(record, injected("note", string(record.content)), "trails");
    if (uuid) links.mark(uuid, before);
    if (conversation.nodes.length === count) conversation.tip = tip;
  }

  #addUser(record: Json): void {
    const message = object(record.message);
    if (record.isCompactSummary === true) {
      const reason = this.#boundary.trigger === "auto" ? "auto" : "compact";
      const { preservedSegment, preservedMessages } = this.#boundary;
      const kept = some(object(preservedSegment).headUuid ?? list(object(preservedMessages).uuids)[0]);
      this.#place(record, [{ kind: "checkpoint", reason, ...contentOf(message.content) }], kept ? "trails" : "reply");
      this.links.keepFrom(kept);
      return;
    }
    const results = resultsOf(message);
    for (const result of results) {
      if (result.kind === "tool") this.conversation.tip = this.#callers.get(result.callId) ?? this.conversation.tip;
      const [node] = this.#place(record, [result], "trails");
      const agent = some(object(record.toolUseResult).agentId);
      if (node && agent) node.subtask = `${string(record.sessionId)}/${agent}`;
    }
    const messages = userMessages(record, message.content);
    const typed = messages.filter((each) => each.kind === "user");
    for (const each of typed) each.workspaceBranch = some(record.gitBranch);
    const [first] = this.#place(record, messages, results.length > 0 ? "trails" : typed.length > 0 ? "opens" : "reply");
    if (isCommandWithArguments(record, message.content)) this.#command = first;
  }

  /** A response is written a block to a line, and each line repeats its usage so far. */
  #addResponse(record: Json): void {
    const message = object(record.message);
    if (message.model === "<synthetic>" || record.isApiErrorMessage === true) {
      this.#place(record, injected("note", contentOf(message.content)), "reply");
      return;
    }
    const command = this.#command?.message;
    if (this.#command && command) {
      const { text, time, source } = command;
      this.#command.message = { kind: "user", text, time, source };
    }
    const id = some(message.id);
    const model = modelOf("anthropic", message.model);
    const node = this.#responses.get(id ?? "") ?? this.#place(record, [response({}, { model })], "reply")[0];
    if (!node) return;
    if (id) this.#responses.set(id, node);
    this.conversation.tip = node;
    const whole = node.message as AssistantMessage;
    const pieces = piecesOf(message);
    const calls = pieces.calls.filter((call) => this.#callers.get(call.id) !== node);
    for (const call of calls) this.#callers.set(call.id, node);
    extend(whole, { ...pieces, calls });
    if (message.stop_reason === "max_tokens") whole.stop = "length";
    const counts = object(message.usage);
    const cached = counts.cache_read_input_tokens;
    const usage = usageOf(
      sum(counts.input_tokens, cached, counts.cache_creation_input_tokens),
      counts.output_tokens,
      cached,
    );
    if (usage && (usage.output ?? 0) >= (whole.usage?.output ?? 0)) whole.usage = usage;
  }

  /** Adds messages after the tip, and after whatever already follows it in the same turn. */
  #place(record: Json, messages: Message[], place: Place): Node[] {
    const { conversation } = this;
    return messages.map((message) => {
      const isAside = message.kind === "event" && (message.event === "note" || record.type !== "user" || record.isMeta);
      if (!isAside || record.type === "assistant") this.#command = undefined;
      let parent = conversation.tip;
      for (let next = parent && this.#latestChild.get(parent); next; next = this.#latestChild.get(next.node)) {
        if (place === "opens" ? next.place !== "trails" : next.place === "opens") break;
        parent = next.node;
      }
      const node = conversation.add(parent, { ...message, time: timeOf(record.timestamp) }, some(record.uuid));
      if (parent) this.#latestChild.set(parent, { node, place });
      return node;
    });
  }
}
