// Finds the files to read under the paths that were given.
import { realpath, stat } from "node:fs/promises";
import { basename, dirname, sep } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { filesUnder } from "./folders.ts";
import { SESSION_FILE } from "./inputs.ts";
import { isCompanion } from "./usual-places.ts";

export interface Source {
  path: string;
  /** How to call it in a message, if not by its path. */
  name?: string;
  /** Found by looking, not named by the user, so it is no fault if it is empty. */
  found?: boolean;
}

const CHATGPT_LIST = /^conversations(-\d+)?\.json$/;
const CHATGPT_ACCOUNT = /^(chat\.html|user\.json)$/;

/** Files in the order in which they were added, each once under whatever name. It may grow while it is read. */
export class Sources {
  readonly files: Source[] = [];
  /** Files in a folder whose names say that they are something else. */
  readonly ignored: string[] = [];
  readonly #added = new Set<string>();
  readonly #onError: (path: string, error: unknown) => void;

  constructor(onError: (path: string, error: unknown) => void) {
    this.#onError = onError;
  }

  async add(source: Source): Promise<void> {
    try {
      const real = await realpath(source.path);
      if (this.#added.has(real)) return;
      this.#added.add(real);
      if (!(await stat(real)).isDirectory()) this.files.push(source);
      else if (!source.found) await this.#addFolder(source.path);
    } catch (error) {
      this.#onError(source.name ?? source.path, error);
    }
  }

  async #addFolder(folder: string): Promise<void> {
    const all = await filesUnder(folder, { onError: this.#onError });
    const holding = (name: RegExp): string[] =>
      all.filter((file) => name.test(basename(file))).map((file) => dirname(file) + sep);
    const lists = new Set(holding(CHATGPT_LIST));
    const exports = holding(CHATGPT_ACCOUNT).filter((each) => lists.has(each));
    // The rest of an unpacked ChatGPT export is uploads and account details.
    const files = all.filter(
      (file) =>
        CHATGPT_LIST.test(basename(file)) || !(isCompanion(file) || exports.some((each) => file.startsWith(each))),
    );
    if (!files.some((file) => SESSION_FILE.test(file))) {
      throw new CoppiceError("not-found", "The folder holds no sessions: no .json, .jsonl, .zst or .zip files", {
        hint: "Name a file to have it read whatever it is called.",
      });
    }
    for (const path of files) {
      if (SESSION_FILE.test(path)) await this.add({ path, found: true });
      else this.ignored.push(path);
    }
  }
}
