import type { Agent } from "node:http";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";

/** Undefined for a host that NO_PROXY exempts. */
export function tunnelTo(url: URL, signal: AbortSignal): Agent | undefined {
  const proxy = getProxyForUrl(url.href);
  return proxy ? new HttpsProxyAgent(proxy, { signal }) : undefined;
}
