import fs from "node:fs";
import { describeError, hasCode } from "../../core/errors.ts";
import { findDamage } from "../../store/doctor/check.ts";
import { repairSession } from "../../store/doctor/repair.ts";
import { runGit } from "../../workspace/git.ts";
import type { App } from "../app.ts";
import type { Interaction } from "../interaction.ts";

export interface Finding {
  /** A session's id, or `config`, `git` or `home`. */
  subject: string;
  /** `damaged` and `unreadable` make doctor fail. */
  status: "damaged" | "unreadable" | "upgrade" | "warning" | "repaired";
  problems: string[];
  /** What a repair did. */
  repairs?: string[];
}

export interface Examined {
  finding: Finding;
  /** Absent where only a person can help. */
  repair?(): Promise<Finding>;
}

export async function examineSetUp(app: App): Promise<Examined[]> {
  const { home, store, env, workspace } = app;
  const found: Examined[] = [];
  const report = (subject: string, status: Finding["status"]) => (error: unknown) =>
    found.push({ finding: { subject, status, problems: [describeError(error)] } });
  await app.config().catch(report("config", "unreadable"));
  await runGit(["--version"], { cwd: workspace, env }).catch(report("git", "warning"));

  const mode = fs.statSync(home, { throwIfNoEntry: false })?.mode ?? 0;
  if (process.platform !== "win32" && mode & 0o077) {
    const problem = `${home} is open to other users (mode ${(mode & 0o777).toString(8)})`;
    found.push(warning("home", problem, "Made it private", () => fs.chmodSync(home, mode & 0o7700)));
  }
  const drafts = store.disk.abandoned(store.scratchFolder);
  if (drafts.length > 0) {
    found.push(warning("home", leftBehind(drafts), "Cleared them", () => store.clearLeftovers()));
  }
  return found;
}

export async function examineSessions(
  app: App,
  ui: Interaction,
  ids: string[],
  signal: AbortSignal,
): Promise<Examined[]> {
  const found: Examined[] = [];
  for (const [at, id] of ids.entries()) {
    // Lets a signal through, which would otherwise wait for the last session.
    await new Promise(setImmediate);
    signal.throwIfAborted();
    ui.progress(`Checking session ${at + 1} of ${ids.length}`);
    const examined = await examineSession(app, id);
    if (examined) found.push(examined);
  }
  return found;
}

async function examineSession(app: App, subject: string): Promise<Examined | undefined> {
  const { store } = app;
  const check = (): Promise<string[]> => findDamage(store.repository(subject));
  try {
    // Damage is still there at a second look; another process's packing is not.
    const problems = (await check()).length > 0 ? await check() : [];
    if (problems.length > 0) {
      const repair = async (): Promise<Finding> => {
        const repairs = await repairSession(store, subject);
        store.repository(subject).clearLeftovers();
        const left = await check();
        return left.length > 0
          ? { subject, status: "damaged", problems: left, repairs }
          : { subject, status: "repaired", problems, repairs };
      };
      return { finding: { subject, status: "damaged", problems }, repair };
    }
    const repository = store.repository(subject);
    const leftovers = repository.leftovers();
    return leftovers.length > 0
      ? warning(subject, leftBehind(leftovers), "Cleared them", () => repository.clearLeftovers())
      : undefined;
  } catch (error) {
    if (hasCode(error, "not-found")) return undefined;
    const status = hasCode(error, "upgrade") ? "upgrade" : "unreadable";
    return { finding: { subject, status, problems: [describeError(error)] } };
  }
}

function warning(subject: string, problem: string, done: string, mend: () => void): Examined {
  const finding: Finding = { subject, status: "warning", problems: [problem] };
  const repair = async (): Promise<Finding> => {
    mend();
    return { ...finding, status: "repaired", repairs: [done] };
  };
  return { finding, repair };
}

function leftBehind(paths: string[]): string {
  return `An interrupted run left temporary files or locks: ${paths.slice(0, 3).join(", ")}${paths.length > 3 ? ", …" : ""}`;
}
