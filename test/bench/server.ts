import { once } from "node:events";
import { readFileSync } from "node:fs";
import { coppice } from "./bench.ts";
import { peakMegabytes, start } from "./measure.ts";

export async function serve(home: string) {
  const child = start(coppice(home, "serve"));
  const url = new URL(String((await once(child.stdout, "data"))[0]).trim());
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}`, "content-type": "application/json" };
  return {
    url,
    async post(path: string, body: object) {
      const response = await fetch(url.origin + path, { method: "POST", headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${text}`);
      return text;
    },
    peakMegabytes: () => peakMegabytes(readFileSync(`/proc/${child.pid}/status`, "utf8")),
    async close() {
      child.kill();
      await once(child, "exit");
    },
  };
}
