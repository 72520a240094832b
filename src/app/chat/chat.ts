import { settingsIn } from "../../agent/context.ts";
import type { TurnEvent } from "../../agent/host.ts";
import type { TurnOutcome } from "../../agent/loop.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { FileChange } from "../../core/files.ts";
import type { Attachment, Entry, Message, SeenFile, Settings } from "../../core/message.ts";
import { oneLine } from "../../core/text.ts";
import type { Session } from "../../store/session.ts";
import type { NewSession } from "../../store/store.ts";
import type { WorkspaceOptions } from "../../workspace/index.ts";
import type { App } from "../app.ts";
import type { Config } from "../config/config-schema.ts";
import type { Interaction } from "../interaction.ts";
import { type PermissionOptions, Permissions } from "./permissions.ts";
import { Recorder } from "./recorder.ts";

export interface Prompt extends Settings {
  text: string;
  attachments?: Attachment[];
  /** The files among the attachments, which the model may then edit. */
  seen?: SeenFile[];
}

export type ChatEvent =
  | TurnEvent
  | { type: "turn-start"; model: string; agent: string }
  | { type: "turn-end"; outcome: TurnOutcome }
  /** A message is on disk. */
  | { type: "entry"; entry: Entry }
  /** The chat shows another session or position now. `draft` is a prompt to offer for editing. */
  | { type: "moved"; draft?: Prompt }
  /** The user asked to leave. */
  | { type: "exit" };

export interface ChatOptions extends PermissionOptions, Settings {
  /** Where tools work, if not in the workspace. */
  root?: string;
  sandbox?: WorkspaceOptions["sandbox"];
  /** For the session that the first message creates. */
  newSession?: Partial<NewSession>;
  /** The model is offered its usual tools, which keeps its cached prefix, but only those that read will run. */
  readOnly?: boolean;
  /** Besides those of the config. */
  mcpServers?: Config["mcpServers"];
  /** How many subagents deep this chat is. */
  depth?: number;
  /** An orchestrator's, to share. */
  permissions?: Permissions;
}

/** A live session: what a front end drives. It has no repository until its first message. */
export class Chat {
  readonly app: App;
  readonly ui: Interaction;
  readonly options: ChatOptions;
  readonly permissions: Permissions;
  /** Chosen in this process; they win over what the session has recorded. */
  chosen: Settings;
  /** The choice that an agent's own model replaced, for a session that has recorded none. */
  displacedModel: string | undefined;
  /** Prompts typed during a turn. The turn takes them before its next request; the front end sends what is left. */
  readonly steering: Prompt[] = [];
  readonly #listeners = new Set<(event: ChatEvent) => void>();
  #recorder: Recorder | undefined;
  #runs = new Set<AbortController>();
  #lastRun: Promise<unknown> = Promise.resolve();
  #answering = false;

  constructor(app: App, ui: Interaction, options: ChatOptions = {}) {
    this.app = app;
    this.ui = ui;
    this.options = options;
    this.permissions = options.permissions ?? new Permissions(app, ui, options);
    this.chosen = { model: options.model, agent: options.agent };
  }

  get session(): Session | undefined {
    return this.#recorder?.session;
  }

  get running(): boolean {
    return this.#runs.size > 0;
  }

  /** Whether the work under way is a turn. */
  get answering(): boolean {
    return this.#answering;
  }

  /** For future turns. What is absent comes from the agent or the config. */
  get settings(): Settings {
    const recorded = settingsIn(this.context());
    return {
      model: this.chosen.model ?? recorded.model ?? this.displacedModel,
      agent: this.chosen.agent ?? recorded.agent,
    };
  }

  context(): Entry[] {
    return this.#recorder?.context() ?? [];
  }

  /** Returns the way to stop listening. */
  on(listener: (event: ChatEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(event: ChatEvent): void {
    for (const listener of this.#listeners) listener(event);
  }

  /**
   * Runs one turn, after any that is under way. Without a prompt, the model answers what is there.
   * It rejects only if the turn could not start or be saved.
   */
  send(prompt?: Prompt, stopOn?: AbortSignal): Promise<TurnOutcome> {
    return this.run(async (signal) => {
      const { runTurn } = await import("./turn.ts");
      this.#answering = true;
      return runTurn(this, prompt, signal).finally(() => {
        this.#answering = false;
      });
    }, stopOn);
  }

  /** Runs work that writes to the conversation: one at a time, until `stop` or `stopOn`. */
  run<T>(work: (signal: AbortSignal) => Promise<T>, stopOn?: AbortSignal): Promise<T> {
    const controller = new AbortController();
    const signal = stopOn ? AbortSignal.any([controller.signal, stopOn]) : controller.signal;
    this.#runs.add(controller);
    const result = this.#lastRun.then(() => work(signal)).finally(() => this.#runs.delete(controller));
    this.#lastRun = result.catch(() => {});
    return result;
  }

  /** Resolves when what came so far is recorded. */
  async stop(): Promise<void> {
    for (const run of this.#runs) run.abort();
    await this.#lastRun;
  }

  /** Shows another session, or with `undefined` a fresh one. */
  async open(session: Session | undefined, draft?: Prompt): Promise<void> {
    const isFirst = this.session === undefined;
    await this.close();
    if (!session) this.chosen = { model: this.settings.model };
    else if (!isFirst) this.chosen = {};
    this.displacedModel = undefined;
    if (!this.options.permissions && session?.id !== this.session?.id) this.permissions.forgetGrants();
    this.#recorder = session && this.#recorderFor(session);
    this.emit({ type: "moved", draft });
  }

  /** Stops the run, then lets `change` move the session's position. */
  async move<T>(change: (session: Session) => T | Promise<T>, draft?: Prompt): Promise<T> {
    const session = this.requireSession();
    await this.close();
    const result = await change(session);
    this.emit({ type: "moved", draft });
    return result;
  }

  requireSession(): Session {
    return this.#requireRecorder().session;
  }

  /** Creates the session if there is none yet, named after `title`. */
  async ensureSession(title: string, first: Message[] = []): Promise<Session> {
    if (this.session) return this.session;
    const { placementOf } = await import("../sessions/project-identity.ts");
    const plan = {
      name: oneLine(title, 60) || "Untitled",
      ...(await placementOf(this.app)),
      ...this.options.newSession,
    };
    const session = this.app.store.create(plan, (batch, root) => {
      return new Map([["main", first.reduce((parent, message) => batch.add([parent], message), root)]]);
    });
    this.#recorder = this.#recorderFor(session);
    for (const entry of this.context().slice(1)) this.emit({ type: "entry", entry });
    return session;
  }

  /** Durable on return. */
  record(message: Message, changes?: FileChange[]): void {
    this.#requireRecorder().record(message, changes);
  }

  /** Keeps other writers out of what `work` records. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#requireRecorder().inTurn(work);
  }

  /** Stops the run and saves what is still unsaved. The chat can be used again. */
  async close(): Promise<void> {
    await this.stop();
    this.#recorder?.flush();
  }

  #requireRecorder(): Recorder {
    if (this.#recorder) return this.#recorder;
    throw new CoppiceError("not-found", "There is no session yet", { hint: "It starts with your first message." });
  }

  #recorderFor(session: Session): Recorder {
    return new Recorder(session, this.ui, (entry) => this.emit({ type: "entry", entry }));
  }
}
