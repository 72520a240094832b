import type { ObjectWriter } from "../store/git/object.ts";
import { Rewriter } from "../store/rewrite.ts";
import type { CopyRecord } from "./ledger.ts";
import { Mask } from "./secrets/mask.ts";
import { piecesOf } from "./secrets/pieces.ts";
import type { Scanner } from "./secrets/scanner.ts";
import type { CopyMode } from "./state.ts";
import { withoutFiles } from "./without-files.ts";

/** Translates between a session's history and the copy of it that a remote has. */
export class Copy {
  readonly mode: CopyMode;
  readonly #scanner: () => Promise<Scanner>;
  /** By published commit. Only what the remote is known to have. */
  readonly #local: Map<string, string>;
  readonly #sources: Set<string>;

  constructor(mode: CopyMode, record: CopyRecord | undefined, scanner: () => Promise<Scanner>) {
    this.mode = mode;
    this.#scanner = scanner;
    this.#local = new Map(record?.pairs);
    this.#sources = new Set(record?.sources);
  }

  localOf(published: string): string | undefined {
    return this.#local.get(published);
  }

  record(): CopyRecord {
    return { ...this.mode, pairs: [...this.#local], sources: [...this.#sources] };
  }

  /** Writes the copy of all that is not published yet. Returns each commit's counterpart, published or not. */
  async draft(objects: ObjectWriter, tips: string[]): Promise<Map<string, string>> {
    const published = inverse(this.#local);
    const pending = new Rewriter(objects, {}, published).pending(tips);
    if (pending.length === 0) return published;
    const { redact, noFiles } = this.mode;
    const findings = redact
      ? await (await this.#scanner()).scan(piecesOf(objects, [...this.#sources, ...pending]))
      : [];
    for (const { commit } of findings) if (commit) this.#sources.add(commit);
    const masking = new Mask(findings.map(({ value }) => value)).revision();
    const rewriter = new Rewriter(
      objects,
      { ...masking, ...(noFiles && { message: withoutFiles, dropsFiles: true }) },
      published,
    );
    for (const tip of tips) rewriter.rewrite(tip);
    return published;
  }

  /** The remote has this draft now. */
  published(draft: Map<string, string>): void {
    for (const [local, published] of draft) if (!this.#local.has(published)) this.#local.set(published, local);
  }

  /** The remote's commits that have no counterpart here yet, parents first. */
  unknown(objects: ObjectWriter, theirs: string[]): string[] {
    return new Rewriter(objects, {}, this.#local).pending(theirs);
  }

  /** Gives each a counterpart: the commit that it is a copy of, or else the same change on top of our history. */
  async adopt(objects: ObjectWriter, drafts: ObjectWriter, unknown: string[], ours: string[]): Promise<void> {
    if (unknown.length === 0) return;
    const originals = inverse(await this.draft(drafts, ours));
    const rewriter = new Rewriter(objects, {}, this.#local);
    for (const commit of unknown) this.#local.set(commit, originals.get(commit) ?? rewriter.rewrite(commit));
  }
}

export function inverse(map: Map<string, string>): Map<string, string> {
  return new Map(Array.from(map, ([key, value]) => [value, key]));
}
