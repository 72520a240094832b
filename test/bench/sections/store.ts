import { rgPath } from "@vscode/ripgrep";
import { bareNode, coppice, env, type Scale, workspace } from "../bench.ts";
import { rareWord } from "../corpus.ts";
import { manySessions } from "../fixtures.ts";
import { libraryCall } from "../library.ts";
import { count, diskMegabytes, heading, medians, row, timed } from "../measure.ts";

export default async function store({ tenfold }: Scale) {
  heading("Many sessions of 150 messages");
  for (const size of tenfold ? [1000, 10_000] : [1000]) {
    const { files, home, importMs, importMb } = await manySessions(size);
    const megabytes = diskMegabytes(files);
    const sessions = `${count(size)} sessions`;
    row(
      `Import ${sessions} (${count(Math.round(megabytes))} MB)`,
      "s",
      importMs / 1000,
      "at 10 MB/s",
      megabytes / 10,
      1,
    );
    row("Its peak memory", "MB", importMb, "the bound", 300, 1);

    const word = rareWord(size / 2);
    const [list, search, rg, bare] = await medians(
      9,
      timed(coppice(home, "sessions"), "messages"),
      timed(coppice(home, "search", word), word),
      timed({ command: [rgPath, "-il", word, files], cwd: workspace, env }, ".jsonl"),
      timed(bareNode),
    );
    const ofPi = await libraryCall("pi list", [workspace, files], size > 1000 ? 2 : 4);
    if (ofPi.count !== size) throw new Error(`pi listed ${ofPi.count} of ${size}`);
    row(`List ${sessions}, whole process`, "ms", list, "pi's `list` alone", ofPi.warm, 0.1);
    row("Search them for a rare word, whole process", "ms", search, "bare Node", bare, size > 1000 ? undefined : 2);
    row("The same", "ms", search, "`rg -il` on pi's files", rg, size > 1000 ? 1 : undefined);
    row("Disk, index included", "MB", diskMegabytes(home), "pi", megabytes, 0.75);
  }
}
