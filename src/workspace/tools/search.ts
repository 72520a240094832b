import { basename, dirname, isAbsolute, posix } from "node:path";
import picomatch from "picomatch";
import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { PreparedCall, ToolContext, ToolOutcome } from "../../core/tool.ts";
import { statExisting } from "../content.ts";
import type { WorkspaceOptions } from "../options.ts";
import { isSensitive } from "../paths.ts";
import { childEnvironment, mask } from "../secrets.ts";
import { MAX_RESULT_LENGTH, prepareReading } from "./read.ts";
import { ripgrep } from "./ripgrep.ts";

const MAX_RESULTS = 500;

/** Applied to ripgrep's output, because a glob given to ripgrep brings ignored files back in. */
function globTest(glob: string): (path: string) => boolean {
  if (glob.startsWith("!")) {
    const excluded = globTest(glob.slice(1));
    return (path) => !excluded(path);
  }
  const matches = picomatch(glob || "*", { dot: true });
  return glob.includes("/") ? (path) => matches(path) : (path) => matches(basename(path));
}

function report(lines: string[], notes: (string | undefined | false)[]): ToolOutcome {
  const shown: string[] = [];
  let length = 0;
  for (const line of lines.slice(0, MAX_RESULTS)) {
    length += line.length;
    if (length <= MAX_RESULT_LENGTH) shown.push(line);
  }
  const cut = shown.length < lines.length && `Only ${shown.length} results are shown. Narrow the search.`;
  const remarks = [cut, ...notes].filter(Boolean).map((note) => `[${note}]`);
  return { text: [shown.join("\n") || "No matches.", ...remarks].join("\n") };
}

export function prepareGlob(
  options: WorkspaceOptions,
  input: { pattern: string; path?: string },
  { signal }: ToolContext,
): PreparedCall {
  let { pattern, path = "." } = input;
  if (isAbsolute(pattern) || /^(~|\.\.)\//.test(pattern)) {
    const { base, glob } = picomatch.scan(pattern);
    const folder = glob ? base : dirname(base);
    [path, pattern] = [folder.startsWith("..") ? posix.join(path, folder) : folder, `./${glob || basename(base)}`];
  }
  return prepareReading(options, path, async (location) => {
    if (!statExisting(location).isDirectory()) {
      throw new CoppiceError("usage", `${location.path} is not a folder`, { hint: "Give a folder as path." });
    }
    const matches = globTest(pattern);
    const found: string[] = [];
    const take = (file: string): boolean =>
      !matches(file) || found.push(posix.join(location.path, file)) <= MAX_RESULTS;
    const warning = await ripgrep(["--files"], location.real, "\0", take, { signal, env: childEnvironment(options) });
    return report(found.sort(), [warning]);
  });
}

interface GrepInput {
  pattern: string;
  path?: string;
  glob?: string;
  ignore_case?: boolean;
  literal?: boolean;
  context?: number;
}

/** One line of `rg --json`. A text that is not UTF-8 comes as base64. */
interface GrepRecord {
  type: string;
  data: { path: GrepText; lines: GrepText; line_number: number };
}
type GrepText = { text?: string; bytes?: string };
const textOf = ({ text, bytes = "" }: GrepText): string => text ?? Buffer.from(bytes, "base64").toString();

export function prepareGrep(options: WorkspaceOptions, input: GrepInput, { signal }: ToolContext): PreparedCall {
  return prepareReading(options, input.path ?? ".", async (location) => {
    const stats = statExisting(location);
    if (!stats.isDirectory() && !stats.isFile()) {
      throw new CoppiceError("usage", `${location.path} is not a regular file`, { hint: "Name a file or folder." });
    }
    const args = [
      ...(input.ignore_case ? ["--ignore-case"] : []),
      ...(input.literal ? ["--fixed-strings"] : []),
      ...["--json", "--crlf", "--max-filesize=64M", `--context=${input.context ?? 0}`, `--regexp=${input.pattern}`],
      ...["--", stats.isFile() ? `./${basename(location.real)}` : "."],
    ];
    const folder = stats.isFile() ? posix.dirname(location.path) : location.path;
    const matches = globTest(input.glob ?? "");
    const found: { path: string; line: string }[] = [];
    let searched = false;
    const take = (record: string): boolean => {
      const { type, data } = JSON.parse(record) as GrepRecord;
      searched = true;
      if (type !== "match" && type !== "context") return true;
      const inner = posix.normalize(textOf(data.path));
      const path = posix.join(folder, inner);
      // Not even the fact of a match is told: repeated guesses would spell out the content.
      if ((isSensitive(path) && !location.sensitive) || options.isGuarded?.(path)) return true;
      if (!matches(inner) && !matches(path)) return true;
      const text = mask(options, textOf(data.lines)).replace(/\r?\n$/, "");
      const shown =
        text.length > 500
          ? `${text.slice(0, 500).toWellFormed()} [${plural(text.length - 500, "more character")}]`
          : text;
      return (
        found.push({ path, line: [path, data.line_number, shown].join(type === "match" ? ":" : "-") }) <= MAX_RESULTS
      );
    };
    const cwd = stats.isFile() ? dirname(location.real) : location.real;
    const warning = await ripgrep(args, cwd, "\n", take, { signal, env: childEnvironment(options) });
    if (warning && !searched) throw new CoppiceError("tool", warning, { hint: "Check the pattern, or set literal." });
    found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
    return report(
      found.map(({ line }) => line),
      [warning],
    );
  });
}
