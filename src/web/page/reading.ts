import { tipsOf, type ViewMessage, type ViewNode } from "../../app/view/data.ts";
import { TRANSCRIPT_PAGE } from "../../app/view/paging.ts";
import { describeError } from "../../core/errors.ts";
import type { LiveOverview } from "../view-routes.ts";
import { Observable } from "./observable.ts";
import type { Source } from "./source.ts";

/** As much of one session as has been looked at. Its fields are replaced, never changed in place. */
export class Reading extends Observable {
  readonly source: Source;
  overview: LiveOverview | undefined;
  /** The transcript, oldest first, in the blocks in which it is drawn or left out. */
  blocks: ViewMessage[][] = [];
  /** Counts the times that the transcript was replaced, not added to. */
  visit = 0;
  nodes: ReadonlyMap<string, ViewNode> = new Map();
  problem: string | undefined;
  #at: string | undefined;
  #readsOnTo = "";
  #hasJumped = false;
  #queue: Promise<void> = Promise.resolve();
  #refreshing: Promise<void> | undefined;

  constructor(source: Source) {
    super();
    this.source = source;
  }

  /** The last message shown. */
  get tip(): ViewMessage | undefined {
    return this.blocks.at(-1)?.at(-1);
  }

  /** Reads up to this commit, or with `undefined` follows the active branch. */
  show(at: string | undefined): void {
    this.#hasJumped = at !== this.#at && at !== this.#readsOnTo;
    this.#readsOnTo = "";
    this.#at = at;
    void this.refresh();
  }

  /** Where reading on from an earlier commit leads. Showing that next keeps the reader's place. */
  async next(): Promise<string | undefined> {
    if (!this.tip) return undefined;
    this.#readsOnTo = await this.source.later(this.tip.commit);
    return this.#readsOnTo;
  }

  /** However often it is called, at most one refresh waits. */
  refresh(): Promise<void> {
    this.#refreshing ??= this.#inOrder(async () => {
      this.#refreshing = undefined;
      const at = this.#at;
      const overview = await this.source.overview();
      const [added, nodes] = await Promise.all([this.#newMessages(at ?? overview.head), this.#newNodes(overview, at)]);
      // All at once, so that a streamed reply and its commit are never both shown.
      if (JSON.stringify(overview) !== JSON.stringify(this.overview)) this.overview = overview;
      this.nodes = nodes;
      this.#append(added);
      if (at === this.#at) this.#hasJumped = false;
    });
    return this.#refreshing;
  }

  loadEarlier(): Promise<void> {
    return this.#inOrder(async () => {
      const from = this.blocks[0]?.[0]?.parents[0];
      if (from) this.blocks = [await this.source.transcript(from), ...this.blocks];
    });
  }

  /** Branches that ended long ago join in as the graph reaches their time. */
  loadGraph(from: string): Promise<void> {
    return this.#inOrder(async () => {
      if (this.nodes.has(from) || !this.overview) return;
      const unseen = tipsOf(this.overview).filter((tip) => !this.nodes.has(tip));
      this.nodes = await this.#withNodes(await this.#withNodes(this.nodes, [from, ...unseen]), [from]);
    });
  }

  async #newMessages(tip: string): Promise<ViewMessage[]> {
    return tip === this.tip?.commit ? [] : this.source.transcript(tip, this.tip?.commit);
  }

  async #newNodes(overview: LiveOverview, at: string | undefined): Promise<ReadonlyMap<string, ViewNode>> {
    const before = new Set(this.overview && tipsOf(this.overview));
    const moved = tipsOf(overview).filter((tip) => !before.has(tip));
    return this.#withNodes(await this.#withNodes(this.nodes, moved), [at ?? overview.head]);
  }

  async #withNodes(nodes: ReadonlyMap<string, ViewNode>, from: string[]): Promise<ReadonlyMap<string, ViewNode>> {
    const missing = from.filter((commit) => !nodes.has(commit));
    if (missing.length === 0) return nodes;
    const page = await this.source.graph(missing);
    return new Map([...nodes, ...page.map((node): [string, ViewNode] => [node.commit, node])]);
  }

  #append(added: ViewMessage[]): void {
    if (added.length === 0) return;
    const last = this.blocks.at(-1);
    const goesOn = last && added[0]?.parents[0] === this.tip?.commit;
    if (!goesOn || this.#hasJumped) this.visit++;
    if (!goesOn) this.blocks = [added];
    else if (last.length >= TRANSCRIPT_PAGE) this.blocks = [...this.blocks, added];
    else this.blocks = this.blocks.with(-1, [...last, ...added]);
  }

  #inOrder(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      const state = (): unknown[] => [this.overview, this.blocks, this.nodes, this.problem];
      const before = state();
      this.problem = await work().then(() => undefined, describeError);
      if (state().some((value, at) => value !== before[at])) this.changed();
    });
    return this.#queue;
  }
}
