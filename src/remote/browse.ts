// What a remote holds, read without pulling any conversation.
import { CoppiceError, hasCode } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { decodeMessage } from "../store/format/decode.ts";
import { LONGEST_NAME, NAME_REF } from "../store/session.ts";
import type { Store } from "../store/store.ts";
import type { Family } from "./families.ts";
import { type Listing, remoteRef, STATE_REF } from "./layout.ts";
import { withStaging } from "./staging.ts";
import { readState, type SharedState } from "./state.ts";
import type { Transport } from "./transport.ts";

export interface RemoteSession extends SharedState {
  id: string;
  name: string;
  /** When it was last named. */
  time: number;
}

export class Browser {
  readonly #store: Store;
  readonly #transport: Transport;
  readonly #listing: Listing;
  readonly #known = new Map<string, RemoteSession>();

  constructor(store: Store, transport: Transport, listing: Listing) {
    this.#store = store;
    this.#transport = transport;
    this.#listing = listing;
  }

  /** Newest first, without subagents' sessions whose orchestrator is there. */
  async sessions(): Promise<RemoteSession[]> {
    const { sessions } = this.#listing;
    const all = await this.#describe([...sessions.keys()]);
    return all.filter(({ parent }) => !sessions.has(parent ?? "")).sort((a, b) => b.time - a.time);
  }

  /** By id, id prefix or name. */
  async find(reference: string): Promise<string> {
    if (this.#listing.sessions.has(reference)) return reference;
    const wanted = reference.trim().toLowerCase();
    const all = await this.#describe([...this.#listing.sessions.keys()]);
    const matches = all.filter(({ id, name }) => wanted && (id.startsWith(wanted) || name.toLowerCase() === wanted));
    const { label } = this.#transport.remote;
    if (!matches[0]) {
      const hint = `\`coppice pull ${label}\` lists what is there.`;
      throw new CoppiceError("not-found", `${label} has no session ${JSON.stringify(reference)}`, { hint });
    }
    if (matches.length === 1) return matches[0].id;
    const lines = matches.slice(0, 20).map(({ id, name }) => `\n  ${id}  ${name}`);
    throw new CoppiceError("ambiguous", `${label} has several such sessions:${lines.join("")}`, {
      hint: "Give one's id.",
    });
  }

  /** A subagent's session belongs to it only if each names the other. */
  async family(id: string): Promise<Family> {
    const family: Family = new Map([[id, undefined]]);
    for (let parents = await this.#describe([id]); parents.length > 0; ) {
      const claimed = await this.#describe(parents.flatMap(({ subtasks = [] }) => subtasks));
      parents = claimed.filter((child) => !family.has(child.id) && family.has(child.parent ?? ""));
      for (const child of parents) family.set(child.id, child.parent);
    }
    return family;
  }

  async #describe(ids: string[]): Promise<RemoteSession[]> {
    const { sessions } = this.#listing;
    const unknown = ids.filter((id) => sessions.has(id) && !this.#known.has(id));
    await withStaging(this.#store, async (staging) => {
      const refsOf = (id: string): string[] => [NAME_REF, STATE_REF].filter((ref) => sessions.get(id)?.has(ref));
      await this.#transport.fetch(
        staging,
        unknown.flatMap((id) => refsOf(id).map((ref) => remoteRef(id, ref))),
      );
      for (const id of unknown) {
        const named = sessions.get(id)?.get(NAME_REF);
        try {
          const { text = "", time = 0 } = named ? decodeMessage(staging.objects, named).message : {};
          const state = readState(staging.objects, sessions.get(id)?.get(STATE_REF));
          this.#known.set(id, { ...state, id, name: oneLine(text, LONGEST_NAME), time });
        } catch (error) {
          if (!hasCode(error, "damaged", "upgrade")) throw error;
          this.#known.set(id, { id, name: "", time: 0 });
        }
      }
    });
    return ids.flatMap((id) => this.#known.get(id) ?? []);
  }
}
