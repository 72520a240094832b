import { expect, test } from "vitest";
import { remoteAt, scrubbed, webAddress } from "../../src/remote/address.ts";
import { noise } from "./machines.ts";

const PASSWORD = noise(1, 24);
const withLogin = (login: string, rest: string) => `https://${login}@${rest}`;

test.each([
  ["git@github.com:team/chats.git", "https://github.com/team/chats/commits/"],
  [withLogin(PASSWORD, "github.com/team/chats/"), "https://github.com/team/chats/commits/"],
  ["ssh://git@ssh.github.com:443/team/chats.git", "https://github.com/team/chats/commits/"],
  ["https://gitlab.com/group/inner/chats.git", "https://gitlab.com/group/inner/chats/-/commits/"],
  ["http://127.0.0.1:3000/me/chats.git", "http://127.0.0.1:3000/me/chats/commits/branch/"],
  ["ssh://git@code.invalid:2222/me/chats.git", "https://code.invalid/me/chats/commits/branch/"],
])("the pages of %#", (url, start) => {
  expect(webAddress(remoteAt(url, "/"), { branch: "sessions/1/a#b" })).toBe(`${start}sessions/1/a%23b`);
});

test("a commit has a page, and a path has none", () => {
  expect(webAddress(remoteAt("git@gitlab.com:a/b", "/"), { commit: "abc" })).toBe(
    "https://gitlab.com/a/b/-/commit/abc",
  );
  for (const path of ["../b.git", "file:///srv/b.git"]) {
    expect(webAddress(remoteAt(path, "/a"), { commit: "abc" })).toBeUndefined();
  }
});

test.each([`me:${PASSWORD}`, PASSWORD, `me:a/${PASSWORD}`, `me:a@${PASSWORD}`])(
  "credentials are hidden: %#",
  (login) => {
    const remote = remoteAt(withLogin(login, "host.invalid/chats.git"), "/");
    expect(remote.label).toBe("https://host.invalid/chats.git");
    expect(remote.key).toBe(remoteAt("https://host.invalid/chats", "/").key);
    expect(scrubbed(`fatal: unable to access '${remote.url}/'`, remote)).not.toContain(PASSWORD);
  },
);

test.each(["--upload-pack=x", "ext::true", ""])("%j is no address", (location) => {
  expect(() => remoteAt(location, "/")).toThrow("not the URL or path");
});
