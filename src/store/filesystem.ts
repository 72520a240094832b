export interface FileStats {
  ino: number;
  size: number;
  mtimeMs: number;
  isDirectory(): boolean;
}

/** The calls that the store makes. `node:fs` and memfs both have them. */
export interface FileSystem {
  openSync(path: string, flags: string, mode?: number): number;
  closeSync(descriptor: number): void;
  readSync(descriptor: number, buffer: Buffer, offset: number, length: number, position: number): number;
  writeFileSync(descriptor: number, data: Uint8Array | string): void;
  fsyncSync(descriptor: number): void;
  fstatSync(descriptor: number): FileStats;
  statSync(path: string, options: { throwIfNoEntry: false }): FileStats | undefined;
  readFileSync(path: string): Buffer | string;
  readdirSync(path: string): unknown[];
  mkdirSync(path: string, options: { mode: number }): unknown;
  renameSync(from: string, to: string): void;
  linkSync(from: string, to: string): void;
  unlinkSync(path: string): void;
  rmdirSync(path: string): void;
  rmSync(path: string, options: { recursive: true; force: true }): void;
}
