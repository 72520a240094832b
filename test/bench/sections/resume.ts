import { coppice, model, pi, type Scale } from "../bench.ts";
import { longSession, type Shape } from "../fixtures.ts";
import { count, heading, medians, row, runWithMemory, timed } from "../measure.ts";
import { ANSWER } from "../model.ts";

export function sizesAndShapes({ tenfold }: Scale): [number, Shape][] {
  const shapes: Shape[] = ["imported", "chatted", "after git gc"];
  const usual = [1000, 20_000].flatMap((size) => shapes.map((shape): [number, Shape] => [size, shape]));
  return [[1000, "never compacted"], ...usual, ...(tenfold ? [[200_000, "imported"] as [number, Shape]] : [])];
}

export default async function resume(scale: Scale) {
  heading("Resuming to an answer, whole process");
  const sent = () => JSON.parse(model.lastRequest.toString()).messages.length;
  for (const [size, shape] of sizesAndShapes(scale)) {
    const { home, file } = await longSession(size, shape);
    const [ours, theirs] = [coppice(home, "-c", "go on"), pi("--session", file, "-p", "go on")];
    const [ms, msOfPi] = await medians(size > 20_000 ? 3 : 7, timed(ours, ANSWER), timed(theirs, ANSWER));
    const [{ mb }, context] = [await runWithMemory(ours), sent()];
    const [{ mb: mbOfPi }, contextOfPi] = [await runWithMemory(theirs), sent()];
    if (Math.abs(context - contextOfPi) > 2) throw new Error(`Unlike contexts: ${context} and ${contextOfPi} messages`);
    row(`${count(size)} messages (${count(context)} live), ${shape}`, "ms", ms, "pi", msOfPi, size > 1000 ? 0.33 : 0.5);
    if (size > 1000) row("Its peak memory", "MB", mb, "pi", mbOfPi, 0.5);
  }
}
