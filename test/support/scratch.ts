import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that is removed when the test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "coppice-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Nothing of the developer's own git set-up, keys or proxies reaches a test. */
export const cleanEnv = {
  PATH: process.env.PATH,
  LANG: "C.UTF-8",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
};

/** Runs stock git, and throws if it fails. */
export function git(cwd: string, ...args: string[]) {
  return execFileSync("git", args, {
    cwd,
    env: cleanEnv,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 30,
  }).trimEnd();
}

export function fsck(repository: string) {
  return git(repository, "fsck", "--strict", "--no-dangling");
}

/** A git project with these files committed. */
export function project(files: Record<string, string | Uint8Array> = { "README.md": "hello\n" }) {
  const folder = scratch(files);
  git(folder, "init", "-q", "-b", "main");
  git(folder, "add", "-A");
  git(folder, "commit", "-q", "-m", `Start ${folder}`);
  return folder;
}
