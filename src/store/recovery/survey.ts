import { decodeMessage } from "../format/decode.ts";
import { peel } from "../git/commit.ts";
import { damaged, type GitObject, type ObjectReader, objectId, unlessDamaged } from "../git/object.ts";
import type { Repository } from "../git/repository.ts";
import { FOLDER_MODE, readTree } from "../git/tree.ts";

/** A commit that can be read. */
export interface Found {
  commit: string;
  parents: string[];
  time: number;
  kind: string;
  /** Whether everything that it leads to can be read too. */
  intact: boolean;
  /** The lost commit at which reading back along first parents ends. */
  gap?: string;
  /** Prompts, replies and tool results up to here, since the root or the gap. */
  messages: number;
  /** The session that wrote it, where the history tells. */
  owner?: string;
  /** The session's name, if it is a commit that sets it. */
  name?: string;
}

/** The name and the snapshots are chains of commits too, but no session's first commit starts them. */
export function isConversation({ name, owner, gap }: Found): boolean {
  return name === undefined && (owner ?? gap) !== undefined;
}

/** Refuses an object that inflates well but is not what its id says. */
export function verifying(objects: ObjectReader): ObjectReader {
  return {
    read(oid: string): GitObject {
      const object = objects.read(oid);
      if (objectId(object) !== oid) throw damaged(`Object ${oid} has the content of another`);
      return object;
    },
  };
}

/** What is left of a damaged repository. It reads every object, and throws if one is in a newer format. */
export class Survey {
  readonly commits = new Map<string, Found>();
  readonly objects: ObjectReader;
  readonly #id: string;
  readonly #whole = new Map<string, boolean>();
  /** Commits that a ref or another commit names. The others each ended a branch, or came just before a gap. */
  readonly #named = new Set<string>();

  constructor(id: string, repository: Repository) {
    this.#id = id;
    this.objects = verifying(repository.objects);
    const read = new Map<string, Found>();
    for (const oid of repository.objects.list()) {
      const found = unlessDamaged(() => this.#read(oid));
      if (found) read.set(oid, found);
    }
    for (const start of read.values()) {
      for (const pending = [start]; pending.length > 0; ) {
        const found = pending.at(-1) as Found;
        const unplaced = found.parents.flatMap((parent) => (this.commits.has(parent) ? [] : (read.get(parent) ?? [])));
        if (unplaced.length > 0) pending.push(...unplaced);
        else this.#place(pending.pop() as Found);
      }
    }
    for (const oid of repository.refs.list().values())
      this.#named.add(unlessDamaged(() => peel(this.objects, oid)) ?? oid);
  }

  /** Whether no ref and no commit leads to it. */
  isLooseEnd({ commit }: Found): boolean {
    return !this.#named.has(commit);
  }

  /** Packs shared with a relative hold commits that are not this session's. */
  isOwn({ owner }: Found): boolean {
    return owner === undefined || owner === this.#id;
  }

  /**
   * The commit that most likely came before something lost, which was written by the time `latest`.
   * A lost commit's parent is lost with it, so this is inferred. Nothing that follows one of `gaps` can be it.
   */
  before(latest: number, gaps: ReadonlySet<string>, taken?: ReadonlySet<string>): Found | undefined {
    const rank = (found: Found): number[] =>
      [found.time <= latest, this.isOwn(found), this.isLooseEnd(found), found.time, found.intact, found.messages].map(
        Number,
      );
    let best: Found | undefined;
    for (const found of this.commits.values()) {
      if (!isConversation(found) || (found.gap && gaps.has(found.gap)) || taken?.has(found.commit)) continue;
      if (found.time > latest && !this.isLooseEnd(found)) continue;
      const toBeat = best ? rank(best) : [-1];
      const lead = rank(found).map((value, at) => value - (toBeat[at] ?? 0));
      if ((lead.find(Boolean) ?? 0) > 0) best = found;
    }
    return best;
  }

  /** The newest name that the session was given. */
  name(): string | undefined {
    const names = [...this.commits.values()].filter((found) => found.name !== undefined);
    return names.sort((a, b) => b.time - a.time)[0]?.name;
  }

  #read(commit: string): Found | undefined {
    if (this.objects.read(commit).type !== "commit") return undefined;
    const { parents, tree, message } = decodeMessage(this.objects, commit);
    const { kind, time } = message;
    return {
      commit,
      parents,
      time,
      kind,
      intact: this.#isWhole(tree, true),
      messages: kind === "user" || kind === "assistant" || kind === "tool" ? 1 : 0,
      owner: kind === "session" || kind === "origin" ? message.session : undefined,
      name: kind === "event" && message.event === "name" ? message.text : undefined,
    };
  }

  /** Completes what a commit inherits, once its readable parents are placed. */
  #place(found: Found): void {
    if (this.commits.has(found.commit)) return;
    const first = this.commits.get(found.parents[0] ?? "");
    found.intact &&= found.parents.every((parent) => this.commits.get(parent)?.intact);
    found.gap = first ? first.gap : found.parents[0];
    found.messages += first?.messages ?? 0;
    found.owner ??= first?.owner;
    for (const parent of found.parents) this.#named.add(parent);
    this.commits.set(found.commit, found);
  }

  #isWhole(oid: string, isTree: boolean): boolean {
    let whole = this.#whole.get(oid);
    whole ??=
      unlessDamaged(() =>
        isTree
          ? [...readTree(this.objects, oid).values()].every((entry) =>
              this.#isWhole(entry.oid, entry.mode === FOLDER_MODE),
            )
          : this.objects.read(oid).type === "blob",
      ) ?? false;
    this.#whole.set(oid, whole);
    return whole;
  }
}
