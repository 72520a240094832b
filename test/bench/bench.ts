// What all sections share: a scratch folder, one mock model, and the contenders pointed at it.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Launch } from "./measure.ts";
import { startModel } from "./model.ts";

export interface Scale {
  tenfold: boolean;
}

export const PEERS = process.env.BENCH_PEERS!;
export const PI = `${PEERS}/@earendil-works/pi-coding-agent`;
const CODEX = `${PEERS}/@openai/codex`;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "coppice-bench-")));
export const model = await startModel();

export const closeBench = () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });

export function folder(name: string, files: Record<string, string> = {}) {
  const path = join(scratch, name);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), text);
  }
  return path;
}

export const env = { PATH: process.env.PATH, HOME: folder("user"), LANG: "C.UTF-8", TERM: "xterm-256color" };

export function git(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 });
}

export function project(name: string, files: Record<string, string>) {
  const path = folder(name, files);
  git(path, "init", "-q", "-b", "main");
  git(path, "add", "-A");
  git(path, "commit", "-qm", "Start");
  return path;
}

/** Everything runs in a small git project, as it would for a user. */
export const workspace = project("project", { "README.md": "A project.\n", "src/main.js": "console.log(1);\n" });

const manifest = (peer: string) => JSON.parse(readFileSync(`${peer}/package.json`, "utf8"));
export const peerVersions = () => `pi ${manifest(PI).version}, Codex ${manifest(CODEX).version}`;

export const node = (args: string[], extra = {}): Launch => ({
  command: [process.execPath, ...args],
  cwd: workspace,
  env: { ...env, ...extra },
});

export const bareNode = node(["-e", "0"]);

export const coppice = (home: string, ...args: string[]) =>
  node([resolve("bin/coppice.cjs"), ...args], {
    COPPICE_HOME: home,
    COPPICE_MODEL: "mock",
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: "mock",
  });

// The window is large so that pi sends the same context as we do, and does not compact first.
const piModel = { id: "mock", contextWindow: 10_000_000, input: ["text", "image"] };
const piHome = folder("pi", {
  "models.json": JSON.stringify({
    providers: { mock: { baseUrl: model.url, api: "openai-completions", apiKey: "mock", models: [piModel] } },
  }),
});

export const pi = (...args: string[]) =>
  node([`${PI}/${manifest(PI).bin.pi}`, "--model", "mock/mock", ...args], {
    PI_CODING_AGENT_DIR: piHome,
    PI_OFFLINE: "1",
    PI_SKIP_VERSION_CHECK: "1",
    PI_TELEMETRY: "0",
  });

const codexHome = folder("codex", {
  "config.toml": `model = "mock"
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "${model.url}"
wire_api = "responses"
`,
});

export const codex = (...args: string[]) => node([`${CODEX}/bin/codex.js`, ...args], { CODEX_HOME: codexHome });
