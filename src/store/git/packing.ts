import { dirname } from "node:path";
import { hasCode } from "../../core/errors.ts";
import { bestEffort } from "../disk.ts";
import { unlessDamaged } from "./object.ts";
import type { Objects } from "./objects.ts";
import type { Pack } from "./pack.ts";
import { encodeEntry } from "./pack-entry.ts";
import { removePacks, settlePacks } from "./pack-files.ts";
import { FULL_PACK, writePacks } from "./pack-writer.ts";
import { Refs } from "./refs.ts";

/** With more failures than this, it is the target that is gone. */
const MOST_VANISHED = 1000;

/**
 * Moves loose objects into a pack, together with the small packs of about their size.
 * It needs no lock: a process removes only what it has itself made durable elsewhere.
 */
export function packLoose(objects: Objects): void {
  const loose = readLoose(objects);
  if (loose.size === 0) return;
  const { packs, entries } = absorbable(objects, loose);
  replacePacks(objects, packs, [...entries, ...loose]);
  objects.loose.remove([...loose.keys()]);
}

/** Removes these objects for good, rewriting the packs that hold any. The caller knows that no ref needs them. */
export function removeObjects(objects: Objects, doomed: ReadonlySet<string>): void {
  const { disk, folder, packFolder, loose } = objects;
  // A ref that a killed process moved but did not sync could go back to them after a power cut.
  const root = dirname(folder);
  for (const name of [...new Refs(disk, root).layout().folders, "."]) disk.syncFolder(`${root}/${name}`);
  // What a dead process left may hold them too.
  disk.sweep(folder);
  settlePacks(disk, packFolder);
  // Stock git's commit graph may name commits that are about to go.
  for (const graph of ["commit-graph", "commit-graphs"]) disk.removeTree(`${folder}/info/${graph}`);
  disk.syncFolder(`${folder}/info`);
  for (const pack of objects.packs().filter((pack) => pack.index.oids().some((oid) => doomed.has(oid)))) {
    replacePacks(
      objects,
      [pack],
      [...pack.entries()].filter(([oid]) => !doomed.has(oid)),
    );
  }
  loose.remove(loose.list().filter((oid) => doomed.has(oid)));
  loose.sync();
  disk.syncFolder(packFolder);
}

/** Gives `target` every object of `source`, by hard links to its packs. */
export function sharePacks(source: Objects, target: Objects): void {
  const { disk } = target;
  bestEffort(() => packLoose(source));
  disk.makeFolder(target.packFolder);
  const shared = new Set<string>();
  // Packing moves objects into packs and `git gc` moves some out, so the packs are looked at before and after.
  linkPacks(source, target, shared);
  writePacks(disk, target.packFolder, readLoose(source));
  linkPacks(source, target, shared);
  disk.syncFolder(target.packFolder);
}

function linkPacks(source: Objects, target: Objects, shared: Set<string>): void {
  const { disk } = target;
  const unshared = (): Pack[] => source.packs().filter((pack) => !shared.has(pack.stem));
  // A pack that vanishes meanwhile was merged into one that the next listing shows.
  for (let packs = unshared(), failures = 0; packs.length > 0; packs = unshared()) {
    for (const { stem } of packs) {
      const copy = target.packFolder + stem.slice(source.packFolder.length);
      try {
        if (!disk.stat(`${copy}.idx`)) {
          for (const extension of ["pack", "idx"]) disk.share(`${stem}.${extension}`, `${copy}.${extension}`);
        }
        shared.add(stem);
      } catch (error) {
        if (!hasCode(error, "ENOENT") || ++failures === MOST_VANISHED) throw error;
        disk.remove(`${copy}.pack`);
      }
    }
  }
}

/** A damaged object stays where it is, for `doctor`. */
function readLoose(objects: Objects): Map<string, Buffer> {
  const entries = new Map<string, Buffer>();
  for (const oid of objects.loose.list()) {
    const object = unlessDamaged(() => objects.loose.read(oid));
    if (object) entries.set(oid, encodeEntry(object));
  }
  return entries;
}

/** Sizes at least double from one small pack to the next, so there are few, and each byte is copied few times. */
function absorbable(objects: Objects, loose: Map<string, Buffer>): { packs: Pack[]; entries: [string, Buffer][] } {
  let size = [...loose.values()].reduce((sum, entry) => sum + entry.length, 0);
  const packs: Pack[] = [];
  let entries: [string, Buffer][] = [];
  for (const pack of objects.packs().toSorted((a, b) => a.size - b.size || (a.stem < b.stem ? -1 : 1))) {
    if (pack.size >= FULL_PACK || pack.size > Math.max(2 * size, 32 * 1024)) break;
    if (objects.disk.stat(`${pack.stem}.keep`)) continue;
    try {
      entries = [...pack.entries(), ...entries];
    } catch (error) {
      if (hasCode(error, "damaged", "ENOENT")) continue;
      throw error;
    }
    packs.push(pack);
    size += pack.size;
  }
  return { packs, entries };
}

function replacePacks(objects: Objects, old: Pack[], entries: [string, Buffer][]): void {
  const { disk, packFolder } = objects;
  const written = writePacks(disk, packFolder, entries);
  // If nothing new came of it, the pack that would stay may be one that `git gc` has already decided to remove.
  if (old.some((pack) => written.includes(pack.stem))) return;
  removePacks(
    disk,
    packFolder,
    old.map((pack) => pack.stem),
  );
}
