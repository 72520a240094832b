import { setImmediate } from "node:timers/promises";
import { CoppiceError, hasCode } from "../core/errors.ts";
import { BRANCHES } from "../store/git/refs.ts";
import type { Session } from "../store/session.ts";
import type { Family } from "./families.ts";
import { Incoming, NOTHING_RECEIVED, type Received } from "./incoming.ts";
import { type Listing, remoteRef, STATE_REF } from "./layout.ts";
import { checkLimit } from "./limits.ts";
import { Link, type Surroundings } from "./link.ts";
import { avoidVacant } from "./move-refs.ts";
import { Outgoing } from "./outgoing.ts";
import { type Staging, withStaging } from "./staging.ts";
import { type CopyMode, joinModes, sameState } from "./state.ts";
import { type Changes, DeletionRefused, type Transport } from "./transport.ts";

/** Families that share one fetch and one push. */
const AT_ONCE = 50;
const ATTEMPTS = 4;
const REMEDY =
  "Add --redact to publish a copy with secrets masked, run `coppice redact` to remove them here, or `coppice allow FINGERPRINT` for a false alarm.";

export interface Outcome extends Received {
  id: string;
  /** Empty for a session whose secrets are masked, since it may hold one. */
  name: string;
  /** Whether the remote changed. */
  pushed: boolean;
  pushedCommits: number;
  /** What the remote's copy leaves out. */
  copy?: CopyMode;
  /** Why this session and its family were left as they were. */
  error?: CoppiceError;
}

export interface TransferOptions extends Surroundings {
  transport: Transport;
  signal: AbortSignal;
  progress(text: string): void;
  warn(text: string): void;
  onReceived(id: string, received: Received): void;
  mode?: CopyMode;
  /** Called before each push, once what would leave has been scanned. Without it, nothing is sent. */
  beforeSending?(): Promise<void>;
}

/** Brings sessions and a remote up to date with each other. */
export class Transfer {
  listing: Listing;
  readonly #options: TransferOptions;
  readonly #outcomes = new Map<string, Outcome>();
  #deletes = true;

  constructor(options: TransferOptions, listing: Listing) {
    this.#options = options;
    this.listing = listing;
  }

  /** A family that fails costs only itself; a remote that fails ends the transfer. */
  async exchange(families: Family[]): Promise<Outcome[]> {
    for (let at = 0; at < families.length; at += AT_ONCE) {
      if (families.length > AT_ONCE) this.#options.progress(`Session ${at + 1} of ${families.length}`);
      await this.#persist(families.slice(at, at + AT_ONCE));
    }
    return [...this.#outcomes.values()];
  }

  /** Writes a family to a bundle file. */
  async bundle(family: Family, path: string): Promise<void> {
    const { store, transport } = this.#options;
    await withStaging(store, async (staging) => {
      const links = this.#links(family, staging);
      const changes = noChanges();
      for (const outgoing of await this.#prepare(family, links, staging)) outgoing.addTo(changes);
      const [{ id, session }] = links as [Link];
      await transport.bundle(staging, changes.updates, remoteRef(id, BRANCHES + session?.branch), path);
    });
  }

  async #persist(families: Family[]): Promise<void> {
    const { store, transport } = this.#options;
    for (let attempt = 1; ; attempt++) {
      try {
        return await withStaging(store, (staging) => this.#attempt(families, staging));
      } catch (error) {
        if (hasCode(error, "damaged", "limit")) {
          // Git does not say whose objects it refused.
          if (families.length > 1) for (const family of families) await this.#persist([family]);
          else for (const family of families) this.#fail(family, error);
          return;
        }
        if (error instanceof DeletionRefused && this.#deletes) this.#deletes = false;
        else if (!hasCode(error, "conflict") || attempt >= ATTEMPTS) throw error;
        this.listing = await transport.list();
      }
    }
  }

  async #attempt(families: Family[], staging: Staging): Promise<void> {
    const { transport, signal, beforeSending } = this.#options;
    const opened = await this.#each(
      families.map((family) => [family, undefined]),
      async (family) => {
        const links = this.#links(family, staging);
        // Before fetching, which takes git minutes for that many.
        for (const link of links) checkLimit("refs", link.theirs().size);
        return links;
      },
    );
    const all = opened.flatMap(([, links]) => links);
    staging.setRefs(new Map(all.flatMap((link) => link.shared()).map((oid) => [`refs/shared/${oid}`, oid])));
    await transport.fetch(
      staging,
      all.flatMap((link) => link.wanted().map((ref) => remoteRef(link.id, ref))),
    );

    const received = await this.#each(opened, async (_, links) => {
      const examined = new Map<Link, Incoming>();
      for (const link of links) if (link.listed.size > 0) examined.set(link, await Incoming.examine(link, staging));
      // Lets a signal in. From here to the last ref nothing waits, so a family is stored whole or not at all.
      await setImmediate();
      signal.throwIfAborted();
      for (const [link, incoming] of [...examined].reverse()) {
        this.#received(link, incoming.apply(this.#deletes ? this.listing : undefined));
      }
      return links;
    });
    if (!beforeSending) return;

