import { CoppiceError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { type Remote, scrubbed } from "./address.ts";
import { type Listing, parseListing } from "./layout.ts";
import { checkLimit } from "./limits.ts";
import type { Staging } from "./staging.ts";

export interface GitRequest {
  input?: string;
  /** Git is stopped when it has said nothing for this long. */
  silenceSeconds?: number;
  /** Called now and then while git runs; if it throws, git is stopped. */
  watch?(): void;
}

export interface GitAnswer {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs the user's git, in English. */
export type RunGit = (args: string[], request?: GitRequest) => Promise<GitAnswer>;

export interface Changes {
  /** The refs to create or move forward, by the remote's names. */
  updates: Map<string, string>;
  deletions: string[];
  /** Refs that are deleted or replaced only if they still are at this commit. */
  expected: Map<string, string>;
}

const ANSWER_SECONDS = 30;
const TRANSFER_SECONDS = 120;

/** By what git or ssh says: the cause, and the remedy. The first that matches counts. */
const FAILURES: [RegExp, string, string][] = [
  [
    /host key verification failed/i,
    "has an SSH host key that is not known here",
    "Connect once with `ssh` to check it.",
  ],
  [
    /authentication failed|could not read (username|password)|permission denied \(|error: 40[13]|access denied/i,
    "refused the login",
    "Set up a credential helper or an SSH key, so that `git ls-remote` works on it without asking.",
  ],
  [
    /not appear to be a git repo|repository .*not found|is this a git repo|not a git repo|gitfile|not look like a v\d/i,
    "is not a git repository",
    "Check the address; `git init --bare PATH` makes one.",
  ],
  [
    /could not resolve|couldn't connect|failed to connect|connection (refused|reset|closed|timed)|unreachable|no answer/i,
    "cannot be reached",
    "Check the address and the network.",
  ],
];

/** The remote changed between our look at it and our request. */
const RACED =
  /fetch first|non-fast-forward|stale info|cannot lock ref|failed to update ref|couldn't find remote ref|not our ref/;
const MALFORMED = /fsck error|index-pack (failed|died)|did not send all necessary|lacks these prerequisite/;

/** The remote would not let a branch be deleted. */
export class DeletionRefused extends CoppiceError {}

/** Talks to one remote. */
export class Transport {
  readonly remote: Remote;
  readonly #git: RunGit;

  constructor(remote: Remote, git: RunGit) {
    this.remote = remote;
    this.#git = git;
  }

  async list(): Promise<Listing> {
    const answer = await this.#git(["ls-remote", "--symref", "--", this.remote.url], {
      silenceSeconds: ANSWER_SECONDS,
    });
    if (!answer.ok) throw this.#failure(answer);
    return parseListing(answer.stdout);
  }

  /** Brings what these refs lead to into `staging`, checked by git's fsck and within the limits of size. */
  async fetch(staging: Staging, refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    const options = ["--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--stdin"];
    const watch = (): void => checkLimit("packBytes", staging.size());
    const before = new Set(staging.objects.packs().map(({ stem }) => stem));
    await this.#run(staging, ["fetch", ...options, "--", this.remote.url], { input: `${refs.join("\n")}\n`, watch });
    watch();

    const oids = staging.objects.list();
    checkLimit("objects", oids.length);
    const input = oids.map((oid) => `${oid}\n`).join("");
    const sizes = (await this.#run(staging, ["cat-file", "--buffer", "--batch-check=%(objectsize)"], { input }))
      .split("\n")
      .map(Number);
    for (const size of sizes) checkLimit("objectBytes", size);
    checkLimit(
      "totalBytes",
      sizes.reduce((sum, size) => sum + size, 0),
    );
    // Before version 2.46, git checks nothing that it fetches from a bundle.
    if (staging.objects.disk.stat(this.remote.url)?.isDirectory() !== false) return;
    for (const { stem } of staging.objects.packs().filter(({ stem }) => !before.has(stem))) {
      await this.#run(staging, ["index-pack", "--verify", "--strict", `${stem}.pack`]);
    }
  }

  /** All of it happens, or none. */
  async push(staging: Staging, { updates, deletions, expected }: Changes): Promise<void> {
    staging.setRefs(updates);
    const options = ["--atomic", "--porcelain", "--progress", "--no-follow-tags", "--no-recurse-submodules"];
    const leases = Array.from(expected, ([ref, oid]) => `--force-with-lease=${ref}:${oid}`);
    const specs = ["refs/*:refs/*", ...deletions.map((ref) => `:${ref}`)];
    await this.#run(staging, ["push", ...options, ...leases, "--", this.remote.url, ...specs]);
  }

  /** Writes the refs as a bundle, from which `git clone` checks out `head`. */
  async bundle(staging: Staging, refs: Map<string, string>, head: string, path: string): Promise<void> {
    staging.setRefs(refs, head);
    await this.#run(staging, ["bundle", "create", "--progress", path, "--all"]);
  }

  async #run(staging: Staging, args: string[], request: GitRequest = {}): Promise<string> {
    const answer = await this.#git([`--git-dir=${staging.path}`, ...args], {
      silenceSeconds: TRANSFER_SECONDS,
      ...request,
    });
    if (!answer.ok) throw this.#failure(answer, args[0]);
    return answer.stdout;
  }

  #failure({ stdout, stderr }: GitAnswer, command?: string): CoppiceError {
    const { label } = this.remote;
    const rejected = stdout.split("\n").filter((line) => line.startsWith("!") && !/atomic|transaction/.test(line));
    const lines = [...stderr.split(/[\r\n]+/), ...rejected].map((line) => scrubbed(line, this.remote));
    const said = lines.filter(
      (line) => line.trim() && !/\d+% \(|objects: \d|^(remote: )?(Total|Delta|hint)|^To /.test(line),
    );
    const all = said.join("\n");
    const reason = oneLine((said[0] ?? "git failed").replace(/^((remote|fatal|error): )+/, ""), 200).replace(/\.$/, "");
    if (rejected.some((line) => line.startsWith("!\t:") && !RACED.test(line))) {
      const hint = "Allow the deletion of branches there.";
      return new DeletionRefused("remote", `${label} does not let a branch be deleted (${reason})`, { hint });
    }
    // Git itself says "[rejected]" of a push that lost a race.
    if (/\[remote rejected\] \(non-fast-forward|force.push/i.test(all)) {
      const hint = "Nothing was removed. Make another branch the default one there, so that this one can be deleted.";
      return new CoppiceError("remote", `${label} does not let its default branch be emptied (${reason})`, { hint });
    }
    if (command === "index-pack" || (command === "fetch" && MALFORMED.test(all))) {
      return new CoppiceError("damaged", `${label} sent malformed data (${reason})`, { hint: "Nothing was pulled." });
    }
    if (RACED.test(all))
      return new CoppiceError("conflict", `${label} changed meanwhile (${reason})`, { hint: "Try again." });
    const [, cause = "failed", hint = "Check that git itself works with it."] =
      FAILURES.find(([pattern]) => pattern.test(all)) ?? [];
    return new CoppiceError("remote", `${label} ${rejected.length > 0 ? "refused the push" : cause} (${reason})`, {
      hint,
    });
  }
}
