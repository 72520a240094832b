// Brings other tools' sessions into this installation, from paths, from standard input or from their usual folders.
import { createReadStream, createWriteStream, fstatSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { setFlagsFromString } from "node:v8";
import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { type ImportReport, importSources } from "../../import/importer.ts";
import type { Source } from "../../import/sources.ts";
import { hasOpenCode, usualPlaces } from "../../import/usual-places.ts";
import { WarmUp } from "../../store/search/warm-up.ts";
import { App } from "../app.ts";
import { cancelled, confirm, type Interaction } from "../interaction.ts";
import { placementOf, type WorkspacePlacement } from "../sessions/project-identity.ts";

export interface ImportRequest {
  paths: string[];
  here: boolean;
  deleted: boolean;
  yes: boolean;
  /** False where standard input belongs to the front end. */
  ownsStdin: boolean;
  signal: AbortSignal;
}

const PROGRESS_EVERY_MS = 100;
/** From here on, the garbage that V8 lets pile up is worth the time that it takes to collect sooner. */
const MANY_SESSIONS = 10;
const FRUGAL = ["--semi-space-growth-factor=1", "--heap-growing-percent=50"];

export async function importHistory(app: App, ui: Interaction, request: ImportRequest): Promise<ImportReport> {
  // A stream is read once, and telling a format or opening an archive takes more. So it is copied to a private file.
  let spool: string | undefined;
  const copyOf = async (stream: NodeJS.ReadableStream, name: string): Promise<Source> => {
    spool ??= await mkdtemp(join(tmpdir(), "coppice-import-"));
    const path = join(await mkdtemp(join(spool, "input-")), "input");
    ui.progress(`Reading ${name}`);
    await pipeline(stream, createWriteStream(path), { signal: request.signal }).catch((error) => {
      throw request.signal.aborted ? cancelled() : error;
    });
    return { path, name };
  };
  try {
    const sources: Source[] = [];
    for (const given of new Set(request.paths)) {
      const path = resolve(
        app.workspace,
        given.replace(/^~(?=$|[\\/])/, () => userHome(app)),
      );
      if (given === "-" || given === "/dev/stdin") sources.push(await copyOf(stdin(request), "standard input"));
      else if (isPipe(path)) sources.push(await copyOf(createReadStream(path), given));
      else sources.push({ path });
    }
    if (sources.length === 0 && hasPipedInput(request)) {
      const piped = await copyOf(process.stdin, "standard input");
      if (statSync(piped.path).size > 0) sources.push(piped);
    }
    return await importInto(
      app,
      ui,
      sources.length > 0 ? sources : await offerUsualPlaces(app, ui, request.yes),
      request,
    );
  } finally {
    if (spool) await rm(spool, { recursive: true, force: true });
  }
}

function userHome({ env }: App): string {
  return env.HOME || homedir();
}

function stdin({ ownsStdin }: ImportRequest): NodeJS.ReadableStream {
  if (ownsStdin) return process.stdin;
  throw new CoppiceError("usage", "Standard input can be imported only in a shell", { hint: "Give a file's path." });
}

function isPipe(path: string): boolean {
  try {
    return statSync(path).isFIFO();
  } catch {
    // The importer names what is wrong with the path.
    return false;
  }
}

/** A program that starts `import --yes` may leave it a socket that never ends. */
function hasPipedInput({ ownsStdin, yes }: ImportRequest): boolean {
  const input = ownsStdin ? fstatSync(0) : undefined;
  return input !== undefined && (input.isFIFO() || input.isFile() || (input.isSocket() && !yes));
}

async function offerUsualPlaces(app: App, ui: Interaction, yes: boolean): Promise<Source[]> {
  const machine = { home: userHome(app), env: app.env, platform: process.platform };
  ui.progress("Looking for other tools' sessions");
  const places = await usualPlaces(machine);
  ui.progress(undefined);
  if (await hasOpenCode(machine)) {
    ui.notice("OpenCode keeps its sessions in a database. Import one with `opencode export ID | coppice import -`.");
  }
  if (places.length === 0) ui.notice("Found no sessions in other tools' usual folders. Give a path: `import PATH`.");
  else {
    const rows = places.map(
      ({ tool, folder, files, bytes }) =>
        `${tool}: ${plural(files.length, "file")}, ${(bytes / 1e6).toFixed(1)} MB, in ${folder}`,
    );
    await confirm(ui, yes, "Import these sessions?", rows.join("\n"));
  }
  return places.flatMap(({ files }) => files.map((path) => ({ path, found: true })));
}

async function importInto(app: App, ui: Interaction, sources: Source[], request: ImportRequest): Promise<ImportReport> {
  const placements = new Map<string | undefined, Promise<WorkspacePlacement>>();
  let shown = 0;
  const progress = (text: string): void => {
    if (performance.now() < shown + PROGRESS_EVERY_MS) return;
    shown = performance.now();
    ui.progress(text);
  };
  // So that the first listing, search and stats are as quick as later ones.
  const warmUp = new WarmUp(app.store, request.signal);
  const report = await importSources(app.store, sources, {
    move: request.here,
    deleted: request.deleted,
    signal: request.signal,
    place(named) {
      const folder = request.here ? undefined : named;
      const placement = placements.get(folder) ?? placementFor(app, folder);
      placements.set(folder, placement);
      return placement;
    },
    onCreated: (session, written) => warmUp.add(session, written),
    onProgress({ done, total, sessions }) {
      // Only in a shell, where the process ends with the import.
      if (sessions === MANY_SESSIONS && request.ownsStdin) for (const flag of FRUGAL) setFlagsFromString(flag);
      progress(`Importing file ${Math.min(done + 1, total)} of ${total}: ${plural(sessions, "session")} so far`);
    },
  });
  if (!report.cancelled && report.sessions.length > 0) {
    ui.progress("Indexing");
    await warmUp.finish((done, total) => progress(`Indexing session ${done} of ${total}`));
  }
  ui.progress(undefined);
  return report;
}

async function placementFor(app: App, named: string | undefined): Promise<WorkspacePlacement> {
  // The folder that one happens to be in stays out of the commits, so they are the same wherever they are made.
  if (named === undefined) return { ...(await placementOf(app)), project: undefined };
  try {
    if (isAbsolute(named)) return await placementOf(new App(app.env, named, app.store));
  } catch {
    // The folder is gone, or was on another machine.
  }
  return { workspace: named };
}
