import type { Disk } from "../store/disk.ts";
import type { GitObject, ObjectReader } from "../store/git/object.ts";
import { Objects } from "../store/git/objects.ts";
import { encodePackedRefs } from "../store/git/refs.ts";
import type { Repository } from "../store/git/repository.ts";
import { EMPTY_TREE } from "../store/git/tree.ts";
import { randomHex } from "../store/processes.ts";
import type { Store } from "../store/store.ts";

/** Git is told of no ref of the borrowed repositories, so it names none of them to the remote. */
const CONFIG = `[core]
\trepositoryformatversion = 0
\tbare = true
\talternateRefsPrefixes = refs/none
[fetch]
\tfsckObjects = true
\tunpackLimit = 1
\twriteCommitGraph = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

/**
 * A temporary repository, the only one in which git runs for a transfer. What is fetched stays here until it has been
 * validated, and what is sent is what its refs lead to. It borrows the sessions' objects and never changes them.
 */
export class Staging {
  readonly path: string;
  readonly objects: Objects;
  readonly #disk: Disk;
  readonly #borrowed: Repository[] = [];

  constructor({ disk, scratchFolder }: Store) {
    disk.sweep(scratchFolder);
    this.#disk = disk;
    this.path = `${scratchFolder}/transfer_${process.pid}_${randomHex(8)}`;
    this.objects = new Objects(disk, `${this.path}/objects`);
    disk.create(`${this.path}/config`, CONFIG, false);
    for (const folder of ["refs", "objects", "objects/info"])
      disk.fs.mkdirSync(`${this.path}/${folder}`, { mode: 0o700 });
    this.setRefs(new Map());
  }

  borrow(repositories: Repository[]): void {
    this.#borrowed.push(...repositories);
    const folders = this.#borrowed.map(({ objects }) => `${objects.folder}\n`);
    this.#disk.replaceCache(`${this.path}/objects/info/alternates`, folders.join(""));
  }

  setRefs(refs: Map<string, string>, head = "refs/heads/none"): void {
    this.#disk.replaceCache(`${this.path}/packed-refs`, encodePackedRefs(refs));
    this.#disk.replaceCache(`${this.path}/HEAD`, `ref: ${head}\n`);
  }

  /** What git sees here, looking first where the last object was. */
  reader(first?: Repository): ObjectReader {
    const sources = [
      ...new Set([first?.objects ?? this.objects, this.objects, ...this.#borrowed.map((at) => at.objects)]),
    ];
    let last = this.objects;
    const read = (oid: string): GitObject => {
      if (oid === EMPTY_TREE) return { type: "tree", body: Buffer.alloc(0) };
      if (!last.has(oid)) last = sources.find((source) => source.has(oid)) ?? this.objects;
      return last.read(oid);
    };
    return { read };
  }

  /** The bytes of the packs that have arrived or are arriving. */
  size(): number {
    const { packFolder } = this.objects;
    return this.#disk
      .list(packFolder)
      .reduce((sum, name) => sum + (this.#disk.stat(`${packFolder}/${name}`)?.size ?? 0), 0);
  }
}

export async function withStaging<T>(store: Store, work: (staging: Staging) => Promise<T>): Promise<T> {
  const staging = new Staging(store);
  try {
    return await work(staging);
  } finally {
    store.disk.removeTree(staging.path);
  }
}
