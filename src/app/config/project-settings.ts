import type { Disk } from "../../store/disk.ts";
import { sha1 } from "../../store/git/object.ts";

const LARGEST_FILE = 1024 * 1024;

/** Hidden files are what editors and macOS leave beside the real ones. */
export function agentFilesIn(disk: Disk, folder: string): string[] {
  return disk
    .list(`${folder}/agents`)
    .filter((name) => /^[^.].*\.md$/i.test(name))
    .sort();
}

/** The `.coppice` folder of a workspace, read once, so that what is trusted is what is used. */
export class ProjectSettings {
  readonly folder: string;
  /** By path within the folder: `config.json` and `agents/*.md`. */
  readonly files = new Map<string, Buffer>();
  readonly #disk: Disk;
  readonly #trustFolder: string;

  constructor(disk: Disk, workspace: string, home: string) {
    this.#disk = disk;
    this.folder = `${workspace}/.coppice`;
    this.#trustFolder = `${home}/trusted`;
    // Coppice's own home may well be `~/.coppice`.
    if (this.folder === home) return;
    const agents = agentFilesIn(disk, this.folder);
    for (const name of ["config.json", ...agents.map((name) => `agents/${name}`)]) {
      const size = disk.stat(`${this.folder}/${name}`)?.size;
      const data = size && size <= LARGEST_FILE && disk.read(`${this.folder}/${name}`);
      if (data) this.files.set(name, data);
    }
  }

  /** Trust is for these exact files in this folder: any change takes it back. */
  get trusted(): boolean {
    return this.files.size === 0 || this.#disk.read(this.#trustFile())?.toString() === this.#fingerprint();
  }

  setTrusted(trusted: boolean): void {
    if (trusted) this.#disk.replace(this.#trustFile(), this.#fingerprint());
    else this.#disk.remove(this.#trustFile());
  }

  /** The files, for a person to judge. */
  describe(): string {
    return Array.from(this.files, ([name, data]) => `.coppice/${name}:\n${data.toString().trim()}`).join("\n\n");
  }

  #trustFile(): string {
    return `${this.#trustFolder}/${sha1(this.folder)}`;
  }

  #fingerprint(): string {
    const { createHash } = process.getBuiltinModule("node:crypto");
    const files = Array.from(this.files, ([name, data]) => [name, data.toString("base64")]);
    return createHash("sha256").update(JSON.stringify(files)).digest("hex");
  }
}
