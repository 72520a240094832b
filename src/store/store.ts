import { CoppiceError } from "../core/errors.ts";
import type { Lineage } from "../core/message.ts";
import { oneLine, shortId } from "../core/text.ts";
import { Batch, type Clock } from "./batch.ts";
import { Catalogue, type CatalogueEntry } from "./catalogue.ts";
import { bestEffort, Disk } from "./disk.ts";
import type { FileSystem } from "./filesystem.ts";
import { FORMAT } from "./format/version.ts";
import type { ConfigValues } from "./git/config.ts";
import { BRANCHES } from "./git/refs.ts";
import { Repository } from "./git/repository.ts";
import { randomHex } from "./processes.ts";
import { withRemains } from "./recovery/listing.ts";
import { NAME_REF, nameMessage, type Position, Session } from "./session.ts";
import { Turns } from "./turns.ts";

const MAIN = "main";
const SESSION_ID = /^\w[\w.-]{0,99}$/;

export interface StoreOptions {
  fs: FileSystem;
  root: string;
  /** Milliseconds since the epoch; `Date.now` by default. */
  now?: Clock;
}

/** Where a session belongs on this machine. */
export interface Placement {
  /** A real path: the store compares workspaces as strings. */
  workspace: string;
  /** What identifies the workspace's project wherever it is moved. */
  marks?: string[];
  /** Keeps it from being the workspace's latest. True by default for a subtask or a replay. */
  background?: boolean;
}

export interface NewSession extends Placement {
  name: string;
  id?: string;
  project?: string;
  lineage?: Lineage;
  time?: number;
  source?: string;
}

/** Adds a new session's first commits after `root`, and returns its branches. The first is the active one. */
export type Build = (batch: Batch, root: string) => Map<string, string>;

export interface SessionSummary {
  id: string;
  name: string;
  path: string;
  workspace: string;
  branch: string;
  head: string;
  /** ISO 8601. */
  updatedAt: string;
  messages: number;
  /** `busy` while a turn is under way. */
  status: "idle" | "busy" | "damaged" | "upgrade";
  tokens?: number;
  cost?: number;
  preview: string;
  lineage?: Lineage;
  problem?: string;
}

/** All sessions under one root. It reads no environment and prints nothing. */
export class Store {
  readonly root: string;
  readonly disk: Disk;
  readonly now: Clock;
  readonly catalogue: Catalogue;
  readonly turns: Turns;
  /** On the same file system as the sessions, for what is then renamed into place. */
  readonly scratchFolder: string;
  readonly cacheFolder: string;

  constructor({ fs, root, now = Date.now }: StoreOptions) {
    this.root = root;
    this.disk = new Disk(fs);
    this.now = now;
    this.scratchFolder = `${root}/tmp`;
    this.cacheFolder = `${root}/cache`;
    this.turns = new Turns(this.disk, `${root}/run`);
    this.catalogue = new Catalogue(this.disk, {
      folder: `${root}/sessions`,
      file: `${this.cacheFolder}/catalogue.json`,
      open: (id, path) => this.#session(id, new Repository(this.disk, path)),
    });
  }

  /** Where the repository is or would be. One that was copied in may lack the `.git`. */
  pathOf(id: string): string {
    if (/^\.|^$|[/\\\0]/.test(id)) throw new CoppiceError("usage", `${JSON.stringify(id)} is not a session id`);
    const plain = `${this.root}/sessions/${id}`;
    return !id.endsWith(".git") && this.disk.stat(plain) ? plain : `${plain}.git`;
  }

  newId(): string {
    return randomHex(12);
  }

  has(id: string): boolean {
    return SESSION_ID.test(id) && this.disk.stat(this.pathOf(id)) !== undefined;
  }

  /** By its whole id; at HEAD, unless damage calls for another position. */
  open(id: string, position?: Position): Session {
    return this.#session(id, this.repository(id), position);
  }

  /** Also of a session that cannot be opened. */
  repository(id: string): Repository {
    const path = this.pathOf(id);
    if (!this.disk.stat(path)) throw noSuchSession(id);
    return new Repository(this.disk, path);
  }

  /** The id of the session with this id, name or id prefix, in any workspace. */
  find(reference: string): string {
    if (this.has(reference)) return reference;
    const wanted = reference.trim().toLowerCase();
    const entries = this.#entries({}, true);
    const exact = entries.filter((entry) => entry.name === reference);
    const matches =
      exact.length > 0
        ? exact
        : entries.filter(({ id, name }) => wanted && (id.startsWith(wanted) || name.toLowerCase() === wanted));
    const [match] = matches;
    if (!match) throw noSuchSession(reference);
    if (matches.length === 1) return match.id;
    const lines = matches.slice(0, 20).map(({ id, name, workspace }) => `\n  ${id}  ${name}  ${workspace}`);
    const message = `${JSON.stringify(reference)} matches ${matches.length} sessions:${lines.join("")}`;
    throw new CoppiceError("ambiguous", message, { hint: "Give one's id." });
  }

  /** Newest first. A session that cannot be read is listed with its problem. */
  list(workspace?: string): SessionSummary[] {
    const busy = this.turns.busySessions();
    return this.#entries({ workspace, totals: true }).map((entry) => summarise(entry, busy.has(entry.id)));
  }

  /** The session that a workspace continues by default. */
  latest(workspace: string): CatalogueEntry | undefined {
    return this.#entries({ workspace }).find((entry) => !entry.background);
  }

