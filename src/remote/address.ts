import { resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { sha1 } from "../store/git/object.ts";

/** `scheme://…`, or git's short form for SSH, `user@host:path`. One letter before the colon is a drive. */
const NETWORK = /^[^/\\:]{2,}:/;
const USER_INFO = /(?<=:\/\/)[^/\s]*@/g;

export const REMOTE_NAME: RegExp = /^\w[\w.-]{0,99}$/;

export interface Remote {
  /** For git alone: it may hold credentials. */
  url: string;
  /** Without them. */
  address: string;
  /** What to call it in a message. */
  label: string;
  /** The same for the usual spellings of one address, and fit for a file name. */
  key: string;
}

export function isUrl(text: string): boolean {
  return NETWORK.test(text);
}

/** A path is taken from `folder`. */
export function remoteAt(location: string, folder: string, name?: string): Remote {
  if (/^-|^$|[\0-\x1f]|^\w+::/.test(location)) {
    throw new CoppiceError("usage", "That is not the URL or path of a git repository");
  }
  const url = isUrl(location) ? location : resolve(folder, location);
  const address = isUrl(url) ? withoutCredentials(url).replace(/\?.*/s, "") : url;
  const key = sha1(address.replace(/^file:\/\//, "").replace(isUrl(url) ? /(\.git)?\/*$/ : /\/*$/, "")).slice(0, 16);
  return { url, address, label: name ?? address, key };
}

/** An SSH user name stays: it is part of the address, and no secret. */
function withoutCredentials(url: string): string {
  if (/^(git\+)?ssh:/.test(url)) return url.replace(USER_INFO, (info) => info.replace(/:.*/s, "@"));
  // A password that was pasted as it is may hold a slash.
  return url.replace(/(?<=:\/\/)[^/:]*:(?!\d*\/).*@/s, "").replace(USER_INFO, "");
}

/** The passwords and tokens in a URL. */
export function credentialsIn(url: string): string[] {
  const [, user = "", password] = /^\w+:\/\/([^/:@]*)(?::(?!\d*\/)(.*))?@/s.exec(url) ?? [];
  // With no password, or a fixed one, a long user name is a token.
  return [password, user.length >= 20 && user, /\?.*?=([^&]+)/.exec(url)?.[1]].filter((part) => !!part) as string[];
}

/** What git said, fit to be shown. */
export function scrubbed(text: string, remote: Remote): string {
  const plain = text.replaceAll(remote.url, remote.address).replace(USER_INFO, "");
  return credentialsIn(remote.url).reduce((rest, secret) => rest.replaceAll(secret, "***"), plain);
}

/**
 * The page that lists a branch's commits, or shows one commit; undefined for a path.
 * A host that is not named like GitHub or GitLab is taken for Gitea, or its relative Forgejo.
 */
export function webAddress(remote: Remote, target: { branch: string } | { commit: string }): string | undefined {
  const [, scheme, host, port = "", path] =
    /^([\w+]+):\/\/(?:[^@/]*@)?(\[.*?\]|[^:/]+)(:\d+)?\/(.+)$/.exec(remote.address) ??
    /^()(?:[^@/]*@)?([^:/]{2,})():(?!\/\/)\/?(.+)$/.exec(remote.address) ??
    [];
  if (!host || !path) return undefined;
  const site = scheme?.startsWith("http")
    ? `${scheme}://${host}${port}`
    : `https://${host.replace(/^(alt)?ssh\./, "")}`;
  const repository = `${site}/${path.replace(/(\.git)?\/*$/, "")}`;
  const base = /gitlab/i.test(host) ? `${repository}/-` : repository;
  if ("commit" in target) return `${base}/commit/${target.commit}`;
  const branch = target.branch.split("/").map(encodeURIComponent).join("/");
  return `${base}/commits/${/git(hub|lab)/i.test(host) ? "" : "branch/"}${branch}`;
}