    const prepared = await this.#each(received, (family, links) => this.#prepare(family, links, staging));
    const outgoing = prepared.flatMap(([, members]) => members);
    const sending = new Set(outgoing.filter((member) => !member.isEmpty));
    if (sending.size > 0) await beforeSending();
    if ([...sending].filter(({ link }) => this.#avoidVacant(link)).length > 0) return this.#attempt(families, staging);
    const states = outgoing.filter(({ link, changesState }) => changesState && link.listed.has(STATE_REF));
    const missing = states.filter(({ link }) => !staging.objects.has(link.listed.get(STATE_REF) ?? ""));
    await transport.fetch(
      staging,
      missing.map(({ link }) => remoteRef(link.id, STATE_REF)),
    );
    const changes = noChanges();
    for (const member of outgoing) member.addTo(changes);
    if (sending.size > 0) await transport.push(staging, changes);
    for (const member of outgoing) {
      member.delivered(this.listing);
      Object.assign(this.#note(member.link), { pushed: sending.has(member), pushedCommits: member.commits.length });
    }
  }

  #received(link: Link, received: Received): void {
    this.#note(link, received);
    this.#options.onReceived(link.id, received);
  }

  /** Returns whether a branch was renamed. */
  #avoidVacant(link: Link): boolean {
    const renamed = Array.from(avoidVacant(link, this.listing), ([from, to]) => ({ from, to, diverged: false }));
    if (renamed.length > 0) this.#received(link, { ...NOTHING_RECEIVED, changed: true, renamed });
    return renamed.length > 0;
  }

  #links(family: Family, staging: Staging): Link[] {
    const { transport, mode } = this.#options;
    const links = [...family.keys()].map((id) => new Link(this.#options, transport.remote, this.listing, id, mode));
    staging.borrow(links.flatMap(({ session }) => session?.repository ?? []));
    return links.filter((link) => link.session || link.listed.size > 0);
  }

  async #prepare(family: Family, links: Link[], staging: Staging): Promise<Outgoing[]> {
    const members: Outgoing[] = [];
    for (const link of links) {
      // A subagent's session is sent as its orchestrator's is.
      const parent = family.get(link.id);
      if (link.listed.size === 0) link.leaveOut(links.find(({ id }) => id === parent)?.copy?.mode);
      else if (!sameState({ copy: joinModes(this.#options.mode, link.state.copy) }, { copy: link.state.copy })) {
        this.#options.warn(`Session ${link.id}: what was pushed before stays as it is there; \`unshare\` removes it.`);
      }
      const subtasks = [...family.keys()].filter((id) => family.get(id) === link.id);
      members.push(await Outgoing.prepare(link, link.session as Session, staging, { parent, subtasks }));
    }
    const sending = members.filter((member) => !member.isEmpty);
    if (sending.length === 0) return members;
    const pieces = function* (): ReturnType<Outgoing["pieces"]> {
      for (const member of sending) yield* member.pieces();
    };
    this.#options.progress("Looking for secrets");
    await (await this.#options.scanner()).check(pieces(), REMEDY);
    return members;
  }

  /** Goes on with the families for which `step` succeeds. */
  async #each<A, B>(items: [Family, A][], step: (family: Family, item: A) => Promise<B>): Promise<[Family, B][]> {
    const results: [Family, B][] = [];
    for (const [family, item] of items) {
      try {
        results.push([family, await step(family, item)]);
      } catch (error) {
        if (!hasCode(error, "secret", "damaged", "limit", "upgrade")) throw error;
        this.#fail(family, error);
      }
    }
    return results;
  }

  #fail(family: Family, error: unknown): void {
    const [id = ""] = family.keys();
    if (!(error instanceof CoppiceError)) throw error;
    this.#outcomes.set(id, { ...blank(id), ...this.#outcomes.get(id), error });
  }

  /** Adds to what an earlier attempt received. */
  #note({ id, session, copy }: Link, received: Received = NOTHING_RECEIVED): Outcome {
    const before = this.#outcomes.get(id) ?? blank(id);
    const outcome: Outcome = {
      ...before,
      name: copy?.mode.redact ? "" : (session?.name() ?? ""),
      copy: copy?.mode,
      created: before.created || received.created,
      changed: before.changed || received.changed,
      commits: before.commits + received.commits,
      newBranches: [...before.newBranches, ...received.newBranches],
      renamed: [...before.renamed, ...received.renamed],
      switchedTo: received.switchedTo ?? before.switchedTo,
    };
    this.#outcomes.set(id, outcome);
    return outcome;
  }
}

function blank(id: string): Outcome {
  return { id, name: "", ...NOTHING_RECEIVED, pushed: false, pushedCommits: 0 };
}

export function noChanges(): Changes {
  return { updates: new Map(), deletions: [], expected: new Map() };
}
