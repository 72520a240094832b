import { plural } from "../../core/text.ts";
import type { Clock } from "../batch.ts";
import { peel } from "../git/commit.ts";
import { OID, unlessDamaged } from "../git/object.ts";
import { BRANCHES } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { activeRef, writtenAt } from "../recovery/intact.ts";
import { isConversation, Survey } from "../recovery/survey.ts";
import { NAME_REF, nameMessage } from "../session.ts";
import type { Aside } from "./aside.ts";
import { Carrier } from "./carry.ts";

/** Makes HEAD and every ref lead to intact history, holding every message that can still be read. */
export function mendRefs(id: string, repository: Repository, aside: Aside, now: Clock, lostRefs: boolean): string[] {
  const { refs } = repository;
  const survey = new Survey(id, repository);
  const carrier = new Carrier(id, survey, now);
  const head = activeRef(repository, survey);
  const active = OID.test(head) ? freeBranch(repository, new Map()) : head;
  /** By ref: where it is to lead, or null if nothing tells. */
  const moves = new Map<string, string | null>();
  const taken = new Set<string>();
  const lostEnd = (name: string): string | null => {
    // A tag or a fork's mark may have stood anywhere; a branch stood at what was last written to it.
    if (name !== active && (!name.startsWith(BRANCHES) || name.startsWith(`${BRANCHES}fork/`))) return null;
    const found = survey.before(writtenAt(repository, name), new Set(), taken);
    if (!found) return name === active ? carrier.newRoot() : null;
    taken.add(found.commit);
    return carrier.carry(found.commit, found.time);
  };

  for (const name of new Set([active, ...refs.names(), ...(lostRefs ? [NAME_REF] : [])])) {
    const value = name === active && OID.test(head) ? head : unlessDamaged(() => refs.read(name));
    const target = value && (unlessDamaged(() => peel(survey.objects, value)) ?? value);
    const found = survey.commits.get(target ?? "");
    if (found ? found.intact : target && unlessDamaged(() => survey.objects.read(target))) continue;
    if (name === NAME_REF) {
      const text = found?.name ?? survey.name();
      moves.set(name, text === undefined ? null : carrier.batch.add([], nameMessage(text)));
    } else if (target && (found || name.startsWith(BRANCHES))) {
      moves.set(name, carrier.carry(target, writtenAt(repository, name), !name.startsWith("refs/coppice/")));
    } else moves.set(name, lostEnd(name));
  }
  if (lostRefs) {
    const reached = new Set([...taken, ...carrier.visited]);
    for (const found of survey.commits.values()) {
      if (!isConversation(found) || reached.has(found.commit) || !survey.isLooseEnd(found) || !survey.isOwn(found))
        continue;
      moves.set(freeBranch(repository, moves), carrier.carry(found.commit, found.time));
    }
  }

  carrier.batch.objects.write(repository.objects);
  const done: string[] = [];
  for (const [name, commit] of moves) {
    for (const file of [name, "packed-refs"]) aside.copy(file);
    refs.overwrite(name, commit ?? undefined);
    done.push(commit ? `Pointed ${name} at intact history` : `Set aside ${name}, which led to nothing`);
  }
  if (unlessDamaged(() => refs.head()) === undefined || (OID.test(head) && moves.has(active))) {
    aside.copy("HEAD");
    refs.setHead(active);
    done.push(`Pointed HEAD at ${active}`);
  }
  if (carrier.carried > 0) done.push(`Carried ${plural(carrier.carried, "commit")} over the damage, under new ids`);
  if (carrier.gaps > 0)
    done.push(`Messages are lost for good in ${plural(carrier.gaps, "place")}, each marked by a note`);
  return done;
}

function freeBranch({ refs }: Repository, planned: Map<string, unknown>): string {
  const names = new Set([...refs.names(), ...planned.keys()]);
  let name = `${BRANCHES}recovered`;
  for (let number = 2; names.has(name); number++) name = `${BRANCHES}recovered-${number}`;
  return name;
}
