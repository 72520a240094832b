import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { FORMAT } from "../format/version.ts";
import { editConfig } from "../git/config.ts";
import { reviseLocked } from "../git/lock.ts";
import { unlessDamaged } from "../git/object.ts";
import { BARE, type Repository } from "../git/repository.ts";
import { Survey } from "../recovery/survey.ts";
import type { Store } from "../store.ts";
import { Aside } from "./aside.ts";
import { checkFiles } from "./files.ts";
import { mendObjectFiles, restoreFromOthers } from "./mend-objects.ts";
import { mendRefs } from "./mend-refs.ts";

/** Repairs one session and says what it did. It deletes nothing, and can be run again after an interruption. */
export async function repairSession(store: Store, id: string): Promise<string[]> {
  if (store.turns.busySessions().has(id)) {
    throw new CoppiceError("conflict", "A turn is under way in it", { hint: "Repair it when that has ended." });
  }
  const workspace = store.catalogue.entries().find((entry) => entry.id === id)?.workspace;
  const repository = store.repository(id);
  const { disk, path, refs } = repository;
  const damage = checkFiles(repository);
  // Refuses a newer format that only a commit states, before anything is written.
  new Survey(id, repository);
  const aside = new Aside(repository, store.now());
  const head = unlessDamaged(() => refs.head());
  const lostRefs =
    damage.packedRefs || !refs.names().some((name) => !head || name === head) || hasEmptyPackedRefs(repository);

  for (const folder of damage.folders) disk.makeFolder(`${path}/${folder}`);
  const done = damage.folders.map((folder) => `Made the folder ${folder}`);
  done.push(...(await mendObjectFiles(repository, damage, aside)));
  // Opened again, since an open repository remembers the packs that it has seen.
  const restored = restoreFromOthers(store, store.repository(id));
  if (restored > 0) done.push(`Restored ${plural(restored, "object")} from other sessions`);
  done.push(...mendRefs(id, store.repository(id), aside, store.now, lostRefs));
  if (damage.packedRefs) {
    aside.copy("packed-refs");
    refs.rewritePacked();
    done.push("Wrote packed-refs again");
  }
  if (damage.config) done.push(mendConfig(store, id, aside, workspace));
  store.catalogue.forget();
  if (disk.stat(aside.folder)) done.push(`What was replaced is kept in ${aside.folder}`);
  return done;
}

function hasEmptyPackedRefs({ disk, path }: Repository): boolean {
  return disk.stat(`${path}/packed-refs`)?.size === 0;
}

/** The catalogue may remember the workspace; otherwise the project's mark lets that workspace adopt the session. */
function mendConfig(store: Store, id: string, aside: Aside, remembered: string | undefined): string {
  const session = store.open(id);
  const left = session.repository.config.read();
  const root = session.history.conversation(session.head)[0]?.message;
  const workspace = left["coppice.workspace"] || remembered || undefined;
  const marks = left["coppice.marks"] ?? (root?.kind === "session" ? root.project : undefined);
  const values = {
    ...left,
    ...BARE,
    "coppice.format": String(FORMAT),
    "coppice.workspace": workspace,
    "coppice.marks": marks,
  };
  aside.copy("config");
  reviseLocked(store.disk, `${session.path}/config`, () => editConfig("", values));
  return `Wrote the config again${workspace ? "" : `; its workspace is unknown, so open it with \`-s ${id}\``}`;
}
