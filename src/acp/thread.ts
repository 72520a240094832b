import type * as acp from "@agentclientprotocol/sdk";
import type { App } from "../app/app.ts";
import { Chat, type ChatEvent } from "../app/chat/chat.ts";
import { chatStatus } from "../app/chat/chat-view.ts";
import { changeAgent } from "../app/chat/settings.ts";
import { findAgent, loadAgents } from "../app/config/agents.ts";
import type { CommandContext } from "../commands/command.ts";
import { commandNames, loadCommand } from "../commands/registry.ts";
import { type Caller, runSlashLine, splitSlashLine } from "../commands/run.ts";
import { forTerminal } from "../commands/style.ts";
import { argumentsUsage } from "../commands/usage.ts";
import { CoppiceError, describeError, hasCode } from "../core/errors.ts";
import { fenced } from "../core/markdown.ts";
import type { Session } from "../store/session.ts";
import { editorDialogs } from "./dialogs.ts";
import { mcpSettings, promptOf, textOf } from "./input.ts";
import { Updates } from "./updates.ts";

/** In characters. The protocol's own library drops the connection at a message of 32 MiB. */
const LONGEST_RESULT = 1_000_000;

/** One conversation in the editor. Its id is its first session's, and stays when a command opens another. */
export class Thread {
  readonly id: string;
  readonly #context: CommandContext;
  readonly #chat: Chat;
  readonly #updates: Updates;
  #stopping = new AbortController();
  #agent: string | undefined;

  constructor(context: CommandContext, app: App, client: acp.AgentContext, servers: acp.McpServer[], id?: string) {
    this.id = id ?? app.store.newId();
    this.#context = context;
    // A send fails only when the editor has gone, which closes the thread anyway.
    const updates = new Updates(app.workspace, (update) => {
      client.notify("session/update", { sessionId: this.id, update }).catch(() => {});
    });
    this.#updates = updates;
    const dialogs = editorDialogs(client, this.id, updates, () => this.#stopping.signal);
    const ui = { notice: (text: string) => updates.aside(text), progress: () => {}, dialogs };
    this.#chat = new Chat(app, ui, { yes: context.yes, mcpServers: mcpSettings(servers), newSession: { id: this.id } });
    this.#chat.on((event) => this.#show(event));
  }

  async load(session: Session): Promise<void> {
    session.settle();
    await this.#chat.open(session);
    for (const entry of session.history.conversation(session.head)) this.#updates.replay(session, entry);
  }

  /** After the response that tells the editor this thread's id, or it would drop the update. */
  advertiseCommands(): void {
    const described = commandNames().map(async (name): Promise<acp.AvailableCommand[]> => {
      const command = await loadCommand(name);
      if (command.surfaces?.includes("remote") === false) return [];
      const hint = argumentsUsage(command);
      return [{ name, description: command.summary, input: hint ? { hint } : undefined }];
    });
    const send = (commands: acp.AvailableCommand[][]): void =>
      this.#updates.send({ sessionUpdate: "available_commands_update", availableCommands: commands.flat() });
    void Promise.all(described).then((commands) => setTimeout(send, 0, commands));
  }

  /** Agents are what editors call modes. */
  async modes(): Promise<acp.SessionModeState> {
    const agents = [...(await loadAgents(this.#chat.app)).values()];
    this.#agent = (await chatStatus(this.#chat)).agent;
    return {
      currentModeId: this.#agent,
      availableModes: agents.map(({ name, description }) => ({ id: name, name, description })),
    };
  }

  async setAgent(name: string): Promise<void> {
    changeAgent(this.#chat, await findAgent(this.#chat.app, name));
    this.#agent = name;
  }

  async prompt(blocks: acp.ContentBlock[], dropped: AbortSignal): Promise<acp.StopReason> {
    const signal = AbortSignal.any([this.#stopping.signal, dropped]);
    const line = splitSlashLine(textOf(blocks));
    if (line) {
      await this.#runCommand(line, signal);
      return signal.aborted ? "cancelled" : "end_turn";
    }
    const { status, error } = await this.#chat.send(await promptOf(this.#chat, blocks), signal);
    if (error) throw error;
    return status === "interrupted" ? "cancelled" : status === "limit" ? "max_tokens" : "end_turn";
  }

  cancel(): void {
    this.#stopping.abort();
    this.#stopping = new AbortController();
    void this.#chat.stop();
  }

  async close(): Promise<void> {
    this.cancel();
    await this.#chat.close();
  }

  /** A command's refusal, or its list of candidates, is an answer to read rather than a failed request. */
  async #runCommand(line: { name: string; rest: string }, signal: AbortSignal): Promise<void> {
    // A command such as /approve runs a turn, whose failure is an event rather than an error of its own.
    const stopListening = this.#chat.on((event) => {
      if (event.type === "turn-end" && event.outcome.error) this.#updates.aside(describeError(event.outcome.error));
    });
    try {
      const text = forTerminal((await runSlashLine(this.#caller(signal), line)).render(), false);
      if (text) this.#updates.say(fenced(text.slice(0, LONGEST_RESULT)));
      if (text.length > LONGEST_RESULT)
        this.#updates.say(`Cut short. \`coppice ${line.name}\` in a shell prints all of it.`);
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
      if (!hasCode(error, "cancelled")) this.#updates.say(fenced(describeError(error)));
    } finally {
      stopListening();
    }
    const { agent } = await chatStatus(this.#chat);
    if (agent !== this.#agent) this.#updates.send({ sessionUpdate: "current_mode_update", currentModeId: agent });
    this.#agent = agent;
  }

  #caller(signal: AbortSignal): Caller {
    return { chat: this.#chat, surface: "remote", frontEnds: this.#context.frontEnds, signal };
  }

  #show(event: ChatEvent): void {
    const { session, options } = this.#chat;
    // The thread's id is for its first session only.
    if (session) options.newSession = undefined;
    if (event.type === "turn-start")
      this.#updates.send({ sessionUpdate: "session_info_update", title: session?.name() });
    if (event.type === "moved" && event.draft)
      this.#updates.say(`The prompt to edit and send again:\n\n${fenced(event.draft.text)}`);
    this.#updates.show(session, event);
  }
}
