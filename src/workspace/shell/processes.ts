import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { afterExit } from "../watchdog.ts";

/** False when there is no such process. A negative id is a process group. */
function send(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, signal);
  } catch {
    return false;
  }
}

/** Rows of process id, parent and group; none where the system does not tell. */
function processTable(): number[][] {
  const attempt = (read: () => number[][]): number[][] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  if (process.platform !== "linux") {
    const list = (): string => execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8" });
    return attempt(() =>
      list()
        .split("\n")
        .map((row) => row.trim().split(/\s+/).map(Number)),
    );
  }
  const row = (id: string): number[][] => {
    const stat = readFileSync(`/proc/${id}/stat`, "latin1");
    // The session serves as the group: it also holds the groups that `timeout` or job control make.
    const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [[id, parent, session].map(Number)];
  };
  return attempt(() => readdirSync("/proc").flatMap((id) => (/^\d+$/.test(id) ? attempt(() => row(id)) : [])));
}

/** The group that `leader` began, and the descendants that have left it. */
export function familyOf(leader: number): number[] {
  const table = processTable();
  const family = new Set([leader]);
  for (const member of family) {
    for (const [id, parent, group] of table) if (id && (parent === member || group === member)) family.add(id);
  }
  return [-leader, ...family];
}

export function signalAll(ids: number[], signal: NodeJS.Signals): void {
  for (const id of ids) send(id, signal);
}

/** Kills the groups in `$last` and, where `ps` is installed, their descendants. */
const KILL_GROUPS = `[ -n "$last" ] || exit 0
family=$(ps -A -o pid= -o ppid= -o pgid= | awk -v leaders="$last" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (n = split(leaders, list); n; n--) doomed[list[n]]
    do { more = 0; for (id in parent) if (!(id in doomed) && (parent[id] in doomed || group[id] in doomed)) { doomed[id]; more = 1; print id } } while (more)
  }')
for leader in $last; do kill -s KILL -- "-$leader"; done
kill -s KILL $family`;

const leaders = new Set<number>();
let watchdog: Socket | undefined;
let recheck: NodeJS.Timeout | undefined;

/** Drops groups that have ended, before the system can give their ids to other processes. */
export function forgetEndedGroups(): void {
  for (const leader of leaders) if (!send(-leader, 0)) leaders.delete(leader);
  watchdog?.write(`${[...leaders].join(" ")}\n`);
  clearTimeout(recheck);
  if (leaders.size > 0) recheck = setTimeout(forgetEndedGroups, 1000).unref();
}

/** Has this process group killed when Coppice exits, even by SIGKILL. */
export function killOnExit(leader: number): void {
  if (!watchdog?.writable) watchdog = afterExit(KILL_GROUPS);
  leaders.add(leader);
  forgetEndedGroups();
}
