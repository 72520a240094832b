// Damage to single files of a repository, found by looking at each file alone.
import { checkFormat } from "../format/version.ts";
import { objectId, unlessDamaged } from "../git/object.ts";
import { hasOwnChecksum, isWaitingIndex } from "../git/pack-files.ts";
import type { Repository } from "../git/repository.ts";

const PACKED_REF = /^(#.*|\^[0-9a-f]{40}|[0-9a-f]{40} refs\/[^\0-\x20]+)$/;

/** Paths are relative to the repository. */
export interface FileDamage {
  /** Folders without which git sees no repository. */
  folders: string[];
  config: boolean;
  packedRefs: boolean;
  /** Loose objects, by id. */
  objects: string[];
  /** Packs whose content is wrong, without the extension. */
  packs: string[];
  /** Sound packs whose index is lost or wrong, without the extension. */
  indexes: string[];
}

export function checkFiles(repository: Repository): FileDamage {
  const { disk, path, objects, config } = repository;
  const settings = config.read();
  checkFormat(settings["coppice.format"]);
  const packedRefs = disk.read(`${path}/packed-refs`)?.toString();
  const damage: FileDamage = {
    folders: ["objects", "refs"].filter((name) => !disk.stat(`${path}/${name}`)?.isDirectory()),
    config: !settings["core.repositoryformatversion"] || disk.read(`${path}/config`)?.includes(0) === true,
    packedRefs:
      !!packedRefs &&
      !(packedRefs.endsWith("\n") && packedRefs.split("\n").every((line) => !line || PACKED_REF.test(line))),
    objects: objects.loose.list().filter((oid) => !unlessDamaged(() => isSoundOrGone(repository, oid))),
    packs: [],
    indexes: [],
  };
  const names = disk.list(objects.packFolder);
  for (const name of names.flatMap((file) => /^(pack-\w+)\.pack$/.exec(file)?.[1] ?? [])) {
    const stem = `objects/pack/${name}`;
    const index = disk.read(`${path}/${stem}.idx`);
    const pack = disk.read(`${path}/${stem}.pack`);
    if (!pack || (!index && names.some((file) => isWaitingIndex(file, name)))) continue;
    if (!hasOwnChecksum(pack)) damage.packs.push(stem);
    else if (!index || !hasOwnChecksum(index) || !index.subarray(-40, -20).equals(pack.subarray(-20))) {
      damage.indexes.push(stem);
    }
  }
  return damage;
}

function isSoundOrGone({ objects }: Repository, oid: string): boolean {
  const object = objects.loose.read(oid);
  return !object || objectId(object) === oid;
}
