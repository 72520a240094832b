import { Repository } from "../store/git/repository.ts";
import { EMPTY_TREE } from "../store/git/tree.ts";
import type { Store } from "../store/store.ts";
import { type Listing, remoteRef, VACANT_COMMIT, vacantId } from "./layout.ts";
import { forgetLedger } from "./ledger.ts";
import { withStaging } from "./staging.ts";
import { noChanges } from "./transfer.ts";
import type { Transport } from "./transport.ts";

/** Removes these sessions' refs from the remote, all or none, unless someone has pushed to them since `listing`. */
export async function removeFromRemote(
  store: Store,
  transport: Transport,
  listing: Listing,
  ids: string[],
): Promise<void> {
  const changes = noChanges();
  for (const id of ids) {
    for (const [ref, oid] of listing.sessions.get(id) ?? []) {
      const name = remoteRef(id, ref);
      // Of an annotated tag we know only the commit.
      if (!ref.startsWith("refs/tags/")) changes.expected.set(name, oid);
      if (name === listing.defaultBranch) changes.updates.set(name, vacantId());
      else changes.deletions.push(name);
    }
  }
  await withStaging(store, (staging) => {
    staging.objects.loose.write(EMPTY_TREE, { type: "tree", body: Buffer.alloc(0) });
    staging.objects.loose.write(vacantId(), { type: "commit", body: VACANT_COMMIT });
    return transport.push(staging, changes);
  });
  for (const id of ids.filter((id) => store.has(id))) {
    forgetLedger(new Repository(store.disk, store.pathOf(id)), transport.remote.key);
  }
}
