// Where other tools keep their sessions.
import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { filesUnder } from "./folders.ts";
import { isOtherProduct } from "./inputs.ts";

export interface Place {
  tool: string;
  folder: string;
  files: string[];
  bytes: number;
}

export interface Machine {
  home: string;
  env: Record<string, string | undefined>;
  platform: string;
}

function dataFolder({ home, env, platform }: Machine): string {
  if (platform === "darwin") return join(home, "Library", "Application Support");
  return (platform === "win32" ? env.APPDATA : env.XDG_DATA_HOME) || join(home, ".local", "share");
}

/** The places that hold any files. Only names and sizes are read. */
export async function usualPlaces(machine: Machine): Promise<Place[]> {
  const { home, env } = machine;
  const codex = env.CODEX_HOME || join(home, ".codex");
  const pi = env.PI_CODING_AGENT_SESSION_DIR || join(env.PI_CODING_AGENT_DIR || join(home, ".pi", "agent"), "sessions");
  const candidates: [tool: string, folder: string, wanted: RegExp][] = [
    ["Claude Code", join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "projects"), /\.jsonl$/],
    ["Codex", join(codex, "sessions"), /\.jsonl(\.zst)?$/],
    ["Codex", join(codex, "archived_sessions"), /\.jsonl(\.zst)?$/],
    ["pi", pi, /\.jsonl$/],
    ["Gemini CLI", join(env.GEMINI_CLI_HOME || home, ".gemini", "tmp"), /[\\/]chats[\\/].*\.jsonl?$/],
    ["Kward", join(home, ".kward", "sessions"), /\.jsonl$/],
    ["qckfx", join(dataFolder(machine), "qckfx", "sessions"), /\d\.json$/],
  ];
  const places: Place[] = [];
  for (const [tool, folder, wanted] of candidates) {
    const files = (await filesUnder(folder)).filter((file) => wanted.test(file) && !isCompanion(file));
    let bytes = 0;
    for (const file of files) bytes += (await stat(file).catch(() => undefined))?.size ?? 0;
    if (files.length > 0) places.push({ tool, folder, files, bytes });
  }
  return places;
}

/** OpenCode keeps its sessions in a database, which only its own export reads. */
export async function hasOpenCode({ home, env }: Machine): Promise<boolean> {
  const folder = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
  return (await stat(folder).catch(() => undefined)) !== undefined;
}

const COMPANIONS =
  /^(\..*|.*\.meta\.json|(last|last_session|logs|projects|sessions-index)\.json|(history|session_index|journal)\.jsonl)$/;

/** A file that tools keep beside their sessions. */
export function isCompanion(path: string): boolean {
  return COMPANIONS.test(basename(path)) || isOtherProduct(path);
}
