import type { Repository } from "../git/repository.ts";

/** Where a repair keeps what it replaces: inside the repository, where git does not look, and gone only with it. */
export class Aside {
  readonly folder: string;
  readonly #repository: Repository;

  constructor(repository: Repository, time: number) {
    this.#repository = repository;
    const stem = `${repository.path}/damaged/${new Date(time).toISOString().replaceAll(":", "-")}`;
    this.folder = stem;
    for (let number = 2; repository.disk.stat(this.folder); number++) this.folder = `${stem}-${number}`;
  }

  /** Does nothing if there is no such file. */
  move(name: string): void {
    const { disk, path } = this.#repository;
    if (disk.stat(`${path}/${name}`)) disk.move(`${path}/${name}`, `${this.folder}/${name}`);
  }

  copy(name: string): void {
    const { disk, path } = this.#repository;
    const data = disk.read(`${path}/${name}`);
    if (data && !disk.stat(`${this.folder}/${name}`)) disk.replace(`${this.folder}/${name}`, data);
  }
}
