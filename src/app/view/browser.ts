import { spawn } from "node:child_process";
import type { Environment } from "../app.ts";

/** The program that shows a URL to the user; undefined where there is no screen. */
export function browserProgram(env: Environment): string | undefined {
  if (env.BROWSER) return env.BROWSER === "none" ? undefined : env.BROWSER;
  if (process.platform === "win32") return "explorer";
  if (process.platform === "darwin") return env.SSH_CONNECTION ? undefined : "open";
  return env.DISPLAY || env.WAYLAND_DISPLAY ? "xdg-open" : undefined;
}

/** Resolves to whether the program started. It outlives this process. */
export function launchBrowser(program: string, url: string, env: Environment): Promise<boolean> {
  return new Promise((resolve) => {
    spawn(program, [url], { env, stdio: "ignore", detached: true })
      .on("spawn", () => resolve(true))
      .on("error", () => resolve(false))
      .unref();
  });
}
