// What Codex keeps outside a rollout: its title, its subagents, and the start of a fork.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { filesUnder } from "../folders.ts";
import { noneSkipped } from "../format.ts";
import { fileInput } from "../inputs.ts";
import { some } from "../json.ts";
import { readRecords } from "../records.ts";

const FOLDERS = ["sessions", "archived_sessions"];

export class CodexHome {
  readonly #root: string;
  readonly #folders: string[];
  #rollouts: Promise<Map<string | undefined, string>> | undefined;
  #titles: Promise<Map<unknown, string | undefined>> | undefined;

  private constructor(root: string, folders: string[]) {
    this.#root = root;
    this.#folders = folders;
  }

  /** A rollout that was copied elsewhere has only its own folder. Each home is read once for `known`. */
  static around(rollout: string, known: Map<string, CodexHome>): CodexHome {
    const folder = dirname(rollout);
    const top = folder.replace(/([\\/]\d+){3}$/, "");
    const inHome = FOLDERS.includes(basename(top));
    const root = inHome ? dirname(top) : folder;
    const home = known.get(root) ?? new CodexHome(root, inHome ? FOLDERS.map((name) => join(root, name)) : [folder]);
    known.set(root, home);
    return home;
  }

  async rollout(id: string): Promise<string | undefined> {
    this.#rollouts ??= this.#listRollouts();
    return (await this.#rollouts).get(id);
  }

  async title(id: string): Promise<string | undefined> {
    this.#titles ??= this.#readTitles();
    return (await this.#titles).get(id);
  }

  async #listRollouts(): Promise<Map<string | undefined, string>> {
    const files = await Promise.all(
      this.#folders.filter(existsSync).map((folder) => filesUnder(folder, { depth: folder === this.#root ? 0 : 3 })),
    );
    return new Map(files.flat().map((file) => [/^rollout-.*(.{36})\.jsonl(\.zst)?$/.exec(basename(file))?.[1], file]));
  }

  async #readTitles(): Promise<Map<unknown, string | undefined>> {
    const titles = new Map<unknown, string | undefined>();
    const index = join(this.#root, "session_index.jsonl");
    if (!existsSync(index)) return titles;
    for await (const entry of readRecords(await fileInput(index), noneSkipped())) {
      titles.set(entry.id, some(entry.thread_name));
    }
    return titles;
  }
}
