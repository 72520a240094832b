import { plural } from "../../core/text.ts";
import { damaged, type GitObject, type ObjectReader, objectId, unlessDamaged } from "../git/object.ts";
import { ObjectBatch } from "../git/object-batch.ts";
import { Pack } from "../git/pack.ts";
import { PACK_FILES } from "../git/pack-files.ts";
import { PackIndex } from "../git/pack-index.ts";
import { reachable } from "../git/reachable.ts";
import { Repository } from "../git/repository.ts";
import { EMPTY_TREE } from "../git/tree.ts";
import { verifying } from "../recovery/survey.ts";
import type { Store } from "../store.ts";
import type { Aside } from "./aside.ts";
import { tipsOf } from "./check.ts";
import type { FileDamage } from "./files.ts";
import { indexFor } from "./library.ts";

/** Stock git's summaries of the objects, which it makes again, and `git fsck` holds against what is there. */
const SUMMARIES = ["info/commit-graph", "info/commit-graphs", "pack/multi-pack-index"];

/** Takes damaged object files out of use, after saving all that can be read from them. */
export async function mendObjectFiles(repository: Repository, damage: FileDamage, aside: Aside): Promise<string[]> {
  const { disk, path } = repository;
  const done: string[] = [];
  for (const name of SUMMARIES) aside.move(`objects/${name}`);
  for (const oid of damage.objects) aside.move(`objects/${oid.slice(0, 2)}/${oid.slice(2)}`);
  for (const stem of damage.indexes) {
    const index = await indexFor(disk.read(`${path}/${stem}.pack`) ?? Buffer.alloc(0));
    aside.copy(`${stem}.idx`);
    if (index) disk.replace(`${path}/${stem}.idx`, index);
    if (index) done.push(`Indexed ${stem}.pack again`);
  }
  for (const stem of damage.packs) {
    const batch = await salvage(repository, `${path}/${stem}`);
    // Copied first: a pack that lost only its checksum is written again under the same name.
    for (const extension of PACK_FILES) aside.copy(`${stem}.${extension}`);
    done.push(`Saved ${plural(batch.size, "object")} from ${stem}.pack`);
    if (batch.writePacked(repository.objects).includes(`${path}/${stem}`)) continue;
    for (const extension of PACK_FILES) disk.remove(`${path}/${stem}.${extension}`);
  }
  return done;
}

async function salvage({ disk }: Repository, stem: string): Promise<ObjectBatch> {
  const batch = new ObjectBatch();
  const data = disk.read(`${stem}.pack`) ?? Buffer.alloc(0);
  for (const bytes of [disk.read(`${stem}.idx`), await indexFor(data)]) {
    const index = bytes && unlessDamaged(() => new PackIndex(bytes, stem));
    if (!index) continue;
    const pack = new Pack(disk, stem, index, data.length);
    for (const { oid } of index.rows()) {
      const object = unlessDamaged(() => pack.read(oid));
      if (object && objectId(object) === oid) batch.add(object.type, object.body);
    }
  }
  return batch;
}

/** Copies what the history lacks from any other session that has it. Returns how many objects that was. */
export function restoreFromOthers(store: Store, repository: Repository): number {
  const others = store.catalogue
    .entries()
    .filter(({ path }) => path !== repository.path)
    .map(({ path }) => verifying(new Repository(store.disk, path).objects));
  const batch = new ObjectBatch(verifying(repository.objects));
  const borrow = (oid: string): GitObject => {
    if (oid === EMPTY_TREE) return { type: "tree", body: Buffer.alloc(0) };
    for (const [at, other] of others.entries()) {
      const object = unlessDamaged(() => other.read(oid));
      if (!object) continue;
      others.unshift(...others.splice(at, 1));
      return object;
    }
    throw damaged(`Object ${oid} is missing`);
  };
  const objects: ObjectReader = {
    read(oid: string): GitObject {
      const own = unlessDamaged(() => batch.read(oid));
      if (own) return own;
      const { type, body } = borrow(oid);
      return batch.read(batch.add(type, body));
    },
  };
  // The commits behind a lost ref or a gap are needed too, though nothing leads to them yet.
  const tips = [...tipsOf(repository), ...repository.objects.list()];
  for (const oid of reachable(objects, tips, undefined, () => {}).keys()) unlessDamaged(() => objects.read(oid));
  const restored = batch.size;
  batch.write(repository.objects);
  return restored;
}