  create(options: NewSession, build: Build = (_, root) => new Map([[MAIN, root]])): Session {
    const { id = this.newId(), name, project, lineage, time, source } = options;
    const batch = new Batch(this.now);
    const root = batch.add([], { kind: "session", text: `Session ${id}`, session: id, project, lineage, time, source });
    const branches = build(batch, root);
    const refs = new Map(Array.from(branches, ([branch, commit]) => [BRANCHES + branch, commit]));
    const [active = MAIN] = branches.keys();
    const background = options.background ?? (lineage?.relation === "subtask" || lineage?.relation === "replay");
    refs.set(NAME_REF, batch.add([], nameMessage(name, time)));
    return this.install(id, { ...options, background }, { batch, refs, active });
  }

  /** A new session that has `parent`'s conversation up to `commit`, under the same commit ids. */
  fork(parent: Session, commit: string, options: { name?: string; background?: boolean } = {}): Session {
    const fork = this.#derive(parent, { relation: "fork", session: parent.id, commit }, new Map(), MAIN, options);
    // The fork is whole without this mark, and its origin commit says the same.
    bestEffort(() => parent.moveBranch(`fork/${fork.id}`, undefined, commit));
    return fork;
  }

  /** A new session with all of `parent`'s branches and tags. */
  clone(parent: Session, options: { name?: string } = {}): Session {
    const refs = [...parent.repository.refs.listWhole()].filter(([name]) => /^(heads|tags)\//.test(name));
    const lineage: Lineage = { relation: "clone", session: parent.id, commit: parent.head };
    return this.#derive(
      parent,
      lineage,
      new Map(refs.map(([name, oid]) => [`refs/${name}`, oid])),
      parent.branch,
      options,
    );
  }

  /** Makes a repository appear whole, from a batch and the objects of `sharing`. */
  install(
    id: string,
    placement: Placement,
    content: { batch: Batch; refs: Map<string, string>; active: string; sharing?: Repository; config?: ConfigValues },
  ): Session {
    if (!SESSION_ID.test(id)) throw new CoppiceError("usage", `${JSON.stringify(id)} is not a session id`);
    this.clearLeftovers();
    const repository = Repository.create(this.disk, this.pathOf(id), this.scratchFolder, {
      sharing: content.sharing,
      objects: content.batch.objects,
      refs: content.refs,
      head: BRANCHES + content.active,
      config: { "coppice.format": String(FORMAT), ...placementConfig(placement), ...content.config },
    });
    return this.#session(id, repository);
  }

  /** Gives a session to another workspace. */
  place(id: string, placement: Placement): void {
    new Repository(this.disk, this.pathOf(id)).config.update(placementConfig(placement));
  }

  /** Removes the drafts and temporary files of processes that died, outside the repositories. */
  clearLeftovers(): void {
    bestEffort(() => {
      const inner = this.disk.list(this.root).filter((name) => !/^(sessions|trash|deleted)$|\./.test(name));
      for (const name of inner) bestEffort(() => this.disk.sweep(`${this.root}/${name}`));
    });
  }

  #derive(
    parent: Session,
    lineage: Lineage,
    refs: Map<string, string>,
    active: string,
    options: { name?: string; background?: boolean },
  ): Session {
    parent.checkWritable();
    const id = this.newId();
    const from = lineage.commit ?? parent.head;
    const batch = parent.batch();
    const text = `${lineage.relation === "fork" ? "Forked" : "Cloned"} from ${parent.id} at ${shortId(from)}`;
    refs.set(BRANCHES + active, batch.add([from], { kind: "origin", text, session: id, lineage }));
    refs.set(
      NAME_REF,
      batch.add([], nameMessage(options.name ?? `${oneLine(parent.name(), 60)} (${lineage.relation})`)),
    );
    const marks = parent.repository.config.read()["coppice.marks"]?.split("\n");
    const placement = { workspace: parent.workspace, marks, background: options.background };
    return this.install(id, placement, { batch, refs, active, sharing: parent.repository });
  }

  #session(id: string, repository: Repository, position?: Position): Session {
    return new Session(id, repository, this.turns, this.now, { position, tidyStore: () => this.clearLeftovers() });
  }

  #entries({ workspace, totals = false }: { workspace?: string; totals?: boolean }, named = false): CatalogueEntry[] {
    return this.catalogue
      .entries({ workspace, totals })
      .map((entry) => (entry.problem ? withRemains(this.disk, entry, totals, named) : entry))
      .sort((a, b) => b.updatedAt - a.updatedAt);
  }
}

function placementConfig({ workspace, marks, background }: Placement): ConfigValues {
  return {
    "coppice.workspace": workspace,
    "coppice.marks": marks?.join("\n") || undefined,
    "coppice.background": background ? "true" : undefined,
  };
}

function summarise(entry: CatalogueEntry, busy: boolean): SessionSummary {
  const { id, name, path, workspace, branch, head, totals, problem } = entry;
  const status = problem ? (problem.code === "upgrade" ? "upgrade" : "damaged") : busy ? "busy" : "idle";
  return {
    id,
    name,
    path,
    workspace,
    branch,
    head,
    updatedAt: new Date(entry.updatedAt).toISOString(),
    messages: totals?.messages ?? 0,
    status,
    tokens: totals?.tokens,
    cost: totals?.cost,
    preview: totals?.preview ?? "",
    lineage: totals?.lineage,
    problem: problem?.message,
  };
}

function noSuchSession(reference: string): CoppiceError {
  return new CoppiceError("not-found", `There is no session ${JSON.stringify(reference)}`, {
    hint: "`coppice sessions --all` lists them.",
  });
}
