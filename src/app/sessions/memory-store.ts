import { memfs } from "memfs";
import type { FileSystem } from "../../store/filesystem.ts";
import { reachable } from "../../store/git/reachable.ts";
import type { Session } from "../../store/session.ts";
import { Store } from "../../store/store.ts";

/** A store that never touches the disk, with a copy of one session if given. */
export function memoryStore(copied?: Session): Store {
  const store = new Store({ fs: memfs().fs as FileSystem, root: "/unsaved" });
  if (copied) {
    const { objects, refs } = copied.repository;
    const tips = new Map(Array.from(refs.list(), ([name, oid]) => [`refs/${name}`, oid]));
    const batch = copied.batch();
    for (const [oid, type] of reachable(objects, tips.values())) batch.objects.add(type, objects.read(oid).body);
    store.install(copied.id, { workspace: copied.workspace }, { batch, refs: tips, active: copied.branch });
  }
  return store;
}
