import type { CatalogueEntry } from "../catalogue.ts";
import { bestEffort, type Disk } from "../disk.ts";
import { Repository } from "../git/repository.ts";
import { remainsOf } from "./intact.ts";
import { Survey } from "./survey.ts";

/** Adds what can still be told of a session that does not open, so that it is neither passed over nor shown as empty. */
export function withRemains(disk: Disk, entry: CatalogueEntry, totals: boolean, named: boolean): CatalogueEntry {
  const filled = { ...entry };
  bestEffort(() => {
    const repository = new Repository(disk, entry.path);
    filled.background = repository.config.read()["coppice.background"] === "true" || undefined;
    filled.updatedAt = Math.max(entry.updatedAt, Math.floor(disk.stat(`${entry.path}/refs/heads`)?.mtimeMs ?? 0));
    // This reads the whole repository.
    if (entry.problem?.code !== "damaged" || !(totals || named)) return;
    const survey = new Survey(entry.id, repository);
    filled.name ||= survey.name() ?? "";
    if (totals) filled.totals = { head: entry.head, messages: remainsOf(repository, survey).messages, preview: "" };
  });
  return filled;
}
