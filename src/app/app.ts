import fs from "node:fs";
import { join, resolve } from "node:path";
import { Disk } from "../store/disk.ts";
import { Store } from "../store/store.ts";
import { editConfigFile, mergeConfigs, parseConfig } from "./config/config-file.ts";
import type { Config } from "./config/config-schema.ts";
import { ProjectSettings } from "./config/project-settings.ts";

export type Environment = Record<string, string | undefined>;

/** What every command works with: the store, the workspace and the settings. */
export class App {
  readonly env: Environment;
  readonly home: string;
  /** A real path, so that a symlink leads to the same sessions. */
  readonly workspace: string;
  readonly store: Store;
  /** The real disk, also when the store is in memory. */
  readonly disk: Disk = new Disk(fs);
  #config: Promise<Config> | undefined;
  #configStamp = "";
  #project: ProjectSettings | undefined;
  readonly #closers: (() => Promise<void>)[] = [];

  constructor(env: Environment, folder: string, store?: Store) {
    this.env = env;
    this.home = homeFolder(env);
    this.workspace = fs.realpathSync.native(folder);
    this.store = store ?? new Store({ fs, root: this.home });
  }

  /** False when the store lives in memory. */
  get saves(): boolean {
    return this.store.disk.fs === fs;
  }

  get configPath(): string {
    return join(this.home, "config.json");
  }

  get project(): ProjectSettings {
    this.#project ??= new ProjectSettings(this.disk, this.workspace, this.home);
    return this.#project;
  }

  /** The user's settings as they are now, under the project's if those are trusted. */
  config(): Promise<Config> {
    const stats = this.disk.stat(this.configPath);
    const stamp = `${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
    if (stamp !== this.#configStamp) this.#config = undefined;
    this.#configStamp = stamp;
    this.#config ??= this.#loadConfig();
    return this.#config;
  }

  /** Changes one of the user's settings; `undefined` removes it. */
  async configure(keys: string[], value: unknown): Promise<void> {
    await editConfigFile(this.disk, this.configPath, keys, value);
    this.#config = undefined;
  }

  trustProject(trusted: boolean): void {
    this.project.setTrusted(trusted);
    this.#config = undefined;
  }

  /** For what would keep the process alive, such as a server that was started. */
  onClose(close: () => Promise<void>): void {
    this.#closers.push(close);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#closers.splice(0).map((close) => close()));
  }

  async #loadConfig(): Promise<Config> {
    const own = await parseConfig(this.disk.read(this.configPath), this.configPath);
    const { files, folder, trusted } = this.project;
    return trusted ? mergeConfigs(own, await parseConfig(files.get("config.json"), `${folder}/config.json`)) : own;
  }
}

function homeFolder(env: Environment): string {
  if (env.COPPICE_HOME) return resolve(env.COPPICE_HOME);
  const user = env.HOME || process.getBuiltinModule("node:os").homedir();
  if (process.platform === "darwin") return join(user, "Library", "Application Support", "coppice");
  if (process.platform === "win32") return join(env.LOCALAPPDATA || join(user, "AppData", "Local"), "coppice");
  return join(env.XDG_DATA_HOME || join(user, ".local", "share"), "coppice");
}
