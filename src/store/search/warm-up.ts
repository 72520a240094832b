import type { Entry } from "../../core/message.ts";
import { Ledger } from "../ledger.ts";
import { Pace } from "../pace.ts";
import { Problems } from "../problems.ts";
import type { Session } from "../session.ts";
import type { Store } from "../store.ts";
import { Lookup } from "./lookup.ts";
import type { SearchOptions } from "./query.ts";

/** Fills the caches behind listing, search and stats while many sessions are written, without reading them back. */
export class WarmUp {
  readonly #store: Store;
  readonly #lookup: Lookup;
  readonly #ledger: Ledger;

  constructor(store: Store, signal?: AbortSignal) {
    this.#store = store;
    this.#lookup = new Lookup(store, new Pace(signal), new Problems());
    this.#ledger = new Ledger(store);
  }

  /** `written` has every message of a new session, parents first; the root may be missing. */
  async add(session: Session, written: Map<string, Entry>): Promise<void> {
    const tips = session.tips();
    this.#ledger.rows(session.id, session.head, tips.slice(1), () => written.values());
    const entry = (commit: string): Entry => written.get(commit) ?? session.history.entry(commit);
    this.#store.catalogue.stretches.line({ entry }, session.head);
    await this.#lookup.prepare(session.id, { entry }, tips);
  }

  /** Also indexes the sessions that were not added. */
  async finish(onProgress: SearchOptions["onProgress"]): Promise<void> {
    this.#ledger.save();
    this.#lookup.flush();
    await this.#lookup.cover(this.#store.catalogue.entries(), onProgress);
    this.#lookup.close(true);
  }
}
