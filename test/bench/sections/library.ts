import fs from "node:fs";
import { dirname } from "node:path";
import { folder, type Scale, workspace } from "../bench.ts";
import { longSession, openStore } from "../fixtures.ts";
import { libraryCall } from "../library.ts";
import { clocked, count, diskMegabytes, heading, medians, row } from "../measure.ts";
import { sizesAndShapes } from "./resume.ts";

const TEXT = "A reply of ordinary length, with a path such as src/main.ts in it. ".repeat(12);
const APPENDS = 128;

export default async function library(scale: Scale) {
  heading("The library");
  for (const [size, shape] of sizesAndShapes(scale)) {
    const { home, id, file } = await longSession(size, shape);
    const first = (call: string, args: string[]) => async () => (await libraryCall(call, args, 1)).cold;
    const [ours, theirs] = await medians(5, first("coppice context", [home, id]), first("pi context", [file]));
    row(`Open and build the context: ${count(size)}, ${shape}`, "ms", ours, "pi", theirs, size > 1000 ? 0.1 : 1);
  }
  for (const [size, shape] of sizesAndShapes(scale).filter(([size]) => size > 1000)) {
    const { home, id, file } = await longSession(size, shape);
    const before = diskMegabytes(`${home}/sessions`);
    row(`Disk: ${count(size)}, ${shape}`, "MB", before, "pi", diskMegabytes(dirname(file)), 0.5);
    const ours = await libraryCall("coppice fork", [home, id], 10);
    const forks = folder("pi-forks");
    const theirs = await libraryCall("pi fork", [file, workspace, forks], size > 20_000 ? 2 : 4);
    fs.rmSync(forks, { recursive: true });
    row("Fork it", "ms", ours.warm, "pi", theirs.warm, 0.05);
    row("Disk added by ten forks", "MB", diskMegabytes(`${home}/sessions`) - before, "before", before, 0.05);
  }
  await appending();
}

/** Means over a run of appends, so that packing is counted. */
async function appending() {
  const store = openStore(folder("home-append"));
  const sessionOf = (messages: number) =>
    store.create({ name: "append", workspace }, (batch, root) => {
      let head = root;
      for (let n = 0; n < messages; n++) head = batch.add([head], { kind: "assistant", text: TEXT + n });
      return new Map([["main", head]]);
    });
  const each = (append: () => unknown) => async () =>
    (await clocked(() => Array.from({ length: APPENDS }, append))()) / APPENDS;
  const [short, long] = [sessionOf(100), sessionOf(100_000)];
  const file = fs.openSync(`${folder("append")}/synced`, "a");
  const unsynced = `${folder("append")}/unsynced`;
  const [early, late, bare, asPi] = await medians(
    7,
    each(() => short.append({ kind: "assistant", text: TEXT })),
    each(() => long.append({ kind: "assistant", text: TEXT })),
    each(() => fs.writeSync(file, TEXT) && fs.fdatasyncSync(file)),
    each(() => fs.appendFileSync(unsynced, TEXT)),
  );
  row("Append one message, synced, packing included", "ms", early, "a write and fdatasync", bare, 10);
  row("The same at message 100,000", "ms", late, "a write and fdatasync", bare, 10);
  row("The same", "ms", early, "an append with no sync, as pi does", asPi);
}
