import { plural, shortId } from "../../core/text.ts";
import { decodeMessage } from "../format/decode.ts";
import { OID, unlessDamaged } from "../git/object.ts";
import { reachable } from "../git/reachable.ts";
import type { Repository } from "../git/repository.ts";
import { EMPTY_TREE } from "../git/tree.ts";
import { verifying } from "../recovery/survey.ts";
import { checkFiles } from "./files.ts";
import { secondOpinion } from "./library.ts";

/** Everything that is wrong with a repository, a sentence each. It writes nothing, and throws on a newer format. */
export async function findDamage(repository: Repository): Promise<string[]> {
  const files = checkFiles(repository);
  const { refs } = repository;
  const objects = verifying(repository.objects);
  const lost = new Set<string>();
  const needed = reachable(objects, tipsOf(repository), undefined, (oid) => lost.add(oid));
  for (const [oid, type] of needed) {
    if (type === "commit") decodeMessage(objects, oid);
    else if ((type === "blob" || oid === EMPTY_TREE) && !unlessDamaged(() => objects.read(oid))) lost.add(oid);
  }
  const head = unlessDamaged(() => refs.head());
  const damage = [
    ...files.folders.map((folder) => `The folder ${folder} is missing`),
    files.config && "The config is empty or unreadable",
    files.packedRefs && "packed-refs is cut or unreadable",
    files.objects.length > 0 && `Unreadable: ${some(files.objects, "object file")}`,
    ...files.packs.map((stem) => `${stem}.pack is cut or corrupt`),
    ...files.indexes.map((stem) => `The index of ${stem}.pack is lost or corrupt`),
    !head && "HEAD is empty or unreadable",
    head && !OID.test(head) && !refs.names().includes(head) && `The active branch ${head} is missing`,
    ...refs.names().map((name) => !unlessDamaged(() => refs.read(name)) && `${name} is empty or unreadable`),
    lost.size > 0 && `Missing from the history: ${some([...lost], "object")}`,
  ].filter((sentence) => typeof sentence === "string");
  if (damage.length > 0) return damage;
  const refused = await secondOpinion(repository, needed.keys());
  return refused ? [`isomorphic-git cannot read ${refused}`] : [];
}

/** What the readable refs and a detached HEAD name. */
export function tipsOf({ refs }: Repository): string[] {
  return [...refs.list().values(), unlessDamaged(() => refs.head()) ?? ""].filter((tip) => OID.test(tip));
}

function some(oids: string[], noun: string): string {
  return `${plural(oids.length, noun)} (${oids.slice(0, 3).map(shortId).join(", ")}${oids.length > 3 ? ", …" : ""})`;
}
