import { CoppiceError, describeError, hasCode } from "../../core/errors.ts";
import { type FileChange, sameContent } from "../../core/files.ts";
import type { Entry, Message } from "../../core/message.ts";
import type { Session } from "../../store/session.ts";
import type { Interaction } from "../interaction.ts";
import { intactContext } from "../sessions/recovery.ts";
import { UnsavedCopy } from "./unsaved-copy.ts";

/** Writes a chat's messages to its session, and keeps the live context at hand. */
export class Recorder {
  readonly session: Session;
  readonly #ui: Interaction;
  readonly #onEntry: (entry: Entry) => void;
  #context: Entry[] = [];
  /** What the disk refused. It goes first at the next chance, so a reply outlives a full disk. */
  readonly #unsaved: { message: Message; changes: FileChange[] }[] = [];
  readonly #copy = new UnsavedCopy();

  constructor(session: Session, ui: Interaction, onEntry: (entry: Entry) => void) {
    this.session = session;
    this.#ui = ui;
    this.#onEntry = onEntry;
  }

  context(): Entry[] {
    if (this.#context.at(-1)?.commit !== this.session.head) this.#context = intactContext(this.session, this.#ui);
    return this.#context;
  }

  record(message: Message, changes: FileChange[] = []): void {
    if (message.kind === "assistant" || message.kind === "tool") {
      this.#unsaved.push({ message: { time: Date.now(), ...message }, changes });
      this.flush();
    } else {
      this.flush();
      this.#write(message, changes);
    }
  }

  flush(): void {
    for (let next = this.#unsaved[0]; next; next = this.#unsaved[0]) {
      try {
        this.#write(next.message, next.changes);
      } catch (error) {
        if (hasCode(error, "limit")) this.#unsaved.shift();
        throw hasCode(error, "limit") ? error : this.#notSaved(error);
      }
      this.#unsaved.shift();
    }
    this.#copy.discard();
  }

  async inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#reportingBranch(() => this.session.beginTurn());
    try {
      return await work();
    } finally {
      this.session.endTurn();
    }
  }

  #notSaved(cause: unknown): CoppiceError {
    this.#copy.write(this.#unsaved.map(({ message }) => message));
    const copy = this.#copy.path ? `Its text is in ${this.#copy.path}. ` : "";
    return new CoppiceError("io", `The last message could not be saved: ${describeError(cause)}`, {
      hint: `${copy}While this chat stays open it is kept, and saved with the next one.`,
      cause,
    });
  }

  /** The state before goes into a commit of its own where the tree lacks it, so the message shows just its diff. */
  #write(message: Message, changes: FileChange[]): void {
    const { head, history } = this.session;
    const unknown = changes.filter(({ path, before }) => !sameContent(before, history.file(head, path)));
    if (unknown.length > 0) {
      const text = `As found before the next change:\n${unknown.map(({ path }) => path).join("\n")}`;
      this.#append({ kind: "files", text }, unknown, "before");
    }
    this.#append(message, changes, "after");
  }

  #append(message: Message, changes: FileChange[], side: "before" | "after"): void {
    const files = changes.map((change) => ({ path: change.path, content: change[side] }));
    const entry = this.#reportingBranch(() => this.session.append(message, { files }));
    if (message.kind !== "checkpoint" && this.#context.at(-1)?.commit === entry.parents[0]) this.#context.push(entry);
    this.#onEntry(entry);
  }

  #reportingBranch<T>(write: () => T): T {
    const { branch: before, retreating: wasRetreating } = this.session;
    const result = write();
    const { branch } = this.session;
    if (branch !== before && !wasRetreating) {
      this.#ui.notice(`Another process is ahead on ${before}, so this goes on on the new branch ${branch}.`, "warning");
    }
    return result;
  }
}
