import type { Store } from "./store.ts";

/** Whether this session was deleted here and not restored. It stays true after the trash is emptied. */
export function wasDeleted(store: Store, id: string): boolean {
  return store.disk.list(`${store.root}/deleted`).includes(id);
}
