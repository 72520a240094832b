import { bareNode, codex, coppice, folder, pi } from "../bench.ts";
import { heading, type Launch, medians, row, timed } from "../measure.ts";
import { ANSWER } from "../model.ts";
import { inTerminal } from "../terminal.ts";

/** The keys are typed at once and wait in the terminal, which does not echo them, until the program draws them. */
const untilKeys = (launch: Launch) => async () => {
  const started = performance.now();
  const terminal = inTerminal(launch);
  await terminal.type("zqxj", "zqxj");
  const ms = performance.now() - started;
  await terminal.close();
  return ms;
};

export default async function start() {
  heading("Starting");
  const home = folder("home-start");
  const [ours, ofPi, ofCodex, bare] = await medians(
    15,
    timed(coppice(home, "say something"), ANSWER),
    timed(pi("-p", "say something"), ANSWER),
    timed(codex("exec", "say something"), ANSWER),
    timed(bareNode),
  );
  row("One-shot answer, whole process", "ms", ours, "pi", ofPi, 0.5);
  row("The same", "ms", ours, "Codex", ofCodex, 1);
  row("The same", "ms", ours, "bare Node", bare);
  const [chat, chatOfPi] = await medians(9, untilKeys(coppice(home)), untilKeys(pi()));
  row("Start until the chat takes keys", "ms", chat, "pi", chatOfPi, 0.5);
}
