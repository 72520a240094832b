import { dirname } from "node:path";
import { CoppiceError, hasCode } from "../../core/errors.ts";
import { bestEffort, type Disk } from "../disk.ts";
import { type ConfigValues, editConfig, RepositoryConfig } from "./config.ts";
import { breakIfStale, isStale } from "./lock.ts";
import type { ObjectBatch } from "./object-batch.ts";
import { Objects } from "./objects.ts";
import { settlePacks } from "./pack-files.ts";
import { packLoose, sharePacks } from "./packing.ts";
import { encodePackedRefs, Refs } from "./refs.ts";

/** Fewer are not worth the syncs of a pack. */
const PACK_FROM = 16;

export const BARE: ConfigValues = { "core.repositoryformatversion": "0", "core.bare": "true" };

export interface RepositoryPlan {
  /** A repository whose objects the new one starts with. */
  sharing?: Repository;
  objects: ObjectBatch;
  refs: Map<string, string>;
  head: string;
  config: ConfigValues;
}

/** A bare repository. */
export class Repository {
  readonly disk: Disk;
  readonly path: string;
  readonly objects: Objects;
  readonly refs: Refs;
  readonly config: RepositoryConfig;

  constructor(disk: Disk, path: string) {
    this.disk = disk;
    this.path = path;
    this.objects = new Objects(disk, `${path}/objects`);
    this.refs = new Refs(disk, path);
    this.config = new RepositoryConfig(disk, `${path}/config`);
  }

  /** It is built in `scratchFolder` and appears whole, by one rename. */
  static create(disk: Disk, path: string, scratchFolder: string, plan: RepositoryPlan): Repository {
    const taken = (): CoppiceError => new CoppiceError("conflict", `${path} already exists`);
    if (disk.stat(path)) throw taken();
    disk.withTemporary(scratchFolder, (draft) => {
      disk.create(`${draft}/config`, editConfig("", { ...BARE, ...plan.config }));
      const objects = new Objects(disk, `${draft}/objects`);
      if (plan.sharing) sharePacks(plan.sharing.objects, objects);
      plan.objects.writePacked(objects);
      disk.create(`${draft}/packed-refs`, encodePackedRefs(plan.refs));
      disk.create(`${draft}/HEAD`, `ref: ${plan.head}\n`);
      // Making the last folder syncs the draft, and with it the names above.
      disk.makeFolder(`${draft}/refs`);
      if (!disk.stat(`${draft}/config`)) {
        throw new CoppiceError("conflict", `Another process cleared ${draft} away`, { hint: "Try again." });
      }
      try {
        disk.move(draft, path);
      } catch (error) {
        throw hasCode(error, "ENOTEMPTY", "EEXIST") ? taken() : error;
      }
    });
    return new Repository(disk, path);
  }

  /** Makes the names that lead to the refs durable: whoever made them may have been killed before syncing them. */
  syncPath(): void {
    const root = dirname(dirname(this.path));
    for (const folder of [`${this.path}/refs`, this.path, dirname(this.path), root]) this.disk.syncFolder(folder);
    // Above the store, a folder need not be ours to open.
    bestEffort(() => this.disk.syncFolder(dirname(root)));
  }

  /** Packs if that is due, and clears what dead processes left. Safe beside any other process. */
  tidy(): void {
    this.clearLeftovers();
    if (this.objects.loose.estimateCount() >= PACK_FROM) packLoose(this.objects);
  }

  clearLeftovers(): void {
    const { disk, objects } = this;
    for (const folder of this.#folders()) disk.sweep(folder);
    settlePacks(disk, objects.packFolder);
    for (const lock of this.#locks()) breakIfStale(disk, lock);
  }

  leftovers(): string[] {
    const { disk, objects } = this;
    const temporaries = [...this.#folders(), objects.packFolder].flatMap((folder) => disk.abandoned(folder));
    return [...temporaries, ...this.#locks().filter((lock) => isStale(disk.stat(lock)))];
  }

  /** With those that other parts of Coppice keep here. */
  #folders(): string[] {
    const inner = this.disk.list(this.path).filter((name) => /^(?!config$|refs$)[a-z]+$/.test(name));
    return [this.path, ...inner.map((name) => `${this.path}/${name}`)];
  }

  #locks(): string[] {
    const names = [...this.disk.list(this.path), ...this.refs.layout().files];
    return names.filter((name) => name.endsWith(".lock")).map((name) => `${this.path}/${name}`);
  }
}
