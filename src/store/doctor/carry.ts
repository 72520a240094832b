import type { FileState } from "../../core/files.ts";
import type { Entry, Message } from "../../core/message.ts";
import { shortId } from "../../core/text.ts";
import { Batch, type Clock } from "../batch.ts";
import { unlessDamaged } from "../git/object.ts";
import { History } from "../history.ts";
import type { Found, Survey } from "../recovery/survey.ts";

/** Writes the messages that follow a loss anew, on top of what is intact, with a note where something is missing. */
export class Carrier {
  readonly batch: Batch;
  /** How many commits were written anew. */
  carried = 0;
  /** How many places lack messages for good. */
  gaps = 0;
  /** The commits that lines were carried through or onto. */
  readonly visited = new Set<string>();
  readonly #id: string;
  readonly #survey: Survey;
  readonly #history: History;
  readonly #replacements = new Map<string, string>();
  #root: string | undefined;

  constructor(id: string, survey: Survey, now: Clock) {
    this.#id = id;
    this.#survey = survey;
    this.batch = new Batch(now, survey.objects);
    this.#history = new History(this.batch.objects);
  }

  /** An intact commit that stands for `tip`, which was written by the time `latest`. Only a conversation has a past to look for. */
  carry(tip: string, latest: number, isConversation = true): string {
    const line: string[] = [];
    const gaps = new Set<string>();
    let next: string | undefined = tip;
    for (let time = latest; next && !this.#standIn(next); ) {
      line.push(next);
      const found: Found | undefined = this.#survey.commits.get(next);
      time = found?.time ?? time;
      if (found) next = found.parents[0];
      else next = isConversation ? this.#survey.before(time, gaps.add(next))?.commit : undefined;
    }
    for (const commit of [...line, next ?? tip]) this.visited.add(commit);
    let parent = next && this.#standIn(next);
    for (const commit of line.reverse()) {
      parent = this.#survey.commits.has(commit)
        ? this.#copy(this.#history.entry(commit), parent)
        : this.#note(commit, parent);
      this.#replacements.set(commit, parent);
    }
    return parent as string;
  }

  /** For a session of which nothing is left. */
  newRoot(): string {
    this.#root ??= this.batch.add([], { kind: "session", text: `Session ${this.#id}`, session: this.#id });
    return this.#root;
  }

  #standIn(commit: string): string | undefined {
    return this.#survey.commits.get(commit)?.intact ? commit : this.#replacements.get(commit);
  }

  #note(lost: string, parent: string | undefined): string {
    this.gaps++;
    const text = `Commit ${shortId(lost)} was lost to damage here, and perhaps some before it.`;
    const time = parent ? this.#history.entry(parent).message.time : undefined;
    return this.batch.add([parent ?? this.newRoot()], { kind: "event", event: "note", text, time });
  }

  #copy(entry: Entry, parent: string | undefined): string {
    this.carried++;
    const message = readablePart(entry.message);
    if (message.kind === "checkpoint" && message.keep) {
      // What was kept may itself be lost; then all that is older stays in the context.
      message.keep = this.#standIn(message.keep) ?? message.keep;
    }
    const merged = entry.parents.slice(1).map((other) => this.carry(other, message.time ?? Infinity));
    return this.batch.add(parent ? [parent, ...merged] : [], message, this.#files(parent, entry.commit));
  }

  /** A file whose content is lost keeps its earlier content: left out, it would count as deleted. */
  #files(parent: string | undefined, commit: string): FileState[] {
    return (unlessDamaged(() => this.#history.changes(parent, commit)) ?? []).flatMap(
      ({ path, after }) =>
        unlessDamaged(() => ({ path, content: after && { mode: after.mode, data: after.data } })) ?? [],
    );
  }
}

function readablePart(message: Message): Message {
  const { attachments = [] } = message;
  const kept = attachments.filter((attachment) => unlessDamaged(() => attachment.data));
  const notes = attachments.filter((one) => !kept.includes(one)).map(({ name }) => `\n[${name} was lost to damage]`);
  const text = unlessDamaged(() => message.text) ?? "[This long text was lost to damage]";
  const fields = Object.keys(message).filter((key) => key !== "text");
  const rest = Object.fromEntries(fields.map((key) => [key, message[key as keyof Message]]));
  return { ...rest, text: text + notes.join(""), attachments: kept.length > 0 ? kept : undefined } as Message;
}
