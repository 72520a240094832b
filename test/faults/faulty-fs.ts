// memfs, with every call a step that can fail, and a record of what would outlive a power cut.
//
// The model is POSIX at its least generous: a file's data lasts only once the file is synced, and a name only once its
// folder is. Changes to names that were not synced may last in any combination, though each rename is atomic.
import { basename, dirname } from "node:path";
import { memfs } from "memfs";
import type { FileSystem } from "../../src/store/index.ts";

interface Node {
  /** Absent for a folder. */
  data?: Buffer;
  synced?: Buffer;
}

/** Names set or removed together. It lasts once the folder of the last one is synced. */
interface Change {
  names: [folder: Node, name: string, node: Node | undefined][];
  synced: boolean;
}

export interface Step {
  call: string;
  path: string;
}

/** What lasts of that which was not synced: everything, as after a kill, or no data and the chosen changes of names. */
export type Survivors = "all" | ((unsynced: number) => boolean);

const CHANGING = /^(open|writeFile|fsync|mkdir|rename|link|unlink|rmdir)Sync$/;

export const systemError = (code: string, { call, path }: Step) =>
  Object.assign(new Error(`${code}: injected, ${call} '${path}'`), { code, syscall: call });

export class FaultyFs {
  readonly fs: FileSystem;
  /** Runs before each call. It may throw, or return "skip" to leave a sync out. */
  onStep: (step: Step) => unknown = () => {};
  readonly #memory = memfs().fs;
  readonly #root: Node = {};
  readonly #live = new Map<Node, Map<string, Node>>();
  readonly #changes: Change[] = [];
  readonly #open = new Map<number, { node: Node; path: string }>();
  /** Counts the calls that change what a crash leaves. */
  version = 0;

  constructor() {
    const calls = `open close read writeFile fsync fstat stat readFile readdir mkdir rename link unlink rmdir`.split(
      " ",
    );
    const fs: any = Object.fromEntries(
      calls.map((name) => [`${name}Sync`, (...args: any[]) => this.#call(`${name}Sync`, args)]),
    );
    // Removing a tree is many steps on a real disk too.
    fs.rmSync = (path: string) => {
      const stats = fs.statSync(path, { throwIfNoEntry: false });
      if (!stats) return;
      if (!stats.isDirectory()) return fs.unlinkSync(path);
      for (const name of fs.readdirSync(path)) fs.rmSync(`${path}/${name}`);
      fs.rmdirSync(path);
    };
    this.fs = fs;
  }

  get unsynced() {
    return this.#changes.filter(({ synced }) => !synced).length;
  }

  /** The disk as the next run finds it, some time later. This one is left as it is. */
  after(survivors: Survivors) {
    const next = new FaultyFs();
    const copies = new Map([[this.#root, next.#root]]);
    const copy = (node: Node) => {
      const kept = node.data && (node.synced ?? Buffer.alloc(0));
      if (!copies.has(node)) copies.set(node, survivors === "all" ? { ...node } : { data: kept, synced: kept });
      return copies.get(node)!;
    };
    let unsynced = 0;
    for (const { names, synced } of this.#changes) {
      if (!synced && survivors !== "all" && !survivors(unsynced++)) continue;
      const change: Change = {
        names: names.map(([folder, name, node]) => [copy(folder), name, node && copy(node)]),
        // What a killed process did not sync can still be lost later.
        synced: synced || survivors !== "all",
      };
      next.#changes.push(change);
      apply(next.#live, change);
    }
    for (const [path, data] of next.files()) {
      if (data) next.#memory.writeFileSync(path, data);
      else next.#memory.mkdirSync(path);
    }
    next.age();
    return next;
  }

  /** Lets so much time pass that locks are stale, and claims are from before a restart. */
  age() {
    for (const path of this.files().keys()) if (/\.lock$|\/run\//.test(path)) this.#memory.utimesSync(path, 1, 1);
  }

  /** Every file and, as undefined, every folder. */
  files(folder = this.#root, path = "", found = new Map<string, Buffer | undefined>()) {
    for (const [name, node] of this.#live.get(folder) ?? []) {
      found.set(`${path}/${name}`, node.data);
      if (!node.data) this.files(node, `${path}/${name}`, found);
    }
    return found;
  }

  #call(call: string, args: any[]) {
    const [first, second] = args;
    const opened = typeof first === "number" ? this.#open.get(first)! : undefined;
    try {
      if (this.onStep({ call, path: opened?.path ?? first }) === "skip") return undefined;
    } catch (error) {
      // A write that fails has usually written some.
      if (call === "writeFileSync") this.#perform(call, [first, Buffer.from(second).subarray(0, second.length >> 1)]);
      throw error;
    }
    return this.#perform(call, args);
  }

  #perform(call: string, args: any[]) {
    const [first, second] = args;
    const node = typeof first === "number" ? this.#open.get(first)!.node : this.#find(first);
    // memfs would put a folder in the place of one that is not empty.
    if (call === "renameSync" && this.#live.get(this.#find(second)!)?.size)
      throw systemError("ENOTEMPTY", { call, path: second });
    // And it counts a file that is replaced as still in its folder.
    if (call === "renameSync" && node && this.#find(second)?.data) this.#memory.unlinkSync(second);
    const result = call === "fsyncSync" ? undefined : (this.#memory as any)[call](...args);
    if (CHANGING.test(call) && second !== "r") this.version++;
    if (call === "openSync") {
      if (!node) this.#change([[first, { data: Buffer.alloc(0) }]]);
      this.#open.set(result, { node: this.#find(first)!, path: first });
    } else if (call === "writeFileSync") node!.data = Buffer.concat([node!.data!, Buffer.from(second)]);
    else if (call === "fsyncSync") this.#sync(node!);
    else if (call === "mkdirSync") this.#change([[first, {}]]);
    else if (call === "linkSync") this.#change([[second, node]]);
    else if (call === "unlinkSync" || call === "rmdirSync") this.#change([[first, undefined]]);
    else if (call === "renameSync")
      this.#change([
        [first, undefined],
        [second, node],
      ]);
    return result;
  }

  #sync(node: Node) {
    node.synced = node.data;
    // What lasts takes along the earlier changes to the same names, which cannot come after it.
    const settled: Change["names"] = [];
    for (const change of this.#changes.filter(({ synced }) => !synced).reverse()) {
      const follows = change.names.some(([folder, name]) =>
        settled.some(([at, other]) => at === folder && other === name),
      );
      change.synced = change.names.at(-1)![0] === node || follows;
      if (change.synced) settled.push(...change.names);
    }
  }

  #change(paths: [string, Node | undefined][]) {
    const names: Change["names"] = paths.map(([path, node]) => [this.#find(dirname(path))!, basename(path), node]);
    const change = { names, synced: false };
    this.#changes.push(change);
    apply(this.#live, change);
  }

  #find(path: string) {
    const names = path.split("/").filter((name) => name && name !== ".");
    return names.reduce<Node | undefined>((folder, name) => folder && this.#live.get(folder)?.get(name), this.#root);
  }
}

function apply(folders: Map<Node, Map<string, Node>>, { names }: Change) {
  for (const [folder, name, node] of names) {
    if (!folders.has(folder)) folders.set(folder, new Map());
    if (node) folders.get(folder)!.set(name, node);
    else folders.get(folder)!.delete(name);
  }
}
