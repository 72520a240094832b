import { execFile } from "node:child_process";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import { CoppiceError } from "../../core/errors.ts";
import { literalPattern } from "../../core/text.ts";
import type { Environment, Lent, SandboxOptions } from "../options.ts";
import { within } from "../paths.ts";
import { temporaryFolder } from "../temporary.ts";
import { findProgram } from "./execute.ts";

const SEATBELT = "/usr/bin/sandbox-exec";
/** Root keeps its capabilities unless they are dropped, and could remount everything for writing. */
const ISOLATION =
  "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent".split(" ");

const bwrap = (): string[] => [findProgram("bwrap", process.env) ?? "bwrap", ...ISOLATION];

function succeeds([program = "", ...args]: string[]): Promise<boolean> {
  return new Promise((resolve) => {
    execFile(program, [...args, "/bin/sh", "-c", ":"], { cwd: "/", env: {}, timeout: 10_000 }, (error) =>
      resolve(!error),
    );
  });
}

const overlayWorks = new WeakMap<Lent, Promise<boolean>>();

/** Shows a lent folder in each of `places`. Overlays need bubblewrap 0.11, and not every file system can bear one. */
async function lend(lent: Lent, places: string[]): Promise<string[]> {
  const { from, at, scratch } = lent;
  // An earlier command may have put a symlink on the way, through which the overlay would write.
  if (![from, at].every((folder) => existsSync(folder) && realpathSync(folder) === folder)) return [];
  const overlay = (place: string, index: number): string[] => {
    const work = join(scratch, String(index));
    mkdirSync(work, { recursive: true });
    return ["--overlay-src", from, "--overlay", at, work, place];
  };
  const mounts = places.flatMap(overlay);
  if (!overlayWorks.has(lent)) overlayWorks.set(lent, succeeds([...bwrap(), ...mounts]));
  return (await overlayWorks.get(lent)) ? mounts : places.flatMap((place) => ["--ro-bind", from, place]);
}

async function bubblewrap(
  root: string,
  { writable = [], alias, top = root, readable = [], lent = [] }: SandboxOptions,
  temporary: string,
  env: Environment,
): Promise<string[]> {
  // The private folder takes the place of /tmp, so whatever the command needs from the real one is put back.
  const needed = [root, ...writable, alias, env.HOME, ...(env.PATH ?? "").split(delimiter)];
  const kept = new Set(needed.flatMap((path) => path?.match(/^\/tmp\/[^/]+/) ?? []));
  const aliasOf = (path: string): string[] => (alias ? [resolve(alias, relative(root, path))] : []);
  const [topAlias] = aliasOf(top);
  const isHidden = topAlias !== undefined && within(topAlias, root) !== undefined;
  const lending = lent.map((folder) => lend(folder, [...(isHidden ? [] : [folder.at]), ...aliasOf(folder.at)]));
  return [
    ...[...bwrap(), "--bind", temporary, "/tmp"],
    ...[...kept].flatMap((path) => ["--ro-bind-try", path, path]),
    ...[...writable, root].flatMap((path) => ["--bind", path, path]),
    ...(topAlias ? ["--bind", top, topAlias] : []),
    ...readable.flatMap((link) => ["--tmpfs", dirname(link), "--ro-bind", realpathSync(link), link]),
    ...(await Promise.all(lending)).flat(),
    ...["--setenv", "TMPDIR", "/tmp", "--chdir", alias && isHidden ? alias : root, "--"],
  ];
}

/** Paths go in as parameters, so that none is read as part of the profile. */
function seatbelt(writable: string[], temporary: string): string[] {
  const folders = [...writable, temporary];
  const allowed = folders.map((_, index) => `(subpath (param "W${index}"))`).join(" ");
  const devices = '(regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|stdout|stderr|fd/.*)$")';
  const profile = `(version 1) (allow default) (deny file-write*) (allow file-write* ${allowed} ${devices})`;
  const parameters = folders.flatMap((folder, index) => ["-D", `W${index}=${folder}`]);
  return [SEATBELT, "-p", profile, ...parameters, "/usr/bin/env", `TMPDIR=${temporary}`];
}

let probe: Promise<boolean> | undefined;

/** Found out by trying, since a system may have the program and deny it what it needs. */
export function sandboxWorks(): Promise<boolean> {
  probe ??= succeeds(process.platform === "darwin" ? seatbelt([], "/var/empty") : bwrap());
  return probe;
}

/** Where a folder cannot be mounted in a second place, the command's own mentions of it are redirected. */
function redirect(command: string, alias: string | undefined, root: string): string {
  if (!alias) return command;
  return command.replace(
    new RegExp(`(?<![\\w./-])(${literalPattern(root)}|${literalPattern(alias)})(?![\\w.-])`, "g"),
    () => root,
  );
}

const temporaries = new Map<string, string>();

/** How to run a command so that it can write only to the root, the writable folders and a private temporary one. */
export async function confine(
  root: string,
  sandbox: SandboxOptions,
  command: string,
  env: Environment,
): Promise<{ wrapper: string[]; command: string }> {
  const redirected = redirect(command, sandbox.alias, root);
  if (sandbox.unconfined) return { wrapper: [], command: redirected };
  if (!(await sandboxWorks())) {
    throw new CoppiceError("denied", "The command was not run, because no sandbox works on this machine", {
      hint: "On Linux, install bubblewrap and allow it user namespaces.",
    });
  }
  const temporary = temporaries.get(root) ?? temporaryFolder();
  temporaries.set(root, temporary);
  const writable = (sandbox.writable ?? []).filter(existsSync).map((folder) => realpathSync(folder));
  if (process.platform === "darwin") return { wrapper: seatbelt([root, ...writable], temporary), command: redirected };
  const alias = sandbox.alias && existsSync(sandbox.alias) ? realpathSync(sandbox.alias) : undefined;
  const wrapper = await bubblewrap(root, { ...sandbox, writable, alias }, temporary, env);
  return { wrapper, command: alias ? command : redirected };
}
