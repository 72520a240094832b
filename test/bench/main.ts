// Usage: npm run bench -- [--quick] [SECTION...]. With --quick, the sizes ten times the usual are left out.
import { cpus, networkInterfaces } from "node:os";
import { parseArgs } from "node:util";
import { closeBench, peerVersions } from "./bench.ts";

// Capture runs in this process, so it comes before the large sessions make starting git slow from here.
const SECTIONS = ["start", "capture", "resume", "library", "store", "sharing", "web", "commands"];

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.filter((name) => !SECTIONS.includes(name));
if (unknown.length > 0) throw new Error(`No section ${unknown}. The sections are ${SECTIONS.join(", ")}.`);

const network = Object.keys(networkInterfaces()).join(", ");
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${peerVersions()}, network: ${network}`);
process.on("SIGINT", () => process.exit(130)).on("exit", closeBench);
for (const name of positionals.length > 0 ? positionals : SECTIONS) {
  const section = await import(`./sections/${name}.ts`);
  await section.default({ tenfold: !values.quick });
}
process.exit();
