import { hasCode } from "../../core/errors.ts";
import type { Disk } from "../disk.ts";
import { LooseObjects } from "./loose.ts";
import { damaged, type GitObject, type ObjectReader, unlessDamaged } from "./object.ts";
import { Pack } from "./pack.ts";
import { PackIndex } from "./pack-index.ts";

/** Another process may move an object from a file to a pack, or between packs, while we look. */
const LOOKS = 4;

/** All objects of one repository, wherever they lie. */
export class Objects implements ObjectReader {
  readonly disk: Disk;
  readonly folder: string;
  readonly packFolder: string;
  readonly loose: LooseObjects;
  /** The pack that last had an object comes first: neighbours in history are neighbours on disk. */
  #packs: Pack[] | undefined;

  constructor(disk: Disk, folder: string) {
    this.disk = disk;
    this.folder = folder;
    this.packFolder = `${folder}/pack`;
    this.loose = new LooseObjects(disk, folder);
  }

  read(oid: string): GitObject {
    let failure: unknown;
    for (let look = 0; look < LOOKS; look++) {
      const packs = look === 0 && this.#packs ? this.#packs : this.packs();
      for (let at = 0; at <= packs.length; at++) {
        try {
          const object = (packs[at] ?? this.loose).read(oid);
          if (!object) continue;
          if (at > 0) packs.unshift(...packs.splice(at, 1));
          return object;
        } catch (error) {
          if (hasCode(error, "damaged")) failure = error;
          else if (!hasCode(error, "ENOENT")) throw error;
        }
      }
    }
    throw failure ?? damaged(`Object ${oid} is missing`);
  }

  has(oid: string): boolean {
    const inPacks = (packs: Pack[]): boolean => packs.some((pack) => pack.index.offsetOf(oid) !== undefined);
    return inPacks(this.#packs ?? []) || this.disk.stat(this.loose.path(oid)) !== undefined || inPacks(this.packs());
  }

  /** Reachable or not. */
  list(prefix = ""): string[] {
    return [...new Set([...this.loose.list(prefix), ...this.packs().flatMap((pack) => pack.index.oids(prefix))])];
  }

  /** The packs that are there now. One with an unreadable index is left out, so it costs only its own objects. */
  packs(): Pack[] {
    const known = new Map(this.#packs?.map((pack) => [pack.stem, pack]));
    for (let listed = "", names = this.disk.list(this.packFolder); ; names = this.disk.list(this.packFolder)) {
      const present = new Set(names);
      const packs = names
        .filter((name) => name.endsWith(".idx") && present.has(`${name.slice(0, -4)}.pack`))
        .map((name) => `${this.packFolder}/${name.slice(0, -4)}`)
        .map((stem) => known.get(stem) ?? this.#openPack(stem));
      this.#packs = packs.filter((pack) => pack !== undefined);
      // One that does not open may have just been merged into a pack that this listing lacks.
      if (this.#packs.length === packs.length || listed === names.join()) return this.#packs;
      listed = names.join();
    }
  }

  #openPack(stem: string): Pack | undefined {
    const index = this.disk.read(`${stem}.idx`);
    const size = this.disk.stat(`${stem}.pack`)?.size;
    if (!index || !size) return undefined;
    return unlessDamaged(() => new Pack(this.disk, stem, new PackIndex(index, `${stem}.idx`), size));
  }
}
