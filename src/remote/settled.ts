import type { CatalogueEntry } from "../store/catalogue.ts";
import { bestEffort } from "../store/disk.ts";
import type { Store } from "../store/store.ts";
import type { Remote } from "./address.ts";
import type { Listing } from "./layout.ts";

/** A cache of the sessions that had nothing to exchange with a remote, so that a sync need not open them. */
export class Settled {
  readonly #store: Store;
  readonly #path: string;
  readonly #signatures: Map<string, string>;
  #changed = false;

  constructor(store: Store, remote: Remote) {
    this.#store = store;
    this.#path = `${store.cacheFolder}/remotes/${remote.key}.json`;
    try {
      this.#signatures = new Map(JSON.parse(String(store.disk.read(this.#path))));
    } catch {
      this.#signatures = new Map();
    }
  }

  has(entry: CatalogueEntry, listing: Listing): boolean {
    const signature = signatureOf(entry, listing);
    return signature !== undefined && this.#signatures.get(entry.id) === signature;
  }

  /** `entry` must have been read before the session was found to be settled. */
  add(entry: CatalogueEntry, listing: Listing): void {
    const signature = signatureOf(entry, listing);
    if (signature === undefined) return;
    this.#signatures.set(entry.id, signature);
    this.#changed = true;
  }

  save(): void {
    if (this.#changed)
      bestEffort(() => this.#store.disk.replaceCache(this.#path, JSON.stringify([...this.#signatures])));
  }
}

function signatureOf(entry: CatalogueEntry, { sessions }: Listing): string | undefined {
  const theirs = Array.from(sessions.get(entry.id) ?? [], ([ref, oid]) => `${ref} ${oid}`).sort();
  return entry.stamp.length > 0 ? `${entry.stamp} ${theirs.join(" ")}` : undefined;
}
