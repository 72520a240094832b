// Builds a conversation from the records of a Codex rollout, which are a plain sequence without ids.
import type { AssistantMessage, Message, Usage } from "../../core/message.ts";
import { contentOf, extend, injected, modelOf, paragraphs, prompt, response, toolCall, usageOf } from "../content.ts";
import { Conversation, contentKey, type Node } from "../conversation.ts";
import { amount, asText, type Json, object, some, string, sum, timeOf } from "../json.ts";
import { hostedCall, resultOf, spawnedAgent, summaryOf, userMessages } from "./codex-items.ts";

const STATE = new Set<unknown>([
  "ghost_snapshot",
  "tool_search_call",
  "tool_search_output",
  "compaction",
  "context_compaction",
]);

export class Rollout {
  readonly conversation: Conversation = new Conversation("codex");
  #meta: Json | undefined;
  #model: string | undefined;
  #time: number | undefined;
  /** The latest response of this turn, and whether the next item of the model still belongs to it. */
  #response: AssistantMessage | undefined;
  #open = false;
  #total = "";
  /** Older versions report usage before the response that it is for. */
  #early: Usage | undefined;
  readonly #beforeTurn: (Node | undefined)[] = [];

  /** False for a record that is unknown. Early versions did not wrap items, and gave the header no type. */
  add(record: Json): boolean {
    const payload = object(record.payload ?? record);
    this.#time = timeOf(record.timestamp);
    switch (record.type ?? ("instructions" in record ? "session_meta" : record.record_type)) {
      case "session_meta":
        if (!this.#meta) this.#begin(payload);
        return true;
      case "turn_context":
        this.#model = modelOf(this.#meta?.model_provider ?? "openai", payload.model) ?? this.#model;
        this.conversation.workspace ??= some(payload.cwd);
        return true;
      case "event_msg":
        this.#event(payload);
        return true;
      case "compacted":
        this.#append([{ kind: "checkpoint", reason: "compact", text: summaryOf(payload) }]);
        return true;
      case "inter_agent_communication":
        return this.#item({ ...payload, type: "agent_message" });
      case "state":
      case "world_state":
      case "token_usage_record":
      case "inter_agent_communication_metadata":
        return true;
      default:
        return (record.type === "response_item" || payload === record) && this.#item(payload);
    }
  }

  #begin(meta: Json): void {
    this.#meta = meta;
    const spawn = object(object(object(meta.source).subagent).thread_spawn);
    Object.assign(this.conversation, {
      id: some(meta.id),
      workspace: some(meta.cwd),
      started: timeOf(meta.timestamp),
      subtaskOf: some(spawn.parent_thread_id ?? meta.parent_thread_id),
      forkOf: some(meta.forked_from_id),
    });
  }

  /** The text in these events repeats the items. */
  #event(event: Json): void {
    if (event.type === "token_count") this.#count(object(event.info));
    if (event.type === "thread_name_updated") this.conversation.title = some(event.thread_name);
    const turns = event.type === "thread_rolled_back" ? Math.floor(amount(event.num_turns) ?? 0) : 0;
    if (turns > 0 && this.#beforeTurn.length > 0) {
      [this.conversation.tip] = this.#beforeTurn.splice(-turns);
      this.#open = false;
    }
  }

  #count(info: Json): void {
    const total = asText(info.total_token_usage);
    if (!total || total === this.#total) return;
    this.#total = total;
    const last = object(info.last_token_usage);
    const early = this.#early;
    this.#early = usageOf(
      sum(last.input_tokens, early?.input),
      sum(last.output_tokens, early?.output),
      sum(last.cached_input_tokens, early?.cached),
    );
    if (this.#response && !this.#response.usage) this.#claimUsage(this.#response);
  }

  #claimUsage(message: AssistantMessage): void {
    message.usage = this.#early;
    this.#early = undefined;
  }

  #item(item: Json): boolean {
    switch (item.type) {
      case "message":
        if (item.role === "assistant") this.#respond({ text: contentOf(item.content).text });
        else this.#append(userMessages(item));
        return true;
      case "agent_message": {
        // From another agent. The first that a subagent gets is its task.
        const content = contentOf(item.content);
        const isTask = this.conversation.subtaskOf !== undefined && this.#beforeTurn.length === 0;
        this.#append(isTask ? prompt(content) : injected("context", content));
        return true;
      }
      case "reasoning":
        this.#respond({ reasoning: paragraphs([contentOf(item.summary).text, contentOf(item.content).text]) });
        return true;
      case "function_call":
      case "custom_tool_call":
        this.#respond({ calls: [toolCall(item.call_id, item.name, item.arguments ?? item.input)] });
        return true;
      case "local_shell_call":
        this.#respond({ calls: [toolCall(item.call_id ?? item.id, "local_shell", item.action)] });
        return true;
      case "function_call_output":
      case "custom_tool_call_output":
      case "local_shell_call_output": {
        const result = resultOf(item);
        this.#append([result]);
        if (this.conversation.tip) this.conversation.tip.subtask = spawnedAgent(result);
        return true;
      }
      case "web_search_call":
      case "image_generation_call":
        this.conversation.append(hostedCall(item), this.#time);
        return true;
      default:
        return STATE.has(item.type);
    }
  }

  /** A response is known by its first item, so it is the same one when more of it has been written. */
  #respond(piece: Parameters<typeof extend>[1]): void {
    if (!this.#open || !this.#response) {
      const { tip } = this.conversation;
      this.#response = response({}, { model: this.#model, time: this.#time });
      this.#claimUsage(this.#response);
      this.conversation.add(tip, this.#response, contentKey(tip, JSON.stringify(piece)));
      this.#open = true;
    }
    extend(this.#response, piece);
  }

  #append(messages: Message[]): void {
    this.#open = false;
    const typed = messages.find((message) => message.kind === "user");
    if (typed) {
      const git = object(this.#meta?.git);
      if (this.#beforeTurn.length === 0 && /^[0-9a-f]{40}$/.test(string(git.commit_hash))) {
        Object.assign(typed, { workspaceCommit: git.commit_hash, workspaceBranch: some(git.branch) });
      }
      this.#beforeTurn.push(this.conversation.tip);
    }
    this.conversation.append(messages, this.#time);
  }
}
