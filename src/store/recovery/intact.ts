import { OID, unlessDamaged } from "../git/object.ts";
import { BRANCHES } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import type { Found, Survey } from "./survey.ts";

/** What can be read of a damaged session's active branch. */
export interface Remains {
  /** The newest commit that leads to nothing lost. Absent if nothing was said by then. */
  intact?: Found;
  /** The branch that ends there, when only HEAD was lost. */
  branch?: string;
  /** Messages after it that can be read, though something before them cannot. */
  stranded: number;
  /** Whether the end of the branch is lost, so that messages may be missing there. */
  lostEnd: boolean;
  /** All messages that can be read. */
  messages: number;
}

/** What HEAD names, or if that is unreadable the branch that was written last. */
export function activeRef(repository: Repository, survey: Survey): string {
  const { refs } = repository;
  const time = (name: string): number =>
    survey.commits.get(unlessDamaged(() => refs.read(name)) ?? "")?.time ?? writtenAt(repository, name);
  const written = (): string[] => refs.names(BRANCHES).filter((name) => !name.startsWith(`${BRANCHES}fork/`));
  return unlessDamaged(() => refs.head()) ?? written().sort((a, b) => time(b) - time(a))[0] ?? `${BRANCHES}main`;
}

/** No message of a branch is newer than the file of its ref. */
export function writtenAt({ disk, path }: Repository, ref: string): number {
  // A file's time comes from a coarser clock than a message's.
  return (disk.stat(`${path}/${ref}`)?.mtimeMs ?? Infinity) + 20;
}

/** From `tip` if given, otherwise from the active branch. */
export function remainsOf(repository: Repository, survey: Survey, tip?: string): Remains {
  const ref = activeRef(repository, survey);
  const branchTip = OID.test(ref) ? ref : unlessDamaged(() => repository.refs.read(ref));
  const start = tip ?? branchTip ?? "";
  const gaps = new Set([start]);
  let found = survey.commits.get(start) ?? survey.before(writtenAt(repository, ref), gaps);
  let stranded = 0;
  while (found && !found.intact) {
    const parent = survey.commits.get(found.parents[0] ?? "");
    stranded += found.messages - (parent?.messages ?? 0);
    found = parent ?? (found.gap ? survey.before(found.time, gaps.add(found.gap)) : undefined);
  }
  return {
    intact: found?.messages ? found : undefined,
    branch: found?.commit === branchTip && ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined,
    stranded,
    lostEnd: !survey.commits.has(start),
    messages: stranded + (found?.messages ?? 0),
  };
}
